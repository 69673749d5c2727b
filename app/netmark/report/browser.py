"""Neo4j Browser: the address that opens a run, and the saved queries as favorites."""

import io
import os
import uuid
import zipfile
from urllib.parse import SplitResult, quote, urlencode, urlsplit

from netmark.graph.connection import Address
from netmark.graph.records import RunRecord
from netmark_cypher import load_query, load_saved_queries


def build_url(address: Address, run: RunRecord | None) -> str:
    """The query identifies the run by its key, so none of the user's text becomes Cypher."""
    bolt = _get_bolt_uri(address)
    fields = {"dbms": f"{bolt.scheme}://{quote(address.username, safe='')}@{bolt.netloc}"}
    if address.database:
        fields["db"] = address.database
    if run:
        key_literal = f"'{uuid.UUID(run.key).hex}'"
        query = load_query("drawings/draw_best_subnetworks").replace("$key", key_literal)
        fields |= {"cmd": "edit", "arg": query}
    return f"{_get_base_url(address)}?{urlencode(fields, quote_via=quote)}"


def _get_bolt_uri(address: Address) -> SplitResult:
    """Return the server's address as the web browser reaches it, such as from outside Docker."""
    override = None if address.server else os.environ.get("NETMARK_BROWSER_BOLT_URI")
    return urlsplit(override or address.uri)


def _get_base_url(address: Address) -> str:
    """Another server is assumed to serve Browser on Neo4j's default port."""
    if address.server:
        return address.server.get_status()["browser"]
    bolt = _get_bolt_uri(address)
    host = bolt.netloc.removesuffix(f":{bolt.port}")
    if "+s" in bolt.scheme:
        return f"https://{host}:7473/browser/"
    return f"http://{host}:7474/browser/"


def build_favorites() -> bytes:
    """Return a reproducible zip file. It has no directory, as Browser would repeat it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, cypher in load_saved_queries().items():
            archive.writestr(zipfile.ZipInfo(f"netmark_{name}.cypher"), cypher)
    return buffer.getvalue()
