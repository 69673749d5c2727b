import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers import create_empty_gene_table
from netmark_loaders.networks import read_network

BIOGRID = """\
#ID|Entrez Gene Interactor A|Entrez Gene Interactor B|Experimental System Type|Organism ID Interactor A|Organism ID Interactor B|Note
1|7157|4193|physical|9606|9606|"5' end
2|7157|1956|genetic|9606|9606|-
3|7157|22059|physical|9606|10090|3' end"
4|7157|-|physical|9606|9606|-
"""  # noqa: E501
STRING = """\
protein1 protein2 experimental textmining combined_score
9606.ENSP1 9606.ENSP2 900 0 700
9606.ENSP2 9606.ENSP1 900 0 700
9606.ENSP1 9606.ENSP3 0 950 950
9606.ENSP2 9606.ENSP3 699 0 699
"""
INFO = "#string_protein_id|preferred_name\n9606.ENSP1|TP53\n9606.ENSP2|MDM2\n9606.ENSP3|EGFR\n"


def test_totals_row_is_dropped(tmp_path):
    rows = ["P53_HUMAN|7157|MDM2_HUMAN|4193|0.9|pmids:1"] * 3 + ["Total|21471||12579|2.7|"]
    (tmp_path / "hippie.txt").write_text("\n".join(rows).replace("|", "\t"))
    network = read_network(tmp_path / "hippie.txt", create_empty_gene_table(9606))
    assert network.genes["id"].tolist() == ["4193", "7157"]


def format_mitab_row(
    b, taxon=9606, interaction_type="MI:0915", molecule="MI:0326", negative="false"
):
    cells = ["-"] * 42
    cells[:2] = "intact:EBI-1¦uniprotkb:P04637-2", b
    cells[9:12] = "taxid:9606(human)", f"taxid:{taxon}", f'psi-mi:"{interaction_type}"'
    cells[14] = "intact-miscore:0.56"
    cells[21] = f'psi-mi:"{molecule}"'
    cells[35] = negative
    return "|".join(cells) + "\n"


def format_ncbi_row(partner, id_type="GeneID", taxon=9606, text="Two-hybrid"):
    return f"9606|7157|-|-|-|{taxon}|{partner}|{id_type}|-|-|-|-|-|1|2020-01-01|{text}|1|BioGRID\n"


NCBI_ROWS = (
    "#tax_id|gene_id\n"
    + format_ncbi_row(4193)
    + format_ncbi_row(1956, "BIND")
    + format_ncbi_row(672, taxon=10090)
    + format_ncbi_row(4609, text="Synthetic Lethality; Negative Genetic")
    + format_ncbi_row(207, text="Synthetic Lethality; Two-hybrid")
)
MITAB_ROWS = (
    format_mitab_row("entrez gene/locuslink:4193¦GRID:1")
    + format_mitab_row("uniprotkb:P00533", negative="true")
    + format_mitab_row("uniprotkb:P01106", interaction_type="MI:0403")
    + format_mitab_row("uniprotkb:P38398", taxon=96060)
    + format_mitab_row("ensembl:ENSG00000142208", molecule="MI:0250")
    + format_mitab_row("intact:EBI-2")
)


