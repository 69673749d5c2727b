"""Power and leakage on real expression values and networks. Labels and modules are simulated."""

import numpy as np
import pandas as pd
import pytest

from netmark.execution.executor import Executor
from netmark.statistics.cross_validation import ModelComparison
from tests.support.datasets import create_dataset, create_search, search_and_test
from tests.support.real_data import read_search_inputs

MODULE_SIZE = 8


@pytest.fixture(scope="module")
def nki(real_data, store):
    cohort = real_data.load_cohort("NKI295")
    return read_search_inputs(store, cohort, "metastasis_5y", real_data.load_network("HPRD"))


def draw_connected_genes(inputs, rng):
    gene_count = len(inputs.expression)
    adjacency = inputs.adjacency[:gene_count][:, :gene_count]
    module = [rng.integers(gene_count)]
    while len(module) < MODULE_SIZE:
        frontier = np.setdiff1d(adjacency[module].indices, module)
        module = [*module, rng.choice(frontier)] if len(frontier) else [rng.integers(gene_count)]
    return module


def plant_module(inputs, method_name, seed):
    """Shift a module in class 0. For cobalt, each gene is an outlier in its own samples."""
    rng = np.random.default_rng(seed)
    module = draw_connected_genes(inputs, rng)
    z = inputs.dataset.z.copy()
    labels = rng.permutation(z.shape[1]) % (4 if method_name == "cobalt" else 2)
    cases = np.flatnonzero(labels == 0)
    if method_name == "cobalt":
        for gene, covered in zip(module, np.array_split(cases, MODULE_SIZE), strict=True):
            z[gene, covered] += 5
    else:
        z[np.ix_(module, cases)] += 2
    return create_dataset(z, labels, gene_ids=inputs.dataset.gene_ids), module


@pytest.mark.parametrize(
    ("method_name", "min_recovered_count"),
    [("signed", 7), ("cobalt", 7), ("greedy", 4), ("affinity", 2)],
)
def test_planted_module_is_recovered(nki, method_name, min_recovered_count):
    search = create_search(method_name, nki.topology, nki.dataset.gene_ids, permutations=19)
    recovered_counts = []
    for seed in range(3):
        dataset, module = plant_module(nki, method_name, seed)
        subnetworks = search_and_test(search, dataset, jobs=2).subnetworks
        significant = subnetworks.select_indices(
            np.flatnonzero(subnetworks.attributes["significant"][:MODULE_SIZE])
        )
        genes = significant.members if method_name == "affinity" else subnetworks.get_members(0)
        recovered_counts.append(np.isin(module, genes).sum() if len(significant) else 0)
    assert np.median(recovered_counts) >= min_recovered_count, recovered_counts


def test_permuted_labels_score_chance(nki):
    gene_ids = nki.dataset.gene_ids
    sources = {"nested": create_search("greedy", nki.topology, gene_ids)}
    aucs = []
    for seed in range(6):
        labels = np.random.default_rng(seed).permutation(nki.dataset.outcome.labels)
        dataset = create_dataset(nki.expression, labels, gene_ids=gene_ids)
        comparison = ModelComparison(sources, 50, "shrunk", seed, has_baselines=False)
        predictions = comparison.cross_validate(dataset, 3, 1, Executor(2))
        metrics = dataset.outcome.compute_metrics(predictions, dataset.design, "nested", seed)
        aucs.append(metrics["nested"]["auc"])
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)


@pytest.fixture(scope="module")
def tissue_cohort(store, data_directory):
    """13 normal tissues and 13 tumors, in simulated pairs."""
    directory = data_directory / "data/cohorts/GSE24550"
    samples = pd.read_table(directory / "samples.tsv", index_col=0).groupby("tissue").head(13)
    samples["pair"] = samples.groupby("tissue").cumcount()
    expression = pd.read_table(directory / "expression.tsv.gz", index_col=0)[samples.index]
    return store.load_cohort(expression, "GSE24550-pairs", samples=samples).name


@pytest.mark.parametrize("group", [None, "pair"])
def test_tumors_differ_from_normal_tissue(real_data, store, tissue_cohort, group):
    network = real_data.load_network("HPRD")
    options = {"method": "greedy", "permutations": 39, "group": group, "sample_shift": "center"}
    assert store.discover(tissue_cohort, "tissue", network, **options).significant > 0
