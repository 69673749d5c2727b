"""Every query, one .cypher file each; the saved queries and the style for Neo4j Browser."""

import json
from functools import cache
from pathlib import Path

STORE_FORMAT = 3
DIRECTORY = Path(__file__).parent


@cache
def load_query(name: str, hops: int = 1) -> str:
    """Return the query in `name`.cypher. A path length cannot be a parameter, hence `hops`."""
    return (DIRECTORY / f"{name}.cypher").read_text().replace("$HOPS", f"{hops:d}")


def list_query_names() -> list[str]:
    return [f"{path.parent.name}/{path.stem}" for path in sorted(DIRECTORY.glob("*/*.cypher"))]


def load_saved_queries() -> dict[str, str]:
    return {path.stem: path.read_text() for path in sorted(DIRECTORY.glob("saved/*.cypher"))}


def load_browser_style() -> str:
    """Return the style as one line of JSON."""
    return json.dumps(json.loads((DIRECTORY / "style.json").read_text()))
