"""The algorithms for more samples than MAX_EXACT_SIZE, against the exact ones."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge

from netmark.kernels.spectrum import MAX_EXACT_SIZE, Spectrum
from netmark.methods.association import AssociationModel
from netmark.outcomes import classifiers, linear_predictor
from netmark.outcomes.design import Design

SAMPLE_COUNT = MAX_EXACT_SIZE + 20
LABELS = np.arange(SAMPLE_COUNT) % 3
DESIGN = Design.from_factors(SAMPLE_COUNT)


@pytest.fixture(scope="module")
def z():
    """Simulated: five expression programs, and 30 genes that rise with the label."""
    rng = np.random.default_rng(0)
    programs = rng.normal(size=(1100, 5)) @ rng.normal(size=(5, SAMPLE_COUNT))
    x = rng.normal(size=programs.shape) + 0.5 * programs
    x[:30] += 0.5 * LABELS
    return stats.zscore(x, axis=1, ddof=1)


def test_spectrum_has_the_leading_eigenvalues_and_the_trace(z):
    spectrum = Spectrum.from_expression(z)
    expected = np.linalg.eigvalsh(z.T @ z / len(z))[::-1]
    assert len(spectrum.eigenvalues) < SAMPLE_COUNT
    assert spectrum.eigenvalues[:5] == pytest.approx(expected[:5])
    assert spectrum.sum_eigenvalues(1) == pytest.approx(expected.sum())


def test_filtered_z_scores_are_standard_normal_under_the_null(z):
    responses = np.random.default_rng(1).normal(size=(20, SAMPLE_COUNT))
    responses -= responses.mean(axis=1, keepdims=True)
    z_scores = AssociationModel.from_expression(z).compute_z_scores(responses, DESIGN)
    assert 0.85 < z_scores.std() < 1.05


@pytest.mark.parametrize("sample_count", [90, SAMPLE_COUNT])
def test_logistic_regression_equals_scikit_learn(monkeypatch, z, sample_count):
    monkeypatch.setattr(classifiers, "PENALTY_GRID", np.array([0.1]))
    features = stats.zscore(z[:, :sample_count], axis=1, ddof=1)
    labels = LABELS[:sample_count]
    design = Design.from_factors(sample_count)
    actual = classifiers.Classifier.fit("logistic", features, labels, design, 0)
    expected = LogisticRegression(alpha=0.1 * len(z), tol=1e-7, max_iter=1000).fit(
        features.T, labels
    )
    np.testing.assert_allclose(actual.predict(z), expected.predict_proba(z.T), atol=2e-3)


def test_ridge_regression_equals_scikit_learn(z):
    response = 1e-4 * (LABELS - LABELS.mean())
    actual = linear_predictor.LinearPredictor.fit("logistic", z, response, DESIGN).linear
    penalties = linear_predictor.PENALTY_GRID[3:7] * z.var(axis=1).sum()
    fits = Ridge(penalties).fit(z.T, np.tile(response, (4, 1)).T).coef_
    assert np.linalg.norm(fits - actual, axis=1).min() < 2e-3 * np.linalg.norm(actual)
