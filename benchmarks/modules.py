"""Recovery, replication, type I error and speed of module searches, beside DOMINO and top genes.

It needs no store. Without NETMARK_DOMINO (see benchmarks/domino.py), DOMINO is left out.
"""

import argparse
import copy
import functools
import os
import resource
import time
from collections.abc import Callable, Sequence
from itertools import product
from typing import cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import module_tasks
from benchmarks.arrays import read_edges
from benchmarks.common import print_header, print_row
from benchmarks.domino import Domino
from benchmarks.module_tasks import BACKGROUNDS, COHORT_PAIRS, EFFECTS, NETWORKS, ModuleTask
from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor
from netmark.kernels.rewiring import rewire_edges
from netmark.methods.active import Active, GeneNetwork
from netmark.methods.registry import METHODS, create_method
from netmark.methods.subnetworks import SubnetworkSet
from netmark.model.search import SubnetworkSearch
from netmark.options import SearchOptions
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.statistics.gene_scores import ScoreSearch, compute_moderated_scores
from netmark.statistics.permutation_tests import run_permutation_tests
from tests.support.topology import ArrayTopology

OPTIONS = SearchOptions(permutations=39)
DOMINO_LIST_SIZES = (100, 200, 400) if "NETMARK_DOMINO" in os.environ else ()
NULL_TRIAL_COUNT = 200

type Modules = list[set[str]]


def create_dataset(task: ModuleTask) -> Dataset:
    sample_count = len(task.labels)
    outcome = CategoricalOutcome(task.labels, ("control", "case"))
    design = Design.from_factors(sample_count)
    return Dataset(task.x, task.gene_ids, pd.RangeIndex(sample_count), outcome, design)


@functools.cache
def read_rewired_edges(network: str) -> pd.DataFrame:
    codes, gene_ids = pd.factorize(read_edges(network).to_numpy().ravel())
    return pd.DataFrame(gene_ids[rewire_edges(codes.reshape(-1, 2), np.random.default_rng(0))])


def create_search(
    method_name: str, task: ModuleTask, *, is_rewired: bool = False
) -> SubnetworkSearch:
    method = create_method(method_name, {})
    edges = read_rewired_edges(task.network) if is_rewired else read_edges(task.network)
    neighborhoods = method.fetch_neighborhoods(ArrayTopology(edges, task.gene_ids))
    return SubnetworkSearch(method, OPTIONS, task.gene_ids, neighborhoods)


def run_tests(search: SubnetworkSearch, dataset: Dataset) -> SubnetworkSet:
    search_task = search.create_task(dataset)
    return run_permutation_tests(
        search_task, search_task.find_subnetworks(), Executor()
    ).subnetworks


def find_significant_modules(method: str, task: ModuleTask, is_rewired: bool = False) -> Modules:
    search = create_search(method, task, is_rewired=is_rewired)
    subnetworks = run_tests(search, create_dataset(task))
    indices = np.flatnonzero(subnetworks.attributes["significant"])
    return [set(task.gene_ids[subnetworks.get_members(index)]) for index in indices.tolist()]


@functools.cache
def get_domino(network: str) -> Domino:
    return Domino(read_edges(network))


def find_domino_modules(list_size: int, task: ModuleTask) -> Modules:
    return get_domino(task.network).find_modules(task.list_top_genes(list_size))


def create_finders(methods: Sequence[str]) -> dict[str, Callable[[ModuleTask], Modules]]:
    return {
        **{name: functools.partial(find_significant_modules, name) for name in methods},
        **{
            f"DOMINO, {size} genes": functools.partial(find_domino_modules, size)
            for size in DOMINO_LIST_SIZES
        },
    }


def measure_recovery(methods: Sequence[str], split: str) -> None:
    """Print the mean F1 of the genes in significant modules."""
    finders = create_finders(methods)
    finders["top genes"] = lambda task: [set(task.list_top_genes(len(task.planted_ids)))]
    scores: dict[tuple[str, float], list[list[float]]] = {}
    for _, effect, task in module_tasks.generate_planted_tasks(split, repeat_count=1):
        gene_sets = [{*module for module in find(task)} for find in finders.values()]
        scores.setdefault((task.network, effect), []).append(
            [
                2 * len(genes & task.planted_ids) / (len(genes) + len(task.planted_ids))
                for genes in gene_sets
            ]
        )
    print_header("F1", *(f"{network}, {effect}" for network, effect in scores), "Mean")
    for name, values in zip(finders, np.mean(list(scores.values()), axis=1).T, strict=True):
        print_row([name, *values, values.mean()], decimals=2)


def compute_best_match_jaccard(first: Modules, second: Modules) -> float:
    """Return the mean, over both directions, of each module's best Jaccard index; 0 if none."""
    if not first or not second:
        return 0.0
    jaccard = np.array([[len(a & b) / len(a | b) for b in second] for a in first])
    return float(jaccard.max(axis=0).mean() + jaccard.max(axis=1).mean()) / 2


