"""Standardization of the rows of a matrix that may have missing values."""

from typing import NamedTuple, Self

import numpy as np

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.jit import nan_kernel


class Standardizer(NamedTuple):
    """The training mean and standard deviation of each row."""

    mean: FloatArray
    sd: FloatArray

    @classmethod
    def fit(cls, matrix: FloatArray) -> Self:
        mean, sd = _compute_moments(np.ascontiguousarray(matrix))
        return cls(mean, np.where(sd > 1e-12 * np.abs(mean), sd, 0))

    def transform(self, matrix: FloatArray) -> FloatArray:
        """Return z-scores in float64; a missing value or a constant training row gives 0."""
        z = np.zeros(matrix.shape)  # NumPy requests huge pages, and numba does not
        _write_z_scores(np.ascontiguousarray(matrix), np.array(self.mean), np.array(self.sd), z)
        return z

    def select_rows(self, row_indices: IntArray) -> Self:
        return type(self)(self.mean[row_indices], self.sd[row_indices])


def standardize_rows(matrix: FloatArray) -> FloatArray:
    return Standardizer.fit(matrix).transform(matrix)


@nan_kernel
def _write_z_scores(matrix: FloatArray, mean: FloatArray, sd: FloatArray, z: FloatArray) -> None:
    for row in np.flatnonzero(sd):
        for column in range(matrix.shape[1]):
            value = matrix[row, column]
            z[row, column] = 0.0 if np.isnan(value) else (value - mean[row]) / sd[row]


@nan_kernel
def _compute_moments(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    mean = np.empty(len(matrix))
    sd = np.empty(len(matrix))
    column_count = matrix.shape[1]
    for row in range(len(matrix)):
        total = 0.0
        present_count = 0.0
        for column in range(column_count):
            total += 0.0 if np.isnan(matrix[row, column]) else matrix[row, column]
            present_count += 0.0 if np.isnan(matrix[row, column]) else 1.0
        row_mean = total / max(present_count, 1)
        sum_of_squares = 0.0
        for column in range(column_count):
            value = matrix[row, column]
            sum_of_squares += 0.0 if np.isnan(value) else (value - row_mean) ** 2
        mean[row] = row_mean
        sd[row] = np.sqrt(sum_of_squares / max(column_count - 1, 1))
    return mean, sd
