"""Columns, rows and groups of a sample table, as the user's options select them."""

import operator
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from netmark.errors import DataError, OptionError
from netmark_loaders.samples import is_patient_column
from netmark_loaders.text import format_truncated_list

NO_GROUP = "none"
_COMPARISONS = frozendict(
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
)


def match_name(text: str, names: Iterable[str]) -> str | None:
    """Return `text`, or the only name that differs from it in letter case or outer spaces."""
    matches = [name for name in names if name.strip().casefold() == text.strip().casefold()]
    if text in matches:
        return text
    return matches[0] if len(matches) == 1 else None


def get_column(table: pd.DataFrame, name: str) -> pd.Series:
    column_name = match_name(name, table.columns)
    if column_name is not None:
        return table[column_name]
    if table.columns.empty:
        raise OptionError(
            f"There is no column {name!r}: the cohort has no sample table. Load it with `samples`."
        )
    columns = format_truncated_list(table.columns)
    raise OptionError(f"There is no column {name!r}. The cohort's sample table has {columns}.")


def get_complete_column(table: pd.DataFrame, name: str) -> pd.Series:
    column = get_column(table, name)
    blank_samples = column.index[column == ""]
    if len(blank_samples):
        raise DataError(
            f"Column {name!r} is empty for sample {format_truncated_list(blank_samples, 3)}. Fill"
            " it in, or exclude those samples with `where`."
        )
    return column


def parse_numbers(column: pd.Series, purpose: str) -> pd.Series:
    """Return floats, with NaN for empty cells. `purpose` names the option in an error."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    invalid_values = column[(column != "") & ~np.isfinite(numbers)]
    if len(invalid_values):
        raise DataError(
            f"{purpose} needs numbers, and column {column.name!r} has"
            f" {format_truncated_list(sorted(set(invalid_values)), 4)}. Correct those values, or"
            f" exclude their samples with `where={f'{column.name}!={invalid_values.iloc[0]}'!r}`."
        )
    return numbers


def rename_columns(table: pd.DataFrame, cohort_name: str, renamings: Sequence[str]) -> pd.DataFrame:
    """Apply each COHORT:OLD=NEW that names this cohort, and each OLD=NEW whose OLD it has."""
    for renaming in renamings:
        old_name, _, new_name = renaming.removeprefix(f"{cohort_name}:").partition("=")
        if renaming.startswith(f"{cohort_name}:") or match_name(old_name, table.columns):
            column = get_column(table, old_name)
            replaced_names = {column.name, match_name(new_name, table.columns)} - {None}
            table = table.drop(columns=list(replaced_names)).assign(**{new_name.strip(): column})
    return table


def filter_samples(table: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Return the rows that meet all `conditions`, such as sex=F, stage=I+II or age>50."""
    all_rows = table
    for condition in conditions:
        name, operator_name, text = _parse_condition(condition, table)
        column = get_column(table, name)
        if operator_name in ("=", "!="):
            has_value = column.isin(parse_values(text, all_rows[column.name]))
            table = table[has_value if operator_name == "=" else ~has_value & (column != "")]
        else:
            numbers = parse_numbers(column, f"`where={condition!r}`")
            table = table[_COMPARISONS[operator_name](numbers, _parse_threshold(text, condition))]
    if not len(table):
        raise DataError("No sample meets all conditions of `where`. Remove one of them.")
    return table


def _parse_condition(condition: str, table: pd.DataFrame) -> tuple[str, str, str]:
    name, separator, text = condition.partition("=")
    if separator and match_name(name, table.columns):  # a column's name may contain < or >
        return name, separator, text
    match = re.fullmatch(r"(.*?)([<>!]=|[<>=])(.*)", condition, re.DOTALL)
    if match is None:
        raise OptionError(f"`where` takes COLUMN=VALUE, or !=, <, <=, > or >=; got {condition!r}.")
    return match[1], match[2], match[3]


def _parse_threshold(text: str, condition: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise OptionError(
            f"`where={condition!r}` compares with {text!r}; expected a number."
        ) from None


def resolve_groups(
    table: pd.DataFrame, group: str | None, candidates: Iterable[str]
) -> pd.Series | None:
    """Return the column `group`, or by default the first of `candidates` that repeats a patient."""
    if group is not None:
        is_disabled = group.casefold() == NO_GROUP and group not in table
        return None if is_disabled else get_complete_column(table, group)
    for name in filter(is_patient_column, candidates):
        column = table[name]
        patients = column[column != ""]
        if 2 < patients.nunique() < len(patients):
            return column.mask(column == "", "sample " + table.index.to_series())
    return None


def parse_values(text: str, column: pd.Series) -> list[str]:
    """Return the values of `column` that `text` names, joined by +."""
    known_values = set(column) - {""}
    if values := split_values(text, known_values):
        return values
    listed = format_truncated_list(sorted(known_values))
    raise OptionError(f"Column {column.name!r} has no value {text!r}; it has {listed}.")


def split_values(text: str, known_values: set[str]) -> list[str]:
    """Split `text` at +, where a value may contain a + itself (ER+). Return [] on failure."""
    if value := match_name(text, known_values):
        return [value]
    for position, character in enumerate(text):
        first = match_name(text[:position], known_values) if character == "+" else None
        if first and (remaining := split_values(text[position + 1 :], known_values)):
            return [first, *remaining]
    return []
