"""`list`, `show` and `delete`. They import no array library, so they start quickly."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable

from netmark.errors import OptionError
from netmark.files import get_topology_cache_directory
from netmark.graph import inputs, runs, staging
from netmark.graph.connection import Graph, read_document
from netmark.graph.records import (
    CohortRecord,
    CollectionRecord,
    InputRecord,
    NetworkRecord,
    Record,
    RunRecord,
    ScoresRecord,
    find_record,
    list_records,
)
from netmark.results import Contents, Deletion, Input, JsonObject, Members, Run

LISTED_RUN_KEYS = ("status", "method", "cohort", "label", "network", "subnetworks", "significant")


def list_contents(graph: Graph) -> Contents:
    records = list_records(graph, Record)

    def list_rows(record_class: type[Record], keys: Iterable[str]) -> list[JsonObject]:
        return [
            {key: record.properties.get(key) for key in ("name", *keys, "created")}
            for record in records
            if isinstance(record, record_class)
        ]

    run_rows = list_rows(RunRecord, LISTED_RUN_KEYS)
    complete_rows = {row["name"]: row for row in run_rows}
    for name, status in staging.list_unfinished_runs(graph):
        if name in complete_rows:
            complete_rows[name]["replacement"] = status
        else:
            run_rows.append({"name": name, "status": status})
    return Contents(
        networks=list_rows(NetworkRecord, ("proteins", "interactions")),
        cohorts=list_rows(CohortRecord, ("genes", "samples")),
        scores=list_rows(ScoresRecord, ("genes",)),
        runs=run_rows,
        collections=list_rows(CollectionRecord, ()),
    )


def show_record(graph: Graph, name: str) -> Run | Input:
    record = staging.get_record(graph, name, Record)
    return (
        _describe_run(graph, record)
        if isinstance(record, RunRecord)
        else _describe_input(graph, record)
    )


def show_run(graph: Graph, name: str) -> Run:
    return _describe_run(graph, staging.get_record(graph, name, RunRecord))


def show_input(graph: Graph, name: str) -> Input:
    return _describe_input(graph, staging.get_record(graph, name, Record))


def _describe_run(graph: Graph, record: RunRecord) -> Run:
    details: runs.RunDetails = read_document(graph, f"{record.key}/details")
    parts = {
        "parameters": details["parameters"],
        "notes": details["notes"],
        "run": record.name,
        "subnetworks": runs.read_subnetworks(graph, record, with_weights=False),
        "evaluations": list(runs.read_evaluations(graph, record).values()),
    }
    return Run.from_mappings(record.properties, parts)


def _describe_input(graph: Graph, record: Record) -> Input:
    result = Input.from_mappings(record.properties)
    if "counts" in result:
        result["counts"] = json.loads(str(result["counts"]))
    if isinstance(record, CohortRecord):
        table = inputs.read_sample_table(graph, record)
        result["columns"] = {
            name: dict(Counter(row[index] for row in table["data"] if row[index]).most_common())
            for index, name in enumerate(table["columns"])
        }
    return result


def list_members(graph: Graph, run_name: str, rank: int) -> Members:
    record = staging.get_record(graph, run_name, RunRecord)
    subnetworks = runs.read_subnetworks(graph, record, with_weights=False)
    if rank not in range(1, len(subnetworks) + 1):
        raise OptionError(
            f"Run {run_name!r} has {len(subnetworks)} subnetworks; got `rank={rank!r}`."
        )
    subnetwork = subnetworks[int(rank) - 1]
    effect_name = str(record.properties["effect_name"])
    members: list[JsonObject] = [
        {
            "gene": subnetwork["genes"][index],
            "symbol": subnetwork["symbols"][index],
            "direction": _get_direction(effect, effect_name),
            "effect": effect,
            "statistic": subnetwork["statistics"][index],
            "p": subnetwork["p_values"][index],
            "q": subnetwork["q_values"][index],
        }
        for index, effect in enumerate(subnetwork["effects"])
    ]
    return Members(
        run=run_name,
        rank=subnetwork["rank"],
        effect_name=effect_name,
        effect_class=subnetwork["effect_class"],
        members=members,
    )


def _get_direction(effect: float, effect_name: str) -> str | None:
    """Gene scores without a sign, such as p-values, give no direction."""
    if effect_name.startswith("unsigned") or not abs(effect) > 0:
        return None
    return "up" if effect > 0 else "down"


def list_unmatched_ids(graph: Graph, name: str) -> list[str]:
    return inputs.read_id_mapping(graph, staging.get_record(graph, name, InputRecord))["unmatched"]


def delete_record(graph: Graph, name: str) -> Deletion:
    record = staging.delete_record(graph, name)
    if isinstance(record, NetworkRecord):
        shutil.rmtree(get_topology_cache_directory(record.fingerprint), ignore_errors=True)
    kind = record.kind if record else RunRecord.kind
    result = Deletion.from_mappings({"deleted": name, "kind": kind})
    if record is None and find_record(graph, name):
        result["note"] = (
            f"Only the failed replacement of {name!r} was deleted. Repeat the command to delete"
            " the complete run too."
        )
    return result
