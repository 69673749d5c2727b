"""Features defined by gene ids, so that they apply to any cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from netmark.data.dataset import Dataset
from netmark.errors import DataError
from netmark.kernels.arrays import FloatArray, IntArray, compute_offsets
from netmark.kernels.scores import compute_activities
from netmark.methods.base import AnyMethod
from netmark.methods.subnetworks import SubnetworkSet
from netmark.results import Subnetwork
from netmark_loaders.text import format_truncated_list


@dataclass(frozen=True, eq=False)
class SubnetworkFeatures:
    """The activities of subnetworks."""

    member_ids: pd.Index  # subnetwork i has member_ids[offsets[i]:offsets[i + 1]]
    offsets: IntArray
    weights: FloatArray  # members x (a, b, c)

    @classmethod
    def fit(
        cls, dataset: Dataset, method: AnyMethod, subnetworks: SubnetworkSet, gene_ids: pd.Index
    ) -> Self:
        """Fit the weights of `subnetworks`, whose members index into `gene_ids`."""
        member_indices, members = np.unique(subnetworks.members, return_inverse=True)
        member_data = dataset.select_genes(gene_ids[member_indices])
        reindexed = replace(subnetworks, members=members.astype(np.int32))
        weights = method.fit_weights(
            member_data.adjusted_z, dataset.outcome, dataset.design, reindexed
        )
        return cls(gene_ids[subnetworks.members], subnetworks.offsets, weights)

    @classmethod
    def from_records(cls, subnetworks: Sequence[Subnetwork]) -> Self:
        """Use the stored weights of `subnetworks`."""
        member_ids = pd.Index([*subnetwork["genes"] for subnetwork in subnetworks])
        sizes = np.array([subnetwork["size"] for subnetwork in subnetworks], np.int64)
        weights = np.array([*subnetwork["weights"] for subnetwork in subnetworks]).reshape(-1, 3)
        return cls(member_ids, compute_offsets(sizes), weights)

    @property
    def gene_ids(self) -> pd.Index:
        return self.member_ids.unique().sort_values()

    def count_weighted_genes(self, gene_ids: pd.Index) -> int:
        """Return how many of `gene_ids` contribute to an activity."""
        return int(gene_ids.isin(self.member_ids[self.weights.any(axis=1)]).sum())

    def compute_values(self, z: FloatArray, gene_ids: pd.Index) -> FloatArray:
        """Return subnetworks x samples. A member that is not in `gene_ids` contributes 0."""
        rows = gene_ids.get_indexer(self.member_ids)
        weights = self.weights * (rows >= 0)[:, None]
        return compute_activities(z, rows.clip(0).astype(np.int32), self.offsets, weights)


@dataclass(frozen=True, eq=False)
class GeneFeatures:
    """The z-scores of single genes, for the baselines."""

    gene_ids: pd.Index

    @classmethod
    def select_top_genes(cls, dataset: Dataset, subnetworks: SubnetworkFeatures) -> Self:
        """Select as many of the best single genes as the `subnetworks` use."""
        gene_count = max(subnetworks.count_weighted_genes(dataset.gene_ids), 1)
        scores = dataset.outcome.score_genes(dataset.z, dataset.design)
        return cls(dataset.gene_ids[np.sort(np.argsort(-scores, kind="stable")[:gene_count])])

    def compute_values(self, z: FloatArray, gene_ids: pd.Index) -> FloatArray:
        return z if gene_ids.equals(self.gene_ids) else z[gene_ids.get_indexer(self.gene_ids)]


type Features = SubnetworkFeatures | GeneFeatures


def get_member_symbols(subnetworks: Sequence[Subnetwork]) -> dict[str, str]:
    """Return each member's symbol by its id, in the order of the ids."""
    pairs = [*zip(item["genes"], item["symbols"], strict=True) for item in subnetworks]
    return dict(sorted(pairs))


def check_members_measured(
    subnetworks: Sequence[Subnetwork], gene_ids: pd.Index, cohort_name: str
) -> list[str]:
    """Raise if a cohort lacks most members; else return a note on those that it lacks."""
    symbols = get_member_symbols(subnetworks)
    absent = [symbol for gene_id, symbol in symbols.items() if gene_id not in gene_ids]
    if not absent:
        return []
    summary = f"Cohort {cohort_name!r} lacks {len(absent)} of the {len(symbols)} member genes"
    if 2 * len(absent) > len(symbols):
        raise DataError(
            f"{summary}, too many for the activities to be comparable. Restrict the network to the"
            " genes of both cohorts with `Store.induce()`, and search again."
        )
    return [f"{summary} ({format_truncated_list(absent, 8)}); they were left out of the sums."]
