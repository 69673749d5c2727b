"""Temperature scaling: one slope on the log-odds, fitted to held-out probabilities."""

import numpy as np
from scipy.special import log_softmax, softmax
lazy from scipy.optimize import minimize_scalar

from netmark.kernels.arrays import FloatArray, IntArray

MAX_SLOPE = 100  # for log-odds with a standard deviation of 1


def fit_slope(probabilities: FloatArray, labels: IntArray) -> float:
    """Return the slope with the least class-balanced log loss, or 0 at chance level.

    The targets are smoothed as in Platt 1999, so that few samples cannot give certainty.
    """
    log_odds = _compute_log_odds(probabilities)
    class_count = log_odds.shape[1]
    class_sizes = np.bincount(labels)[labels, None]
    targets = (class_sizes * np.eye(class_count)[labels] + 1) / (class_sizes + class_count)
    weighted_targets = targets / class_sizes
    if (weighted_targets * log_odds).sum() <= 0:
        return 0.0

    def compute_loss(slope: float) -> float:
        return float(-(weighted_targets * log_softmax(slope * log_odds, axis=1)).sum())

    return float(minimize_scalar(compute_loss, bounds=(0, MAX_SLOPE / log_odds.std())).x)


def calibrate_probabilities(probabilities: FloatArray, slope: float) -> FloatArray:
    return np.asarray(softmax(slope * _compute_log_odds(probabilities), axis=1))


def _compute_log_odds(probabilities: FloatArray) -> FloatArray:
    logs = np.log(probabilities.clip(1e-300))
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))
