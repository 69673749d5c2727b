"""The migration from older store formats. Every step can be repeated after an interruption."""

import hashlib
import itertools

lazy import numpy as np
lazy import pandas as pd

from netmark.errors import ConflictError, DataError, OptionError
from netmark.graph import runs
from netmark.graph.connection import Graph
from netmark.graph.records import CohortRecord, RunRecord, ScoresRecord, list_records
from netmark.graph.staging import get_record
from netmark.progress import logger
from netmark.report.verdicts import describe_accuracy
from netmark.results import Evaluation
from netmark_cypher import STORE_FORMAT
lazy from netmark.graph.cohorts import write_sample_numbers
lazy from netmark.graph.scores import read_scores
lazy from netmark.workflows import measurements, stored_runs

UNKNOWN_OPTIONS_NOTE = (
    "The classes, group and batch of this evaluation were not recorded. Repeat it to record them."
)


def migrate_store(graph: Graph) -> None:
    logger.info("Updating the store to format %d.", STORE_FORMAT)
    graph.create_schema()
    for cohort in list_records(graph, CohortRecord):
        write_sample_numbers(graph, cohort)
    for record in list_records(graph, RunRecord):
        run = runs.read_run(graph, record.name)
        _add_model_weights(graph, run)
        for key, evaluation in runs.read_evaluations(graph, record).items():
            if "class_values" not in evaluation:
                _rewrite_evaluation(graph, run, key, evaluation)
        if "effect_name" not in record.properties:
            try:
                _add_measurements(graph, run)
            except (ConflictError, DataError, OptionError) as error:  # the store must still open
                logger.warning("Run %r gets no effects and activities: %s", record.name, error)
    graph.run_write("migration/set_format", format=STORE_FORMAT)


def _add_measurements(graph: Graph, run: runs.StoredRun) -> None:
    subnetworks = runs.read_subnetworks(graph, run.record)
    gene_ids = pd.Index(run.details["background"])
    subnetwork_set = stored_runs.load_subnetwork_set(run, subnetworks, gene_ids)
    rows = [
        runs.SubnetworkRow(
            properties={"rank": item["rank"], "class_rank": item["class_rank"]},
            members=[0] * item["size"],  # only their number matters, for the size of a batch
            weights=item["weights"],
            bridges=[],
            covers=[],
        )
        for item in subnetworks
    ]
    if isinstance(scores := run.inputs[0], ScoresRecord):
        z_scores = np.array(read_scores(graph, scores).reindex(gene_ids, fill_value=0.0))
        measurements.add_scores(rows, subnetwork_set, z_scores, scores.signed)
        effect_name = measurements.SCORE_EFFECT_NAMES[scores.signed]
    else:
        tables = stored_runs.read_tables(graph, run.cohorts)
        prepared = stored_runs.prepare_training_cohorts(run, tables)
        samples = measurements.locate_samples(run.cohorts, tables, prepared)
        dataset = prepared.dataset.select_genes(gene_ids)
        measurements.add_measurements(rows, subnetwork_set, dataset, samples)
        effect_name = measurements.get_effect_name(run.record.outcome, len(samples))
    runs.write_measurements(graph, run.record, rows, effect_name)


def _add_model_weights(graph: Graph, run: runs.StoredRun) -> None:
    """Store the weights that the classifier was fitted on.

    They are those of the subnetworks, unless `signed` kept more subnetworks than its model uses.
    """
    model = run.details.get("model")
    if model is None or "weights" in model:
        return
    subnetworks = runs.read_subnetworks(graph, run.record)
    used = [subnetworks[rank - 1] for rank in model["ranks"]]
    if run.record.method == "signed" and len(used) < len(subnetworks):
        dataset = stored_runs.read_training_cohort(graph, run).dataset
        model["weights"] = stored_runs.fit_features(run, dataset, used).weights.tolist()
    else:
        model["weights"] = [*subnetwork["weights"] for subnetwork in used]
    graph.run_transaction(
        lambda writer: runs.write_attachment(writer, run.record, "details", run.details)
    )


def _rewrite_evaluation(
    graph: Graph, run: runs.StoredRun, key: str, evaluation: Evaluation
) -> None:
    """Add its options, key it by them, link its control network, and renew its verdict."""
    options = _recover_options(graph, run, key, evaluation)
    evaluation |= options or {
        "class_values": None,
        "notes": [*evaluation.notes, UNKNOWN_OPTIONS_NOTE],
    }
    evaluation |= {"outcome": "classes", "model_subnetworks": evaluation.subnetworks}
    evaluation["verdict"] = describe_accuracy(evaluation)
    graph.run_write(
        "migration/rewrite_evaluation",
        old_key=key,
        new_key=f"{run.record.key}/{runs.hash_evaluation_options(evaluation)}" if options else key,
        properties=runs.get_evaluation_properties(evaluation),
    )


def _recover_options(
    graph: Graph, run: runs.StoredRun, key: str, evaluation: Evaluation
) -> dict[str, object] | None:
    """Format 1 recorded the options for another cohort only in a hash, so try the likely ones."""
    run_classes = run.details["samples"]["classes"]
    assert isinstance(run_classes, dict)
    if evaluation.nested:
        return {"class_values": run_classes, "group": run.record.group, "batch": run.record.batch}
    columns = get_record(graph, evaluation.cohort, CohortRecord).columns
    class_values = {name: sorted(run_classes[name]) for name in evaluation.classes}
    folds = 10 if evaluation.protocol == "frozen" else evaluation.folds
    plan = (
        f"Plan(protocol={evaluation.protocol!r}, classifier={evaluation.classifier!r},"
        f" features={evaluation.features!r}, folds={folds}, repeats={evaluation.repeats})"
    )
    prefix = f"{evaluation.cohort!r}, {plan}, None, {evaluation.label!r}, {class_values}"
    where_forms = [evaluation.where or (), *evaluation.where[:1]]
    for where, batch in itertools.product(where_forms, [None, *columns]):
        samples = f"Samples(classes=None, where={where!r}, group=None, batch={batch!r})"
        identity = f"({prefix}, {samples})"
        if key.endswith(hashlib.sha256(identity.encode()).hexdigest()):
            group = run.record.group if run.record.group in columns else None
            return {"class_values": class_values, "group": group, "batch": batch}
    return None
