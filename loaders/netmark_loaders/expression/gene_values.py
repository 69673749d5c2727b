"""Reduce the rows of a matrix to one row of log values per gene."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from netmark_loaders.errors import InputError
from netmark_loaders.expression.scales import (
    Values,
    convert_to_log,
    normalize_counts,
    restore_counts,
)
from netmark_loaders.io.load_log import LoadLog

MAX_MISSING_FRACTION = 0.2

_ADDITIVE_SCALES = ("counts", "linear")


def compute_gene_values(
    values: Values,
    row_gene_ids: Sequence[str | None],
    sample_ids: Sequence[str],
    scale: str,
    has_probe_rows: bool,
    log: LoadLog,
) -> tuple[list[str], Values]:
    """Return the sorted gene ids and their log values. `values` is overwritten.

    The rows of a gene are summed before the log if they are counts or linear abundances. Probes and
    log values are averaged after it.
    """
    if scale == "log-counts":
        restore_counts(values)
        scale = "counts"
    keep_mask = np.isnan(values).mean(axis=1) <= MAX_MISSING_FRACTION
    log.add_count(
        "incomplete_rows",
        (~keep_mask).sum(),
        f"Dropped {{}} rows that are missing in over {MAX_MISSING_FRACTION:.0%} of the samples.",
    )
    if scale in _ADDITIVE_SCALES and not has_probe_rows:
        groups = _group_rows(row_gene_ids, keep_mask)
        is_summed = _sum_rows(values, list(groups.values()), log)
        if is_summed.any():
            values = values[~is_summed]
            keep_mask = keep_mask[~is_summed]
            row_gene_ids = list(compress(row_gene_ids, ~is_summed))
    if scale == "counts":
        keep_mask &= normalize_counts(values, sample_ids, log)
    convert_to_log(values, scale)
    groups = _group_rows(row_gene_ids, keep_mask)
    if not groups:
        raise InputError(f"The cohort has no gene left. {' '.join(log.notes)}")
    gene_ids = sorted(groups)
    return gene_ids, _average_rows(values, [groups[gene_id] for gene_id in gene_ids], log)


def _group_rows(
    row_gene_ids: Sequence[str | None], keep_mask: NDArray[np.bool_]
) -> dict[str, list[int]]:
    """Return the indices of each gene's rows."""
    groups: dict[str, list[int]] = {}
    for index in np.flatnonzero(keep_mask).tolist():
        if gene_id := row_gene_ids[index]:
            groups.setdefault(gene_id, []).append(index)
    return groups


def _sum_sorted(rows: Values) -> NDArray[np.float64]:
    """Sum over the rows, ignoring NaN. Sorting makes the result independent of the row order."""
    return np.asarray(np.nansum(np.sort(rows, axis=0), axis=0, dtype=np.float64))


def _sum_rows(values: Values, groups: list[list[int]], log: LoadLog) -> NDArray[np.bool_]:
    """Add the other rows of each group to its first, and return a mask of those other rows."""
    is_summed = np.zeros(len(values), bool)
    groups = [group for group in groups if len(group) > 1]
    for group in groups:
        rows = values[group]
        values[group[0]] = np.where(np.isnan(rows).all(axis=0), np.nan, _sum_sorted(rows))
        is_summed[group[1:]] = True
    log.add_count("merged_genes", len(groups), "Summed the rows of {} genes that have several.")
    return is_summed


def _average_rows(values: Values, groups: list[list[int]], log: LoadLog) -> Values:
    """Return the mean of each group of rows, ignoring rows of zeros unless there are no others."""
    means = values[[group[0] for group in groups]]
    merged_count = 0
    for index, group in enumerate(groups):
        if len(group) == 1:
            continue
        rows = values[group]
        has_signal = np.nan_to_num(rows).any(axis=1)
        if has_signal.any():
            rows = rows[has_signal]
        with np.errstate(invalid="ignore"):
            means[index] = _sum_sorted(rows) / np.isfinite(rows).sum(axis=0)
        merged_count += 1
    log.add_count("merged_genes", merged_count, "Averaged the rows of {} genes that have several.")
    return means
