"""Rank subnetworks, and keep the best of each target and direction that do not overlap."""

import numpy as np

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.jit import kernel
from netmark.kernels.scores import SCORE_TOLERANCE
from netmark.methods.subnetworks import SubnetworkSet


def get_sort_keys(subnetworks: SubnetworkSet) -> tuple[FloatArray, FloatArray]:
    """Return the score and the F statistic, rounded so that float error cannot change the order."""
    scores = np.rint(subnetworks.score / SCORE_TOLERANCE)
    return scores, subnetworks.f_statistic.astype(np.float32).astype(np.float64)


def select_subnetworks(
    subnetworks: SubnetworkSet, top: int | None, max_overlap: float
) -> SubnetworkSet:
    """Return the best `top` of each target and direction, best first, with their `class_rank`.

    A subnetwork is dropped if its Jaccard index with a better one reaches `max_overlap`.
    """
    scores, f_statistics = get_sort_keys(subnetworks)
    order = np.lexsort((-f_statistics, -scores))
    groups = 3 * subnetworks.target[order] + subnetworks.direction[order]
    class_rank = np.zeros(len(subnetworks), np.int64)
    for group in np.unique(groups):
        ranking = order[groups == group]
        max_count = min(top or len(ranking), len(ranking))
        selected = _select_distinct(
            ranking, subnetworks.members, subnetworks.offsets, max_count, max_overlap
        )
        class_rank[selected] = np.arange(1, len(selected) + 1)
    ranked = subnetworks.add_attributes({"class_rank": class_rank})
    return ranked.select_indices(order[class_rank[order] > 0])


@kernel
def _select_distinct(
    ranking: IntArray, members: IntArray, offsets: IntArray, max_count: int, max_overlap: float
) -> IntArray:
    """Scan `ranking`. Each gene has a linked list of its entries in the selected subnetworks."""
    list_heads = np.full(members.max() + 1, -1)
    next_entries = np.empty(len(members), np.int64)
    entry_ranks = np.empty(len(members), np.int64)
    selected = np.empty(len(ranking), np.int64)
    sizes = np.empty(len(ranking), np.int64)
    count = 0
    for subnetwork in ranking:
        start = offsets[subnetwork]
        end = offsets[subnetwork + 1]
        shared_counts = np.zeros(count, np.int64)
        for gene in members[start:end]:
            entry = list_heads[gene]
            while entry >= 0:
                shared_counts[entry_ranks[entry]] += 1
                entry = next_entries[entry]
        if np.any(shared_counts / (sizes[:count] + (end - start) - shared_counts) >= max_overlap):
            continue
        for entry in range(start, end):
            next_entries[entry] = list_heads[members[entry]]
            entry_ranks[entry] = count
            list_heads[members[entry]] = entry
        selected[count] = subnetwork
        sizes[count] = end - start
        count += 1
        if count == max_count:
            break
    return selected[:count]
