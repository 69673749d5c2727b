"""The signed method, on simulated cohorts."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netmark.kernels.scores import compute_activities
from netmark.methods.signed import Signed
from netmark.outcomes.base import ALL_CLASSES
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from tests.support.topology import ArrayTopology

GENE_COUNT = 300
PLANTED_GENES = np.arange(100, 106)
PLANTED_SIGNS = np.array([1, -1, 1, -1, -1, 1])


@pytest.fixture(scope="module")
def graph():
    graph = nx.gnm_random_graph(GENE_COUNT, 450, seed=0)
    nx.add_path(graph, PLANTED_GENES.tolist())
    return graph


@pytest.fixture(scope="module")
def topology(graph):
    return ArrayTopology(nx.to_pandas_edgelist(graph), range(GENE_COUNT))


@pytest.fixture(scope="module")
def distances(graph):
    return nx.floyd_warshall_numpy(graph, range(GENE_COUNT))


def simulate_cohort(class_count=2, sample_count=90, seed=0):
    """Return z with three latent factors, and labels; the last class shifts the planted genes."""
    rng = np.random.default_rng(seed)
    labels = np.arange(sample_count) % class_count
    x = rng.normal(size=(GENE_COUNT, sample_count))
    x += 0.3 * rng.normal(size=(GENE_COUNT, 3)) @ rng.normal(size=(3, sample_count))
    x[PLANTED_GENES] += 1.5 * np.outer(PLANTED_SIGNS, labels == labels.max())
    return stats.zscore(x, axis=1, ddof=1), labels


def create_outcome(labels):
    outcome = CategoricalOutcome(labels, tuple("abc"[: labels.max() + 1]))
    return outcome, Design.from_factors(len(labels))


def prepare_search(method, z, topology):
    return method.prepare_search(z, method.fetch_neighborhoods(topology))


def run_search(method, z, labels, topology):
    return method.search(prepare_search(method, z, topology), *create_outcome(labels), 0)


def fit_weights(method, z, labels, modules):
    return method.fit_weights(z, *create_outcome(labels), modules)


def run_reference_search(method, z, is_case, distances):
    """Yield the members and the score of each module, by the definition in the documentation."""
    u, s, vt = np.linalg.svd(z, full_matrices=False)
    eigenvalues = s**2 / len(z)
    denoised_z = u * s * eigenvalues / (eigenvalues + 2) ** 1.5 @ vt
    covariances = denoised_z @ (is_case - is_case.mean())
    r = np.corrcoef(z) * (distances == 1)
    evidence = covariances + r @ covariances / (1 + abs(r).sum(axis=1))
    t = stats.ttest_ind(z[:, is_case], z[:, ~is_case], axis=1).statistic * np.sign(evidence)
    unassigned = sorted(range(len(z)), key=lambda gene: -abs(evidence[gene]))
    for _ in range(method.modules):
        module = [unassigned.pop(0)]
        while len(module) < method.max_size:
            is_eligible = abs(evidence) >= abs(evidence[module[0]]) / 2
            is_eligible &= distances[:, module].min(axis=1) <= (method.hops or np.inf)
            candidates = [gene for gene in unassigned if is_eligible[gene]]
            if not candidates:
                break
            module.append(candidates[0])
            unassigned.remove(candidates[0])
        yield module, t[module].sum() / np.sqrt(len(module))


@pytest.mark.parametrize("hops", [1, 2, None])
@pytest.mark.parametrize("class_count", [2, 3])
def test_search_matches_reference(topology, distances, hops, class_count):
    method = Signed(hops=hops, max_size=7, modules=20)
    z, labels = simulate_cohort(class_count)
    modules = run_search(method, z, labels, topology)
    case_labels = {ALL_CLASSES: 1} if class_count == 2 else {0: 0, 1: 1, 2: 2}
    assert len(modules) == 20 * len(case_labels)
    for target, label in case_labels.items():
        indices = np.flatnonzero(modules.target == target)
        expected = run_reference_search(method, z, labels == label, distances)
        members, scores = zip(*expected, strict=True)
        assert [modules.get_members(index).tolist() for index in indices] == list(members)
        np.testing.assert_allclose(modules.score[indices], scores)


@pytest.mark.parametrize("class_count", [2, 3])
def test_planted_module_outscores_label_permutations(topology, class_count):
    method = Signed()
    z, labels = simulate_cohort(class_count)
    modules = run_search(method, z, labels, topology)
    best = modules.select_indices(modules.score.argmax()[None])
    assert sorted(best.members) == list(PLANTED_GENES)
    assert best.target == (ALL_CLASSES if class_count == 2 else 2)
    signs = np.sign(fit_weights(method, z, labels, best)[:, 1])
    np.testing.assert_array_equal(signs[best.members.argsort()], PLANTED_SIGNS)
    prepared = prepare_search(method, z, topology)
    rng = np.random.default_rng(1)
    for _ in range(50):
        null_modules = method.search(prepared, *create_outcome(rng.permutation(labels)), 0)
        assert null_modules.score.max() < best.score


def test_prepare_permuted_rows_matches_prepare_search(topology):
    method = Signed()
    z, labels = simulate_cohort()
    rows = np.random.default_rng(0).permutation(GENE_COUNT)
    permuted_z = z[rows]
    prepared = method.prepare_permuted_rows(
        permuted_z, method.fetch_neighborhoods(topology), prepare_search(method, z, topology)
    )
    actual = method.search(prepared, *create_outcome(labels), 0)
    expected = run_search(method, permuted_z, labels, topology)
    np.testing.assert_array_equal(actual.members, expected.members)
    np.testing.assert_allclose(actual.score, expected.score)


def test_activity_separates_independent_samples(topology):
    method = Signed(modules=1)
    z, labels = simulate_cohort()
    test_z, test_labels = simulate_cohort(seed=1)
    modules = run_search(method, z, labels, topology)
    weights = fit_weights(method, z, labels, modules)
    [activity] = compute_activities(test_z, modules.members, modules.offsets, weights)
    assert np.mean(activity[test_labels == 1, None] > activity[test_labels == 0]) > 0.95


def test_weights_match_ridge_regression(topology):
    method = Signed(modules=5)
    z, labels = simulate_cohort(3)
    modules = run_search(method, z, labels, topology)
    weights = fit_weights(method, z, labels, modules)
    assert not weights[:, [0, 2]].any()
    for target in range(3):
        target_modules = modules.select_indices(np.flatnonzero(modules.target == target))
        x = z[target_modules.members]
        slopes = np.linalg.solve(x @ x.T + 5 * len(x) * np.eye(len(x)), x @ (labels == target))
        parts = np.split(slopes, target_modules.offsets[1:-1])
        expected = np.concatenate([part / np.linalg.norm(part) for part in parts])
        actual = weights[np.repeat(modules.target == target, modules.sizes), 1]
        np.testing.assert_allclose(actual, expected)


def test_swapped_labels_negate_only_the_weights(topology):
    method = Signed()
    z, labels = simulate_cohort()
    modules = run_search(method, z, labels, topology)
    swapped = run_search(method, z, 1 - labels, topology)
    np.testing.assert_array_equal(modules.members, swapped.members)
    np.testing.assert_allclose(modules.score, swapped.score)
    np.testing.assert_allclose(
        fit_weights(method, z, labels, modules), -fit_weights(method, z, 1 - labels, modules)
    )


def test_constant_genes_perfect_separation_and_no_edges():
    method = Signed(modules=10**30)
    z, labels = simulate_cohort(sample_count=4)
    z = np.vstack([z[:3], np.zeros((2, 4)), stats.zscore(labels, ddof=1)])
    topology = ArrayTopology(pd.DataFrame({"a": [6], "b": [7]}), range(6))
    modules = run_search(method, z, labels, topology)
    assert sorted(modules.members) == list(range(6))
    assert len(modules) == 6
    assert modules.get_members(modules.score.argmax()) == [5]
    weights = fit_weights(method, z, labels, modules)
    assert np.isfinite([*modules.score, *modules.f_statistic, *weights.flat]).all()
