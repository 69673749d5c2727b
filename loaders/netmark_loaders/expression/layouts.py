"""Bring a table with samples in rows, or with one row per sample and gene, to genes x samples."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netmark_loaders.expression.matrices import Matrix
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import TextColumn, find_gene_ids
from netmark_loaders.io.cells import is_majority_match, is_number
from netmark_loaders.io.files import InputFile
from netmark_loaders.samples.joins import find_listed_ids
from netmark_loaders.text import format_truncated_list

_MAX_LONG_VALUE_COLUMN_COUNT = 6
_MIN_GENE_COLUMN_COUNT = 10
_EXAMPLE_ID_COUNT = 200


def find_sample_rows(
    matrix: Matrix, table: pd.DataFrame | None, genes: GeneTable, is_required: bool
) -> list[str]:
    """Return the sample id of each row if the rows are samples, or else an empty list.

    They are if `table` lists the rows rather than the columns, or if the columns are named by
    genes and the rows are not.

    Args:
        is_required: Whether the user has stated that the rows are samples.
    """
    names = matrix.column_names
    row_ids = matrix.text_columns[0][1]
    if table is not None:
        listed_column_count = len(find_listed_ids(table, names))
        if 2 * listed_column_count > len(names) and not is_required:
            return []
        candidates = (cells for _, cells in matrix.text_columns)
        listed_count, cells = max(
            ((len(find_listed_ids(table, cells)), cells) for cells in candidates),
            key=lambda candidate: candidate[0],
        )
        if listed_count > listed_column_count and 2 * listed_count > min(len(cells), len(table)):
            return cells
    if is_required or (_is_gene_list(names, genes) and not _is_gene_list(row_ids, genes)):
        return row_ids
    return []


def find_label_columns(matrix: Matrix, genes: GeneTable) -> NDArray[np.bool_]:
    """Flag the numeric labels, such as `age`, beside the genes of a table with samples in rows."""
    names = matrix.column_names
    if not _is_gene_list(names, genes):
        return np.zeros(len(names), bool)
    words = {name for name in names if re.fullmatch(r"\D*[a-z]\D*", name)}
    labels = words - genes.lookup_ids(words, current=True).keys()
    return np.array([name in labels for name in names])


def _is_gene_list(ids: list[str], genes: GeneTable) -> bool:
    example_ids = ids[:_EXAMPLE_ID_COUNT]
    known_ids = genes.lookup_ids((key for key in example_ids if not is_number(key)), current=True)
    min_count = 3 if len(known_ids) == len(ids) else _MIN_GENE_COLUMN_COUNT
    return len(ids) >= min_count and is_majority_match(known_ids.__contains__, example_ids)


def find_long_keys(matrix: Matrix, genes: GeneTable) -> tuple[TextColumn, TextColumn] | None:
    """Return the gene and the sample column if the table has a row per pair of their values."""
    row_count, value_column_count = matrix.values.shape
    if value_column_count > _MAX_LONG_VALUE_COLUMN_COUNT:
        return None
    repeating_columns = [
        column for column in matrix.text_columns if 1 < len(set(column[1])) <= row_count / 2
    ]
    grids = []
    for first, second in combinations(repeating_columns, 2):
        grid_size = len(set(first[1])) * len(set(second[1]))
        pair_count = len(set(zip(first[1], second[1], strict=True)))
        if pair_count > 0.9 * row_count and 2 * pair_count >= grid_size:
            grids += [(first, second), (second, first)]

    def rank_gene_column(grid: tuple[TextColumn, TextColumn]) -> tuple[int, bool, int]:
        name, cells = grid[0]
        return len(find_gene_ids(name, cells, genes)), "gene" in name.casefold(), len(set(cells))

    return max(grids, key=rank_gene_column, default=None)


def check_single_sample(matrix: Matrix, file: InputFile) -> None:
    """Raise if one column of values has mostly repeated ids, as part of a long table does."""
    name, ids = matrix.text_columns[0]
    if len(matrix.samples) == 1 and 2 * len(set(ids)) < len(ids):
        raise file.create_error(
            f"it has one column of values, and {name or 'the first column'!r} repeats its ids. A "
            "table in long format needs a column of samples and a column of genes."
        )


def pivot_long_table(
    matrix: Matrix, gene_column: TextColumn, sample_column: TextColumn, file: InputFile
) -> Matrix:
    """Pivot the values. The text columns that are constant within a sample become its labels."""
    layout = f"one row per {sample_column[0]!r} and {gene_column[0]!r} (long format)"
    if len(matrix.samples) > 1:
        raise file.create_error(
            f"it has {layout}, with the numeric columns "
            f"{format_truncated_list(matrix.column_names)}. Select one with `sample_columns`."
        )
    gene_codes, gene_ids = pd.factorize(np.array(gene_column[1], object))
    sample_codes, sample_ids = pd.factorize(np.array(sample_column[1], object))
    is_duplicate = pd.Index(gene_codes * len(sample_ids) + sample_codes).duplicated()
    if is_duplicate.any():
        index = int(is_duplicate.argmax())
        raise file.create_error(
            f"it has {layout}, but {sample_column[1][index]!r} has several rows for "
            f"{gene_column[1][index]!r}. Keep one of them."
        )
    values = np.full((len(gene_ids), len(sample_ids)), np.nan, np.float32)
    values[gene_codes, sample_codes] = matrix.values[:, 0]
    labels = {name: cells for name, cells in matrix.text_columns if name != sample_column[0]}
    by_sample = pd.DataFrame(labels, dtype=object).groupby(sample_codes)
    samples = by_sample.first().loc[:, (by_sample.nunique() == 1).all()].set_axis(sample_ids)
    file.log.add_note(f"The table has {layout}.")
    return Matrix(values, [(gene_column[0], gene_ids.tolist())], samples, has_declared_samples=True)
