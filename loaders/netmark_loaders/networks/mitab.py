"""Extract gene ids and scores from MITAB cells, each of which lists several `source:value`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.io.cells import map_categories

_ENTREZ_SOURCE = r"entrez ?gene/locuslink|ncbigene"
_ACCESSION_PATTERNS = [
    re.compile(rf'(?:^|\|)(?:{source}):"?({value})"?(?=[|(]|$)', re.IGNORECASE)
    for source, value in (
        (_ENTREZ_SOURCE, r"\d+"),
        (r"uniprot(?:kb|/swiss-prot)?", r"[A-Z]\d[A-Z\d]{3}\d[^|(\"]*"),
        ("ensembl", r"[^|(\"]+"),
    )
]
_SYMBOL_PATTERNS = [
    re.compile(r'(?:^|\|)[^|:]+:"?([^|("]+)"?\(gene name\)'),
    re.compile(rf"(?:^|\|)(?:{_ENTREZ_SOURCE}|hgnc(?:\.symbol)?):([A-Za-z][^|(]*)(?=\||$)", re.I),
]
_SCORE = re.compile(r"miscore:([\d.]+)")


def convert_mitab_chunks(
    chunks: Iterable[pd.DataFrame], genes: GeneTable
) -> Iterator[pd.DataFrame]:
    """Reduce each chunk to the columns a, b and score, as categorical text."""
    choose_id = cache(partial(_choose_id, genes))
    for chunk in chunks:
        columns = {"score": map_categories(chunk["score"], _extract_score, np.object_).tolist()}
        for end in "ab":
            roles = (end, f"alternative_{end}", f"alias_{end}")
            rows = zip(*(chunk[role].tolist() for role in roles), strict=True)
            columns[end] = [choose_id(*row) for row in rows]
        yield pd.DataFrame(columns, dtype="category")


def _choose_id(genes: GeneTable, primary: str, alternative: str, alias: str) -> str:
    """Return the first id that is in the gene table, or else the first id, or else "".

    Accessions are tried before symbols. Several ids of one type count only if they agree.
    """
    searches = [
        *((pattern, cell) for cell in (primary, alternative) for pattern in _ACCESSION_PATTERNS),
        *((pattern, f"{primary}|{alternative}|{alias}") for pattern in _SYMBOL_PATTERNS),
    ]
    first_id = ""
    for pattern, cell in searches:
        if ids := pattern.findall(cell):
            first_id = first_id or ids[0]
            matches = genes.lookup_ids(ids, current=True)
            if len(set(matches.values())) == 1:
                return next(iter(matches))
    return first_id


def _extract_score(cell: str) -> str:
    score = _SCORE.search(cell)
    return score[1] if score else ""
