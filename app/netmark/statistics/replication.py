"""Whether each subnetwork's association recurs in other cohorts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import false_discovery_control

from netmark.data.dataset import Dataset
from netmark.kernels.arrays import FloatArray, IntArray
from netmark.kernels.scaling import standardize_rows
from netmark.model.features import SubnetworkFeatures
from netmark.outcomes.regression import Effects, pool_effects
from netmark.results import Replication, Subnetwork
from netmark.statistics.permutation_tests import SIGNIFICANCE_LEVEL

RANDOM_SET_COUNT = 200
MIN_MEASURED_FRACTION = 0.5  # of its members, for a subnetwork to be tested in a cohort


class TargetMapping(NamedTuple):
    """A target in the training cohort, and the same comparison in the validation cohort."""

    training: int
    validation: int


class ReplicationTest:
    """Subnetworks with frozen members and weights, and the directions found in training.

    A subnetwork is tested on the target that it marks. If it marks all classes, it is tested on
    the one that it separates best in training. `targets` are those of the validation cohort.
    """

    def __init__(
        self,
        subnetworks: Sequence[Subnetwork],
        training: Dataset,
        targets: dict[str | None, TargetMapping],
    ) -> None:
        self.subnetworks = subnetworks
        self.training = training
        self.features = SubnetworkFeatures.from_records(subnetworks)
        self.target_names = list(targets)
        self.targets = list(targets.values())
        activities = self._compute_activities(training)
        statistics = np.array(
            [
                training.outcome.compute_statistics(activities, training.design, item.training)
                for item in self.targets
            ]
        )
        self.target_indices = np.abs(statistics).argmax(axis=0)
        self.is_testable = np.ones(len(subnetworks), bool)
        for index, subnetwork in enumerate(subnetworks):
            if subnetwork["target"] in targets:
                self.target_indices[index] = self.target_names.index(subnetwork["target"])
            elif subnetwork["target"] is not None and len(targets) > 1:
                self.is_testable[index] = False
        self.signs = np.where(
            statistics[self.target_indices, np.arange(len(subnetworks))] < 0, -1, 1
        )

    def estimate_effects(self, validation: Dataset) -> Effects:
        """Return the effects in one cohort. An untested subnetwork has a standard error of 0."""
        is_measured = self.features.member_ids.isin(validation.gene_ids)
        offsets = self.features.offsets
        measured_fractions = np.add.reduceat(is_measured, offsets[:-1], dtype=int) / np.diff(
            offsets
        )
        is_tested = self.is_testable & (measured_fractions >= MIN_MEASURED_FRACTION)
        activities = self._compute_activities(validation)
        estimates, errors = np.zeros((2, len(activities)))
        for index, target in enumerate(self.targets):
            rows = is_tested & (self.target_indices == index)
            effects = validation.outcome.estimate_effects(
                activities[rows], validation.design, target.validation
            )
            estimates[rows] = effects.estimates
            errors[rows] = effects.standard_errors
        return Effects(estimates, errors, effects.degrees_of_freedom)

    def describe_effects(self, cohort_effects: Sequence[Effects]) -> list[Replication]:
        """Pool the cohorts, test one-sided in the training direction, and adjust for the run."""
        effects = pool_effects(cohort_effects).effects
        indices = np.flatnonzero(
            np.any([item.standard_errors > 0 for item in cohort_effects], axis=0)
        )
        p = effects.compute_p(self.signs)[indices]
        q = false_discovery_control(p)
        intervals = effects.compute_intervals()
        return [
            Replication(
                rank=self.subnetworks[index]["rank"],
                target=self.target_names[self.target_indices[index]],
                expected_sign=int(self.signs[index]),
                effect=float(effects.estimates[index]),
                effect_interval=intervals[index].tolist(),
                p=float(p_value),
                q=float(q_value),
                replicated=bool(q_value <= SIGNIFICANCE_LEVEL),
            )
            for index, p_value, q_value in zip(indices.tolist(), p, q, strict=True)
        ]

    def compare_random_sets(self, validation: Dataset, rng: np.random.Generator) -> FloatArray:
        """Return for each subnetwork the share of random gene sets of its size that do as well.

        Each random gene takes the sign of its training association, as the members did.
        """
        gene_ids = self.training.gene_ids.intersection(validation.gene_ids, sort=False)
        sizes = np.diff(self.features.offsets)
        draws: IntArray = rng.integers(len(gene_ids), size=(sizes.max(initial=0), RANDOM_SET_COUNT))
        drawn_genes, draws = np.unique(draws, return_inverse=True)
        training_z = self.training.select_genes(gene_ids[drawn_genes]).z
        validation_z = validation.select_genes(gene_ids[drawn_genes]).z
        activities = self._compute_activities(validation)
        shares = np.ones(len(sizes))
        for index, target in enumerate(self.targets):
            compute_statistics = partial(
                validation.outcome.compute_statistics,
                design=validation.design,
                target=target.validation,
            )
            response = self.training.outcome.compute_response(self.training.design, target.training)
            signed_z = validation_z * np.sign(training_z @ response)[:, None]
            observed = self.signs * compute_statistics(activities)
            sums = np.zeros((RANDOM_SET_COUNT, signed_z.shape[1]))
            for size, genes in enumerate(draws, 1):
                sums += signed_z[genes]
                rows = (self.target_indices == index) & (sizes == size)
                if rows.any():
                    shares[rows] = (compute_statistics(sums) >= observed[rows, None]).mean(axis=1)
        return shares

    def _compute_activities(self, dataset: Dataset) -> FloatArray:
        members = dataset.select_genes(
            dataset.gene_ids[dataset.gene_ids.isin(self.features.gene_ids)]
        )
        return standardize_rows(self.features.compute_values(members.z, members.gene_ids))
