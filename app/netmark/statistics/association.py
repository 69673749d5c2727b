"""Held-out predictions as a covariate: their effect in each cohort, and beside clinical data."""

from dataclasses import replace

import numpy as np

from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scaling import standardize_rows
from netmark.outcomes.base import HeldOutPredictions, Outcome
from netmark.outcomes.design import Design
from netmark.outcomes.regression import Effects
from netmark.outcomes.resampling import split_samples
from netmark.statistics.cross_validation import BASELINE_CLASSIFIER

CLINICAL_FOLD_COUNT = 10
# Each pair of samples in two folds enters a cross-validated association twice, once with either
# held out. That doubles its variance under the null.
CROSS_VALIDATION_ERROR_FACTOR = np.sqrt(2)


def standardize_scores(
    outcome: Outcome, predictions: HeldOutPredictions, model: str, target: int
) -> FloatArray:
    """Return one score for each sample, standardized within folds and averaged over repeats."""
    scores = np.array(outcome.to_scores(predictions.values[model], target))
    for repeat_scores, folds in zip(scores, predictions.folds, strict=True):
        for in_fold in folds == np.unique(folds)[:, None]:
            repeat_scores[in_fold] = standardize_rows(repeat_scores[None, in_fold])[0]
    return standardize_rows(scores.mean(axis=0, keepdims=True)).ravel()


def widen_for_cross_validation(effects: Effects) -> Effects:
    return effects._replace(standard_errors=effects.standard_errors * CROSS_VALIDATION_ERROR_FACTOR)


def remove_covariates(design: Design) -> Design:
    return replace(design, covariates=design.covariates[:0])


def predict_from_covariates(
    outcome: Outcome, design: Design, folds: IntArray | None, seed: int
) -> FloatArray:
    """Return repeats x samples x outputs, cross-validated in `folds` or in new folds."""
    plain_design = remove_covariates(design)
    if folds is None:
        folds = np.zeros((1, len(design.groups)), np.int64)
        rng = create_generator(seed, Stream.FOLDS)
        pooled_design = replace(design, cohorts=np.zeros_like(design.cohorts))
        splits = split_samples(outcome.get_strata(), pooled_design, CLINICAL_FOLD_COUNT, rng)
        for fold, split in enumerate(splits):
            folds[0, split.test_indices] = fold
    repeats = []
    for repeat_folds in folds:
        outputs = []
        for fold in np.unique(repeat_folds):
            training = np.flatnonzero(repeat_folds != fold)
            predictor = outcome.select_samples(training).fit_predictor(
                design.covariates[:, training],
                plain_design.select_samples(training),
                BASELINE_CLASSIFIER,
                seed,
            )
            outputs.append(predictor.predict(design.covariates[:, repeat_folds == fold]))
        repeats.append(np.vstack(outputs)[np.argsort(np.argsort(repeat_folds, kind="stable"))])
    return np.array(repeats)
