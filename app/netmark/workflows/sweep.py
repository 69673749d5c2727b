"""`sweep`: a run and its evaluation for each combination of options, side by side.

A sweep has no record of its own. Each run is named after a hash of what determines it, and each
row is attached to its run, so a repeated sweep finds what is complete.
"""

import copy
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from netmark.data.dataset import Dataset
from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.errors import ConflictError, DataError, OptionError
from netmark.graph import runs
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible
from netmark.graph.records import InputRecord, NetworkRecord, RunRecord, find_record
from netmark.graph.staging import get_record, use_store
from netmark.model.features import get_member_symbols
from netmark.options import to_canonical_json
from netmark.outcomes.base import HeldOutPredictions
from netmark.progress import logger
from netmark.report import sweep_tables
from netmark.report.sweep_page import render_sweep_report
from netmark.results import JsonValue, Subnetwork, Sweep
from netmark.statistics import reproducibility
from netmark.statistics.summary import compute_paired_differences
from netmark.workflows import stored_runs
from netmark.workflows.discover import discover_subnetworks
from netmark.workflows.evaluate import evaluate_with_predictions
from netmark.workflows.output_files import OutputTarget, get_output_path
from netmark.workflows.searches import align_network, locate_genes, open_searches
from netmark.workflows.sweep_grid import Combination, prefix_validation_options
from netmark.workflows.validate import ExternalValidation

HASH_LENGTH = 10
CURVE_KEYS = ("roc", "curves")  # they remain in the run's evaluation

type Row = dict[str, Any]  # a `SweepRow`, with the keys of its options and metrics


@dataclass(frozen=True)
class SweepRequest:
    varied_names: list[str]
    combinations: list[Combination]
    name: str | None
    report: str | Path | None
    replace_report: bool


class StoredRow(TypedDict):
    row: Row
    predictions: NotRequired[list[list[list[float]]]]  # absent if there is no model
    folds: NotRequired[list[list[int]]]


@dataclass(frozen=True, eq=False)
class SampleSets:
    training: PreparedCohort
    tested: PreparedCohort  # the same, unless there is an `on`

    @cached_property
    def tested_key(self) -> str:
        """Equal where the metrics are computed on the same samples, outcome and design."""
        dataset = self.tested.dataset
        arrays = (dataset.outcome.get_codes(), dataset.design.groups, dataset.design.batches)
        identity = [list(self.tested.parts), dataset.sample_ids.tolist(), self.tested.label]
        return _compute_hash([identity, [array.tolist() for array in arrays]])


@dataclass(frozen=True, eq=False)
class SweepStep:
    """A combination that has been checked against the store."""

    combination: Combination
    samples: SampleSets
    run_name: str
    attachment_name: str


def run_sweep(graph: Graph, request: SweepRequest) -> Sweep:
    with use_store(graph):
        names = {
            name for item in request.combinations for name in item.cohorts + item.evaluation.on
        }
        tables = stored_runs.read_tables(graph, stored_runs.get_cohorts(graph, list(names)))
        steps = _plan_steps(graph, request, tables)
        _get_report_target(graph, request, steps).check_path()
        stored_rows = []
        for number, step in enumerate(steps, 1):
            label = sweep_tables.format_options(step.combination.options)
            logger.info("Combination %d of %d: %s", number, len(steps), label)
            stored_rows.append(_get_or_create_row(graph, step, tables))
        rows = [
            {"row": number, "options": step.combination.options, **step.combination.options}
            | item["row"]
            for number, (step, item) in enumerate(zip(steps, stored_rows, strict=True), 1)
        ]
        _add_differences(rows, steps, stored_rows)
        target = _get_report_target(graph, request, steps)
        sweep = Sweep.from_mappings(
            {"varied": request.varied_names, "runs": rows, "report": str(target.path)}
        )
        sweep["verdict"] = sweep_tables.describe_sweep(sweep)
        sweep["notes"] = sweep_tables.list_notes(sweep) + _list_sample_notes(steps)
        fixed_options = _find_fixed_options(request.combinations)
        target.write_content(render_sweep_report(sweep, request.name, fixed_options))
    return sweep


