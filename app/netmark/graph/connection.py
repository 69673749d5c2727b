"""A connection to Neo4j that outlasts restarts of the server and retries transient errors."""

import gzip
import itertools
import json
import math
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self
lazy from concurrent.futures import ThreadPoolExecutor

import neo4j
import neo4j.graph
from neo4j import exceptions

from netmark.errors import ConflictError, OptionError, ServerError
from netmark.graph import failures
from netmark.progress import logger
from netmark.resources import get_cpu_count
from netmark.results import JsonValue
from netmark.server.local import Server
from netmark_cypher import load_query

MAX_ATTEMPTS = 4
MAX_RETRY_DELAY_SECONDS = 5
MAX_WRITER_COUNT = 4
RECONNECT_TIMEOUT_SECONDS = 600  # for a shared server that was reachable before
WRITE_TIMEOUT_SECONDS = 600  # per message; enough for a 16 MB batch of expression at 30 kB/s

type Row = dict[str, Any]  # the driver's values are untyped


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    server: Server | None = None  # if it is the private server

    @classmethod
    def from_private_server(cls, server: Server) -> Self:
        """Start `server` unless it runs."""
        uri = server.start_server()["uri"]
        return cls(uri, "neo4j", server.password_file.read_text().strip(), "neo4j", server)

    @classmethod
    def resolve_server(
        cls,
        home: str | Path | None,
        uri: str | None,
        auth: tuple[str, str] | None,
        database: str | None,
    ) -> Self:
        """Return the address of `uri`, or else start the private server of `home`."""
        if uri is None:
            return cls.from_private_server(Server(home))
        if "@" in uri:
            raise OptionError("Move the login from NEO4J_URI to NEO4J_USERNAME and NEO4J_PASSWORD.")
        environment = os.environ
        default_auth = (
            environment.get("NEO4J_USERNAME") or "neo4j",
            environment.get("NEO4J_PASSWORD", ""),
        )
        return cls(
            uri, *(auth or default_auth), database or environment.get("NEO4J_DATABASE") or None
        )


class Reader(Protocol):
    """A `Graph` or a `Transaction`."""

    def run_query(self, query_name: str, /, **parameters: object) -> list[Row]: ...


@dataclass(frozen=True)
class Transaction:
    _transaction: neo4j.Transaction

    def run_query(self, query_name: str, /, **parameters: object) -> list[Row]:
        return [dict(row) for row in self._transaction.run(load_query(query_name), parameters)]

    def write_document(self, key: str, document: object) -> None:
        """Store plain data that is too large or too nested for the properties of a node."""
        value = gzip.compress(json.dumps(document).encode(), 1, mtime=0)
        self.run_query("store/write_data", key=key, value=value)


