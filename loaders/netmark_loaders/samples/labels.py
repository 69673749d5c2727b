"""Normalize the cells of a sample table: one spelling per class, and "" for missing values."""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal

import pandas as pd

from netmark_loaders.io.cells import is_missing
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.text import format_truncated_list

_UNKNOWN_LABEL = re.compile(
    r"\[(not \w+|unknown|discrepancy|completed|pending)\]"
    r"|not (available|applicable|reported|evaluated)|unknown|missing",
    re.IGNORECASE,
)
_HETEROZYGOTE = re.compile(r"([A-Z])(?!\1)(?i:\1)")


def normalize_labels(
    samples: pd.DataFrame, keep_labels: Collection[str], log: LoadLog
) -> pd.DataFrame:
    """Clear the missing-value markers not in `keep_labels`, unify spellings, and sort columns."""
    columns = {}
    cleared_markers: set[str] = set()
    for name in sorted(samples):
        cells = samples[name].fillna("").tolist()
        markers = _find_missing_markers(set(cells)) - set(keep_labels)
        spellings = _choose_spellings([cell for cell in cells if cell not in markers], name, log)
        columns[name] = [spellings.get(cell, "") for cell in cells]
        cleared_markers |= markers - {""}
    if cleared_markers:
        log.add_note(
            f"Read the labels {format_truncated_list(sorted(cleared_markers), 8)} as missing "
            "(`keep_labels` keeps them)."
        )
    return pd.DataFrame(columns, index=samples.index.rename("sample"), dtype=str)


def is_missing_label(cell: str) -> bool:
    return is_missing(cell) or _UNKNOWN_LABEL.fullmatch(cell) is not None


def _find_missing_markers(labels: set[str]) -> set[str]:
    """Return the labels that mean "missing". In a column that has `+`, `-` is a class."""
    markers = set(filter(is_missing_label, labels))
    return markers - {"-"} if "+" in labels else markers


def _normalize_integer(label: str) -> str:
    """Return 61 for a spreadsheet's 61.0 or 6.1E+01, and any other label unchanged."""
    if re.fullmatch(r"-?\d(\.\d+)?[Ee]\+\d\d", label):
        label = f"{Decimal(label):f}"
    return re.sub(r"^(-?\d+)\.0+$", r"\1", label)


def _choose_spellings(labels: list[str], column: str, log: LoadLog) -> dict[str, str]:
    """Map each label to its most frequent spelling. In genotypes (AA, Aa, aa), case matters."""
    counts = Counter(labels)
    normalized = {label: _normalize_integer(label) for label in counts}
    if all(re.fullmatch(r"-?\d+|", label) for label in normalized.values()):
        return normalized
    if any(map(_HETEROZYGOTE.fullmatch, counts)):
        return {label: label for label in counts}
    spelling_by_key: dict[str, str] = {}
    spellings = {}
    by_preference = sorted(
        counts, key=lambda label: (-counts[label], len(label), label.isupper(), label)
    )
    for label in by_preference:
        key = normalized[label].casefold().removesuffix(".")
        spellings[label] = spelling_by_key.setdefault(key, label)
    changes = [f"{old!r} as {new!r}" for old, new in spellings.items() if old != new]
    if changes:
        log.add_note(f"In the column {column!r}, read {', '.join(changes[:3])}.")
    return spellings
