"""The active method and its gene statistics, on simulated cohorts."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netmark.kernels.arrays import compute_offsets
from netmark.methods.active import Active
from netmark.methods.association import AssociationModel
from netmark.methods.base import Method, SearchProblem
from netmark.methods.connectivity import add_connectivity
from netmark.methods.subnetworks import SubnetworkSet
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from tests.support.topology import ArrayTopology

GENE_COUNT = 1500
UP_GENES = np.arange(1000, 1020)
DOWN_GENES = np.arange(1200, 1215)
LABELS = np.arange(60) % 2
DESIGN = Design.from_factors(60)


@pytest.fixture(scope="module")
def graph():
    graph = nx.barabasi_albert_graph(GENE_COUNT, 3, seed=0)
    for genes in (UP_GENES, DOWN_GENES):
        graph.add_edges_from(genes[list(nx.circulant_graph(len(genes), [1, 2]).edges)].tolist())
    return graph


@pytest.fixture(scope="module")
def topology(graph):
    return ArrayTopology(nx.to_pandas_edgelist(graph), range(GENE_COUNT))


def simulate_expression(effect=0.0, program_effect=0.0, seed=0):
    """Return z with five expression programs, of which the labels shift the first."""
    rng = np.random.default_rng(seed)
    programs = rng.normal(size=(5, 60))
    programs[0] += program_effect * LABELS
    x = rng.normal(size=(GENE_COUNT, 60)) + 0.5 * rng.normal(size=(GENE_COUNT, 5)) @ programs
    x[UP_GENES] += effect * LABELS
    x[DOWN_GENES] -= effect * LABELS
    return stats.zscore(x, axis=1, ddof=1)


def run_search(method, z, topology, labels=LABELS):
    prepared = method.prepare_search(z, method.fetch_neighborhoods(topology))
    return method.search(prepared, CategoricalOutcome(labels, ("a", "b", "c")), DESIGN, 0)


def list_member_sets(modules):
    return [set(modules.get_members(index).tolist()) for index in range(len(modules))]


def compute_z_scores(z, design):
    return AssociationModel.from_expression(z).compute_z_scores(LABELS[None] - 0.5, design)[0]


def to_normal_deviates(test):
    return np.sign(test.statistic) * stats.norm.isf(test.pvalue / 2)


def test_planted_modules_are_recovered_with_their_directions(topology):
    z = simulate_expression(effect=1.2)
    modules = run_search(Active(), z, topology)
    best = modules.select_indices(np.argsort(-modules.score)[:2])
    assert best.direction.tolist() == [1, -1]
    assert best.target.tolist() == [1, 1]
    for actual, expected in zip(list_member_sets(best), (UP_GENES, DOWN_GENES), strict=True):
        assert len(actual ^ set(expected)) <= 3
    activity = z[best.get_members(0)].sum(axis=0)
    anova = stats.f_oneway(activity[LABELS == 0], activity[LABELS == 1])
    assert best.f_statistic[0] == pytest.approx(anova.statistic)
    rng = np.random.default_rng(0)
    for _ in range(19):
        permuted = run_search(Active(), z, topology, rng.permutation(LABELS))
        assert permuted.score.max(initial=0) < best.score.min()


@pytest.mark.parametrize("max_size", [3, 10, 100])
@pytest.mark.parametrize("program_effect", [0, 3])
def test_modules_are_connected_disjoint_and_of_one_direction(
    graph, topology, max_size, program_effect
):
    z = simulate_expression(1.2, program_effect)
    modules = run_search(Active(max_size=max_size), z, topology)
    assert len(modules) >= 2
    assert 3 <= modules.sizes.min() <= modules.sizes.max() <= max_size
    assert len(set(modules.members)) == len(modules.members)
    assert all(nx.is_connected(graph.subgraph(genes)) for genes in list_member_sets(modules))
    signs = np.sign(z[modules.members] @ LABELS)
    np.testing.assert_array_equal(signs, np.repeat(modules.direction, modules.sizes))


def test_score_matches_its_definition():
    edges = pd.DataFrame([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)])
    graph = Active().fetch_neighborhoods(ArrayTopology(edges, range(200)))
    z_scores = np.pad([-4.0, -30, -5, 4, 5], (0, 195))
    modules = Active().search_scores(z_scores[None], graph, [0], is_signed=True)
    assert modules.members.tolist() == [1, 2, 0]
    assert modules.direction.tolist() == [-1]
    assert modules.score == pytest.approx([4 + 6 + 5 - 3 * 1.75 + 0.4 * np.log(1 / 2)])


def test_large_component_is_cut_at_its_hub():
    graph = nx.compose(nx.complete_graph(range(4)), nx.complete_graph(range(4, 8)))
    graph.add_edges_from((8, gene) for gene in [0, 4, *range(9, 40)])
    topology = ArrayTopology(nx.to_pandas_edgelist(graph), range(400))
    method = Active(max_size=5)
    z_scores = 5.0 * (np.arange(400) < 9)
    modules = method.search_scores(z_scores[None], method.fetch_neighborhoods(topology), [0], True)
    assert [genes - {8} for genes in list_member_sets(modules)] == [{0, 1, 2, 3}, {4, 5, 6, 7}]


@pytest.mark.parametrize("edges", [[(0, 1)], [(GENE_COUNT, GENE_COUNT + 1)]])
def test_sparse_network_gives_an_empty_set(edges):
    z = simulate_expression(effect=1.2)
    z[:5] = 0
    modules = run_search(Active(), z, ArrayTopology(pd.DataFrame(edges), range(GENE_COUNT)))
    assert len(modules) == 0
    weights = Active().fit_weights(z, CategoricalOutcome(LABELS, ("a", "b")), DESIGN, modules)
    assert weights.shape == (0, 3)


def test_genome_wide_response_gives_the_shifted_community():
    graph = nx.planted_partition_graph(30, 40, 0.3, 0.001, seed=0)
    topology = ArrayTopology(nx.to_pandas_edgelist(graph), range(1200))
    np.testing.assert_array_equal(np.unique_counts(topology.get_communities()).counts % 40, 0)
    z_scores = np.random.default_rng(0).normal(0, 2, 1200)
    z_scores[:40] -= 3
    modules = Active().search_scores(
        z_scores[None], Active().fetch_neighborhoods(topology), [0], True
    )
    best = modules.score.argmax()
    assert modules.direction[best] == -1
    assert set(modules.get_members(best)) >= set(np.flatnonzero(z_scores[:40] < -0.5))


def test_each_of_three_classes_is_a_target(topology):
    labels = np.where(LABELS, 2, np.arange(60) // 30)
    modules = run_search(Active(), simulate_expression(effect=1.5), topology, labels)
    best = modules.score.argmax()
    assert set(modules.target) == {0, 1, 2}
    assert (modules.target[best], modules.direction[best]) == (2, 1)


def test_row_permutation_preserves_degrees_approximately(topology):
    method = Active()
    graph = method.fetch_neighborhoods(topology)
    rows = method.draw_row_permutation(GENE_COUNT, graph, np.random.default_rng(0))
    degrees = topology.get_degrees()
    assert sorted(rows) == list(range(GENE_COUNT))
    assert np.mean(rows == np.arange(GENE_COUNT)) < 0.05
    assert stats.spearmanr(degrees, degrees[rows]).statistic > 0.99


@pytest.mark.parametrize(
    "factors", [{}, {"groups": np.arange(60) // 3}, {"covariates": np.arange(60.0)[None]}]
)
def test_batched_nulls_equal_single_searches(topology, factors):
    method = Active()
    network = method.fetch_neighborhoods(topology)
    z = simulate_expression(effect=1.2, program_effect=1)
    outcome = CategoricalOutcome(np.where(LABELS, 2, np.arange(60) // 30), ("a", "b", "c"))
    design = Design.from_factors(60, **factors)
    problem = SearchProblem(z, network, method.prepare_search(z, network), outcome, design, 0)
    rng = np.random.default_rng(0)
    for name, size in (("search_label_null", 60), ("search_row_null", GENE_COUNT)):
        permutations = [np.arange(size), *(rng.permutation(size) for _ in range(11))]
        actual = getattr(method, name)(problem, permutations)
        expected = getattr(Method, name)(method, problem, permutations)
        for batched, single in zip(actual, expected, strict=True):
            assert batched.score[batched.score > 0] == pytest.approx(single.score[single.score > 0])


def test_associated_program_is_not_filtered():
    z = simulate_expression(program_effect=2)
    actual = compute_z_scores(z, DESIGN)
    expected = stats.ttest_ind(z[:, LABELS == 1], z[:, LABELS == 0], axis=1)
    np.testing.assert_allclose(actual, to_normal_deviates(expected), atol=0.01)


def test_filter_raises_the_z_scores_of_specific_genes():
    z = simulate_expression(effect=1.0, seed=1)
    filtered = compute_z_scores(z, DESIGN)
    plain = to_normal_deviates(stats.ttest_ind(z[:, LABELS == 1], z[:, LABELS == 0], axis=1))
    assert filtered[UP_GENES].mean() > 1.15 * plain[UP_GENES].mean()
    assert 0.9 < filtered[:1000].std() < 1.1


def test_paired_samples_get_the_paired_test():
    z = simulate_expression(effect=1.0)
    design = Design.from_factors(60, groups=np.arange(60) // 2)
    actual = compute_z_scores(z, design)
    expected = stats.ttest_rel(z[:, LABELS == 1], z[:, LABELS == 0], axis=1)
    np.testing.assert_allclose(actual, to_normal_deviates(expected), atol=0.01)


def test_connectivity_matches_networkx(graph, topology):
    gene_sets = [[7], [0, 1, 2, 3, 4], [1499, 1498], *(range(size) for size in (10, 50)), UP_GENES]
    gene_sets.append([*UP_GENES[:4], *DOWN_GENES[:4]])
    offsets = compute_offsets(np.array([len(genes) for genes in gene_sets]))
    zeros = np.zeros(len(gene_sets))
    members = np.concatenate(gene_sets, dtype=np.int32)
    subnetworks = SubnetworkSet.from_target(members, offsets, 0, 0, zeros, zeros)
    actual = add_connectivity(subnetworks, topology.get_adjacency()).attributes
    subgraphs = [graph.subgraph(genes) for genes in gene_sets]
    assert actual["interactions"].tolist() == [item.number_of_edges() for item in subgraphs]
    assert actual["connected"].tolist() == [nx.is_connected(item) for item in subgraphs]
    assert set(actual["connected"]) == {True, False}
