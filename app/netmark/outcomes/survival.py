"""Right-censored survival as an outcome."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import stats

from netmark.errors import SampleSizeError
from netmark.kernels.arrays import BoolArray, FloatArray, IntArray
from netmark.outcomes.base import HeldOutPredictions, Outcome
from netmark.outcomes.cox import CoxModel
from netmark.outcomes.design import Design
from netmark.outcomes.regression import Effects
from netmark.outcomes.resampling import bootstrap_models, to_strata
from netmark.results import JsonObject, Metrics, SurvivalCurve

MIN_EVALUATED_EVENT_COUNT = 10


@dataclass(frozen=True, eq=False)
class SurvivalOutcome(Outcome):
    """Every model is stratified by batch, and so by cohort: no statistic compares their times."""

    kind = "survival"
    effect_name = "log hazard ratio per standard deviation"
    times: FloatArray
    events: BoolArray

    def get_strata(self) -> IntArray:
        return to_strata(self.events)

    def get_properties(self) -> JsonObject:
        return {"classes": [], "class_sizes": [], "events": int(self.events.sum())}

    def group_samples(self) -> tuple[list[str], IntArray]:
        return ["censored", "event"], self.events.astype(np.int64)

    def compute_response(self, design: Design, target: int) -> FloatArray:
        return self._create_model(design).compute_residuals(design.covariates)

    def compute_statistics(self, values: FloatArray, design: Design, target: int) -> FloatArray:
        return self._create_model(design).compute_score_statistics(values, design.covariates)

    def estimate_effects(self, values: FloatArray, design: Design, target: int) -> Effects:
        return self._create_model(design).fit_each_row(values, design.covariates)

    def check_evaluable(self, design: Design) -> None:
        if self.events.sum() < MIN_EVALUATED_EVENT_COUNT:
            raise SampleSizeError(
                f"{self.events.sum()} events are too few to evaluate; {MIN_EVALUATED_EVENT_COUNT}"
                " are needed. Use more samples or cohorts."
            )

    def compute_metrics(
        self, predictions: HeldOutPredictions, design: Design, reference_model: str, seed: int
    ) -> dict[str, Metrics]:
        def compute_c_index(scores: FloatArray, weights: FloatArray) -> FloatArray:
            """Average Harrell's C over the cohorts, weighted by their events."""
            cohorts = [np.flatnonzero(design.cohorts == item) for item in np.unique(design.cohorts)]
            c_indices = [
                self.select_samples(rows).compute_concordance(
                    scores[:, rows], blocks[:, rows], weights[:, rows]
                )
                for rows in cohorts
            ]
            return np.asarray(
                np.average(c_indices, 0, [self.events[rows].sum() for rows in cohorts])
            )

        blocks = predictions.folds * (design.batches.max() + 1) + design.batches
        scores = {name: values[..., 0] for name, values in predictions.values.items()}
        metrics = bootstrap_models(
            "c_index", compute_c_index, scores, reference_model, self.get_strata(), design, seed
        )
        if not design.cohorts.any():  # the time units of several cohorts may differ
            metrics[reference_model]["curves"] = self.estimate_curves(
                scores[reference_model][0] > 0
            )
        return metrics | {"chance": {"c_index": 0.5}}

    def compute_concordance(
        self, scores: FloatArray, blocks: IntArray, weights: FloatArray
    ) -> FloatArray:
        """Return Harrell's C of repeats x samples within blocks, for each row of `weights`."""
        event_times = self.times[self.events, None]
        is_comparable = (event_times < self.times) | ((event_times == self.times) & ~self.events)
        concordance, pair_count = np.zeros((2, *is_comparable.shape), np.float32)
        for score, block in zip(scores, blocks, strict=True):
            is_pair = is_comparable & (block[self.events, None] == block)
            concordance += is_pair * (1 + np.sign(score[self.events, None] - score)) / 2
            pair_count += is_pair
        concordant_pairs = np.vecdot(weights[:, self.events] @ concordance, weights)
        all_pairs = np.vecdot(weights[:, self.events] @ pair_count, weights)
        return np.where(all_pairs > 0, concordant_pairs / np.maximum(all_pairs, 1), 0.5)

    def estimate_curves(self, is_high_risk: BoolArray) -> list[SurvivalCurve]:
        """Return the Kaplan-Meier estimate of each risk group, at each of its distinct times."""
        curves = []
        for name, in_group in (("low risk", ~is_high_risk), ("high risk", is_high_risk)):
            times = self.times[in_group]
            if not len(times):
                continue
            estimate = stats.ecdf(
                stats.CensoredData.right_censored(times, ~self.events[in_group])
            ).sf
            at_risk = len(times) - np.sort(times).searchsorted(estimate.quantiles)
            curves.append(
                SurvivalCurve(
                    group=name,
                    times=estimate.quantiles.tolist(),
                    survival=estimate.probabilities.tolist(),
                    at_risk=at_risk.tolist(),
                )
            )
        return curves

    def fit_calibration(self, outputs: FloatArray, design: Design) -> float:
        return max(float(self._create_model(design).fit(outputs.T).coefficients[0]), 0.0)

    def _create_model(self, design: Design) -> CoxModel:
        return CoxModel(self.times, self.events, design.batches)
