"""Resolve a column of ids to genes, checking the column as a whole against chance matches."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable, strip_id_affixes
from netmark_loaders.identifiers.organisms import find_rodent_symbols, suggest_taxon
from netmark_loaders.identifiers.repairs import repair_ids
from netmark_loaders.io.cells import is_majority_match, is_missing, normalize_column_name
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.text import format_truncated_list

MIN_ID_COLUMN_MATCH_FRACTION = 0.3
"""A column is a column of gene ids if it has this many matching ids per row."""

_MIN_ALIAS_MATCH_FRACTION = 0.1
_SYNTHETIC_ID = re.compile(r"[A-Za-z]\d*")
_FORMATTED_QUANTITY = re.compile(r"\d{1,3}([., ]\d{3})+|\d\.\d+E\+\d+")
_R_PREFIXED_NUMBER = re.compile(r"X\d+")

type TextColumn = tuple[str, list[str]]
"""The name and the cells of a column."""


@dataclass(frozen=True)
class IdMatch:
    resolved: dict[str, str]
    """The gene id of each input id that is kept: its Entrez id, or the input id itself."""
    unmatched: list[str]
    """The input ids that resolve to no single gene of the table."""


def match_ids(
    ids: Iterable[str], genes: GeneTable, log: LoadLog, id_type: str | None, label: str = ""
) -> IdMatch:
    """Resolve the ids of one input.

    An unmatched id is kept unchanged, unless it is an ambiguous date, stands for several genes, or
    is a number that would be mistaken for an Entrez id.

    Args:
        label: The name that the file gives to the ids, such as a column name.
    """
    input_ids = sorted(set(ids))
    matches = _search_column(input_ids, genes, id_type, label)
    dropped_ids = {input_id for input_id, gene_id in matches.items() if not gene_id}
    dropped_ids |= _find_formatted_quantities(input_ids)
    if id_type is None:
        _check_letter_case(matches, genes)
        dropped_ids |= _find_false_entrez_ids(input_ids, matches, genes, label)
    resolved = {key: gene_id for key, gene_id in matches.items() if key not in dropped_ids}
    unmatched = [key for key in input_ids if key not in resolved and not is_missing(key)]
    kept_ids = [input_id for input_id in unmatched if input_id not in dropped_ids]

    log.add_note(f"Matched {len(resolved):,} of {len(resolved) + len(unmatched):,} ids to genes.")
    log.add_count("matched_ids", len(resolved))
    log.add_count("unmatched_ids", len(unmatched))
    log.add_names("unchanged_ids", kept_ids, "Kept {} unmatched ids unchanged")
    log.add_names("ambiguous_ids", sorted(dropped_ids), "Dropped {} ids that denote no single gene")
    if len(unmatched) > len(resolved) and (advice := suggest_taxon(unmatched, genes)):
        log.add_note(advice)
    for input_id in kept_ids:
        resolved[input_id] = input_id if id_type == "given" else strip_id_affixes(input_id)
    return IdMatch(resolved, unmatched)


def describe_genes(
    gene_ids: Iterable[str], genes: GeneTable, id_type: str | None = None
) -> pd.DataFrame:
    """Return the id, symbol and name of `gene_ids`, sorted. An unknown gene's symbol is its id."""
    table = genes.table.iloc[:0] if id_type == "given" else genes.table
    index = pd.Index(sorted(set(gene_ids)), dtype=str, name="id")
    rows = table.set_index("id").reindex(index).reset_index()
    return rows.fillna({"name": "", "symbol": rows["id"]})


def choose_known_ids(
    preferred_ids: Sequence[str], fallback_ids: Sequence[str], genes: GeneTable
) -> list[str]:
    """Return each preferred id, or its fallback if only the fallback is in the gene table."""
    known_ids = genes.lookup_ids({*preferred_ids, *fallback_ids})
    return [
        fallback if preferred not in known_ids and fallback in known_ids else preferred
        for preferred, fallback in zip(preferred_ids, fallback_ids, strict=True)
    ]


def combine_id_columns(
    columns: Sequence[TextColumn], genes: GeneTable, id_type: str | None
) -> TextColumn:
    """Return one id per row, from the column that matches most genes or else from the first.

    Where that column's id is not a current id, another column of gene ids supplies a better one.
    """
    if len(columns) == 1:
        return columns[0]
    id_columns = []
    for name, cells in columns:
        matches = find_gene_ids(name, cells, genes, id_type)
        if len(matches) > MIN_ID_COLUMN_MATCH_FRACTION * len(cells):
            id_columns.append((name, cells, matches))
    if not id_columns:
        return columns[0]
    id_columns.sort(key=lambda column: (-len(column[2]), column[0]))
    label, ids, matches = id_columns[0]
    if id_type is None:
        _check_letter_case(matches, genes)
    if len(id_columns) == 1:
        return label, ids
    known_ids = {*matches for _, _, matches in id_columns}
    current_ids = genes.lookup_ids(known_ids, id_type, current=True)

    def rank_id(cell: str) -> tuple[bool, bool, bool]:
        return cell in current_ids, cell in known_ids, not is_missing(cell) and cell != "0"

    rows = zip(*(cells for _, cells, _ in id_columns), strict=True)
    label = " or ".join(name for name, _, _ in id_columns)
    return label, [row[0] if row[0] in current_ids else max(row, key=rank_id) for row in rows]