def measure_replication(methods: Sequence[str], split: str) -> None:
    """Print each pair's best-match Jaccard index, and the mean number and size of the modules."""
    finders = create_finders(methods)
    finders["active, rewired"] = lambda task: find_significant_modules("active", task, True)
    finders["top 200 genes"] = lambda task: [set(task.list_top_genes(200))]
    cases = list(product(COHORT_PAIRS[split], NETWORKS))
    task_pairs = [module_tasks.create_pair_tasks(network, pair) for pair, network in cases]
    names = [f"{first.cohort} and {second.cohort}, {network}" for (first, second), network in cases]
    print_header("Jaccard", *names, "Mean", "Modules", "Size")
    for name, find in finders.items():
        results = [[find(task) for task in tasks] for tasks in task_pairs]
        jaccards = [compute_best_match_jaccard(*result) for result in results]
        sizes = [len(module) for result in results for modules in result for module in modules]
        counts = [round(len(sizes) / len(results) / 2), round(sum(sizes) / max(len(sizes), 1))]
        print_row([name, *jaccards, float(np.mean(jaccards)), *counts])


def measure_error_rates(methods: Sequence[str], split: str) -> None:
    """Print how many of NULL_TRIAL_COUNT null inputs give `active` a flagged module."""
    cases = list(product(BACKGROUNDS[split], NETWORKS))
    counts = np.zeros(4, np.int64)
    for case_index, (cohort, network) in enumerate(cases):
        rng = np.random.default_rng(case_index)
        task = module_tasks.create_null_task(cohort, network, rng)
        search = create_search("active", task)
        rewired_search = create_search("active", task, is_rewired=True)
        for seed in range(NULL_TRIAL_COUNT // len(cases)):
            planted = module_tasks.plant_modules(task, max(EFFECTS), rng).x - task.x
            order = rng.permutation(len(task.labels))
            x = np.ascontiguousarray(task.x[:, order])
            dataset = create_dataset(task._replace(x=x))
            planted_dataset = create_dataset(task._replace(x=x + planted))
            counts += [
                is_flagged(search, dataset, "significant", seed),
                is_flagged(rewired_search, planted_dataset, "network_specific", seed),
                has_flagged_module(search, dataset),
                has_flagged_module(search, dataset.select_samples(np.arange(6))),
            ]
    print_header("Permuted labels", "Rewired network", "Scores, 30 v 30", "Scores, 3 v 3")
    print_row(f"{count} of {NULL_TRIAL_COUNT}" for count in counts)


def is_flagged(search: SubnetworkSearch, dataset: Dataset, flag: str, seed: int) -> bool:
    options = SearchOptions(permutations=19, seed=seed)
    task = copy.replace(search, options=options).create_task(dataset)
    tests = run_permutation_tests(task, task.find_subnetworks(), Executor())
    return bool(tests.subnetworks.attributes[flag].any())


def has_flagged_module(search: SubnetworkSearch, dataset: Dataset) -> bool:
    """Search the moderated t of `dataset` as a table of scores."""
    z_scores = compute_moderated_scores(dataset, search.gene_ids)
    network = cast(GeneNetwork, search.neighborhoods)
    score_search = ScoreSearch(Active(), OPTIONS, network, z_scores)
    if not score_search.has_significant_gene(score_search.find_candidates()).any():
        return False  # whatever the permutations give
    result = score_search.run_network_test(Executor())
    return bool(result.subnetworks.attributes["network_specific"].any())


def measure_speed(methods: Sequence[str], split: str) -> None:
    """Print the CPU time of one search, without the steps that each tool runs once per network."""
    print_header("Network", "active, from expression (ms)", "DOMINO (s)", "Ratio")
    for network in NETWORKS:
        rng = np.random.default_rng(0)
        task = module_tasks.create_null_task(BACKGROUNDS[split][0], network, rng)
        task = module_tasks.plant_modules(task, max(EFFECTS), rng)
        search = create_search("active", task)
        durations = []
        for _ in range(5):
            start = time.process_time()
            search.create_task(create_dataset(task)).find_subnetworks()
            durations.append(time.process_time() - start)
        domino = get_domino(network)
        peer_durations = []
        for _ in range(2):  # the first call also caches the network
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            domino.find_modules(task.list_top_genes(200), use_cache=False)
            peer_durations.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
        seconds = min(durations)
        peer_seconds = min(peer_durations)
        print_row([network, 1000 * seconds, peer_seconds, round(peer_seconds / seconds)], 1)


def main() -> None:
    measurements = {
        "recovery": measure_recovery,
        "replication": measure_replication,
        "errors": measure_error_rates,
        "speed": measure_speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=list(measurements))
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=["active", "signed"])
    parser.add_argument("--split", choices=list(BACKGROUNDS), default="held-out")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        measurements[arguments.measurement](arguments.methods, arguments.split)


if __name__ == "__main__":
    main()
