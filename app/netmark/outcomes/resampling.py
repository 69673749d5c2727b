"""Permutations, folds and bootstrap resamples that respect groups and batches."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self, cast

import numpy as np
lazy from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.outcomes.design import Design, count_pairs, encode_factor
from netmark.results import Metrics

BOOTSTRAP_RESAMPLE_COUNT = 1000
MIN_STRATUM_SIZE = 10


class Split(NamedTuple):
    training_indices: IntArray
    test_indices: IntArray


@dataclass(frozen=True, eq=False)
class PermutationScheme:
    """Labels are exchanged among the units of one block.

    If every group has one label, a unit is a group, and a block is the groups that lie in the same
    batches. Otherwise a unit is a sample, and a block is a group within a batch. A permutation is
    returned as sample indices: sample i takes the outcome of sample `indices[i]`.
    """

    sample_units: IntArray
    unit_samples: IntArray  # one sample of each unit
    unit_labels: IntArray
    unit_blocks: IntArray
    is_nominal: bool  # renaming the labels changes no statistic

    @classmethod
    def from_labels(cls, labels: IntArray, design: Design, is_nominal: bool = True) -> Self:
        group_samples = np.unique(design.groups, return_index=True)[1]
        group_labels = labels[group_samples]
        if np.array_equal(group_labels[design.groups], labels):
            blocks = encode_factor(count_pairs(design.groups, design.batches) > 0)
            return cls(design.groups, group_samples, group_labels, blocks, is_nominal)
        samples = np.arange(len(labels))
        blocks = encode_factor(np.column_stack([design.groups, design.batches]))
        return cls(samples, samples, labels, blocks, is_nominal)

    def count_assignments(self) -> int:
        """Return the number of distinct label assignments, the observed one included."""
        table = count_pairs(self.unit_blocks, self.unit_labels)
        orderings = math.prod(map(math.factorial, table.sum(axis=1).tolist()))
        return orderings // math.prod(map(math.factorial, table[table > 1].tolist()))

    def count_symmetries(self) -> int:
        """Return how many assignments equal the observed one up to the names of the classes."""
        if not self.is_nominal:
            return 1
        table = count_pairs(self.unit_blocks, self.unit_labels)
        return math.prod(map(math.factorial, Counter(map(tuple, table.T)).values()))

    def compute_min_p(self) -> float:
        """Return the smallest p-value that any number of permutations can give."""
        return min(self.count_symmetries() / self.count_assignments(), 1.0)

    def draw_permutation(self, rng: np.random.Generator) -> IntArray:
        random_keys = rng.random(len(self.unit_blocks))
        return self._to_sample_indices(np.lexsort((random_keys, self.unit_blocks)))

    def enumerate_permutations(self) -> Iterator[IntArray]:
        """Yield one permutation for each assignment other than the observed one."""
        blocks = [np.flatnonzero(self.unit_blocks == b) for b in np.unique(self.unit_blocks)]
        observed_labels = self.unit_labels[self.sample_units]
        for arrangement in itertools.product(*map(self._arrange_units, blocks)):
            indices = self._to_sample_indices(np.concatenate(arrangement))
            if not np.array_equal(observed_labels[indices], observed_labels):
                yield indices

    def _arrange_units(self, units: IntArray) -> Iterator[IntArray]:
        """Yield one ordering of `units` for each distinct ordering of their labels."""
        if not len(units):
            yield units
            return
        has_first_label = self.unit_labels[units] == self.unit_labels[units[0]]
        for positions in itertools.combinations(range(len(units)), has_first_label.sum()):
            insertion_points = np.array(positions) - np.arange(len(positions))
            for others in self._arrange_units(units[~has_first_label]):
                yield np.insert(others, insertion_points, units[has_first_label])

    def _to_sample_indices(self, units_by_block: IntArray) -> IntArray:
        source_units = np.empty_like(units_by_block)
        source_units[np.argsort(self.unit_blocks, kind="stable")] = units_by_block
        return self.unit_samples[source_units][self.sample_units]


def to_strata(mask: BoolArray) -> IntArray:
    """Return two strata, or one if either would have too few samples for the folds."""
    is_balanced = min(mask.sum(), (~mask).sum()) >= MIN_STRATUM_SIZE
    return mask.astype(np.int64) * is_balanced


def count_groups(strata: IntArray, design: Design) -> IntArray:
    """Return for each stratum the number of groups that have a sample in it."""
    return np.bincount(np.unique(np.stack([strata, design.groups]), axis=1)[0])


def split_samples(
    strata: IntArray, design: Design, fold_count: int, rng: np.random.Generator
) -> list[Split]:
    """Return stratified folds of whole groups, at most as many as the smallest stratum has.

    With several cohorts, each is one fold instead.
    """
    if design.cohorts.any():
        masks = design.cohorts == np.unique(design.cohorts)[:, None]
        return [Split(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]
    fold_count = min(fold_count, int(count_groups(strata, design).min()))
    random_state = int(rng.integers(2**32))
    group_count = design.groups.max() + 1
    if group_count == len(strata):
        splitter = StratifiedKFold(fold_count, shuffle=True, random_state=random_state)
        splits = splitter.split(strata, strata)
    else:
        shuffled_groups = rng.permutation(group_count)[design.groups]
        splits = StratifiedGroupKFold(fold_count).split(strata, strata, shuffled_groups)
    return list(itertools.starmap(Split, splits))


def draw_bootstrap_weights(
    strata: IntArray, design: Design, rng: np.random.Generator
) -> FloatArray:
    """Return (1 + resamples) x samples; row 0 is all ones, for the observed data.

    Groups are drawn with replacement among the groups of one cohort that span the same strata.
    """
    group_count = design.groups.max() + 1
    strata_masks = np.zeros(group_count, np.int64)
    np.bitwise_or.at(strata_masks, design.groups, 1 << strata)
    weights = np.ones((BOOTSTRAP_RESAMPLE_COUNT + 1, group_count))
    group_cohorts = np.zeros(group_count, np.int64)
    group_cohorts[design.groups] = design.cohorts
    kinds = encode_factor(np.column_stack([group_cohorts, strata_masks]))
    for is_alike in kinds == np.unique(kinds)[:, None]:
        count = is_alike.sum()
        probabilities = np.full(count, 1 / count)
        weights[1:, is_alike] = rng.multinomial(count, probabilities, BOOTSTRAP_RESAMPLE_COUNT)
    return weights[:, design.groups]


def bootstrap_models(
    metric_name: str,
    compute_metric: Callable[[FloatArray, FloatArray], FloatArray],
    scores: Mapping[str, FloatArray],
    reference_model: str,
    strata: IntArray,
    design: Design,
    seed: int,
) -> dict[str, Metrics]:
    """Return `compute_metric(scores, weights)` of each model, and its paired difference."""
    weights = draw_bootstrap_weights(strata, design, create_generator(seed, Stream.BOOTSTRAP))
    values = {name: compute_metric(item, weights) for name, item in scores.items()}
    metrics = {}
    for name, resampled in values.items():
        estimates = {metric_name: resampled}
        if name != reference_model:
            estimates["difference"] = values[reference_model] - resampled
        points = {key: float(item[0]) for key, item in estimates.items()}
        intervals = {f"{key}_interval": compute_interval(item) for key, item in estimates.items()}
        metrics[name] = cast(Metrics, points | intervals)
    return metrics


def compute_interval(values: FloatArray, trial_count: int | None = None) -> list[float]:
    """Return the 95% interval of a statistic that was computed with bootstrap weights.

    The interval of a perfect score has width 0. The exact binomial bound for `trial_count` trials
    then replaces it.
    """
    low, high = np.nanquantile(values[1:], [0.025, 0.975])
    if trial_count and high - low < 1e-12:
        bound = 0.025 ** (1 / trial_count)
        low = min(low, bound)
        high = max(high, 1 - bound)
    return [float(low), float(high)]