def find_gene_ids(
    label: str, cells: Iterable[str], genes: GeneTable, id_type: str | None = None
) -> dict[str, str]:
    """Return the gene of each distinct cell that has one, without chance matches of numbers."""
    distinct_cells = set(cells)
    matches = _search_column(distinct_cells, genes, id_type, label)
    numbers = _select_numbers(distinct_cells)
    if numbers and id_type != "entrez" and not _is_entrez_column(numbers, genes, label):
        for number in numbers:
            matches.pop(number, None)
    return {cell: gene_id for cell, gene_id in matches.items() if gene_id}


def _search_column(
    ids: Collection[str], genes: GeneTable, id_type: str | None, label: str
) -> dict[str, str]:
    """Return the gene of each id that has one, and "" for the ids to drop.

    Aliases apply only among real symbols: G1, G2 or another organism's names match them by chance.
    """
    if id_type in (None, "entrez") and ids and all(map(_R_PREFIXED_NUMBER.fullmatch, ids)):
        numbers = [input_id[1:] for input_id in ids]
        if id_type or _is_entrez_column(numbers, genes, label):
            return {f"X{key}": key for key in genes.lookup_ids(numbers, "entrez")}
    matches = genes.lookup_ids(ids, id_type)
    is_synthetic = id_type is None and is_majority_match(_SYNTHETIC_ID.fullmatch, ids)
    is_foreign = len(matches) < _MIN_ALIAS_MATCH_FRACTION * len(ids)
    if is_synthetic or is_foreign or (id_type and find_rodent_symbols(matches, genes)):
        matches = genes.lookup_ids(ids, id_type, current=True)
    unmatched_ids = [key for key in ids if key not in matches and not is_missing(key)]
    return matches | repair_ids(unmatched_ids, len(ids), genes, id_type)


def _check_letter_case(matched_ids: Collection[str], genes: GeneTable) -> None:
    if symbols := find_rodent_symbols(matched_ids, genes):
        raise InputError(
            f"The ids ({format_truncated_list(sorted(symbols), 3)}) are written like mouse or rat "
            "symbols, and the gene table is human. Give `taxon=10090` for mouse or `taxon=10116` "
            "for rat, or `id_type='symbol'` if they are human symbols."
        )


def _select_numbers(ids: Iterable[str]) -> list[str]:
    """Return the ids that are numbers without a symbol or a database prefix."""
    return [
        input_id
        for input_id in ids
        if input_id[:1].isdigit() and "|" not in input_id and strip_id_affixes(input_id).isdigit()
    ]


def _find_false_entrez_ids(
    ids: list[str], matches: dict[str, str], genes: GeneTable, label: str
) -> set[str]:
    """Return the numbers that are in the gene table by chance. Raise if most ids are numbers."""
    numbers = _select_numbers(ids)
    matched_numbers = {number for number in numbers if number in matches}
    if not matched_numbers or _is_entrez_column(numbers, genes, label):
        return set()
    if 2 * len(numbers) > len(ids):
        raise InputError(
            f"The ids are numbers ({format_truncated_list(numbers, 3)}), and nothing shows that "
            f"they are Entrez ids rather than serial or probe numbers: {len(matched_numbers):,} of "
            f"{len(numbers):,} are in the gene table. Give `id_type='entrez'` if they are, "
            "`platform` if they are probes, or `id_type='given'` to keep them unchanged."
        )
    return matched_numbers


def _find_formatted_quantities(ids: list[str]) -> set[str]:
    """Return the ids that a spreadsheet has formatted as quantities, such as 7,157 or 2.31E+13."""
    quantities = [
        input_id
        for input_id in ids
        if _FORMATTED_QUANTITY.fullmatch(input_id) and not strip_id_affixes(input_id).isdigit()
    ]
    if 5 * len(quantities) > len(ids):
        raise InputError(
            f"The ids {format_truncated_list(quantities, 3)} are formatted as quantities. Save "
            "that column as text."
        )
    return set(quantities)


def _is_entrez_column(numbers: Collection[str], genes: GeneTable, label: str) -> bool:
    """Return whether `label` says so, or `numbers` match far more often than their successors."""
    label = normalize_column_name(label)
    if re.search("entrez|ncbi|locuslink", label):
        return True
    values = {int(strip_id_affixes(number)) for number in numbers}
    miss_count = len(values) - len(genes.lookup_ids(map(str, values), "entrez"))
    successors = [str(value + 1) for value in values]
    chance_miss_count = len(values) - len(genes.lookup_ids(successors, "entrez"))
    is_sparse = max(values) - min(values) >= 2 * len(values)
    if "geneid" in label and is_sparse and miss_count <= 0.1 * len(values):
        return True
    return 4 * (miss_count + 2) <= chance_miss_count
