"""From a label column and the option `classes` to class labels."""

import csv
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from netmark.data.selection import match_name, parse_values, split_values
from netmark.errors import DataError, OptionError
from netmark.outcomes.categorical import CategoricalOutcome
from netmark_loaders.text import format_truncated_list

MAX_CLASS_COUNT = 50

type ClassValues = dict[str, list[str]]  # the values of the label column in each class
type ClassSpecification = str | Sequence[str] | Mapping[str, Sequence[str]] | None


def resolve_classes(column: pd.Series, classes: ClassSpecification) -> ClassValues:
    """Return the classes, ordered by name. By default each value is a class."""
    if not classes:
        return {value: [value] for value in sorted(set(column) - {""})}
    if isinstance(classes, Mapping):
        definitions = list(classes.items())
    else:
        items = next(csv.reader([classes])) if isinstance(classes, str) else classes
        definitions = [_parse_definition(item, column) for item in items]
    class_values: ClassValues = {}
    for name, texts in definitions:
        values = [*parse_values(text, column) for text in texts]
        class_values.setdefault(name or "+".join(values), []).extend(values)
    used_values = pd.Index([*values for values in class_values.values()])
    if used_values.has_duplicates:
        duplicate = used_values[used_values.duplicated()][0]
        raise OptionError(f"`classes` names {duplicate!r} twice. Keep one.")
    return dict(sorted(class_values.items()))


def _parse_definition(item: str, column: pd.Series) -> tuple[str, Sequence[str]]:
    """Parse NAME=VALUES or VALUES, where a value may contain = itself."""
    name, separator, text = item.partition("=")
    if separator and not split_values(item, set(column)):
        return name.strip(), [text]
    return "", [item]


def map_classes(
    training_classes: Mapping[str, Sequence[str]], column: pd.Series, classes: ClassSpecification
) -> ClassValues:
    """Return the values of a validation cohort's `column` under the names of a run's classes."""
    present_values = sorted(set(column) - {""})
    mapped: ClassValues = {}
    if classes:
        for name, values in resolve_classes(column, classes).items():
            mapped[match_name(name, training_classes) or name] = values
    else:
        for name, training_values in training_classes.items():
            matches = {match_name(value, present_values) for value in (name, *training_values)}
            if any(matches):
                mapped[name] = sorted(filter(None, matches))
    if len(mapped) < 2 or mapped.keys() - training_classes.keys():
        example = ",".join(f"{name}=VALUE" for name in list(training_classes)[:2])
        raise OptionError(
            f"The run's classes are {format_truncated_list(training_classes)}, and column"
            f" {column.name!r} of the validation cohort has"
            f" {format_truncated_list(present_values)}. Map at least two with `classes`, as in"
            f" {example}."
        )
    return mapped


def encode_classes(
    column: pd.Series, class_values: ClassValues
) -> tuple[CategoricalOutcome, pd.Index]:
    """Return the outcome, and the ids of the samples that have one."""
    codes = {value: code for code, values in enumerate(class_values.values()) for value in values}
    labels = column.map(codes).dropna()
    outcome = CategoricalOutcome(labels.to_numpy(np.int64, copy=True), tuple(class_values))
    _check_class_sizes(outcome, str(column.name))
    return outcome, labels.index


def _check_class_sizes(outcome: CategoricalOutcome, label: str) -> None:
    names = outcome.class_names
    if len(names) < 2:
        actual = f"only one class, {names[0]!r}" if names else "no class"
        raise DataError(
            f"Column {label!r} gives {actual}; at least two classes are needed. Choose another"
            " `label`, `classes` or `where`."
        )
    if len(names) > MAX_CLASS_COUNT:
        raise DataError(
            f"Column {label!r} has {len(names)} different values; the limit is {MAX_CLASS_COUNT}"
            " classes. Choose another `label`, or merge values with `classes`."
        )
    sizes = np.bincount(outcome.labels, minlength=len(names))
    if small_classes := [name for name, size in zip(names, sizes, strict=True) if size < 2]:
        raise DataError(
            f"Class {format_truncated_list(small_classes)} of {label!r} is too small: a class needs"
            " at least 2 samples. Exclude or merge it with `classes` (the classes are"
            f" {format_truncated_list(names)})."
        )


def select_positive_class(class_values: ClassValues, positive: str) -> ClassValues:
    """Return two classes, of which `positive` is the second; any others are merged."""
    name = match_name(positive, class_values)
    if name is None:
        classes = format_truncated_list(class_values)
        raise OptionError(f"`positive={positive!r}` is not a class; the classes are {classes}.")
    other_names = [other for other in class_values if other != name]
    other_name = other_names[0] if len(other_names) == 1 else f"not {name}"
    return {other_name: [*class_values[other] for other in other_names], name: class_values[name]}
