"""Active modules without a label null: from a table of gene scores, or from very few samples.

The network null alone would flag any co-expressed complex. So a module is flagged only if it also
contains a gene that is significant by itself, which a table without a signal rarely has.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special
lazy from scipy.stats import false_discovery_control

from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor
from netmark.kernels.arrays import BoolArray, FloatArray
from netmark.methods.active import Active, GeneNetwork, list_contrasts
from netmark.methods.selection import select_subnetworks
from netmark.methods.subnetworks import SubnetworkSet
from netmark.options import SearchOptions
from netmark.statistics.permutation_tests import (
    SIGNIFICANCE_LEVEL,
    NullDistribution,
    PermutationTestResult,
    SamplingPlan,
    TestStatus,
    search_rows,
)
lazy from netmark.statistics.moderated_t import compute_moderated_t


@dataclass(frozen=True, eq=False)
class ScoreSearch:
    method: Active
    options: SearchOptions
    network: GeneNetwork
    z_scores: Mapping[int, FloatArray]  # by target, for the genes of `network`
    is_signed: bool = True

    @property
    def seed(self) -> int:
        return self.options.seed

    def find_candidates(self) -> SubnetworkSet:
        targets = list(self.z_scores)
        return self.method.search_scores(
            self._stack_scores(), self.network, targets, self.is_signed
        )

    def search_row_null(self, generators: Iterable[Generator]) -> Iterator[SubnetworkSet]:
        z_scores = self._stack_scores()
        permuted = [
            z_scores[:, self.method.draw_row_permutation(z_scores.shape[1], self.network, rng)]
            for rng in generators
        ]
        return self.method.search_null_scores(permuted, self.network, self.is_signed)

    def run_network_test(self, executor: Executor) -> PermutationTestResult:
        """Search, and test the modules that are kept against permutations of the genes."""
        count = self.options.permutations
        candidates = self.find_candidates()
        modules = select_subnetworks(candidates, self.options.top, self.options.max_overlap)
        if not count:
            return PermutationTestResult(modules, TestStatus.SKIPPED)
        null = NullDistribution(modules)
        batch_size = self.method.permutations_per_task
        plan = SamplingPlan(executor, "Gene permutations", batch_size, self.options.sequential)
        null.sample_permutations(search_rows, self, range(count), plan)
        p_adjusted = null.compute_family_wise_p()
        modules = modules.add_attributes(
            {"p_network": null.compute_pointwise_p(), "p_network_adjusted": p_adjusted}
        )
        min_p = 1 / (count + 1)
        status = TestStatus.TOO_FEW_PERMUTATIONS
        if min_p <= SIGNIFICANCE_LEVEL:
            status = TestStatus.NETWORK_ONLY
            is_specific = (p_adjusted <= SIGNIFICANCE_LEVEL) & self.has_significant_gene(modules)
            modules = modules.add_attributes({"network_specific": is_specific})
        best_scores = {"labels": [], "rows": null.get_best_scores()}
        return PermutationTestResult(modules, status, min_p, best_null_scores=best_scores)

    def has_significant_gene(self, modules: SubnetworkSet) -> BoolArray:
        """Apply Benjamini and Hochberg's procedure to all genes and targets together."""
        z_scores = self._stack_scores()
        p = 2 * special.ndtr(-np.abs(z_scores)) if self.is_signed else special.ndtr(-z_scores)
        q = false_discovery_control(p.ravel()).reshape(p.shape)
        q_by_target = dict(zip(self.z_scores, q, strict=True))
        min_q = [
            q_by_target[target][modules.get_members(index)].min()
            for index, target in enumerate(modules.target.tolist())
        ]
        return np.array(min_q) <= SIGNIFICANCE_LEVEL

    def _stack_scores(self) -> FloatArray:
        return np.array(list(self.z_scores.values()))


def compute_moderated_scores(dataset: Dataset, gene_ids: pd.Index) -> dict[int, FloatArray]:
    """Return by target the z-scores of `gene_ids`, from a moderated t over all genes of `dataset`.

    The linear model includes the batches and the covariates. It also includes the groups, unless
    each has one outcome; its samples are then averaged.
    """
    design = dataset.design
    targets, responses = zip(*list_contrasts(dataset.outcome, design), strict=True)
    x = np.nan_to_num(dataset.expression - dataset.standardizer.mean[:, None])
    group_indicators = np.eye(design.groups.max() + 1)[design.groups]
    averaging = group_indicators / group_indicators.sum(axis=0)
    model_matrix = np.column_stack([*responses, design.compute_basis()])
    codes = dataset.outcome.get_codes()
    if np.allclose(group_indicators @ (codes @ averaging), codes):
        x = x @ averaging
        model_matrix = averaging.T @ model_matrix
    else:
        model_matrix = np.hstack([model_matrix, group_indicators])
    rows = dataset.gene_ids.get_indexer(gene_ids)
    z_scores = {}
    for index, target in enumerate(targets):
        contrast = np.zeros(model_matrix.shape[1])
        contrast[: len(targets)] = -1 / max(len(targets) - 1, 1)
        contrast[index] = 1
        z_scores[target] = compute_moderated_t(x, model_matrix, contrast).to_z_scores()[rows]
    return z_scores
