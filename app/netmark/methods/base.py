"""The interface of a search method."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp
from pydantic import PositiveInt

from netmark.defaults import DEFAULT_PERMUTATIONS
from netmark.errors import OptionError
from netmark.kernels.arrays import Bitsets, FloatArray, IntArray
from netmark.methods.subnetworks import SubnetworkSet
from netmark.methods.weights import create_additive_weights
from netmark.options import NONE_KEYWORD, ClassifierName, Options
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design

OptionalLimit = Annotated[PositiveInt | None, NONE_KEYWORD]
HOPS_DESCRIPTION = "The maximum distance of a new gene from a member, or none."
MAX_SIZE_DESCRIPTION = "The maximum number of genes in a subnetwork."


class Topology(Protocol):
    """A network restricted to a run's genes. Paths and degrees count unmeasured proteins too."""

    def get_degrees(self) -> IntArray:
        """Return each gene's number of interaction partners."""

    def get_adjacency(self) -> sp.csr_array:
        """Return the direct interactions among the genes."""

    def get_communities(self) -> IntArray:
        """Return each gene's community in the whole network, whichever genes are measured."""

    def get_neighborhoods(self, hops: int | None) -> Bitsets:
        """Return for each gene the genes within `hops`, itself included; all genes for None."""

    def count_index_entries(self) -> int:
        """Return the number of entries of a shared-neighbor index, without computing one."""

    def get_index(self, name: str) -> sp.csr_array:
        """Return a shared-neighbor index of each pair one or two hops apart, zeros included."""


class SearchProblem[Neighborhoods, Prepared](NamedTuple):
    """The inputs of the observed search, from which those under a null are derived."""

    z: FloatArray
    neighborhoods: Neighborhoods
    prepared: Prepared
    outcome: Outcome
    design: Design
    seed: int


class Method[Neighborhoods, Prepared](Options, ABC):
    """A search, as an immutable record of its parameters; each field becomes an option.

    `z` is always genes x samples, float64 and standardized; a constant gene is all zeros.
    """

    name: ClassVar[str]
    description: ClassVar[str]  # a sentence with citations for a paper, with {parameter} fields
    score_name: ClassVar[str]
    classifier: ClassVar[ClassifierName] = "shrunk"
    feature_count: ClassVar[int] = 50  # subnetworks of each class and direction in the model
    default_permutations: ClassVar[int] = DEFAULT_PERMUTATIONS
    permutations_per_task: ClassVar[int] = 1

    def get_default_tests(self) -> dict[str, object]:
        """Return the `SearchOptions` for a user who gives no number of permutations."""
        return {"permutations": self.default_permutations, "sequential": True}

    def check_outcome(self, outcome: Outcome) -> None:
        """Raise if the method does not support `outcome`."""
        self.require_classes(outcome)

    def require_classes(self, outcome: Outcome) -> CategoricalOutcome:
        if not isinstance(outcome, CategoricalOutcome):
            raise OptionError(
                f"`method={self.name!r}` needs classes. Use the default method, or derive"
                " classes from survival with `event_within`."
            )
        return outcome

    @abstractmethod
    def fetch_neighborhoods(self, topology: Topology) -> Neighborhoods:
        """Return the arrays that the search needs from the network."""

    @abstractmethod
    def prepare_search(self, z: FloatArray, neighborhoods: Neighborhoods) -> Prepared:
        """Compute what is independent of the outcome, and so shared by its permutations."""

    def draw_row_permutation(
        self, gene_count: int, neighborhoods: Neighborhoods, rng: np.random.Generator
    ) -> IntArray:
        """Return a random placement of the genes in the network, for the network null."""
        return rng.permutation(gene_count)

    def prepare_permuted_rows(
        self, z: FloatArray, neighborhoods: Neighborhoods, prepared: Prepared
    ) -> Prepared:
        """As `prepare_search`, where `z` is a row permutation of the matrix of `prepared`."""
        return self.prepare_search(z, neighborhoods)

    @abstractmethod
    def search(
        self, prepared: Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        """Return every subnetwork, unranked. It is pure, and mostly releases the GIL."""

    def search_label_null(
        self, problem: SearchProblem[Neighborhoods, Prepared], permutations: Sequence[IntArray]
    ) -> Iterator[SubnetworkSet]:
        """Yield the subnetworks under each permutation of the outcome over the samples."""
        for sample_indices in permutations:
            outcome = problem.outcome.permute_samples(sample_indices, problem.design)
            yield self.search(problem.prepared, outcome, problem.design, problem.seed)

    def search_row_null(
        self, problem: SearchProblem[Neighborhoods, Prepared], permutations: Sequence[IntArray]
    ) -> Iterator[SubnetworkSet]:
        """Yield the subnetworks under each permutation of the genes over the network."""
        z, neighborhoods, prepared, outcome, design, seed = problem
        for row_indices in permutations:
            permuted = self.prepare_permuted_rows(z[row_indices], neighborhoods, prepared)
            yield self.search(permuted, outcome, design, seed)

    def fit_weights(
        self, z: FloatArray, outcome: Outcome, design: Design, subnetworks: SubnetworkSet
    ) -> FloatArray:
        """Return members x (a, b, c); an activity is the sum over members of a z^2 + b z + c."""
        return create_additive_weights(subnetworks)

    def find_covered_samples(
        self, z: FloatArray, outcome: Outcome, subnetworks: SubnetworkSet, index: int
    ) -> IntArray:
        """Return the samples that subnetwork `index` covers, if the method defines covering."""
        return np.zeros(0, np.int64)

    def describe_search(
        self, z: FloatArray, outcome: Outcome, subnetworks: SubnetworkSet
    ) -> list[str]:
        """Return notes for the user about this search."""
        return []

    def estimate_memory(self, z: FloatArray, topology: Topology) -> int:
        """Return the bytes that one search needs."""
        return 40 * z.size


type AnyMethod = Method[Any, Any]
