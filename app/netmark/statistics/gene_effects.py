"""Each gene's own association with the outcome, whichever method made it a member.

The tables here have a row for each member, and the columns effect, statistic, p and q.
"""

import numpy as np
from scipy.special import ndtr
lazy from scipy.stats import false_discovery_control

from netmark.data.dataset import Dataset
from netmark.kernels.arrays import FloatArray, IntArray, split_rows
from netmark.outcomes.base import ALL_CLASSES
from netmark.outcomes.regression import estimate_slopes
from netmark.outcomes.survival import SurvivalOutcome
lazy from netmark_loaders.scores.statistics import LISTED_GENE_Z


def estimate_member_effects(dataset: Dataset, members: IntArray, targets: IntArray) -> FloatArray:
    """Return the table of the genes `members`, each for its entry of `targets`.

    For each target, q is adjusted for all genes of `dataset`.
    """
    table = np.empty((len(members), 4))
    for target in np.unique(targets).tolist():
        genes = members[targets == target]
        if isinstance(dataset.outcome, SurvivalOutcome):
            effects, statistics, p = _estimate_hazard_ratios(dataset, genes)
        else:
            effects, statistics, p = _regress_genes(dataset, target)
        columns = [effects, statistics, p, false_discovery_control(p)]
        table[targets == target] = np.column_stack(columns)[genes]
    return table


def describe_member_scores(z_scores: FloatArray, is_signed: bool, members: IntArray) -> FloatArray:
    """Return the table for gene scores, whose z-score is both the effect and the statistic."""
    p = 2 * ndtr(-np.abs(z_scores)) if is_signed else np.where(z_scores > 0, ndtr(-z_scores), 1.0)
    if np.isin(np.abs(z_scores), (0, LISTED_GENE_Z)).all():
        p = np.ones(len(z_scores))  # the z-scores of a list are a convention, not evidence
    return np.column_stack([z_scores, z_scores, p, false_discovery_control(p)])[members]


def _estimate_hazard_ratios(dataset: Dataset, members: IntArray) -> FloatArray:
    """Return (log hazard ratio, score statistic, p) x genes. Only `members` get a Cox model."""
    outcome = dataset.outcome
    design = dataset.design
    z = dataset.z
    effects, statistics = np.zeros((2, len(z)))
    for rows in split_rows(np.arange(len(z))):
        statistics[rows] = outcome.compute_statistics(z[rows], design, ALL_CLASSES)
    for rows in split_rows(np.unique(members)):
        effects[rows] = outcome.estimate_effects(z[rows], design, ALL_CLASSES).estimates
    return np.array([effects, statistics, 2 * ndtr(-np.abs(statistics))])


def _regress_genes(dataset: Dataset, target: int) -> FloatArray:
    """Return (slope in the units of the expression, t, p) x genes."""
    design = dataset.design
    response = dataset.outcome.compute_response(design, target)
    results = np.empty((3, len(dataset.z)))
    for rows in split_rows(np.arange(len(dataset.z))):
        is_present = ~np.isnan(dataset.expression[rows])
        mask = None if is_present.all() else is_present
        slopes = estimate_slopes(dataset.z[rows], response, design, mask)
        effects = slopes.estimates * dataset.standardizer.sd[rows]
        results[:, rows] = effects, slopes.statistics, slopes.compute_p()
    return results
