"""Classifiers and their metrics, against scikit-learn."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from netmark.errors import SampleSizeError
from netmark.outcomes.base import HeldOutPredictions
from netmark.outcomes.classifiers import Classifier
from netmark.outcomes.design import Design
from tests.support.datasets import create_outcome


def fit_classifier(name, features, labels):
    return Classifier.fit(name, features, labels, Design.from_factors(len(labels)), 0)


def compute_metrics(labels, batches=None, **probabilities):
    """Score models of one fold; the model `nested` is the reference."""
    values = {name: array[None] for name, array in probabilities.items()}
    predictions = HeldOutPredictions(values, np.zeros((1, len(labels)), int))
    design = Design.from_factors(len(labels), batches=batches)
    return create_outcome(labels).compute_metrics(predictions, design, "nested", 0)


@pytest.mark.parametrize(
    ("name", "estimator"), [("bayes", GaussianNB()), ("lda", LinearDiscriminantAnalysis())]
)
def test_serialized_classifier_matches_scikit_learn(name, estimator):
    labels = np.arange(60) % 3
    features = np.random.default_rng(0).normal(size=(4, 60)) * (1 + labels) + labels
    document = json.dumps(fit_classifier(name, features, labels).to_json())
    actual = Classifier.from_json(json.loads(document)).predict(features)
    expected = estimator.fit(features.T, labels).predict_proba(features.T)
    assert actual == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("class_sizes", [(15, 45), (10, 30, 30)])
def test_shrunk_classifier_has_fixed_penalty_and_balanced_classes(class_sizes):
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    features = np.random.default_rng(0).normal(size=(20, len(labels))) + labels
    features = stats.zscore(features, axis=1, ddof=1)
    estimator = LogisticRegression(alpha=10 * 20, class_weight="balanced").fit(features.T, labels)
    actual = fit_classifier("shrunk", features, labels).predict(features)
    np.testing.assert_allclose(actual, estimator.predict_proba(features.T), atol=1e-4)


def test_constant_features_give_uniform_probabilities():
    features = np.ones((2, 12))
    assert (fit_classifier("logistic", features, np.arange(12) % 2).predict(features) == 0.5).all()


def test_metrics_match_scikit_learn():
    labels = np.arange(90) % 3
    probabilities = np.random.default_rng(0).dirichlet([1, 1, 1], 90) + 0.2 * np.eye(3)[labels]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    expected = {
        "auc": metrics.roc_auc_score(labels, probabilities, multi_class="ovr"),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "weighted_precision": metrics.precision_score(labels, predicted, average="weighted"),
        "weighted_recall": metrics.recall_score(labels, predicted, average="weighted"),
    }
    actual = compute_metrics(labels, nested=probabilities)["nested"]
    assert {name: actual[name] for name in expected} == pytest.approx(expected)
    assert actual["contingency"] == metrics.confusion_matrix(labels, predicted).tolist()


def test_perfect_auc_of_few_samples_has_wide_interval():
    labels = np.arange(10) % 2
    actual = compute_metrics(labels, nested=np.eye(2)[labels])["nested"]
    assert actual["auc"] == 1
    assert actual["auc_interval"][0] < 0.5


def test_difference_interval_is_paired():
    probabilities = np.random.default_rng(0).dirichlet([1, 1], 40)
    actual = compute_metrics(np.arange(40) % 2, nested=probabilities, ridge=probabilities)
    assert actual["ridge"]["difference_interval"] == [0, 0]


def test_predicting_the_batch_scores_chance():
    batches = np.arange(100) % 2
    labels = batches ^ (np.arange(100) < 20)
    actual = compute_metrics(labels, batches, nested=np.eye(2)[batches])
    assert actual["nested"]["auc"] == pytest.approx(0.5)
    assert actual["nested"]["balanced_accuracy"] == pytest.approx(0.8)
    assert actual["chance"]["balanced_accuracy"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("labels", "factors"),
    [
        pytest.param(np.arange(8) % 2, {}, id="few-samples"),
        pytest.param(np.arange(24) // 12, {"groups": np.arange(24) // 3}, id="few-groups"),
        pytest.param(np.arange(30) % 3, {"batches": np.arange(30) % 3 // 2}, id="confounded"),
    ],
)
def test_unevaluable_design_is_refused(labels, factors):
    with pytest.raises(SampleSizeError):
        create_outcome(labels).check_evaluable(Design.from_factors(len(labels), **factors))
