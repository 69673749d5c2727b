"""The overlap of the genes selected from two halves of a cohort, beyond that under the null."""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import print_header, print_row
from benchmarks.tasks import SEED, TASK_SETS, Task, TaskData, find_features
from netmark import Signed, Store
from netmark.data.dataset import Dataset
from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import FloatArray
from netmark.model.features import GeneFeatures
from netmark.model.search import SubnetworkSearch
from netmark.outcomes.resampling import PermutationScheme, split_samples
from netmark.statistics.reproducibility import compute_jaccard

SPLIT_COUNT = 10
SELECTIONS = ("members", "top genes", "top genes in the network")


def select_genes(search: SubnetworkSearch, dataset: Dataset) -> list[set[str]]:
    """Return the gene ids of each of SELECTIONS; the sets have equal sizes."""
    features = find_features(search, dataset)
    top_genes = GeneFeatures.select_top_genes(dataset, features)
    top_in_network = GeneFeatures.select_top_genes(dataset.select_genes(search.gene_ids), features)
    return [set(features.gene_ids), set(top_genes.gene_ids), set(top_in_network.gene_ids)]


def compute_overlaps(search: SubnetworkSearch, halves: list[Dataset]) -> FloatArray:
    selections = [select_genes(search, half) for half in halves]
    return np.array(list(map(compute_jaccard, *selections, strict=True)))


def permute_outcome(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    scheme = PermutationScheme.from_labels(dataset.outcome.get_strata(), dataset.design)
    return replace(dataset, outcome=dataset.outcome.select_samples(scheme.draw_permutation(rng)))


def measure_stability(data: TaskData, split_count: int) -> pd.Series:
    """Return by search and selection the mean Jaccard overlap, minus that on permuted labels."""
    searches = {
        "signed": data.create_search(Signed()),
        "rewired": data.create_search(Signed(), is_rewired=True),
        "signed, 10 modules": data.create_search(Signed(modules=10)),
    }
    dataset = data.training
    excess = np.zeros((len(searches), len(SELECTIONS)))
    for index in range(split_count):
        rng = create_generator(SEED, Stream.FOLDS, index)
        split = split_samples(dataset.outcome.get_strata(), dataset.design, 2, rng)[0]
        halves = [dataset.select_samples(sample_indices) for sample_indices in split]
        null_halves = [permute_outcome(half, rng) for half in halves]
        excess += [
            compute_overlaps(search, halves) - compute_overlaps(search, null_halves)
            for search in searches.values()
        ]
    row_names = pd.MultiIndex.from_product([searches, SELECTIONS])
    return pd.Series(excess.ravel() / split_count, row_names)


def print_tables(title: str, excess: pd.DataFrame) -> None:
    """`excess` is (search, selection) x cohorts."""
    print_header(title, "signed", *SELECTIONS[1:], "rewired")
    for cohort, values in excess.items():
        print_row([cohort, *values["signed"], values["rewired", "members"]])
    print_header(f"{title}: mean", *SELECTIONS, "members / top genes")
    for search, means in excess.mean(axis=1).groupby(level=0, sort=False):
        print_row([search, *means, f"{means.iloc[0] / means.iloc[1]:.2f}"])


def main() -> None:
    with Store() as store, threadpool_limits(1):
        for title, tasks in TASK_SETS.items():
            training_tasks = dict.fromkeys(Task(task.network, task.training) for task in tasks)
            columns = {
                str(task): measure_stability(TaskData.from_task(store, task), SPLIT_COUNT)
                for task in training_tasks
            }
            print_tables(title, pd.DataFrame(columns))


if __name__ == "__main__":
    main()
