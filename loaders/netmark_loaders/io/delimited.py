"""The reader of delimited text: detects the separator and the header, and streams the rows."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import replace
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple, TextIO

import pandas as pd
lazy from clevercsv import Detector

from netmark_loaders.errors import InputError
from netmark_loaders.io.cells import clean_cell, is_id_column, is_majority_match, is_number
from netmark_loaders.io.files import InputFile

MAX_LINE_LENGTH = 2**24
MAX_PREAMBLE_LENGTH = 2**27

_MIN_HEAD_LENGTH = 2**16
_CHUNK_CELL_COUNT = 1_500_000
_SEPARATORS = "\t,;| "
_COMMENT_PREFIXES = ("#", "!", "^", '"#', '"!', "```")
_END_MARKERS = ("!series_matrix_table_end", "!platform_table_end", "!dataset_table_end")


class Row(NamedTuple):
    line_number: int
    """The line on which the row starts, counted from 1."""
    cells: list[str]


@dataclass(frozen=True)
class TablePreview:
    """A table of which only the first rows have been parsed."""

    file: InputFile
    lines: list[str]
    """The first lines verbatim, including all comments above the table."""
    separator: str
    head: list[Row]
    """The first rows, cleaned. Once the header is set, these are the rows below it."""
    comment: list[str]
    """The cells of the last comment line above the table, which may be its header."""
    header_row: int | None = None
    """The header's line number if the user gave one; 0 for a table without a header."""
    header: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.header) or max(len(_trim_cells(row.cells)) for row in self.head)

    def get_column(self, index: int) -> list[str]:
        """Return the cells of one column of the head."""
        return [cells[index] if index < len(cells) else "" for _, cells in self.head]

    def detect_header(
        self, is_data_row: Callable[[list[str]], bool], *, allow_row_names: bool = False
    ) -> TablePreview:
        """Skip title rows and set the header, which stays empty if the table has none."""
        row_index, header = self._locate_header(is_data_row)
        return self.set_header(header, row_index, allow_row_names=allow_row_names)

    def _locate_header(self, is_data_row: Callable[[list[str]], bool]) -> tuple[int, list[str]]:
        """Return the index in `head` of the first data row, and the header."""
        full_count = max(_count_filled(row.cells) for row in self.head[:20])
        if full_count < 2:
            raise self.file.create_error(
                "it has no table of two or more columns. Separate the columns by tabs or commas."
            )
        if self.header_row is not None:
            return (1, self.head[0].cells) if self.header_row else (0, [])
        for index, (line_number, cells) in enumerate(self.head):
            next_cells = self.head[min(index + 1, len(self.head) - 1)].cells
            precedes_header = is_id_column(next_cells[0]) and not is_data_row(next_cells)
            if precedes_header and _count_filled(cells) < _count_filled(next_cells):
                continue  # a title that contains the separator
            if is_data_row(cells):
                previous = _trim_cells(self.head[index - 1].cells if index else self.comment)
                # A single name is a header only directly above the data, as R writes it.
                is_adjacent = index and self.head[index - 1].line_number == line_number - 1
                min_width = max(full_count - 1, 1 if is_adjacent else 2)
                return index, previous if min_width <= len(previous) <= len(cells) else []
            if not _is_title_row(cells, full_count):
                return index + 1, cells
        raise self.file.create_error(
            "no row names the columns. Add a header, or give its line number as `header_row`."
        )

    def set_header(
        self, header: list[str], row_index: int, *, allow_row_names: bool = False
    ) -> TablePreview:
        """Return the table that starts at `head[row_index]`, with this `header`.

        R writes no name for a first column of row numbers or row names. The latter are accepted
        only with `allow_row_names`.
        """
        table = replace(self, head=self.head[row_index:])
        if not table.head:
            raise self.file.create_error("it has a header but no rows. Export it again.")
        header = _trim_cells(header)
        if not header:
            return replace(table, header=[])
        width = Counter(len(_trim_cells(row.cells)) for row in table.head).most_common(1)[0][0]
        if width == len(header) + 1 and header[0]:
            if table._has_row_numbers():
                header = ["", *header]
            elif allow_row_names:
                table._check_row_names(header)
                header = ["", *header]
        return replace(table, header=header + [""] * (width - len(header)))

    def _has_row_numbers(self) -> bool:
        cells = self.get_column(0)
        if not all(map(str.isdigit, cells)) or len(set(cells)) < len(cells):
            return False
        return cells[0] == "1" or not is_majority_match(is_number, self.get_column(1))

    def _check_row_names(self, header: list[str]) -> None:
        is_quoted = self.lines[self.head[0].line_number - 1].startswith('"')
        if is_id_column(header[0]) and not is_quoted and self.get_column(0) != self.get_column(1):
            raise self.file.create_error(
                f"its header is one name short, and {header[0]!r} could name the first column or "
                "the second. Give every column a name."
            )

    def check_quotes(self, cells: Iterable[str]) -> None:
        """Raise if an unclosed quote has merged entire rows into one of `cells`."""
        for cell in cells:
            first_line, *other_lines = cell.split("\n")
            if any(line.count(self.separator) >= self.width - 1 for line in other_lines):
                raise self.file.create_error(
                    f"the quote before {first_line!r} is not closed. Remove it."
                )

    def iter_rows(self, *, is_quoted: bool = True) -> Iterator[Row]:
        """Yield every row from the head to the end of the table, without cleaning its cells."""
        skipped_count = self.head[0].line_number - 1
        with self.file.open_text() as stream:
            lines = islice(stream, skipped_count, None)
            yield from _parse_lines(self.file, lines, self.separator, skipped_count, is_quoted)

    def iter_chunks(self, columns: Mapping[str, int], *, is_quoted: bool) -> Iterator[pd.DataFrame]:
        """Yield the `columns` (name: index) of a long table in chunks of categorical text."""
        width = max(len(self.head[0].cells), max(columns.values()) + 1)
        with self.file.open_text() as stream:
            for _ in range(self.head[0].line_number - 1):
                stream.readline()
            try:
                for chunk in pd.read_csv(
                    # A first line of the full width makes pandas pad the shorter rows.
                    _PrefixedStream(self.separator.join("-" * width) + "\n", stream),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    quoting=_get_quoting(self.separator, is_quoted),
                    header=0,
                    names=range(width),
                    usecols=range(width) if is_quoted else set(columns.values()),
                    index_col=False,
                    dtype=object,
                    na_filter=False,
                    skipinitialspace=True,
                    low_memory=False,
                    chunksize=_CHUNK_CELL_COUNT // width,
                ):
                    for index in chunk if is_quoted else ():
                        self.check_quotes(cell for cell in chunk[index].unique() if "\n" in cell)
                    yield pd.DataFrame(
                        {name: _clean_column(chunk[index]) for name, index in columns.items()}
                    )
            except pd.errors.ParserError as error:
                reason = f"{str(error).strip()}. Look for an unclosed quote."
                raise self.file.create_error(reason) from error


