"""Member weights (a, b, c); an activity is the sum over members of a z^2 + b z + c."""

from collections.abc import Mapping

import numpy as np
lazy from sklearn.linear_model import ridge_regression

from netmark.kernels.arrays import FloatArray
from netmark.kernels.scores import MIN_VARIANCE
from netmark.methods.subnetworks import SubnetworkSet


def create_additive_weights(subnetworks: SubnetworkSet) -> FloatArray:
    """Return the weights for which an activity is the members' summed z over sqrt(size)."""
    sizes = subnetworks.sizes
    return np.outer(np.repeat(1 / np.sqrt(sizes), sizes), [0, 1, 0])


def fit_ridge_weights(
    z: FloatArray,
    subnetworks: SubnetworkSet,
    responses: Mapping[int, FloatArray],
    penalty_per_gene: float,
    *,
    is_adaptive: bool = False,
) -> FloatArray:
    """Regress each target's response on all its members, and normalize within each subnetwork.

    If `is_adaptive`, a member's penalty is inversely proportional to its squared correlation with
    the response, for subnetworks that include weak members.
    """
    owners = np.repeat(np.arange(len(subnetworks)), subnetworks.sizes)
    slopes = np.zeros(len(owners))
    for target in np.unique(subnetworks.target).tolist():
        has_target = subnetworks.target[owners] == target
        x = z[subnetworks.members[has_target]]
        penalty = penalty_per_gene * len(x)
        scales = np.abs(x @ responses[target]) if is_adaptive else np.ones(len(x))
        scales /= max(float(np.sqrt(np.mean(scales**2))), MIN_VARIANCE)
        x *= scales[:, None]
        coefficients = ridge_regression(x.T, responses[target], penalty, solver="cholesky")
        slopes[has_target] = scales * coefficients
    slopes /= np.maximum(np.sqrt(np.bincount(owners, slopes**2)), MIN_VARIANCE)[owners]
    return np.outer(slopes, [0, 1, 0])