def _plan_steps(
    graph: Graph, request: SweepRequest, tables: Mapping[str, CohortTables]
) -> list[SweepStep]:
    """Raise now whatever the inputs would make a later combination raise."""
    sample_sets: dict[str, SampleSets] = {}
    checked_networks = set()
    steps = []
    for item in request.combinations:
        key = _compute_hash([item.describe_training_samples(), item.describe_validation_samples()])
        if key not in sample_sets:
            sample_sets[key] = _prepare_samples(item, tables)
        dataset = sample_sets[key].training.dataset
        item.discovery.method.check_outcome(dataset.outcome)
        cohorts = stored_runs.get_cohorts(graph, item.cohorts)
        on = stored_runs.get_cohorts(graph, item.evaluation.on) if item.evaluation.on else []
        network, *controls = [
            get_record(graph, name, NetworkRecord)
            for name in (item.network, item.evaluation.control)
            if name is not None
        ]
        for record in (network, *controls):
            if (key, record.key) not in checked_networks:
                for first, second in itertools.combinations([*cohorts, *on, record], 2):
                    check_compatible(graph, first, second)
                locate_genes(graph, record, dataset.gene_ids, cohorts)
                checked_networks.add((key, record.key))
        prefix = request.name or _get_default_name(item)
        run_hash = _compute_hash(item.describe_search(), [*cohorts, network])
        row_hash = _compute_hash(item.describe_evaluation(), [*on, *controls])
        run_name = f"{prefix}-{item.discovery.method.name}-{run_hash}"
        steps.append(SweepStep(item, sample_sets[key], run_name, f"sweep/{row_hash}"))
    if len({item.tested.dataset.outcome.kind for item in sample_sets.values()}) > 1:
        raise OptionError("A sweep has one metric. Do not vary the kind of outcome in `vary`.")
    return steps


def _prepare_samples(combination: Combination, tables: Mapping[str, CohortTables]) -> SampleSets:
    discovery = combination.discovery
    training = discovery.prepare_cohorts({name: tables[name] for name in combination.cohorts})
    request = combination.evaluation
    if not request.on:
        training.dataset.outcome.check_evaluable(training.dataset.design)
        return SampleSets(training, training)
    selection = discovery.samples
    if selection.event_within is not None:  # as the run will store it
        selection = copy.replace(selection, positive=list(training.class_values)[-1])
    with prefix_validation_options():
        external = ExternalValidation.from_tables(
            training,
            selection,
            tables,
            request.on,
            request.label,
            request.samples,
            request.unrelated_ids,
        )
    return SampleSets(training, external.validation)


def _compute_hash(options: JsonValue, inputs: Iterable[InputRecord] = ()) -> str:
    identity = [version("netmark"), options, [record.fingerprint for record in inputs]]
    return hashlib.sha256(to_canonical_json(identity).encode()).hexdigest()[:HASH_LENGTH]


def _get_default_name(combination: Combination) -> str:
    cohorts = combination.cohorts
    return cohorts[0] if len(cohorts) == 1 else f"{len(cohorts)}-cohorts"


def _get_report_target(
    graph: Graph, request: SweepRequest, steps: Sequence[SweepStep]
) -> OutputTarget:
    """The first run records the hash of the report, so that a repeated sweep may overwrite it."""
    sweep_hash = _compute_hash([[step.run_name, step.attachment_name] for step in steps])
    name = request.name or f"{_get_default_name(steps[0].combination)}-sweep-{sweep_hash}"
    record = find_record(graph, steps[0].run_name)
    return OutputTarget(
        graph,
        record if isinstance(record, RunRecord) else None,
        "sweep report",
        get_output_path(request.report, name, "report"),
        request.replace_report,
    )


def _get_or_create_run(
    graph: Graph, step: SweepStep, tables: Mapping[str, CohortTables]
) -> runs.StoredRun:
    combination = step.combination
    discovery = copy.replace(combination.discovery, name=step.run_name)
    if find_record(graph, step.run_name) is None:
        try:
            discover_subnetworks(graph, combination.cohorts, combination.network, discovery, tables)
        except ConflictError:
            if find_record(graph, step.run_name) is None:  # else a concurrent sweep has stored it
                raise
    return runs.read_run(graph, step.run_name)


def _get_or_create_row(
    graph: Graph, step: SweepStep, tables: Mapping[str, CohortTables]
) -> StoredRow:
    run = _get_or_create_run(graph, step, tables)
    stored: StoredRow | None = runs.find_attachment(graph, run.record, step.attachment_name)
    if stored is not None:
        return stored
    subnetworks = runs.read_subnetworks(graph, run.record)
    stored = StoredRow(row=_summarize_run(graph, run, subnetworks, step))
    try:
        evaluation, held_out = evaluate_with_predictions(
            graph, step.run_name, step.combination.evaluation, tables
        )
    except (DataError, OptionError) as error:  # such as no subnetwork that `features` selects
        stored["row"]["error"] = str(error)
    else:
        stored["row"] |= _omit_curves(sweep_tables.select_metrics(evaluation))
        stored["predictions"] = held_out.values[evaluation.protocol].tolist()
        stored["folds"] = held_out.folds.tolist()
    graph.run_transaction(
        lambda writer: runs.write_attachment(writer, run.record, step.attachment_name, stored)
    )
    return stored


