"""Read a sample table, a CLS file or the samples of a GEO series matrix."""

import re
from collections.abc import Callable, Collection

import pandas as pd

from netmark_loaders.io.cells import (
    NumberParser,
    clean_cell,
    is_id_column,
    is_majority_match,
    is_missing,
    is_number,
)
from netmark_loaders.io.delimited import Row, TablePreview, read_preview
from netmark_loaders.io.files import InputFile
from netmark_loaders.samples import geo
from netmark_loaders.samples.sample_ids import iter_embedded_keys, normalize_barcode

UNNAMED_COLUMN = re.compile(r"column\d+|Unnamed: \d+|\.\.\.\d+|X")
"""The names that `read_sample_table`, pandas and R give to a column without one."""

_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
_MAX_EMBEDDING_ID_COUNT = 500


def read_sample_table(file: InputFile, candidate_ids: Collection[str]) -> pd.DataFrame:
    """Return the table as text. A row that contains one of `candidate_ids` is not the header."""
    geo.reject_soft_file(file)
    preview = read_preview(file)
    if geo.is_series_matrix(preview):
        return geo.parse_series_samples(preview).fillna("").reset_index(names="geo_accession")
    is_data_row = _create_row_predicate(preview, candidate_ids)
    preview = preview.detect_header(is_data_row, allow_row_names=True)
    header = preview.header or [""] * preview.width
    names = [name or f"column{index + 1}" for index, name in enumerate(header)]
    table = pd.DataFrame([_clean_row(preview, row) for row in preview.iter_rows()], columns=names)
    if not table.columns.is_unique:
        is_copy = table.T.reset_index(allow_duplicates=True).duplicated().to_numpy()
        table = table.loc[:, ~is_copy]
    if duplicates := table.columns[table.columns.duplicated()].tolist():
        raise file.create_error(f"it has two columns named {duplicates[0]!r}. Rename one of them.")
    for name in table:
        cells = table[name].tolist()
        parser = NumberParser(cells, preview.separator)
        if parser.has_decimal_comma and is_majority_match(is_number, cells):
            table[name] = [_DECIMAL_COMMA.sub(r"\1.\2", cell) for cell in cells]
    characteristics = geo.parse_characteristics((name, table[name].tolist()) for name in table)
    return table.join(characteristics.drop(columns=table.columns, errors="ignore")).fillna("")


def _create_row_predicate(
    preview: TablePreview, candidate_ids: Collection[str]
) -> Callable[[list[str]], bool]:
    """Return a test for whether a row has a candidate id in the column that contains most."""
    columns = [
        [normalize_barcode(cell) for cell in preview.get_column(index)[:200]]
        for index in range(preview.width)
    ]
    keys = {normalize_barcode(key) for key in candidate_ids if not is_missing(key)}
    if not any(keys.intersection(cells) for cells in columns):
        example_ids = list(candidate_ids)[:_MAX_EMBEDDING_ID_COUNT]
        runs = {*run for key in example_ids for run in iter_embedded_keys(key)}
        keys = {run for run in runs if re.search(r"\d", run) and not is_id_column(run)}
    counts = [sum(cell in keys for cell in cells) for cells in columns]
    id_index = counts.index(max(counts))

    def is_data_row(cells: list[str]) -> bool:
        if counts[id_index] < 2 or id_index >= len(cells):
            return False
        return normalize_barcode(cells[id_index]) in keys

    return is_data_row


def _clean_row(preview: TablePreview, row: Row) -> list[str]:
    width = preview.width
    preview.check_quotes(cell for cell in row.cells if "\n" in cell)
    if any(map(str.strip, row.cells[width:])):
        raise preview.file.create_error(
            f"line {row.line_number} has more cells than the header has names ({width}). Remove "
            "the extra separator, or name every column."
        )
    cells = [clean_cell(cell) for cell in row.cells[:width]]
    return cells + [""] * (width - len(cells))


def is_cls_file(file: InputFile) -> bool:
    return re.match(r"\d+[ \t]+\d+[ \t]+1\s*\n\s*#", file.leading_text) is not None


def read_cls_file(file: InputFile, sample_ids: list[str]) -> pd.DataFrame:
    """Assign labels by position. As in GSEA, the first code in the file gets the first name."""
    with file.open_text() as stream:
        lines = [line.lstrip("# \t").split() for line in stream if line.strip()]
    sizes, class_names, *label_lines = lines
    labels = [*line for line in label_lines]
    if not len(labels) == int(sizes[0]) == len(sample_ids):
        raise file.create_error(
            f"it has {len(labels)} labels and declares {sizes[0]}, and the matrix has "
            f"{len(sample_ids)} samples. CLS labels are positional, so the counts must be equal."
        )
    codes = list(dict.fromkeys(labels))
    if not {code.casefold() for code in codes} <= {name.casefold() for name in class_names}:
        if len(codes) != len(class_names):
            reason = f"it names {len(class_names)} classes but uses {len(codes)}. Correct it."
            raise file.create_error(reason)
        name_by_code = dict(zip(codes, class_names, strict=True))
        labels = [name_by_code[label] for label in labels]
        mapping = ", ".join(f"{code} is {name}" for code, name in name_by_code.items())
        file.log.add_note(f"In {file.name}, {mapping}: names follow the order of the codes.")
    return pd.DataFrame({"sample": sample_ids, "class": labels})
