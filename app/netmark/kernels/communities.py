"""Communities of a network, by a deterministic form of the Louvain method (Blondel et al. 2008)."""

import numpy as np
import scipy.sparse as sp

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.jit import kernel

NODES_PER_RESOLUTION = 300  # the resolution is the node count over this, so sizes stay comparable
LEVEL_COUNT = 4
SWEEP_COUNT = 10


def find_communities(adjacency: sp.csr_array) -> IntArray:
    """Return each node's community, numbered from 0."""
    weights = adjacency.astype(np.float64)
    communities = np.arange(adjacency.shape[0])
    penalty = max(len(communities) / NODES_PER_RESOLUTION, 1) / max(adjacency.nnz, 1)
    for _ in range(LEVEL_COUNT):
        offsets = weights.indptr.astype(np.int64)
        neighbors = weights.indices.astype(np.int64)
        moved = _move_nodes(offsets, neighbors, weights.data, weights.sum(axis=1), penalty)
        labels = np.unique_inverse(moved).inverse_indices
        communities = labels[communities]
        membership = sp.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
        weights = (membership.T @ weights @ membership).tocsr().sorted_indices()
    return communities


@kernel
def _move_nodes(
    offsets: IntArray, neighbors: IntArray, weights: FloatArray, volumes: FloatArray, penalty: float
) -> IntArray:
    """Move each node, in ascending order of volume, to the community that gains most modularity."""
    communities = np.arange(len(volumes))
    community_volumes = volumes.copy()
    link_weights = np.zeros(len(volumes))
    order = np.argsort(volumes, kind="mergesort")
    for _ in range(SWEEP_COUNT):
        for node in order:
            entries = range(offsets[node], offsets[node + 1])
            for entry in entries:
                link_weights[communities[neighbors[entry]]] += weights[entry] * (
                    neighbors[entry] != node
                )
            best = communities[node]
            community_volumes[best] -= volumes[node]
            cost = penalty * volumes[node]
            best_gain = link_weights[best] - cost * community_volumes[best]
            for entry in entries:
                community = communities[neighbors[entry]]
                gain = link_weights[community] - cost * community_volumes[community]
                if gain > best_gain + 1e-9:  # rounding, which varies by processor, decides no tie
                    best = community
                    best_gain = gain
            for entry in entries:
                link_weights[communities[neighbors[entry]]] = 0
            communities[node] = best
            community_volumes[best] += volumes[node]
    return communities