def _omit_curves(metrics: Mapping[str, Any]) -> Row:
    return {
        key: _omit_curves(value) if isinstance(value, Mapping) else value
        for key, value in metrics.items()
        if key not in CURVE_KEYS
    }


def _summarize_run(
    graph: Graph, run: runs.StoredRun, subnetworks: Sequence[Subnetwork], step: SweepStep
) -> Row:
    training = step.samples.training.dataset
    validation = step.samples.tested.dataset if step.combination.evaluation.on else None
    row: Row = {
        **reproducibility.summarize_run(step.run_name, subnetworks, training, validation),
        "significant": run.record.properties.get("significant"),
    }
    if validation is not None:
        with suppress(DataError, OptionError):  # the method cannot search these samples
            row |= _compute_overlap(graph, run, subnetworks, validation, step.combination)
    return row


def _compute_overlap(
    graph: Graph,
    run: runs.StoredRun,
    subnetworks: Sequence[Subnetwork],
    dataset: Dataset,
    combination: Combination,
) -> dict[str, float]:
    """Repeat the search in the validation samples, and compare its genes with those of the run."""
    request = combination.discovery
    request.method.check_outcome(dataset.outcome)
    network = align_network(graph, run.network, dataset)
    with open_searches(
        request.method, request.search, dataset, {"network": network}, request.execution
    ) as (searches, _):
        members = searches["network"].create_task(dataset).find_subnetworks().members
    genes = [set(get_member_symbols(subnetworks)), set(network.gene_ids[members])]
    backgrounds = [set(run.details["background"]), set(network.gene_ids)]
    return {
        "jaccard": reproducibility.compute_jaccard(*genes),
        "jaccard_random": reproducibility.compute_random_jaccard(genes, backgrounds),
    }


def _add_differences(
    rows: Sequence[Row], steps: Sequence[SweepStep], stored_rows: Sequence[StoredRow]
) -> None:
    """Pair each row with the first one that has the same samples and folds."""
    groups: dict[str, list[int]] = {}
    for index, (step, stored) in enumerate(zip(steps, stored_rows, strict=True)):
        if "folds" in stored:
            key = _compute_hash([step.samples.tested_key, stored["folds"]])
            groups.setdefault(key, []).append(index)
    for indices in groups.values():
        reference = indices[0]
        predictions = HeldOutPredictions(
            {str(index): np.array(stored_rows[index]["predictions"]) for index in indices},
            np.array(stored_rows[reference]["folds"]),
        )
        dataset = steps[reference].samples.tested.dataset
        seed = steps[reference].combination.discovery.search.seed
        differences = compute_paired_differences(
            dataset.outcome, dataset.design, predictions, str(reference), seed
        )
        for index in indices:
            rows[index] |= {"reference": reference + 1, **differences.get(str(index), {})}


def _list_sample_notes(steps: Sequence[SweepStep]) -> list[str]:
    cohorts = [(step.samples.training, step.samples.tested) for step in steps]
    return list(
        dict.fromkeys(
            f"{', '.join(cohort.parts)}: {note}"
            for cohort in itertools.chain(*cohorts)
            for note in cohort.notes
        )
    )


def _find_fixed_options(combinations: Sequence[Combination]) -> dict[str, object]:
    """Return the options that are not varied, and have one value wherever they apply."""
    values: dict[str, list[object]] = {}
    for item in combinations:
        evaluation = item.evaluation
        on_options = {"label": evaluation.label, **evaluation.samples.get_changed_values()}
        options = {
            "cohort": list(item.cohorts),
            "label": item.discovery.label,
            "network": item.network,
            "method": item.discovery.method.name,
            **item.discovery.samples.get_changed_values(),
            "note": item.discovery.note,
            "control": evaluation.control,
            "on": list(evaluation.on) or None,
            **{f"on_{name}": value for name, value in on_options.items()},
        }
        options = {name: value for name, value in options.items() if value is not None}
        options |= item.discovery.method.model_dump() | item.discovery.search.model_dump()
        for name, value in (options | vars(item.plan)).items():
            is_unused = item.plan.protocol == "frozen" and name in ("folds", "repeats")
            if name not in item.options and not is_unused:
                values.setdefault(name, []).append(value)
    varied_names = {*item.options for item in combinations}
    return {
        name: items[0]
        for name, items in values.items()
        if name not in varied_names and items.count(items[0]) == len(items)
    }
