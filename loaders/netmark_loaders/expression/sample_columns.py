"""Select the numeric columns that are samples, by their names and then by their values."""

import re
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netmark_loaders.expression.matrices import Matrix
from netmark_loaders.io.cells import normalize_column_name
from netmark_loaders.io.files import InputFile
from netmark_loaders.text import format_truncated_list

type Mask = NDArray[np.bool_]

_MAX_EXAMPLE_ROW_COUNT = 500
_MIN_EXAMPLE_ROW_COUNT = 10
_MIN_CORRELATION_ROW_COUNT = 100
_MIN_SAMPLE_COUNT = 3
_MIN_SAMPLE_COUNT_IN_RESULTS = 4

# These patterns match a name's lower-case words, joined by spaces.
_P_VALUE = re.compile(r"\b([pq] ?val(ue)?s?|p ?adj(usted)?|adj p|fdr)\b|^[pq]$")
_EFFECT_SIZE = re.compile(r"\b(log ?2? ?fc|lfc|(log ?2 ?)?fold ?change|fc|stat(istic)?)\b")
_ROW_STATISTIC = re.compile(
    rf"{_P_VALUE.pattern}|{_EFFECT_SIZE.pattern}"
    r"|\b(detection|peptides?|sequences|psms?|coverage|n?beads|stderr|stdev|narrays)\b"
)
# Sample names contain these words too, but then with a number: total_1, Mean2.
_SUMMARY_WORD = re.compile(
    r"\b(total|sum|mean|average|avg|ave|median|min|max|sd|std|se|var|variance|cv|score|rank|index"
    r"|count of|number|length|len|gc|weight|mw|logcpm|lr)\b|^[tbfzn]$"
)
# What a tool reports for each sample, in order of preference.
_MEASURES = (
    "lfq intensity|max ?lfq( intensity)?",
    "reporter intensity corrected",
    "(raw |expected |est |read )?counts?|num ?reads|unstranded",
    "(avg )?signal",
    "tpm",
    "[fr]pkm",
    "cpm",
    "abundances?|quantity",
    "intensity",
    "ibaq",
)
_MEASURE_PATTERNS = [re.compile(rf"^({measure})\b|\b({measure})$") for measure in _MEASURES]


def select_by_pattern(matrix: Matrix, pattern: str, file: InputFile) -> Matrix:
    """Keep the columns that match one of the comma-separated shell patterns, in any letter case."""
    alternatives = [pattern, *(part.strip() for part in pattern.split(","))]
    mask = np.array(
        [
            any(fnmatchcase(name.casefold(), option.casefold()) for option in alternatives)
            for name in matrix.column_names
        ]
    )
    if not mask.any():
        raise file.create_error(
            f"no numeric column matches `sample_columns={pattern!r}`. They are "
            f"{format_truncated_list(matrix.column_names)}."
        )
    return _keep_columns(matrix, mask, file)


def select_sample_columns(matrix: Matrix, listed_names: Collection[str], file: InputFile) -> Matrix:
    """Drop the columns that describe the rows. Raise if the table is not a matrix of samples.

    Args:
        listed_names: The column names that the sample table contains. They are always samples.
    """
    names = matrix.column_names
    is_listed = np.array([name in listed_names for name in names])
    if is_listed.all():
        return matrix
    words = [_split_words(name) for name in names]
    mask = is_listed | _select_by_name(words)
    if is_listed.any():
        # An unlisted column is a sample without a label only if it resembles the listed ones.
        is_numbered = np.array([re.search(r"\d", name) is not None for name in names])
        mask &= is_numbered | ~is_numbered[is_listed].all()
        mask &= is_listed | ~np.isin(names, list(matrix.cell_errors))
    else:
        _check_is_matrix(names, words, mask, file)

    step = 1 + len(matrix.values) // _MAX_EXAMPLE_ROW_COUNT
    values = matrix.values[::step].astype(np.float64)
    values[np.isinf(values)] = np.nan
    # FC_1 or peptide_1 can name a sample too, which its values then show.
    if not any(pattern.search(name) for name in words for pattern in _MEASURE_PATTERNS):
        is_statistic = np.array([_ROW_STATISTIC.search(name) is not None for name in words]) & ~mask
        mask[is_statistic] = _find_similar_columns(values[:, is_statistic], values[:, mask])
    mask[mask] = is_listed[mask] | ~_find_aggregates(values[:, mask])
    is_outlier = np.zeros_like(mask)
    is_outlier[mask] = _find_outliers(values[:, mask]) & ~is_listed[mask]
    if is_outlier.any() and not is_listed.any():
        raise file.create_error(
            f"the values of {format_truncated_list(matrix.samples.index[is_outlier], 5)} are "
            "unlike those of the other columns: they are not samples, or are on another scale. "
            "Select the samples with `sample_columns`, or keep all with `sample_columns='*'`."
        )
    return _keep_columns(matrix, mask & ~is_outlier, file)


