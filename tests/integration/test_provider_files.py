"""The providers' own files give the results that were counted independently."""

import numpy as np
import pandas as pd
import pytest

from netmark_loaders.annotations import read_annotations, read_genesets, read_ontology
from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort
from netmark_loaders.expression.matrices import drop_non_gene_rows, read_matrix
from netmark_loaders.expression.platforms import read_platform
from netmark_loaders.identifiers import create_empty_gene_table, load_human_genes, read_genes
from netmark_loaders.io.files import InputFile
from netmark_loaders.networks import read_network
from netmark_loaders.samples.sample_tables import read_sample_table


@pytest.fixture
def human_genes():
    return load_human_genes()


@pytest.fixture
def find_file(data_directory):
    def find_file(pattern):
        (path,) = (data_directory / "formats").glob(f"*/{pattern}")
        return path

    return find_file


@pytest.mark.parametrize(
    ("name", "taxon", "options", "pair_count", "gene_count"),
    [
        ("mixed_species*", None, {}, 17, 34),
        ("human.tab2*", None, {}, 49, 78),
        ("yeast_emc2*", 559292, {}, 3, 4),
        ("yeast_emc2*", 559292, {"all_evidence": True}, 61, None),
        ("*Cavia*", 10141, {}, 2, 4),
        ("*Bos_taurus*", 9913, {}, 13, 18),
        ("intact.zip", None, {}, 8, 6),
        ("10075675.txt", None, {}, 2, 3),
        ("*links.v12*", None, {"min_score": 0}, 4782, 282),
        ("*links.v12*", None, {}, 2226, None),
        ("*links.v12*", None, {"min_score": 900}, 1219, None),
        ("*detailed*", None, {"min_score": 0}, 4999, 4168),
        ("*detailed*", None, {"min_score": 400}, 608, None),
        ("*detailed*", None, {}, 115, None),
        ("*13col*", None, {"min_score": 0}, 891, 68),
        ("*13col*", None, {}, 545, None),
        ("*15col*", None, {"min_score": 0}, 156, 21),
        ("*15col*", None, {}, 119, None),
        ("BINARY*", None, {}, 4, 8),
        ("hippie*", None, {}, 9, 13),
        ("hippie*", None, {"min_score": 0.73}, 7, None),
        ("galFiltered*", None, {}, 251, 274),
        ("galFiltered*", None, {"all_evidence": True}, 358, 330),
        ("dip.sif", 9606, {}, 4515, 2910),
        ("covid*", None, {}, 81, 71),
        ("HPRD.graphml*", None, {}, 34060, 8721),
        ("*.cx2", None, {}, 1, 2),
    ],
)
def test_networks(name, taxon, options, pair_count, gene_count, find_file, human_genes):
    network = read_network(
        find_file(name), create_empty_gene_table(taxon) if taxon else human_genes, **options
    )
    assert len(network.edges) == pair_count
    assert gene_count in (None, len(network.genes))


@pytest.mark.parametrize(
    ("reader", "name", "cause"),
    [
        (read_network, "not_a_network*", "SIF"),
        (read_network, "yeast_emc2*", "outside taxon 9606"),
        (read_network, "*Cavia*", "outside taxon 9606"),
        (read_network, "*Bos_taurus*", "outside taxon 9606"),
        (read_cohort, "GSE68086*", "285 samples but no expression values"),
        (read_cohort, "GSE52778*", "16 samples but no expression values"),
        (read_cohort, "GSE99709*", "12 samples but no expression values"),
    ],
)
def test_invalid_input_is_rejected(reader, name, cause, find_file, human_genes):
    with pytest.raises(InputError, match=cause):
        reader(find_file(name), human_genes)


@pytest.mark.parametrize(
    ("name", "shape", "total"),
    [
        ("GSE14520*", (748, 43), 188763.526),
        ("GSE42872*", (1665, 6), 78203.242),
        ("Leukemia*.gct", (800, 48), 65227035.7),
        ("counts_versioned*", (10, 6), 31),
        ("data_expression*", (6, 526), 808.535),
        ("featurecounts*", (20, 8), 122427),
        ("htseq*", (2000, 1), 1900676),
    ],
)
def test_matrices(name, shape, total, find_file):
    file = InputFile(find_file(name))
    values = drop_non_gene_rows(read_matrix(file), file).values
    assert (values.shape, values.sum(dtype=float)) == (shape, pytest.approx(total, rel=1e-6))


