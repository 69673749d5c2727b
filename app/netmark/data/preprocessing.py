"""The steps that see all selected samples: dropping unusable genes, and centering batches."""

import numpy as np

from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.kernels.scaling import Standardizer
from netmark_loaders.expression import MAX_MISSING_FRACTION

MIN_STRATUM_SIZE = 10  # a smaller stratum exceeds the limit on missing values by chance


def find_incomplete_genes(expression: FloatArray, strata: IntArray) -> BoolArray:
    """Mask the genes that are often missing in one stratum, which imputation would mark."""
    has_missing = np.isnan(expression).any(axis=1)
    exceeds_limit = np.zeros(len(expression), bool)
    for stratum in np.flatnonzero(np.bincount(strata) >= MIN_STRATUM_SIZE):
        is_missing = np.isnan(expression[np.ix_(has_missing, strata == stratum)])
        exceeds_limit[has_missing] |= is_missing.mean(axis=1) > MAX_MISSING_FRACTION
    return exceeds_limit


def find_constant_genes(expression: FloatArray, batches: IntArray) -> BoolArray:
    """Mask the genes that vary within no batch."""
    is_variable = np.zeros(len(expression), bool)
    for batch in np.unique(batches):
        values = expression.compress(batches == batch, axis=1) if batches.any() else expression
        is_variable |= np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return ~is_variable


def center_batches(expression: FloatArray, batches: IntArray) -> None:
    """Shift each gene to its overall mean within each batch, in place."""
    if not batches.any():
        return
    overall_mean = Standardizer.fit(expression).mean
    for in_batch in batches == np.unique(batches)[:, None]:
        batch_mean = Standardizer.fit(expression[:, in_batch]).mean
        expression[:, in_batch] += (overall_mean - batch_mean)[:, None]
