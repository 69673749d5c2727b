"""COBALT: greedy set cover of the samples of a class by nearby genes that are outliers in them.

Erten et al. 2012, BMC Proceedings 6(Suppl 7):S1. A gene covers a sample if its z exceeds alpha in
the direction of the search, and opposes it if its z exceeds alpha in the other direction.
"""

from itertools import product
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from netmark.kernels.arrays import Bitsets, FloatArray, IntArray
from netmark.kernels.bitsets import ONE, has_item, list_common_items, merge_bits, pack_bits
from netmark.kernels.information import compute_mutual_information
from netmark.kernels.intrinsics import allocate_aligned, compare_block, count_trailing_zeros
from netmark.kernels.jit import inner_kernel, kernel
from netmark.kernels.scores import compute_f_statistic, sum_member_rows
from netmark.methods.base import HOPS_DESCRIPTION, Method, OptionalLimit, Topology
from netmark.methods.subnetworks import SubnetworkSet
from netmark.methods.threads import map_in_threads
from netmark.options import IGNORE_CASE
from netmark.outcomes.base import Outcome
from netmark.outcomes.design import Design

MAX_CANDIDATE_CHECKS = 48  # top-gain genes to test for proximity before scanning the neighborhood


class _Prepared(NamedTuple):
    z: FloatArray
    neighborhoods: Bitsets
    outliers: dict[int, Bitsets]  # for each direction: genes x samples


class _CoverProblem(NamedTuple):
    """One class in one direction. Only genes that cover one of its samples have a rank.

    A vote is the change of a gene's gain once a sample is covered: -1 if the gene covers that
    sample, 1 if it opposes it, and else 0. To halve the memory traffic, a byte has two votes, each
    plus 1: its low four bits are for the first half of the ranks, and the others for the second.
    """

    class_samples: Bitsets
    covered_samples: Bitsets  # genes x samples
    ranked_set: Bitsets  # the genes that have a rank
    ranked_genes: IntArray  # by ascending count of covered samples in other classes, then by index
    gene_ranks: IntArray  # the inverse of `ranked_genes`
    votes: IntArray  # a row for each of the class's samples, and a last row of votes of 0
    vote_rows: IntArray  # each sample's row of `votes`
    initial_gains: IntArray  # of each rank: covered minus opposed samples of the class


