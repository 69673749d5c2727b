"""Greedy additive search: from each seed, add the gene that most increases mutual information.

Chuang et al. 2007, as implemented by PinnacleZ, with the two multi-class forms of Erten et al.
"""

from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from netmark.kernels.arrays import Bitsets, FloatArray, IntArray
from netmark.kernels.bitsets import ONE, list_common_items, merge_bits
from netmark.kernels.information import (
    CandidateScorer,
    FixedPointMatrix,
    score_activity,
    score_candidates,
)
from netmark.kernels.jit import kernel
from netmark.kernels.scores import SCORE_TOLERANCE, add_row, compute_f_statistic
from netmark.methods.base import (
    HOPS_DESCRIPTION,
    MAX_SIZE_DESCRIPTION,
    Method,
    OptionalLimit,
    Topology,
)
from netmark.methods.subnetworks import SubnetworkSet
from netmark.methods.threads import map_in_threads
from netmark.options import IGNORE_CASE
from netmark.outcomes.base import ALL_CLASSES, Outcome
from netmark.outcomes.design import Design

SEEDS_PER_TASK = 512


class _Neighborhoods(NamedTuple):
    of_member: Bitsets  # the genes within `hops`; empty for a hub
    of_seed: Bitsets  # the genes within `radius`


type _Prepared = tuple[FloatArray, _Neighborhoods]


class Greedy(Method[_Neighborhoods, _Prepared]):
    name = "greedy"
    description = (
        "A greedy {mode} search (Chuang et al. 2007; Erten et al. 2012) grew a subnetwork of at"
        " most {max_size} genes from every gene, while the mutual information of its summed"
        " z-scores with the classes rose by a fraction of {min_improvement} or more (hops: {hops},"
        " radius: {radius}, hub degree: {hub_degree})."
    )
    score_name = "mutual information"

    mode: Annotated[Literal["all-vs-all", "one-vs-all"], IGNORE_CASE] = Field(
        default="all-vs-all", description="Separate all classes at once, or each from the rest."
    )
    hops: OptionalLimit = Field(default=1, description=HOPS_DESCRIPTION)
    radius: OptionalLimit = Field(
        default=2, description="The maximum distance of a member from the seed, or none."
    )
    min_improvement: float = Field(
        default=0.05, ge=0, description="The minimum relative gain of a step."
    )
    max_size: int = Field(default=20, ge=1, le=1000, description=MAX_SIZE_DESCRIPTION)
    hub_degree: OptionalLimit = Field(
        default=300,
        description="Members of at least this degree contribute no candidates; or none.",
    )

    def fetch_neighborhoods(self, topology: Topology) -> _Neighborhoods:
        is_expandable = topology.get_degrees() < (self.hub_degree or np.inf)
        of_member = topology.get_neighborhoods(self.hops) * is_expandable[:, None]
        return _Neighborhoods(of_member, topology.get_neighborhoods(self.radius))

    def prepare_search(self, z: FloatArray, neighborhoods: _Neighborhoods) -> _Prepared:
        return z, neighborhoods

    def search(
        self, prepared: _Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        z, neighborhoods = prepared
        classes = self.require_classes(outcome)
        sample_order = np.argsort(classes.labels, kind="stable")  # each class spans few words
        fixed_point = FixedPointMatrix.from_floats(z, sample_order, self.max_size)

        def search_seeds(target: int, first_seed: int) -> SubnetworkSet:
            labels = classes.get_target_labels(target)
            seeds = np.arange(first_seed, min(first_seed + SEEDS_PER_TASK, len(z)))
            scorer = CandidateScorer.from_labels(z, fixed_point, labels)
            members, offsets, scores, activities = _grow_subnetworks(
                seeds, scorer, neighborhoods, self.min_improvement, self.max_size
            )
            f_statistics = compute_f_statistic(activities, labels)
            return SubnetworkSet.from_target(members, offsets, target, 0, scores, f_statistics)

        targets = classes.list_targets() if self.mode == "one-vs-all" else [ALL_CLASSES]
        first_seeds = range(0, len(z), SEEDS_PER_TASK)
        return SubnetworkSet.concatenate_sets(
            [*map_in_threads(partial(search_seeds, target), first_seeds) for target in targets]
        )


@kernel
def _grow_subnetworks(
    seeds: IntArray,
    scorer: CandidateScorer,
    neighborhoods: _Neighborhoods,
    min_improvement: float,
    max_size: int,
) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """Return the members, offsets, score and summed z of each seed's subnetwork."""
    z = scorer.z
    members = np.empty(len(seeds) * max_size, np.int32)
    offsets = np.zeros(len(seeds) + 1, np.int64)
    final_scores = np.empty(len(seeds))
    candidates = np.empty(len(z), np.int64)
    activities = np.zeros((len(seeds), z.shape[1]))
    for subnetwork, seed in enumerate(seeds):
        activity = activities[subnetwork]
        adjacent = np.zeros_like(neighborhoods.of_seed[0])
        allowed = neighborhoods.of_seed[seed].copy()
        gene = seed
        score = score_activity(z[seed], scorer.histogram)
        size = 0
        while True:
            members[offsets[subnetwork] + size] = gene
            size += 1
            add_row(activity, z[gene])
            merge_bits(adjacent, neighborhoods.of_member[gene])
            allowed[gene >> 6] &= ~(ONE << np.uint64(gene & 63))
            candidate_count = list_common_items(adjacent, allowed, candidates)
            if size == max_size or not candidate_count:
                break
            scores = score_candidates(candidates[:candidate_count], activity, scorer)
            best = np.argmax(scores >= scores.max() - SCORE_TOLERANCE)
            best_score = scores[best]
            if best_score <= score + SCORE_TOLERANCE or best_score < score * (1 + min_improvement):
                break
            gene = candidates[best]
            score = best_score
        offsets[subnetwork + 1] = offsets[subnetwork] + size
        final_scores[subnetwork] = score
    return members[: offsets[-1]].copy(), offsets, final_scores, activities
