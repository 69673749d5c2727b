"""A provider's format declared as data: the columns to read and the rows to drop."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netmark_loaders.io.cells import map_categories, normalize_column_name
from netmark_loaders.io.delimited import TablePreview
from netmark_loaders.io.load_log import LoadLog

# STRING lists these under the species, NCBI and BioGRID under the reference strain.
SPECIES_BY_STRAIN = frozendict({559292: 4932, 284812: 4896})
OTHER_ORGANISM_ROWS = "other_organism_rows"
NON_PHYSICAL_ROWS = "non_physical_rows"

_MAX_HEADER_INDEX = 10

type ColumnSelectors = Mapping[str, str | int]
"""For each role, a column index or a pattern for the normalized column name."""


@dataclass(frozen=True)
class RowFilter:
    """Drops a row unless `keep` is found, or if `drop` is found, in its cells of these `roles`."""

    count_key: str
    description: str
    """Completes "Dropped N rows ...". Like the patterns, it may contain `{taxon}`."""
    roles: tuple[str, ...]
    keep: str = ""
    drop: str = ""

    @property
    def is_evidence_filter(self) -> bool:
        """Whether `all_evidence=True` disables the filter."""
        return self.count_key == NON_PHYSICAL_ROWS

    def compute_keep_mask(self, frame: pd.DataFrame, taxon: int) -> NDArray[np.bool_]:
        taxa = f"(?:{taxon}|{SPECIES_BY_STRAIN.get(taxon, taxon)})"
        pattern = re.compile((self.keep or self.drop).replace("{taxon}", taxa), re.IGNORECASE)
        keep_mask = np.ones(len(frame), bool)
        for role in frame.columns.intersection(self.roles):
            keep_mask &= map_categories(frame[role], pattern.search, np.bool_) == bool(self.keep)
        return keep_mask


@dataclass(frozen=True)
class TableFormat:
    name: str
    columns: ColumnSelectors
    optional_columns: ColumnSelectors = field(default_factory=dict)
    row_pattern: str = ""
    """Matches the start of a tab-joined row, for formats that are not recognized by a header."""
    filters: tuple[RowFilter, ...] = ()
    id_label: str = ""
    """The type of id that the format specifies."""
    is_quoted: bool = False
    """Whether a quote can open a cell that spans several lines."""


@dataclass(frozen=True)
class FormattedTable:
    """A table in a known format, with the column index of each role."""

    preview: TablePreview
    format: TableFormat
    columns: dict[str, int]

    def iter_chunks(self, taxon: int, *, all_evidence: bool = False) -> Iterator[pd.DataFrame]:
        """Yield the rows that pass the format's filters, as categorical text."""
        chunks = self.preview.iter_chunks(self.columns, is_quoted=self.format.is_quoted)
        file = self.preview.file
        yield from filter_rows(chunks, self.format, taxon, all_evidence, file.log)
        if file.log.counts["rows"] == file.log.counts["filtered_rows"]:
            reasons = [note for note in file.log.notes if note.startswith("Dropped")]
            if file.log.counts.get(OTHER_ORGANISM_ROWS):
                reasons.append("For another organism, give its `taxon` or load its gene table.")
            raise file.create_error(" ".join(["no row is left.", *reasons]))

    def read_rows(self, taxon: int) -> pd.DataFrame:
        chunks = [chunk.astype(object) for chunk in self.iter_chunks(taxon)]
        return pd.concat(chunks, ignore_index=True)


def filter_rows(
    chunks: Iterable[pd.DataFrame],
    table_format: TableFormat,
    taxon: int,
    all_evidence: bool,
    log: LoadLog,
) -> Iterator[pd.DataFrame]:
    """Apply the format's filters to each chunk, and log the counts after the last one."""
    filters = [
        row_filter
        for row_filter in table_format.filters
        if not (all_evidence and row_filter.is_evidence_filter)
    ]
    dropped_counts: Counter[RowFilter] = Counter()
    row_count = 0
    for chunk in chunks:
        row_count += len(chunk)
        for row_filter in filters:
            keep_mask = row_filter.compute_keep_mask(chunk, taxon)
            dropped_counts[row_filter] += len(chunk) - int(keep_mask.sum())
            if not keep_mask.all():
                chunk = chunk[keep_mask]
        yield chunk
    log.add_count("rows", row_count, f"Read {{}} rows as {table_format.name}.")
    log.add_count("filtered_rows", dropped_counts.total())
    for row_filter, count in dropped_counts.items():
        hint = " (`all_evidence=True` keeps them)" if row_filter.is_evidence_filter else ""
        description = row_filter.description.format(taxon=taxon)
        log.add_count(row_filter.count_key, count, f"Dropped {{}} rows {description}{hint}.")


def detect_format(preview: TablePreview, formats: Iterable[TableFormat]) -> FormattedTable | None:
    """Return the table in the first of `formats` whose header or row pattern matches."""
    for table_format in formats:
        match_format = _match_rows if table_format.row_pattern else _match_header
        if table := match_format(preview, table_format):
            return table
    return None


def create_formatted_table(preview: TablePreview, table_format: TableFormat) -> FormattedTable:
    """Locate the format's columns in a preview whose header is set."""
    selectors = {**table_format.columns, **table_format.optional_columns}
    names = preview.header or preview.head[0].cells
    return FormattedTable(preview, table_format, find_columns(names, selectors))


def _match_header(preview: TablePreview, table_format: TableFormat) -> FormattedTable | None:
    candidates = [preview.comment, *(row.cells for row in preview.head[:_MAX_HEADER_INDEX])]
    for row_index, cells in enumerate(candidates):
        if has_required_columns(cells, table_format):
            return create_formatted_table(preview.set_header(cells, row_index), table_format)
    return None


def _match_rows(preview: TablePreview, table_format: TableFormat) -> FormattedTable | None:
    rows = [row.cells for row in preview.head[:_MAX_HEADER_INDEX]]
    for index, cells in enumerate(rows):
        is_match = re.match(table_format.row_pattern, "\t".join(cells), re.IGNORECASE)
        if not is_match or not has_required_columns(cells, table_format):
            continue
        # Earlier rows of the same width that contain a number are data, not a title or header.
        while index and len(rows[index - 1]) == len(cells):
            if not any(map(str.isdigit, rows[index - 1])):
                break
            index -= 1
        return create_formatted_table(preview.set_header([], index), table_format)
    return None


def has_required_columns(cells: list[str], table_format: TableFormat) -> bool:
    return len(find_columns(cells, table_format.columns)) == len(table_format.columns)


def find_columns(header: list[str], selectors: ColumnSelectors) -> dict[str, int]:
    """Return the index of the first matching column for each role that has one."""
    names = [normalize_column_name(name) for name in header]
    indices: dict[str, int] = {}
    for role, selector in selectors.items():
        for index, name in enumerate(names):
            if index == selector or (isinstance(selector, str) and re.fullmatch(selector, name)):
                indices.setdefault(role, index)
    return indices
