"""Shifts of whole samples: detecting one that follows the outcome, and centering the samples."""

import numpy as np
lazy from scipy.special import stdtr

from netmark.data.dataset import Dataset
from netmark.errors import DataError
from netmark.kernels.arrays import FloatArray
from netmark.kernels.scaling import Standardizer, standardize_rows

MAX_CONCORDANT_FRACTION = 0.8  # of genes; tumor subtypes in a panel of variable genes reach 0.75
MAX_P_VALUE = 0.05
MIN_GENE_COUNT = 30  # in a smaller panel, all genes can be real markers
MAX_GENE_COUNT = 2000  # enough to estimate the fraction within 0.02


def check_sample_shift(dataset: Dataset, label: str) -> None:
    """Raise if nearly all genes differ with the outcome in one direction, beyond chance.

    Every subnetwork would then be significant, whichever genes it has.
    """
    gene_count, sample_count = dataset.expression.shape
    if gene_count < MIN_GENE_COUNT or sample_count < 3:
        return
    z = standardize_rows(dataset.expression[:: 1 + gene_count // MAX_GENE_COUNT])
    for target, response in dataset.outcome.compute_contrasts(dataset.design):
        higher_fraction = float((np.einsum("gs,s->g", z, response) > 0).mean())
        concordant_fraction = max(higher_fraction, 1 - higher_fraction)
        if concordant_fraction <= MAX_CONCORDANT_FRACTION:
            continue
        p_value = _test_correlation(np.median(z, axis=0), response)
        if p_value < MAX_P_VALUE:
            direction = "higher" if higher_fraction > 0.5 else "lower"
            class_name = dataset.outcome.get_target_name(target)
            where = "in the same samples" if class_name is None else f"in {class_name!r}"
            raise DataError(
                f"Whole samples are shifted with {label!r}: {concordant_fraction:.0%} of the genes"
                f" are {direction} {where} (p = {p_value:.1g}). Sequencing depth, loading or a"
                " batch does this, and any set of genes would be reported as a marker. Give"
                " `sample_shift='center'` to center each sample, or `sample_shift='keep'` if the"
                " shift is biological. For counts, load the cohort again with `values='counts'`."
            )


def _test_correlation(first: FloatArray, second: FloatArray) -> float:
    """Return the two-sided p-value of Pearson's correlation."""
    correlation = float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) else 0.0
    degrees_of_freedom = len(first) - 2
    t = abs(correlation) * np.sqrt(degrees_of_freedom / max(1 - correlation**2, 1e-12))
    return float(2 * stdtr(degrees_of_freedom, -t))


def center_samples(expression: FloatArray, gene_means: FloatArray | None = None) -> None:
    """Subtract from each sample its median difference from `gene_means`, in place.

    The default `gene_means` are those of `expression`. No label is used.
    """
    if gene_means is None:
        gene_means = Standardizer.fit(expression).mean
    for sample in expression.T:
        differences = sample - gene_means
        differences = differences[~np.isnan(differences)]
        if len(differences):
            sample -= np.median(differences)
