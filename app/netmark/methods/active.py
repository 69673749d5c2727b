"""Active modules: connected groups of genes that change in one direction.

Each gene has a z-score. Its probability of being active rises with that z-score and with the
probabilities of its neighbors. The probable genes are joined along their interactions into modules.
If a large part of the genome responds, the probable genes are arbitrary among many true ones, so
the modules are first taken from the communities of the network that shift as a whole.
docs/benchmarks.md has the tasks on which the constants were chosen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy import special

from netmark.defaults import DEFAULT_ACTIVE_PERMUTATIONS
from netmark.kernels.arrays import BoolArray, FloatArray, IntArray, compute_offsets
from netmark.kernels.scores import MIN_VARIANCE, compute_regression_f, sum_member_rows
from netmark.methods.association import AssociationModel
from netmark.methods.base import MAX_SIZE_DESCRIPTION, Method, SearchProblem, Topology
from netmark.methods.connectivity import GeneGraph
from netmark.methods.modules import (
    INACTIVE,
    MIN_MODULE_SIZE,
    compute_cohesion,
    find_probable_genes,
    join_genes,
)
from netmark.methods.subnetworks import SubnetworkSet
from netmark.methods.weights import fit_ridge_weights
from netmark.outcomes.base import Contrast, Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design

REFERENCE_Z = 2.8  # the 95th percentile of |z| after scaling; it is 1.96 without any signal
MAX_SCALED_Z = 6.0  # in a score, so that one extreme gene does not decide a test
MEMBER_COST = 1.75
COHESION_WEIGHT = 0.4
GENES_PER_DEGREE_BIN = 50
MIN_GENOME_WIDE_SPREAD = 1.15  # of the z-scores; it is 1 without any signal
MIN_COMMUNITY_Z = 2.0
MIN_COMMUNITY_MEMBER_Z = 0.5
CONTRASTS_PER_PASS = 32  # over the graph


class GeneNetwork(NamedTuple):
    graph: GeneGraph
    communities: IntArray
    degree_bins: IntArray  # equal for genes of similar degree


class _Prepared(NamedTuple):
    network: GeneNetwork
    association: AssociationModel


class Active(Method[GeneNetwork, _Prepared]):
    """A module scores the sum over its members of z - 1.75 + 0.4 log(cohesion), or else 0.

    The cohesion of a member is the fraction of its interactions that lie within the module. In
    a module of a community, a member's negative term counts as 0, and the sum is multiplied by the
    square of the community's shift.
    """

    name = "active"
    description = (
        "Each gene's probability of being up- or downregulated was estimated from its own z-score"
        " and from those of its interaction partners, and probable genes of one direction were"
        " joined along direct interactions into connected modules of 3 to {max_size} genes."
        " Under a genome-wide response, modules were first taken from the Louvain communities of"
        " the network whose mean z-score was shifted."
    )
    score_name = "summed evidence"
    default_permutations = DEFAULT_ACTIVE_PERMUTATIONS
    permutations_per_task = 32

    max_size: int = Field(
        default=100, ge=MIN_MODULE_SIZE, le=1000, description=MAX_SIZE_DESCRIPTION
    )

    def check_outcome(self, outcome: Outcome) -> None:
        """Any outcome has contrasts."""

    def fetch_neighborhoods(self, topology: Topology) -> GeneNetwork:
        graph = GeneGraph.from_adjacency(topology.get_adjacency())
        degrees = np.diff(graph.offsets)
        bins = np.sort(-degrees).searchsorted(-degrees) // GENES_PER_DEGREE_BIN
        return GeneNetwork(graph, topology.get_communities(), bins.astype(np.int16))

    def prepare_search(self, z: FloatArray, neighborhoods: GeneNetwork) -> _Prepared:
        return _Prepared(neighborhoods, AssociationModel.from_expression(z))

    def draw_row_permutation(
        self, gene_count: int, neighborhoods: GeneNetwork, rng: np.random.Generator
    ) -> IntArray:
        """Exchange genes of similar degree, since hubs are more often differentially expressed."""
        bins = neighborhoods.degree_bins
        permutation = np.empty(gene_count, np.int64)
        permutation[np.argsort(bins, kind="stable")] = np.argsort(bins + rng.random(gene_count))
        return permutation

    def search(
        self, prepared: _Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        network, association = prepared
        targets, responses = zip(*list_contrasts(outcome, design), strict=True)
        z_scores = association.compute_z_scores(np.array(responses), design)
        sets = []
        for row, modules in enumerate(self._search_rows(z_scores, network, is_signed=True)):
            modules = self._add_tentative_modules(modules, z_scores[row], network.graph)
            activities = sum_member_rows(association.z, modules.members, modules.offsets)
            f_statistics = compute_regression_f(activities, responses[row])
            target = np.full(len(modules), targets[row])
            sets.append(replace(modules, target=target, f_statistic=f_statistics))
        return SubnetworkSet.concatenate_sets(sets)

    def search_label_null(
        self, problem: SearchProblem[GeneNetwork, _Prepared], permutations: Sequence[IntArray]
    ) -> Iterator[SubnetworkSet]:
        """The z-scores of all `permutations` are one matrix product."""
        network, association = problem.prepared
        contrasts = problem.outcome.permute_contrasts(permutations, problem.design)
        responses = [contrast.response for items in contrasts for contrast in items]
        z_scores = association.compute_z_scores(np.array(responses), problem.design)
        return self.search_null_scores(np.split(z_scores, len(permutations)), network)

    def search_row_null(
        self, problem: SearchProblem[GeneNetwork, _Prepared], permutations: Sequence[IntArray]
    ) -> Iterator[SubnetworkSet]:
        """A gene keeps its z-score at any position in the network."""
        network, association = problem.prepared
        responses = [item.response for item in problem.outcome.compute_contrasts(problem.design)]
        z_scores = association.compute_z_scores(np.array(responses), problem.design)
        return self.search_null_scores([z_scores[:, rows] for rows in permutations], network)

    def search_scores(
        self, z_scores: FloatArray, network: GeneNetwork, targets: Sequence[int], is_signed: bool
    ) -> SubnetworkSet:
        """Return the modules for targets x genes; of both directions if `is_signed`."""
        sets = self._search_rows(z_scores, network, is_signed)
        return SubnetworkSet.concatenate_sets(
            [
                replace(modules, target=np.full(len(modules), target))
                for target, modules in zip(targets, sets, strict=True)
            ]
        )

    def search_null_scores(
        self, z_scores: Sequence[FloatArray], network: GeneNetwork, is_signed: bool = True
    ) -> Iterator[SubnetworkSet]:
        """Yield the modules for each targets x genes of `z_scores`, to be compared by score.

        Their F is infinite, so that the null wins each tie. Tentative modules, which score 0, are
        therefore not needed.
        """
        sets = self._search_rows(np.concatenate(z_scores), network, is_signed)
        for target_sets in batched(sets, len(z_scores[0]), strict=True):
            modules = SubnetworkSet.concatenate_sets(target_sets)
            yield replace(modules, f_statistic=np.full(len(modules), np.inf))

    def _search_rows(
        self, z_scores: FloatArray, network: GeneNetwork, is_signed: bool
    ) -> Iterator[SubnetworkSet]:
        """Yield the modules of each row of contrasts x genes, without a target."""
        for start in range(0, len(z_scores), CONTRASTS_PER_PASS):
            rows = z_scores[start : start + CONTRASTS_PER_PASS]
            magnitudes = np.sort(np.abs(rows, dtype=np.float32))
            scales = np.maximum(_estimate_scale(magnitudes), 1)
            if is_signed:
                typical_z = _get_quantile(magnitudes, 0.5)
            else:
                typical_z = _get_quantile(np.sort(rows), 0.75)
            is_genome_wide = _is_genome_wide(typical_z, rows.shape[1])
            is_probable = find_probable_genes(rows / scales[:, None], network.graph)
            for index, row in enumerate(rows):
                limit = MAX_SCALED_Z * scales[index]
                shifts: FloatArray = np.zeros(len(row))
                if is_genome_wide[index]:
                    shifts = _compute_community_shifts(row, limit, network.communities)
                regions = np.where(shifts > 0, 2 + network.communities, is_probable[index])
                regions *= is_signed or row > 0
                modules = self._find_modules(regions, row, network.graph)
                modules = _score_modules(modules, row, limit, shifts, network.graph)
                yield replace(modules, direction=modules.direction * is_signed)

    def _add_tentative_modules(
        self, modules: SubnetworkSet, z_scores: FloatArray, graph: GeneGraph
    ) -> SubnetworkSet:
        """Search the other genes with weak z-scores scaled up, as features for prediction."""
        scale = _estimate_scale(np.sort(np.abs(z_scores)))
        if not 0 < scale < 1:
            return modules
        regions = find_probable_genes(z_scores[None] / scale, graph)[0].astype(np.int64)
        regions[modules.members] = INACTIVE
        tentative = self._find_modules(regions, z_scores, graph)
        return SubnetworkSet.concatenate_sets([modules, tentative])

    def _find_modules(
        self, regions: IntArray, z_scores: FloatArray, graph: GeneGraph
    ) -> SubnetworkSet:
        """Join the genes of one region and one sign; each module's by descending |z|, unscored."""
        genes, roots = join_genes(np.where(z_scores > 0, regions, -regions), graph, self.max_size)
        members = genes[np.lexsort((-np.abs(z_scores[genes]), roots))]
        offsets = compute_offsets(np.unique_counts(roots).counts)
        directions = np.where(z_scores[members[offsets[:-1]]] > 0, 1, -1)
        zeros = np.zeros(len(directions))
        return SubnetworkSet(members, offsets, np.zeros_like(directions), directions, zeros, zeros)

    def fit_weights(
        self, z: FloatArray, outcome: Outcome, design: Design, subnetworks: SubnetworkSet
    ) -> FloatArray:
        responses = dict(list_contrasts(outcome, design))
        return fit_ridge_weights(
            z, subnetworks, responses, outcome.member_penalty, is_adaptive=True
        )


