"""The gene tables of a store."""

import functools

lazy import pandas as pd

from netmark.graph.connection import Graph, Transaction
from netmark_cypher import STORE_FORMAT
lazy from netmark_loaders.identifiers import GeneTable, create_empty_gene_table, load_human_genes


def get_gene_key_prefix(taxon: int) -> str:
    return f"gene/{taxon}/"


def write_gene_table(transaction: Transaction, genes: GeneTable) -> None:
    transaction.run_query(
        "inputs/write_gene_table",
        format=STORE_FORMAT,
        taxon=genes.taxon,
        prefix=get_gene_key_prefix(genes.taxon),
        ids=genes.table["id"].tolist(),
        symbols=genes.table["symbol"].tolist(),
        names=genes.table["name"].tolist(),
    )
    transaction.run_query("store/write_data", key=f"genes/{genes.taxon}", value=genes.to_bytes())


def initialize_store(graph: Graph) -> None:
    """Create the schema and the table of human genes, unless another process has done so."""

    def write_human_genes(transaction: Transaction) -> None:
        if transaction.run_query("store/read_header")[0]["format"] is None:
            write_gene_table(transaction, load_human_genes())

    graph.create_schema()
    graph.run_transaction(write_human_genes)


def get_default_taxon(graph: Graph) -> int:
    """Return the organism of the gene table that was loaded last."""
    return int(graph.run_query("store/read_header")[0]["taxon"])


def read_gene_table(graph: Graph, taxon: int | None) -> GeneTable:
    taxon = taxon or get_default_taxon(graph)
    rows = graph.run_query("store/read_data", key=f"genes/{taxon}")
    return _parse_gene_table(rows[0]["value"]) if rows else create_empty_gene_table(taxon)


@functools.lru_cache(maxsize=1)
def _parse_gene_table(data: bytes) -> GeneTable:
    """The inputs of one command share a table, and with it the indices that it builds."""
    return GeneTable.from_bytes(data)


def merge_genes(transaction: Transaction, genes: pd.DataFrame, taxon: int) -> None:
    """Add the genes that no table lists. Link them in the same transaction, or they are purged."""
    transaction.run_query(
        "inputs/merge_genes",
        taxon=taxon,
        prefix=get_gene_key_prefix(taxon),
        ids=genes["id"].tolist(),
        symbols=genes["symbol"].tolist(),
    )
