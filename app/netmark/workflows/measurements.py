"""What a run stores about its subnetworks beside the search's result: effects and activities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from netmark.data.dataset import Dataset
from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.graph.records import CohortRecord
from netmark.graph.runs import SubnetworkRow
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scores import compute_activities
from netmark.methods.subnetworks import SubnetworkSet
from netmark.outcomes.base import ALL_CLASSES
from netmark.statistics.gene_effects import describe_member_scores, estimate_member_effects
from netmark.workflows.stored_runs import DIRECTION_NAMES, MAX_DRAWN_RANK

EFFECT_NAMES = frozendict(
    classes="log2 fold change",
    survival="log hazard ratio per SD",
    trait="log2 change per unit",
)
# Several cohorts are standardized one by one, as their platforms' scales differ.
POOLED_EFFECT_NAMES = EFFECT_NAMES | {
    "classes": "difference in SD",
    "trait": "change in SD per unit",
}
SCORE_EFFECT_NAMES = frozendict({True: "z-score", False: "unsigned z-score"})


class CohortSamples(NamedTuple):
    """The samples that a dataset has from one cohort."""

    cohort: CohortRecord
    positions: IntArray


def locate_samples(
    cohorts: Sequence[CohortRecord], tables: Mapping[str, CohortTables], prepared: PreparedCohort
) -> list[CohortSamples]:
    return [
        CohortSamples(
            cohort,
            tables[cohort.name].samples.index.get_indexer(
                prepared.parts[cohort.name].samples.index
            ),
        )
        for cohort in cohorts
    ]


def get_effect_name(outcome_kind: str, cohort_count: int) -> str:
    return (POOLED_EFFECT_NAMES if cohort_count > 1 else EFFECT_NAMES)[outcome_kind]


def add_measurements(
    rows: Sequence[SubnetworkRow],
    subnetworks: SubnetworkSet,
    dataset: Dataset,
    samples: Sequence[CohortSamples],
) -> None:
    """Add effects and activities to the `rows` of `subnetworks`, which index into `dataset`."""
    weights = np.array([*row["weights"] for row in rows]).reshape(-1, 3)
    activities = compute_activities(dataset.z, subnetworks.members, subnetworks.offsets, weights)
    targets = _resolve_targets(subnetworks.target, activities, dataset)
    member_targets = np.repeat(targets, subnetworks.sizes)
    table = estimate_member_effects(dataset, subnetworks.members, member_targets)
    _add_effects(rows, subnetworks, table, is_signed=True)
    for row, target, values in zip(rows, targets.tolist(), activities, strict=True):
        row["properties"]["effect_class"] = dataset.outcome.get_target_name(target)
        if row["properties"]["class_rank"] in range(MAX_DRAWN_RANK + 1):
            row["activities"] = _split_by_cohort(values, samples)


def add_scores(
    rows: Sequence[SubnetworkRow], subnetworks: SubnetworkSet, z_scores: FloatArray, is_signed: bool
) -> None:
    table = describe_member_scores(z_scores, is_signed, subnetworks.members)
    _add_effects(rows, subnetworks, table, is_signed)


def _resolve_targets(targets: IntArray, activities: FloatArray, dataset: Dataset) -> IntArray:
    """Replace ALL_CLASSES by the second of two classes, or the one that is separated best."""
    outcome = dataset.outcome
    is_open = targets == ALL_CLASSES
    candidates = outcome.list_targets()
    if len(candidates) == 1:
        return np.where(is_open & (outcome.kind == "classes"), 1, targets)
    statistics = [
        outcome.compute_statistics(activities[is_open], dataset.design, item) for item in candidates
    ]
    resolved = targets.copy()
    resolved[is_open] = np.abs(statistics).argmax(axis=0)
    return resolved


def _add_effects(
    rows: Sequence[SubnetworkRow], subnetworks: SubnetworkSet, table: FloatArray, is_signed: bool
) -> None:
    """If the search has no directions, a subnetwork gets the one that all its members share."""
    for index, row in enumerate(rows):
        effects = table[subnetworks.offsets[index] : subnetworks.offsets[index + 1]]
        row["effects"] = effects.tolist()
        signs = set(np.sign(effects[:, 0]).tolist())
        if is_signed and not subnetworks.direction[index] and len(signs) == 1:
            row["properties"]["direction"] = DIRECTION_NAMES[signs.pop()]


def _split_by_cohort(
    values: FloatArray, samples: Sequence[CohortSamples]
) -> dict[str, list[float]]:
    """Return by cohort key a value for each sample position; NaN for a sample that is not used."""
    lists = {}
    start = 0
    for cohort, positions in samples:
        padded = np.full(cohort.samples, np.nan)
        padded[positions] = values[start : start + len(positions)]
        lists[cohort.key] = padded.tolist()
        start += len(positions)
    return lists
