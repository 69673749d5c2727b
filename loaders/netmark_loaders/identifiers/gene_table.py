"""The gene table of one organism, and the lookup of any type of id in it."""

import gzip
import hashlib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

lazy import pandas as pd

from netmark_loaders.options import IdType, check_choice
lazy from netmark_loaders.io.cells import is_missing

HUMAN_TAXON = 9606
HUMAN_GENES_PATH = Path(__file__).parents[1] / "data" / "human_genes.tsv.gz"

SCALAR_COLUMNS = ("id", "symbol", "name")
LIST_COLUMNS = ("official", "previous", "synonyms", "ensembl", "uniprot")

type _Tier = tuple[str, ...]

# The columns to search for each `id_type`. The first tier that contains an id resolves it.
_CURRENT_TIERS: list[_Tier] = [("id",), ("symbol", "official"), ("ensembl",), ("uniprot",)]
_ALIAS_TIERS: list[_Tier] = [("previous",), ("synonyms",)]
_TIERS_BY_ID_TYPE: dict[str | None, list[_Tier]] = {
    None: [*_CURRENT_TIERS, *_ALIAS_TIERS],
    "entrez": [("id",)],
    "symbol": [("symbol", "official"), *_ALIAS_TIERS],
    "ensembl": [("ensembl",)],
    "uniprot": [("uniprot",)],
    "given": [],
}
_AFFIXED_ID = re.compile(
    r"""
    # 9606.ENSP00000269305, ENSG00000141510.7_4, ENSG00000141510|TP53
    (?:\d+\.)? (ENS[A-Z]*\d{11}) (?:\.\d+)? (?:[|_](?!.*ENS[A-Z]*\d{11}).* | \|.*)?
    # uniprotkb:P04637-2
    | (?:uniprot[\w ]*:)? ([A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?) (?:-\d+|-PRO_\d+)?
    # TP53|7157, ncbigene:7157, 7157.0
    | (?:[^|]*\| | (?:ncbigene|entrez|geneid):)? (\d+) (?:\.0)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HUMAN_MITOCHONDRIAL_IDS = frozenset(map(str, range(4508, 4580)))
_MITOCHONDRIAL_SYMBOL = r"ATP[68]|COX[123]|CYTB|ND\dL?|RNR[12]|TRN[A-Z]\d?"


def strip_id_affixes(input_id: str) -> str:
    """Remove the version, isoform or database prefix of an Ensembl, UniProt or Entrez id."""
    match = _AFFIXED_ID.fullmatch(input_id)
    return match[match.lastindex or 0] if match else input_id


@dataclass(frozen=True, eq=False)
class GeneTable:
    """Entrez ids with their symbols, names, aliases, Ensembl ids and UniProt accessions."""

    _data: bytes = field(repr=False)
    """Gzipped text: the taxon, then a table whose `LIST_COLUMNS` are joined by `|`."""
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    _indices: dict[_Tier, dict[str, str]] = field(default_factory=dict, repr=False)

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, taxon: int) -> Self:
        rows = rows.reindex(columns=[*SCALAR_COLUMNS, *LIST_COLUMNS]).sort_values("id")
        text = rows.to_csv(sep="\t", index=False, lineterminator="\n")
        return cls(gzip.compress(f"{taxon}\n{text}".encode(), mtime=0))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(bytes(data))

    def to_bytes(self) -> bytes:
        return self._data

    @cached_property
    def taxon(self) -> int:
        with gzip.open(io.BytesIO(self._data)) as stream:
            return int(stream.readline())

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(gzip.decompress(self._data)).hexdigest()

    @cached_property
    def rows(self) -> pd.DataFrame:
        """All columns of the table."""
        text = io.BytesIO(gzip.decompress(self._data))
        rows = pd.read_csv(text, sep="\t", skiprows=1, dtype=object, na_filter=False)
        if self.taxon == HUMAN_TAXON:
            _add_mitochondrial_symbols(rows)
        return rows

    @cached_property
    def table(self) -> pd.DataFrame:
        """id, symbol, name."""
        return self.rows[list(SCALAR_COLUMNS)].astype(str)

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The current symbols, in their official letter case."""
        return frozenset(self.rows["symbol"].tolist())

    def resolve_ids(self, ids: Iterable[object], id_type: str | None = None) -> pd.Series:
        """Return the Entrez id of each of `ids`, indexed by them; None if it has no single gene.

        Each id is looked up independently, so a number is an Entrez id here. The readers use
        `matching.match_ids`, which checks an entire column first.
        """
        input_ids = [str(input_id).strip() for input_id in ids]
        gene_ids = self.lookup_ids(input_ids, id_type)
        return pd.Series(list(map(gene_ids.get, input_ids)), index=input_ids, dtype=object)

    def lookup_ids(
        self, ids: Iterable[str], id_type: str | None = None, *, current: bool = False
    ) -> dict[str, str]:
        """Return the Entrez id of those `ids` that have exactly one. `current` excludes aliases."""
        matches = self.search_ids(ids, id_type, current=current)
        return {input_id: gene_id for input_id, gene_id in matches.items() if gene_id}

    def search_ids(
        self, ids: Iterable[str], id_type: str | None = None, *, current: bool = False
    ) -> dict[str, str]:
        """Return what `lookup_ids` returns, and "" for each id that has several genes."""
        check_choice("id_type", id_type, IdType)
        symbols = self.symbols
        pending = {
            input_id: input_id if input_id in symbols else strip_id_affixes(input_id).upper()
            for input_id in ids
            if input_id in symbols or not is_missing(input_id)
        }
        matches = {}
        for tier in _TIERS_BY_ID_TYPE[id_type]:
            if not pending or (current and tier in _ALIAS_TIERS):
                break
            if tier == ("id",) and not any(map(str.isdigit, pending.values())):
                continue
            index = self._get_index(tier)
            unmatched = {}
            for input_id, key in pending.items():
                gene_id = index.get(input_id)
                if gene_id is None:
                    gene_id = index.get(key)
                if gene_id is None and "." in key and "symbol" in tier:
                    gene_id = index.get(key.replace(".", "-"))  # R writes HLA-A as HLA.A
                if gene_id is not None:
                    matches[input_id] = gene_id
                elif not key.isdigit():
                    unmatched[input_id] = key
            pending = unmatched
        return matches

    def _get_index(self, tier: _Tier) -> dict[str, str]:
        """Map each name, verbatim and in upper case, to its gene, or to "" if it has several."""
        if tier not in self._indices:
            index: dict[str, str] = {}
            gene_ids = self.rows["id"].tolist()
            for column in tier:
                for gene_id, names in zip(gene_ids, self.rows[column].tolist(), strict=True):
                    if not names:
                        continue
                    upper_names = names.upper()
                    keys = names if names == upper_names else f"{names}|{upper_names}"
                    for key in keys.split("|"):
                        if index.setdefault(key, gene_id) != gene_id:
                            index[key] = ""
            self._indices[tier] = index
        return self._indices[tier]


def _add_mitochondrial_symbols(rows: pd.DataFrame) -> None:
    """Derive HGNC's symbols (MT-CO2) from NCBI's (COX2), the only ones that many tables list.

    They are derived on reading, so that they apply to the tables in existing stores too.
    """
    symbols = rows["symbol"][rows["id"].isin(_HUMAN_MITOCHONDRIAL_IDS)]
    symbols = symbols[symbols.str.fullmatch(_MITOCHONDRIAL_SYMBOL).astype(bool)]
    stems = symbols.replace({"^COX": "CO", "^CYTB": "CYB", "^TRN": "T"}, regex=True)
    for index, stem in stems.items():
        rows.at[index, "official"] = f"{rows.at[index, 'official']}|MT-{stem}".lstrip("|")


@cache
def load_human_genes() -> GeneTable:
    """Return the table of human genes that is included in the package."""
    return GeneTable.from_bytes(HUMAN_GENES_PATH.read_bytes())


def create_empty_gene_table(taxon: int) -> GeneTable:
    """Return a table without genes, with which all input ids are kept unchanged."""
    return GeneTable.from_rows(pd.DataFrame(), taxon)