class Cobalt(Method[Bitsets, _Prepared]):
    name = "cobalt"
    description = (
        "COBALT (Erten et al. 2012) grew a subnetwork from every gene by greedy set cover of the"
        " samples of one class, where a gene covers a sample beyond {alpha} standard deviations"
        " (hops: {hops})."
    )
    score_name = "mutual information"

    hops: OptionalLimit = Field(default=3, description=HOPS_DESCRIPTION)
    alpha: float = Field(default=2.0, ge=0, description="The z above which a gene covers a sample.")
    rank_by: Annotated[Literal["one-vs-all", "all-vs-all"], IGNORE_CASE] = Field(
        default="one-vs-all", description="The mutual information by which subnetworks are ranked."
    )

    def fetch_neighborhoods(self, topology: Topology) -> Bitsets:
        return topology.get_neighborhoods(self.hops)

    def prepare_search(self, z: FloatArray, neighborhoods: Bitsets) -> _Prepared:
        outliers = {1: pack_bits(z > self.alpha), -1: pack_bits(z < -self.alpha)}
        return _Prepared(z, neighborhoods, outliers)

    def search(
        self, prepared: _Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        z, neighborhoods, outliers = prepared
        classes = self.require_classes(outcome)
        labels = classes.labels
        class_sizes = np.bincount(labels)
        class_sets = pack_bits(labels == np.arange(len(class_sizes))[:, None])
        counts = {sign: _count_outliers(sets, class_sets) for sign, sets in outliers.items()}

        def cover_class(task: tuple[int, int]) -> SubnetworkSet:
            direction, target = task
            best_classes = np.argmax(counts[direction] / class_sizes, axis=1)
            seeds = np.flatnonzero((best_classes == target) & (counts[direction][:, target] > 0))
            problem = _create_problem(outliers, counts, labels, target, direction)
            members, offsets, uncovered_counts = _grow_covers(seeds, problem, neighborhoods)
            activities = sum_member_rows(z, members, offsets)
            target_labels = classes.get_target_labels(target)
            attributes = {
                "one_vs_all": compute_mutual_information(activities, target_labels),
                "all_vs_all": compute_mutual_information(activities, labels),
                "coverage": 1 - uncovered_counts / class_sizes[target],
            }
            scores = attributes[self.rank_by.replace("-", "_")]
            ranking_labels = target_labels if self.rank_by == "one-vs-all" else labels
            f_statistics = compute_f_statistic(activities, ranking_labels)
            return SubnetworkSet.from_target(
                members, offsets, target, direction, scores, f_statistics, attributes
            )

        tasks = list(product((1, -1), range(len(class_sizes))))
        return SubnetworkSet.concatenate_sets(map_in_threads(cover_class, tasks))

    def find_covered_samples(
        self, z: FloatArray, outcome: Outcome, subnetworks: SubnetworkSet, index: int
    ) -> IntArray:
        is_outlier = subnetworks.direction[index] * z[subnetworks.get_members(index)] > self.alpha
        is_target = self.require_classes(outcome).labels == subnetworks.target[index]
        return np.flatnonzero(is_outlier.any(axis=0) & is_target)

    def describe_search(
        self, z: FloatArray, outcome: Outcome, subnetworks: SubnetworkSet
    ) -> list[str]:
        f_statistics = compute_f_statistic(z, self.require_classes(outcome).labels)
        top_genes = np.argsort(-f_statistics, kind="stable")[:50]
        unusable_count = (np.abs(z[top_genes]).max(axis=1) <= self.alpha).sum()
        if not unusable_count:
            return []
        return [
            f"COBALT could not use {unusable_count} of the {len(top_genes)} best single genes: it"
            f" needs a gene to exceed {self.alpha:g} standard deviations in some sample."
        ]


def _count_outliers(outliers: Bitsets, class_sets: Bitsets) -> IntArray:
    """Return genes x classes: the number of samples in which the gene is an outlier."""
    counts = [np.bitwise_count(outliers & samples).sum(axis=1, dtype=int) for samples in class_sets]
    return np.stack(counts, axis=1)


def _create_problem(
    outliers: dict[int, Bitsets],
    outlier_counts: dict[int, IntArray],
    labels: IntArray,
    target: int,
    direction: int,
) -> _CoverProblem:
    is_target = labels == target
    covered_counts = outlier_counts[direction]
    has_rank = covered_counts[:, target] > 0
    genes = np.flatnonzero(has_rank)
    other_class_counts = covered_counts[genes].sum(axis=1) - covered_counts[genes, target]
    ranked_genes = genes[np.argsort(other_class_counts, kind="stable")]
    gene_ranks = np.zeros(len(has_rank), np.int64)
    gene_ranks[ranked_genes] = np.arange(len(ranked_genes))
    block_count = -(-len(ranked_genes) // 128)
    votes = allocate_aligned(np.uint8, is_target.sum() + 1, 64 * block_count)
    votes[:] = 0x11  # two votes of 0
    max_gain = max(counts[:, target].max() for counts in outlier_counts.values())
    problem = _CoverProblem(
        class_samples=pack_bits(is_target),
        covered_samples=outliers[direction],
        ranked_set=pack_bits(has_rank),
        ranked_genes=ranked_genes,
        gene_ranks=gene_ranks,
        votes=votes,
        vote_rows=np.cumsum(is_target) - 1,
        initial_gains=np.zeros(128 * block_count, "int8" if max_gain < 128 else "int16"),
    )
    _record_votes(problem, outliers[direction], 1)
    _record_votes(problem, outliers[-direction], -1)
    return problem


@kernel
def _record_votes(problem: _CoverProblem, outliers: Bitsets, sign: int) -> None:
    """Add `sign` to the gain of a gene, and subtract it from its vote, for each of `outliers`."""
    samples = np.empty(len(problem.votes), np.int64)
    for rank, gene in enumerate(problem.ranked_genes):
        sample_count = list_common_items(outliers[gene], problem.class_samples, samples)
        problem.initial_gains[rank] += sign * sample_count
        half, column = divmod(rank, problem.votes.shape[1])
        for index in range(sample_count):
            problem.votes[problem.vote_rows[samples[index]], column] -= sign << 4 * half


@kernel
def _grow_covers(
    seeds: IntArray, problem: _CoverProblem, neighborhoods: Bitsets
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the members and offsets of each seed's cover, and its count of uncovered samples.

    `gains` is the number of uncovered samples that each gene covers, minus those that it opposes.
    """
    votes = problem.votes
    vote_rows = problem.vote_rows
    covered_samples = problem.covered_samples
    class_size = len(votes) - 1
    members = np.empty(len(seeds) * class_size, np.int32)
    offsets = np.zeros(len(seeds) + 1, np.int64)
    uncovered_counts = np.full(len(seeds), class_size)
    buffer = np.empty(max(class_size, len(neighborhoods)), np.int64)
    end = 0
    for cover, gene in enumerate(seeds):
        gains = problem.initial_gains.copy()
        uncovered = problem.class_samples.copy()
        candidate_set = np.zeros(neighborhoods.shape[1], np.uint64)
        merged_end = end  # the members before it have their neighborhoods in `candidate_set`
        while gene >= 0:
            members[end] = gene
            end += 1
            new_count = list_common_items(covered_samples[gene], uncovered, buffer)
            uncovered_counts[cover] -= new_count
            if not uncovered_counts[cover]:
                break
            for index in range(new_count):
                uncovered[buffer[index] >> 6] ^= ONE << np.uint64(buffer[index] & 63)
                buffer[index] = vote_rows[buffer[index]]
            _add_votes(gains, votes, buffer[:new_count])
            current = members[offsets[cover] : end]
            gene = _find_among_top_gains(gains, problem.ranked_genes, neighborhoods, current)
            if gene < 0:
                for member in members[merged_end:end]:
                    merge_bits(candidate_set, neighborhoods[member])
                merged_end = end
                candidate_count = list_common_items(candidate_set, problem.ranked_set, buffer)
                gene = _find_best_candidate(buffer[:candidate_count], gains, problem, uncovered)
        offsets[cover + 1] = end
    return members[:end].copy(), offsets, uncovered_counts


@inner_kernel
def _add_votes(gains: IntArray, votes: IntArray, rows: IntArray) -> None:
    """Add these `rows` of `votes` to `gains`, four in each pass, as their sums fit in four bits."""
    width = votes.shape[1]
    upper_gains = gains[width:]
    for start in range(0, len(rows), 4):
        first = votes[rows[start]]
        second = votes[rows[start + 1] if start + 1 < len(rows) else -1]
        third = votes[rows[start + 2] if start + 2 < len(rows) else -1]
        fourth = votes[rows[start + 3] if start + 3 < len(rows) else -1]
        for column in range(width):
            sums = np.uint8(first[column] + second[column] + third[column] + fourth[column])
            gains[column] += np.int8(sums & 15) - 4
            upper_gains[column] += np.int8(sums >> 4) - 4


@inner_kernel
def _find_among_top_gains(
    gains: IntArray, ranked_genes: IntArray, neighborhoods: Bitsets, members: IntArray
) -> int:
    """Return the best neighbor of `members` if it is in the top MAX_CANDIDATE_CHECKS, else -1."""
    max_gain = gains[0]
    for rank in range(len(gains)):
        max_gain = max(max_gain, gains[rank])
    remaining_checks = MAX_CANDIDATE_CHECKS
    for gain in range(max_gain, 0, -1):
        for block in range(len(gains) // 64):
            matches = compare_block(gains, block, gain)
            while matches:
                gene: int = ranked_genes[64 * block + count_trailing_zeros(matches)]
                for member in members:
                    if has_item(neighborhoods, member, gene):
                        return gene
                matches &= matches - ONE
                remaining_checks -= 1
                if not remaining_checks:
                    return -1
    return -1


@inner_kernel
def _find_best_candidate(
    candidates: IntArray, gains: IntArray, problem: _CoverProblem, uncovered: Bitsets
) -> int:
    """Return the candidate of highest gain, then lowest rank, that covers a new sample; or -1."""
    gene_ranks = problem.gene_ranks
    covered_samples = problem.covered_samples
    best_gene = -1
    best_key = -(1 << 62)
    for gene in candidates:
        key = (int(gains[gene_ranks[gene]]) << 32) - gene_ranks[gene]
        if key > best_key:
            for word in range(len(uncovered)):
                if covered_samples[gene, word] & uncovered[word]:
                    best_gene = gene
                    best_key = key
    return best_gene