class Graph:
    """Any callable that it is given may be called again, so it must have no other side effect."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._drivers: dict[Address, neo4j.Driver] = {}  # a restart can change port and password
        self._drivers_lock = threading.Lock()
        self._was_reachable = False
        self._last_transaction_id = 0

    def close(self) -> None:
        while self._drivers:
            self._drivers.popitem()[1].close()

    def run_query(self, query_name: str, /, **parameters: object) -> list[Row]:
        """Run a named query that only reads."""
        return self.read_rows(load_query(query_name), parameters)

    def read_rows(self, cypher: str, parameters: Mapping[str, object]) -> list[Row]:
        return self.consume_rows(cypher, parameters, lambda rows: [dict(row) for row in rows])

    def consume_rows[T](
        self,
        cypher: str,
        parameters: Mapping[str, object],
        consume: Callable[[Iterable[neo4j.Record]], T],
    ) -> T:
        """Stream the rows of any query to `consume`, in a transaction that refuses writes."""

        def read_result() -> T:
            with self._open_session(write=False) as session:
                return consume(session.run(cypher, dict(parameters)))

        return self._retry_operation(read_result)

    def run_user_write(self, cypher: str, parameters: Mapping[str, object]) -> list[Row]:
        """Run any query at most once, because it may commit in several transactions."""
        self.read_rows("RETURN 1", {})  # reconnects if necessary
        with self._convert_errors(), self._open_session(write=True) as session:
            return [dict(row) for row in session.run(cypher, dict(parameters))]

    def run_transaction[T](self, work: Callable[[Transaction], T]) -> T:
        """Commit all queries of `work` exactly once or none, while other writers wait."""
        return self._retry_operation(self._create_write_operation(work))

    def run_write(self, query_name: str, /, **parameters: object) -> list[Row]:
        return self.run_transaction(lambda writer: writer.run_query(query_name, **parameters))

    def attempt_write(self, query_name: str, /, **parameters: object) -> None:
        """Like `run_write`, but without a retry or a restart of the private server."""
        with self._convert_errors():
            self._create_write_operation(
                lambda writer: writer.run_query(query_name, **parameters)
            )()

    def run_concurrent_writes[T](
        self, work: Callable[[Transaction, T], object], batches: Iterable[T]
    ) -> None:
        """Commit `work` for each batch, in concurrent transactions without the store's lock.

        `work` must be idempotent, and change only a draft that this command holds.
        """

        def commit_batch(batch: T) -> None:
            with self._open_session(write=True) as session, session.begin_transaction() as opened:
                work(Transaction(opened), batch)

        operations = [partial(commit_batch, batch) for batch in batches]
        with ThreadPoolExecutor(get_writer_count()) as executor:
            list(executor.map(self._retry_operation, operations))

    def create_schema(self) -> None:
        """Create the constraints. A retry settles a race with another process."""

        def create_constraints() -> None:
            try:
                with (
                    self._open_session(write=True) as session,
                    session.begin_transaction() as opened,
                ):
                    for constraint in load_query("store/create_schema").splitlines():
                        opened.run(constraint).consume()
            except exceptions.ClientError as error:
                if "AlreadyExists" not in error.code:
                    raise

        self._retry_operation(create_constraints)

    def _create_write_operation[T](self, work: Callable[[Transaction], T]) -> Callable[[], T]:
        """Return an idempotent operation, which skips `work` if an earlier call has committed."""
        transaction_id = secrets.randbits(63)
        results: list[T] = []

        def commit_work() -> T:
            with self._open_session(write=True) as session, session.begin_transaction() as opened:
                transaction = Transaction(opened)
                (lock,) = transaction.run_query(
                    "store/lock_store", id=transaction_id, previous_id=self._last_transaction_id
                )
                if not lock["is_committed"]:
                    results.append(work(transaction))
            self._last_transaction_id = transaction_id
            return results[-1]

        return commit_work

    def _retry_operation[T](self, operation: Callable[[], T]) -> T:
        deadline = None
        with self._convert_errors():
            for attempt in itertools.count(1):
                try:
                    result = operation()
                    break
                except (exceptions.DriverError, exceptions.Neo4jError) as error:
                    deadline = deadline or time.monotonic() + RECONNECT_TIMEOUT_SECONDS
                    if not self._is_retryable(error, attempt, deadline):
                        raise
                    self._prepare_retry(error, attempt)
        self._was_reachable = True
        return result

    def _is_retryable(self, error: failures.DriverFailure, attempt: int, deadline: float) -> bool:
        if failures.is_unavailable(error) and not self.address.server:
            self._was_reachable &= time.monotonic() < deadline
            return self._was_reachable  # a wrong address is reported at once
        if failures.is_deadlock(error):  # the other transaction proceeds, so the retries end
            return True
        return failures.is_transient(error) and attempt < MAX_ATTEMPTS

    def _prepare_retry(self, error: failures.DriverFailure, attempt: int) -> None:
        server = self.address.server
        if attempt == 2 and failures.is_unavailable(error) and not server:
            minutes = RECONNECT_TIMEOUT_SECONDS // 60
            logger.warning("Neo4j is unavailable; reconnecting for up to %d min.", minutes)
        time.sleep(min(0.1 * 3 ** min(attempt - 1, 5), MAX_RETRY_DELAY_SECONDS))
        if server:
            if not server.has_data():
                raise ServerError(f"The store in {server.home} was moved or deleted while in use.")
            if attempt > 1 and failures.needs_restart(error):  # at first it may be shutting down
                server.stop_server(timeout_seconds=0)  # on a full disk it would never shut down
            self.address = Address.from_private_server(server)

    def _open_session(self, write: bool) -> neo4j.Session:
        address = self.address
        if write and address.server:
            address.server.check_disk_space()
        with self._drivers_lock:
            if address not in self._drivers:
                self._drivers[address] = _create_driver(address)
            driver = self._drivers[address]
        return driver.session(
            database=address.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            # Bookmarks order reads after writes in a cluster. A restore would invalidate them.
            bookmark_manager=None if address.server else driver.execute_query_bookmark_manager,
            fetch_size=-1,
        )

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.DriverError, exceptions.Neo4jError) as error:
            raise failures.convert_error(error, self.address.uri, self.address.server) from error


def get_writer_count() -> int:
    return min(get_cpu_count(), MAX_WRITER_COUNT)


def _create_driver(address: Address) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(
        address.uri,
        auth=(address.username, address.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
        liveness_check_timeout=30,
        connection_timeout=15,
        connection_write_timeout=WRITE_TIMEOUT_SECONDS,
    )


def find_document(reader: Reader, key: str) -> Any:
    """Return what `write_document` stored under `key`, or None."""
    rows = reader.run_query("store/read_data", key=key)
    return json.loads(gzip.decompress(rows[0]["value"])) if rows else None


def read_document(reader: Reader, key: str) -> Any:
    document = find_document(reader, key)
    if document is None:
        raise ConflictError("Another command has just deleted this data; see `Store.contents()`.")
    return document


def to_json_value(value: object) -> JsonValue:
    """Convert a query's value: a node or relationship to its properties, bytes to hexadecimal."""
    if isinstance(value, neo4j.graph.Path):
        return [to_json_value(node) for node in value.nodes]
    if isinstance(value, dict | neo4j.graph.Entity):
        return {key: to_json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_json_value(item) for item in value]
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
