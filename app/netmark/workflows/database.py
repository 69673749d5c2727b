"""Opening a store, and the `db` commands of the private server."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from netmark.errors import ConflictError, OptionError, ServerError
from netmark.graph.connection import Address, Graph
from netmark.graph.genes import initialize_store
from netmark.results import Status
from netmark.server import backup
from netmark.server.local import Server
from netmark.server.process import PID_FILE
from netmark_cypher import STORE_FORMAT
lazy from netmark.workflows.migrate import migrate_store
lazy from netmark.workflows.warm_up import spawn_warm_up


@dataclass(frozen=True)
class StoreLocation:
    """The arguments of `Store`. `uri` is None for the private server of `home`."""

    home: str | Path | None
    uri: str | None
    auth: tuple[str, str] | None = field(repr=False)
    database: str | None

    @classmethod
    def from_options(
        cls,
        home: str | Path | None,
        uri: str | None,
        auth: tuple[str, str] | None,
        database: str | None,
    ) -> StoreLocation:
        if home is not None and uri is not None:
            raise OptionError("`home` and `uri` name different servers. Give one of them.")
        if home is None:
            uri = uri or os.environ.get("NEO4J_URI") or None
        if uri is None and (auth or database):
            raise OptionError("`auth` and `database` are for another server. Add `uri`.")
        return cls(home, uri, auth, database)

    def get_private_server(self) -> Server:
        if self.uri is not None:
            raise OptionError(
                "This command manages only the private server, and NEO4J_URI names another. Unset"
                " it, or use that server's own tools."
            )
        return Server(self.home)


def open_store(location: StoreLocation) -> Graph:
    """Connect, and initialize a new store or migrate an older one."""
    if location.uri is None and not (Server(location.home).directory / PID_FILE).exists():
        spawn_warm_up()
    graph = Graph(
        Address.resolve_server(location.home, location.uri, location.auth, location.database)
    )
    try:
        _update_format(graph)
    except BaseException:
        graph.close()
        raise
    return graph


@contextmanager
def connect_store(location: StoreLocation) -> Iterator[Graph]:
    with closing(open_store(location)) as graph:
        yield graph


def _update_format(graph: Graph) -> None:
    header = graph.run_query("store/read_header")
    if not header:
        initialize_store(graph)
    elif header[0]["format"] > STORE_FORMAT:
        raise ServerError(
            f"This store has format {header[0]['format']}, which is newer than this netmark's"
            f" ({STORE_FORMAT}). Nothing was changed; upgrade netmark."
        )
    elif header[0]["format"] < STORE_FORMAT:
        migrate_store(graph)


def start_server(location: StoreLocation) -> Status:
    server = location.get_private_server()
    open_store(location).close()
    return Status.from_mappings(server.get_status())


def back_up_store(location: StoreLocation, path: Path, replace: bool) -> Status:
    server = location.get_private_server()
    if path.is_dir() or (path.exists() and not replace):
        raise ConflictError(f"{path} already exists. Choose another file, or add `replace=True`.")
    open_store(location).close()  # the backup is labeled with the current format
    backup.write_backup(server, path)
    file = {"file": str(path), "bytes": path.stat().st_size}
    return Status.from_mappings(start_server(location), file)


def restore_store(location: StoreLocation, path: Path, replace: bool) -> Status:
    server = location.get_private_server()
    backup.check_backup(path)
    if server.has_data() and not replace:
        with connect_store(location) as graph:
            if graph.run_query("store/has_user_data")[0]["occupied"]:
                raise ConflictError(
                    "The store is not empty, and restoring would destroy its contents. Back it up"
                    " and add `replace=True`, or set NETMARK_HOME to a new directory."
                )
    backup.restore_backup(server, path)
    return Status.from_mappings(start_server(location), {"file": str(path)})
