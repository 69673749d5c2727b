"""One dataset from one cohort or from several."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from netmark.data import outcomes
from netmark.data.classes import ClassValues, map_classes, resolve_classes
from netmark.data.dataset import Dataset
from netmark.data.independence import check_groups_disjoint, check_samples_disjoint
from netmark.data.preparation import CohortTables, PreparedCohort, prepare_cohort
from netmark.data.selection import filter_samples, match_name, rename_columns
from netmark.errors import DataError, NetmarkError, OptionError
from netmark.options import SampleSelection
from netmark.outcomes.design import Design
from netmark_loaders.text import format_truncated_list

MAX_FOLLOW_UP_RATIO = 6  # of two cohorts' median times; years against months give 12


def prepare_cohorts(
    cohorts: Mapping[str, CohortTables],
    label: str | None,
    selection: SampleSelection,
    group_candidates: Sequence[str] | None = None,
    training_classes: ClassValues | None = None,
) -> PreparedCohort:
    """Build one dataset from `cohorts`, which become its `parts` in the order of their names.

    For validation, the classes are mapped to the names of `training_classes`.
    """
    _check_renamings(cohorts, selection.rename)
    renamed = {
        name: tables._replace(samples=rename_columns(tables.samples, name, selection.rename))
        for name, tables in sorted(cohorts.items())
    }
    if len(renamed) == 1 and training_classes is None:
        ((name, tables),) = renamed.items()
        parts = {name: prepare_cohort(tables, label, selection, group_candidates)}
    else:
        parts = _prepare_parts(renamed, label, selection, training_classes)
    prepared = _combine_parts(parts, selection) if len(parts) > 1 else next(iter(parts.values()))
    outcomes.check_event_count(prepared.dataset.outcome, prepared.label)
    return copy.replace(prepared, parts=parts).add_covariates(selection.adjust or ())


def check_independent(
    tables: Mapping[str, CohortTables],
    pairs: Sequence[tuple[tuple[str, PreparedCohort], tuple[str, PreparedCohort]]],
    unrelated_ids: bool,
) -> None:
    """Raise if the two named cohorts of any pair share a sample or a group."""
    for (first_name, first), (second_name, second) in pairs:
        try:
            check_samples_disjoint(
                tables[first_name].expression[first.samples.index],
                tables[second_name].expression[second.samples.index],
                unrelated_ids,
            )
            if not unrelated_ids:
                check_groups_disjoint(first.groups, second.groups)
        except DataError as error:
            raise DataError(f"Cohorts {first_name!r} and {second_name!r}: {error}") from None


def check_time_units(parts: Sequence[tuple[str, PreparedCohort]]) -> None:
    """`event_within` is one number for all `parts`, so their times must have one unit."""
    medians = {}
    for name, part in parts:
        time_column = part.samples[part.label.rpartition(",")[0]]
        medians[name] = pd.to_numeric(time_column).median()
    if max(medians.values()) > MAX_FOLLOW_UP_RATIO * min(medians.values()):
        listed = ", ".join(f"{median:g} in {name!r}" for name, median in medians.items())
        raise DataError(
            f"`event_within` needs one time unit, and the median time is {listed}. Convert the"
            " times; or, for one validation cohort, give `event_within` in its unit."
        )


def _check_renamings(cohorts: Mapping[str, CohortTables], renamings: Sequence[str]) -> None:
    for renaming in renamings:
        old_name, separator, new_name = renaming.partition("=")
        has_column = any(
            match_name(old_name.removeprefix(f"{name}:"), tables.samples.columns)
            for name, tables in cohorts.items()
        )
        if not (separator and new_name.strip() and has_column):
            raise OptionError(
                f"`rename={renaming!r}` names no column of {format_truncated_list(cohorts)}. It"
                " takes OLD=NEW or COHORT:OLD=NEW."
            )


def _prepare_parts(
    cohorts: Mapping[str, CohortTables],
    label: str | None,
    selection: SampleSelection,
    training_classes: ClassValues | None,
) -> dict[str, PreparedCohort]:
    # A value in `where` has to occur in any cohort, not in each.
    all_samples = pd.concat({name: tables.samples for name, tables in cohorts.items()}).fillna("")
    keep_masks = pd.Series(
        all_samples.index.isin(filter_samples(all_samples, selection.where).index),
        all_samples.index,
    )
    selection = copy.replace(selection, where=())
    samples = {name: tables.samples[keep_masks[name]] for name, tables in cohorts.items()}
    labels = {}
    for name, table in samples.items():
        with _add_cohort_to_errors(name, len(cohorts)):
            if not len(table):
                raise DataError("No sample meets all conditions of `where`.")
            columns = outcomes.get_outcome_columns(table, label, selection)
            labels[name] = outcomes.get_label_column(columns, selection)
    class_values = _resolve_shared_classes(list(labels.values()), selection, training_classes)
    parts = {}
    for name, tables in cohorts.items():
        part_selection = selection
        if (column := labels[name]) is not None:
            classes = {
                key: sorted(set(values) & set(column)) for key, values in class_values.items()
            }
            part_selection = copy.replace(selection, classes=classes)
        with _add_cohort_to_errors(name, len(cohorts)):
            parts[name] = prepare_cohort(
                tables._replace(samples=samples[name]), label, part_selection
            )
        if excluded_count := len(tables.samples) - len(samples[name]):
            parts[name].notes.insert(0, f"Excluded {excluded_count:,} samples by `where`.")
    return parts


def _resolve_shared_classes(
    labels: Sequence[pd.Series | None],
    selection: SampleSelection,
    training_classes: ClassValues | None,
) -> ClassValues:
    """Resolve the classes against the values of all cohorts together."""
    if labels[0] is None:
        return {}
    column = pd.concat(labels).rename(labels[0].name)
    if training_classes:
        return map_classes(training_classes, column, selection.classes)
    return resolve_classes(column, selection.classes)


@contextmanager
def _add_cohort_to_errors(name: str, cohort_count: int) -> Iterator[None]:
    try:
        yield
    except NetmarkError as error:
        if cohort_count == 1:
            raise
        hint = "Map other names with `rename` for columns and `classes` for values."
        raise type(error)(f"Cohort {name!r}: {error} {hint}") from None


def _combine_parts(
    parts: Mapping[str, PreparedCohort], selection: SampleSelection
) -> PreparedCohort:
    """Standardize within each cohort, and keep the genes that at least half of them measure."""
    if selection.event_within is not None:
        check_time_units(list(parts.items()))
    datasets = [part.dataset for part in parts.values()]
    cohort_counts = Counter(itertools.chain.from_iterable(item.gene_ids for item in datasets))
    gene_ids = pd.Index(
        sorted(gene for gene, count in cohort_counts.items() if 2 * count >= len(parts))
    )
    blocks = [
        pd.DataFrame(
            item.standardizer.transform(item.expression), item.gene_ids, dtype=np.float32
        ).reindex(gene_ids)
        for item in datasets
    ]
    first = next(iter(parts.values()))
    covariate_names = list(outcomes.get_covariate_columns(first.samples, selection.adjust or ()))
    samples = pd.concat(
        [
            part.samples.rename(
                columns=lambda name: match_name(name, covariate_names) or name,
                index=f"{name}/".__add__,
            )
            for name, part in parts.items()
        ]
    ).fillna("")
    dataset = Dataset(
        np.ascontiguousarray(np.hstack(blocks)),
        gene_ids,
        samples.index,
        first.dataset.outcome.concatenate_samples([item.outcome for item in datasets]),
        Design.concatenate_cohorts([item.design for item in datasets]),
    )
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
    notes.append(
        f"Genes were standardized within each cohort; {len(gene_ids):,} of {len(cohort_counts):,}"
        f" are measured in at least half of the {len(parts)} cohorts."
    )
    class_values = {
        name: sorted({*part.class_values[name] for part in parts.values()})
        for name in first.class_values
    }
    groups = next((part.groups for part in parts.values() if part.groups is not None), None)
    return PreparedCohort(dataset, samples, first.label, class_values, groups, first.batch, notes)
