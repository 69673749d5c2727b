"""From held-out predictions to the metrics of an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from netmark.kernels.arrays import IntArray
from netmark.outcomes.base import HeldOutPredictions, Outcome
from netmark.outcomes.design import Design, find_informative_samples
from netmark.outcomes.regression import Effects, pool_effects
from netmark.outcomes.survival import SurvivalOutcome
from netmark.results import Effect, Evaluation, Metrics
from netmark.statistics import association

BASELINES = ("top_genes", "ridge", "rewired", "clinical")


@dataclass(frozen=True, eq=False)
class HeldOutSamples:
    """Predictions with the outcome that they are scored against."""

    outcome: Outcome
    design: Design  # with the covariates of the evaluation
    predictions: HeldOutPredictions
    model: str  # the unbiased one among the predictions
    seed: int

    @property
    def is_cross_validated(self) -> bool:
        return self.model != "frozen"

    def select_samples(self, indices: IntArray) -> Self:
        return replace(
            self,
            outcome=self.outcome.select_samples(indices),
            design=self.design.select_samples(indices),
            predictions=self.predictions.select_samples(indices),
        )

    def add_clinical_baseline(self) -> Self:
        folds = self.predictions.folds
        clinical = association.predict_from_covariates(
            self.outcome, self.design, folds if self.is_cross_validated else None, self.seed
        )
        return replace(
            self,
            predictions=HeldOutPredictions(
                {**self.predictions.values, "clinical": clinical}, folds
            ),
        )

    def estimate_effect(self, design: Design, target: int) -> Effects:
        scores = association.standardize_scores(self.outcome, self.predictions, self.model, target)
        return self.outcome.estimate_effects(scores[None], design, target)

    def describe_effect(self, design: Design) -> Effect:
        """Of several classes, describe the one with the largest statistic, with Bonferroni's p."""
        targets = self.outcome.list_targets()
        effects = {target: self.estimate_effect(design, target) for target in targets}
        target = max(effects, key=lambda item: effects[item].statistics[0])
        effect = _to_effect(self.outcome, effects[target], self.is_cross_validated)
        effect["p"] = min(effect["p"] * len(targets), 1.0)
        if len(targets) > 1:
            effect["target"] = self.outcome.get_target_name(target)
        return effect


def add_metrics(
    evaluation: Evaluation, held_out: HeldOutSamples, cohort_names: Sequence[str]
) -> None:
    """Add the metrics of the evaluation's protocol at the top level, and the others by name."""
    if held_out.design.has_covariates:
        held_out = held_out.add_clinical_baseline()
    indices = find_informative_samples(held_out.outcome.get_codes(), held_out.design)
    sample_count = len(held_out.design.batches)
    if len(indices) < sample_count:
        evaluation.notes.append(
            f"{sample_count - len(indices)} of {sample_count} samples do not count in the metrics:"
            f" {evaluation.batch} has {held_out.design.batches.max() + 1} levels, and the outcome"
            " does not vary within theirs. `batch` should name a technical factor with few levels."
        )
    held_out = held_out.select_samples(indices)
    outcome = held_out.outcome
    design = held_out.design
    metrics = outcome.compute_metrics(held_out.predictions, design, held_out.model, held_out.seed)
    evaluation["samples"] = len(indices)
    evaluation |= {
        key: item for key, item in metrics[evaluation.protocol].items() if "difference" not in key
    }
    evaluation |= {name: metrics[name] for name in ("nested", "paper") if name in metrics}
    evaluation["baselines"] = {name: metrics[name] for name in BASELINES if name in metrics}
    evaluation["chance"] = metrics["chance"]
    if isinstance(outcome, SurvivalOutcome):
        evaluation["events"] = int(outcome.events.sum())
    if isinstance(outcome, SurvivalOutcome) or design.has_covariates:
        evaluation["effect_name"] = outcome.effect_name
        evaluation["association"] = held_out.describe_effect(association.remove_covariates(design))
    if design.has_covariates:
        evaluation["added_value"] = held_out.describe_effect(design)
    if len(cohort_names) > 1:
        _add_cohorts(evaluation, held_out, cohort_names)


def compute_paired_differences(
    outcome: Outcome, design: Design, predictions: HeldOutPredictions, reference: str, seed: int
) -> dict[str, Metrics]:
    """Return the main metric of each other model minus that of `reference`, with its interval."""
    indices = find_informative_samples(outcome.get_codes(), design)
    metrics = outcome.select_samples(indices).compute_metrics(
        predictions.select_samples(indices), design.select_samples(indices), reference, seed
    )
    return {  # subtracting from 0 gives no negative zero
        name: Metrics(
            difference=0 - item["difference"],
            difference_interval=[0 - end for end in reversed(item["difference_interval"])],
        )
        for name, item in metrics.items()
        if "difference" in item
    }


def _add_cohorts(evaluation: Evaluation, held_out: HeldOutSamples, names: Sequence[str]) -> None:
    """Add a row for each cohort. Effects and their pooling need an outcome with one contrast."""
    targets = held_out.outcome.list_targets()
    metric_name = evaluation.metric_name
    rows = []
    effects = []
    for index, name in enumerate(names):
        cohort = held_out.select_samples(np.flatnonzero(held_out.design.cohorts == index))
        metrics = cohort.outcome.compute_metrics(
            cohort.predictions, cohort.design, cohort.model, cohort.seed
        )
        row: dict[str, object] = {"cohort": name, "samples": len(cohort.design.batches)}
        if isinstance(cohort.outcome, SurvivalOutcome):
            row["events"] = int(cohort.outcome.events.sum())
        for key in (metric_name, f"{metric_name}_interval", "curves"):
            if key in metrics[cohort.model]:
                row[key] = metrics[cohort.model].get(key)
        row["baselines"] = {key: metrics[key].get(metric_name) for key in evaluation.baselines}
        if len(targets) == 1:
            effects.append(cohort.estimate_effect(cohort.design, targets[0]))
            row |= _to_effect(cohort.outcome, effects[-1], is_cross_validated=False)
        rows.append(row)
    evaluation["cohorts"] = rows
    if effects:
        pooled = pool_effects(effects)
        evaluation["effect_name"] = held_out.outcome.effect_name
        evaluation["pooled"] = {
            **_to_effect(held_out.outcome, pooled.effects, held_out.is_cross_validated),
            "i_squared": float(pooled.i_squared[0]),
            "heterogeneity_p": float(pooled.heterogeneity_p[0]),
        }


def _to_effect(outcome: Outcome, effects: Effects, is_cross_validated: bool) -> Effect:
    if is_cross_validated:
        effects = association.widen_for_cross_validation(effects)
    interval = effects.compute_intervals()[0]
    effect = Effect(
        effect=float(effects.estimates[0]),
        effect_interval=interval.tolist(),
        p=float(effects.compute_p()[0]),
    )
    if isinstance(outcome, SurvivalOutcome):
        ratios = np.exp(np.clip([effect["effect"], *interval], -50, 50)).tolist()
        effect["hazard_ratio"] = ratios[0]
        effect["hazard_ratio_interval"] = ratios[1:]
    return effect
