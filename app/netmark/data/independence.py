"""Checks that a validation cohort has none of the training samples."""

import numpy as np
import pandas as pd

from netmark.errors import DataError
from netmark.kernels.scaling import Standardizer, standardize_rows
from netmark_loaders.text import format_truncated_list

MIN_DUPLICATE_CORRELATION = 0.99  # of two samples' z-scores over the genes
MIN_COMPARED_GENES = 20
MAX_COMPARED_GENES = 2000
_UNRELATED_IDS_HINT = " If only the ids coincide, add `unrelated_ids=True`."


def check_samples_disjoint(
    training: pd.DataFrame, validation: pd.DataFrame, unrelated_ids: bool
) -> None:
    """Raise if two matrices of genes x samples share a sample, by id or by values."""
    duplicates = find_duplicate_samples(training, validation)
    shared = duplicates
    if not unrelated_ids:
        shared = shared.union(validation.columns.intersection(training.columns))
    if len(shared):
        raise DataError(
            f"they share {len(shared)} samples"
            f" ({format_truncated_list(shared, 4)}), so they are not independent. Exclude them"
            f" with `where`.{'' if len(duplicates) else _UNRELATED_IDS_HINT}"
        )


def find_duplicate_samples(training: pd.DataFrame, validation: pd.DataFrame) -> pd.Index:
    """Return the samples of `validation` that `training` has under any id, rescaled or not."""
    genes = training.index.intersection(validation.index)
    if len(genes) < MIN_COMPARED_GENES:
        return validation.columns[:0]
    genes = genes[:: max(len(genes) // MAX_COMPARED_GENES, 1)]
    training_values = training.loc[genes].to_numpy(copy=True)
    validation_values = validation.loc[genes].to_numpy(copy=True)
    standardizer = Standardizer.fit(training_values)
    training_profiles = standardize_rows(standardizer.transform(training_values).T)
    is_duplicate = np.zeros(validation.shape[1], bool)
    for z in (standardizer.transform(validation_values), standardize_rows(validation_values)):
        correlations = standardize_rows(z.T) @ training_profiles.T / (len(genes) - 1)
        is_duplicate |= correlations.max(axis=1) > MIN_DUPLICATE_CORRELATION
    return validation.columns[is_duplicate]


def check_groups_disjoint(training: pd.Series | None, validation: pd.Series | None) -> None:
    """Raise if a group occurs in both cohorts."""
    if training is None or validation is None:
        return
    if shared := sorted(set(training) & set(validation)):
        raise DataError(
            f"they share {len(shared)} groups of {validation.name!r}"
            f" ({format_truncated_list(shared, 4)}), so they are not independent."
            f" Exclude them with `where`.{_UNRELATED_IDS_HINT}"
        )
