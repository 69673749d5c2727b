"""Effects with standard errors, by least squares, and their pooling over cohorts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import chdtrc, stdtr, stdtrit

from netmark.kernels.arrays import BoolArray, FloatArray
from netmark.outcomes.design import Design

MIN_STANDARD_ERROR = 1e-9  # so that a constant row has the statistic 0
MIN_SUM_OF_SQUARES = 1e-18  # relative; a response with less is determined by the design


class Effects(NamedTuple):
    estimates: FloatArray
    standard_errors: FloatArray
    degrees_of_freedom: float | FloatArray = np.inf

    @property
    def statistics(self) -> FloatArray:
        return self.estimates / np.maximum(self.standard_errors, MIN_STANDARD_ERROR)

    def compute_intervals(self) -> FloatArray:
        """Return rows x 2: the 95% confidence intervals."""
        margins = stdtrit(self.degrees_of_freedom, 0.975) * self.standard_errors
        return np.column_stack([self.estimates - margins, self.estimates + margins])

    def compute_p(self, signs: FloatArray | None = None) -> FloatArray:
        """Return two-sided p-values, or one-sided ones for effects with these `signs`."""
        if signs is None:
            return np.asarray(2 * stdtr(self.degrees_of_freedom, -np.abs(self.statistics)))
        return np.asarray(stdtr(self.degrees_of_freedom, -signs * self.statistics))


def estimate_slopes(
    values: FloatArray, response: FloatArray, design: Design, is_present: BoolArray | None = None
) -> Effects:
    """Regress each row on `response`, the batches and the covariates.

    A row is fitted in the samples in which it `is_present`, as imputed ones would shrink its slope.
    If a group has several samples, the standard errors are robust to their dependence (CR1).
    """
    sample_count = len(response)
    mask = np.ones((1, sample_count), bool) if is_present is None else is_present
    basis = design.compute_basis()
    grams = np.array([basis[row].T @ basis[row] for row in mask])
    inverses = np.linalg.pinv(grams, rtol=1e-10, hermitian=True)

    def residualize_rows(rows: FloatArray) -> FloatArray:
        residuals = rows * mask
        residuals -= np.matvec(inverses, residuals @ basis) @ basis.T
        residuals *= mask
        return residuals

    x = residualize_rows(response)
    x_squares = np.vecdot(x, x)
    x_squares[x_squares <= MIN_SUM_OF_SQUARES * (response @ response)] = np.inf
    residuals = residualize_rows(values)
    slopes = np.vecdot(residuals, x) / x_squares
    residuals -= slopes[:, None] * x
    present_counts = mask.sum(axis=1)
    ranks = np.rint((grams * inverses).sum(axis=(1, 2)))
    residual_counts = np.maximum(present_counts - ranks - 1, 1)
    if design.groups.max() + 1 == sample_count:
        variances = np.vecdot(residuals, residuals) / residual_counts / x_squares
        return Effects(slopes, np.sqrt(variances), residual_counts)
    membership = sp.csr_array((np.ones(sample_count), (np.arange(sample_count), design.groups)))
    group_scores = (residuals * x) @ membership
    group_counts = np.count_nonzero(mask @ membership, axis=1)
    group_degrees = np.maximum(group_counts - 1.0, 1)
    correction = group_counts / group_degrees * (present_counts - 1) / residual_counts
    variances = correction * np.vecdot(group_scores, group_scores) / x_squares**2
    return Effects(slopes, np.sqrt(variances), group_degrees)


class PooledEffects(NamedTuple):
    effects: Effects
    i_squared: FloatArray  # the share of the variation between cohorts that is beyond chance
    heterogeneity_p: FloatArray  # of Cochran's Q


def pool_effects(cohort_effects: Sequence[Effects]) -> PooledEffects:
    """Pool the effects of independent cohorts by inverse variance (a common-effect model)."""
    estimates = np.array([item.estimates for item in cohort_effects])
    errors = np.array([item.standard_errors for item in cohort_effects])
    weights = np.where(errors > MIN_STANDARD_ERROR, np.maximum(errors, MIN_STANDARD_ERROR) ** -2, 0)
    total_weights = np.maximum(weights.sum(axis=0), MIN_STANDARD_ERROR)
    pooled = (weights * estimates).sum(axis=0) / total_weights
    q = (weights * (estimates - pooled) ** 2).sum(axis=0)
    q_degrees = max(len(cohort_effects) - 1, 1)
    degrees_of_freedom = sum(item.degrees_of_freedom for item in cohort_effects)
    return PooledEffects(
        Effects(pooled, total_weights**-0.5, degrees_of_freedom),
        1 - q_degrees / np.maximum(q, q_degrees),
        chdtrc(q_degrees, q),
    )
