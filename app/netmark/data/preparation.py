"""Building a `Dataset` from a cohort: select samples, encode the outcome, drop unusable genes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from netmark.data import outcomes, preprocessing
from netmark.data.classes import ClassValues
from netmark.data.dataset import Dataset
from netmark.data.sample_shift import center_samples
from netmark.data.selection import NO_GROUP, filter_samples, get_complete_column, resolve_groups
from netmark.errors import DataError
from netmark.options import SampleSelection
from netmark.outcomes.base import Outcome
from netmark.outcomes.design import Design, find_informative_samples
from netmark.outcomes.survival import SurvivalOutcome
from netmark_loaders.expression import MAX_MISSING_FRACTION

SAMPLE_SHIFT_NOTES = frozendict(
    center="Each sample was centered (`sample_shift='center'`).",
    keep="The samples were not checked for a shift with the outcome (`sample_shift='keep'`).",
)


class CohortTables(NamedTuple):
    expression: pd.DataFrame  # genes x samples, in float32
    samples: pd.DataFrame  # a row of text for each sample


@dataclass(frozen=True, eq=False)
class PreparedCohort:
    """A dataset, with what the selection resolved to in its cohort or cohorts."""

    dataset: Dataset
    samples: pd.DataFrame  # the rows of the sample table that are in the dataset
    label: str
    class_values: ClassValues
    groups: pd.Series | None  # the name of each sample's group
    batch: str | None
    notes: list[str]
    adjust: list[str] = field(default_factory=list)  # the columns of the covariates
    parts: Mapping[str, Self] = frozendict()  # by name, the cohorts that were combined into this

    @property
    def group(self) -> str | None:
        return None if self.groups is None else str(self.groups.name)

    def select_complete_samples(self, names: Sequence[str]) -> Self:
        """Return a copy without the samples for which one of these columns is empty."""
        is_complete = (outcomes.get_covariate_columns(self.samples, names) != "").all(axis=1)
        for index, name in enumerate(self.parts):
            if not is_complete[self.dataset.design.cohorts == index].any():
                raise DataError(f"No sample of cohort {name!r} has all columns of `adjust`.")
        dataset = self.dataset.select_samples(np.flatnonzero(is_complete))
        return replace(self, dataset=dataset, samples=self.samples[is_complete])

    def add_covariates(self, names: Sequence[str]) -> Self:
        """Return a copy whose design has these columns, which must be complete, as covariates."""
        columns = outcomes.get_covariate_columns(self.samples, names)
        design = replace(self.dataset.design, covariates=outcomes.encode_covariates(columns))
        outcomes.check_covariates(self.dataset.outcome, columns)
        return replace(self, dataset=replace(self.dataset, design=design), adjust=list(columns))


def prepare_cohort(
    cohort: CohortTables,
    label: str | None,
    selection: SampleSelection,
    group_candidates: Sequence[str] | None = None,
) -> PreparedCohort:
    """Build the dataset of a cohort, without covariates; a sample that lacks one is excluded.

    Without `selection.group`, a patient column is detected among `group_candidates`; by default
    these are all columns but those of the outcome.
    """
    notes = []

    def exclude_samples(table: pd.DataFrame, keep_ids: pd.Index, reason: str) -> pd.DataFrame:
        if len(keep_ids) < len(table):
            notes.append(f"Excluded {len(table) - len(keep_ids):,} samples {reason}.")
        return table.loc[keep_ids]

    def exclude_incomplete(table: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
        for name in columns:
            keep_ids = table.index[table[name] != ""]
            table = exclude_samples(table, keep_ids, f"that have no {name}")
        return table

    all_columns = outcomes.get_outcome_columns(cohort.samples, label, selection)
    keep_ids = filter_samples(cohort.samples, selection.where).index
    table = exclude_samples(cohort.samples, keep_ids, "by `where`")
    table = exclude_incomplete(table, all_columns)
    table = exclude_incomplete(table, outcomes.get_covariate_columns(table, selection.adjust or ()))
    if not len(table):
        raise DataError(f"No sample is left. {' '.join(notes)}")
    outcome, sample_ids, class_values = outcomes.encode_outcome(
        all_columns.loc[table.index], all_columns, selection
    )
    reason = "of other classes" if selection.event_within is None else "that are censored too early"
    table = exclude_samples(table, sample_ids, reason)

    if group_candidates is None:
        group_candidates = table.columns.drop(all_columns.columns)
    groups = resolve_groups(table, selection.group, group_candidates)
    if groups is not None and isinstance(outcome, SurvivalOutcome):
        outcome = outcome.select_samples(np.flatnonzero(~groups.duplicated()))
        groups = groups.drop_duplicates()
        table = exclude_samples(
            table, groups.index, f"that repeat a {groups.name}; its first is used"
        )
    elif groups is not None and selection.group is None:
        notes.append(
            f"Samples with the same {groups.name} were kept together ({groups.nunique()} groups;"
            f" `group={NO_GROUP!r}` changes this)."
        )
    batches = None if selection.batch is None else get_complete_column(table, selection.batch)
    design = Design.from_factors(len(table), _encode_column(groups), _encode_column(batches))
    if batches is not None and not len(find_informative_samples(outcome.get_codes(), design)):
        raise DataError(
            f"Batch {selection.batch!r} determines the outcome: it varies within no batch, so the"
            " two are confounded. Use samples or classes that share a batch."
        )

    is_centered = selection.sample_shift == "center"
    dataset, gene_notes = _build_dataset(
        cohort.expression, table.index, outcome, design, is_centered
    )
    if selection.sample_shift is not None:
        notes.append(SAMPLE_SHIFT_NOTES[selection.sample_shift])
    batch = None if batches is None else str(batches.name)
    label = ",".join(all_columns.columns)
    return PreparedCohort(dataset, table, label, class_values, groups, batch, notes + gene_notes)


def _encode_column(column: pd.Series | None) -> pd.Series | None:
    return None if column is None else pd.factorize(column, sort=True)[0]


def _build_dataset(
    values: pd.DataFrame, sample_ids: pd.Index, outcome: Outcome, design: Design, is_centered: bool
) -> tuple[Dataset, list[str]]:
    expression = values.to_numpy().take(values.columns.get_indexer(sample_ids), axis=1)
    is_incomplete = preprocessing.find_incomplete_genes(expression, outcome.get_strata())
    is_constant = preprocessing.find_constant_genes(expression, design.batches) & ~is_incomplete
    keep_mask = ~(is_incomplete | is_constant)
    if not keep_mask.any():
        raise DataError("Every gene is constant or missing in these samples. Select others.")
    if not keep_mask.all():
        expression = expression[keep_mask]
    if is_centered:
        center_samples(expression)
    preprocessing.center_batches(expression, design.batches)
    dropped_counts = {
        f"missing in over {MAX_MISSING_FRACTION:.0%} of a class": is_incomplete.sum(),
        "constant": is_constant.sum(),
    }
    notes = [f"Dropped {n:,} genes that are {reason}." for reason, n in dropped_counts.items() if n]
    return Dataset(expression, values.index[keep_mask], sample_ids, outcome, design), notes
