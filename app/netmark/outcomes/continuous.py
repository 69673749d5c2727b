"""A numeric trait as an outcome."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from netmark.errors import SampleSizeError
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.outcomes.base import ALL_CLASSES, HeldOutPredictions, Outcome
from netmark.outcomes.design import Design, encode_factor
from netmark.outcomes.resampling import bootstrap_models, to_strata
from netmark.results import JsonObject, Metrics

MIN_EVALUATED_GROUP_COUNT = 20


@dataclass(frozen=True, eq=False)
class ContinuousOutcome(Outcome):
    kind = "trait"
    effect_name = "change in standard deviations per unit of the trait"
    values: FloatArray

    def get_strata(self) -> IntArray:
        return to_strata(self.values > np.median(self.values))

    def get_properties(self) -> JsonObject:
        return {"classes": [], "class_sizes": [], "trait_median": float(np.median(self.values))}

    def group_samples(self) -> tuple[list[str], IntArray]:
        median = np.median(self.values)
        return [f"up to {median:g}", f"over {median:g}"], (self.values > median).astype(np.int64)

    def compute_response(self, design: Design, target: int) -> FloatArray:
        return design.residualize_rows(self.values)

    def check_evaluable(self, design: Design) -> None:
        group_count = design.groups.max() + 1
        if group_count < MIN_EVALUATED_GROUP_COUNT:
            raise SampleSizeError(
                f"{group_count} independent samples are too few to evaluate a trait;"
                f" {MIN_EVALUATED_GROUP_COUNT} are needed."
            )

    def compute_metrics(
        self, predictions: HeldOutPredictions, design: Design, reference_model: str, seed: int
    ) -> dict[str, Metrics]:
        def compute_correlation(scores: FloatArray, weights: FloatArray) -> FloatArray:
            correlations = [
                _compute_block_correlation(
                    score, self.values, np.column_stack([folds, design.batches]), weights
                )
                for score, folds in zip(scores, predictions.folds, strict=True)
            ]
            return np.asarray(np.mean(correlations, axis=0))

        scores = {name: values[..., 0] for name, values in predictions.values.items()}
        metrics = bootstrap_models(
            "correlation",
            compute_correlation,
            scores,
            reference_model,
            self.get_strata(),
            design,
            seed,
        )
        return metrics | {"chance": {"correlation": 0.0}}

    def fit_calibration(self, outputs: FloatArray, design: Design) -> float:
        scores = outputs[:, 0] - outputs.mean()
        covariance = scores @ self.compute_response(design, ALL_CLASSES)
        return max(float(covariance / max(float(scores @ scores), 1e-300)), 0.0)


def _compute_block_correlation(
    x: FloatArray, y: FloatArray, blocks: IntArray, weights: FloatArray
) -> FloatArray:
    """Return Pearson's r within blocks, for each row of `weights`.

    Only the samples of one fold share a model, so each block is centered on its own means.
    """
    membership = sp.csr_array((np.ones(len(x)), (np.arange(len(x)), encode_factor(blocks))))
    sizes = np.maximum(weights @ membership, 1)

    def sum_products(first: FloatArray, second: FloatArray) -> FloatArray:
        block_sums = (weights * first @ membership) * (weights * second @ membership)
        return np.asarray(weights @ (first * second) - (block_sums / sizes).sum(axis=1))

    y = y - y.mean()
    return np.asarray(
        sum_products(x, y) / np.sqrt(np.maximum(sum_products(x, x) * sum_products(y, y), 1e-300))
    )
