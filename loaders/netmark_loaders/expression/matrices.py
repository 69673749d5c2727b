"""Parse a table of expression values verbatim, before ids, scale and labels are resolved."""

import re
from copy import replace
from dataclasses import dataclass, field
from itertools import batched, compress
from operator import itemgetter
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netmark_loaders.identifiers.gene_table import strip_id_affixes
from netmark_loaders.identifiers.matching import TextColumn
from netmark_loaders.io.cells import (
    TOTAL_LABEL,
    NumberParser,
    clean_cell,
    has_ambiguous_points,
    is_id_column,
    is_majority_match,
    is_missing,
    is_number,
    normalize_column_name,
)
from netmark_loaders.io.delimited import Row, TablePreview, read_preview
from netmark_loaders.io.files import InputFile
from netmark_loaders.samples import geo
from netmark_loaders.text import format_truncated_list

MAX_VALUE_COUNT = 250_000_000

_BLOCK_VALUE_COUNT = 500_000
_ANNOTATION_COLUMN = re.compile(
    r"(gene|effective|transcript)?(length|width|start|end|stop|strand|chr|chrom|chromosome)"
    r"|description|[eg]weight"
)
_NON_GENE_ROW = re.compile(
    rf"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|{TOTAL_LABEL}|EWEIGHT"
    r"|(REV|CON)__.+|(REV|DECOY|CONTAM|CONT)_(sp\||tr\||[A-Z]\d[A-Z\d]{3}\d).*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Matrix:
    values: NDArray[np.float32]
    """The numeric columns of the table."""
    text_columns: list[TextColumn]
    """The columns that describe the rows, the most probable ids first."""
    samples: pd.DataFrame
    """The file's annotations of the numeric columns, indexed by column name."""
    has_declared_samples: bool = False
    """Whether the format specifies that every numeric column is a sample."""
    cell_errors: dict[str, str] = field(default_factory=dict)
    """The first invalid cell of each column. It is an error only if the column is a sample."""

    @property
    def column_names(self) -> list[str]:
        return [*self.samples.index]

    def select_columns(self, mask: NDArray[np.bool_]) -> Matrix:
        if mask.all():
            return self
        return replace(self, values=self.values[:, mask], samples=self.samples[mask])

    def swap_axes(self, sample_ids: list[str], is_label: NDArray[np.bool_]) -> Matrix:
        """Transpose a table whose rows are `sample_ids`. The `is_label` columns are not genes."""
        labels = {name: cells for name, cells in self.text_columns if name and cells != sample_ids}
        for index in np.flatnonzero(is_label):
            cells = map(str, self.values[:, index])
            labels[self.column_names[index]] = [cell.removesuffix(".0") for cell in cells]
        genes = self.select_columns(~is_label)
        samples = pd.DataFrame(labels, index=sample_ids)
        return Matrix(
            genes.values.T, [("", genes.column_names)], samples, has_declared_samples=True
        )


def convert_numeric_frame(frame: pd.DataFrame) -> Matrix | None:
    """Convert a DataFrame of values indexed by ids. Return None if it needs parsing as text."""
    names = [clean_cell(str(name)) for name in frame.columns]
    is_numeric = all(dtype.kind in "fiu" for dtype in frame.dtypes) and not frame.empty
    has_plain_ids = not isinstance(frame.index, pd.RangeIndex | pd.MultiIndex)
    if not is_numeric or not has_plain_ids or any(map(_is_text_column_name, names)):
        return None
    ids = (str(frame.index.name or ""), [clean_cell(str(row_id)) for row_id in frame.index])
    return Matrix(frame.to_numpy(np.float32, na_value=np.nan), [ids], pd.DataFrame(index=names))


def read_matrix(
    file: InputFile, matrix_format: str | None = None, header_row: int | None = None
) -> Matrix:
    """Read a delimited table, a GCT file or a GEO series matrix."""
    if matrix_format is None and header_row is None:
        geo.reject_soft_file(file)
    preview = read_preview(file, header_row=header_row)
    if matrix_format is None and header_row is None:
        if geo.is_series_matrix(preview):
            matrix_format = "geo"
        elif re.match(r'"?#1\.[23]\b', file.leading_text):
            matrix_format = "gct"
    if matrix_format == "geo":
        return _read_series_matrix(preview)
    if matrix_format == "gct":
        return _read_gct(preview)
    has_fractions = any(re.search(r"\d[.,]\d", cell) for cell in preview.head[-1].cells[1:])
    preview = preview.detect_header(
        lambda cells: _is_value_row(cells, has_fractions), allow_row_names=True
    )
    if preview.header:
        return _parse_matrix(preview)
    if preview.width > 2:
        raise file.create_error(
            "no header names its samples. Add one, or give its line number as `header_row`. If it "
            "is one sample's output, merge the samples into a table with one column each."
        )
    sample_name = file.name.removesuffix(".gz").rsplit(".", 1)[0]
    return _parse_matrix(replace(preview, header=["", sample_name]))


def _is_value_row(cells: list[str], has_fractions: bool) -> bool:
    """Return whether a row is data. Distinct integers above fractions are sample names."""
    if not cells[0] or is_id_column(cells[0]) or not is_majority_match(is_number, cells[1:]):
        return False
    is_distinct_integers = all(map(str.isdigit, cells[1:])) and len(set(cells)) == len(cells) > 2
    return not (is_distinct_integers and has_fractions)


def _read_series_matrix(preview: TablePreview) -> Matrix:
    file = preview.file
    samples = geo.parse_series_samples(preview)
    platforms = sorted({cell for cell in samples.get("platform_id", []) if cell.startswith("GPL")})
    if len(platforms) > 1:
        raise file.create_error(
            f"it mixes the platforms {format_truncated_list(platforms)}. Load the matrix of one."
        )
    if len(preview.head) < 2:
        raise file.create_error(
            f"the series has {len(samples)} samples but no expression values, as is usual for "
            "RNA-seq. Download the counts from its supplementary files at GEO, and load them with "
            f"`samples={file.name!r}`."
        )
    with file.open_text() as stream:
        if not any("!series_matrix_table_end" in line[:30] for line in stream):
            raise file.create_error("it is truncated before the table's end. Download it again.")
    matrix = _parse_matrix(preview.set_header(preview.head[0].cells, 1))
    samples = samples[~samples.index.duplicated()].reindex(matrix.samples.index)
    return replace(matrix, samples=samples, has_declared_samples=True)


def _read_gct(preview: TablePreview) -> Matrix:
    """Read GCT, whose line 2 has the row and sample counts and, in 1.3, the annotation counts."""
    file = preview.file
    sizes = [int(size) for size in re.findall(r"\d+", " ".join(preview.head[0].cells))]
    if len(sizes) not in (2, 4) or len(preview.head) < 3:
        raise file.create_error("its second line does not give the sizes, as GCT requires.")
    row_count, sample_count, text_column_count, annotation_count = [*sizes, 1, 0][:4]
    text_column_count += 1  # the id column
    if annotation_count:
        preview = read_preview(file, min_row_count=annotation_count + 10)
    body_index = 2 + annotation_count
    body = preview.set_header(preview.head[1].cells, body_index)
    matrix = _parse_matrix(body, list(range(text_column_count)))
    if matrix.values.shape != (row_count, sample_count):
        raise file.create_error(
            f"its second line declares {row_count} rows and {sample_count} samples, but it has "
            f"{len(matrix.values)} and {len(matrix.samples)}. Correct that line or download it "
            "again."
        )
    annotations = {
        cells[0]: pd.Series(cells[text_column_count:]) for _, cells in preview.head[2:body_index]
    }
    samples = pd.DataFrame(annotations).reindex(range(sample_count)).set_axis(matrix.samples.index)
    return replace(matrix, samples=samples, has_declared_samples=True)


def _is_annotation_name(name: str) -> bool:
    return _ANNOTATION_COLUMN.fullmatch(normalize_column_name(name)) is not None


def _is_text_column_name(name: str) -> bool:
    return is_id_column(name) or _is_annotation_name(name)


def _contains_only_words(cells: list[str]) -> bool:
    return not any(map(is_number, cells)) and is_majority_match(
        re.compile(r"[^\W\d]").search, cells
    )


def _find_text_columns(preview: TablePreview) -> list[int]:
    """Return the indices of the columns whose name or content shows that they are not values."""
    example_rows = replace(preview, head=preview.head[:50])
    indices = [
        index
        for index, name in enumerate(preview.header)
        if _is_text_column_name(name) or _contains_only_words(example_rows.get_column(index))
    ]
    has_id_column = not all(_is_annotation_name(preview.header[index]) for index in indices)
    first_cells = preview.get_column(0)
    if not preview.header[0] or not is_majority_match(is_number, first_cells) or not has_id_column:
        indices = sorted({0, *indices})
    stripped_cells = map(strip_id_affixes, first_cells)
    if indices[0] == 0 and is_majority_match(_is_non_integer, stripped_cells):
        raise preview.file.create_error(
            f"its first column has values ({format_truncated_list(first_cells, 3)}) instead of "
            "ids. Add the gene ids."
        )
    return indices


def _is_non_integer(cell: str) -> bool:
    return is_number(cell) and not cell.isdigit()


def _parse_matrix(preview: TablePreview, text_indices: list[int] | None = None) -> Matrix:
    file = preview.file
    header = preview.header
    text_indices = text_indices or _find_text_columns(preview)
    value_indices = sorted(set(range(len(header))) - set(text_indices))
    if not value_indices:
        raise file.create_error("it has no numeric column. Check that it is the expression matrix.")
    max_row_count = MAX_VALUE_COUNT // len(value_indices)
    _check_row_count(preview, max_row_count)
    number_parser = _create_number_parser(preview, value_indices)
    names = _shorten_alignment_paths([header[index] for index in value_indices])
    is_contiguous = value_indices[-1] - value_indices[0] < len(value_indices)
    value_slice = slice(value_indices[0], value_indices[-1] + 1)
    get_values = itemgetter(value_slice) if is_contiguous else itemgetter(*value_indices)

    text_columns: list[TextColumn] = [(header[index], []) for index in text_indices]
    blocks = []
    cell_errors: dict[str, str] = {}
    width = preview.width
    rows = (
        row for row in preview.iter_rows() if len(row.cells) == width or _is_padded(preview, row)
    )
    for batch in batched(rows, 1 + _BLOCK_VALUE_COUNT // len(value_indices), strict=False):
        for index, (_, cells) in zip(text_indices, text_columns, strict=True):
            cells.extend(clean_cell(row.cells[index]) for row in batch)
        if len(text_columns[0][1]) > max_row_count:
            raise _create_size_error(file)
        block, errors = number_parser.parse_rows([get_values(row.cells) for row in batch])
        blocks.append(block)
        for column_index, (row_index, reason) in errors.items():
            line_number, cells = batch[row_index]
            name = names[column_index]
            location = f"line {line_number} ({clean_cell(cells[0])}), column {name!r}"
            cell_errors.setdefault(name, f"at {location}, {reason}")
    if not blocks:
        raise file.create_error("it has no row of values. Check that it is the expression matrix.")
    text_columns.sort(key=_rank_id_column)
    samples = pd.DataFrame(index=names)
    matrix = Matrix(np.concatenate(blocks), text_columns, samples, cell_errors=cell_errors)
    return _drop_unnamed_columns(matrix, file)


def _create_size_error(file: InputFile) -> Exception:
    return file.create_error(
        f"it exceeds the limit of {MAX_VALUE_COUNT:,} values. Reduce it to fewer rows or samples."
    )


def _check_row_count(preview: TablePreview, max_row_count: int) -> None:
    """Count the lines of a file that may exceed the limit, before any memory is spent on it."""
    first_line_number = preview.head[0].line_number
    lines = preview.lines[first_line_number - 1 :]
    mean_line_length = sum(map(len, lines)) / len(lines)
    if preview.file.estimated_size / mean_line_length > max_row_count / 2:
        max_line_count = max_row_count + first_line_number
        if preview.file.count_lines(max_line_count) > max_line_count:
            raise _create_size_error(preview.file)


def _create_number_parser(preview: TablePreview, value_indices: list[int]) -> NumberParser:
    cells = [*preview.get_column(index) for index in value_indices]
    if has_ambiguous_points(cells):
        example = next(cell for cell in cells if "." in cell)
        raise preview.file.create_error(
            f"the point in {example} could mark decimals or thousands. Save the numbers without "
            "grouping, or all with decimals."
        )
    return NumberParser(cells, preview.separator)


def _is_padded(preview: TablePreview, row: Row) -> bool:
    """For a row of another width: True if the extra cells are empty, False for a comment."""
    cells = row.cells
    width = preview.width
    if len(cells) > width and not any(map(str.strip, cells[width:])):
        return True
    has_other_separator = len(re.findall(r"[\s,;]-?\d", cells[0])) >= width - 1
    if cells[0].startswith("#") or (len(cells) == 1 and not has_other_separator):
        return False
    raise preview.file.create_error(
        f"line {row.line_number} has {len(cells)} cells and the header has {width}. Correct that "
        "line, or download the file again if it is truncated."
    )


def _rank_id_column(column: TextColumn) -> tuple[bool, bool, bool]:
    """Sort annotations, columns of repeated values and row numbers last."""
    name, cells = column
    is_repetitive = 2 * len(set(cells)) <= len(cells)
    is_row_number = not name and all(map(str.isdigit, cells))
    return _is_annotation_name(name), is_repetitive, is_row_number


def _shorten_alignment_paths(names: list[str]) -> list[str]:
    """Reduce the alignment paths by which featureCounts names its samples to their stems."""
    stems = [
        PureWindowsPath(name).stem if name.lower().endswith((".bam", ".sam", ".cram")) else name
        for name in names
    ]
    return stems if len(set(stems)) == len(set(names)) else names


def _drop_unnamed_columns(matrix: Matrix, file: InputFile) -> Matrix:
    """Drop the empty columns that extra separators create."""
    is_unnamed = np.asarray(matrix.samples.index == "")
    if not np.isnan(matrix.values[:, is_unnamed]).all():
        raise file.create_error("a column of values has no name. Name every sample in the header.")
    return matrix.select_columns(~is_unnamed)


def drop_non_gene_rows(matrix: Matrix, file: InputFile) -> Matrix:
    """Drop totals, counters of unassigned reads, and the decoys and contaminants of proteomics."""
    labels = [""] * len(matrix.values)
    for position, (name, cells) in enumerate(matrix.text_columns):
        if position and ("id" not in name.casefold() or _is_annotation_name(name)):
            continue
        for index, cell in enumerate(cells):
            if _NON_GENE_ROW.fullmatch(cell) and not is_missing(cell):
                labels[index] = cell
    file.log.add_names(
        "non_gene_rows", filter(None, labels), "Dropped {} summary, decoy or contaminant rows"
    )
    if not any(labels):
        return matrix
    keep_mask = np.array([not label for label in labels])
    text_columns = [(name, list(compress(cells, keep_mask))) for name, cells in matrix.text_columns]
    return replace(matrix, values=matrix.values[keep_mask], text_columns=text_columns)