def test_edges_are_sorted_and_deduplicated(write_file, human_genes):
    network = read_network(
        write_file("TP53|MDM2|1\nmdm2|p53|3\nTP53|TP53|2\nZZZ|EGFR|\nMYC|MYC|1\n"), human_genes
    )
    assert network.genes["id"].tolist() == ["1956", "4193", "7157", "ZZZ"]
    assert network.edges[["a", "b"]].to_numpy().tolist() == [[0, 3], [1, 2]]
    assert network.edges.dtypes.tolist() == [np.int32, np.int32, np.float64]
    np.testing.assert_equal(network.edges["score"].to_numpy(), [np.nan, 3])
    assert (network.unmatched, network.resolved["p53"]) == (["ZZZ"], "7157")
    assert (network.counts["self_interactions"], network.counts["duplicate_rows"]) == (2, 1)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A B\nC D\n", "A-B C-D"),
        ("a,b\nA,B\nB,C\n", "A-B B-C"),
        ("source,target\nA,B\n", "A-B"),
        ("GENE1|GENE2\nGENE2|GENE3\n", "GENE1-GENE2 GENE2-GENE3"),
        ("GENE1|GENE2\nGENE3|GENE4\n", "GENE1-GENE2 GENE3-GENE4"),
        ("gene1|gene2\nG1|G2\nG3|G4\n", "G1-G2 G3-G4"),
        ("gene1|gene2\nGENE1|GENE2\nGENE3|GENE4\n", "GENE1-GENE2 GENE3-GENE4"),
        ("first|second\nTP53|MDM2\nEGFR|MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("My network 2024\nfrom to\nTP53 MDM2\n# a remark\nEGFR MYC\n", "MDM2-TP53 EGFR-MYC"),
        (",0,1\n0,TP53,MDM2\n1,EGFR,MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("TP53|7157|MDM2|4193\nEGFR|1956|MYC|4609\n", "MDM2-TP53 EGFR-MYC"),
        ("id_a|id_b|symbol_a|symbol_b\n1|2|TP53|MDM2\n", "MDM2-TP53"),
        ("entrez_a|entrez_b\n7157|4193\n", "MDM2-TP53"),
        ("source|interaction|target\nA|pp|B\nA|genetic|C\n", "A-B"),
        ("A pp B C\nD\nA pd E\n", "A-B A-C"),
        ("Node A|pp|Node B\nX|interacts with|Y\nY|pp|Z\n", "X-Y Y-Z"),
        ("TP53|02761|NP_1|MDM2|07|NP_2|in vivo|1\n-|1|NP_1|MYC|2|NP_2|in vivo|1\n", "MDM2-TP53"),
        ("P53_HUMAN|7157|MDM2_HUMAN|4193|0.9|experiments:in vivo\n", "MDM2-TP53"),
        ("gene_a|gene_b\nTP53|MDM2|0.5\nEGFR|MYC|0.7\n", "MDM2-TP53 EGFR-MYC"),
        ("left|right\nG1|G2\n", "G1-G2"),
        ("PARK2|HDM2\nTP53|MYC\nEGFR|MYC\n", "MDM2-PRKN MYC-TP53 EGFR-MYC"),
        ("TP53|MDM2|NA\nEGFR|MYC|0.5\n", "MDM2-TP53 EGFR-MYC"),
        ("left|right|type_a|type_b\nTP53|MDM2|kinase|ligase\n", "MDM2-TP53"),
        ("TP53|physical|MDM2\nEGFR|physical|MYC\nMAX|genetic|MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("TP53|P04637|MDM2|Q00987\nEGFR|P00533|MYC|P01106\n", "MDM2-TP53 EGFR-MYC"),
        ("TP53|ENSG00000141510|MDM2\nEGFR|ENSG00000146648|MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("db1|TP53|MDM2\ndb2|EGFR|MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("source|target|x|y\nweb|all|TP53|MDM2\nlab|all|EGFR|MYC\n", "MDM2-TP53 EGFR-MYC"),
        ("a|b|note\nTP53|MDM2|complex; expression\nMYC|TERT|expression\n", "MDM2-TP53"),
        ("a|b\nTP53|MDM2\nCCND1_CDK4|RB1\n", "MDM2-TP53"),
        ("|TP53|MDM2|MYC\nTP53|0|1|0\nMDM2|1|0|0\nMYC|0|0|1\n", "MDM2-TP53"),
        ("TP53,MDM2,MYC\nTP53,0,0.5,0\nMDM2,0.5,0,0\nMYC,0,0,1\n", "MDM2-TP53"),
        ("tp53|mdm2|myc|id\n0|1|0|TP53\n1|0|0|MDM2\n0|0|0|MYC\n1|1|0|Total\n", "MDM2-TP53"),
        (BIOGRID, "MDM2-TP53"),
        (NCBI_ROWS, "MDM2-TP53 AKT1-TP53"),
        (MITAB_ROWS, "MDM2-TP53"),
    ],
    ids=range(36),
)
def test_format_detection(content, expected, write_file, human_genes, list_pairs):
    assert list_pairs(read_network(write_file(content), human_genes)) == set(expected.split())


def test_all_evidence_keeps_taxon_filter(write_file, human_genes, list_pairs):
    network = read_network(write_file(BIOGRID), human_genes, all_evidence=True)
    assert list_pairs(network) == {"MDM2-TP53", "EGFR-TP53"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"MDM2-TP53": 0.7, "EGFR-TP53": 0.95}),
        ({"min_score": 900}, {"EGFR-TP53": 0.95}),
        ({"min_score": 0.9}, {"EGFR-TP53": 0.95}),
        ({"channel": "experiments"}, {"MDM2-TP53": 0.9}),
        ({"channel": "Text mining", "min_score": 1 / 1000}, {"EGFR-TP53": 0.95}),
    ],
)
def test_string_scores_and_channels(options, expected, write_file, human_genes, list_pairs):
    write_file(INFO, "9606.protein.info.v12.0.txt")
    network = read_network(
        write_file(STRING, "9606.protein.links.detailed.v12.0.txt"), human_genes, **options
    )
    assert list_pairs(network) == set(expected)
    assert sorted(network.edges["score"]) == sorted(expected.values())


