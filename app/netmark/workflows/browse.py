"""`browse`: the address that opens Neo4j Browser on a run."""

from pathlib import Path

from netmark.graph.connection import Graph
from netmark.graph.records import RunRecord, list_records
from netmark.graph.staging import get_record
from netmark.report.browser import build_favorites, build_url
from netmark.results import BrowserLink
from netmark.workflows.output_files import OutputTarget


def get_browser_link(
    graph: Graph, run_name: str | None, favorites: str | Path | None, replace: bool
) -> BrowserLink:
    if run_name is None:
        run = max(list_records(graph, RunRecord), key=lambda record: record.created, default=None)
    else:
        run = get_record(graph, run_name, RunRecord)
    path = Path(favorites).expanduser() if favorites else None
    if path:
        OutputTarget(graph, None, "favorites", path, replace).write_content(build_favorites())
    server = graph.address.server
    return BrowserLink(
        run=run.name if run else None,
        url=build_url(graph.address, run),
        username=graph.address.username,
        password_file=str(server.password_file) if server else None,
        favorites=str(path) if path else None,
    )
