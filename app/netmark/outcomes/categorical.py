"""Class labels as an outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from netmark.errors import SampleSizeError
from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scores import compute_f_statistic
from netmark.options import ClassifierName
from netmark.outcomes.base import ALL_CLASSES, HeldOutPredictions, Outcome
from netmark.outcomes.calibration import fit_slope
from netmark.outcomes.classification_metrics import ClassificationScorer
from netmark.outcomes.classifiers import Classifier
from netmark.outcomes.design import Design, compute_batch_shares
from netmark.outcomes.resampling import count_groups
from netmark.results import JsonObject, Metrics

MIN_EVALUATED_CLASS_SIZE = 5


@dataclass(frozen=True, eq=False)
class CategoricalOutcome(Outcome):
    kind = "classes"
    member_penalty = 5.0
    top_genes_classifier = "logistic"
    effect_name = "difference from the other classes in standard deviations"
    labels: IntArray  # each sample's index into `class_names`
    class_names: tuple[str, ...]

    def get_strata(self) -> IntArray:
        return self.labels

    def get_target_name(self, target: int) -> str | None:
        return None if target == ALL_CLASSES else self.class_names[target]

    def get_properties(self) -> JsonObject:
        return {"classes": list(self.class_names), "class_sizes": np.bincount(self.labels).tolist()}

    def list_targets(self) -> list[int]:
        """Return the targets of one-vs-all searches; two classes need only one search."""
        class_count = self.labels.max() + 1
        return [ALL_CLASSES] if class_count == 2 else list(range(class_count))

    def get_target_labels(self, target: int) -> IntArray:
        """Return all labels for ALL_CLASSES, else 1 for the class `target` and 0 for the rest."""
        return self.labels if target == ALL_CLASSES else (self.labels == target).astype(np.int64)

    def group_samples(self) -> tuple[list[str], IntArray]:
        return list(self.class_names), self.labels

    def compute_response(self, design: Design, target: int) -> FloatArray:
        """With two classes, ALL_CLASSES is the second against the first."""
        indicator = self.get_target_labels(target)
        if design.has_covariates or design.cohorts.any():
            return design.residualize_rows(indicator.astype(np.float64))
        return np.asarray(indicator - indicator.mean())

    def score_genes(self, z: FloatArray, design: Design) -> FloatArray:
        if design.has_covariates:
            return super().score_genes(z, design)
        return compute_f_statistic(z, self.labels)

    def to_scores(self, outputs: FloatArray, target: int) -> FloatArray:
        """Return the log-odds of the class `target`."""
        return np.asarray(logit(outputs[..., target].clip(1e-12, 1 - 1e-12)))

    def fit_calibration(self, outputs: FloatArray, design: Design) -> float:
        return fit_slope(outputs, self.labels)

    def check_evaluable(self, design: Design) -> None:
        group_counts = count_groups(self.labels, design)
        if group_counts.min() < MIN_EVALUATED_CLASS_SIZE:
            unit = "samples" if group_counts.sum() == len(self.labels) else "groups"
            raise SampleSizeError(
                f"Class {self.class_names[group_counts.argmin()]!r} is too small to evaluate: it"
                f" has {group_counts.min()} {unit} and needs {MIN_EVALUATED_CLASS_SIZE}. Exclude or"
                " merge it with `classes`."
            )
        shares = compute_batch_shares(self.labels, design)
        has_mixed_batch = ((shares > 0) & (shares < 1)).any(axis=0)
        if not has_mixed_batch.all():
            raise SampleSizeError(
                f"Class {self.class_names[has_mixed_batch.argmin()]!r} shares no batch with another"
                " class, so it is confounded with its batches. Exclude it with `classes`."
            )

    def fit_predictor(
        self, features: FloatArray, design: Design, classifier: ClassifierName, seed: int
    ) -> Classifier:
        return Classifier.fit(classifier, features, self.labels, design, seed)

    def compute_metrics(
        self, predictions: HeldOutPredictions, design: Design, reference_model: str, seed: int
    ) -> dict[str, Metrics]:
        rng = create_generator(seed, Stream.BOOTSTRAP)
        scorer = ClassificationScorer(self.labels, self.class_names, design, rng)
        return scorer.score_models(predictions, reference_model)