def _keep_columns(matrix: Matrix, mask: Mask, file: InputFile) -> Matrix:
    note = "Dropped {} columns that are not samples; `sample_columns` changes this"
    file.log.add_names("non_sample_columns", matrix.samples.index[~mask], note, max_count=8)
    return matrix.select_columns(mask)


def _split_words(name: str) -> str:
    """Return the words of a name in lower case, so that `c1.AVG_Signal` is `c1 avg signal`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))).lower()


def _select_by_name(words: list[str]) -> Mask:
    mask = np.array([not _ROW_STATISTIC.search(name) for name in words])
    stems_by_measure: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for index in np.flatnonzero(mask).tolist():
        for measure, pattern in enumerate(_MEASURE_PATTERNS):
            if pattern.search(words[index]):
                if stem := pattern.sub("", words[index]).strip():
                    stems_by_measure[measure][index] = stem
                break
    families = [stems for _, stems in sorted(stems_by_measure.items()) if len(stems) > 1]
    if families:
        stems = set(families[0].values())
        is_repeated = any(stems <= set(family.values()) for family in families[1:])
        if is_repeated or 2 * len(families[0]) > mask.sum():
            mask = np.isin(np.arange(len(words)), list(families[0]))
            words = [families[0].get(index, name) for index, name in enumerate(words)]
    is_summary = np.array(
        [bool(_SUMMARY_WORD.search(name)) and not re.search(r"\d", name) for name in words]
    )
    # Where single letters name the samples, B and F are not test statistics.
    is_letter = np.array([len(name) == 1 for name in words])
    if (is_letter & ~is_summary & mask).any():
        is_summary &= ~is_letter
    if 2 * (is_summary & mask).sum() > len(words):
        return mask
    return np.asarray(mask & ~is_summary)


def _check_is_matrix(names: list[str], words: list[str], mask: Mask, file: InputFile) -> None:
    has_p_values = any(map(_P_VALUE.search, words))
    has_effects = any(map(_EFFECT_SIZE.search, words))
    min_count = _MIN_SAMPLE_COUNT_IN_RESULTS if has_p_values and has_effects else 1
    columns = format_truncated_list(names, 8)
    if mask.sum() < min_count:
        content = "differential-expression results" if has_p_values or has_effects else "statistics"
        raise file.create_error(
            f"it is a table of {content} ({columns}), not an expression matrix. Load the matrix "
            "with one column per sample that it was computed from. To use its genes as a gene set, "
            "write them to a GMT file for `Store.load_genesets()`. If the columns are "
            "samples, give `sample_columns='*'`."
        )
    measure_count = sum(
        any(pattern.fullmatch(name) for pattern in _MEASURE_PATTERNS)
        or normalize_column_name(name).startswith("stranded")
        for name in words
    )
    if measure_count > 1 and measure_count >= mask.sum() / 2:
        raise file.create_error(
            f"it is the quantification of one sample ({columns}), not an expression matrix. Merge "
            "one of these columns from each sample's file into a table with one column per sample."
        )


def _find_aggregates(values: NDArray[np.float64]) -> Mask:
    """Flag a column that is the sum or the mean of the others, whatever its name."""
    row_count, column_count = values.shape
    if column_count <= _MIN_SAMPLE_COUNT or row_count < _MIN_EXAMPLE_ROW_COUNT:
        return np.zeros(column_count, bool)
    filled = np.nan_to_num(values)
    filled = filled[np.ptp(filled, axis=1) > 0]
    other_sums = filled.sum(axis=1, keepdims=True) - filled
    tolerance = 0.01 * filled.std(axis=1, keepdims=True)
    is_sum = np.abs(other_sums - filled) <= tolerance
    is_mean = np.abs(other_sums / (column_count - 1) - filled) <= tolerance
    match_count = np.maximum(is_sum.sum(axis=0), is_mean.sum(axis=0))
    is_aggregate = match_count >= max(0.9 * len(filled), _MIN_EXAMPLE_ROW_COUNT)
    # In rows that are centered on 0, or in a table of linear trends, the test is uninformative.
    return is_aggregate if is_aggregate.sum() == 1 else np.zeros(column_count, bool)


def _find_similar_columns(values: NDArray[np.float64], samples: NDArray[np.float64]) -> Mask:
    """Flag the columns of `values` that rank the rows as `samples` do, and have their range."""
    if not values.size or not samples.size or len(values) < _MIN_EXAMPLE_ROW_COUNT:
        return np.zeros(values.shape[1], bool)
    frame = pd.DataFrame(values)
    profile = pd.DataFrame(samples).median(axis=1)
    correlation = _correlate_columns(
        frame.rank(pct=True).to_numpy(), profile.rank(pct=True).to_numpy()
    )
    has_range = frame.median().between(profile.quantile(0.25), profile.quantile(0.75))
    return np.asarray((correlation > 0.8) & has_range.to_numpy())


def _find_outliers(values: NDArray[np.float64]) -> Mask:
    """Flag a column that neither ranks the rows as the others do, nor has their range."""
    row_count, column_count = values.shape
    if column_count < _MIN_SAMPLE_COUNT or row_count < _MIN_EXAMPLE_ROW_COUNT:
        return np.zeros(column_count, bool)
    frame = pd.DataFrame(values)
    ranks = frame.rank(pct=True)
    profile = ranks.median(axis=1).to_numpy()
    correlation = _correlate_columns(ranks.to_numpy(), profile)
    minimum, low, median, high, maximum = frame.quantile([0, 0.05, 0.5, 0.95, 1]).to_numpy()
    is_constant = ~(maximum > minimum)
    if is_constant.all():
        return np.zeros(column_count, bool)
    typical_low = np.median(low[~is_constant])
    typical_high = np.median(high[~is_constant])
    typical_correlation = np.median(correlation[~is_constant])
    is_out_of_range = (high < typical_low) | (low > typical_high)
    is_proportion = (minimum >= 0) & (maximum <= 1) & (median > 0) & (typical_high > 5)
    is_outlier = is_proportion | (is_out_of_range & (correlation < 0.5))
    if row_count >= _MIN_CORRELATION_ROW_COUNT and typical_correlation > 0.8:
        is_outlier |= correlation < 0.25
    return np.asarray(is_outlier & ~is_constant)


def _correlate_columns(
    values: NDArray[np.float64], profile: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Correlate columns of percentile ranks with `profile`. A missing rank counts as the median."""
    centered = np.nan_to_num(values - 0.5)
    centered -= centered.mean(axis=0)
    profile = np.nan_to_num(profile - 0.5)
    profile -= profile.mean()
    norms = np.linalg.norm(centered, axis=0) * np.linalg.norm(profile)
    return np.asarray(profile @ centered / np.maximum(norms, 1e-12))
