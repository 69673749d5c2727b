"""Affinity propagation over the log-likelihood ratios and the shared neighbors of genes.

Khunlertgit and Yoon 2016, BMC Bioinformatics, doi:10.1186/s12859-016-1224-1.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

import numpy as np
import scipy.sparse as sp
from pydantic import Field, model_validator

from netmark.errors import DataError, OptionError
from netmark.kernels.arrays import BoolArray, FloatArray, IntArray, compute_offsets
from netmark.kernels.jit import kernel
from netmark.kernels.propagation import MAX_ITERATIONS, propagate_affinities
from netmark.kernels.scores import (
    MIN_VARIANCE,
    compute_activities,
    compute_class_moments,
    compute_f_statistic,
    compute_welch_t,
    sum_member_rows,
)
from netmark.methods.base import Method, Topology
from netmark.methods.subnetworks import SubnetworkSet
from netmark.options import IGNORE_CASE, NONE_KEYWORD
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.progress import track_progress

MIN_TARGET_SIZE = 10  # of a one-vs-all target; the likelihood ratio overfits a smaller class
MIN_BINARY_CLASS_SIZE = 3

type _Prepared = tuple[FloatArray, sp.csr_array]


class Affinity(Method[sp.csr_array, _Prepared]):
    name = "affinity"
    description = (
        "Genes at most two interactions apart were clustered by affinity propagation on the"
        " discriminative power of their log-likelihood ratios (Khunlertgit and Yoon 2016; alpha:"
        " {alpha}, shared-neighbor index: {index}, combination: {combination})."
    )
    score_name = "t"

    alpha: float = Field(
        default=0.5, ge=0, le=1, description="The penalty on genes of unequal power."
    )
    index: Annotated[Literal["jaccard", "kulczynski", "tversky"] | None, NONE_KEYWORD] = Field(
        default="tversky", description="The shared-neighbor index, or none."
    )
    combination: Annotated[Literal["product", "linear"], IGNORE_CASE] = Field(
        default="product", description="How the index is combined with discriminative power."
    )
    beta: float = Field(
        default=0.5, ge=0, le=1, description="The weight of the index in the linear combination."
    )

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.combination == "product" and "beta" in self.get_changed_values():
            raise OptionError("`beta` has no effect without `combination='linear'`.")
        if self.combination == "linear" and self.index is None:
            raise OptionError("`combination='linear'` needs an index; remove `index=None`.")
        return self

    def check_outcome(self, outcome: Outcome) -> None:
        classes = self.require_classes(outcome)
        sizes = np.bincount(classes.labels)
        label = int(sizes.argmin() if len(sizes) == 2 else sizes.argmax())
        min_size = MIN_BINARY_CLASS_SIZE if len(sizes) == 2 else MIN_TARGET_SIZE
        if sizes[label] < min_size:
            raise DataError(
                f"Class {classes.class_names[label]!r} is too small to fit a likelihood ratio: it"
                f" has {sizes[label]} samples and needs {min_size}. Merge classes with `classes`,"
                " or choose another `method`."
            )

    def fetch_neighborhoods(self, topology: Topology) -> sp.csr_array:
        return topology.get_index(self.index or "tversky")

    def prepare_search(self, z: FloatArray, neighborhoods: sp.csr_array) -> _Prepared:
        return z, neighborhoods

    def search(
        self, prepared: _Prepared, outcome: Outcome, design: Design, seed: int
    ) -> SubnetworkSet:
        classes = self.require_classes(outcome)
        targets = _list_fittable_targets(classes)
        return SubnetworkSet.concatenate_sets(
            [self._cluster_genes(prepared, classes, target, seed) for target in targets]
        )

    def _cluster_genes(
        self, prepared: _Prepared, classes: CategoricalOutcome, target: int, seed: int
    ) -> SubnetworkSet:
        z, index = prepared
        labels = classes.get_target_labels(target)
        ratios, _ = fit_likelihood_ratios(z, labels == 1)
        similarity, preference = self.compute_similarity(ratios, labels, index)
        clustering = propagate_affinities(similarity, preference, seed, _track_iterations)
        exemplars = clustering.exemplars
        members = np.lexsort((exemplars != np.arange(len(z)), exemplars)).astype(np.int32)
        offsets = compute_offsets(np.unique_counts(exemplars).counts)
        activities = sum_member_rows(ratios, members, offsets)
        scores = np.abs(compute_welch_t(activities, labels == 1))
        f_statistics = compute_f_statistic(activities, labels)
        attributes = {"converged": clustering.converged, "iterations": clustering.iteration_count}
        return SubnetworkSet.from_target(
            members, offsets, target, 0, scores, f_statistics, attributes
        )

    def compute_similarity(
        self, ratios: FloatArray, labels: IntArray, index: sp.csr_array
    ) -> tuple[sp.csr_array, float]:
        """Return the similarities (genes x exemplars) and the preference, their 1st percentile."""
        sizes, means, _ = compute_class_moments(ratios, labels)
        class_scales = 1 / np.sqrt(np.maximum(sizes * (sizes - 1), 1))
        residuals = _compute_residuals(ratios, labels, means, class_scales)
        differences = means[:, 1] - means[:, 0]
        values = _compute_power(index.indptr, index.indices, differences, residuals, self.alpha)
        if self.index and self.combination == "product":
            values *= index.data
        elif self.index and len(values):
            values -= values.min()
            values *= (1 - self.beta) / np.maximum(values.max(), MIN_VARIANCE)
            values += self.beta * index.data
        preference = float(np.quantile(values, 0.01)) if len(values) else 0.0
        return sp.csr_array((values, index.indices, index.indptr), index.shape), preference

    def fit_weights(
        self, z: FloatArray, outcome: Outcome, design: Design, subnetworks: SubnetworkSet
    ) -> FloatArray:
        classes = self.require_classes(outcome)
        weights = np.empty((len(subnetworks.members), 3))
        member_targets = np.repeat(subnetworks.target, subnetworks.sizes)
        for target in np.unique(member_targets):
            has_target = member_targets == target
            is_case = classes.get_target_labels(target) == 1
            member_z = z[subnetworks.members[has_target]]
            _, weights[has_target] = fit_likelihood_ratios(member_z, is_case)
        return weights

    def describe_search(
        self, z: FloatArray, outcome: Outcome, subnetworks: SubnetworkSet
    ) -> list[str]:
        classes = self.require_classes(outcome)
        targets = _list_fittable_targets(classes)
        notes = [
            f"Class {classes.class_names[target]!r} is not a target: it has under"
            f" {MIN_TARGET_SIZE} samples, so the likelihood ratio would overfit."
            for target in classes.list_targets()
            if target not in targets
        ]
        if not subnetworks.attributes["converged"].all():
            notes.append(
                f"Affinity propagation did not converge in {MAX_ITERATIONS} iterations; the"
                " clusters are those of the iteration with the best net similarity."
            )
        return notes

    def estimate_memory(self, z: FloatArray, topology: Topology) -> int:
        return super().estimate_memory(z, topology) + 36 * topology.count_index_entries()


def _track_iterations(iterations: range) -> Iterable[int]:
    return track_progress(iterations, "Passing messages (may end early)", len(iterations))


def _list_fittable_targets(classes: CategoricalOutcome) -> list[int]:
    sizes = np.bincount(classes.labels)
    min_size = min(MIN_TARGET_SIZE, sizes.max())  # a fold is smaller than the validated cohort
    targets = classes.list_targets()
    return [target for target in targets if len(sizes) == 2 or sizes[target] >= min_size]


def fit_likelihood_ratios(z: FloatArray, is_case: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Return each gene's standardized log ratio of two Gaussians (Su et al. 2009), and weights.

    The weights are the (a, b, c) for which the ratio is a z^2 + b z + c.
    """
    sizes, means, squared_deviations = compute_class_moments(z, is_case.astype(np.int64))
    precision = 1 / np.maximum(squared_deviations / np.maximum(sizes - 1, 1), 0.1**2)
    a = np.diff(-precision / 2)
    b = np.diff(means * precision)
    genes = np.arange(len(z), dtype=np.int32)
    weights = np.hstack([a, b, np.zeros_like(a)])
    ratios = compute_activities(z, genes, np.arange(len(z) + 1), weights)
    _, mean, squared_deviations = compute_class_moments(ratios, np.zeros(len(is_case), np.int64))
    inverse_sd = np.sqrt((len(is_case) - 1) / np.maximum(squared_deviations, MIN_VARIANCE))
    scale = np.where(squared_deviations > MIN_VARIANCE, inverse_sd, 0)
    ratios -= mean
    ratios *= scale
    return ratios, np.hstack([a, b, -mean]) * scale


