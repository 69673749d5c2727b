"""P-values of the permutation tests, and their error rates on simulated cohorts."""

import copy
import itertools

import numpy as np
import pytest

from netmark.data.preprocessing import center_batches
from netmark.execution.executor import Executor
from netmark.kernels.arrays import compute_offsets
from netmark.methods.registry import METHODS
from netmark.methods.subnetworks import SubnetworkSet
from netmark.options import SearchOptions
from netmark.outcomes.design import Design
from netmark.statistics import permutation_tests
from netmark.statistics.permutation_tests import NullDistribution, PermutationResult
from tests.support import simulated
from tests.support.datasets import (
    create_dataset,
    create_outcome,
    create_search,
    search_and_test,
    simulate_dataset,
)

Status = permutation_tests.TestStatus  # under its own name, pytest would collect it

DESIGNS = ("independent", "grouped", "batched")
NULL_COHORT_COUNT = 16
NULL_PERMUTATION_COUNT = 3  # so that a valid p-value is uniform on 1/4, 2/4, 3/4 and 1


@pytest.fixture
def null_distribution(monkeypatch):
    monkeypatch.setattr(permutation_tests, "MIN_NULL_COUNT", 3)
    offsets = compute_offsets(np.array([1, 2, 3]))
    scores = np.array([0.5, 0.3, 0.3])
    null = NullDistribution(
        SubnetworkSet.from_target(np.arange(6), offsets, 0, 1, scores, np.array([5.0, 2, 1]))
    )
    for sizes, null_scores, best_sort_keys in (
        ([1, 1, 2, 2], [0.5, 0.1, 0.3, 0.2], (0.5e9, 4)),
        ([1, 2, 9], [0.2, 0.1, 0.3], (0.3e9, 1.5)),
    ):
        null.add_result(PermutationResult(np.array(sizes), np.array(null_scores), best_sort_keys))
    return null


def test_pointwise_p_pools_rare_sizes(null_distribution):
    """Size 3 has no null subnetwork, so it is pooled with sizes 2 and 9."""
    assert null_distribution.compute_pointwise_p() == pytest.approx([2 / 4, 2 / 4, 3 / 5])


def test_family_wise_p_breaks_ties_by_f(null_distribution):
    assert null_distribution.compute_family_wise_p() == pytest.approx([1 / 3, 2 / 3, 3 / 3])


@pytest.mark.parametrize(
    ("sample_count", "permutation_count", "status", "min_p"),
    [
        (60, 0, Status.SKIPPED, 1),
        (60, 10, Status.TOO_FEW_PERMUTATIONS, 1 / 11),
        (60, 19, Status.TESTED, 1 / 20),
        (6, 19, Status.TOO_FEW_ASSIGNMENTS, 2 / 20),
    ],
)
def test_significance_needs_attainable_level(sample_count, permutation_count, status, min_p):
    search = create_search("greedy", permutations=permutation_count)
    result = search_and_test(search, simulate_dataset(sample_count=sample_count))
    assert result.status is status
    assert result.min_p == pytest.approx(min_p)
    assert ("significant" in result.subnetworks.attributes) == (status is Status.TESTED)


@pytest.mark.parametrize("seed", [0, 7])
def test_four_against_four_gives_exact_p_for_any_seed(seed):
    dataset = simulate_dataset(sample_count=8, shift=6)
    search = create_search("signed", seed=seed)
    task = search.create_task(dataset)
    best_scores = []
    for cases in itertools.combinations(range(8), 4):
        outcome = create_outcome(np.isin(range(8), cases).astype(int))
        best_scores.append(copy.replace(task, outcome=outcome).find_candidates().score.max())
    result = search_and_test(search, dataset)
    expected = (np.array(best_scores) >= result.subnetworks.score[:, None] - 1e-7).mean(axis=1)
    assert result.is_exact
    assert result.subnetworks.attributes["p_adjusted"] == pytest.approx(expected)
    assert expected[0] == 2 / 70


def simulate_null_dataset(design_name, seed):
    """Return a cohort whose labels are independent of expression, given group and batch."""
    rng = np.random.default_rng([seed, 1])
    indices = np.arange(48)
    parities = indices % 2
    values = simulated.create_cohort(seed, len(indices), shift=0)[0].to_numpy()
    if design_name == "grouped":  # three similar samples of each patient
        patients = indices // 3
        values = values[:, patients] + rng.normal(0, 0.3, values.shape)
        return create_dataset(values, parities[patients], groups=patients)
    if design_name == "batched":  # 5 of 6 labels equal the batch, which shifts and scales genes
        values = values * (1 + 0.5 * parities) + parities * rng.normal(size=(len(values), 1))
        center_batches(values, parities)
        return create_dataset(values, parities ^ (indices < 8), batches=parities)
    return create_dataset(values, parities)


