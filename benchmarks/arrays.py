"""The real inputs in the directory NETMARK_TEST_DATA as tables, without a store."""

import functools

import pandas as pd

from benchmarks.common import get_data_path
from netmark.data.preparation import CohortTables
from netmark_loaders.annotations import read_annotations, read_genesets
from netmark_loaders.expression import read_cohort
from netmark_loaders.identifiers import load_human_genes
from netmark_loaders.networks import read_network
from tests.support.real_data import PLATFORMS

MIN_GENE_SET_SIZE = 15


@functools.cache
def read_edges(network: str) -> pd.DataFrame:
    """Return the pairs of gene ids."""
    parsed = read_network(get_data_path(f"data/networks/{network}.tsv.gz"), load_human_genes())
    gene_ids = parsed.genes["id"].to_numpy()
    return pd.DataFrame({end: gene_ids[parsed.edges[end]] for end in "ab"})


@functools.cache
def read_expression(cohort: str) -> CohortTables:
    directory = get_data_path(f"data/cohorts/{cohort}")
    platform = PLATFORMS.get(cohort)
    parsed = read_cohort(
        directory / "expression.tsv.gz",
        load_human_genes(),
        samples=directory / "samples.tsv",
        platform=get_data_path(f"data/platforms/{platform}.tsv.gz") if platform else None,
    )
    expression = pd.DataFrame(parsed.values, pd.Index(parsed.genes["id"]), parsed.samples.index)
    return CohortTables(expression, parsed.samples)


@functools.cache
def read_gene_sets() -> list[pd.Index]:
    """Return the gene ids of the direct GO annotations, and of the KEGG and Reactome pathways."""
    genes = load_human_genes()
    collections = [
        read_annotations(get_data_path("data/annotation/gene2go.tsv.gz"), genes),
        read_genesets(get_data_path("data/genesets/KEGG.gmt.gz"), genes),
        read_genesets(get_data_path("data/genesets/Reactome.gmt.gz"), genes),
    ]
    return [
        pd.Index(gene_ids)
        for collection in collections
        for _, gene_ids in collection.pairs.groupby("term")["gene"]
        if len(gene_ids) >= MIN_GENE_SET_SIZE
    ]
