"""Classify and parse single cells: names, numbers and missing-value markers."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MISSING_MARKER = re.compile(
    r"[-.?_]*|'--|n/?a|n\.a\.|nan|null|<na>|#(n/a|div/0!|value!|ref!|num!|name\?|null!)", re.I
)
_COMMON_MISSING_MARKERS = ("", "NA", "NaN", "nan", "null", "N/A", "#N/A")
# The typographic minus sign, and the full-width forms of the ASCII characters.
_TO_ASCII = {0x2212: 0x2D} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+|inf(inity)?)(e[-+]?\d+)?", re.I)
_COMMA_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
TOTAL_LABEL = r"((grand )?totals?|sum|mean|average):?"
_ID_COLUMN = re.compile(
    r"(ncbi|entrez|ensembl|hugo|hgnc|geo|bcr)?"
    r"(genes?|probe(set)?|transcript|feature|samples?|patient|subject)?"
    r"(ids?|symbol|name|barcode|accession)?|idref|locuslink"
)


def clean_cell(cell: str) -> str:
    """Strip whitespace and enclosing quotes, and normalize the Unicode form."""
    cell = cell.strip().rstrip("\0")
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1]
    cell = " ".join(cell.split())
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell.translate(_TO_ASCII))


def normalize_column_name(name: str) -> str:
    """Remove case and punctuation, so that `#Gene ID` becomes `geneid`."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_missing(cell: str) -> bool:
    return _MISSING_MARKER.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_total_label(cell: str) -> bool:
    """Return whether `cell` labels a row or column that a spreadsheet user has added up."""
    return re.fullmatch(TOTAL_LABEL, cell, re.IGNORECASE) is not None


def is_id_column(name: str) -> bool:
    """Return whether `name` denotes a column of gene, probe or sample ids."""
    normalized_name = normalize_column_name(name)
    return bool(normalized_name and _ID_COLUMN.fullmatch(normalized_name))


def is_majority_match(predicate: Callable[[str], object], cells: Iterable[str]) -> bool:
    """Return whether more than half of the non-missing `cells` satisfy `predicate`."""
    results = [bool(predicate(cell)) for cell in cells if not is_missing(cell)]
    return 2 * sum(results) > len(results)


def map_categories[T: np.generic](
    column: pd.Series, function: Callable[[str], object], dtype: type[T]
) -> NDArray[T]:
    """Apply `function` to a categorical column, calling it once per category."""
    results = np.array([function(cell) for cell in column.cat.categories.tolist()], dtype)
    return results.take(np.asarray(column.cat.codes, np.intp))


def has_ambiguous_points(cells: Sequence[str]) -> bool:
    """Return whether `cells` resemble 70, 900, 1.200: integers with points between thousands."""
    with_point = [cell for cell in cells if "." in cell and is_number(cell)]
    if not with_point or not all(map(_POINT_GROUPED.fullmatch, with_point)):
        return False
    max_integer = max(map(int, filter(str.isdecimal, cells)), default=0)
    return 30 < max_integer < 1000


class NumberParser:
    """Parses numbers in the notation of `example_cells`: 1234.5, 1234,5 or 1,234.5."""

    def __init__(self, example_cells: Iterable[str] = (), separator: str = "\t") -> None:
        with_comma = [cell for cell in example_cells if "," in cell and is_number(cell)]
        self.has_decimal_comma = not all(map(_COMMA_GROUPED.fullmatch, with_comma))
        self.has_grouping_comma = not self.has_decimal_comma and any(
            "." in cell or cell.count(",") > 1 for cell in with_comma
        )
        if with_comma and separator == ";" and not self.has_grouping_comma:
            self.has_decimal_comma = True

    def parse_cell(self, cell: str) -> float:
        """Return the number, or NaN for a missing-value marker. Raise ValueError otherwise."""
        text = clean_cell(cell)
        if is_missing(text):
            return np.nan
        if self.has_decimal_comma:
            if "." in text and is_number(text):
                raise ValueError(f"{cell!r} has a point where other numbers have a decimal comma")
            text = text.replace(",", ".")
        elif _COMMA_GROUPED.fullmatch(text):
            if not self.has_grouping_comma:
                raise ValueError(f"the comma in {cell!r} could mark decimals or thousands")
            text = text.replace(",", "")
        if not is_number(text) or "," in text or text.count(".") > 1:
            raise ValueError(f"{cell!r} is not a number")
        return float(text)

    def parse_rows(
        self, rows: Sequence[Sequence[str]]
    ) -> tuple[NDArray[np.float32], dict[int, tuple[int, str]]]:
        """Parse rows of equal length in bulk.

        Returns:
            The values, with NaN for invalid cells; and for each column index with an invalid
            cell, the index of the first such row and the reason.
        """
        shape = (len(rows), len(rows[0]))
        with suppress(ValueError):
            return self._parse_plain_numbers(rows).reshape(shape), {}
        codes, distinct_cells = pd.factorize(np.array(rows, object).ravel())
        codes = codes.reshape(shape)
        numbers = np.full(len(distinct_cells), np.nan, np.float32)
        reasons = {}
        for code, cell in enumerate(distinct_cells):
            try:
                numbers[code] = self.parse_cell(cell)
            except ValueError as error:
                reasons[code] = str(error)
        is_invalid = np.isin(codes, list(reasons))
        errors = {}
        for column_index in np.flatnonzero(is_invalid.any(axis=0)).tolist():
            row_index = int(is_invalid[:, column_index].argmax())
            errors[column_index] = (row_index, reasons[codes[row_index, column_index]])
        return numbers[codes], errors

    def _parse_plain_numbers(self, rows: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """Parse all cells as one column, which pandas reads twice as fast as a wide table."""
        text = "\n".join(map("\n".join, rows)) + "\n"
        if self.has_decimal_comma:
            text = text.replace(".", "?").replace(",", ".")
        column = pd.read_csv(
            io.BytesIO(text.encode()),
            sep="\0",
            names=["value"],
            index_col=False,
            dtype=np.float64,
            keep_default_na=False,
            na_values=_COMMON_MISSING_MARKERS,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            low_memory=False,
        )
        return np.asarray(column.to_numpy(), np.float32)
