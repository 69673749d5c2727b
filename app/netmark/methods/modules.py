"""The graph algorithms of active modules: which genes are probable, and how they join."""

import math

import numpy as np

from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.kernels.jit import kernel
from netmark.methods.connectivity import GeneGraph

MIN_MODULE_SIZE = 3
MIN_PROBABILITY = 0.3
UPDATE_COUNT = 3
INACTIVE = 0  # the region of a gene that joins no module


def find_probable_genes(z_scores: FloatArray, graph: GeneGraph) -> BoolArray:
    """Mask the genes that are probably active in the direction of their z, for contrasts x genes.

    The log odds are 2.3 |z| - 4.2 + 1.6 log(support + 0.02) - 0.25 log(degree + 1). The support is
    the sum over the neighbors of that direction of probability / sqrt(degree + 1), so a hub
    supports each one little.
    """
    z = np.ascontiguousarray(z_scores.T, np.float32)  # one pass over the graph serves all contrasts
    degrees = np.diff(graph.offsets)[:, None].astype(np.float32) + 1
    signs = np.sign(z)
    own_terms = 2.3 * np.abs(z) - (4.2 + 0.25 * np.log(degrees))
    log_odds = 2.7 * (np.abs(z) - 2.9)
    buffer = np.empty_like(z)  # new arrays would double the time
    for _ in range(UPDATE_COUNT):
        inverse_odds = np.exp(np.negative(log_odds, out=buffer), out=buffer)
        _sum_support(inverse_odds, signs, graph, log_odds)
        np.log(log_odds, out=log_odds)
        log_odds *= 1.6
        log_odds += own_terms
    is_probable = log_odds > math.log(MIN_PROBABILITY / (1 - MIN_PROBABILITY))
    return np.ascontiguousarray((is_probable & (z != 0) & (degrees > 1)).T)


@kernel
def _sum_support(
    inverse_odds: FloatArray, signs: FloatArray, graph: GeneGraph, output: FloatArray
) -> None:
    """Write support + 0.02 to `output`, as genes x contrasts. It overwrites `inverse_odds`."""
    offsets, neighbors = graph
    contributions = inverse_odds
    for gene in range(len(signs)):
        weight = np.float32((offsets[gene + 1] - offsets[gene] + 1) ** -0.5)
        for column in range(signs.shape[1]):
            probability = weight / (np.float32(1) + inverse_odds[gene, column])
            contributions[gene, column] = signs[gene, column] * probability
    output[:] = 0.02
    for gene in range(len(signs)):
        for neighbor in neighbors[offsets[gene] : offsets[gene + 1]]:
            for column in range(signs.shape[1]):
                agreement = signs[gene, column] * contributions[neighbor, column]
                output[gene, column] += max(agreement, np.float32(0))


@kernel
def join_genes(regions: IntArray, graph: GeneGraph, max_size: int) -> tuple[IntArray, IntArray]:
    """Return the genes of all modules and their roots, from a union-find within each region.

    Interactions are taken in ascending order of the product of their degrees, and are skipped where
    a component would exceed `max_size`. A large component is thus cut at its hubs.
    """
    offsets, neighbors = graph
    degrees = offsets[1:] - offsets[:-1]
    genes = np.flatnonzero(regions != INACTIVE)
    edges = [
        (degrees[gene] * degrees[neighbor], gene, np.int64(neighbor))
        for gene in genes
        for neighbor in neighbors[offsets[gene] : offsets[gene + 1]]
        if regions[neighbor] == regions[gene] and neighbor > gene
    ]
    edges.sort()
    parents = np.arange(len(regions))
    sizes = np.ones(len(regions), np.int64)
    for _, source, target in edges:
        source_root = _find_root(parents, source)
        target_root = _find_root(parents, target)
        if source_root != target_root and sizes[source_root] + sizes[target_root] <= max_size:
            parents[target_root] = source_root
            sizes[source_root] += sizes[target_root]
    roots = np.array([_find_root(parents, gene) for gene in genes])
    is_member = sizes[roots] >= MIN_MODULE_SIZE
    return genes[is_member].astype(np.int32), roots[is_member]


@kernel
def _find_root(parents: IntArray, gene: np.int64) -> np.int64:
    while parents[gene] != gene:
        parents[gene] = parents[parents[gene]]
        gene = parents[gene]
    return gene


@kernel
def compute_cohesion(members: IntArray, offsets: IntArray, graph: GeneGraph) -> FloatArray:
    """Return for each member the fraction of its interactions that lie within its module."""
    cohesion = np.empty(len(members))
    member_of = np.full(len(graph.offsets) - 1, -1)
    for module in range(len(offsets) - 1):
        member_of[members[offsets[module] : offsets[module + 1]]] = module
        for entry in range(offsets[module], offsets[module + 1]):
            gene = members[entry]
            neighbors = graph.neighbors[graph.offsets[gene] : graph.offsets[gene + 1]]
            cohesion[entry] = (member_of[neighbors] == module).mean()
    return cohesion
