"""The moderated t of Smyth 2004, as limma's `eBayes` computes it."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from netmark.errors import SampleSizeError
from netmark.kernels.arrays import FloatArray
from netmark.kernels.scores import MIN_VARIANCE


class ModeratedT(NamedTuple):
    t: FloatArray
    degrees_of_freedom: float

    def to_z_scores(self) -> FloatArray:
        """Return the normal deviates with the same p-values."""
        tails = stats.t.sf(np.abs(self.t), self.degrees_of_freedom)
        return np.asarray(-special.ndtri(np.maximum(tails, 1e-300)) * np.sign(self.t))


def compute_moderated_t(
    x: FloatArray, model_matrix: FloatArray, contrast: FloatArray
) -> ModeratedT:
    """Test an estimable `contrast` of the coefficients of each row of `x`.

    `model_matrix` is samples x coefficients, and need not have full rank.
    """
    residual_df = len(model_matrix) - int(np.linalg.matrix_rank(model_matrix))
    if not residual_df:
        raise SampleSizeError(
            "The samples include no replicates, so no gene has a variance. Add replicates, or load"
            " fold changes with `Store.load_scores()`."
        )
    pseudoinverse = np.linalg.pinv(model_matrix)
    residuals = x - x @ pseudoinverse.T @ model_matrix.T
    variances = np.vecdot(residuals, residuals) / residual_df
    prior_df, prior_variance = _fit_variance_prior(variances, residual_df)
    data_weight = residual_df / (residual_df + prior_df)
    posterior = data_weight * variances + (1 - data_weight) * prior_variance
    sample_weights = contrast @ pseudoinverse
    t = x @ sample_weights / np.sqrt(posterior * (sample_weights @ sample_weights))
    return ModeratedT(t, min(residual_df + prior_df, residual_df * len(x)))


def _fit_variance_prior(variances: FloatArray, residual_df: int) -> tuple[float, float]:
    """Return the degrees of freedom and the scale of the prior, by the moments of the logs."""
    variances = np.maximum(variances, max(1e-5 * float(np.median(variances)), MIN_VARIANCE))
    logs = np.log(variances) - special.digamma(residual_df / 2) + np.log(residual_df / 2)
    excess_variance = logs.var(ddof=1) - special.polygamma(1, residual_df / 2)
    if excess_variance <= 1e-8:
        return np.inf, float(variances.mean())
    half_df = optimize.brentq(lambda df: special.polygamma(1, df) - excess_variance, 1e-6, 1e9)
    return 2 * half_df, float(np.exp(logs.mean() + special.digamma(half_df) - np.log(half_df)))
