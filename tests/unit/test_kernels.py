"""Bitsets, test statistics and message passing against libraries, and the kernel cache."""

import importlib.util

import numba
import numpy as np
import pytest
import scipy.sparse as sp
from scipy import stats
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import mutual_info_score

from netmark.kernels import bitsets, jit, propagation
from netmark.kernels.information import compute_mutual_information
from netmark.kernels.scores import compute_f_statistic, compute_welch_t


@pytest.mark.parametrize("item_count", [1, 64, 130])
def test_neighborhood_sets_match_matrix_powers(item_count):
    is_edge = np.random.default_rng(0).random((item_count, item_count)) < 0.02
    adjacency = sp.csr_array(is_edge)
    expected = is_edge | np.eye(item_count, dtype=bool)
    sets = bitsets.create_neighborhood_sets(item_count, map(np.flatnonzero, is_edge))
    np.testing.assert_array_equal(sets, bitsets.pack_bits(expected))
    expanded = bitsets.expand_neighborhoods(sets, adjacency.indptr, adjacency.indices)
    np.testing.assert_array_equal(bitsets.unpack_bits(expanded, item_count), expected @ expected)
    descending = np.arange(item_count)[::-1].copy()
    assert bitsets.find_first_item(sets, 0, descending) == np.flatnonzero(expected[0])[-1]
    assert bitsets.find_first_item(sets, 0, np.flatnonzero(~expected[0])) == -1


@pytest.mark.parametrize("sample_count", [7, 64, 65, 300, 40_000])
def test_statistics_match_scipy_and_scikit_learn(sample_count):
    rng = np.random.default_rng(sample_count)
    x = rng.normal(size=(5, sample_count))
    labels = rng.permutation(sample_count) % 3
    x[0] += 3 * labels
    bin_count = int(np.log2(sample_count)) + 1
    bias = (bin_count - 1) / sample_count
    for row, information in zip(x, compute_mutual_information(x, labels), strict=True):
        margin = np.ptp(row) / (2 * (sample_count - 1))
        bins = np.digitize(row, np.linspace(row.min() - margin, row.max() + margin, bin_count + 1))
        assert information == pytest.approx(max(mutual_info_score(bins, labels) - bias, 0))
    anova = stats.f_oneway(*(x.T[labels == label] for label in range(3)))
    assert compute_f_statistic(x, labels) == pytest.approx(anova.statistic)
    welch = stats.ttest_ind(x.T[labels == 0], x.T[labels != 0], equal_var=False)
    assert compute_welch_t(x, labels == 0) == pytest.approx(welch.statistic)


def propagate_dense(similarity, preference, iteration_count):
    """Return each item's exemplar by equations 1 to 3 of Frey and Dueck (2007)."""
    is_diagonal = np.eye(len(similarity), dtype=bool)
    s = np.where(is_diagonal, preference, similarity)
    responsibility = np.zeros_like(s)
    availability = np.zeros_like(s)
    for _ in range(iteration_count):
        totals = availability + s
        second, first = np.sort(totals, axis=1)[:, -2:].T[:, :, None]
        responsibility += 0.1 * (s - np.where(totals == first, second, first) - responsibility)
        support = np.where(is_diagonal, responsibility, np.maximum(responsibility, 0))
        others = support.sum(axis=0) - support
        availability += 0.1 * (np.where(is_diagonal, others, np.minimum(others, 0)) - availability)
    exemplars = np.flatnonzero(np.diag(availability + responsibility) > 0)
    assignment = exemplars[s[:, exemplars].argmax(axis=1)]
    assignment[exemplars] = exemplars
    return assignment


@pytest.mark.parametrize("seed", range(5))
def test_propagation_matches_the_dense_algorithm(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(80, 3))
    similarity = -((points[:, None] - points) ** 2).sum(axis=2) + rng.normal(0, 0.1, (80, 80))
    np.fill_diagonal(similarity, 0)
    preference = np.quantile(similarity, 0.3)
    actual = propagation.propagate_affinities(sp.csr_array(similarity), preference, seed)
    # scikit-learn moves the exemplars afterwards, so only their number is comparable.
    model = AffinityPropagation(
        affinity="precomputed",
        preference=preference,
        damping=0.9,
        convergence_iter=100,
        max_iter=1000,
        random_state=0,
    ).fit(similarity)
    assert (actual.converged, actual.iteration_count) == (True, model.n_iter_)
    assert len(set(actual.exemplars)) == len(model.cluster_centers_indices_)
    expected = propagate_dense(similarity, preference, model.n_iter_)
    np.testing.assert_array_equal(actual.exemplars, expected)


def test_propagation_assigns_all_items_without_convergence(monkeypatch):
    monkeypatch.setattr(propagation, "MAX_ITERATIONS", 60)
    similarity = sp.csr_array(np.pad(1 - np.eye(4), (0, 1)))
    exemplars, converged, _ = propagation.propagate_affinities(similarity, -1.0, 0)
    assert not converged
    assert exemplars[4] == 4
    np.testing.assert_array_equal(exemplars[exemplars], exemplars)


def test_kernel_cache_invalidation(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    callee_file = tmp_path / "kernels" / "callee.py"
    callee_file.parent.mkdir()
    monkeypatch.setattr(jit, "__file__", str(callee_file))
    source_file = tmp_path / "example.py"
    source_file.write_text("def add_one(value): return value + 1")

    def is_cache_hit():
        jit._hash_sources.cache_clear()
        spec = importlib.util.spec_from_file_location("netmark", source_file)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        compiled = jit.kernel(module.add_one)
        assert compiled(1) == 2
        jit._hash_sources.cache_clear()
        return bool(compiled.stats.cache_hits)

    assert [is_cache_hit(), is_cache_hit()] == [False, True]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert [is_cache_hit(), is_cache_hit()] == [False, True]
    (tmp_path / "unrelated.py").write_text("CONSTANT = 1")
    assert is_cache_hit()
    callee_file.write_text("CONSTANT = 1")
    assert not is_cache_hit()
