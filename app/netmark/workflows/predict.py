"""`predict`: the calibrated class probabilities, risks or trait values of new samples."""

import numpy as np
import pandas as pd

from netmark.data.sample_shift import center_samples
from netmark.data.selection import filter_samples
from netmark.errors import DataError, OptionError
from netmark.graph import runs
from netmark.graph.cohorts import read_cohort
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible
from netmark.graph.records import CohortRecord, RunRecord
from netmark.graph.staging import get_record, use_store
from netmark.kernels.arrays import FloatArray
from netmark.kernels.scaling import Standardizer, standardize_rows
from netmark.model.features import check_members_measured
from netmark.options import ExecutionOptions, SampleSelection
from netmark.outcomes.calibration import calibrate_probabilities
from netmark.results import JsonObject, Prediction
from netmark.workflows import stored_runs
from netmark_loaders.expression import MAX_MISSING_FRACTION
from netmark_loaders.text import format_truncated_list
lazy from netmark.statistics.cross_validation import fit_calibration
lazy from netmark.workflows.searches import align_network, open_searches

SCALE_ASSUMPTIONS = frozendict(
    training="`scale='training'` assumes the same platform and processing as the run's cohort.",
    cohort="`scale='cohort'` assumes about the same mix of outcomes as in the run's cohort.",
)
MIN_SAMPLE_COUNT = 10  # to standardize a cohort within itself
MAX_MEAN_SHIFT_SD = 3  # of the median member gene, on the training scale


def predict_samples(
    graph: Graph,
    run_name: str,
    cohort_name: str,
    scale: str | None,
    selection: SampleSelection,
    execution: ExecutionOptions,
) -> Prediction:
    if scale is None or scale not in SCALE_ASSUMPTIONS:
        raise OptionError(f"Choose a `scale`. {' '.join(SCALE_ASSUMPTIONS.values())}")
    run = runs.read_run(graph, run_name)
    if scale == "training" and len(run.cohorts) > 1:
        raise OptionError("A run on several cohorts has no single scale. Use `scale='cohort'`.")
    cohort = get_record(graph, cohort_name, CohortRecord)
    check_compatible(graph, run.cohorts[0], cohort)
    all_subnetworks = stored_runs.require_subnetworks(graph, run)
    subnetworks = [all_subnetworks[rank - 1] for rank in run.details["model"]["ranks"]]
    model = stored_runs.load_model(run, subnetworks)

    is_centered = run.record.sample_shift == "center"
    tables = read_cohort(graph, cohort, None if is_centered else model.gene_ids.tolist())
    expression = tables.expression[filter_samples(tables.samples, selection.where).index]
    if is_centered:
        expression = _center_new_samples(graph, run, expression, scale)
        expression = expression[expression.index.isin(model.gene_ids)]
    expression = expression[expression.isna().mean(axis=1) <= MAX_MISSING_FRACTION]
    notes = [SCALE_ASSUMPTIONS[scale]]
    if run.record.classes:
        notes.append("The probabilities assume equal class priors.")
    notes += check_members_measured(subnetworks, expression.index, cohort_name)
    z = _standardize_samples(expression, scale, model.select_genes(expression.index).standardizer)
    outputs = model.predict_standardized(z, expression.index)
    calibration = _get_calibration(graph, run, execution)
    slope = None if isinstance(calibration, str) else calibration
    if slope is None:
        notes.append(
            f"The predictions are not calibrated, and only rank the samples: {calibration}"
        )
    if cohort in run.cohorts:
        notes.append(
            "The model was fitted to samples of this cohort, so predicting them is not a test."
        )
    rows = _describe_outputs(run.record, outputs, slope)
    return Prediction(
        run=run_name,
        cohort=cohort_name,
        where=list(selection.where),
        scale=scale,
        classes=run.record.classes,
        predictions=[
            {"sample": name, **row} for name, row in zip(expression.columns, rows, strict=True)
        ],
        notes=notes,
    )


def _describe_outputs(run: RunRecord, outputs: FloatArray, slope: float | None) -> list[JsonObject]:
    """Classes and risk groups come from the raw outputs, which a slope of 0 would make all ties."""
    if run.classes:
        probabilities = outputs if slope is None else calibrate_probabilities(outputs, slope)
        return [
            {"class": run.classes[label], "probabilities": dict(zip(run.classes, row, strict=True))}
            for label, row in zip(outputs.argmax(axis=1), probabilities.tolist(), strict=True)
        ]
    factor = 1.0 if slope is None else slope
    scores = outputs[:, 0].tolist()
    if run.trait_median is not None:
        return [{"value": run.trait_median + factor * score} for score in scores]
    return [
        {"risk": factor * score, "group": "high risk" if score > 0 else "low risk"}
        for score in scores
    ]


def _center_new_samples(
    graph: Graph, run: runs.StoredRun, expression: pd.DataFrame, scale: str
) -> pd.DataFrame:
    """Center each sample on the gene means of the training samples, or of the new samples."""
    gene_means = None
    if scale == "training":
        tables = stored_runs.read_tables(graph, run.cohorts)
        dataset = stored_runs.prepare_training_cohorts(run, tables).dataset
        training = tables[run.cohorts[0].name].expression.loc[dataset.gene_ids, dataset.sample_ids]
        gene_means = training.mean(axis=1).reindex(expression.index).to_numpy()
    values = np.array(expression, order="C")
    center_samples(values, gene_means)
    return pd.DataFrame(values, expression.index, expression.columns)


def _standardize_samples(
    expression: pd.DataFrame, scale: str, training: Standardizer
) -> FloatArray:
    incomplete_samples = expression.columns[expression.isna().mean() > 0.5]
    if len(incomplete_samples):
        names = format_truncated_list(incomplete_samples, 4)
        raise DataError(f"Sample {names} lacks most member genes. Exclude it with `where`.")
    values = np.array(expression, order="C")
    if scale == "cohort":
        if values.shape[1] < MIN_SAMPLE_COUNT:
            raise DataError(
                f"{values.shape[1]} samples are too few to be standardized within themselves;"
                f" {MIN_SAMPLE_COUNT} are needed. {SCALE_ASSUMPTIONS['training']}"
            )
        return standardize_rows(values)
    z = training.transform(values)
    mean_shift = np.median(np.abs(z.mean(axis=1)))
    if mean_shift > MAX_MEAN_SHIFT_SD:
        raise DataError(
            "The cohort is not on the training scale: its median member gene is shifted by"
            f" {mean_shift:.1f} standard deviations, as on another platform."
            f" {SCALE_ASSUMPTIONS['cohort']}"
        )
    return z


def _get_calibration(graph: Graph, run: runs.StoredRun, execution: ExecutionOptions) -> float | str:
    """A run from before format 3 has none, so its first prediction fits and stores one."""
    calibration = run.details["model"].get("calibration")
    if calibration is None:
        calibration = runs.find_attachment(graph, run.record, "slope")
    if calibration is not None:
        return calibration
    with use_store(graph):
        dataset = stored_runs.read_training_cohort(graph, run).dataset
        method = stored_runs.load_method(run)
        options = stored_runs.load_search_options(run)
        networks = {"network": align_network(graph, run.network, dataset)}
        with open_searches(method, options, dataset, networks, execution) as (searches, executor):
            calibration = fit_calibration(searches["network"], dataset, executor)
        graph.run_transaction(
            lambda writer: runs.write_attachment(writer, run.record, "slope", calibration)
        )
    return calibration
