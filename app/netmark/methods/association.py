"""Each gene's association with a response, as a z-score that resists chance co-expression.

Under any labels, some expression programs differ between the classes by chance, and they shift
thousands of t statistics together. Shrinking the principal components removes most of that noise,
but it would also remove a real program. So it is applied only as far as the response shows no
association with the programs.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scores import MIN_VARIANCE
from netmark.kernels.spectrum import Spectrum
from netmark.outcomes.design import Design

# Between these z-scores of the programs' association, the shrinkage goes from full to none.
PROGRAM_Z_RANGE = (1.5, 3.5)
MIN_PROGRAM_EIGENVALUE = 2.0
SINGLE_PROGRAM_PENALTY = 1.5  # subtracted from the |z| of the best one, for having been selected


class AssociationModel(NamedTuple):
    z: FloatArray  # genes x samples
    spectrum: Spectrum
    # The filter divides each component by max(e, 1), by subtracting `loadings @ removed.T` from z.
    loadings: FloatArray  # genes x shrunk components
    removed: FloatArray  # samples x shrunk components
    filtered_norms: FloatArray  # of each gene

    @classmethod
    def from_expression(cls, z: FloatArray) -> Self:
        spectrum = Spectrum.from_expression(z)
        is_shrunk = spectrum.eigenvalues > 1
        eigenvalues = spectrum.eigenvalues[is_shrunk]
        components = spectrum.components[:, is_shrunk]
        loadings = z @ components
        squared_norms = np.vecdot(z, z) - loadings**2 @ (1 - eigenvalues**-2)
        norms = np.sqrt(np.maximum(squared_norms, MIN_VARIANCE))
        return cls(z, spectrum, loadings, components * (1 - 1 / eigenvalues), norms)

    def compute_z_scores(self, responses: FloatArray, design: Design) -> FloatArray:
        """Map responses x samples to responses x genes.

        If a response varies mostly within groups, as in paired samples, the z-score is that of the
        comparison within groups, which has no need for a filter.
        """
        group_basis = _create_group_basis(design.groups)
        within = responses - responses @ group_basis @ group_basis.T
        is_paired = np.vecdot(within, within) > np.vecdot(responses, responses) / 2
        if not is_paired.any():
            return self._compare_samples(responses)
        z_scores = self._compare_within_groups(within, group_basis)
        z_scores[~is_paired] = self._compare_samples(responses[~is_paired])
        return z_scores

    def _compare_samples(self, responses: FloatArray) -> FloatArray:
        """Return a weighted mean of the plain and the filtered z-score; 0 if it flips the sign."""
        sample_count = responses.shape[1]
        responses = _normalize_rows(responses)
        plain = responses @ self.z.T
        filtered = plain - responses @ self.removed @ self.loadings.T
        weights = np.interp(self._test_programs(responses), PROGRAM_Z_RANGE, (0, 1))
        z_scores = np.empty_like(plain)
        for row, weight in enumerate(weights):  # one row fits in the processor's cache
            plain_z = _to_z_scores(plain[row] / np.sqrt(sample_count - 1), sample_count - 2)
            filtered_z = _to_z_scores(filtered[row] / self.filtered_norms, sample_count - 2)
            mean_z = weight * plain_z + (1 - weight) * filtered_z
            z_scores[row] = mean_z * (mean_z * plain_z > 0)
        return z_scores

    def _compare_within_groups(self, within: FloatArray, group_basis: sp.csr_array) -> FloatArray:
        projections = self.z @ group_basis
        squared_norms = np.vecdot(self.z, self.z) - np.vecdot(projections, projections)
        norms = np.sqrt(np.maximum(squared_norms, MIN_VARIANCE))
        sample_count, group_count = group_basis.shape
        correlations = _normalize_rows(within) @ self.z.T / norms
        return _to_z_scores(correlations, sample_count - group_count - 1)

    def _test_programs(self, responses: FloatArray) -> FloatArray:
        """Return the z-score of the global test (Goeman et al. 2004), or of the best program."""
        spectrum = self.spectrum
        dimension = responses.shape[1] - 1  # of the centered vectors
        total = spectrum.sum_eigenvalues(1)
        explained = np.vecdot(spectrum.apply_function(lambda e: e, responses), responses)
        variance = 2 * (spectrum.sum_eigenvalues(2) - total**2 / dimension)
        global_z = (dimension * explained - total) / np.sqrt(max(variance, MIN_VARIANCE))
        programs = spectrum.components[:, spectrum.eigenvalues > MIN_PROGRAM_EIGENVALUE]
        program_z = np.abs(_to_z_scores(responses @ programs, dimension - 1)).max(1, initial=0)
        return np.asarray(np.maximum(global_z, program_z - SINGLE_PROGRAM_PENALTY))


def _create_group_basis(groups: IntArray) -> sp.csr_array:
    """Return samples x groups: an orthonormal basis of the group means."""
    return sp.csr_array((np.bincount(groups)[groups] ** -0.5, (np.arange(len(groups)), groups)))


def _normalize_rows(rows: FloatArray) -> FloatArray:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), MIN_VARIANCE))


def _to_z_scores(correlations: FloatArray, degrees_of_freedom: int) -> FloatArray:
    """Convert Pearson's r to the normal deviate of its t test (Wallace 1959)."""
    log_residuals = np.log1p(-np.minimum(correlations**2, 1 - MIN_VARIANCE))
    return np.copysign(np.sqrt(-max(degrees_of_freedom - 0.5, 0) * log_residuals), correlations)
