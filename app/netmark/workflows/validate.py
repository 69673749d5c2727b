"""`evaluate --on`: a run's model and each of its subnetworks in other cohorts."""

import copy
import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from netmark.data.combination import check_independent, check_time_units, prepare_cohorts
from netmark.data.dataset import Dataset
from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.data.selection import match_name
from netmark.errors import OptionError
from netmark.execution.executor import Executor
from netmark.execution.seeding import Stream, create_generator
from netmark.kernels.arrays import FloatArray
from netmark.model.features import GeneFeatures, SubnetworkFeatures
from netmark.options import SampleSelection
from netmark.outcomes.base import ALL_CLASSES, HeldOutPredictions
from netmark.results import Replication, Subnetwork
from netmark.statistics.cross_validation import ModelComparison
from netmark.statistics.replication import ReplicationTest, TargetMapping
from netmark_loaders.text import format_truncated_list


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    training: PreparedCohort
    validation: PreparedCohort
    selection: SampleSelection  # of the validation cohorts, with the run's defaults filled in
    risk_class: int | None  # the class whose log-odds are a risk, if classes predict survival

    @classmethod
    def from_tables(
        cls,
        training: PreparedCohort,
        training_selection: SampleSelection,
        tables: Mapping[str, CohortTables],
        cohort_names: tuple[str, ...],
        label: str | None,
        requested: SampleSelection,
        unrelated_ids: bool,
    ) -> ExternalValidation:
        """Prepare the validation cohorts. Raise if they are not independent of `training`."""
        cohorts = {name: tables[name] for name in cohort_names}
        selection = _inherit_selection(training_selection, label, requested)
        if len(cohorts) == 1 and selection.group is None and training.group:
            columns = tables[cohort_names[0]].samples.columns
            selection = copy.replace(selection, group=match_name(training.group, columns))
        unordered = copy.replace(selection, positive=None)
        validation = prepare_cohorts(
            cohorts, label or training.label, unordered, None, training.class_values
        )
        risk_class = _check_outcomes(training, validation, selection, requested)
        validation.dataset.outcome.check_evaluable(validation.dataset.design)
        if selection.event_within is not None and requested.event_within is None:
            check_time_units([*training.parts.items(), *validation.parts.items()])
        pairs = [
            *itertools.product(training.parts.items(), validation.parts.items()),
            *itertools.combinations(validation.parts.items(), 2),
        ]
        check_independent(tables, pairs, unrelated_ids)
        absent = [name for name in training.class_values if name not in validation.class_values]
        if absent and validation.class_values:
            validation.notes.append(
                f"It has no class {format_truncated_list(absent)}, so none is predicted."
            )
        return cls(training, validation, selection, risk_class)

    def predict_frozen(self, comparison: ModelComparison) -> HeldOutPredictions:
        """Each cohort is a fold, predicted from the genes that it shares with the training data."""
        parts = [
            comparison.predict_cohort(self.training.dataset, part.dataset)
            for part in self.validation.parts.values()
        ]
        values = {
            name: self._map_outputs(np.vstack([part[name] for part in parts]))[None]
            for name in parts[0]
        }
        return HeldOutPredictions(values, self.validation.dataset.design.cohorts[None])

    def predict_refit(
        self,
        comparison: ModelComparison,
        features: SubnetworkFeatures,
        folds: int,
        repeats: int,
        executor: Executor,
    ) -> HeldOutPredictions:
        training = self.training.dataset
        gene_ids = training.gene_ids.intersection(self.validation.dataset.gene_ids, sort=False)
        top_genes = GeneFeatures.select_top_genes(training.select_genes(gene_ids), features)
        comparison = copy.replace(comparison, top_genes=top_genes)
        return comparison.cross_validate(self.validation.dataset, folds, repeats, executor)

    def replicate_subnetworks(
        self, subnetworks: list[Subnetwork], seed: int
    ) -> tuple[list[Replication], dict[str, list[Replication]]]:
        """Return the replication in all validation cohorts together, and in each."""
        test = ReplicationTest(subnetworks, self.training.dataset, self._map_targets())
        effects = {
            name: test.estimate_effects(self._get_adjusted_part(index, part.dataset))
            for index, (name, part) in enumerate(self.validation.parts.items())
        }
        pooled = test.describe_effects(list(effects.values()))
        shares = test.compare_random_sets(
            self.validation.dataset, create_generator(seed, Stream.RANDOM_SETS)
        )
        for row in pooled:
            row["random_share"] = float(shares[row["rank"] - 1])
        return pooled, {name: test.describe_effects([item]) for name, item in effects.items()}

    def _get_adjusted_part(self, index: int, dataset: Dataset) -> Dataset:
        design = self.validation.dataset.design
        return copy.replace(
            dataset, design=design.select_samples(np.flatnonzero(design.cohorts == index))
        )

    def _map_outputs(self, outputs: FloatArray) -> FloatArray:
        """Keep the classes that the validation cohorts have, or turn classes into a risk."""
        if self.risk_class is not None:
            return self.training.dataset.outcome.to_scores(outputs, self.risk_class)[:, None]
        if not self.training.class_values:
            return outputs
        indices = [
            list(self.training.class_values).index(name) for name in self.validation.class_values
        ]
        probabilities = outputs[:, indices].clip(1e-300)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def _map_targets(self) -> dict[str | None, TargetMapping]:
        training_names = list(self.training.class_values)
        validation_names = list(self.validation.class_values)
        if self.risk_class is not None:
            return {training_names[self.risk_class]: TargetMapping(self.risk_class, ALL_CLASSES)}
        if not training_names:
            return {None: TargetMapping(ALL_CLASSES, ALL_CLASSES)}
        names = training_names[1:] if len(training_names) == 2 else validation_names
        return {
            name: TargetMapping(training_names.index(name), validation_names.index(name))
            for name in names
        }


def _inherit_selection(
    training: SampleSelection, label: str | None, requested: SampleSelection
) -> SampleSelection:
    """Use the run's outcome, positive class, covariates and centering, by default."""
    inherited_names = ["positive", "adjust", "sample_shift"]
    if not (label or requested.survival or requested.trait):
        inherited_names += ["survival", "event_within", "trait"]
    return requested.add_defaults({name: getattr(training, name) for name in inherited_names})


def _check_outcomes(
    training: PreparedCohort,
    validation: PreparedCohort,
    selection: SampleSelection,
    requested: SampleSelection,
) -> int | None:
    """Raise unless the run can predict the validation outcome. Return the class of high risk."""
    training_kind = training.dataset.outcome.kind
    validation_kind = validation.dataset.outcome.kind
    class_names = list(training.class_values)
    if training_kind == validation_kind:
        if requested.positive is not None:
            raise OptionError(
                "`positive` only says which class of a run has the higher risk in `survival`."
            )
        return None
    if validation_kind != "survival" or len(class_names) != 2:
        raise OptionError(
            f"The run's outcome is {training_kind}, which cannot be tested against"
            f" {validation_kind}. Give the validation cohort the same kind of outcome."
        )
    name = match_name(selection.positive or "", class_names)
    if name is None:
        raise OptionError(
            f"Name the higher-risk class in `positive`: {format_truncated_list(class_names)}."
        )
    return class_names.index(name)
