"""The fitted model. Runs, folds, predictions and the transformer all get it from `fit_model`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from netmark.data.dataset import Dataset
from netmark.kernels.arrays import FloatArray
from netmark.kernels.scaling import Standardizer
from netmark.model.features import Features
from netmark.options import ClassifierName
from netmark.outcomes.base import Predictor


@dataclass(frozen=True, eq=False)
class SubnetworkModel[F: Features]:
    """Standardization, features and a predictor, all fitted on the same samples."""

    gene_ids: pd.Index
    standardizer: Standardizer  # of `gene_ids`
    features: F
    predictor: Predictor | None

    def select_genes(self, gene_ids: pd.Index) -> Self:
        """Return the model for a cohort that measures only these of its genes."""
        standardizer = self.standardizer.select_rows(self.gene_ids.get_indexer(gene_ids))
        return type(self)(gene_ids, standardizer, self.features, self.predictor)

    def transform(self, expression: FloatArray, gene_ids: pd.Index) -> FloatArray:
        """Return features x samples, for values that are on the training scale."""
        z = self.standardizer.transform(expression[gene_ids.get_indexer(self.gene_ids)])
        return self.features.compute_values(z, self.gene_ids)

    def predict_standardized(self, z: FloatArray, gene_ids: pd.Index) -> FloatArray:
        """Return samples x outputs, for values that are z-scores already."""
        assert self.predictor is not None
        return self.predictor.predict(self.features.compute_values(z, gene_ids))


def fit_model[F: Features](
    dataset: Dataset, features: F, classifier: ClassifierName | None, seed: int
) -> SubnetworkModel[F]:
    """Fit the standardization of the genes of `features`, and `classifier` unless it is None."""
    gene_indices = np.flatnonzero(dataset.gene_ids.isin(features.gene_ids))
    predictor = None
    if classifier is not None:
        values = features.compute_values(dataset.z, dataset.gene_ids)
        predictor = dataset.outcome.fit_predictor(values, dataset.design, classifier, seed)
    standardizer = dataset.standardizer.select_rows(gene_indices)
    return SubnetworkModel(dataset.gene_ids[gene_indices], standardizer, features, predictor)
