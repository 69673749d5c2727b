"""Read the table that assigns the probes of a microarray to genes."""

import re
from dataclasses import dataclass

from netmark_loaders.io.cells import clean_cell, is_missing, normalize_column_name
from netmark_loaders.io.delimited import TablePreview, read_preview
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.formats import find_columns

_PROBE_COLUMN = "id|idref|probe(set)?(id|name)?"
# Only the first of these that has genes is used: a cell's ids and symbols differ in order.
_GENE_COLUMNS = (
    "entrez(gene)?(id)?|ncbigene(id)?|locuslink(id)?",
    "geneid",
    "geneassignment",
    "(gene|hgnc)?symbols?",
    "gene(name)?",
    "ensembl(gene)?(id)?",
    "orf",
)
_KNOWN_COLUMN = re.compile("|".join([_PROBE_COLUMN, *_GENE_COLUMNS]))


@dataclass(frozen=True)
class Platform:
    gene_ids_by_probe: dict[str, set[str]]
    """The keys are in upper case."""
    id_label: str
    accession: str


def read_platform(file: InputFile) -> Platform:
    """Read GEO's SOFT or annot file, or any table with a column of probes and one of genes."""
    preview = read_preview(file)
    leading_cells = [*row.cells for row in preview.head[:5]]
    has_header = any(_KNOWN_COLUMN.fullmatch(normalize_column_name(cell)) for cell in leading_cells)
    preview = preview.detect_header(lambda cells: not has_header and len(cells) == 2)
    probe_index = find_columns(preview.header, {"probe": _PROBE_COLUMN}).get("probe", 0)
    gene_columns = find_columns(preview.header, {pattern: pattern for pattern in _GENE_COLUMNS})
    gene_indices = [index for index in gene_columns.values() if index != probe_index]
    if not gene_indices and preview.width == 2:
        gene_indices = [1 - probe_index]
    for gene_index in gene_indices:
        label = preview.header[gene_index] if preview.header else ""
        normalized_label = normalize_column_name(label)
        is_nested = normalized_label == "geneassignment"
        gene_ids_by_probe = _read_gene_ids(preview, probe_index, gene_index, is_nested)
        if not any(gene_ids_by_probe.values()):
            continue
        file.log.add_note(f"Read the probes' genes from {file.name}, column {label or 2!r}.")
        accession = re.search(r"(?:\^PLATFORM|_platform) = (GPL\d+)", file.leading_text)
        id_label = "Entrez" if is_nested or normalized_label == "geneid" else label
        return Platform(gene_ids_by_probe, id_label, accession[1] if accession else "")
    raise file.create_error(
        "no column gives the probes' genes. It needs one named ENTREZ_GENE_ID or Gene Symbol."
    )


def _read_gene_ids(
    preview: TablePreview, probe_index: int, gene_index: int, is_nested: bool
) -> dict[str, set[str]]:
    """Return each probe's gene ids.

    Args:
        is_nested: The cells are Affymetrix's `accession // symbol // ... // Entrez id /// ...`.
    """
    separator = re.compile("///" if is_nested else r"///|[|;,]")
    gene_ids_by_probe: dict[str, set[str]] = {}
    for _, cells in preview.iter_rows(is_quoted=False):
        if probe_index >= len(cells):
            continue
        gene_ids = gene_ids_by_probe.setdefault(clean_cell(cells[probe_index]).upper(), set())
        cell = clean_cell(cells[gene_index]) if gene_index < len(cells) else ""
        for entry in separator.split(cell):
            gene_id = entry.rpartition("//")[2].strip()
            if not is_missing(gene_id):
                gene_ids.add(gene_id)
    return gene_ids_by_probe