class _PrefixedStream:
    """A text stream that returns `prefix` before the content of `stream`."""

    def __init__(self, prefix: str, stream: TextIO) -> None:
        self._prefix = prefix
        self._stream = stream

    def read(self, size: int) -> str:
        text = self._prefix or self._stream.read(size)
        self._prefix = ""
        return text

    def __iter__(self) -> Iterator[str]:
        return iter(self._stream)


def read_preview(
    file: InputFile, *, header_row: int | None = None, min_row_count: int = 10
) -> TablePreview:
    """Detect the separator and parse at least `min_row_count` rows.

    Args:
        header_row: The header's line number, or 0 if there is none. Earlier lines are skipped.
    """
    lines = _read_leading_lines(file, min_row_count + (header_row or 0))
    if header_row is not None and not 0 <= header_row <= len(lines):
        raise InputError(
            f"`header_row` must be a line number of {file.name}, or 0 for no header; "
            f"got {header_row}."
        )
    start = header_row - 1 if header_row else _find_table_start(lines)
    separator = _detect_separator(lines[start:])
    head = []
    for line_number, cells in _parse_lines(file, lines[start:], separator, start):
        cleaned_cells = [clean_cell(cell) for cell in cells]
        if any(cleaned_cells):
            head.append(Row(line_number, cleaned_cells))
    if not head:
        raise file.create_error("it contains no table. Check that it is the right file.")
    comment_rows = _parse_lines(file, lines[max(start - 1, 0) : start], separator, 0)
    comment = [clean_cell(cell).lstrip("# ") for row in comment_rows for cell in row.cells]
    return TablePreview(file, lines, separator, head, comment, header_row)


