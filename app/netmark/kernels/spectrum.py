"""The principal components of the samples, at a cost that is linear in their number."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
lazy from sklearn.utils.extmath import randomized_svd

from netmark.kernels.arrays import FloatArray

MAX_EXACT_SIZE = 1000  # of a matrix that is decomposed completely, at a cubic cost
LEADING_COMPONENT_COUNT = 100  # of a larger one


class Spectrum(NamedTuple):
    """The covariance of the samples over the genes, as components and an isotropic remainder."""

    eigenvalues: FloatArray  # about 1 on average over all components
    components: FloatArray  # samples x components
    remainder: float  # the mean eigenvalue of the components that were not computed

    @classmethod
    def from_expression(cls, z: FloatArray) -> Self:
        gene_count, sample_count = z.shape
        if sample_count <= MAX_EXACT_SIZE:
            return cls(*np.linalg.eigh(z.T @ z / gene_count), 0.0)
        _, singular_values, components = compute_leading_svd(z)
        eigenvalues = singular_values**2 / gene_count
        remaining_variance = max(np.vdot(z, z) / gene_count - eigenvalues.sum(), 0.0)
        return cls(eigenvalues, components.T, remaining_variance / (sample_count - len(components)))

    def apply_function(
        self, function: Callable[[FloatArray], FloatArray], vectors: FloatArray
    ) -> FloatArray:
        """Multiply each component of `vectors` (... x samples) by `function` of its eigenvalue."""
        base_weight = function(np.array(self.remainder))
        loadings = vectors @ self.components * (function(self.eigenvalues) - base_weight)
        return np.asarray(base_weight * vectors + loadings @ self.components.T)

    def sum_eigenvalues(self, power: int) -> float:
        """Return the sum over all components of the eigenvalue to this `power`."""
        remaining_count = len(self.components) - len(self.eigenvalues)
        return float((self.eigenvalues**power).sum() + remaining_count * self.remainder**power)


def compute_leading_svd(matrix: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return U, s and V' of the leading components, approximated as in Halko et al. 2011."""
    count = min(LEADING_COMPONENT_COUNT, *matrix.shape)
    left, singular_values, right = randomized_svd(matrix, count, n_iter=2, random_state=0)
    return left, singular_values, right
