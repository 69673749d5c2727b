"""Recognize ids of an organism other than the gene table's."""

import re
from collections.abc import Collection

from netmark_loaders.identifiers.gene_table import HUMAN_TAXON, GeneTable
from netmark_loaders.io.cells import is_majority_match

_MIN_SYMBOL_COUNT = 3
_RODENT_SYMBOL = re.compile(r"(mt-)?[A-Z](?=.*[a-z])[a-z\d.-]+")
_ID_PATTERNS = (
    (r"ENS[GTP]\d{11}", "human", 9606),
    (r"ENSMUS[GTP]\d", "mouse", 10090),
    (r"ENSRNO[GTP]\d", "rat", 10116),
    (r"ENSDAR[GTP]\d", "zebrafish", 7955),
    (r"FB(gn|tr|pp)\d", "fruit fly", 7227),
    (r"WBGene\d", "C. elegans", 6239),
    (r"Y[A-P][LR]\d{3}[WC]", "yeast", 559292),
    (r"AT[1-5CM]G\d{5}", "Arabidopsis", 3702),
)


def find_rodent_symbols(matched_ids: Collection[str], genes: GeneTable) -> list[str]:
    """Return the ids written like mouse or rat symbols (Trp53), if they are the majority.

    They match human symbols and aliases case-insensitively, and some match the wrong gene.
    """
    if genes.taxon != HUMAN_TAXON:
        return []
    symbols = [
        input_id
        for input_id in matched_ids
        if _RODENT_SYMBOL.fullmatch(input_id) and input_id not in genes.symbols
    ]
    is_majority = 2 * len(symbols) > len(matched_ids)
    return symbols if is_majority and len(symbols) >= _MIN_SYMBOL_COUNT else []


def suggest_taxon(ids: Collection[str], genes: GeneTable) -> str:
    """Return advice if most `ids` are accessions of another organism, or else ""."""
    example_ids = sorted(ids)[:: 1 + len(ids) // 200]
    for pattern, organism, taxon in _ID_PATTERNS:
        if taxon != genes.taxon and is_majority_match(re.compile(pattern).match, example_ids):
            return (
                f"These are {organism} ids, and the gene table is of taxon {genes.taxon}: give "
                f"`taxon={taxon}`."
            )
    return ""
