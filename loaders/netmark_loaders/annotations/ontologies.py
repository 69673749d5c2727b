"""Read an ontology in OBO format."""

import io
import re

import networkx as nx
import obonet
import pandas as pd

from netmark_loaders.io.files import MAX_BYTES_IN_MEMORY, InputFile
from netmark_loaders.tables import Ontology, Source

_RELEVANT_LINE = re.compile(
    r"\[\w+\]$|(id|name|namespace|default-namespace|alt_id|is_a|is_obsolete|replaced_by):"
    r"|relationship: part_of "
)


def read_ontology(source: Source) -> Ontology:
    """Read the non-obsolete terms of an OBO file, with their is_a and part_of links."""
    file = InputFile(source, max_bytes=MAX_BYTES_IN_MEMORY)
    graph = _parse_obo(file)
    stanzas = {term: tags for term, tags in graph.nodes(data=True) if tags}
    current = {term: tags for term, tags in stanzas.items() if tags.get("is_obsolete") != "true"}
    if not current:
        raise file.create_error("it has no [Term]. Give an OBO file, such as go-basic.obo.")
    default_namespace = graph.graph.get("default-namespace", [""])[0]
    terms = [
        (term, tags.get("name", term), tags.get("namespace", default_namespace))
        for term, tags in current.items()
    ]
    declared_links = [link for link in graph.edges(keys=True) if link[0] in current]
    links = [link for link in declared_links if link[1] in current]
    aliases = {}
    for term, tags in stanzas.items():
        successors = [term] if term in current else tags.get("replaced_by", [])
        if len(successors) == 1 and successors[0] in current:
            for alias in [term, *tags.get("alt_id", [])]:
                if alias not in current:
                    aliases[alias] = successors[0]

    log = file.log
    log.add_count("terms", len(current), "Kept {} terms.")
    log.add_count("obsolete_terms", len(stanzas) - len(current), "Dropped {} obsolete terms.")
    dangling_count = len(declared_links) - len(links)
    log.add_count("dangling_links", dangling_count, "Dropped {} links to terms not in the file.")
    return Ontology(
        terms=pd.DataFrame(sorted(terms), columns=["id", "name", "namespace"]),
        links=pd.DataFrame(sorted(links), columns=["child", "parent", "relation"]),
        aliases=aliases,
        notes=log.notes,
        counts=log.counts,
        sha256=file.sha256,
    )


def _parse_obo(file: InputFile) -> nx.MultiDiGraph:
    """Pass only the relevant lines to the parser, which is faster and tolerates the others."""
    with file.open_text() as stream:
        lines = filter(_RELEVANT_LINE.match, map(str.strip, stream))
        text = "\n".join(["ontology: any", *lines]).replace("\n[", "\n\n[")
    try:
        return obonet.read_obo(io.StringIO(text), ignore_obsolete=False)
    except (KeyError, ValueError) as error:
        raise file.create_error(f"it is not valid OBO ({error!r}). Download it again.") from error
