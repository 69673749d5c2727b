"""Read the annotations of genes to ontology terms, and gene sets."""

import re
from copy import replace

import pandas as pd

from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import choose_known_ids, describe_genes, match_ids
from netmark_loaders.io.cells import clean_cell, is_majority_match, is_number
from netmark_loaders.io.delimited import read_preview
from netmark_loaders.io.files import MAX_BYTES_ALL_SPECIES, MAX_BYTES_IN_MEMORY, InputFile
from netmark_loaders.io.formats import OTHER_ORGANISM_ROWS, RowFilter, TableFormat, detect_format
from netmark_loaders.tables import Annotations, Source
from netmark_loaders.text import format_truncated_list

_COLUMNS = ["gene", "term", "name"]
_MEMBER_WEIGHT = re.compile(r",[\d.]+$")
_FILTERS = (
    RowFilter(
        OTHER_ORGANISM_ROWS, "of taxa other than {taxon}", ("taxon",), keep=r"^(\w+:)?{taxon}\b"
    ),
    RowFilter("negated_rows", "qualified by NOT", ("qualifier",), drop=r"(^|[| ])NOT($|[| _])"),
    RowFilter("rows_without_term", "without a term", ("term",), keep=r"\w"),
)
_FORMATS = (
    TableFormat(
        "NCBI gene2go",
        {"taxon": 0, "gene": 1, "term": 2, "qualifier": 4, "name": 5},
        row_pattern=r"\d+\t\d+\tGO:\d+\t",
        filters=_FILTERS,
        id_label="Entrez",
    ),
    TableFormat(
        "GAF",
        {"accession": 1, "gene": 2, "qualifier": 3, "term": 4, "taxon": 12},
        row_pattern=r"([^\t]*\t){4}GO:\d+\t",
        filters=_FILTERS,
    ),
    TableFormat(
        "a table of genes and terms",
        {"gene": "(entrez)?gene(id|symbol)?|symbol|entrez(id)?", "term": "(go|term)(id)?"},
        optional_columns={
            "name": "(go)?termname|goterm",
            "qualifier": "qualifier",
            "taxon": "taxid",
        },
        filters=_FILTERS,
        is_quoted=True,
    ),
)


def read_annotations(
    source: Source, genes: GeneTable, *, id_type: str | None = None
) -> Annotations:
    """Read gene2go, GAF, or a table of genes and terms, for the organism of `genes`."""
    file = InputFile(source, max_bytes=MAX_BYTES_ALL_SPECIES)
    table = detect_format(read_preview(file), _FORMATS)
    if table is None:
        raise file.create_error(
            "it contains no annotations. Give gene2go, a GAF file, or a table with the columns "
            "gene and term."
        )
    rows = table.read_rows(genes.taxon)
    if "accession" in rows:
        rows["gene"] = choose_known_ids(rows["gene"].tolist(), rows["accession"].tolist(), genes)
    header = table.preview.header
    id_label = header[table.columns["gene"]] if header else table.format.id_label
    rows = rows.reindex(columns=_COLUMNS, fill_value="")
    return _create_annotations(rows, file, genes, id_type, id_label)


def read_genesets(source: Source, genes: GeneTable, *, id_type: str | None = None) -> Annotations:
    """Read a GMT file, in which each line has a set's name, a description and its genes."""
    file = InputFile(source, max_bytes=MAX_BYTES_IN_MEMORY)
    preview = read_preview(file)
    if any("\t" in line for line in preview.lines):
        preview = replace(preview, separator="\t")
    members_by_set: dict[str, list[str]] = {}
    for line_number, cells in preview.iter_rows(is_quoted=False):
        name = clean_cell(cells[0])
        if name in members_by_set:
            reason = f"the set name {name!r} is repeated at line {line_number}. Rename one set."
            raise file.create_error(reason)
        members = [clean_cell(_MEMBER_WEIGHT.sub("", cell)) for cell in cells[2:] if cell.strip()]
        if members:
            members_by_set[name] = members
    rows = [(gene, name, name) for name, members in members_by_set.items() for gene in members]
    has_fractions = is_majority_match(_is_fraction, (gene for gene, _, _ in rows[:1000]))
    if not rows or preview.separator == " " or has_fractions:
        raise file.create_error(
            f"it is not GMT (it starts with {format_truncated_list(preview.head[0].cells, 3)}). "
            "Each line needs a name, a description and genes, separated by tabs."
        )
    file.log.add_count("gene_sets", len(members_by_set), "Read {} gene sets.")
    return _create_annotations(pd.DataFrame(rows, columns=_COLUMNS), file, genes, id_type)


def _is_fraction(cell: str) -> bool:
    return is_number(cell) and not cell.isdigit()


def _create_annotations(
    rows: pd.DataFrame, file: InputFile, genes: GeneTable, id_type: str | None, id_label: str = ""
) -> Annotations:
    match = match_ids(rows["gene"].unique(), genes, file.log, id_type, id_label)
    rows = rows.assign(gene=rows["gene"].map(match.resolved)).dropna().astype(str)
    if rows.empty:
        raise file.create_error("no row has a usable gene id. Check that it is the right file.")
    pairs = rows[["gene", "term"]].drop_duplicates()
    terms = rows[["term", "name"]].drop_duplicates("term").rename(columns={"term": "id"})
    return Annotations(
        pairs=pairs.sort_values(["gene", "term"], ignore_index=True),
        terms=terms.replace({"name": {"-": ""}}).sort_values("id", ignore_index=True),
        genes=describe_genes(pairs["gene"].unique(), genes, id_type),
        resolved=match.resolved,
        unmatched=match.unmatched,
        notes=file.log.notes,
        counts=file.log.counts,
        sha256=file.sha256,
    )
