"""Held-out predictions of the subnetworks and of the baselines."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from netmark.data.dataset import Dataset
from netmark.errors import DataError
from netmark.execution.executor import Executor
from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import FloatArray
from netmark.model.features import Features, GeneFeatures, SubnetworkFeatures
from netmark.model.fitting import SubnetworkModel, fit_model
from netmark.model.search import SubnetworkSearch
from netmark.options import ClassifierName, FeatureRule
from netmark.outcomes.base import HeldOutPredictions
from netmark.outcomes.resampling import Split, split_samples
from netmark.statistics.permutation_tests import passes_pointwise_rule, run_permutation_tests

BASELINE_CLASSIFIER: ClassifierName = "logistic"
CALIBRATION_FOLD_COUNT = 5


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """Models that are fitted to the same training samples.

    Attributes:
        sources: By model name, a search to repeat on the training samples, or fixed features.
        feature_rule: Which subnetworks of a search become features.
        has_baselines: Add `top_genes`, with as many genes as the first source has, and `ridge`.
        top_genes: Fixed features for `top_genes`.
    """

    sources: Mapping[str, SubnetworkSearch | SubnetworkFeatures]
    feature_rule: FeatureRule
    classifier: ClassifierName
    seed: int
    has_baselines: bool = True
    top_genes: GeneFeatures | None = None

    def fit_models(self, training: Dataset) -> dict[str, SubnetworkModel[Features]]:
        features = {name: self._get_features(item, training) for name, item in self.sources.items()}
        models = {
            name: fit_model(training, item, self.classifier, self.seed)
            for name, item in dict[str, Features](features).items()
        }
        if self.has_baselines:
            first_features = next(iter(features.values()))
            top_genes = self.top_genes or GeneFeatures.select_top_genes(training, first_features)
            top_genes_classifier = training.outcome.top_genes_classifier
            models["top_genes"] = fit_model(training, top_genes, top_genes_classifier, self.seed)
            all_genes = GeneFeatures(training.gene_ids)
            models["ridge"] = fit_model(training, all_genes, BASELINE_CLASSIFIER, self.seed)
        return models

    def cross_validate(
        self, dataset: Dataset, fold_count: int, repeat_count: int, executor: Executor
    ) -> HeldOutPredictions:
        strata = dataset.outcome.get_strata()
        positions = []
        splits = []
        for repeat in range(repeat_count):
            rng = create_generator(self.seed, Stream.FOLDS, repeat)
            for fold, split in enumerate(split_samples(strata, dataset.design, fold_count, rng)):
                positions.append((repeat, fold))
                splits.append(split)
        results = executor.map_tasks(_predict_fold, (self, dataset), splits, "Folds")
        folds = np.empty((repeat_count, len(strata)), np.int64)
        values: dict[str, FloatArray] = {}
        for predictions, (repeat, fold), split in zip(results, positions, splits, strict=True):
            folds[repeat, split.test_indices] = fold
            for name, outputs in predictions.items():
                values.setdefault(name, np.empty((*folds.shape, outputs.shape[1])))
                values[name][repeat, split.test_indices] = outputs
        return HeldOutPredictions(values, folds)

    def predict_cohort(self, training: Dataset, validation: Dataset) -> dict[str, FloatArray]:
        """Fit on the genes of both datasets, and predict `validation` on its own scale."""
        gene_ids = training.gene_ids.intersection(validation.gene_ids, sort=False)
        models = self.fit_models(training.select_genes(gene_ids))
        z = validation.select_genes(gene_ids).z
        return {name: model.predict_standardized(z, gene_ids) for name, model in models.items()}

    def _get_features(
        self, source: SubnetworkSearch | SubnetworkFeatures, training: Dataset
    ) -> SubnetworkFeatures:
        if isinstance(source, SubnetworkFeatures):
            return source
        task = source.create_task(training)
        subnetworks = task.find_subnetworks()
        if self.feature_rule == "significant":
            p_values = run_permutation_tests(task, subnetworks, Executor()).subnetworks.attributes
            keep_mask = passes_pointwise_rule(p_values["p_label"], p_values["p_network"])
        else:
            keep_mask = subnetworks.attributes["class_rank"] <= self.feature_rule
        subnetworks = subnetworks.select_indices(np.flatnonzero(keep_mask))
        return SubnetworkFeatures.fit(training, source.method, subnetworks, source.gene_ids)


def fit_calibration(search: SubnetworkSearch, dataset: Dataset, executor: Executor) -> float | str:
    """Return the slope that calibrates the search's model in nested folds, or why it has none."""
    method = search.method
    comparison = ModelComparison(
        {"nested": search},
        method.feature_count,
        method.classifier,
        search.options.seed,
        has_baselines=False,
    )
    try:
        dataset.outcome.check_evaluable(dataset.design)
        held_out = comparison.cross_validate(dataset, CALIBRATION_FOLD_COUNT, 1, executor)
    except DataError as error:
        return str(error)
    return dataset.outcome.fit_calibration(held_out.values["nested"][0], dataset.design)


def _predict_fold(shared: tuple[ModelComparison, Dataset], split: Split) -> dict[str, FloatArray]:
    comparison, dataset = shared
    training = dataset.select_samples(split.training_indices)
    models = comparison.fit_models(training)
    z = training.standardizer.transform(dataset.expression.take(split.test_indices, axis=1))
    return {name: model.predict_standardized(z, dataset.gene_ids) for name, model in models.items()}