def test_conflicting_aliases_are_ignored(write_file, human_genes, list_pairs):
    aliases = INFO + "9606.ENSP1|P04637\n9606.ENSP1|672\n9606.ENSP3|MYC\n"
    network = read_network(write_file(STRING), human_genes, aliases=write_file(aliases, "aliases"))
    assert list_pairs(network) == {"MDM2-TP53", "9606.ENSP3-TP53"}


def test_partial_string_coverage_is_rejected(write_file, human_genes):
    known = next(input_id for input_id in human_genes.rows["ensembl"] if "ENSP" in input_id).split(
        "|"
    )[-1]
    path = write_file(STRING.replace("ENSP1", known))
    with pytest.raises(InputError, match="`aliases`"):
        read_network(path, human_genes)
    assert len(read_network(path, human_genes, id_type="ensembl").edges) == 2


def test_string_strain_taxon(write_file, list_pairs):
    path = write_file("protein1 protein2 combined_score\n4932.YAL001C 4932.YBR123C 999\n")
    assert list_pairs(read_network(path, create_empty_gene_table(559292))) == {
        "4932.YAL001C-4932.YBR123C"
    }


def test_columns_by_name_or_number(write_file, human_genes, list_pairs):
    path = write_file("x|y|z|p\nTP53|MDM2|EGFR|0.5\nMYC|MAX|AKT1|0.1\n")
    assert list_pairs(read_network(path, human_genes, columns="x, Z,4", min_score=0.2)) == {
        "EGFR-TP53"
    }


def test_graphs_and_frames(tmp_path, write_file, human_genes, list_pairs):
    graph = nx.Graph([(1, 2, {"weight": 0.5}), (2, 3, {"weight": 0.1})])
    nx.set_node_attributes(graph, {1: "7157", 2: "4193", 3: "1956"}, "GeneID")
    nx.write_graphml(graph, tmp_path / "graph")
    aspects = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"attributeDeclarations": [{"nodes": {"name": {"a": "n", "d": "string"}}}]},
        {"nodes": [{"id": 1, "v": {"n": "TP53"}}, {"id": 2, "v": {"n": "MDM2"}}]},
        {"edges": [{"id": 0, "s": 1, "t": 2}]},
    ]
    frame = pd.DataFrame({"from": ["TP53"], "to": ["MDM2"]}, index=[5])
    for source in (graph, tmp_path / "graph"):
        assert list_pairs(read_network(source, human_genes, min_score=0.2)) == {"MDM2-TP53"}
    for source in (write_file(json.dumps(aspects)), frame, nx.Graph([("TP53", "MDM2")])):
        assert list_pairs(read_network(source, human_genes)) == {"MDM2-TP53"}
    with pytest.raises(InputError, match="serial"):
        read_network(nx.path_graph(50), human_genes)


