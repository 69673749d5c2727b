"""Infer the scale of expression values, and convert them to a log scale exactly once."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from netmark_loaders.errors import InputError
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.text import format_truncated_list

type Values = NDArray[np.float32]

MAX_LOG_VALUE = 30
"""Larger values suggest a linear scale: 2**30 exceeds any read count or array intensity."""
MAX_LOG_INTENSITY = 50
"""The log2 intensities of mass spectrometry reach about 40."""
MIN_INTEGER_FRACTION = 1 / 3
"""Estimated counts have this share of integers. Values rounded to one decimal have a tenth."""

_MAX_EXAMPLE_VALUE_COUNT = 200_000
_MIN_EVIDENCE_COUNT = 100
_MIN_LARGE_FRACTION = 0.01
_MAX_MEDIAN_COUNT = 1e6
_CHOICES = "`values='log'`, `values='linear'` or `values='counts'`"

_DESCRIPTIONS = frozendict(
    {
        "log": "as log values, and kept them",
        "centered": "as centered values, and kept them",
        "linear": "as linear, and applied log2(x + 1)",
        "ratios": "as ratios, and applied log2(x)",
        "counts": "as counts, normalized them, and applied log2(x + 1)",
        "log-counts": "as log2(count + 1), and normalized the counts",
    }
)


def mask_missing_values(values: Values, missing_value: float | None, log: LoadLog) -> bool:
    """Replace infinities and the number that means "not measured" by NaN, in place.

    Args:
        missing_value: That number, or NaN if there is none. By default it is detected.

    Returns:
        Whether zeros were replaced, which shows that the values are not counts.
    """
    is_infinite = np.isinf(values)
    values[is_infinite] = np.nan
    log.add_count("infinite_values", is_infinite.sum(), "Read {} infinite values as missing.")
    if np.isnan(values).all():
        raise InputError("The matrix has no values. Check that it is the expression matrix.")
    if missing_value is None:
        missing_value = _detect_missing_value(values)
    is_marker = values == np.float32(missing_value)
    values[is_marker] = np.nan
    log.add_count(
        "missing_value_markers",
        is_marker.sum(),
        f"Read {{}} values of {missing_value:g} as missing (`missing_value='nan'` keeps them).",
    )
    return missing_value == 0


def _detect_missing_value(values: Values) -> float:
    """Return an extreme value that a gap separates from the distribution, or else NaN."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    if low == high:
        return np.nan
    if re.fullmatch(r"9{3,}", f"{high:.7g}"):
        next_high = float(values.max(where=values < high, initial=low))
        if next_high <= MAX_LOG_INTENSITY:
            return high
    if low > 0 or not low.is_integer():
        return np.nan
    next_low = float(values.min(where=values > low, initial=high))
    is_linear = high > MAX_LOG_INTENSITY
    if low < 0:
        is_code = re.fullmatch(r"-9{2,}", f"{low:.7g}") or (values == low).sum() > 1
        is_isolated = next_low - low > max(high - next_low, 5) or (is_linear and next_low >= 0)
        return low if is_code and is_isolated else np.nan
    # Zeros are measurements if small values adjoin them. Rows of zeros alone are no evidence.
    if is_linear:
        min_gap = 2**10
    else:
        min_gap = 5 if values.size >= 10 * _MIN_EVIDENCE_COUNT and not _is_integer(values) else 10
    if next_low < min_gap:
        return np.nan
    is_mixed_row = (values == 0).any(axis=1) & (values > 0).any(axis=1)
    return 0 if is_mixed_row.any() else np.nan


def _is_integer(values: Values) -> bool:
    return not (values > np.floor(values)).any()


