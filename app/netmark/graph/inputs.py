"""What networks and cohorts have in common. It imports no pandas, so look-ups start quickly."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TypedDict, cast

from netmark.errors import ConflictError, DataError
from netmark.graph.connection import Graph, Transaction, read_document
from netmark.graph.records import CohortRecord, InputRecord, NetworkRecord
from netmark.graph.staging import Draft
lazy from netmark_loaders.tables import Cohort, Network, Scores


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Where an input came from; these are properties of its node."""

    taxon: int
    gene_table: str
    file: str | None = None
    options: str | None = None
    sources: list[str] | None = None
    derived_from: str | None = None


class IdMapping(TypedDict):
    resolved: dict[str, str]
    unmatched: list[str]


class ProteinTable(TypedDict):
    id: list[str]
    symbol: list[str]


class SampleTable(TypedDict):
    index: list[str]
    columns: list[str]
    data: list[list[str]]


def publish_input(
    transaction: Transaction,
    draft: Draft,
    parsed: Network | Cohort | Scores,
    provenance: Provenance,
    sizes: Mapping[str, object],
) -> str:
    id_mapping = IdMapping(resolved=parsed.resolved, unmatched=parsed.unmatched)
    transaction.write_document(f"{draft.key}/ids", id_mapping)
    properties = {
        "sha256": parsed.sha256,
        "fingerprint": parsed.fingerprint,
        "notes": parsed.notes,
        "counts": json.dumps(parsed.counts) if parsed.counts else None,
        "unmatched": len(parsed.unmatched),
    }
    return draft.publish_record(transaction, {**asdict(provenance), **sizes, **properties})


def read_id_mapping(graph: Graph, record: InputRecord) -> IdMapping:
    return cast(IdMapping, read_document(graph, f"{record.key}/ids"))


def read_proteins(graph: Graph, network: NetworkRecord) -> ProteinTable:
    """Return the ids and symbols, ordered by position."""
    (row,) = graph.run_query("inputs/read_proteins", key=network.key)
    check_record_count(network, "proteins", len(row["id"]))
    return ProteinTable(id=row["id"], symbol=row["symbol"])


def read_sample_table(graph: Graph, cohort: CohortRecord) -> SampleTable:
    return cast(SampleTable, read_document(graph, f"{cohort.key}/samples"))


def check_compatible(graph: Graph, first: InputRecord, second: InputRecord) -> None:
    """Raise if one id would mean different genes in the two inputs."""
    names = f"{first.name!r} and {second.name!r}"
    if first.taxon != second.taxon:
        raise DataError(
            f"{names} are of different organisms (taxa {first.taxon} and {second.taxon}). Load one"
            " again with `taxon`."
        )
    if first.gene_table == second.gene_table:
        return
    first_ids = read_id_mapping(graph, first)["resolved"]
    second_ids = read_id_mapping(graph, second)["resolved"]
    shared_ids = first_ids.keys() & second_ids.keys()
    if conflicts := sorted(item for item in shared_ids if first_ids[item] != second_ids[item]):
        example = conflicts[0]
        raise DataError(
            f"{names} were loaded with different gene tables, and {len(conflicts)} ids differ"
            f" ({example} is gene {first_ids[example]} in one, {second_ids[example]} in the other)."
            " Load the older input again."
        )


def check_record_count(record: InputRecord, property_name: str, actual_count: int) -> None:
    expected_count = record.properties[property_name]
    if actual_count != expected_count:
        raise ConflictError(
            f"{record.name!r} should have {expected_count:,} {property_name} and has"
            f" {actual_count:,}: another command or query has deleted or changed it. Load it again."
        )
