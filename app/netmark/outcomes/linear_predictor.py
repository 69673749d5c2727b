"""Ridge regression on a response: the predictor of survival and of traits."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netmark.kernels.arrays import FloatArray
from netmark.kernels.spectrum import MAX_EXACT_SIZE
from netmark.options import ClassifierName
from netmark.outcomes.design import Design
from netmark.outcomes.resampling import split_samples
from netmark.outcomes.ridge import INNER_FOLD_COUNT, SQUARED_LOSS, Basis, RidgeProblem
from netmark.results import JsonObject

# Penalties are in units of the summed variance of the features.
SHRUNK_PENALTY = 100.0
PENALTY_GRID = np.logspace(2, -3, 11)


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """A score of linear . features + bias, whose training median is 0.

    The features are not standardized: an activity of correlated members has more variance, and is
    rightly shrunk less.
    """

    linear: FloatArray
    bias: FloatArray

    @classmethod
    def fit(
        cls, name: ClassifierName, features: FloatArray, response: FloatArray, design: Design
    ) -> Self:
        """Use a fixed penalty for `shrunk`, and else the one with the least held-out error.

        The batches and covariates of `design` are unpenalized terms, which prediction leaves out.
        """
        is_centered = np.allclose(features @ design.compute_basis(), 0)  # genes need no copy
        centered = features if is_centered else design.residualize_rows(features)
        total_variance = float(np.vdot(centered, centered)) / len(response) or 1.0
        penalties = (
            np.array([SHRUNK_PENALTY]) if name == "shrunk" else PENALTY_GRID
        ) * total_variance
        fit_ridge = _fit_exactly if min(centered.shape) <= MAX_EXACT_SIZE else _fit_iteratively
        linear = fit_ridge(centered, response, design, penalties)
        return cls(linear, -np.median(linear @ features, keepdims=True))

    def predict(self, features: FloatArray) -> FloatArray:
        """Return the scores, as samples x 1."""
        return np.asarray(self.linear @ features + self.bias)[:, None]

    def to_json(self) -> JsonObject:
        return {name: values.tolist() for name, values in vars(self).items()}

    @classmethod
    def from_json(cls, document: JsonObject) -> Self:
        return cls(**{name: np.array(values, float) for name, values in document.items()})


def _fit_exactly(
    centered: FloatArray, response: FloatArray, design: Design, penalties: FloatArray
) -> FloatArray:
    """Select the penalty by the leave-one-out error, which a decomposition gives in closed form."""
    components: FloatArray
    eigenvalues: FloatArray
    if len(centered) < len(response):
        components, singular_values, _ = np.linalg.svd(centered.T, full_matrices=False)
        eigenvalues = singular_values**2
    else:
        eigenvalues, components = np.linalg.eigh(centered.T @ centered)
    loadings = response @ components
    shrinkage = eigenvalues / (eigenvalues + penalties[:, None])
    residuals = response - shrinkage * loadings @ components.T
    leverages = shrinkage @ components.T**2 + (design.compute_basis() ** 2).sum(axis=1)
    errors = (residuals / np.maximum(1 - leverages, 1e-9)) ** 2
    penalty = penalties[errors.sum(axis=1).argmin()]
    return np.asarray(centered @ (components @ (loadings / (eigenvalues + penalty))))


def _fit_iteratively(
    centered: FloatArray, response: FloatArray, design: Design, penalties: FloatArray
) -> FloatArray:
    """Select the penalty in inner folds."""
    splits = []
    if len(penalties) > 1:
        strata = np.zeros_like(design.groups)
        splits = split_samples(strata, design, INNER_FOLD_COUNT, np.random.default_rng(0))
    scale = response.std() or 1.0  # the solver's tolerance is absolute for a small loss
    basis = Basis.from_features(centered)
    problem = RidgeProblem(basis, response[None] / scale, SQUARED_LOSS, np.ones_like)
    linear, _ = problem.fit(problem.select_penalty(penalties, splits))
    return np.asarray(scale * linear[0])
