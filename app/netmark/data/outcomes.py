"""From columns of a sample table to an outcome and to covariates."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from netmark.data.classes import ClassValues, encode_classes, resolve_classes, select_positive_class
from netmark.data.selection import get_column, parse_numbers
from netmark.errors import DataError
from netmark.kernels.arrays import FloatArray
from netmark.options import SampleSelection
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.continuous import ContinuousOutcome
from netmark.outcomes.design import Design
from netmark.outcomes.survival import SurvivalOutcome
from netmark_loaders.text import format_truncated_list

EVENT_CLASS = "event"
EVENT_FREE_CLASS = "event_free"
MIN_EVENT_COUNT = 5
MIN_TRAIT_SAMPLE_COUNT = 5
MIN_SAMPLES_PER_COVARIATE = 3
_EVENT_PATTERN = re.compile(
    r"1(\.0*)?|1:.*|t|true|y|yes|dead|deceased|died|death|event|relapsed?|recurred|recurrence|progressed"
    r"|recurred/progressed|progression"
)
_CENSORED_PATTERN = re.compile(r"0(\.0*)?|0:.*|f|false|n|no|alive|living|censored|disease.?free")


class EncodedOutcome(NamedTuple):
    outcome: Outcome
    sample_ids: pd.Index  # of the samples that have the outcome
    class_values: ClassValues  # empty unless the outcome is categorical


def get_outcome_columns(
    table: pd.DataFrame, label: str | None, selection: SampleSelection
) -> pd.DataFrame:
    """Return the column of the label or the trait, or those of the time and the event."""
    names = selection.survival or [selection.trait or label or ""]
    return pd.concat([get_column(table, name) for name in names], axis=1)


def get_label_column(columns: pd.DataFrame, selection: SampleSelection) -> pd.Series | None:
    """Return the text that defines the classes, or None if the outcome has no classes."""
    if selection.event_within is not None:
        return _derive_event_classes(columns, selection.event_within)
    return None if selection.survival or selection.trait else columns.iloc[:, 0]


def encode_outcome(
    columns: pd.DataFrame, all_columns: pd.DataFrame, selection: SampleSelection
) -> EncodedOutcome:
    """Encode the rows `columns`. The option `classes` may name any value of `all_columns`."""
    labels = get_label_column(columns, selection)
    if labels is None:
        if selection.trait:
            return _encode_trait(columns.iloc[:, 0])
        times, events = parse_survival(columns)
        return EncodedOutcome(SurvivalOutcome(times.to_numpy(), events.to_numpy()), times.index, {})
    is_derived = selection.event_within is not None
    known_labels = all_columns.iloc[:, 0] if selection.classes and not is_derived else labels
    class_values = resolve_classes(known_labels, selection.classes)
    positive = selection.positive or (EVENT_CLASS if is_derived and not selection.classes else None)
    if positive is not None and len(class_values) > 1:
        class_values = select_positive_class(class_values, positive)
    return EncodedOutcome(*encode_classes(labels, class_values), class_values)


def _encode_trait(column: pd.Series) -> EncodedOutcome:
    values = parse_numbers(column, "`trait`").dropna()
    if len(values) < MIN_TRAIT_SAMPLE_COUNT or values.nunique() < 3:
        raise DataError(
            f"Column {column.name!r} has {values.nunique()} different values in {len(values)}"
            " samples, too few for a `trait`. For classes, use `label`."
        )
    return EncodedOutcome(ContinuousOutcome(values.to_numpy()), values.index, {})


def parse_survival(columns: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return the times and the events of the samples that have both."""
    columns = columns[(columns != "").all(axis=1)]
    event_column = columns.iloc[:, 1]
    times = parse_numbers(columns.iloc[:, 0], "The time of `survival` (TIME,EVENT)")
    if (times < 0).any():
        raise DataError(
            f"Column {times.name!r} has a negative time for sample"
            f" {format_truncated_list(times.index[times < 0], 3)}. Correct it, or exclude those"
            f" samples with `where={f'{times.name}>=0'!r}`."
        )
    codes = event_column.str.strip().str.casefold()
    events = codes.map(lambda code: bool(_EVENT_PATTERN.fullmatch(code))).astype(bool)
    is_known = events | codes.map(lambda code: bool(_CENSORED_PATTERN.fullmatch(code))).astype(bool)
    if set(codes.str.removesuffix(".0")) in ({"1", "2"}, {"2"}):
        raise DataError(
            f"Column {event_column.name!r} codes events as 1 and 2, and either could mean an"
            " event. Recode it as 1 for an event and 0 for censored."
        )
    if not is_known.all():
        unknown = format_truncated_list(sorted(set(event_column[~is_known])), 4)
        raise DataError(
            f"Column {event_column.name!r} has {unknown}, and the event of `survival` (TIME,EVENT)"
            " should be 1/0, dead/alive, yes/no or TRUE/FALSE. Recode it, or exclude those samples"
            " with `where`."
        )
    return times, events


