"""Two nulls that each repeat the whole search: permuted outcomes, and permuted expression rows."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from netmark.execution.executor import Executor
from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.kernels.scores import SCORE_TOLERANCE
from netmark.methods.selection import get_sort_keys
from netmark.methods.subnetworks import SubnetworkSet
from netmark.model.search import SearchTask
from netmark.outcomes.resampling import PermutationScheme

SIGNIFICANCE_LEVEL = 0.05
MIN_NULL_COUNT = 100  # a size with fewer null subnetworks is pooled with the adjacent sizes


class TestStatus(Enum):
    TESTED = auto()
    SKIPPED = auto()
    TOO_FEW_ASSIGNMENTS = auto()  # the design cannot reach the significance level
    TOO_FEW_PERMUTATIONS = auto()
    NETWORK_ONLY = auto()  # there are no labels to permute, or too few assignments of them


@dataclass(frozen=True)
class PermutationTestResult:
    subnetworks: SubnetworkSet  # with p-values and flags among its attributes
    status: TestStatus
    min_p: float = 1.0  # the smallest attainable p-value
    is_exact: bool = False  # all label assignments were enumerated
    best_null_scores: dict[str, list[float]] = field(default_factory=dict)


class PermutationResult(NamedTuple):
    """What is retained of one search under a null."""

    sizes: IntArray
    scores: FloatArray
    best_sort_keys: tuple[float, float]


class RowPermutable(Protocol):
    @property
    def seed(self) -> int: ...

    def search_row_null(self, generators: Iterable[Generator]) -> Iterator[SubnetworkSet]: ...


class SamplingPlan(NamedTuple):
    executor: Executor
    description: str
    batch_size: int  # the number of permutations in one task
    may_stop: bool


class NullDistribution:
    """Counts of null subnetworks by size and score, in memory independent of their number."""

    def __init__(self, observed: SubnetworkSet) -> None:
        self.observed = observed
        self.best_sort_keys: list[tuple[float, float]] = []
        self.thresholds = np.sort(observed.score - SCORE_TOLERANCE)
        self.counts = np.zeros((observed.sizes.max(initial=0) + 2, len(observed) + 1), np.int64)

    def add_result(self, result: PermutationResult) -> None:
        sizes = np.minimum(result.sizes, len(self.counts) - 1)
        np.add.at(self.counts, (sizes, self.thresholds.searchsorted(result.scores, "right")), 1)
        self.best_sort_keys.append(result.best_sort_keys)

    def sample_permutations[Shared, Permutation](
        self,
        search: Callable[[Shared, Sequence[Permutation]], list[PermutationResult]],
        shared: Shared,
        permutations: Sequence[Permutation],
        plan: SamplingPlan,
    ) -> None:
        """Add the results in order; with `plan.may_stop`, until no subnetwork can be flagged.

        That is the sequential test of Besag and Clifford 1991. Its verdicts are those of all the
        permutations, and its p-values are valid, but the large ones are less precise.
        """
        max_exceedances = math.floor(SIGNIFICANCE_LEVEL * (len(permutations) + 1))
        best_observed = summarize_candidates(self.observed).best_sort_keys
        exceedance_count = 0

        def is_settled() -> bool:
            return plan.may_stop and 0 < max_exceedances <= exceedance_count

        batches = list(itertools.batched(permutations, plan.batch_size, strict=False))
        outputs = plan.executor.map_tasks(search, shared, batches, plan.description, is_settled)
        for result in itertools.chain.from_iterable(outputs):
            if not is_settled():
                self.add_result(result)
                exceedance_count += result.best_sort_keys >= best_observed

    def compute_pointwise_p(self) -> FloatArray:
        """Return Erten et al.'s p: the share of null subnetworks of a size that score as high."""
        tail_counts = self.counts[:, ::-1].cumsum(axis=1)[:, ::-1]
        columns = self.thresholds.searchsorted(self.observed.score - SCORE_TOLERANCE, "left") + 1
        p = np.empty(len(self.observed))
        for size in np.unique(self.observed.sizes):
            for width in range(len(tail_counts)):
                pooled = tail_counts[max(size - width, 0) : size + width + 1].sum(axis=0)
                if pooled[0] >= MIN_NULL_COUNT:
                    break
            has_size = self.observed.sizes == size
            p[has_size] = (1 + pooled[columns[has_size]]) / (1 + pooled[0])
        return p

    def compute_family_wise_p(self) -> FloatArray:
        """Return Westfall and Young's p: the share of permutations whose best ranks as high."""
        score, f_statistic = get_sort_keys(self.observed)
        exceedances = np.zeros(len(score))
        for null_score, null_f in self.best_sort_keys:
            exceedances += (null_score > score) | ((null_score == score) & (null_f >= f_statistic))
        return (1 + exceedances) / (1 + len(self.best_sort_keys))

    def get_best_scores(self) -> list[float]:
        return [score * SCORE_TOLERANCE for score, _ in self.best_sort_keys]


