"""Classifiers as plain coefficients. All assume equal class priors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax
lazy from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
lazy from sklearn.naive_bayes import GaussianNB

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scaling import Standardizer
from netmark.options import ClassifierName
from netmark.outcomes.design import Design
from netmark.outcomes.resampling import Split, count_groups, split_samples
from netmark.outcomes.ridge import INNER_FOLD_COUNT, LOG_LOSS, Basis, RidgeProblem
from netmark.results import JsonObject

PENALTY_GRID = np.logspace(2, -3, 6)  # scikit-learn's alpha, per feature
SHRUNK_PENALTY = 10  # per feature


class Coefficients(NamedTuple):
    quadratic: FloatArray  # classes x features
    linear: FloatArray  # classes x features
    bias: FloatArray


@dataclass(frozen=True, eq=False)
class Classifier:
    """A class's log-odds are quadratic . z^2 + linear . z + bias, for standardized features z."""

    mean: FloatArray
    sd: FloatArray
    quadratic: FloatArray
    linear: FloatArray
    bias: FloatArray

    @classmethod
    def fit(
        cls, name: ClassifierName, features: FloatArray, labels: IntArray, design: Design, seed: int
    ) -> Self:
        """Fit to features x samples. If no feature varies, all classes are equally probable."""
        standardizer = Standardizer.fit(features)
        class_count = labels.max() + 1
        quadratic, linear = np.zeros((2, class_count, len(features)))
        bias: FloatArray = np.zeros(class_count)
        is_variable = standardizer.sd > 0
        if is_variable.any():
            z = features if is_variable.all() else features[is_variable]
            scaling = standardizer.select_rows(np.flatnonzero(is_variable))
            if not np.allclose(scaling, [[0], [1]], rtol=0, atol=1e-9):  # genes need no copy
                z = scaling.transform(z)
            coefficients = _FIT_FUNCTIONS[name](z.T, labels, design, seed)
            quadratic[:, is_variable] = coefficients.quadratic
            linear[:, is_variable] = coefficients.linear
            bias = coefficients.bias
        return cls(standardizer.mean, standardizer.sd, quadratic, linear, bias)

    def predict(self, features: FloatArray) -> FloatArray:
        """Return the probabilities, as samples x classes."""
        z = Standardizer(self.mean, self.sd).transform(features)
        return np.asarray(softmax((self.quadratic @ z**2 + self.linear @ z).T + self.bias, axis=1))

    def to_json(self) -> JsonObject:
        return {name: values.tolist() for name, values in vars(self).items()}

    @classmethod
    def from_json(cls, document: JsonObject) -> Self:
        return cls(**{name: np.array(values, float) for name, values in document.items()})


def _fit_logistic(z: FloatArray, labels: IntArray, design: Design, seed: int) -> Coefficients:
    """Fit ridge logistic regression with the penalty that predicts best in inner folds."""
    splits = []
    if count_groups(labels, design).min() >= INNER_FOLD_COUNT:
        splits = split_samples(labels, design, INNER_FOLD_COUNT, np.random.default_rng(seed))
    splits = [item for item in splits if np.isin(labels, labels[item.training_indices]).all()]
    return _fit_ridge(z, labels, PENALTY_GRID, splits)


def _fit_shrunk(z: FloatArray, labels: IntArray, design: Design, seed: int) -> Coefficients:
    """Fit ridge logistic regression with a fixed, strong penalty.

    Subnetworks were selected on the samples that inner folds hold out, so tuning would select too
    weak a penalty. The probabilities stay close to uniform until they are calibrated.
    """
    return _fit_ridge(z, labels, np.array([SHRUNK_PENALTY]), [])


def _fit_ridge(
    z: FloatArray, labels: IntArray, penalties_per_feature: FloatArray, splits: list[Split]
) -> Coefficients:
    """Fit scikit-learn's `LogisticRegression(class_weight="balanced")`."""
    class_count = labels.max() + 1

    def compute_weights(indices: IntArray) -> FloatArray:
        class_weights: FloatArray = len(indices) / class_count / np.bincount(labels[indices])
        return class_weights[labels[indices]]

    targets = np.eye(class_count)[:, labels]
    problem = RidgeProblem(Basis.from_features(z.T), targets, LOG_LOSS, compute_weights)
    # Two classes have one coefficient there, which is split here into two halves.
    penalties = penalties_per_feature * z.shape[1] * (2 if class_count == 2 else 1)
    linear, bias = problem.fit(problem.select_penalty(penalties, splits))
    return Coefficients(np.zeros_like(linear), linear, bias)


def _fit_lda(z: FloatArray, labels: IntArray, design: Design, seed: int) -> Coefficients:
    """Fit linear discriminant analysis, as in Khunlertgit and Yoon 2016."""
    class_count = labels.max() + 1
    analysis = LinearDiscriminantAnalysis(priors=[1 / class_count] * class_count)
    analysis.fit(z, labels)
    linear = analysis.coef_
    bias = analysis.intercept_
    if class_count == 2:  # scikit-learn has coefficients for the second class only
        linear = np.vstack([0 * linear, linear])
        bias = np.append(0, bias)
    return Coefficients(np.zeros_like(linear), linear, bias)


def _fit_bayes(z: FloatArray, labels: IntArray, design: Design, seed: int) -> Coefficients:
    """Fit Gaussian naive Bayes, as in Erten et al. 2012."""
    estimator = GaussianNB().fit(z, labels)
    mean = estimator.theta_
    variance = estimator.var_
    bias = -0.5 * (mean**2 / variance + np.log(variance)).sum(axis=1)
    return Coefficients(-0.5 / variance, mean / variance, bias)


_FIT_FUNCTIONS: dict[str, Callable[[FloatArray, IntArray, Design, int], Coefficients]] = {
    "logistic": _fit_logistic,
    "shrunk": _fit_shrunk,
    "lda": _fit_lda,
    "bayes": _fit_bayes,
}
