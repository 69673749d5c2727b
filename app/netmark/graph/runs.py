"""Writing and reading runs and their results."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict, cast

from netmark.errors import ConflictError, DataError
from netmark.graph.connection import Graph, Transaction, find_document, read_document
from netmark.graph.records import CohortRecord, InputRecord, NetworkRecord, RunRecord, find_record
from netmark.graph.staging import Draft, get_record
from netmark.results import Comparison, Evaluation, JsonObject, Replication, Subnetwork
lazy from netmark.options import ClassifierName, to_canonical_json

RELATIONSHIPS_PER_BATCH = 100_000
VALUES_PER_RELATIONSHIP = 10  # activities that need as much memory as one relationship
# These keys lead in each subnetwork, and are null where its node lacks them.
LEADING_KEYS = (
    *("rank", "target", "direction", "p_label", "p_network", "p_adjusted", "p_network_adjusted"),
    *("significant", "network_specific", "interactions", "connected", "effect_class"),
)
EVALUATION_IDENTITY_KEYS = (
    *("cohort", "label", "class_values", "where", "group", "batch", "control"),
    *("protocol", "classifier", "features", "folds", "repeats"),
    *("outcome", "event_within", "positive", "adjust", "rename"),
)


class StoredModel(TypedDict):
    kind: ClassifierName
    ranks: list[int]  # of the subnetworks that are its features
    weights: list[list[float]]  # of their members, as the classifier was fitted on them
    scale: dict[str, list[float]]  # each member's training mean and standard deviation
    classifier: JsonObject
    calibration: NotRequired[float | str]  # a slope, or why there is none; absent before format 3


class RunDetails(TypedDict):
    """The part of a run that is too nested for the properties of its node."""

    parameters: JsonObject
    search: JsonObject
    samples: JsonObject
    notes: list[str]
    background: list[str]
    best_of_shuffles: dict[str, list[float]]
    is_exact: NotRequired[bool]  # whether all label assignments were enumerated
    model: NotRequired[StoredModel]  # absent in a run on gene scores


class SubnetworkRow(TypedDict):
    """A subnetwork to write. Proteins are given by their positions, and samples by their keys."""

    properties: JsonObject
    members: list[int]
    weights: list[list[float]]
    bridges: list[int]
    covers: list[str]
    effects: NotRequired[list[list[float]]]  # each member's effect, statistic, p and q
    activities: NotRequired[dict[str, list[float]]]  # by cohort key, then by sample position


@dataclass(frozen=True)
class StoredRun:
    record: RunRecord
    details: RunDetails
    inputs: list[InputRecord]  # its cohorts, ordered by name, or its table of gene scores
    network: NetworkRecord

    @property
    def cohorts(self) -> list[CohortRecord]:
        if self.record.scores is not None:
            raise DataError(
                f"Run {self.record.name!r} searched a table of gene scores, and this command needs"
                " samples. Search a cohort with `Store.discover()`."
            )
        return cast(list[CohortRecord], self.inputs)


def read_run(graph: Graph, name: str) -> StoredRun:
    record = get_record(graph, name, RunRecord)
    input_names = record.cohorts or [record.scores or record.cohort]
    return StoredRun(
        record,
        read_document(graph, f"{record.key}/details"),
        [get_record(graph, item, InputRecord) for item in input_names],
        get_record(graph, record.network, NetworkRecord),
    )


def write_run(
    draft: Draft,
    inputs: Sequence[InputRecord],
    network: NetworkRecord,
    properties: Mapping[str, object],
    details: RunDetails,
    subnetworks: Sequence[SubnetworkRow],
) -> str:
    def publish_run(transaction: Transaction) -> str:
        transaction.write_document(f"{draft.key}/details", json.loads(to_canonical_json(details)))
        names = [record.name for record in inputs]
        sources = {
            inputs[0].kind.lower(): ", ".join(names),
            "cohorts": names if len(names) > 1 else None,
            "network": network.name,
        }
        return draft.publish_record(transaction, {**properties, **sources, "status": "complete"})

    keys = {"key": draft.key, "network": network.key}
    for batch in _split_batches(subnetworks):
        draft.graph.run_write("runs/create_subnetworks", subnetworks=batch, **keys)
    return draft.graph.run_transaction(publish_run)


def write_measurements(
    graph: Graph, run: RunRecord, subnetworks: Sequence[SubnetworkRow], effect_name: str
) -> None:
    """Add effects and activities to a run that was stored without them."""
    for batch in _split_batches(subnetworks):
        graph.run_write("migration/write_measurements", key=run.key, subnetworks=batch)
    graph.run_write("migration/set_effect_name", key=run.key, effect_name=effect_name)


def _split_batches(subnetworks: Sequence[SubnetworkRow]) -> Iterator[list[SubnetworkRow]]:
    batch = []
    relationship_count = 0
    for subnetwork in subnetworks:
        batch.append(subnetwork)
        relationship_count += len(subnetwork["members"]) + len(subnetwork["covers"])
        value_count = sum(map(len, subnetwork.get("activities", {}).values()))
        relationship_count += value_count // VALUES_PER_RELATIONSHIP
        if relationship_count >= RELATIONSHIPS_PER_BATCH:
            yield batch
            batch = []
            relationship_count = 0
    yield batch


def read_subnetworks(graph: Graph, run: RunRecord, with_weights: bool = True) -> list[Subnetwork]:
    """Return the subnetworks by rank."""
    subnetworks = []
    for row in graph.run_query("runs/read_subnetworks", key=run.key, weights=with_weights):
        properties = dict.fromkeys(LEADING_KEYS) | dict(sorted(row["subnetwork"].items()))
        del properties["netmark_key"]
        if not with_weights:
            del properties["weights"]
        subnetworks.append(cast(Subnetwork, properties))
    return subnetworks


def write_attachment(transaction: Transaction, run: RunRecord, name: str, document: object) -> None:
    """Store plain data with a run."""
    current = find_record(transaction, run.name)
    if current is None or current.key != run.key:
        raise ConflictError(f"Another command has deleted or replaced run {run.name!r}.")
    transaction.write_document(f"{run.key}/{name}", document)


def find_attachment(graph: Graph, run: RunRecord, name: str) -> Any:
    return find_document(graph, f"{run.key}/{name}")


def read_evaluations(graph: Graph, run: RunRecord) -> dict[str, Evaluation]:
    """Return the evaluations by key, oldest first."""
    rows = graph.run_query("runs/read_evaluations", key=run.key)
    return {row["key"]: Evaluation.from_mappings(json.loads(row["details"])) for row in rows}


def write_evaluation(
    graph: Graph,
    run: RunRecord,
    inputs: Sequence[InputRecord],
    evaluation: Evaluation,
    replications: Mapping[str, Sequence[Replication]],
) -> None:
    """Store an evaluation that used `inputs`. It replaces one with the same options.

    `replications`, by the name of an input, replace the run's earlier ones in that cohort.
    """

    def write_results(transaction: Transaction) -> None:
        if not transaction.run_query(
            "runs/write_evaluation",
            key=run.key,
            id=hash_evaluation_options(evaluation),
            input_keys=[record.key for record in inputs],
            properties=get_evaluation_properties(evaluation),
        ):
            raise ConflictError(f"Another command has deleted run {run.name!r} or an input of it.")
        options = {key: evaluation[key] for key in ("label", "where", "adjust")}
        for record in inputs:
            if record.name in replications:
                rows = replications[record.name]
                transaction.run_query(
                    "runs/write_replications",
                    key=run.key,
                    cohort=record.key,
                    rows=rows,
                    options=options,
                )

    graph.run_transaction(write_results)


def hash_evaluation_options(evaluation: Evaluation) -> str:
    options = {key: evaluation[key] for key in EVALUATION_IDENTITY_KEYS if evaluation.get(key)}
    options["where"] = sorted(evaluation.where)
    return hashlib.sha256(to_canonical_json(options).encode()).hexdigest()


def get_evaluation_properties(evaluation: Evaluation) -> dict[str, object]:
    scalars = {key: item for key, item in evaluation.items() if isinstance(item, str | int | float)}
    metric = evaluation.metric_name
    baselines = {
        f"{name}_{metric}": item.get(metric) for name, item in evaluation.baselines.items()
    }
    return {
        **scalars,
        **baselines,
        "subnetworks": evaluation.model_subnetworks,
        f"{metric}_interval": evaluation[f"{metric}_interval"],
        "details": json.dumps(evaluation),
    }


def write_comparison(graph: Graph, run: RunRecord, other: RunRecord, result: Comparison) -> None:
    properties = {key: value for key, value in result.items() if isinstance(value, int | float)}
    graph.run_write("runs/write_comparison", key=run.key, other=other.key, properties=properties)