def run_permutation_tests(
    task: SearchTask, subnetworks: SubnetworkSet, executor: Executor
) -> PermutationTestResult:
    """Test the `subnetworks` that `task` found.

    If the design has no more label assignments than permutations were requested, all are
    enumerated, and the label p-values are exact.
    """
    options = task.search.options
    if not options.permutations:
        return PermutationTestResult(subnetworks, TestStatus.SKIPPED)
    scheme = task.create_permutation_scheme()
    assignment_count = scheme.count_assignments()
    is_exact = assignment_count <= options.permutations
    if is_exact:
        label_permutations = list(scheme.enumerate_permutations())
    else:
        label_permutations = draw_permutations(scheme, options.permutations, options.seed)
    batch_size = task.search.method.permutations_per_task
    label_null = NullDistribution(subnetworks)
    may_stop = options.sequential and not is_exact  # the order of an enumeration is not random
    label_plan = SamplingPlan(executor, "Label permutations", batch_size, may_stop)
    label_null.sample_permutations(_search_labels, task, label_permutations, label_plan)
    row_null = NullDistribution(subnetworks)
    row_plan = SamplingPlan(executor, "Gene permutations", batch_size, options.sequential)
    row_null.sample_permutations(search_rows, task, range(options.permutations), row_plan)

    p_adjusted = label_null.compute_family_wise_p()
    p_network_adjusted = row_null.compute_family_wise_p()
    subnetworks = subnetworks.add_attributes(
        {
            "p_label": label_null.compute_pointwise_p(),
            "p_network": row_null.compute_pointwise_p(),
            "p_adjusted": p_adjusted,
            "p_network_adjusted": p_network_adjusted,
        }
    )
    status, min_p = _assess_resolution(scheme, options.permutations)
    if status is TestStatus.TESTED:
        subnetworks = subnetworks.add_attributes(
            {
                "significant": p_adjusted <= SIGNIFICANCE_LEVEL,
                "network_specific": p_network_adjusted <= SIGNIFICANCE_LEVEL,
            }
        )
    best_scores = {"labels": label_null.get_best_scores(), "rows": row_null.get_best_scores()}
    return PermutationTestResult(subnetworks, status, min_p, is_exact, best_scores)


def draw_permutations(scheme: PermutationScheme, count: int, seed: int) -> list[IntArray]:
    generators = (create_generator(seed, Stream.LABELS, index) for index in range(count))
    return [scheme.draw_permutation(rng) for rng in generators]


def passes_pointwise_rule(p_label: ArrayLike, p_network: ArrayLike) -> BoolArray:
    """Apply Erten et al.'s rule, which does not correct for the number of seeds."""
    return np.asarray(np.maximum(p_label, p_network) < SIGNIFICANCE_LEVEL)


def _search_labels(task: SearchTask, permutations: Sequence[IntArray]) -> list[PermutationResult]:
    return list(map(summarize_candidates, task.search_label_null(permutations)))


def search_rows(task: RowPermutable, indices: Sequence[int]) -> list[PermutationResult]:
    """Search under the row permutations with these numbers."""
    generators = [create_generator(task.seed, Stream.ROWS, index) for index in indices]
    return list(map(summarize_candidates, task.search_row_null(generators)))


def summarize_candidates(candidates: SubnetworkSet) -> PermutationResult:
    """Without a positive score, the best ranks above any subnetwork with a score of 0."""
    score, f_statistic = get_sort_keys(candidates)
    best_score = score.max(initial=0)
    best_f = f_statistic[score == best_score].max() if best_score else np.inf
    return PermutationResult(candidates.sizes, candidates.score, (float(best_score), float(best_f)))


def _assess_resolution(
    scheme: PermutationScheme, permutation_count: int
) -> tuple[TestStatus, float]:
    """Return whether the significance level is attainable, and the smallest attainable p."""
    design_min_p = scheme.compute_min_p()
    if design_min_p > SIGNIFICANCE_LEVEL:
        return TestStatus.TOO_FEW_ASSIGNMENTS, design_min_p
    min_p = max(design_min_p, 1 / (permutation_count + 1))
    is_attainable = min_p <= SIGNIFICANCE_LEVEL
    return (TestStatus.TESTED if is_attainable else TestStatus.TOO_FEW_PERMUTATIONS), min_p
