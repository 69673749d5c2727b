"""Read a gene table from NCBI's or HGNC's files."""

import re
from copy import replace

import pandas as pd

from netmark_loaders.identifiers.gene_table import (
    HUMAN_TAXON,
    LIST_COLUMNS,
    SCALAR_COLUMNS,
    GeneTable,
    load_human_genes,
)
from netmark_loaders.io.delimited import read_preview
from netmark_loaders.io.files import MAX_BYTES_ALL_SPECIES, InputFile
from netmark_loaders.io.formats import (
    OTHER_ORGANISM_ROWS,
    FormattedTable,
    RowFilter,
    TableFormat,
    detect_format,
)
from netmark_loaders.tables import Source
from netmark_loaders.text import format_truncated_list

_STABLE_GENE_ID = r"ENS[A-Z]*\d{11}|FBgn\d+|WBGene\d+"
_FORMATS = (
    TableFormat(
        "NCBI gene_info",
        {"taxon": "taxid", "id": "geneid", "symbol": "symbol"},
        optional_columns={
            "name": "description",
            "official": "symbolfromnomenclatureauthority",
            "locus": "locustag",
            "synonyms": "synonyms",
            "ensembl": "dbxrefs",
        },
        filters=(
            RowFilter(
                OTHER_ORGANISM_ROWS, "of taxa other than {taxon}", ("taxon",), keep="^{taxon}$"
            ),
            RowFilter("non_gene_rows", "that describe no gene", ("symbol",), drop="^NEWENTRY$"),
        ),
    ),
    TableFormat(
        "a gene table",
        {
            "id": "entrez(gene)?(id)?|(ncbi)?geneid(suppliedbyncbi)?",
            "symbol": "(approved|gene|hgnc|hugo)?symbol",
        },
        optional_columns={
            "name": "(approved)?name|description",
            "status": "status",
            "previous": "prev(ious)?symbols?",
            "synonyms": "aliassymbols?|synonyms",
            "ensembl": "ensembl(gene)?(id)?",
            "uniprot": "uniprot(ids?)?",
        },
        filters=(
            RowFilter("non_gene_rows", "of withdrawn entries", ("status",), drop="withdrawn"),
            RowFilter("rows_without_id", "without an Entrez id", ("id",), keep=r"^\d+$"),
        ),
    ),
)


def read_genes(source: Source, *, taxon: int | None = None) -> GeneTable:
    """Read NCBI's gene_info, HGNC's complete set, or a table of Entrez ids and symbols.

    Args:
        source: A path or a DataFrame.
        taxon: The organism to keep. The default is the one that most rows have, or else human.
    """
    file = InputFile(source, max_bytes=MAX_BYTES_ALL_SPECIES)
    table = detect_format(read_preview(file), _FORMATS)
    if table is None:
        raise file.create_error(
            "it is not a gene table. Give NCBI's gene_info, HGNC's complete set, or a table with "
            "the columns entrez_id and symbol."
        )
    taxon = taxon or _detect_taxon(table)
    columns = [*SCALAR_COLUMNS, *LIST_COLUMNS, "locus"]
    rows = table.read_rows(taxon).reindex(columns=columns, fill_value="").replace("-", "")
    rows = rows.astype(object)
    rows["official"] += "|" + rows["locus"]
    rows["ensembl"] = rows["ensembl"].str.findall(_STABLE_GENE_ID).map("|".join).astype(object)
    if taxon == HUMAN_TAXON:
        _add_protein_ids(rows)
        file.log.add_note("Added the UniProt and Ensembl ids of the built-in human gene table.")
    if rows["id"].duplicated().any():
        first_rows = rows.drop_duplicates("id").set_index("id")[["symbol", "name"]]
        rows = first_rows.join(rows.groupby("id")[list(LIST_COLUMNS)].agg("|".join)).reset_index()
    for column in LIST_COLUMNS:
        rows[column] = [_normalize_list(names) for names in rows[column].tolist()]
    file.log.add_count("genes", len(rows), f"Kept {{}} genes of taxon {taxon}.")
    return replace(GeneTable.from_rows(rows, taxon), notes=file.log.notes, counts=file.log.counts)


def _detect_taxon(table: FormattedTable) -> int:
    if "taxon" not in table.columns:
        return HUMAN_TAXON
    chunks = table.preview.iter_chunks({"taxon": table.columns["taxon"]}, is_quoted=False)
    counts = pd.concat(chunk["taxon"].value_counts() for chunk in chunks)
    counts = counts.groupby(level=0, observed=True).sum().sort_values(ascending=False)
    if 2 * counts.iloc[0] <= counts.sum() or not counts.index[0].isdigit():
        raise table.preview.file.create_error(
            f"it contains several organisms ({format_truncated_list(counts.index, 3)}). Select "
            "one with `taxon`."
        )
    return int(counts.index[0])


def _add_protein_ids(rows: pd.DataFrame) -> None:
    """Add the protein ids that IntAct and STRING use and gene_info lacks."""
    built_in_rows = load_human_genes().rows.set_index("id").reindex(rows["id"], fill_value="")
    for column in ("ensembl", "uniprot"):
        rows[column] += "|" + built_in_rows[column].to_numpy(object)


def _normalize_list(names: str) -> str:
    return "|".join(sorted(set(re.split(r"\||, ", names)) - {""}))
