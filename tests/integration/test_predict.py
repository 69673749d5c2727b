"""`predict`."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from netmark import DataError
from netmark.methods.registry import create_method
from netmark.model.search import SubnetworkSearch
from netmark.options import SearchOptions
from netmark.statistics.cross_validation import ModelComparison
from tests.support import simulated
from tests.support.real_data import read_search_inputs

NEW_EXPRESSION, NEW_SAMPLES = simulated.create_cohort(seed=3, prefix="V")


def compute_accuracy(rows, samples):
    return np.mean([row["class"] == samples["kind"][row["sample"]] for row in rows])


@pytest.mark.parametrize("scale", ["training", "cohort"])
def test_new_samples_are_classified(cli, store, simulated_run, unique_name, scale):
    store.load_cohort(NEW_EXPRESSION, unique_name)
    prediction = cli.get_json("predict", "sim-run", "--cohort", unique_name, "--scale", scale)
    assert compute_accuracy(prediction["predictions"], NEW_SAMPLES) > 0.7


def test_training_scale_is_independent_of_other_samples(store, simulated_run, unique_name):
    store.load_cohort(NEW_EXPRESSION, unique_name)
    expected = store.predict("sim-run", unique_name, "training").predictions[0]
    store.load_cohort(NEW_EXPRESSION.iloc[:, :2], unique_name, replace=True)
    actual = store.predict("sim-run", unique_name, "training").predictions[0]
    assert actual["probabilities"] == pytest.approx(expected["probabilities"])


@pytest.mark.parametrize(
    ("expression", "scale", "alternative"),
    [
        (NEW_EXPRESSION.iloc[:, :2], "cohort", "training"),
        (NEW_EXPRESSION - 8, "training", "cohort"),
    ],
    ids=["few-samples", "shifted-values"],
)
def test_unsuitable_scale_is_refused(
    store, simulated_run, unique_name, expression, scale, alternative
):
    store.load_cohort(expression, unique_name)
    with pytest.raises(DataError, match=f"`scale='{alternative}'`"):
        store.predict("sim-run", unique_name, scale)


def test_prediction_options_are_returned_and_shown(cli, simulated_run):
    arguments = ("predict", "sim-run", "--cohort=sim-2", "--scale=training", "--where=kind=a")
    prediction = cli.get_json(*arguments)
    assert (prediction["scale"], prediction["where"]) == ("training", ["kind=a"])
    assert len(prediction["predictions"]) == 30
    output = cli.get_text(*arguments)
    assert "scale training" in output
    assert "kind=a" in output


@pytest.mark.parametrize(
    ("shift", "min_confidence", "max_confidence"), [(0, 0.5, 0.6), (0.6, 0.6, 0.8), (2, 0.9, 1)]
)
def test_probabilities_are_calibrated(store, discover_in, shift, min_confidence, max_confidence):
    expression, samples = simulated.create_cohort(sample_count=1200, shift=shift)
    run = discover_in(expression.iloc[:, :200], samples, method="signed")
    cohort = store.load_cohort(expression.iloc[:, 200:], f"{run.cohort}-new").name
    rows = store.predict(run.run, cohort, "training").predictions
    confidence = np.mean([row["probabilities"][row["class"]] for row in rows])
    assert min_confidence <= confidence <= max_confidence
    assert confidence == pytest.approx(compute_accuracy(rows, samples), abs=0.06)
    assert store.predict(run.run, cohort, "training").predictions == rows


def fit_in_memory(store, run, feature_count):
    """Return the model that a fold would fit to the whole cohort of `run`."""
    method = create_method(run.method, run.parameters)
    dataset, topology, *_ = read_search_inputs(store, run.cohort, run.label, run.network)
    options = SearchOptions(top=None)
    search = SubnetworkSearch(
        method, options, dataset.gene_ids, method.fetch_neighborhoods(topology)
    )
    comparison = ModelComparison({"nested": search}, feature_count, "shrunk", 0, False)
    return comparison.fit_models(dataset)["nested"]


@pytest.fixture(scope="module")
def large_run(store, simulated_inputs):
    """It has more modules than its model uses, and `signed` fits their weights jointly."""
    options = {"modules": 200, "max_size": 2, "top": "all", "permutations": 0}
    run = store.discover(**simulated_inputs, method="signed", **options)
    assert len(run.subnetworks) > 55
    return run


def test_prediction_uses_weights_of_fitted_model(store, large_run):
    model = fit_in_memory(store, large_run, 50)
    new = read_search_inputs(store, "sim-2", "kind", "sim-net").dataset
    expected = model.predict_standardized(new.z, new.gene_ids)[:, 1]
    rows = store.predict(large_run.run, "sim-2", "cohort").predictions
    actual = np.array([row["probabilities"]["b"] for row in rows])
    slopes = logit(actual) / logit(expected)  # calibration scales all log-odds by one slope
    np.testing.assert_allclose(slopes, np.median(slopes), rtol=1e-4)


@pytest.mark.parametrize("feature_count", [5, 50])
def test_frozen_evaluation_refits_weights_of_used_modules(store, large_run, feature_count):
    model = fit_in_memory(store, large_run, feature_count)
    new = read_search_inputs(store, "sim-2", "kind", "sim-net").dataset
    scores = model.predict_standardized(new.z, new.gene_ids)[:, 1]
    evaluation = store.evaluate(large_run.run, on="sim-2", features=feature_count)
    assert evaluation.auc == pytest.approx(roc_auc_score(new.outcome.labels, scores))


def test_prediction_neither_searches_nor_writes(monkeypatch, store, untested_run):
    monkeypatch.delattr(SubnetworkSearch, "create_task")
    query = "MATCH (node) RETURN count(node) AS node_count"
    node_counts = store.query(query)
    notes = store.predict(untested_run.run, "sim-2", "training").notes
    assert not any("not calibrated" in note for note in notes)
    assert store.query(query) == node_counts
