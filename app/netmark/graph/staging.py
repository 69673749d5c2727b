"""Records become visible completely or not at all.

A network, cohort or run is written in batches as a draft without a name, and one last transaction
publishes it. Deletion unpublishes first. The next writer purges drafts whose lease has ended.
"""

import contextlib
import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from netmark.errors import ConflictError, NetmarkError, NotFoundError, OptionError, ServerError
from netmark.graph.connection import Graph, Reader, Transaction, get_writer_count
from netmark.graph.leases import hold_lease, is_lease_active, send_heartbeats
from netmark.graph.records import Record, RunRecord, find_record, list_records

EDGES_PER_PURGE = 30_000


class NameConflictPolicy(Enum):
    REFUSE = auto()
    REPLACE = auto()
    ADD_NUMBER = auto()


@dataclass(frozen=True)
class NameRequest:
    """The name for a new record, and what to do if it is taken."""

    name: str
    policy: NameConflictPolicy

    @classmethod
    def from_options(cls, name: str | None, replace: bool, default_name: str = "") -> Self:
        """Only a default name gets a number."""
        if replace:
            return cls(default_name if name is None else name, NameConflictPolicy.REPLACE)
        if name is None:
            return cls(default_name, NameConflictPolicy.ADD_NUMBER)
        return cls(name, NameConflictPolicy.REFUSE)

    def resolve_name(self, reader: Reader, kind: str) -> tuple[str, Record | None]:
        """Return the name to use and the record that it replaces. Raise if it is not available."""
        name = self.name
        if not name.strip() or not name.isprintable():
            raise OptionError(f"`name={name!r}` is not valid. Use visible characters.")
        number = 1
        existing = find_record(reader, name)
        while existing and self.policy is NameConflictPolicy.ADD_NUMBER:
            number += 1
            name = f"{self.name}-{number}"
            existing = find_record(reader, name)
        if existing is None:
            return name, None
        if existing.kind != kind or self.policy is NameConflictPolicy.REFUSE:
            alternative = ", or add `replace=True`" if existing.kind == kind else ""
            raise ConflictError(
                f"A {existing.kind.lower()} named {name!r} already exists. Choose another"
                f" `name`{alternative}."
            )
        _check_unused(reader, existing)
        return name, existing


@dataclass(frozen=True)
class DraftRecord:
    key: str
    kind: str | None
    requested_name: str | None
    lease_id: str
    is_active: bool


@dataclass(frozen=True)
class Draft:
    """A record that this process is writing."""

    graph: Graph
    key: str
    kind: str
    name_request: NameRequest

    def publish_record(self, transaction: Transaction, properties: Mapping[str, object]) -> str:
        """Name the draft, and return the name."""
        name, replaced = self.name_request.resolve_name(transaction, self.kind)
        if replaced:
            _unpublish_record(transaction, replaced, self.key)
        properties = {**properties, "name": name}
        parameters = {"key": self.key, "kind": self.kind, "properties": properties}
        if not transaction.run_query("store/publish_draft", **parameters):
            raise ServerError(
                "This command was disconnected from Neo4j for so long that another one deleted its"
                " unfinished data. Repeat the command."
            )
        return name


def get_record[R: Record](graph: Graph, name: str, record_class: type[R]) -> R:
    record = find_record(graph, name)
    if isinstance(record, record_class):
        return record
    kind = record_class.kind.lower()
    if record:
        raise NotFoundError(f"{name!r} is a {record.kind.lower()}; expected a {kind}.")
    status = dict(list_unfinished_runs(graph)).get(name)
    if status and issubclass(RunRecord, record_class):
        raise NotFoundError(f"Run {name!r} has no results: its status is {status}.")
    names = [record.name for record in list_records(graph, record_class)]
    similar_names = ", ".join(map(repr, difflib.get_close_matches(name, names, 8, 0)))
    raise NotFoundError(
        f"There is no {kind} named {name!r}. The store has {similar_names or 'none yet'}."
    )


def list_drafts(graph: Graph) -> list[DraftRecord]:
    drafts = []
    for row in graph.run_query("store/read_drafts"):
        is_active = is_lease_active(graph, row["lease_id"], row.pop("heartbeat_age_seconds"))
        drafts.append(DraftRecord(**row, is_active=is_active))
    return drafts