def _read_leading_lines(file: InputFile, min_row_count: int) -> list[str]:
    lines: list[str] = []
    row_count = 0
    row_length = 0
    total_length = 0
    with file.open_text() as stream:
        while row_count < min_row_count or row_length < _MIN_HEAD_LENGTH:
            line = stream.readline(MAX_LINE_LENGTH)
            if not line:
                break
            lines.append(line)
            total_length += max(len(line), 100)  # a short string still takes about 100 bytes
            if _is_table_line(line):
                row_count += 1
                row_length += len(line)
            if len(line) == MAX_LINE_LENGTH or total_length > MAX_PREAMBLE_LENGTH:
                raise file.create_error(
                    f"it exceeds the limit of {MAX_LINE_LENGTH >> 20} MiB for a line or "
                    f"{MAX_PREAMBLE_LENGTH >> 20} MiB above the table. Check that it is the right "
                    "file."
                )
    return lines


def _is_table_line(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(_COMMENT_PREFIXES)


def _find_table_start(lines: list[str]) -> int:
    """Return the index of the line after GEO's begin marker, or of the first non-comment line."""
    for index, line in enumerate(lines):
        if "_table_begin" in line[:30]:
            return index + 1
    return next((index for index, line in enumerate(lines) if _is_table_line(line)), len(lines))


def _detect_separator(lines: list[str]) -> str:
    """Detect the separator from the last of `lines`, which titles do not affect."""
    rows = [line.strip(" \n") for line in lines if _is_table_line(line) and line.strip(" \t,;\n")]
    if not rows:
        return "\t"
    rows = rows[-max(2, min(30, 20_000 // len(rows[-1]))) :]
    # Importing CleverCSV takes longer than most reads, so it decides only the ambiguous cases.
    candidates = [char for char in _SEPARATORS if all(char in row.strip() for row in rows)]
    if "\t" in candidates or candidates in ([","], [";"]):
        return candidates[0]
    dialect = Detector().detect("\n".join(rows).replace("\0", ""), delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


def _get_quoting(separator: str, is_quoted: bool) -> Literal[0, 3]:
    """Disable quoting for providers' tab-separated files, which contain unpaired quotes."""
    return csv.QUOTE_MINIMAL if is_quoted or separator != "\t" else csv.QUOTE_NONE


def _parse_lines(
    file: InputFile,
    lines: Iterable[str],
    separator: str,
    skipped_count: int,
    is_quoted: bool = True,
) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    quoting = _get_quoting(separator, is_quoted)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
    line_number = skipped_count + 1
    try:
        for cells in reader:
            if cells and cells[0] in _END_MARKERS:
                return
            if any(map(str.strip, cells)):
                yield Row(line_number, cells)
            line_number = skipped_count + reader.line_num + 1
    except csv.Error as error:
        reason = f"{error} at line {line_number}. Look for an unclosed quote there."
        raise file.create_error(reason) from error


def _clean_column(column: pd.Series) -> pd.Categorical:
    raw_codes, raw_cells = pd.factorize(column)
    codes, cells = pd.factorize(pd.Index(map(clean_cell, raw_cells.tolist()), dtype=object))
    return pd.Categorical.from_codes(codes[raw_codes], cells, validate=False)


def _count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _trim_cells(cells: list[str]) -> list[str]:
    """Remove the trailing empty cells."""
    length = len(cells)
    while length and not cells[length - 1]:
        length -= 1
    return cells[:length]


def _is_title_row(cells: list[str], full_count: int) -> bool:
    """Return whether a row has few cells, is `key: value`, or spreads group names over columns."""
    filled_count = _count_filled(cells)
    if not cells[0] and filled_count >= full_count - 1:
        return False
    is_sparse = "" in _trim_cells(cells) and filled_count < min(full_count, 3)
    return 2 * filled_count <= full_count or is_sparse or cells[0].endswith(":")
