"""The stratified Cox model with Efron's handling of ties, vectorized over many predictors."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.outcomes.design import encode_factor
from netmark.outcomes.regression import Effects

MAX_ITERATIONS = 25
STEP_TOLERANCE = 1e-9
MAX_LOG_HAZARD_STEP = 2.0  # of any sample in one Newton step, which keeps the iteration stable
MAX_LOG_HAZARD = 15.0  # a predictor that separates the outcome would diverge


class CoxState(NamedTuple):
    """The partial likelihood at given coefficients."""

    hazards: FloatArray  # each sample's relative hazard
    risk_sums: FloatArray  # the summed hazard of each event's risk set
    expected_events: FloatArray  # each sample's cumulative hazard


class CoxFit(NamedTuple):
    coefficients: FloatArray
    covariance: FloatArray
    state: CoxState


class CoxModel:
    """The risk sets of survival data.

    Samples are sorted by stratum, then by descending time, with events last among ties. The risk
    set of an event is then a range of samples, less a fraction of the range of its tied events, so
    sums over risk sets are `range_matrix` applied to cumulative sums.
    """

    def __init__(self, times: FloatArray, events: BoolArray, strata: IntArray) -> None:
        self.events = events
        self.order = np.lexsort((events, -times, strata))
        sorted_strata = strata[self.order]
        ties = encode_factor(np.column_stack([strata, -times, events]))[self.order]
        positions = np.flatnonzero(events[self.order])
        stratum_starts = sorted_strata.searchsorted(sorted_strata[positions])
        tie_starts = ties.searchsorted(ties[positions])
        tie_ends = ties.searchsorted(ties[positions], "right")
        fractions = (positions - tie_starts) / (tie_ends - tie_starts)
        weights = np.concatenate([1 - fractions, fractions, -np.ones(len(positions))])
        rows = np.tile(np.arange(len(positions)), 3)
        columns = np.concatenate([tie_ends, tie_starts, stratum_starts])
        shape = (len(positions), len(times) + 1)
        self.range_matrix = sp.csr_array((weights, (rows, columns)), shape)

    def fit(self, predictors: FloatArray) -> CoxFit:
        """Fit predictors x samples by Newton's method, or a stack of such models at once.

        Collinear predictors are allowed.
        """
        predictors = predictors - predictors.mean(axis=-1, keepdims=True)
        coefficients = np.zeros(predictors.shape[:-1])
        for _ in range(MAX_ITERATIONS):
            log_hazards = np.vecmat(coefficients, predictors)
            state = self._compute_state(log_hazards)
            information = self._compute_information(predictors, predictors, state)
            covariance = np.linalg.pinv(information, rtol=1e-12, hermitian=True)
            step = np.matvec(covariance, np.matvec(predictors, self.events - state.expected_events))
            step_size = np.abs(np.vecmat(step, predictors)).max(axis=-1, keepdims=True)
            is_bounded = np.abs(log_hazards).max(axis=-1, keepdims=True) <= MAX_LOG_HAZARD
            is_moving = is_bounded & (step_size >= STEP_TOLERANCE)
            if not is_moving.any():
                break
            coefficients += is_moving * step / np.maximum(step_size / MAX_LOG_HAZARD_STEP, 1)
        return CoxFit(coefficients, covariance, state)

    def fit_each_row(self, values: FloatArray, covariates: FloatArray) -> Effects:
        """Return each row's log hazard ratio in a model of that row and the `covariates`."""
        shared = np.broadcast_to(covariates, (len(values), *covariates.shape))
        coefficients, covariance, _ = self.fit(np.concatenate([values[:, None], shared], axis=1))
        return Effects(coefficients[:, 0], np.sqrt(np.maximum(covariance[:, 0, 0], 0)))

    def compute_residuals(self, covariates: FloatArray) -> FloatArray:
        """Return the martingale residuals of the model with these covariates."""
        return self.events - self.fit(covariates).state.expected_events

    def compute_score_statistics(self, values: FloatArray, covariates: FloatArray) -> FloatArray:
        """Return the signed root of the score test of adding each row to the `covariates`."""
        _, covariance, state = self.fit(covariates)
        values = values - values.mean(axis=1, keepdims=True)
        means = self._compute_risk_set_means(values, state)
        variances = values**2 @ state.expected_events - np.vecdot(means, means)
        if len(covariates):
            cross_information = self._compute_information(values, covariates, state)
            variances -= np.vecdot(cross_information @ covariance, cross_information)
        scores = values @ (self.events - state.expected_events)
        return np.asarray(scores / np.sqrt(np.maximum(variances, 1e-9)))

    def _compute_state(self, log_hazards: FloatArray) -> CoxState:
        """`log_hazards` has a value for each sample, or a row of them for each model."""
        hazards = np.exp(log_hazards)
        risk_sums = self._sum_risk_sets(hazards)
        increments = self.range_matrix.T @ (1 / risk_sums.T)
        baseline_hazards = np.empty_like(hazards)
        baseline_hazards[..., self.order] = increments[:0:-1].cumsum(axis=0)[::-1].T
        return CoxState(hazards, risk_sums, hazards * baseline_hazards)

    def _compute_information(
        self, rows: FloatArray, columns: FloatArray, state: CoxState
    ) -> FloatArray:
        row_means = self._compute_risk_set_means(rows, state)
        column_means = (
            row_means if rows is columns else self._compute_risk_set_means(columns, state)
        )
        weighted_columns = columns * state.expected_events[..., None, :]
        return np.asarray(rows @ weighted_columns.mT - row_means @ column_means.mT)

    def _compute_risk_set_means(self, values: FloatArray, state: CoxState) -> FloatArray:
        sums = self._sum_risk_sets(values * state.hazards[..., None, :])
        return sums / state.risk_sums[..., None, :]

    def _sum_risk_sets(self, values: FloatArray) -> FloatArray:
        """Map ... x samples to ... x events."""
        columns = values.reshape(-1, len(self.order)).T
        cumulative = np.cumulative_sum(columns[self.order], axis=0, include_initial=True)
        sums = np.asarray(self.range_matrix @ cumulative)
        return sums.T.reshape(*values.shape[:-1], len(sums))
