"""Read an expression matrix with its sample tables and its platform."""

import hashlib
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from netmark_loaders.errors import InputError
from netmark_loaders.expression.gene_values import compute_gene_values
from netmark_loaders.expression.layouts import (
    check_single_sample,
    find_label_columns,
    find_long_keys,
    find_sample_rows,
    pivot_long_table,
)
from netmark_loaders.expression.matrices import (
    Matrix,
    convert_numeric_frame,
    drop_non_gene_rows,
    read_matrix,
)
from netmark_loaders.expression.row_genes import match_gene_rows, match_probe_rows
from netmark_loaders.expression.sample_columns import select_by_pattern, select_sample_columns
from netmark_loaders.expression.scales import Values, mask_missing_values, resolve_scale
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import describe_genes
from netmark_loaders.io.cells import is_number, normalize_column_name
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.formats import SPECIES_BY_STRAIN
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.options import MatrixFormat, ValueScale, check_choice
from netmark_loaders.samples.joins import add_barcode_columns, find_listed_ids, join_sample_table
from netmark_loaders.samples.labels import normalize_labels
from netmark_loaders.samples.sample_tables import is_cls_file, read_cls_file, read_sample_table
from netmark_loaders.tables import Cohort, Source
from netmark_loaders.text import format_truncated_list

_MAX_CANDIDATE_ROW_COUNT = 5000
_MAD_TO_SD = 1.4826

type _SampleSource = tuple[InputFile, pd.DataFrame | None]
"""A file of labels and its table, which is None for a positional CLS file."""


def read_cohort(
    source: Source,
    genes: GeneTable,
    *,
    samples: Source | Sequence[Source] | None = None,
    platform: Source | None = None,
    values: str | None = None,
    id_type: str | None = None,
    keep_labels: str | Collection[str] | None = None,
    format: str | None = None,
    header_row: int | None = None,
    sample_columns: str | None = None,
    missing_value: float | None = None,
    join_on: str | None = None,
) -> Cohort:
    """Read a file or a DataFrame of expression values. Options that are None are inferred.

    Args:
        source: The matrix.
        genes: The gene table that resolves its ids.
        samples: A sample table, CLS file or series matrix, or a list of them to join in order.
        platform: The table that gives each probe's gene.
        values: The scale, one of `options.ValueScale`.
        id_type: The type of the ids, one of `options.IdType`.
        keep_labels: Labels such as `NA` that are classes rather than missing values.
        format: The layout, one of `options.MatrixFormat`.
        header_row: The line number of the matrix's header, or 0 if it has none.
        sample_columns: Comma-separated shell patterns for the columns that are samples.
        missing_value: The number that means "not measured", or NaN if there is none.
        join_on: The column of the sample table that contains the sample ids.
    """
    check_choice("values", values, ValueScale)
    check_choice("format", format, MatrixFormat)
    log = LoadLog()
    matrix, file, sha256 = _read_source(source, format, header_row, log)
    log.add_count("rows", len(matrix.values))
    _check_taxon(matrix, genes)
    sample_sources = _read_sample_sources(samples, matrix, log)
    first_table = sample_sources[0][1] if sample_sources else None
    matrix = _arrange_matrix(matrix, first_table, genes, format, sample_columns, file)
    sample_table = _join_sample_sources(matrix, sample_sources, join_on)

    column_order = sorted(range(len(sample_table)), key=matrix.column_names.__getitem__)
    numbers = np.ascontiguousarray(matrix.values.take(column_order, axis=1))
    has_missing_zeros = mask_missing_values(numbers, missing_value, log)
    numbers, sample_table = _drop_empty_samples(numbers, sample_table.iloc[column_order], log)
    sample_ids = sample_table.index.tolist()
    scale = resolve_scale(numbers, values, sample_ids, not has_missing_zeros, log)
    if platform is None:
        row_gene_ids, match = match_gene_rows(matrix, genes, id_type, log)
    else:
        row_gene_ids, match = match_probe_rows(matrix, InputFile(platform, log), genes, id_type)
    del matrix  # releases the unsorted values before the next copies are made
    gene_ids, numbers = compute_gene_values(
        numbers, row_gene_ids, sample_ids, scale, platform is not None, log
    )
    _log_outlying_samples(numbers, sample_table.index, log)

    keep_labels = keep_labels.split(",") if isinstance(keep_labels, str) else keep_labels or ()
    return Cohort(
        values=numbers,
        samples=normalize_labels(add_barcode_columns(sample_table, log), keep_labels, log),
        genes=describe_genes(gene_ids, genes, id_type),
        resolved=match.resolved,
        unmatched=match.unmatched,
        notes=log.notes,
        counts=log.counts,
        sha256=sha256,
    )


def _read_source(
    source: Source, matrix_format: str | None, header_row: int | None, log: LoadLog
) -> tuple[Matrix, InputFile, str]:
    """Return the matrix, the file that its errors refer to, and the hash of the source."""
    if isinstance(source, pd.DataFrame) and (matrix := convert_numeric_frame(source)):
        names = repr((matrix.text_columns, matrix.column_names)).encode()
        sha256 = hashlib.sha256(names + matrix.values.tobytes()).hexdigest()
        return matrix, InputFile(pd.DataFrame(), log), sha256
    file = InputFile(source, log)
    return read_matrix(file, matrix_format, header_row), file, file.sha256