def compute_minimum_p_values(method_name, datasets):
    search = create_search(method_name)
    p_values = []
    for seed, dataset in enumerate(datasets):
        options = SearchOptions(permutations=NULL_PERMUTATION_COUNT, seed=seed)
        result = search_and_test(copy.replace(search, options=options), dataset)
        p_values.append(result.subnetworks.attributes["p_adjusted"].min(initial=1))
    return np.array(p_values)


@pytest.fixture(scope="module")
def null_p_values():
    """The smallest family-wise p-value of each null cohort, by method and design."""
    p_values = {}
    for index, key in enumerate(itertools.product(METHODS, DESIGNS)):
        method_name, design_name = key
        seeds = range(index * NULL_COHORT_COUNT, (index + 1) * NULL_COHORT_COUNT)
        datasets = [simulate_null_dataset(design_name, seed) for seed in seeds]
        p_values[key] = compute_minimum_p_values(method_name, datasets)
    return p_values


def assert_uniform(p_values):
    """Allow three standard errors below the mean of a valid p-value."""
    support = np.arange(1, NULL_PERMUTATION_COUNT + 2) / (NULL_PERMUTATION_COUNT + 1)
    assert p_values.mean() > support.mean() - 3 * support.std() / np.sqrt(len(p_values))


@pytest.mark.parametrize("design_name", DESIGNS)
@pytest.mark.parametrize("method_name", METHODS)
def test_null_p_values_are_uniform(null_p_values, method_name, design_name):
    assert_uniform(null_p_values[method_name, design_name])


def test_pooled_null_p_values_are_uniform(null_p_values):
    assert_uniform(np.concatenate(list(null_p_values.values())))


def test_uniformity_check_detects_ignored_groups():
    datasets = [simulate_null_dataset("grouped", seed) for seed in range(NULL_COHORT_COUNT)]
    datasets = [copy.replace(item, design=Design.from_factors(48)) for item in datasets]
    with pytest.raises(AssertionError):
        assert_uniform(compute_minimum_p_values("greedy", datasets))


@pytest.mark.parametrize("method_name", ["active", "greedy"])
@pytest.mark.parametrize("shift", [0, 1.5])
def test_early_stop_keeps_all_verdicts(method_name, shift):
    search = create_search(method_name, permutations=59, sequential=True)
    dataset = simulate_dataset(shift=shift)
    sequential = search_and_test(search, dataset, jobs=2)
    assert sequential.best_null_scores == search_and_test(search, dataset).best_null_scores
    complete = search_and_test(create_search(method_name, permutations=59), dataset)
    for null, flag in (("labels", "significant"), ("rows", "network_specific")):
        flags = complete.subnetworks.attributes[flag]
        scores = sequential.best_null_scores[null]
        np.testing.assert_array_equal(sequential.subnetworks.attributes[flag], flags)
        assert scores == complete.best_null_scores[null][: len(scores)]
        assert (len(scores) == 59) == flags.any()


def test_sequential_p_is_valid_at_every_level():
    """Over all ranks and some orders of the observed score among 39 null scores."""
    rng = np.random.default_rng(0)
    plan = permutation_tests.SamplingPlan(Executor(), "", batch_size=39, may_stop=True)
    p_values = []
    for observed_score in np.repeat(np.arange(1.0, 41), 10):
        observed = SubnetworkSet.from_target(
            np.arange(1), np.arange(2), 0, 1, np.array([observed_score]), np.zeros(1)
        )
        null = NullDistribution(observed)
        scores = rng.permutation(np.setdiff1d(np.arange(1.0, 41), observed_score))
        results = [
            permutation_tests.summarize_candidates(copy.replace(observed, score=score[None]))
            for score in scores
        ]
        null.sample_permutations(lambda _, batch: list(batch), None, results, plan)
        p_values.append(null.compute_family_wise_p()[0])
    assert np.mean(np.array(p_values) <= 0.05) == 0.05
    for level in (0.025, 0.1, 0.2, 0.5):
        assert np.mean(np.array(p_values) <= level) <= level + 0.01
