"""What all outcomes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np

from netmark.kernels.arrays import FloatArray, IntArray, split_rows
from netmark.options import ClassifierName
from netmark.outcomes.design import Design, encode_factor
from netmark.outcomes.linear_predictor import LinearPredictor
from netmark.outcomes.regression import Effects, estimate_slopes
from netmark.results import JsonObject, Metrics

ALL_CLASSES = -1  # the target of a subnetwork that marks no single class


class Contrast(NamedTuple):
    """One comparison that subnetworks can mark."""

    target: int  # a class index, or ALL_CLASSES
    response: FloatArray  # one centered value for each sample


class HeldOutPredictions(NamedTuple):
    values: Mapping[str, FloatArray]  # by model: repeats x samples x outputs
    folds: IntArray  # repeats x samples

    def select_samples(self, sample_indices: IntArray) -> Self:
        values = {name: array[:, sample_indices] for name, array in self.values.items()}
        return type(self)(values, self.folds[:, sample_indices])


class Predictor(Protocol):
    def predict(self, features: FloatArray) -> FloatArray:
        """Map features x samples to samples x outputs, such as class probabilities."""

    def to_json(self) -> JsonObject: ...


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """A subclass has one array field for each value that a sample has."""

    kind: ClassVar[str]
    effect_name: ClassVar[str]
    member_penalty: ClassVar[float] = 30.0  # per gene, of the ridge that weights the members
    # Tuning a least-squares penalty on the samples that selected the genes would overfit badly.
    top_genes_classifier: ClassVar[ClassifierName] = "shrunk"
    permuted_contrasts: list[Contrast] | None = field(default=None, kw_only=True)

    def select_samples(self, sample_indices: IntArray) -> Self:
        arrays = {name: values[sample_indices] for name, values in self._get_arrays().items()}
        return replace(self, **arrays)  # type: ignore[arg-type]

    @classmethod
    def concatenate_samples(cls, outcomes: Sequence[Self]) -> Self:
        names = outcomes[0]._get_arrays()
        arrays = {
            name: np.concatenate([getattr(item, name) for item in outcomes]) for name in names
        }
        return replace(outcomes[0], **arrays)  # type: ignore[arg-type]

    def permute_contrasts(
        self, permutations: Sequence[IntArray], design: Design
    ) -> list[list[Contrast]]:
        """With covariates, the residuals are permuted (Freedman and Lane 1983)."""
        if not design.has_covariates:
            return [self.select_samples(item).compute_contrasts(design) for item in permutations]
        targets, responses = zip(*self.compute_contrasts(design), strict=True)
        permuted = design.residualize_rows(np.array(responses)[:, permutations].swapaxes(0, 1))
        return [list(map(Contrast, targets, rows, strict=True)) for rows in permuted]

    def permute_samples(self, sample_indices: IntArray, design: Design) -> Self:
        permuted = self.select_samples(sample_indices)
        if not design.has_covariates:
            return permuted
        (contrasts,) = self.permute_contrasts([sample_indices], design)
        return replace(permuted, permuted_contrasts=contrasts)

    def get_codes(self) -> IntArray:
        """Return a number for each sample, which is equal where the outcome is."""
        return encode_factor(np.column_stack(list(self._get_arrays().values())))

    def get_target_name(self, target: int) -> str | None:
        return None

    def list_targets(self) -> list[int]:
        return [ALL_CLASSES]

    def compute_contrasts(self, design: Design) -> list[Contrast]:
        if self.permuted_contrasts is not None:
            return self.permuted_contrasts
        return [Contrast(item, self.compute_response(design, item)) for item in self.list_targets()]

    def compute_statistics(self, values: FloatArray, design: Design, target: int) -> FloatArray:
        """Return a signed test statistic of each row, adjusted for batches and covariates."""
        return self.estimate_effects(values, design, target).statistics

    def estimate_effects(self, values: FloatArray, design: Design, target: int) -> Effects:
        """Return each row's effect, adjusted for batches and covariates; see `effect_name`."""
        return estimate_slopes(values, self.compute_response(design, target), design)

    def score_genes(self, z: FloatArray, design: Design) -> FloatArray:
        """Return the strength of each row's association with the outcome."""
        scores = np.empty(len(z))
        for rows in split_rows(np.arange(len(z))):
            statistics = [self.compute_statistics(z[rows], design, t) for t in self.list_targets()]
            scores[rows] = np.abs(statistics).max(axis=0)
        return scores

    def to_scores(self, outputs: FloatArray, target: int) -> FloatArray:
        """Map a predictor's ... x outputs to one score that rises with the response of `target`."""
        return outputs[..., 0]

    def fit_predictor(
        self, features: FloatArray, design: Design, classifier: ClassifierName, seed: int
    ) -> Predictor:
        response = self.compute_response(design, ALL_CLASSES)
        return LinearPredictor.fit(classifier, features, response, design)

    @abstractmethod
    def get_strata(self) -> IntArray:
        """Return each sample's stratum, which folds and bootstrap resamples keep balanced."""

    @abstractmethod
    def get_properties(self) -> JsonObject:
        """Return the properties that describe the outcome on a Run node."""

    @abstractmethod
    def group_samples(self) -> tuple[list[str], IntArray]:
        """Return the names of a few groups for figures, and each sample's index into them."""

    @abstractmethod
    def compute_response(self, design: Design, target: int) -> FloatArray:
        """Return the centered response of `target`, without what the covariates explain."""

    @abstractmethod
    def check_evaluable(self, design: Design) -> None:
        """Raise `SampleSizeError` if the samples cannot give meaningful metrics."""

    @abstractmethod
    def compute_metrics(
        self, predictions: HeldOutPredictions, design: Design, reference_model: str, seed: int
    ) -> dict[str, Metrics]:
        """Return the metrics of each model and of `chance`.

        The `difference` of a model is the main metric of `reference_model` minus its own.
        """

    @abstractmethod
    def fit_calibration(self, outputs: FloatArray, design: Design) -> float:
        """Return the slope that calibrates held-out `outputs` (samples x outputs)."""

    def _get_arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
