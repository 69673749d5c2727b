"""The overlap of two searches, beside their overlap under permuted outcomes."""

from collections.abc import Sequence

import numpy as np

from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor
from netmark.kernels.arrays import IntArray
from netmark.kernels.scores import compute_welch_t
from netmark.model.features import SubnetworkFeatures, get_member_symbols
from netmark.model.search import SearchTask
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.results import RunSummary, Subnetwork
from netmark.statistics.permutation_tests import draw_permutations

TOP_COUNTS = (10, 20, 30, 40, 50)


def compute_jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)


def compute_random_jaccard(genes: Sequence[set[str]], backgrounds: Sequence[set[str]]) -> float:
    """Return the overlap expected of two random sets of these sizes from these backgrounds."""
    first, second = genes
    shared_background = len(backgrounds[0] & backgrounds[1])
    expected = shared_background * len(first) / len(backgrounds[0]) * len(second)
    expected /= len(backgrounds[1])
    return expected / max(len(first) + len(second) - expected, 1)


def find_null_genes(
    task: SearchTask, permutation_count: int, seed: int, executor: Executor
) -> list[set[str]]:
    """Return the genes that the search keeps under each permutation; hubs recur in all."""
    scheme = task.create_permutation_scheme()
    permutations = draw_permutations(scheme, permutation_count, seed)
    results = executor.map_tasks(_find_members, task, permutations, "Permutations")
    return [set(task.search.gene_ids[members]) for members in results]


def _find_members(task: SearchTask, permutation: IntArray) -> IntArray:
    return np.unique(task.permute_outcome(permutation).find_subnetworks().members)


def summarize_run(
    name: str, subnetworks: Sequence[Subnetwork], dataset: Dataset, other_dataset: Dataset | None
) -> RunSummary:
    return RunSummary(
        run=name,
        subnetworks=len(subnetworks),
        mean_size=sum(subnetwork["size"] for subnetwork in subnetworks) / max(len(subnetworks), 1),
        unique_genes=len(get_member_symbols(subnetworks)),
        mean_t=compute_mean_t(subnetworks, dataset),
        mean_t_other=compute_mean_t(subnetworks, other_dataset) if other_dataset else None,
    )


def compute_mean_t(subnetworks: Sequence[Subnetwork], dataset: Dataset) -> dict[str, float] | None:
    """Return the mean |t| of the best subnetworks, or None if `dataset` lacks their classes.

    A subnetwork is tested on its class against the rest, or on its best class if it marks all.
    """
    outcome = dataset.outcome
    if not isinstance(outcome, CategoricalOutcome):
        return None
    best = subnetworks[: TOP_COUNTS[-1]]
    names = outcome.class_names
    targets = [subnetwork["target"] if len(names) > 2 else None for subnetwork in best]
    if not best or set(targets) - {None, *names}:
        return None
    features = SubnetworkFeatures.from_records(best)
    members = dataset.select_genes(dataset.gene_ids[dataset.gene_ids.isin(features.gene_ids)])
    if members.gene_ids.empty:
        return None
    activities = features.compute_values(members.z, members.gene_ids)
    class_t = np.abs([compute_welch_t(activities, outcome.labels == c) for c in range(len(names))])
    t = [
        column.max() if target is None else column[names.index(target)]
        for column, target in zip(class_t.T, targets, strict=True)
    ]
    return {str(min(count, len(t))): float(np.mean(t[:count])) for count in TOP_COUNTS}
