"""Ridge-penalized models by L-BFGS, at a cost that grows with samples x features.

scikit-learn's solvers give the same fits. They need about five times the iterations on expression
data, as they are not preconditioned, and they fit the folds of a penalty one after another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
lazy from scipy.linalg.blas import sgemm
lazy from scipy.optimize import minimize

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.spectrum import LEADING_COMPONENT_COUNT, MAX_EXACT_SIZE, compute_leading_svd
from netmark.outcomes.resampling import Split

INNER_FOLD_COUNT = 3
SOLVER_OPTIONS = frozendict(ftol=1e-8, gtol=0.0, maxiter=500)


class Loss(NamedTuple):
    """`compute` maps (... x outputs x samples, targets) to each sample's loss and its gradient."""

    compute: Callable[[FloatArray, FloatArray], tuple[FloatArray, FloatArray]]
    curvature: float  # a typical second derivative, for the preconditioner


def _compute_log_loss(logits: FloatArray, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
    logits = logits - logits.max(axis=-2, keepdims=True)
    odds = np.exp(logits)
    totals = odds.sum(axis=-2)
    return np.log(totals) - (targets * logits).sum(axis=-2), odds / totals[..., None, :] - targets


def _compute_squared_loss(values: FloatArray, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
    return ((values - targets) ** 2).sum(axis=-2) / 2, values - targets


LOG_LOSS = Loss(_compute_log_loss, 0.15)
SQUARED_LOSS = Loss(_compute_squared_loss, 1.0)


class Basis(NamedTuple):
    """Features in orthogonal coordinates where they are nearly uncorrelated."""

    values: FloatArray  # coordinates x samples
    to_features: Callable[[FloatArray], FloatArray]  # for outputs x coordinates

    @classmethod
    def from_features(cls, features: FloatArray) -> Self:
        """Take all principal components of few samples, or else the leading ones and the rest."""
        feature_count, sample_count = features.shape
        if feature_count <= min(sample_count, MAX_EXACT_SIZE):
            axes: FloatArray = np.linalg.eigh(features @ features.T).eigenvectors
            return cls(axes.T @ features, lambda linear: linear @ axes.T)
        if sample_count <= MAX_EXACT_SIZE:
            variances, vectors = np.linalg.eigh(features.T @ features)
            is_spanned = variances > 1e-9 * variances[-1]
            rows = vectors.T[is_spanned]
            norms = np.sqrt(variances[is_spanned, None])
            return cls(rows * norms, lambda linear: linear @ (rows / norms) @ features.T)
        values = np.empty((feature_count + LEADING_COMPONENT_COUNT, sample_count), np.float32)
        leading, rest = np.split(values, [LEADING_COMPONENT_COUNT])
        rest[:] = features
        axes = compute_leading_svd(rest)[0]
        np.matmul(axes.T, rest, out=leading)
        sgemm(-1, leading.T, axes.T, 1, rest.T, overwrite_c=True)  # rest -= axes @ leading

        def to_features(linear: FloatArray) -> FloatArray:
            on_axes, on_rest = np.hsplit(linear, [LEADING_COMPONENT_COUNT])
            return np.asarray(on_rest + (on_axes - on_rest @ axes) @ axes.T)

        return cls(values, to_features)


@dataclass(frozen=True)
class RidgeProblem:
    """The weighted `loss` of linear outputs, plus penalty / 2 times their squared coefficients."""

    basis: Basis
    targets: FloatArray  # outputs x samples
    loss: Loss
    compute_weights: Callable[[IntArray], FloatArray]  # of the samples with these indices

    def fit(self, penalty: float) -> tuple[FloatArray, FloatArray]:
        """Return outputs x features, and the bias of each output."""
        weights = self.compute_weights(np.arange(self.targets.shape[1]))
        (solution,) = self._solve(penalty, weights[None])
        return self.basis.to_features(solution[:, 1:]), solution[:, 0]

    def select_penalty(self, penalties: FloatArray, splits: Sequence[Split]) -> float:
        """Weaken the penalty while the loss of the held-out samples decreases."""
        best_penalty = float(penalties[len(penalties) // 2])
        sample_count = self.targets.shape[1]
        training_weights, test_weights = np.zeros((2, len(splits), sample_count))
        all_weights = self.compute_weights(np.arange(sample_count))
        for fold, (training, test) in enumerate(splits):
            training_weights[fold, training] = self.compute_weights(training)
            test_weights[fold, test] = all_weights[test]
        best_loss = np.inf
        solution = None
        for penalty in penalties.tolist() if splits else ():
            solution = self._solve(penalty, training_weights, solution)
            losses, _ = self.loss.compute(self._predict(solution), self.targets)
            test_loss = float(np.vdot(losses, test_weights))
            if test_loss >= best_loss:
                break
            best_penalty = penalty
            best_loss = test_loss
        return best_penalty

    @cached_property
    def _squared_norms(self) -> FloatArray:
        """Of the constant, and of each coordinate."""
        values = self.basis.values
        return np.append(values.shape[1], np.vecdot(values, values))

    def _solve(
        self, penalty: float, weights: FloatArray, start: FloatArray | None = None
    ) -> FloatArray:
        """Return fits x outputs x (bias, coordinates), for one fit to each row of `weights`."""
        values = self.basis.values
        shape = (len(weights), len(self.targets), 1 + len(values))
        penalties = np.append(0, np.full(len(values), penalty))
        curvatures = self.loss.curvature * weights.mean() * self._squared_norms
        scales = (curvatures + penalties) ** -0.5

        def compute_objective(scaled: FloatArray) -> tuple[float, FloatArray]:
            solution = scaled.reshape(shape) * scales
            losses, slopes = self.loss.compute(self._predict(solution), self.targets)
            slopes = (slopes * weights[:, None]).reshape(-1, values.shape[1])
            gradient = np.column_stack([slopes.sum(axis=1), slopes.astype(values.dtype) @ values.T])
            shrinkage = solution * penalties
            objective = np.vdot(losses, weights) + np.vdot(solution, shrinkage) / 2
            return float(objective), ((gradient.reshape(shape) + shrinkage) * scales).ravel()

        initial = np.zeros(shape) if start is None else start / scales
        result = minimize(
            compute_objective,
            initial.ravel(),
            jac=True,
            method="L-BFGS-B",
            options={**SOLVER_OPTIONS},
        )
        return np.asarray(result.x.reshape(shape) * scales)

    def _predict(self, solution: FloatArray) -> FloatArray:
        values = self.basis.values
        linear = solution[..., 1:].reshape(-1, len(values)).astype(values.dtype)
        return np.asarray(solution[..., :1] + (linear @ values).reshape(*solution.shape[:2], -1))