def test_id_type_given_keeps_numbers(write_file, human_genes, list_pairs):
    assert list_pairs(read_network(write_file("1|2\n2|3\n"), human_genes, id_type="given")) == {
        "1-2",
        "2-3",
    }


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("A|A\nB|B\n", {}, "no interaction left"),
        ("A|B\nB|C\n", {"min_score": 1}, "no scores"),
        ("A|B|1\nB|C|2\nC|D|x\n", {}, "'x' is not a number"),
        ("A|B\nB|C\nC|D\nD|E\nE F\n", {}, "different separator"),
        ("A|B|C\nB|C|A\n", {}, "one pair per line"),
        ("A|B\nB|C\n", {"columns": "A"}, "two ends"),
        ("from|to\nB|C\n", {"columns": "from,too"}, "no column 'too'"),
        ('from,to\nA,"B\nB,C\nC,D"\nD,E\n', {}, "quote"),
        ("gene|S1|S2\nTP53|1.5|2.5\n", {}, "no two columns"),
        (STRING, {"channel": "fusion"}, "textmining"),
        (STRING.replace("9606", "10090"), {}, "outside taxon 9606"),
        (INFO, {}, "`aliases`"),
        ("TP53|MDM2\nMYC|\nMAX|\nEGFR|\n", {}, "3 of the network's 4 rows"),
        ("<graphml><graph>", {}, "not valid GraphML"),
        ('[{"nodes": []}]', {}, "CX2"),
    ],
    ids=range(15),
)
def test_invalid_input_is_rejected(content, options, cause, write_file, human_genes):
    with pytest.raises(InputError, match=cause):
        read_network(write_file(content), human_genes, **options)


@pytest.mark.parametrize(
    ("term", "is_physical"),
    [
        ("0407", True),
        ("0217", True),
        ("2364", False),
        ("1110", False),
        ("2286", False),
        ("2240", False),
    ],
)
def test_mitab_interaction_types(term, is_physical, write_file, human_genes):
    rows = format_mitab_row("uniprotkb:Q00987") + format_mitab_row(
        "uniprotkb:P01106", interaction_type=f"MI:{term}"
    )
    assert len(read_network(write_file(rows), human_genes).edges) == 1 + is_physical
    assert len(read_network(write_file(rows), human_genes, all_evidence=True).edges) == 2


@pytest.mark.parametrize(
    ("primary", "alternative", "alias"),
    [
        ("biogrid:1", "entrez gene/locuslink:4193", "-"),
        ("intact:EBI-2", "intact:MINT-1¦uniprotkb:Q00987", "-"),
        (
            "uniprotkb:A0A000ZZZ9",
            "-",
            "uniprotkb:TP73(gene name synonym)¦uniprotkb:MDM2(gene name)",
        ),
    ],
)
def test_mitab_id_fallbacks(primary, alternative, alias, write_file, human_genes, list_pairs):
    cells = format_mitab_row(primary).split("|")
    cells[3] = alternative
    cells[5] = alias
    assert list_pairs(read_network(write_file("|".join(cells)), human_genes)) == {"MDM2-TP53"}


def test_probability_column_is_score(write_file, human_genes, list_pairs):
    path = write_file("a|b|pW|pInt\nTP53|MDM2|0.01|0.99\nMYC|MAX|0.95|0.05\n")
    assert list_pairs(read_network(path, human_genes, min_score=0.9)) == {"MDM2-TP53"}


def test_unknown_ids_require_confirmation(write_file, human_genes):
    path = write_file("".join(f"YAL{index:03}C|YBR{index:03}W\n" for index in range(10)))
    with pytest.raises(InputError, match=r"0 of the network's 20 ids.*`taxon=559292`"):
        read_network(path, human_genes)
    assert len(read_network(path, human_genes, id_type="given").edges) == 10
    assert len(read_network(path, create_empty_gene_table(559292)).edges) == 10


@pytest.mark.parametrize("other_id", ["node21", "hub", "tf5105318"])
def test_serially_named_nodes_need_no_confirmation(write_file, human_genes, other_id):
    rows = [f"node{index}|node{index + 1}" for index in range(20)]
    path = write_file("\n".join([*rows, f"node0|{other_id}"]))
    assert len(read_network(path, human_genes).edges) == 21


def test_star_requires_confirmation(write_file, human_genes, symbols):
    path = write_file("".join(f"TP53|{symbol}\n" for symbol in symbols[:10]))
    with pytest.raises(InputError, match="All 10 edges contain 'TP53'"):
        read_network(path, human_genes)
    assert len(read_network(path, human_genes, columns="1,2").edges) == 10


def test_format_overrides_detection(write_file, human_genes, list_pairs):
    path = write_file("TP53|touches|MDM2|MYC\n")
    assert list_pairs(read_network(path, human_genes, format="sif")) == {"MDM2-TP53", "MYC-TP53"}
    with pytest.raises(InputError, match="lacks the columns of BioGRID"):
        read_network(path, human_genes, format="biogrid")
    with pytest.raises(InputError, match="`format` must be one of"):
        read_network(path, human_genes, format="csv")
