"""Ordinary files that are easy to misread give the right result through the command line."""

import contextlib

import numpy as np
import pytest

MEASURES_QUERY = """
MATCH (:Cohort {name: $name})-[measures:MEASURES]->(gene) RETURN gene.id AS id,
measures.values AS values
"""


@pytest.fixture
def load_case(cli, data_directory, unique_name):
    """Run `netmark load` with these arguments, in the directory of the first one's case."""

    def load_case(kind, arguments, *, is_rejected=False):
        case, _, arguments = arguments.partition("/")
        command = ["load", kind, *arguments.split(), "--name", f"{unique_name}-{kind}", "--replace"]
        with contextlib.chdir(data_directory / "cases" / case):
            return cli.get_error(*command) if is_rejected else cli.get_json(*command)

    return load_case


@pytest.fixture
def read_values(store, load_case):
    """Load a cohort, and return its stored values by gene id."""

    def read_values(arguments):
        rows = store.query(MEASURES_QUERY, {"name": load_case("cohort", arguments)["name"]})
        return {row["id"]: np.frombuffer(bytes.fromhex(row["values"]), "<f4") for row in rows}

    return read_values


@pytest.mark.parametrize(
    ("arguments", "protein_count", "interaction_count"),
    [
        ("bioplex-score/bioplex.tsv --min-score 0.9", 6, 3),
        ("complex-nodes/omnipath.tsv", 5, 3),
        ("edge-columns/word_in_middle.tsv", 2353, 8447),
        ("edge-columns/symbol_id_symbol_id.tsv", 36, 40),
        ("edge-columns/adjacency.tsv", 12, 49),
        ("mitochondrial-symbols/network.tsv", 6, 3),
        ("reactome-fi/FIsInGene.txt", 6, 3),
        ("reactome-fi/FIsInGene.txt --all-evidence", 8, 5),
    ],
)
def test_network_size(arguments, protein_count, interaction_count, load_case):
    network = load_case("network", arguments)
    assert (network["proteins"], network["interactions"]) == (protein_count, interaction_count)


@pytest.mark.parametrize(
    ("arguments", "gene_count", "sample_count"),
    [
        ("compound-ids/stringtie.tsv", 12, 6),
        ("compound-ids/rsem.tsv", 12, 6),
        ("compound-ids/lift37.tsv", 12, 6),
        ("lfq-zeros/lfq.tsv", 11, 6),
        ("long-table/long.csv", 12, 6),
        ("maxquant-table/proteinGroups.txt", 6, 6),
        ("mitochondrial-symbols/matrix.tsv", 10, 6),
        ("statistics-as-samples/report.pg_matrix.tsv --samples samples.tsv", 12, 6),
        ("statistics-as-samples/illumina.txt", 12, 6),
        ("statistics-as-samples/illumina_repeated.txt --samples samples.tsv", 12, 6),
        ("stray-byte/matrix.tsv --platform platform.soft", 3, 6),
        ("summary-columns/total.tsv", 150, 12),
        ("summary-columns/gc_content.tsv", 150, 12),
        ("two-id-columns/matrix.tsv", 9, 6),
    ],
)
def test_cohort_size(arguments, gene_count, sample_count, load_case):
    cohort = load_case("cohort", arguments)
    assert (cohort["genes"], cohort["samples"]) == (gene_count, sample_count)
    assert cohort["counts"]["unmatched_ids"] == 0


@pytest.mark.parametrize(
    ("arguments", "column", "expected"),
    [
        (
            "gdc-other-diagnoses/matrix.tsv --samples clinical.tsv",
            "diagnoses.ajcc_pathologic_stage",
            {"Stage II": 2, "Stage III": 1},
        ),
        ("gtex-donors/tpm.gct --samples SubjectPhenotypes.txt", "SEX", {"1": 4, "2": 4}),
        (
            "gtex-donors/tpm.gct --samples SubjectPhenotypes.txt",
            "patient",
            {f"GTEX-ZZ{number}A": 2 for number in range(1, 5)},
        ),
        ("label-spellings/matrix.tsv --samples numeric.tsv", "grp", {"0": 4, "1": 4, "x": 4}),
        ("label-spellings/matrix.tsv --samples missing.tsv", "grp", {"yes": 4}),
        (
            "maxquant-table/proteinGroups.txt --samples samples.tsv",
            "condition",
            {"control": 3, "treated": 3},
        ),
        (
            "suffixed-samples/counts.txt --samples samples.tsv",
            "condition",
            {"control": 3, "treated": 3},
        ),
    ],
)
def test_labels(arguments, column, expected, load_case):
    assert load_case("cohort", arguments)["columns"][column] == expected


def test_row_counter_is_not_joined(load_case, store):
    cohort = load_case("cohort", "row-numbers-as-ids/matrix.tsv --samples samples.csv")
    query = "MATCH (:Cohort {name: $name})-->(s:Sample {id: '40'}) RETURN s.cms, s.column1"
    assert store.query(query, {"name": cohort["name"]}) == [{"s.cms": "CMS2", "s.column1": 1}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mouse-symbols/matrix.tsv", "--taxon 10090"),
        ("results-as-matrix/limma.tsv", "differential-expression results"),
        ("value-scales/half_logged.tsv", "--values"),
    ],
)
def test_cohort_is_rejected(arguments, cause, load_case):
    assert cause in load_case("cohort", arguments, is_rejected=True)


def test_mouse_accessions_suggest_taxon(load_case):
    assert "taxon=10090" in load_case("cohort", "mouse-symbols/ensembl.tsv")["notes"][-1]


def test_stored_values(read_values):
    assert {"4512", "4513", "4535"} <= read_values("mitochondrial-symbols/matrix.tsv").keys()
    assert "3045" in read_values("two-id-columns/matrix.tsv")
    assert read_values("zero-twin-rows/tpm.tsv")["4267"].tolist() == [8, 7, 6, 8, 9, 10]
    np.testing.assert_allclose(
        read_values("lfq-zeros/lfq.tsv")["7157"], [28.6, np.nan, 28.6, 28.6, 28.6, 28.6], atol=0.31
    )
    assert read_values("value-scales/log2_intensities.tsv")["3569"][0] == np.float32(24.664)
    assert np.isnan(read_values("value-scales/sentinel.tsv")["3569"][0])
    assert (np.array([*read_values("value-scales/centered_linear.tsv").values()]) < 0).sum() == 1104


@pytest.mark.parametrize(
    ("case", "matrix", "label", "raw_scale"),
    [
        ("estimated-counts", "salmon.merged.gene_counts.tsv", "group", "linear"),
        ("log-counts", "star_counts.tsv", "group", "log"),
        ("one-decimal", "one_decimal.tsv", "grp", "linear"),
    ],
)
def test_depth_gives_no_markers(case, matrix, label, raw_scale, load_case, cli):
    network = load_case("network", f"{case}/network.tsv")["name"]
    cohort = load_case("cohort", f"{case}/{matrix} --samples samples.tsv --values {raw_scale}")[
        "name"
    ]
    command = ["discover", "--cohort", cohort, "--network", network, "--label", label]
    assert "--sample-shift center" in cli.get_error(*command)
    load_case("cohort", f"{case}/{matrix} --samples samples.tsv")
    assert cli.get_json(*command)["significant"] == 0
