"""A search on one dataset, as arrays that can be sent to any worker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd
from numpy.random import Generator

from netmark.data.dataset import Dataset
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.methods.base import AnyMethod, SearchProblem
from netmark.methods.selection import select_subnetworks
from netmark.methods.subnetworks import SubnetworkSet
from netmark.options import SearchOptions
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.outcomes.resampling import PermutationScheme


@dataclass(frozen=True, eq=False)
class SubnetworkSearch:
    """A method with its part of a network, ready for any samples."""

    method: AnyMethod
    options: SearchOptions
    gene_ids: pd.Index  # the measured genes in the network; members index into them
    neighborhoods: object

    def create_task(self, dataset: Dataset) -> SearchTask:
        dataset = dataset.select_genes(self.gene_ids)
        prepared = self.method.prepare_search(dataset.adjusted_z, self.neighborhoods)
        return SearchTask(self, dataset.adjusted_z, dataset.outcome, dataset.design, prepared)


@dataclass(frozen=True, eq=False)
class SearchTask:
    search: SubnetworkSearch
    z: FloatArray
    outcome: Outcome
    design: Design
    prepared: object

    @property
    def seed(self) -> int:
        return self.search.options.seed

    def create_permutation_scheme(self) -> PermutationScheme:
        is_nominal = isinstance(self.outcome, CategoricalOutcome)
        return PermutationScheme.from_labels(self.outcome.get_codes(), self.design, is_nominal)

    def permute_outcome(self, sample_indices: IntArray) -> Self:
        return replace(self, outcome=self.outcome.permute_samples(sample_indices, self.design))

    def search_label_null(self, permutations: Sequence[IntArray]) -> Iterator[SubnetworkSet]:
        return self.search.method.search_label_null(self._get_problem(), permutations)

    def search_row_null(self, generators: Iterable[Generator]) -> Iterator[SubnetworkSet]:
        """Yield the subnetworks under one random row permutation from each of `generators`."""
        method = self.search.method
        permutations = [
            method.draw_row_permutation(len(self.z), self.search.neighborhoods, rng)
            for rng in generators
        ]
        return method.search_row_null(self._get_problem(), permutations)

    def find_candidates(self) -> SubnetworkSet:
        """Return every subnetwork that the method finds, unranked."""
        return self.search.method.search(self.prepared, self.outcome, self.design, self.seed)

    def find_subnetworks(self) -> SubnetworkSet:
        """Return the subnetworks that are kept, best first."""
        options = self.search.options
        return select_subnetworks(self.find_candidates(), options.top, options.max_overlap)

    def _get_problem(self) -> SearchProblem[object, object]:
        return SearchProblem(
            self.z, self.search.neighborhoods, self.prepared, self.outcome, self.design, self.seed
        )