def _derive_event_classes(columns: pd.DataFrame, horizon: float) -> pd.Series:
    """A sample that is censored before `horizon` gets no class."""
    times, events = parse_survival(columns)
    labels = pd.Series("", columns.index, name=f"{events.name} within {horizon:g} {times.name}")
    labels[times.index[times >= horizon]] = EVENT_FREE_CLASS
    labels[times.index[events & (times <= horizon)]] = EVENT_CLASS
    return labels


def check_event_count(outcome: Outcome, label: str) -> None:
    if isinstance(outcome, SurvivalOutcome) and outcome.events.sum() < MIN_EVENT_COUNT:
        raise DataError(
            f"{label!r} has {outcome.events.sum()} events in {len(outcome.events)} samples; at"
            f" least {MIN_EVENT_COUNT} are needed. Check the event's coding, or add samples."
        )


def get_covariate_columns(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    columns = [get_column(table, name) for name in names]
    return pd.DataFrame({column.name: column for column in columns}, table.index)


def encode_covariates(columns: pd.DataFrame) -> FloatArray:
    """Return standardized rows: one for a column of numbers, and indicators for one of text."""
    rows = np.array([*_encode_covariate(columns[name]) for name in columns], float).reshape(
        -1, len(columns)
    )
    if len(rows) * MIN_SAMPLES_PER_COVARIATE > len(columns):
        raise DataError(
            f"`adjust` needs {len(rows)} coefficients, too many for {len(columns)} samples. Leave"
            " out a column with many different values."
        )
    return np.asarray((rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True))


def _encode_covariate(column: pd.Series) -> FloatArray:
    is_numeric = (
        pd.to_numeric(column, errors="coerce").notna().mean() > 0.5 and column.nunique() > 5
    )
    values = parse_numbers(column, "`adjust`") if is_numeric else column
    if values.nunique() < 2:
        raise DataError(f"Covariate {column.name!r} has only one value. Remove it from `adjust`.")
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.notna().all():
        return np.array([numbers], float)
    return np.array(pd.get_dummies(column, drop_first=True).T, float)


def check_covariates(outcome: Outcome, columns: pd.DataFrame) -> None:
    """Raise if a covariate, or all together, leave nothing of the outcome to explain."""
    candidates = [[name] for name in columns] + [list(columns)] * (columns.shape[1] > 1)
    for names in candidates:
        covariates = encode_covariates(columns[names])
        if _is_determined(outcome, Design.from_factors(len(columns), covariates=covariates)):
            raise DataError(
                f"Covariate {format_truncated_list(names)} determines the outcome, so no gene could"
                " add to it. Remove it from `adjust`."
            )


def _is_determined(outcome: Outcome, design: Design) -> bool:
    if isinstance(outcome, SurvivalOutcome):
        targets = [outcome.times, outcome.events.astype(float)]
    elif isinstance(outcome, CategoricalOutcome):
        targets = [outcome.get_target_labels(item).astype(float) for item in outcome.list_targets()]
    else:
        targets = [outcome.compute_response(Design.from_factors(len(design.groups)), 0)]
    results = []
    for target in targets:
        residuals = design.residualize_rows(target)
        fitted = target - residuals
        is_binary = set(target) == {0, 1} and len(target) >= 10 * len(design.covariates) + 10
        is_separated = is_binary and fitted[target == 1].min() > fitted[target == 0].max() + 1e-9
        results.append(is_separated or residuals.var() < 1e-3 * target.var())
    return all(results) if isinstance(outcome, CategoricalOutcome) else any(results)
