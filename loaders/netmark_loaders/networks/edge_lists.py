"""Find the header, the ends, the score and the type in an edge list of no provider's format."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from netmark_loaders.identifiers.gene_table import GeneTable, strip_id_affixes
from netmark_loaders.identifiers.matching import MIN_ID_COLUMN_MATCH_FRACTION, find_gene_ids
from netmark_loaders.io.cells import (
    TOTAL_LABEL,
    is_majority_match,
    is_missing,
    is_number,
    normalize_column_name,
)
from netmark_loaders.io.delimited import TablePreview
from netmark_loaders.io.formats import FormattedTable, RowFilter, TableFormat, find_columns
from netmark_loaders.networks.formats import EDGE_ATTRIBUTES, GENETIC_TYPES, PHYSICAL_TYPE_FILTER
from netmark_loaders.text import format_truncated_list

END_COLUMN = re.compile(
    r"(?i:.*(gene|prot|node|interactor|symbol|entrez|ensembl|uniprot|partner|vertex|name).*"
    r"|source|target|from|to|bait|prey|src|dst|id.?[ab12])|[abuvxy]|[Vv][12]"
)

_MAX_CANDIDATE_COUNT = 30
_EXAMPLE_ROW_COUNT = 200
_SIDE_NAMES = (("a", "b"), ("1", "2"), ("source", "target"), ("from", "to"), ("bait", "prey"))
_NON_ID_CHARACTER = re.compile(r'[][{}<>"=, ]|:$')
_RELATION_WORD = re.compile(
    rf"\b(physical|complex|binding|{GENETIC_TYPES}|(co-?)?expression|predicted|reaction|input"
    r"|activat\w+|inhibit\w+|cataly[sz]\w+|pp|pd|ppi)\b",
    re.IGNORECASE,
)
_ID_PATTERNS = (
    re.compile(r"\d+"),
    re.compile(r"ENS[A-Z]*\d{11}"),
    re.compile(r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2}"),
    re.compile(r"[NX][MP]_\d+.*"),
    re.compile(r"\w+_[A-Z]{3,5}"),
    re.compile(r"[a-z_-]+"),
)
_COMMENT_FILTER = RowFilter(
    "non_gene_rows", "of comments or totals", ("a",), drop=f"^#|^{TOTAL_LABEL}$"
)


@dataclass(frozen=True)
class _Candidate:
    """The first rows of a column that could contain an end."""

    index: int
    name: str
    cells: list[str]
    gene_ids: list[str | None]

    @property
    def match_fraction(self) -> float:
        return 1 - self.gene_ids.count(None) / len(self.cells)

    @property
    def id_pattern(self) -> re.Pattern[str] | None:
        """The pattern that most ids match; None for symbols."""
        ids = [strip_id_affixes(cell) for cell in self.cells]
        return next(
            (pattern for pattern in _ID_PATTERNS if is_majority_match(pattern.fullmatch, ids)), None
        )


def locate_edge_columns(
    preview: TablePreview, genes: GeneTable, columns: Sequence[str] | None
) -> FormattedTable:
    """Return the table with the roles a and b, and score and type if it has them.

    Args:
        columns: The names or numbers of the ends and, optionally, of the score.
    """
    preview = _detect_edge_header(preview, genes)
    for row in islice(preview.iter_rows(), _EXAMPLE_ROW_COUNT):
        preview.check_quotes(row.cells)
    indices = find_columns(preview.header, EDGE_ATTRIBUTES)
    if "score" in indices and not _is_numeric_column(preview, indices["score"]):
        del indices["score"]
    if columns:
        requested = [_find_requested_column(preview, name) for name in columns]
        indices |= dict(zip(("a", "b", "score"), requested, strict=False))
    else:
        indices["a"], indices["b"] = _choose_ends(preview, genes, set(indices.values()))
    other_indices = [index for index in range(preview.width) if index not in indices.values()]
    if not preview.header and not columns:
        # With a number after each end, as in `symbol id symbol id`, neither is a score.
        numeric_indices = [
            index
            for index in other_indices
            if _is_numeric_column(preview, index) and not _is_row_counter(preview.get_column(index))
        ]
        if len(numeric_indices) == 1:
            indices["score"] = numeric_indices[0]
    for index in other_indices:
        if is_majority_match(_RELATION_WORD.search, preview.get_column(index)[:_EXAMPLE_ROW_COUNT]):
            indices.setdefault("type", index)

    names = {role: _get_column_name(preview, index) for role, index in indices.items()}
    scoring = f", scored by {names['score']}" if "score" in names else ""
    table_format = TableFormat(
        f"an edge list (columns {names['a']} and {names['b']}{scoring})",
        {},
        filters=(_COMMENT_FILTER, PHYSICAL_TYPE_FILTER),
        id_label=names["a"],
        is_quoted=True,
    )
    return FormattedTable(preview, table_format, indices)


def _get_column_name(preview: TablePreview, index: int) -> str:
    return (preview.header[index] if preview.header else "") or str(index + 1)


def _is_numeric_column(preview: TablePreview, index: int) -> bool:
    return is_majority_match(is_number, preview.get_column(index))


def _find_requested_column(preview: TablePreview, column: str) -> int:
    """Return the index of the column with this name, or this number counted from 1."""
    names = [normalize_column_name(name) for name in preview.header]
    if normalize_column_name(column) in names:
        return names.index(normalize_column_name(column))
    if column.isdigit() and 1 <= int(column) <= preview.width:
        return int(column) - 1
    choices = format_truncated_list(preview.header) or f"numbered 1 to {preview.width}"
    raise preview.file.create_error(f"it has no column {column!r}. Its columns are {choices}.")


def _detect_edge_header(preview: TablePreview, genes: GeneTable) -> TablePreview:
    """Start the table at the first row of genes. The header is optional, as are titles above it."""
    rows = [row.cells for row in preview.head[:_EXAMPLE_ROW_COUNT]]
    known_ids = genes.lookup_ids({*cells[:4] for cells in rows}, current=True)
    gene_row_count = sum(any(cell in known_ids for cell in cells) for cells in rows[1:])
    stem_counts = Counter([*_extract_stems(cells) for cells in rows])

    def has_node_ids(cells: list[str]) -> bool:
        """Look for a known gene, or for a name that other rows share except for its number."""
        has_gene = any(cell in known_ids for cell in cells if not is_number(cell))
        return has_gene or any(stem_counts[stem] > 1 for stem in _extract_stems(cells))

    def is_data_row(cells: list[str]) -> bool:
        if len(cells) - cells.count("") < 2:
            return False
        if has_node_ids(cells):
            return True
        cells_above_numbers = [
            cell
            for cell, last_cell in zip(cells, rows[-1], strict=False)
            if is_number(last_cell) and not is_missing(cell)
        ]
        if cells_above_numbers:
            return all(map(is_number, cells_above_numbers))
        if 2 * gene_row_count >= len(rows):
            return len(genes.lookup_ids(cells, "symbol")) > 1
        return not ("".join(cells).islower() and "".join(rows[-1]).isupper())

    if preview.header_row is None:
        for index, cells in reversed(list(enumerate(rows[:5]))):
            end_name_count = sum(END_COLUMN.fullmatch(cell) is not None for cell in cells)
            if end_name_count > 1 and not has_node_ids(cells):
                return preview.set_header(cells, index + 1)
        has_pandas_header = rows[0] in (["0", "1"], ["", "0", "1"])
        if has_pandas_header and not any(map(is_number, rows[-1][-2:])):
            return preview.set_header(rows[0], 1)
    return preview.detect_header(is_data_row)


def _extract_stems(cells: list[str]) -> set[str]:
    return {cell.rstrip("0123456789") for cell in cells if cell[:1].isalpha()}


def _choose_ends(preview: TablePreview, genes: GeneTable, used: set[int]) -> tuple[int, int]:
    """Return the pair of columns that `_rank_pair` ranks highest."""
    candidates = []
    for index in range(preview.width):
        cells = preview.get_column(index)[:_EXAMPLE_ROW_COUNT]
        if index in used or not is_majority_match(_is_id, cells):
            continue
        name = preview.header[index] if preview.header else ""
        # Ordinary words such as "all" are aliases, so only current ids are evidence.
        gene_by_cell = genes.lookup_ids(find_gene_ids(name, cells, genes), current=True)
        candidates.append(_Candidate(index, name, cells, list(map(gene_by_cell.get, cells))))
    if len(candidates) > 2:
        candidates = [column for column in candidates if not _is_row_counter(column.cells)]
    pairs = [
        (first, second)
        for first, second in combinations(candidates[:_MAX_CANDIDATE_COUNT], 2)
        if is_majority_match(is_number, first.cells) == is_majority_match(is_number, second.cells)
        or min(first.match_fraction, second.match_fraction) > MIN_ID_COLUMN_MATCH_FRACTION
    ]
    if not pairs:
        raise preview.file.create_error(
            "no two columns contain gene ids (the first row is "
            f"{format_truncated_list(preview.head[0].cells, 5)}). Check that it is a network, or "
            "name the ends, as in `columns='A,B'`."
        )
    first, second = max(pairs, key=lambda pair: _rank_pair(*pair))
    end_ids = {*first.cells, *second.cells}
    for third in () if _is_named_pair(first.name, second.name) else candidates:
        if third in (first, second) or is_majority_match(is_number, third.cells):
            continue
        if is_majority_match(end_ids.__contains__, third.cells):
            raise preview.file.create_error(
                f"the columns {first.index + 1}, {second.index + 1} and {third.index + 1} all "
                "contain genes. Write one pair per line, or select two, as in `columns='1,2'`."
            )
    return first.index, second.index


def _rank_pair(first: _Candidate, second: _Candidate) -> tuple[bool, bool, bool, bool, float, bool]:
    """Prefer columns of different genes, then matching names, then one type of id, then matches."""
    gene_pairs = [(a, b) for a, b in zip(first.gene_ids, second.gene_ids, strict=True) if a and b]
    is_distinct = 2 * sum(a == b for a, b in gene_pairs) <= len(gene_pairs)
    match_fraction = min(first.match_fraction, second.match_fraction)
    has_genes = match_fraction > MIN_ID_COLUMN_MATCH_FRACTION
    is_named = _is_named_pair(first.name, second.name)
    is_named = is_named and (has_genes or END_COLUMN.fullmatch(first.name) is not None)
    return (
        is_distinct,
        has_genes,
        is_named,
        first.id_pattern == second.id_pattern,
        match_fraction if is_named else round(match_fraction),
        is_named and not is_majority_match(is_number, first.cells),
    )


def _is_named_pair(first_name: str, second_name: str) -> bool:
    """Return whether the names differ only in their side, as gene_a and gene_b do."""
    names = {normalize_column_name(first_name), normalize_column_name(second_name)}
    for name in names:
        for left, right in _SIDE_NAMES:
            if name.endswith(left) and name.removesuffix(left) + right in names:
                return True
            if name.startswith(left) and right + name.removeprefix(left) in names:
                return True
    return False


def _is_id(cell: str) -> bool:
    return strip_id_affixes(cell).isdigit() or not (
        is_number(cell) or _NON_ID_CHARACTER.search(cell)
    )


def _is_row_counter(cells: list[str]) -> bool:
    numbers = [str(number) for number in range(len(cells) + 1)]
    return cells in (numbers[1:], numbers[:-1])
