"""Resolve ids that a tool has altered: compound ids, R's column names and spreadsheet dates."""

import re
from collections.abc import Collection

from netmark_loaders.identifiers.gene_table import GeneTable

_PART_SEPARATOR = re.compile(r"[\s|_:;,/+&]+")
_MAX_PART_COUNT = 3
_MIN_COMPOUND_FRACTION = 0.1
_UNIPROT_ENTRY_NAME = re.compile(r"[A-Z\d]+_(HUMAN|MOUSE|RAT)\b")  # the stem is not a symbol
_UNIQUE_SUFFIX = re.compile(r"(.+?)\.+\d{1,3}")

# The stems of the symbols that a spreadsheet converts to dates, by the month's number and names.
_SYMBOL_STEMS_BY_MONTH = frozendict(
    {
        "02|feb": ["FEB"],
        "03|mar|march|mrz|mär|mars": ["MARCH", "MARC"],
        "04|apr": ["APR"],
        "09|sep|sept": ["SEPT", "SEP"],
        "10|oct|okt": ["OCT"],
        "11|nov": ["NOV"],
        "12|dec|dez": ["DEC"],
    }
)
_MONTH = r"(?P<month>feb|mar|march|mrz|mär|mars|apr|sept?|o[ck]t|nov|de[cz])"
_DATE_SEPARATOR = re.compile(r"[-./ ]")
_DATE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"X?(?P<day>\d\d?)[-. ]+{_MONTH}\.?(-\d+)?",
        rf"{_MONTH}[- ](?P<day>\d\d)",
        r"\d{4}-(?P<month>\d\d)-(?!01)(?P<day>\d\d)( 00:00:00)?",
        r"\d{1,4}[-./]\d\d?[-./]\d{2,4}( 00:00:00)?",  # the position of the month is unknown
    )
]


def repair_ids(
    unmatched_ids: Collection[str], column_size: int, genes: GeneTable, id_type: str | None
) -> dict[str, str]:
    """Return the gene of each altered id, or "" if the id stands for several genes.

    Args:
        unmatched_ids: The ids that are not in the gene table as they are written.
        column_size: The number of distinct ids in the column that they come from.
    """
    if id_type == "given":
        return {}
    compound_ids = _resolve_compound_ids(unmatched_ids, column_size, genes, id_type)
    return compound_ids | _resolve_dates(unmatched_ids, genes, id_type)


def strip_unique_suffixes(row_ids: list[str], genes: GeneTable) -> list[str]:
    """Restore `TP53` from `TP53.1`, which R and pandas write for its second occurrence."""
    id_set = set(row_ids)
    matches = filter(None, (_UNIQUE_SUFFIX.fullmatch(key) for key in id_set if "." in key))
    stems = {match[0]: match[1] for match in matches if match[1] in id_set}
    if not stems:
        return row_ids
    known_ids = genes.lookup_ids([*stems, *stems.values()], "symbol", current=True)
    stems = {key: stem for key, stem in stems.items() if stem in known_ids and key not in known_ids}
    return [stems.get(row_id, row_id) for row_id in row_ids]


def _resolve_compound_ids(
    ids: Collection[str], column_size: int, genes: GeneTable, id_type: str | None
) -> dict[str, str]:
    """Resolve ids such as `MSTRG.1|TP53`, `TP53 (7157)` and `P04637;P04637-2` by their parts.

    A symbol can occur in an unrelated name by chance, so a single matching part resolves an id only
    if such ids are common in the column. Lists and complexes are recognized anywhere.
    """
    parts_by_id = {}
    for input_id in ids:
        if _PART_SEPARATOR.search(input_id):
            parts = _PART_SEPARATOR.split(_UNIPROT_ENTRY_NAME.sub("", input_id))
            parts_by_id[input_id] = [
                part.strip("()") for part in parts if re.search(r"[A-Za-z]", part)
            ]
    all_parts = {*parts for parts in parts_by_id.values()}
    # Words of a description, such as "large" and "set", are symbols in another letter case.
    id_parts = [part for part in all_parts if part[0].isalpha() and _is_id_case(part, genes)]
    gene_by_part = genes.lookup_ids(id_parts, id_type, current=True)
    resolved = {}
    by_single_part = {}
    for input_id, parts in parts_by_id.items():
        gene_ids = {gene_by_part[part] for part in parts if part in gene_by_part}
        if len(gene_ids) > 1 or input_id.upper().startswith("COMPLEX:"):
            resolved[input_id] = ""
        elif gene_ids and ";" in input_id:
            resolved[input_id] = gene_ids.pop()
        elif "///" in input_id:
            is_unanimous = gene_ids and all(part in gene_by_part for part in parts)
            resolved[input_id] = gene_ids.pop() if is_unanimous else ""
        elif gene_ids and len(parts) <= _MAX_PART_COUNT:
            by_single_part[input_id] = gene_ids.pop()
    is_convention = len(by_single_part) >= _MIN_COMPOUND_FRACTION * column_size
    return resolved | by_single_part if is_convention else resolved


def _is_id_case(part: str, genes: GeneTable) -> bool:
    return part.isupper() or part in genes.symbols


def _resolve_dates(ids: Collection[str], genes: GeneTable, id_type: str | None) -> dict[str, str]:
    """Resolve a date such as `5-Mar` if the symbols that convert to it belong to one gene."""
    resolved = {}
    for input_id in ids:
        if not _DATE_SEPARATOR.search(input_id):
            continue
        date = next(filter(None, (pattern.fullmatch(input_id) for pattern in _DATE_PATTERNS)), None)
        if date is None:
            continue
        month = date.groupdict().get("month", "").lower()
        symbols = [
            f"{stem}{int(date['day'])}"
            for month_names, stems in _SYMBOL_STEMS_BY_MONTH.items()
            if month in month_names.split("|")
            for stem in stems
        ]
        gene_ids = set(genes.search_ids(symbols, id_type).values())
        resolved[input_id] = gene_ids.pop() if len(gene_ids) == 1 else ""
    return resolved
