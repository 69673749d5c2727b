"""Nested folds and calibration."""

import numpy as np
import pytest
from scipy.special import softmax

from netmark.execution.executor import Executor
from netmark.methods.registry import METHODS
from netmark.outcomes.calibration import calibrate_probabilities, fit_slope
from netmark.outcomes.resampling import split_samples
from netmark.statistics import cross_validation
from netmark.statistics.cross_validation import ModelComparison
from tests.support.datasets import create_dataset, create_search, simulate_dataset


@pytest.mark.parametrize("method_name", METHODS)
def test_held_out_samples_do_not_affect_fitted_models(method_name, monkeypatch):
    """Corrupt all but one test sample of a fold; the predictions of that one must not change."""
    dataset = simulate_dataset()
    labels = dataset.outcome.labels
    split = split_samples(labels, dataset.design, 5, np.random.default_rng(0))[0]
    monkeypatch.setattr(cross_validation, "split_samples", lambda *_: [split])
    intact_index, *corrupted_indices = split.test_indices
    corrupted_values = dataset.expression.copy()
    corrupted_values[:, corrupted_indices] = 99
    corrupted_labels = labels.copy()
    corrupted_labels[split.test_indices] ^= 1
    comparison = ModelComparison({"nested": create_search(method_name)}, 5, "logistic", 0)
    expected, actual = (
        comparison.cross_validate(item, 5, 1, Executor()).values
        for item in (dataset, create_dataset(corrupted_values, corrupted_labels))
    )
    assert actual.keys() == {"nested", "top_genes", "ridge"}
    for name, probabilities in actual.items():
        np.testing.assert_array_equal(
            probabilities[0, intact_index], expected[name][0, intact_index]
        )


def test_predictions_do_not_depend_on_jobs():
    sources = {"nested": create_search("signed")}
    comparison = ModelComparison(sources, 5, "shrunk", 0, has_baselines=False)
    serial = comparison.cross_validate(simulate_dataset(), 3, 2, Executor(1))
    parallel = comparison.cross_validate(simulate_dataset(), 3, 2, Executor(2))
    np.testing.assert_equal(parallel, serial)
    assert not np.array_equal(*serial.folds)


def test_top_genes_baseline_has_as_many_genes_as_subnetworks():
    comparison = ModelComparison({"nested": create_search("greedy")}, 2, "shrunk", 0)
    models = comparison.fit_models(simulate_dataset())
    assert len(models["top_genes"].gene_ids) == len(models["nested"].gene_ids)
    assert len(models["ridge"].gene_ids) == 120


def test_absent_member_contributes_zero():
    dataset = simulate_dataset()
    sources = {"nested": create_search("greedy")}
    comparison = ModelComparison(sources, 2, "shrunk", 0, has_baselines=False)
    features = comparison.fit_models(dataset)["nested"].features
    is_present = dataset.gene_ids != features.member_ids[0]
    actual = features.compute_values(dataset.z[is_present], dataset.gene_ids[is_present])
    expected = features.compute_values(dataset.z * is_present[:, None], dataset.gene_ids)
    np.testing.assert_allclose(actual, expected)


@pytest.mark.parametrize("slope", [0.2, 5])
def test_calibration_recovers_slope(slope):
    labels = np.arange(4000) % 2
    log_odds = np.random.default_rng(0).normal(size=(4000, 2)) + np.eye(2)[labels]  # exact
    probabilities = softmax(log_odds / slope, axis=1)
    assert fit_slope(probabilities, labels) == pytest.approx(slope, rel=0.1)
    calibrated = calibrate_probabilities(probabilities, slope)
    np.testing.assert_allclose(calibrated, softmax(log_odds, axis=1))


def test_calibration_slope_is_zero_below_chance():
    labels = np.arange(20) % 2
    assert fit_slope(0.8 - 0.6 * np.eye(2)[labels], labels) == 0


def test_calibration_limits_confidence_of_few_samples():
    labels = np.arange(10) % 2
    probabilities = 0.4 + 0.2 * np.eye(2)[labels]
    calibrated = calibrate_probabilities(probabilities, fit_slope(probabilities, labels))
    assert calibrated.max() == pytest.approx(6 / 7, abs=1e-3)
