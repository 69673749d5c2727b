"""The type I error rate, the power, and leakage between folds.

The expression values and the network are real. The labels, patients, batches and planted modules
are simulated.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks import common
from benchmarks.common import Endpoint
from netmark import Store
from netmark.data.dataset import Dataset
from netmark.data.preprocessing import center_batches
from netmark.execution.executor import Executor, open_executor
from netmark.graph.topology import NetworkTopology
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scaling import standardize_rows
from netmark.methods.base import AnyMethod
from netmark.methods.registry import METHODS
from netmark.methods.subnetworks import SubnetworkSet
from netmark.model.search import SubnetworkSearch
from netmark.options import ExecutionOptions, SearchOptions
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.statistics.cross_validation import ModelComparison
from netmark.statistics.permutation_tests import run_permutation_tests
from tests.support.real_data import SearchInputs

NULL_DESIGNS = ("plain", "grouped", "batched")
NULL_SAMPLE_COUNT = 48
NULL_GENE_COUNT = 200
NULL_PERMUTATION_COUNT = 19
MODULE_SIZE = 8
FOLD_COUNT = 5


def create_dataset(
    expression: FloatArray,
    gene_ids: pd.Index,
    labels: IntArray,
    groups: IntArray | None = None,
    batches: IntArray | None = None,
) -> Dataset:
    outcome = CategoricalOutcome(labels, tuple(map(str, range(labels.max() + 1))))
    design = Design.from_factors(len(labels), groups, batches)
    return Dataset(expression, gene_ids, pd.RangeIndex(len(labels)), outcome, design)


def simulate_null_dataset(
    expression: FloatArray, gene_ids: pd.Index, design_name: str, rng: np.random.Generator
) -> Dataset:
    """Return a small cohort whose labels are independent of expression, given group and batch."""
    values = expression[:, rng.choice(expression.shape[1], NULL_SAMPLE_COUNT, replace=False)]
    sd = values.std(axis=1, keepdims=True)
    indices = np.arange(NULL_SAMPLE_COUNT)
    parity = indices % 2
    if design_name == "grouped":  # three similar samples of each patient
        patients = indices // 3
        values = values[:, patients] + 0.3 * sd * rng.normal(size=values.shape)
        return create_dataset(values, gene_ids, parity[patients], groups=patients)
    if design_name == "batched":  # 5 of 6 labels equal the batch, which shifts and scales genes
        labels = np.where(indices < NULL_SAMPLE_COUNT // 6, 1 - parity, parity)
        values = values * (1 + 0.5 * parity) + parity * sd * rng.normal(size=sd.shape)
        center_batches(values, parity)
        return create_dataset(values, gene_ids, labels, batches=parity)
    return create_dataset(values, gene_ids, parity)


def create_search(
    method: AnyMethod, gene_ids: pd.Index, topology: NetworkTopology
) -> SubnetworkSearch:
    return SubnetworkSearch(method, SearchOptions(), gene_ids, method.fetch_neighborhoods(topology))


def find_tested_subnetworks(
    search: SubnetworkSearch, options: SearchOptions, dataset: Dataset, executor: Executor
) -> SubnetworkSet:
    task = replace(search, options=options).create_task(dataset)
    return run_permutation_tests(task, task.find_subnetworks(), executor).subnetworks


def has_significant_subnetwork(subnetworks: SubnetworkSet) -> bool:
    return len(subnetworks) > 0 and bool(subnetworks.attributes["significant"].any())


def count_false_positives(
    method: AnyMethod, inputs: SearchInputs, trial_count: int, executor: Executor
) -> dict[str, int]:
    """Return by design the number of null cohorts with any significant subnetwork."""
    topology = inputs.topology
    hubs = np.sort(np.argsort(-topology.get_degrees(), kind="stable")[:NULL_GENE_COUNT])
    gene_ids = inputs.dataset.gene_ids[hubs]
    hub_topology = NetworkTopology(topology.connect, topology.network, topology.positions[hubs])
    search = create_search(method, gene_ids, hub_topology)
    counts = dict.fromkeys(NULL_DESIGNS, 0)
    for design_name in NULL_DESIGNS:
        for seed in range(trial_count):
            rng = np.random.default_rng(seed)
            dataset = simulate_null_dataset(inputs.expression[hubs], gene_ids, design_name, rng)
            options = SearchOptions(permutations=NULL_PERMUTATION_COUNT, seed=seed)
            subnetworks = find_tested_subnetworks(search, options, dataset, executor)
            counts[design_name] += has_significant_subnetwork(subnetworks)
    return counts


def draw_connected_genes(adjacency: sp.csr_array, rng: np.random.Generator) -> IntArray:
    """Return MODULE_SIZE connected genes; a component that is too small restarts the draw."""
    members: list[int] = []
    while len(members) < MODULE_SIZE:
        frontier = np.setdiff1d(adjacency[members].indices, members)
        if len(frontier):
            members.append(int(rng.choice(frontier)))
        else:
            members = [int(rng.integers(adjacency.shape[0]))]
    return np.array(members)


def count_recovered_genes(
    method: AnyMethod, inputs: SearchInputs, trial_count: int, executor: Executor
) -> list[int]:
    """Return for each trial the planted genes in the top subnetwork; 0 if it is not significant."""
    gene_ids = inputs.dataset.gene_ids
    search = create_search(method, gene_ids, inputs.topology)
    adjacency = inputs.adjacency[: len(gene_ids), : len(gene_ids)]
    is_cobalt = method.name == "cobalt"
    counts = [0] * trial_count
    for seed in range(trial_count):
        rng = np.random.default_rng(seed)
        z = standardize_rows(inputs.expression)
        module = draw_connected_genes(adjacency, rng)
        labels = rng.permutation(z.shape[1]) % (4 if is_cobalt else 2)
        cases = np.flatnonzero(labels == 0)
        if is_cobalt:
            for gene, samples in zip(module, np.array_split(cases, MODULE_SIZE), strict=True):
                z[gene, samples] += 5
        else:
            z[np.ix_(module, cases)] += 2
        dataset = create_dataset(z, gene_ids, labels)
        subnetworks = find_tested_subnetworks(search, SearchOptions(seed=seed), dataset, executor)
        if has_significant_subnetwork(subnetworks):
            counts[seed] = int(np.isin(module, subnetworks.get_members(0)).sum())
    return counts


def summarize_null_aucs(
    method: AnyMethod, inputs: SearchInputs, trial_count: int, executor: Executor
) -> str:
    """Return the mean and the standard deviation of the nested AUC under permuted labels."""
    gene_ids = inputs.dataset.gene_ids
    searches = {"nested": create_search(method, gene_ids, inputs.topology)}
    aucs = []
    for seed in range(trial_count):
        labels = np.random.default_rng(seed).permutation(inputs.dataset.outcome.get_strata())
        dataset = create_dataset(inputs.expression, gene_ids, labels)
        comparison = ModelComparison(
            searches, method.feature_count, method.classifier, seed, has_baselines=False
        )
        predictions = comparison.cross_validate(dataset, FOLD_COUNT, 1, executor)
        metrics = dataset.outcome.compute_metrics(predictions, dataset.design, "nested", seed)
        aucs.append(metrics["nested"]["auc"])
    return f"mean {np.mean(aucs):.3f}, sd {np.std(aucs):.3f}"


# By name: the function, its default number of trials, and the meaning of its result.
EXPERIMENTS = {
    "type-1": (count_false_positives, 200, "null cohorts with a significant subnetwork"),
    "power": (count_recovered_genes, 10, "planted genes recovered"),
    "leakage": (summarize_null_aucs, 50, "nested AUC on permuted labels"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("methods", nargs="*", choices=METHODS)
    parser.add_argument("--trials", type=int, help="the number of simulated cohorts")
    arguments = parser.parse_args()
    run_experiment, default_trial_count, description = EXPERIMENTS[arguments.experiment]
    trial_count = arguments.trials or default_trial_count
    # The searches of null cohorts are too short to gain from threads.
    execution = ExecutionOptions(jobs=1 if arguments.experiment == "type-1" else None)
    with Store() as store, open_executor(execution, 0) as executor:
        network = common.load_network(store, "HPRD")
        inputs = common.read_search_inputs(store, Endpoint("NKI295", "metastasis_5y"), network)
        for name in arguments.methods or METHODS:
            result = run_experiment(METHODS[name](), inputs, trial_count, executor)
            print(f"{name}, {trial_count} trials, {description}: {result}", flush=True)


if __name__ == "__main__":
    main()
