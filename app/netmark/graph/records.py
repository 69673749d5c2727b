"""The named nodes of a store as typed records."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import ClassVar

from netmark.graph.connection import Reader, Row
from netmark.results import JsonValue


@dataclass(frozen=True, kw_only=True)
class Record:
    """A named node. It owns the nodes whose keys start with its `key` and a slash."""

    kind: ClassVar[str] = "Item"  # the node's label
    key: str
    name: str
    created: str
    properties: Mapping[str, JsonValue] = field(repr=False)  # all but the key, sorted


@dataclass(frozen=True, kw_only=True)
class InputRecord(Record):
    kind = "Network or cohort"
    taxon: int
    gene_table: str  # the hash of the gene table that resolved its ids
    sha256: str  # of the source
    fingerprint: str  # of the content
    file: str | None = None
    derived_from: str | None = None


@dataclass(frozen=True, kw_only=True)
class NetworkRecord(InputRecord):
    kind = "Network"
    proteins: int
    interactions: int


@dataclass(frozen=True, kw_only=True)
class CohortRecord(InputRecord):
    kind = "Cohort"
    genes: int
    samples: int
    columns: list[str]


@dataclass(frozen=True, kw_only=True)
class ScoresRecord(InputRecord):
    kind = "Scores"
    genes: int
    signed: bool
    complete: bool  # False for a list, or a table that was cut to its significant genes


@dataclass(frozen=True, kw_only=True)
class CollectionRecord(Record):
    kind = "Collection"
    only_for: str | None = None  # the fingerprint of the one cohort that an excerpt was cut for

    def has_annotations(self, taxon: int) -> bool:
        return f"annotations_{taxon}" in self.properties


@dataclass(frozen=True, kw_only=True)
class RunRecord(Record):
    kind = "Run"
    method: str
    network: str
    seed: int
    scores: str | None = None  # a run on gene scores has none of the fields that follow
    cohort: str = ""
    label: str = ""
    classes: list[str] = field(default_factory=list)
    where: list[str] = field(default_factory=list)
    outcome: str = "classes"
    trait_median: float | None = None
    cohorts: list[str] | None = None  # if there are several
    group: str | None = None
    batch: str | None = None
    sample_shift: str | None = None


_RECORD_CLASSES = (NetworkRecord, CohortRecord, ScoresRecord, CollectionRecord, RunRecord)


def list_records[R: Record](reader: Reader, record_class: type[R]) -> list[R]:
    """Return the records of a class, ordered by name."""
    records = [_parse_record(row["n"]) for row in reader.run_query("store/read_records", name=None)]
    return [record for record in records if isinstance(record, record_class)]


def find_record(reader: Reader, name: str) -> Record | None:
    rows = reader.run_query("store/read_records", name=name)
    return _parse_record(rows[0]["n"]) if rows else None


def _parse_record(node: Row) -> Record:
    record_class = next(item for item in _RECORD_CLASSES if item.kind == node["kind"])
    key = node.pop("netmark_key")
    values = {item.name: node[item.name] for item in fields(record_class) if item.name in node}
    return record_class(**values, key=key, properties=frozendict(sorted(node.items())))