@kernel
def _compute_residuals(
    ratios: FloatArray, labels: IntArray, means: FloatArray, class_scales: FloatArray
) -> FloatArray:
    """Return rows whose dot products are the covariances of the differences of class means."""
    residuals = np.zeros((len(ratios), -(-len(labels) // 64) * 64), np.float32)
    control_scale = class_scales[0]
    case_scale = class_scales[1]
    for gene in range(len(ratios)):
        control_mean = means[gene, 0]
        case_mean = means[gene, 1]
        for sample in range(len(labels)):
            value = ratios[gene, sample]
            if labels[sample]:
                residuals[gene, sample] = (value - case_mean) * case_scale
            else:
                residuals[gene, sample] = (value - control_mean) * control_scale
    return residuals


@kernel
def _compute_power(
    offsets: IntArray,
    columns: IntArray,
    differences: FloatArray,
    residuals: FloatArray,
    alpha: float,
) -> FloatArray:
    """Return s(i, k) = t_k + min(t_ik - t_i, t_ik - t_k) - alpha |t_i - t_k| for each CSR entry.

    The sparsity pattern must be symmetric and sorted: (i, k) and (k, i) are computed together.
    """
    variances = np.array([(row.astype(np.float64) ** 2).sum() for row in residuals])
    t = np.abs(differences) / np.sqrt(np.maximum(variances, MIN_VARIANCE))
    similarity = np.empty(len(columns), np.float32)
    next_entries = offsets[:-1].copy()
    for i in range(len(differences)):
        for entry in range(next_entries[i], offsets[i + 1]):
            k = np.uint64(columns[entry])
            covariance = np.float32(0)
            for sample in range(residuals.shape[1]):
                covariance += residuals[i, sample] * residuals[k, sample]
            pair_variance = max(variances[i] + variances[k] + 2 * covariance, MIN_VARIANCE)
            pair_t = abs(differences[i] + differences[k]) / np.sqrt(pair_variance)
            symmetric_term = pair_t - max(t[i], t[k]) - alpha * abs(t[i] - t[k])
            similarity[entry] = t[k] + symmetric_term
            similarity[next_entries[k]] = t[i] + symmetric_term
            next_entries[k] += 1
    return similarity
