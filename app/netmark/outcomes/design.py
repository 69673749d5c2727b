"""How samples are related, apart from their outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from netmark.kernels.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Design:
    """Each sample's group (such as a patient), batch and cohort, numbered from 0.

    No batch spans two cohorts, so whatever is done within batches is done within cohorts.
    """

    groups: IntArray
    batches: IntArray
    cohorts: IntArray
    covariates: FloatArray  # columns x samples; it may have no rows

    @classmethod
    def from_factors(
        cls,
        sample_count: int,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
        cohorts: ArrayLike | None = None,
        covariates: FloatArray | None = None,
    ) -> Self:
        """By default each sample is its own group, and there is one batch and one cohort."""
        zeros = np.zeros(sample_count, np.int64)
        return cls(
            np.arange(sample_count) if groups is None else encode_factor(groups),
            zeros if batches is None else encode_factor(batches),
            zeros if cohorts is None else encode_factor(cohorts),
            np.zeros((0, sample_count)) if covariates is None else covariates,
        )

    @classmethod
    def concatenate_cohorts(cls, designs: Sequence[Self]) -> Self:
        cohorts = np.repeat(np.arange(len(designs)), [len(item.groups) for item in designs])
        groups = np.column_stack([cohorts, np.concatenate([item.groups for item in designs])])
        batches = np.column_stack([cohorts, np.concatenate([item.batches for item in designs])])
        return cls.from_factors(len(cohorts), groups, batches, cohorts)

    @property
    def has_covariates(self) -> bool:
        return len(self.covariates) > 0

    def select_samples(self, sample_indices: IntArray) -> Self:
        return self.from_factors(
            len(sample_indices),
            self.groups[sample_indices],
            self.batches[sample_indices],
            self.cohorts[sample_indices],
            self.covariates[:, sample_indices],
        )

    def compute_basis(self) -> FloatArray:
        """Return samples x k: an orthonormal basis of the batch means and the covariates."""
        indicators = self.batches == np.arange(self.batches.max() + 1)[:, None]
        columns = np.vstack([indicators, self.covariates]).T
        columns /= np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
        vectors, singular_values, _ = np.linalg.svd(columns, full_matrices=False)
        return np.asarray(vectors[:, singular_values > 1e-9])

    def residualize_rows(self, values: FloatArray) -> FloatArray:
        """Regress the batches and the covariates out of a vector, or of each row of a matrix."""
        basis = self.compute_basis()
        explained = values @ basis @ basis.T
        return np.asarray(np.subtract(values, explained, out=explained))


def encode_factor(values: ArrayLike) -> IntArray:
    """Number the distinct values, or rows, in sorted order."""
    return np.unique(values, axis=0, return_inverse=True)[1].ravel()


def count_pairs(rows: IntArray, columns: IntArray) -> IntArray:
    """Return the contingency table of two encoded factors."""
    table = np.zeros((rows.max() + 1, columns.max() + 1), np.int64)
    np.add.at(table, (rows, columns), 1)
    return table


def compute_batch_shares(labels: IntArray, design: Design) -> FloatArray:
    """Return samples x classes: the share of each class in the sample's batch."""
    counts = count_pairs(design.batches, labels)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))[design.batches]


def find_informative_samples(codes: IntArray, design: Design) -> IntArray:
    """Return the samples of the batches within which the outcome varies."""
    is_mixed = np.count_nonzero(count_pairs(design.batches, codes), axis=1) > 1
    return np.flatnonzero(is_mixed[design.batches])