def list_contrasts(outcome: Outcome, design: Design) -> list[Contrast]:
    """With two classes, the target is the second, so that a direction is unambiguous."""
    contrasts = outcome.compute_contrasts(design)
    if isinstance(outcome, CategoricalOutcome) and len(contrasts) == 1:
        return [contrasts[0]._replace(target=1)]
    return contrasts


def _get_quantile(sorted_values: FloatArray, fraction: float) -> FloatArray:
    """Return `np.quantile` over the last axis, which would partition the values again."""
    position = fraction * (sorted_values.shape[-1] - 1)
    lower = sorted_values[..., int(position)].astype(np.float64)
    upper = sorted_values[..., int(np.ceil(position))]
    return np.asarray(lower + position % 1 * (upper - lower))


def _estimate_scale(sorted_magnitudes: FloatArray) -> FloatArray:
    return _get_quantile(sorted_magnitudes, 0.95) / REFERENCE_Z


def _is_genome_wide(median_magnitudes: FloatArray, gene_count: int) -> BoolArray:
    """Return whether the median |z| is inflated, by three standard errors beyond the limit."""
    spreads = median_magnitudes / special.ndtri(0.75)
    return np.asarray(spreads > MIN_GENOME_WIDE_SPREAD + 3.5 / np.sqrt(gene_count))


