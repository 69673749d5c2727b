"""Extract the data files of the package from the full data sets.

Usage: python loaders/cut_data.py DATA_DIRECTORY
"""

import gzip
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

from netmark_loaders import demo
from netmark_loaders.annotations import read_ontology
from netmark_loaders.identifiers.gene_table import HUMAN_GENES_PATH, HUMAN_TAXON, GeneTable

DEMO_GENE_COUNT = 3000
MIN_MEAN_EXPRESSION = 4  # log2; below it, the variance is mostly the noise of small counts


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, na_filter=False)


def write_file(path: Path, content: pd.DataFrame | str) -> None:
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(sep="\t", index=False, lineterminator="\n", float_format="%g")
    data = content.encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def extract_genes(directory: Path) -> GeneTable:
    """Write every human gene except regulatory regions, which are neither measured nor proteins."""
    info = read_table(directory / "gene_info.tsv.gz").replace("-", "").set_index("GeneID")
    info = info[info["type_of_gene"] != "biological-region"]
    proteins = read_table(directory / "gene2ensembl_protein.tsv.gz").groupby("GeneID")
    accessions = read_table(directory / "gene2uniprot.tsv.gz").groupby("GeneID")
    ensembl_genes = info["dbXrefs"].str.findall(r"ENSG\d+").explode().dropna()
    ensembl_ids = pd.concat([ensembl_genes, proteins["Ensembl_protein"].agg("|".join)])
    rows = pd.DataFrame(
        {
            "symbol": info["Symbol"],
            "name": info["description"],
            "synonyms": info["Synonyms"],
            "ensembl": ensembl_ids.groupby(level=0).agg("|".join),
            "uniprot": accessions["UniProt"].agg("|".join),
        },
        index=info.index.rename("id"),
    )
    genes = GeneTable.from_rows(rows.reset_index(), HUMAN_TAXON)
    HUMAN_GENES_PATH.write_bytes(genes.to_bytes())
    return genes


def extract_cohort(directory: Path, genes: GeneTable) -> pd.Index:
    """Write the most variable expressed genes that have an interaction and no missing value.

    The selection does not use the labels. Returns the ids of the genes.
    """
    edges = read_table(directory / "networks/STRING800.tsv.gz")
    symbols = genes.table.drop_duplicates("symbol", keep=False).set_index("id")["symbol"]
    symbols = symbols[symbols.isin(edges.stack())]
    cohort_directory = directory / "cohorts/TCGA_COADREAD"
    values = pd.read_csv(cohort_directory / "expression.tsv.gz", sep="\t", dtype={"entrez": str})
    values = values.set_index("entrez").dropna()
    is_eligible = values.index.isin(symbols.index) & (values.mean(axis=1) > MIN_MEAN_EXPRESSION)
    gene_ids = values[is_eligible].var(axis=1).nlargest(DEMO_GENE_COUNT).index
    samples = read_table(cohort_directory / "samples.tsv")
    write_file(demo.EXPRESSION, values.loc[gene_ids].round(1).sort_index().copy().reset_index())
    write_file(demo.SAMPLES, samples[["sample", "cms", "stage", "project"]])
    write_file(demo.NETWORK, edges[edges.isin(set(symbols[gene_ids])).all(axis=1)])
    return gene_ids


def extract_gene_ontology(directory: Path, gene_ids: pd.Index) -> None:
    """Write the annotations of `gene_ids`, and their terms with all ancestors."""
    pairs = read_table(directory / "gene2go.tsv.gz")
    pairs = pairs[pairs["GeneID"].isin(gene_ids)].drop_duplicates(["GeneID", "GO_ID"])
    write_file(demo.ANNOTATIONS, pairs.assign(GO_term="-"))
    links = read_ontology(directory / "go.obo.gz").links
    graph = nx.DiGraph(zip(links["child"], links["parent"], strict=True))
    terms = {*layer for layer in nx.bfs_layers(graph, sorted(set(pairs["GO_ID"]) & set(graph)))}
    text = gzip.decompress((directory / "go.obo.gz").read_bytes()).decode()
    header, *stanzas = text.split("\n\n")
    stanzas = [stanza for stanza in stanzas if stanza and stanza.split()[2] in terms]
    write_file(demo.ONTOLOGY, "\n\n".join([header, *stanzas]) + "\n")


def main() -> None:
    data_directory = Path(sys.argv[1])
    genes = extract_genes(data_directory / "annotation")
    gene_ids = extract_cohort(data_directory, genes)
    extract_gene_ontology(data_directory / "annotation", gene_ids)


if __name__ == "__main__":
    main()