def list_unfinished_runs(graph: Graph) -> list[tuple[str, str]]:
    """Return the name and the status of each run that is running or has failed."""
    return [
        (draft.requested_name, "running" if draft.is_active else "failed")
        for draft in list_drafts(graph)
        if draft.kind == RunRecord.kind and draft.requested_name is not None
    ]


def use_store(graph: Graph) -> contextlib.AbstractContextManager[str]:
    """Show other commands that the store is in use, so that they refuse a backup or restore."""
    return hold_lease(graph)


@contextlib.contextmanager
def open_draft(
    graph: Graph, kind: str, name_request: NameRequest, inputs: Sequence[Record] = ()
) -> Iterator[Draft]:
    """Yield a draft that protects `inputs` from deletion. It is purged unless it is published."""

    def create_draft(transaction: Transaction) -> None:
        (row,) = transaction.run_query(
            "store/create_draft",
            key=lease_id,
            kind=kind,
            name=name_request.resolve_name(transaction, kind)[0],
            uses=[record.key for record in inputs],
        )
        if row["used"] < len(inputs):
            raise ConflictError("Another command has just deleted an input. Load it again.")

    with _purge_around(graph) as lease_id:
        graph.run_transaction(create_draft)
        yield Draft(graph, lease_id, kind, name_request)


def delete_record(graph: Graph, name: str) -> Record | None:
    """Delete a record and return it.

    If a run of this name has failed, purge only that and return None. The record that it was to
    replace remains.
    """

    def unpublish_record(transaction: Transaction) -> Record:
        record = get_record(graph, name, Record)
        _check_unused(transaction, record)
        _unpublish_record(transaction, record, lease_id)
        return record

    has_failed_run = (name, "failed") in list_unfinished_runs(graph)
    with _purge_around(graph) as lease_id:
        return None if has_failed_run else graph.run_transaction(unpublish_record)


def _check_unused(reader: Reader, record: Record) -> None:
    if rows := reader.run_query("store/read_dependent_runs", key=record.key):
        run_names = ", ".join(repr(row["name"]) for row in rows)
        raise ConflictError(
            f"{record.kind} {record.name!r} is in use by run {run_names}. Delete the run first,"
            " with `Store.delete(NAME)`."
        )


def _unpublish_record(transaction: Transaction, record: Record, lease_id: str) -> None:
    transaction.run_query("store/unpublish_record", key=record.key, lease_id=lease_id)


@contextlib.contextmanager
def _purge_around(graph: Graph) -> Iterator[str]:
    with hold_lease(graph) as lease_id, send_heartbeats(graph, lease_id):
        _purge_drafts(graph, lease_id)
        try:
            yield lease_id
        finally:
            with contextlib.suppress(NetmarkError):  # the next writer purges what remains
                _purge_drafts(graph, lease_id)


def _purge_drafts(graph: Graph, lease_id: str) -> None:
    """Delete the drafts that are abandoned, or that belong to `lease_id`."""
    drafts = [
        item for item in list_drafts(graph) if not item.is_active or item.lease_id == lease_id
    ]
    for draft in drafts:
        leases = {"previous_lease_id": draft.lease_id, "lease_id": lease_id}
        if graph.run_write("store/claim_draft", key=draft.key, **leases):
            _purge_interactions(graph, draft.key)
            for query_name in ("store/purge_measures", "store/purge_owned_nodes"):
                while graph.run_write(query_name, key=draft.key)[0]["deleted"]:
                    pass
            graph.run_write("store/purge_draft", key=draft.key)
    if any(draft.kind != RunRecord.kind for draft in drafts):
        graph.run_write("store/purge_genes")


def _purge_interactions(graph: Graph, key: str) -> None:
    """Delete the edges of a draft in batches of consecutive source proteins."""
    batches: dict[int, list[str]] = {}
    edge_count = 0
    for protein_key, count in graph.run_query("store/count_interactions", key=key)[0]["counts"]:
        if count:
            batches.setdefault(edge_count // EDGES_PER_PURGE, []).append(protein_key)
            edge_count += count

    def purge_batch(transaction: Transaction, protein_keys: list[str]) -> None:
        transaction.run_query("store/purge_interactions", protein_keys=protein_keys)

    # Neo4j links the edges of consecutive batches to each other, so those would share locks.
    stride = max(len(batches) // get_writer_count(), 1)
    indices = sorted(batches, key=lambda index: index % stride)
    graph.run_concurrent_writes(purge_batch, [batches[index] for index in indices])
