"""Degree-preserving randomization of a network."""

import numpy as np

from netmark.kernels.arrays import Bitsets, IntArray
from netmark.kernels.bitsets import ONE, count_words, has_item
from netmark.kernels.jit import inner_kernel, kernel

SWAPS_PER_EDGE = 10


def rewire_edges(edges: IntArray, rng: np.random.Generator) -> IntArray:
    """Return edges x 2, sorted, after double-edge swaps that create no loop or repeated edge."""
    edges = edges.astype(np.int64)
    node_count = int(edges.max()) + 1
    adjacency = np.zeros((node_count, count_words(node_count)), np.uint64)
    _invert_edges(edges, adjacency)
    for _ in range(SWAPS_PER_EDGE):
        edges = rng.permuted(edges, axis=1)
        _swap_edges(edges, rng.integers(len(edges), size=len(edges)), adjacency)
    edges.sort(axis=1)
    codes = np.sort(edges[:, 0] * node_count + edges[:, 1])
    return np.column_stack(np.divmod(codes, node_count)).astype(np.int32)


@kernel
def _swap_edges(edges: IntArray, partner_indices: IntArray, adjacency: Bitsets) -> None:
    """Try to replace each edge (a, b) and its partner (c, d) by (a, d) and (c, b)."""
    for index, partner_index in enumerate(partner_indices):
        a = edges[index, 0]
        b = edges[index, 1]
        c = edges[partner_index, 0]
        d = edges[partner_index, 1]
        if a == d or c == b or _has_edge(adjacency, a, d) or _has_edge(adjacency, c, b):
            continue
        for source, target in ((a, b), (c, d), (a, d), (c, b)):
            _invert_edge(adjacency, source, target)
        edges[index, 1] = d
        edges[partner_index, 1] = b


@kernel
def _invert_edges(edges: IntArray, adjacency: Bitsets) -> None:
    for a, b in edges:
        _invert_edge(adjacency, a, b)


@inner_kernel
def _has_edge(adjacency: Bitsets, a: int, b: int) -> bool:
    return has_item(adjacency, min(a, b), max(a, b))


@inner_kernel
def _invert_edge(adjacency: Bitsets, a: int, b: int) -> None:
    """Only the upper triangle of `adjacency` is used."""
    column = max(a, b)
    adjacency[min(a, b), column >> 6] ^= ONE << np.uint64(column & 63)
