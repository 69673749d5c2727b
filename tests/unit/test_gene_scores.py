"""The moderated t against limma, and the network test of gene scores."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netmark.data.dataset import Dataset
from netmark.errors import SampleSizeError
from netmark.execution.executor import Executor
from netmark.methods.active import Active
from netmark.options import SearchOptions
from netmark.outcomes.base import ALL_CLASSES
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.statistics.gene_scores import ScoreSearch, compute_moderated_scores
from tests.support.topology import ArrayTopology

GENE_COUNT = 1000
CLIQUE = np.arange(500, 515)


def simulate_expression(has_equal_variances=False):
    """Return 200 genes x 8 samples. It uses no generator, so that R can compute the same."""
    genes, samples = np.indices((200, 8)) + 1
    deviates = stats.norm.ppf(((genes**2 * 31 + genes * samples**3 * 17) % 997 + 0.5) / 997)
    if has_equal_variances:
        return np.sin(2.0 * samples + genes)
    return deviates * np.exp(np.sin(genes))


def compute_z_scores(x, labels, target=1, **factors):
    outcome = CategoricalOutcome(np.array(labels), ("a", "b", "c"))
    design = Design.from_factors(len(labels), **factors)
    dataset = Dataset(x, pd.RangeIndex(len(x)), pd.RangeIndex(len(labels)), outcome, design)
    return compute_moderated_scores(dataset, pd.RangeIndex(3))[target]


# The two-sided p-values of the first three genes, from eBayes(lmFit(x, design)) of limma 3.54.
@pytest.mark.parametrize(
    ("options", "has_equal_variances", "expected"),
    [
        ({"labels": [0, 1] * 4}, False, [0.825939603, 0.49762176, 0.4192208]),
        ({"labels": [0, 1] * 4}, True, [0.489462132, 0.997090981, 0.486990643]),
        (
            {"labels": [0, 1] * 4, "groups": [0, 0, 1, 1, 2, 2, 3, 3]},
            False,
            [0.759371786, 0.335605288, 0.512983669],
        ),
        (
            {"labels": [0, 1] * 4, "batches": [0, 0, 0, 1, 1, 1, 1, 1]},
            False,
            [0.910791997, 0.797419325, 0.417687147],
        ),
        ({"labels": [0, 0, 0, 1, 1, 1, 2, 2]}, False, [0.32640049, 0.861178853, 0.568817591]),
    ],
)
def test_moderated_t_matches_limma(options, has_equal_variances, expected):
    z_scores = compute_z_scores(simulate_expression(has_equal_variances), **options)
    np.testing.assert_allclose(2 * stats.norm.sf(abs(z_scores)), expected, rtol=1e-7)


def test_samples_of_one_group_are_averaged():
    x = simulate_expression()
    actual = compute_z_scores(x, [0, 0, 0, 0, 1, 1, 1, 1], groups=np.arange(8) // 2)
    expected = compute_z_scores(x.reshape(200, 4, 2).mean(axis=2), [0, 0, 1, 1])
    np.testing.assert_allclose(actual, expected)
    differences = x[:3, 4:].sum(axis=1) - x[:3, :4].sum(axis=1)
    np.testing.assert_array_equal(np.sign(actual), np.sign(differences))


def test_design_without_replicates_is_refused():
    with pytest.raises(SampleSizeError):
        compute_z_scores(simulate_expression(), [0] * 4 + [1] * 4, groups=np.arange(8) // 4)


@pytest.fixture(scope="module")
def graph():
    network = nx.barabasi_albert_graph(GENE_COUNT, 2, seed=0)
    network.add_edges_from(nx.complete_graph(CLIQUE.tolist()).edges)
    topology = ArrayTopology(nx.to_pandas_edgelist(network), range(GENE_COUNT))
    return Active().fetch_neighborhoods(topology)


def run_network_test(graph, clique_z, is_signed=True, permutations=39):
    z_scores = np.random.default_rng(0).normal(size=GENE_COUNT).clip(-2.5, 2.5)
    z_scores[CLIQUE] = clique_z
    options = SearchOptions(permutations=permutations)
    search = ScoreSearch(Active(), options, graph, {ALL_CLASSES: z_scores}, is_signed)
    return search.run_network_test(Executor()).subnetworks


@pytest.mark.parametrize(("clique_z", "is_signed", "direction"), [(-4, True, -1), (4, False, 0)])
def test_module_of_significant_genes_is_flagged(graph, clique_z, is_signed, direction):
    modules = run_network_test(graph, clique_z, is_signed)
    assert set(CLIQUE) <= set(modules.get_members(0))
    assert modules.direction[0] == direction
    assert np.flatnonzero(modules.attributes["network_specific"]).tolist() == [0]
    assert "significant" not in modules.attributes


def test_module_without_a_significant_gene_is_not_flagged(graph):
    modules = run_network_test(graph, 2.8)
    assert modules.attributes["p_network_adjusted"][0] <= 0.05
    assert not modules.attributes["network_specific"].any()


@pytest.mark.parametrize("permutations", [0, 18])
def test_too_few_permutations_give_no_flag(graph, permutations):
    modules = run_network_test(graph, 4, permutations=permutations)
    assert len(modules)
    assert "network_specific" not in modules.attributes