def resolve_scale(
    values: Values, scale: str | None, sample_ids: Sequence[str], may_be_counts: bool, log: LoadLog
) -> str:
    """Return the requested `scale`, or else the inferred one, and log the treatment."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    value_range = f"values from {low:.6g} to {high:.6g}"
    hint = "" if scale else " (`values` changes this)"
    if scale is None:
        scale = _infer_scale(values, low, high, sample_ids, may_be_counts)
        if scale is None:
            raise InputError(
                f"The {value_range} could be on a log or a linear scale. Give {_CHOICES}, or "
                "`values='ratios'` for linear ratios."
            )
    elif scale == "counts" and high <= MAX_LOG_VALUE and _is_log_counts(_sample_values(values)):
        scale = "log-counts"
    log.add_note(f"Read the {value_range} {_DESCRIPTIONS[scale]}{hint}.")
    if scale == "linear" and low < 0:
        log.add_count("negative_values", (values < 0).sum(), "Applied -log2(1 - x) to {} below 0.")
    return scale


def _sample_values(values: Values) -> NDArray[np.float64]:
    """Return the finite values of evenly spaced rows."""
    rows = values[:: 1 + values.size // _MAX_EXAMPLE_VALUE_COUNT]
    return rows[np.isfinite(rows)].astype(np.float64)


def _infer_scale(
    values: Values, low: float, high: float, sample_ids: Sequence[str], may_be_counts: bool
) -> str | None:
    """Return a key of `_DESCRIPTIONS`, or None if the scale is ambiguous."""
    examples = _sample_values(values)
    nonzero = examples[examples != 0]
    if not len(nonzero):
        return "log"
    median = float(np.median(nonzero))
    is_integer = low >= 0 and may_be_counts and _compute_integer_fraction(nonzero) == 1
    if high <= MAX_LOG_VALUE:
        has_evidence = len(examples) >= _MIN_EVIDENCE_COUNT
        if is_integer and has_evidence and len(nonzero) < 0.8 * len(examples):
            return "counts"
        if low >= 0 and _is_log_counts(examples):
            return "log-counts"
        return None if low > 0 and has_evidence and _is_linear_ratios(examples) else "log"
    if high <= MAX_LOG_INTENSITY and median >= high / 3 and not is_integer:
        return "log"
    _check_single_scale(values, sample_ids)
    is_count_like = _compute_integer_fraction(nonzero) >= MIN_INTEGER_FRACTION
    if low >= 0 and may_be_counts and is_count_like and median <= _MAX_MEDIAN_COUNT:
        is_mostly_large = (examples > MAX_LOG_VALUE).mean() >= _MIN_LARGE_FRACTION
        if is_integer or is_mostly_large:
            return "counts"
    if (examples > MAX_LOG_VALUE).mean() < _MIN_LARGE_FRACTION:
        return "log" if low < 0 else None  # z-scores and log ratios may have a few outliers
    return "centered" if low < 0 and _has_centered_rows(values) else "linear"


def _compute_integer_fraction(values: NDArray[np.float64]) -> float:
    """Ignore large values if possible, since limited precision makes them all integers."""
    small_values = values[np.abs(values) < 1e4]
    values = small_values if len(small_values) else values
    return float((values == np.round(values)).mean())


def _is_log_counts(values: NDArray[np.float64]) -> bool:
    """Return whether 2**x - 1 is an integer for most values that are precise enough to tell."""
    values = np.unique(values[(values > 0) & (values != np.round(values))])
    decimal_counts = (
        count for count in range(1, 6) if np.allclose(values, values.round(count), 2e-7, 0)
    )
    rounding_error = 0.5 * 10.0 ** -next(decimal_counts, 6) + 1e-7 * values
    counts = np.exp2(values)
    tolerance = counts * np.log(2) * rounding_error
    is_precise = tolerance < 0.1
    is_integer = np.abs(counts - counts.round()) <= tolerance
    return bool(is_precise.sum() >= 10 and is_integer[is_precise].mean() > 0.6)


def _is_linear_ratios(values: NDArray[np.float64]) -> bool:
    """Return whether positive values lie around 1, and are symmetric only after a log."""
    low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
    if not 0.8 <= median <= 1.25 or low == median:
        return False
    linear_asymmetry = (high - median) / (median - low)
    log_asymmetry = np.log(high / median) / np.log(median / low)
    return bool(linear_asymmetry > 1.3 and 0.7 < log_asymmetry < 1.4)


def _has_centered_rows(values: Values) -> bool:
    """Return whether the mean or the median of most rows is about 0."""
    rows = values[:: 1 + len(values) // 1000]
    rows = rows[np.isfinite(rows).sum(axis=1) > 2]
    if not len(rows):
        return False
    offsets = np.minimum(np.abs(np.nanmean(rows, axis=1)), np.abs(np.nanmedian(rows, axis=1)))
    return bool((offsets <= 0.05 * np.nanstd(rows, axis=1)).mean() > 0.8)


def _check_single_scale(values: Values, sample_ids: Sequence[str]) -> None:
    large_fractions = (values > MAX_LOG_INTENSITY).mean(axis=0)
    is_logged = (large_fractions == 0) & (values > 0).any(axis=0)
    if len(values) >= 10 and is_logged.any() and large_fractions.max() > 0.25:
        logged_ids = format_truncated_list(np.array(sample_ids)[is_logged], 3)
        raise InputError(
            f"The samples {logged_ids} appear to be on a log scale and the others on a linear "
            f"one. Convert them to one scale. If they are on one, give {_CHOICES}."
        )


def convert_to_log(values: Values, scale: str) -> None:
    """Convert linear values, ratios or normalized counts to log2, in place."""
    if scale in ("log", "centered"):
        return
    if scale == "ratios" and np.nanmin(values) <= 0:
        raise InputError(
            "`values='ratios'` requires positive values. Give `missing_value=0` if 0 means "
            "not measured, or `values='log'` for log ratios."
        )
    for block in _split_blocks(values):
        if scale == "ratios":
            block[:] = np.log2(block, dtype=np.float64)
        else:
            block[:] = np.copysign(np.log2(np.abs(block, dtype=np.float64) + 1), block)


def _split_blocks(values: Values) -> list[Values]:
    """Return views of consecutive rows, which bound the memory of float64 intermediates."""
    return np.array_split(values, 1 + values.size // _MAX_EXAMPLE_VALUE_COUNT)


def restore_counts(values: Values) -> None:
    """Invert log2(count + 1) in place, removing the rounding error from integer counts."""
    for block in _split_blocks(values):
        counts = np.exp2(block, dtype=np.float64) - 1
        block[:] = np.where(np.abs(counts - counts.round()) < 0.01, counts.round(), counts)


def normalize_counts(counts: Values, sample_ids: Sequence[str], log: LoadLog) -> NDArray[np.bool_]:
    """Divide the counts in place by median-of-ratios size factors.

    Returns:
        Which rows have at least 1 count per million in a fifth of the samples.
    """
    totals = np.nansum(counts, axis=0, dtype=np.float64)
    if np.nanmin(counts) < 0:
        raise InputError("Counts cannot be negative. Give `values='linear'` or `values='log'`.")
    if not totals.all():
        empty_ids = format_truncated_list(np.array(sample_ids)[totals == 0], 3)
        raise InputError(
            f"The samples {empty_ids} have only zeros, so their counts cannot be normalized. "
            "Remove them, or give `values='linear'`."
        )
    is_expressed = 5 * (counts >= totals / 1e6).sum(axis=1) >= counts.shape[1]
    note = "Dropped {} rows with under 1 count per million in over 80% of the samples."
    log.add_count("low_count_rows", (~is_expressed).sum(), note)
    log_counts = np.log(counts[is_expressed & (counts > 0).all(axis=1)], dtype=np.float64)
    if not len(log_counts):
        log.add_note("No gene has a count in every sample, so the size factors are total counts.")
        log_counts = np.log(totals)[np.newaxis]
    log_counts -= log_counts.mean(axis=1, keepdims=True)
    counts /= np.exp(np.median(log_counts, axis=0, overwrite_input=True))
    return np.asarray(is_expressed)
