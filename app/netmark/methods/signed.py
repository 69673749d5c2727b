"""Signed modules: disjoint groups of nearby genes, each of which may be up or down in a class.

docs/accuracy.md has the measurements from which the constants were chosen.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from pydantic import Field

from netmark.kernels.arrays import Bitsets, BoolArray, FloatArray, IntArray
from netmark.kernels.bitsets import has_item, merge_bits, unpack_bits
from netmark.kernels.jit import kernel
from netmark.kernels.scores import compute_regression_f
from netmark.kernels.spectrum import Spectrum
from netmark.methods.base import (
    HOPS_DESCRIPTION,
    MAX_SIZE_DESCRIPTION,
    Method,
    OptionalLimit,
    Topology,
)
from netmark.methods.subnetworks import SubnetworkSet
from netmark.methods.weights import fit_ridge_weights
from netmark.outcomes.base import Contrast, Outcome
from netmark.outcomes.design import Design

MIN_EVIDENCE_FRACTION = 0.5  # of a member, relative to its seed
GENES_PER_BLOCK = 128  # rows of z that fit in the processor's cache


class _Neighborhoods(NamedTuple):
    candidates: Bitsets  # the genes within `hops`
    edges: IntArray  # 2 x interactions


class _EdgeCorrelations(NamedTuple):
    """The correlation r of each pair of interacting genes."""

    r: sp.coo_array  # upper triangle
    divisors: FloatArray  # of each gene: 1 + the sum of |r| over its neighbors

    @classmethod
    def from_expression(cls, z: FloatArray, edges: IntArray) -> Self:
        gene_count, sample_count = z.shape
        r = _compute_dot_products(z, edges) / (sample_count - 1)
        totals = sum(np.bincount(genes, np.abs(r), gene_count) for genes in edges)
        return cls(sp.coo_array((r, edges), (gene_count, gene_count)), np.asarray(1 + totals))

    def average_neighbors(self, evidence: FloatArray) -> FloatArray:
        """Return the r-weighted mean of the `evidence` of each gene's neighbors.

        An anticorrelated neighbor contributes with reversed sign, an uncorrelated one not at all,
        and the result does not grow with the degree.
        """
        return np.asarray((self.r @ evidence + self.r.T @ evidence) / self.divisors)


class _Prepared(NamedTuple):
    z: FloatArray
    candidates: Bitsets
    spectrum: Spectrum
    correlations: _EdgeCorrelations


class Signed(Method[_Neighborhoods, _Prepared]):
    """Grow modules from the genes with the most evidence, and weight their members by ridge.

    A gene's evidence is its covariance with the denoised response, plus a weighted mean of
    that of its neighbors. A module scores sum(t) / sqrt(size), where each member's Student t is
    multiplied by the sign of its evidence.
    """

    name = "signed"
    description = (
        "Up to {modules} disjoint modules of at most {max_size} genes (hops: {hops}) were grown for"
        " each class from the genes most associated with it, after smoothing over co-expression and"
        " over interaction partners; members were given signed weights by ridge regression."
    )
    score_name = "combined t"

    hops: OptionalLimit = Field(default=2, description=HOPS_DESCRIPTION)
    max_size: int = Field(default=10, ge=1, le=1000, description=MAX_SIZE_DESCRIPTION)
    modules: int = Field(
        default=50, ge=1, description="The number of subnetworks to grow for each class."
    )

    def check_outcome(self, outcome: Outcome) -> None:
        """Any outcome has contrasts."""

    def fetch_neighborhoods(self, topology: Topology) -> _Neighborhoods:
        candidates = topology.get_neighborhoods(self.hops)
        return _Neighborhoods(candidates, _list_edges(topology.get_neighborhoods(1)))

    def prepare_search(self, z: FloatArray, neighborhoods: _Neighborhoods) -> _Prepared:
        correlations = _EdgeCorrelations.from_expression(z, neighborhoods.edges)
        return _Prepared(z, neighborhoods.candidates, Spectrum.from_expression(z), correlations)

    def prepare_permuted_rows(
        self, z: FloatArray, neighborhoods: _Neighborhoods, prepared: _Prepared
    ) -> _Prepared:
        correlations = _EdgeCorrelations.from_expression(z, neighborhoods.edges)
        return prepared._replace(z=z, correlations=correlations)

    def search(
        self, prepared: _Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        contrasts = outcome.compute_contrasts(design)
        return SubnetworkSet.concatenate_sets(
            [self._search_contrast(prepared, item) for item in contrasts]
        )

    def _search_contrast(self, prepared: _Prepared, contrast: Contrast) -> SubnetworkSet:
        z = prepared.z
        target, response = contrast
        evidence = z @ prepared.spectrum.apply_function(_weight_components, response)
        evidence += prepared.correlations.average_neighbors(evidence)
        magnitudes = np.abs(evidence)
        ranking = np.argsort(-magnitudes, kind="stable")
        members, offsets = _grow_modules(
            ranking, magnitudes, prepared.candidates, min(self.modules, len(z)), self.max_size
        )
        signed_z = z[members] * np.sign(evidence[members, None])
        t = np.sign(signed_z @ response) * np.sqrt(compute_regression_f(signed_z, response))
        scores = np.add.reduceat(t, offsets[:-1]) / np.sqrt(np.diff(offsets))
        f_statistics = compute_regression_f(np.add.reduceat(signed_z, offsets[:-1]), response)
        return SubnetworkSet.from_target(members, offsets, target, 0, scores, f_statistics)

    def fit_weights(
        self, z: FloatArray, outcome: Outcome, design: Design, subnetworks: SubnetworkSet
    ) -> FloatArray:
        return fit_ridge_weights(
            z, subnetworks, dict(outcome.compute_contrasts(design)), outcome.member_penalty
        )


def _weight_components(eigenvalues: FloatArray) -> FloatArray:
    """Return the weight of each principal component of the samples in the denoised response.

    The eigenvalue is 1 on average. Components of low variance are mostly noise. The weight peaks at
    4 and then decreases, so that one expression program does not dominate all modules.
    """
    return eigenvalues / (eigenvalues + 2) ** 1.5


def _list_edges(adjacency: Bitsets) -> IntArray:
    """Return each interaction once as a column (i, j) with i < j, ordered in blocks of j."""
    blocks = []
    for start in range(0, len(adjacency), GENES_PER_BLOCK):
        end = min(start + GENES_PER_BLOCK, len(adjacency))
        is_neighbor = unpack_bits(adjacency[start:end], end)
        lower_genes, block_rows = np.nonzero(np.tril(is_neighbor, start - 1).T)
        blocks.append(np.array([lower_genes, block_rows + start], np.int32))
    return np.hstack(blocks)


@kernel
def _compute_dot_products(z: FloatArray, edges: IntArray) -> FloatArray:
    return np.array([z[i] @ z[j] for i, j in edges.T], np.float64)


@kernel
def _grow_modules(
    ranking: IntArray, magnitudes: FloatArray, neighborhoods: Bitsets, max_count: int, max_size: int
) -> tuple[IntArray, IntArray]:
    """Seed each module with the best unassigned gene, and add the best unassigned neighbors."""
    members = np.empty(len(ranking), np.int32)
    offsets = [0]
    end = 0
    is_unassigned = np.ones(len(ranking), np.bool_)
    while len(offsets) <= max_count and end < len(ranking):
        gene = ranking[is_unassigned[ranking].argmax()]
        candidates = ranking[: (magnitudes >= MIN_EVIDENCE_FRACTION * magnitudes[gene]).sum()]
        adjacent = np.zeros_like(neighborhoods[:1])
        while gene >= 0 and end - offsets[-1] < max_size:
            members[end] = gene
            is_unassigned[gene] = False
            end += 1
            merge_bits(adjacent[0], neighborhoods[gene])
            gene = _find_next_member(candidates, is_unassigned, adjacent)
        offsets.append(end)
    return members[:end].copy(), np.array(offsets)


@kernel
def _find_next_member(candidates: IntArray, is_unassigned: BoolArray, adjacent: Bitsets) -> int:
    for gene in candidates:
        if is_unassigned[gene] and has_item(adjacent, 0, gene):
            return int(gene)
    return -1