@pytest.mark.parametrize(
    ("name", "column", "counts"),
    [
        ("GSE68086*", "cancer type", [60, 55, 42, 40, 39, 35, 14]),
        ("GSE52778*", "treatment", [4, 4, 4, 4]),
        ("GSE99709*", "treated with", [6, 6]),
        ("GSE42872*", "title_group", [3, 3]),
        ("GSE14520*", "Tissue", [22, 19, 1, 1]),
        ("GSE14333*", "DukesStage", [94, 91, 61, 44]),
        ("GSE14333*", "Location", [125, 122, 39, 3, 1]),
        ("data_clinical_patients*", "DFS_STATUS", [727, 57, 56, 1]),
        ("data_clinical_samples*", "SUBTYPE", [338, 235, 131, 80, 58, 2, 1]),
        ("*survival*", "OS", [417, 113]),
        ("nationwide*", "vital_status", [479, 94, 4, 1, 1]),
    ],
)
def test_sample_tables(name, column, counts, find_file):
    assert (
        read_sample_table(InputFile(find_file(name)), [])[column].value_counts().tolist() == counts
    )


@pytest.mark.parametrize(
    ("name", "counts"), [("GPL96*", [58, 685, 20]), ("GPL97*", [641, 824, 45])]
)
def test_platforms(name, counts, find_file):
    targets = read_platform(InputFile(find_file(name))).gene_ids_by_probe.values()
    assert np.bincount([min(len(genes), 2) for genes in targets]).tolist() == counts


def test_cohorts(find_file, human_genes):
    assert read_cohort(
        find_file("GSE14520*"), human_genes, platform=find_file("GPL96*")
    ).values.shape == (363, 43)
    assert len(read_cohort(find_file("GSE42872*"), human_genes).unmatched) == 1665
    leukemia = read_cohort(
        find_file("Leukemia*.gct"), human_genes, samples=find_file("*.cls")
    ).samples
    assert leukemia["class"].tolist() == [name[:3] for name in leukemia.index]
    tables = [find_file("data_clinical_samples*"), find_file("data_clinical_patients*")]
    breast = read_cohort(find_file("data_expression*"), human_genes, samples=tables).samples
    assert breast["DFS_STATUS"].value_counts().tolist() == [466, 39, 21]
    ranks = read_cohort(find_file("*.rnk"), human_genes)
    assert (len(ranks.genes), ranks.unmatched[:2]) == (1059, ["1-Mar", "2-Mar"])


def test_conflicting_patient_rows_are_missing(find_file, human_genes):
    rows = pd.read_csv(find_file("nationwide*"), sep="\t", skiprows=[1, 2])
    ids = rows["bcr_patient_barcode"].unique() + "-01"
    matrix = pd.DataFrame([[1.5] * len(ids)], ["TP53"], ids)
    status = read_cohort(matrix, human_genes, samples=find_file("nationwide*")).samples[
        "vital_status"
    ]
    statuses = rows.groupby("bcr_patient_barcode")["vital_status"].agg(set)
    unanimous_count = sum(values in ({"Alive"}, {"Dead"}) for values in statuses)
    assert (len(status), (status != "").sum()) == (423, unanimous_count)


def test_gene_tables(find_file):
    ncbi = read_genes(find_file("*gene_info*"))
    hgnc = read_genes(find_file("hgnc*"))
    assert (len(ncbi.table), len(hgnc.table)) == (679, 422)
    assert ncbi.resolve_ids(["HBD", "NA", "NaN", "MT-CO1"]).fillna("").tolist() == [
        "",
        "",
        "",
        "4512",
    ]
    assert not read_network(find_file("*links.v12*"), ncbi, min_score=0).unmatched


@pytest.mark.parametrize(
    ("reader", "name", "sizes"),
    [
        (read_annotations, "gene2go*", (58, 6, 48)),
        (read_annotations, "*.gaf.gz", (2896, 798, 1030)),
        (read_genesets, "h.all*", (7322, 4384, 50)),
        (read_genesets, "enrichr*", (5458, 3164, 200)),
    ],
)
def test_annotations(reader, name, sizes, find_file, human_genes):
    annotations = reader(find_file(name), human_genes)
    assert (len(annotations.pairs), len(annotations.genes), len(annotations.terms)) == sizes


def test_ontologies(find_file):
    head = read_ontology(find_file("go-basic*"))
    heart = read_ontology(find_file("heart*"))
    assert (len(head.terms), len(heart.terms), len(heart.aliases)) == (341, 33, 9)
    assert (head.aliases["GO:0000108"], head.aliases["GO:0019952"]) == ("GO:0000109", "GO:0000003")
    assert heart.links["relation"].value_counts().to_dict() == {"is_a": 37, "part_of": 22}


def test_full_data_sets(data_directory, human_genes):
    directory = data_directory / "data/cohorts/NKI295"
    platform = data_directory / "data/platforms/NKI_Hu25K.tsv.gz"
    cohort = read_cohort(
        directory / "expression.tsv.gz",
        human_genes,
        samples=directory / "samples.tsv",
        platform=platform,
    )
    network = read_network(data_directory / "data/networks/HPRD.tsv.gz", human_genes)
    assert (cohort.values.shape, len(network.edges)) == ((3179, 295), 34060)
    assert cohort.genes["id"].isin(network.genes["id"]).sum() == 2024