def _compute_community_shifts(
    z_scores: FloatArray, limit: float, communities: IntArray
) -> FloatArray:
    """Return for each gene its community's z against all genes, in units of MIN_COMMUNITY_Z.

    It is 0 unless both the community and the gene are shifted in one direction.
    """
    shifts = np.zeros(len(z_scores))
    sizes = np.bincount(communities)
    for directed in (z_scores, -z_scores):
        capped = np.minimum(directed, limit)
        sums = np.bincount(communities, capped - capped.mean())
        values = sums / np.sqrt(np.maximum(capped.var() * sizes, MIN_VARIANCE)) / MIN_COMMUNITY_Z
        shifts += (values * (values > 1))[communities] * (directed > MIN_COMMUNITY_MEMBER_Z)
    return shifts


def _score_modules(
    modules: SubnetworkSet, z_scores: FloatArray, limit: float, shifts: FloatArray, graph: GeneGraph
) -> SubnetworkSet:
    """Add the scores, with each |z| capped at `limit`, and a chi-square to order equal ones."""
    members = modules.members
    starts = modules.offsets[:-1]
    magnitudes = np.abs(z_scores[members])
    evidence = np.minimum(magnitudes, limit) - MEMBER_COST
    evidence += COHESION_WEIGHT * np.log(compute_cohesion(members, modules.offsets, graph))
    community_evidence = np.maximum(evidence, 0) * shifts[members] ** 2
    evidence = np.where(shifts[members] > 0, community_evidence, evidence)
    scores = np.maximum(np.add.reduceat(evidence, starts), 0)
    chi_squares = np.add.reduceat(magnitudes, starts) ** 2 / modules.sizes
    return replace(modules, score=scores, f_statistic=chi_squares)
