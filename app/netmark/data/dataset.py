"""Expression values with their outcome and design."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from netmark.errors import DataError
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scaling import Standardizer, standardize_rows
from netmark.outcomes.base import Outcome
from netmark.outcomes.design import Design
from netmark_loaders.text import format_truncated_list


@dataclass(frozen=True, eq=False)
class Dataset:
    expression: FloatArray  # genes x samples; NaN is missing
    gene_ids: pd.Index
    sample_ids: pd.Index
    outcome: Outcome
    design: Design

    @cached_property
    def standardizer(self) -> Standardizer:
        return Standardizer.fit(self.expression)

    @cached_property
    def z(self) -> FloatArray:
        return self.standardizer.transform(self.expression)

    @cached_property
    def adjusted_z(self) -> FloatArray:
        """The z-scores without what the covariates explain, on which genes are selected."""
        if not self.design.has_covariates:
            return self.z
        residuals = self.design.residualize_rows(self.z)
        residuals[residuals.std(axis=1) < 1e-6] = 0
        return standardize_rows(residuals)

    def select_samples(self, sample_indices: IntArray) -> Self:
        return replace(
            self,
            expression=self.expression.take(sample_indices, axis=1),
            sample_ids=self.sample_ids[sample_indices],
            outcome=self.outcome.select_samples(sample_indices),
            design=self.design.select_samples(sample_indices),
        )

    def select_genes(self, gene_ids: pd.Index) -> Self:
        """Return the dataset of these genes, all of which it must have."""
        if gene_ids.equals(self.gene_ids):
            return self
        expression = self.expression[self.gene_ids.get_indexer(gene_ids)]
        return replace(self, expression=expression, gene_ids=gene_ids)


def intersect_genes(
    measured_ids: pd.Index,
    protein_ids: pd.Index,
    read_mappings: Callable[[], Iterable[Mapping[str, str]]],
) -> pd.Index:
    """Return the measured genes that are in a network. Raise if there are almost none.

    `read_mappings` gives each input's gene ids by input id, which the error quotes.
    """
    shared_ids = measured_ids[np.flatnonzero(measured_ids.isin(protein_ids))]
    if len(shared_ids) < max(2, 0.01 * min(len(measured_ids), len(protein_ids))):
        cohort_examples, network_examples = (
            format_truncated_list(_find_input_ids(gene_ids[:3], read_mappings()))
            for gene_ids in (measured_ids, protein_ids)
        )
        raise DataError(
            f"The cohort and the network share {len(shared_ids) or 'no'} genes: the cohort has ids"
            f" like {cohort_examples}, the network like {network_examples}."
            " Load probes with `platform`, and check `id_type` and `taxon`."
        )
    return shared_ids


def _find_input_ids(gene_ids: pd.Index, mappings: Iterable[Mapping[str, str]]) -> list[str]:
    input_ids = {gene_id: key for mapping in mappings for key, gene_id in mapping.items()}
    return [input_ids.get(gene_id, gene_id) for gene_id in gene_ids]