def _check_taxon(matrix: Matrix, genes: GeneTable) -> None:
    taxa = set(matrix.samples.get("taxid_ch1", [])) - {""}
    if taxa and not taxa & {str(genes.taxon), str(SPECIES_BY_STRAIN.get(genes.taxon))}:
        raise InputError(
            f"The series is of taxon {', '.join(sorted(taxa))} and the gene table of taxon "
            f"{genes.taxon}. Load that organism's gene table, or give `taxon={min(taxa)}`."
        )


def _read_sample_sources(
    samples: Source | Sequence[Source] | None, matrix: Matrix, log: LoadLog
) -> list[_SampleSource]:
    if samples is None:
        return []
    sources = samples if isinstance(samples, list | tuple) else [samples]
    row_ids = matrix.text_columns[0][1][:_MAX_CANDIDATE_ROW_COUNT]
    candidate_ids = matrix.column_names + [row_id for row_id in row_ids if not is_number(row_id)]
    files = [InputFile(source, log) for source in sources]
    return [
        (file, None if is_cls_file(file) else read_sample_table(file, candidate_ids))
        for file in files
    ]


def _arrange_matrix(
    matrix: Matrix,
    table: pd.DataFrame | None,
    genes: GeneTable,
    matrix_format: str | None,
    sample_columns: str | None,
    file: InputFile,
) -> Matrix:
    """Return the matrix with a row per gene or probe, and a column per sample."""
    if sample_columns is not None:
        matrix = select_by_pattern(matrix, sample_columns, file)
    matrix = drop_non_gene_rows(matrix, file)
    long_keys = None
    sample_ids = []
    if matrix_format in (None, "long") and not matrix.has_declared_samples:
        long_keys = find_long_keys(matrix, genes)
    if matrix_format == "long" and not long_keys:
        raise file.create_error(
            "`format='long'` requires a column of genes and a column of samples, with one row per "
            "pair."
        )
    if matrix_format in (None, "transposed") and not long_keys:
        sample_ids = find_sample_rows(matrix, table, genes, matrix_format == "transposed")
    if not (sample_ids or matrix.has_declared_samples or sample_columns):
        listed_names = set() if table is None else find_listed_ids(table, matrix.column_names)
        matrix = select_sample_columns(matrix, listed_names, file)
    for name in matrix.column_names:
        if name in matrix.cell_errors:
            raise file.create_error(
                f"{matrix.cell_errors[name]}. Write values as plain numbers and leave missing ones "
                "empty. If that column is not a sample, select the samples with `sample_columns`."
            )
    if long_keys:
        return pivot_long_table(matrix, *long_keys, file)
    if sample_ids:
        file.log.add_note("The matrix has samples in rows and genes in columns.")
        matrix = matrix.swap_axes(sample_ids, find_label_columns(matrix, genes))
        return drop_non_gene_rows(matrix, file)
    check_single_sample(matrix, file)
    return matrix


def _join_sample_sources(
    matrix: Matrix, sample_sources: list[_SampleSource], join_on: str | None
) -> pd.DataFrame:
    samples = matrix.samples
    if duplicates := samples.index[samples.index.duplicated()].unique().tolist():
        raise InputError(
            f"The matrix repeats the sample name {format_truncated_list(duplicates, 3)}. Rename or "
            "remove one, or select the samples with `sample_columns`."
        )
    text_names = [name for name, _ in matrix.text_columns[1:] if name]
    is_join_on_used = join_on is None
    for file, table in sample_sources:
        if table is None:
            table = read_cls_file(file, matrix.column_names)
        elif text_samples := find_listed_ids(table.iloc[:, :1], text_names):
            message = f"The values of sample {min(text_samples)!r} are text. Correct that column."
            raise InputError(message)
        names = set(map(normalize_column_name, table.columns))
        has_join_column = join_on is not None and normalize_column_name(join_on) in names
        samples = join_sample_table(samples, table, file, join_on if has_join_column else None)
        is_join_on_used |= has_join_column
    if not is_join_on_used:
        raise InputError(f"No sample table has the column of `join_on={join_on!r}`.")
    return samples.reindex(matrix.samples.index)


def _drop_empty_samples(
    values: Values, samples: pd.DataFrame, log: LoadLog
) -> tuple[Values, pd.DataFrame]:
    is_empty = np.asarray(np.isnan(values).all(axis=0))
    log.add_names("empty_samples", samples.index[is_empty], "Dropped {} samples without any value")
    if is_empty.all():
        raise InputError("The matrix has no values other than `missing_value`.")
    if not is_empty.any():
        return values, samples
    return np.ascontiguousarray(values[:, ~is_empty]), samples[~is_empty]


def _log_outlying_samples(values: Values, sample_ids: pd.Index, log: LoadLog) -> None:
    """Name the samples whose mean is over 5 robust standard deviations from the median."""
    is_complete = np.asarray(~np.isnan(values).any(axis=1))
    if is_complete.sum() < 100 or len(sample_ids) < 5:
        return
    means = values.mean(axis=0, where=is_complete[:, np.newaxis], dtype=np.float64)
    deviations = np.abs(means - np.median(means))
    is_outlier = deviations > max(5 * _MAD_TO_SD * float(np.median(deviations)), 0.25)
    note = "Kept {} samples whose mean is far from that of the others"
    log.add_names("outlying_samples", sample_ids[is_outlier], note)
