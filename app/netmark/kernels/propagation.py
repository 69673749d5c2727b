"""Sparse affinity propagation (Frey and Dueck 2007) that stores only the messages with an effect.

Availabilities are never positive, so a pair whose similarity is below its row's second-largest
(availability + similarity) cannot be the row's maximum, and its responsibility stays negative.
While that holds, the pair is inactive: its two messages follow from one number for its row and one
for its column. Rows are sorted by similarity, so the active pairs are a prefix of each row. The
result equals that of the full algorithm.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.kernels.jit import kernel

DAMPING = 0.9
STABLE_ITERATIONS = 100
MAX_ITERATIONS = 1000


class Clustering(NamedTuple):
    exemplars: IntArray  # of each item; the item itself if it has no pair with an exemplar
    converged: bool
    iteration_count: int


class _PairState(NamedTuple):
    offsets: IntArray
    active_ends: IntArray  # the end of each row's active pairs
    columns: IntArray
    similarity: FloatArray
    responsibility: FloatArray
    availability: FloatArray


class _ItemState(NamedTuple):
    preference: FloatArray
    self_responsibility: FloatArray
    self_availability: FloatArray
    support: FloatArray  # the self-responsibility plus the positive responsibilities received
    inactive_availability: FloatArray  # of each inactive pair in the item's column
    damped_maximum: FloatArray  # of availability + similarity in the item's row


def propagate_affinities(
    similarity: sp.csr_array,
    preference: float,
    seed: int,
    track_iterations: Callable[[range], Iterable[int]] = iter,
) -> Clustering:
    """Cluster the rows. Without convergence, return the iterate with the best net similarity.

    `track_iterations` wraps the iterations after the first, which is too slow to predict the rest.
    """
    item_count = similarity.shape[0]
    offsets = similarity.indptr.astype(np.int64)
    columns, values = _sort_rows(offsets, similarity.indices, similarity.data)
    responsibility = np.empty(similarity.nnz)
    availability = np.empty(similarity.nnz)
    pairs = _PairState(offsets, offsets[:-1].copy(), columns, values, responsibility, availability)
    noise = 1e-9 * np.random.default_rng(seed).random(item_count)
    items = _ItemState(preference + noise, *np.zeros((5, item_count)))
    is_exemplar = np.zeros(item_count, bool)
    stable_count = 0
    exemplars = np.arange(item_count)
    best_exemplars = exemplars
    best_net_similarity = -np.inf
    for iteration in chain([0], track_iterations(range(1, MAX_ITERATIONS))):
        was_exemplar = is_exemplar
        is_exemplar = _update_messages(pairs, items, 1 - DAMPING**iteration)
        stable_count = stable_count + 1 if np.array_equal(was_exemplar, is_exemplar) else 1
        if stable_count == 1:
            exemplars, net_similarity = _assign_exemplars(pairs, is_exemplar, preference)
            if net_similarity > best_net_similarity:
                best_exemplars = exemplars
                best_net_similarity = net_similarity
        if min(stable_count, iteration) >= STABLE_ITERATIONS and is_exemplar.any():
            return Clustering(exemplars, True, iteration + 1)
    return Clustering(best_exemplars, False, MAX_ITERATIONS)


@kernel
def _sort_rows(
    offsets: IntArray, columns: IntArray, values: FloatArray
) -> tuple[IntArray, FloatArray]:
    """Return `columns` and `values` of a CSR matrix, with each row in descending order of value."""
    sorted_columns = np.empty(len(columns), np.uint32)
    sorted_values = np.empty_like(values)
    for row in range(len(offsets) - 1):
        order = np.argsort(-values[offsets[row] : offsets[row + 1]], kind="mergesort")
        for destination, source in enumerate(order):
            sorted_columns[offsets[row] + destination] = columns[offsets[row] + source]
            sorted_values[offsets[row] + destination] = values[offsets[row] + source]
    return sorted_columns, sorted_values


@kernel
def _update_messages(pairs: _PairState, items: _ItemState, history_weight: float) -> BoolArray:
    """Run one iteration, and return which items are exemplars.

    `history_weight` is the total weight of all earlier iterations in a damped message.
    """
    offsets, active_ends, columns, similarity, responsibility, availability = pairs
    preference, self_responsibility, self_availability, support, inactive, damped_maximum = items
    step = 1 - DAMPING
    received = np.zeros(len(active_ends))
    for row in range(len(active_ends)):
        start = np.uint64(offsets[row])
        end = np.uint64(active_ends[row])
        row_end = np.uint64(offsets[row + 1])
        best_pair: int | np.uint64 = row_end  # stands for the pair of the item with itself
        largest = preference[row] + self_availability[row]
        second_largest = -1e30
        for pair in range(start, end):
            update = min(support[columns[pair]] - max(responsibility[pair], 0.0), 0.0)
            availability[pair] = DAMPING * availability[pair] + step * update
            value = availability[pair] + similarity[pair]
            if value > second_largest:
                best_pair = pair if value > largest else best_pair
                second_largest = min(largest, value)
                largest = max(largest, value)
        while end < row_end and similarity[end] > second_largest:
            availability[end] = inactive[columns[end]]
            responsibility[end] = history_weight * similarity[end] - damped_maximum[row]
            value = availability[end] + similarity[end]
            if value > second_largest:
                best_pair = end if value > largest else best_pair
                second_largest = min(largest, value)
                largest = max(largest, value)
            end += np.uint64(1)
        active_ends[row] = end
        for pair in range(start, end):
            update = similarity[pair] - (second_largest if pair == best_pair else largest)
            responsibility[pair] = DAMPING * responsibility[pair] + step * update
            if responsibility[pair] > 0:
                received[columns[pair]] += responsibility[pair]
        update = preference[row] - (second_largest if best_pair == row_end else largest)
        self_responsibility[row] = DAMPING * self_responsibility[row] + step * update
        damped_maximum[row] = DAMPING * damped_maximum[row] + step * largest
    for item in range(len(active_ends)):
        support[item] = self_responsibility[item] + received[item]
        self_availability[item] = DAMPING * self_availability[item] + step * received[item]
        inactive[item] = DAMPING * inactive[item] + step * min(support[item], 0.0)
    return self_availability + self_responsibility > 0


@kernel
def _assign_exemplars(
    pairs: _PairState, is_exemplar: BoolArray, preference: float
) -> tuple[IntArray, float]:
    """Return each item's most similar exemplar, and the net similarity."""
    offsets, _, columns, similarity, _, _ = pairs
    exemplars = np.arange(len(is_exemplar))
    net_similarity = preference * len(is_exemplar)
    for row in np.flatnonzero(~is_exemplar):
        for pair in range(offsets[row], offsets[row + 1]):
            if is_exemplar[columns[pair]]:
                exemplars[row] = columns[pair]
                net_similarity += similarity[pair] - preference
                break
    return exemplars, net_similarity
