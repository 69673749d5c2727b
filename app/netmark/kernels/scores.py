"""Subnetwork activities, and row-wise test statistics: one-way F and Welch's t."""

from typing import NamedTuple

import numpy as np

from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.kernels.jit import inner_kernel, kernel

SCORE_TOLERANCE = 1e-9  # scores that differ by less are equal
MIN_VARIANCE = 1e-12  # keeps the statistic of a perfect separation finite


class ClassMoments(NamedTuple):
    sizes: IntArray  # of each class
    means: FloatArray  # rows x classes
    squared_deviations: FloatArray  # rows x classes: the sum over the class, about its mean


@kernel
def compute_activities(
    z: FloatArray, members: IntArray, offsets: IntArray, weights: FloatArray
) -> FloatArray:
    """Return subnetworks x samples: the sum over members of a z^2 + b z + c.

    `weights` has a row (a, b, c) for each entry of `members`.
    """
    activities = np.zeros((len(offsets) - 1, z.shape[1]))
    for subnetwork in range(len(activities)):
        for entry in range(offsets[subnetwork], offsets[subnetwork + 1]):
            a = weights[entry, 0]
            b = weights[entry, 1]
            c = weights[entry, 2]
            gene = members[entry]
            for sample in range(z.shape[1]):
                activities[subnetwork, sample] += (a * z[gene, sample] + b) * z[gene, sample] + c
    return activities


@kernel
def sum_member_rows(z: FloatArray, members: IntArray, offsets: IntArray) -> FloatArray:
    """Return subnetworks x samples: the unweighted sum of the members' rows of `z`."""
    sums = np.zeros((len(offsets) - 1, z.shape[1]))
    for subnetwork in range(len(sums)):
        for gene in members[offsets[subnetwork] : offsets[subnetwork + 1]]:
            add_row(sums[subnetwork], z[gene])
    return sums


@inner_kernel
def add_row(total: FloatArray, row: FloatArray) -> None:
    """As `total += row`, which numba does not vectorize."""
    for column in range(len(total)):
        total[column] += row[column]


def compute_class_moments(x: FloatArray, labels: IntArray) -> ClassMoments:
    indicators = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
    means, squared_deviations = _compute_moments(np.ascontiguousarray(x), indicators)
    return ClassMoments(np.bincount(labels), means, squared_deviations)


@kernel
def _compute_moments(x: FloatArray, indicators: FloatArray) -> tuple[FloatArray, FloatArray]:
    means = np.empty((len(x), len(indicators)))
    squared_deviations = np.empty((len(x), len(indicators)))
    sizes = indicators.sum(axis=1)
    for row in range(len(x)):
        for label in range(len(indicators)):
            total = 0.0
            square_total = 0.0
            for sample in range(x.shape[1]):
                total += indicators[label, sample] * x[row, sample]
                square_total += indicators[label, sample] * x[row, sample] * x[row, sample]
            means[row, label] = total / max(sizes[label], 1)
            squared_deviations[row, label] = max(square_total - total * means[row, label], 0)
    return means, squared_deviations


def compute_f_statistic(x: FloatArray, labels: IntArray) -> FloatArray:
    """Return the one-way F of each row of `x`."""
    sizes, means, squared_deviations = compute_class_moments(x, labels)
    grand_means = (means * sizes).sum(axis=1, keepdims=True) / len(labels)
    between = ((means - grand_means) ** 2 * sizes).sum(axis=1) / (len(sizes) - 1)
    within = squared_deviations.sum(axis=1) / max(len(labels) - len(sizes), 1)
    return np.asarray(between / np.maximum(within, MIN_VARIANCE))


def compute_regression_f(x: FloatArray, response: FloatArray) -> FloatArray:
    """Return the F of each centered row's regression on `response`; for two classes, ANOVA's F."""
    explained = (x @ response) ** 2 / max(float(response @ response), MIN_VARIANCE)
    residual_variance = (np.vecdot(x, x) - explained) / max(len(response) - 2, 1)
    return np.asarray(explained / np.maximum(residual_variance, MIN_VARIANCE))


def compute_welch_t(x: FloatArray, is_case: BoolArray) -> FloatArray:
    """Return Welch's t of each row of `x`, positive where the cases have the higher mean."""
    sizes, means, squared_deviations = compute_class_moments(x, is_case.astype(np.int64))
    variance = (squared_deviations / np.maximum(sizes * (sizes - 1), 1)).sum(axis=1)
    return np.asarray((means[:, 1] - means[:, 0]) / np.sqrt(np.maximum(variance, MIN_VARIANCE)))
