"""The gene table, and the resolution of input ids to its genes."""

lazy from netmark_loaders.identifiers.gene_files import read_genes
lazy from netmark_loaders.identifiers.gene_table import (
    HUMAN_TAXON,
    GeneTable,
    create_empty_gene_table,
    load_human_genes,
)

__all__ = ["HUMAN_TAXON", "GeneTable", "create_empty_gene_table", "load_human_genes", "read_genes"]
