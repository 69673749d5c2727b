import pytest

from netmark_loaders import demo
from netmark_loaders.annotations import read_annotations, read_genesets, read_ontology
from netmark_loaders.errors import InputError

OBO = """\
! a comment

format-version: 1.2
default-namespace: simulated

[Term]
id: GO:1
name: root

[Term]
id: GO:2
name: child
namespace: process
alt_id: GO:20
is_a: GO:1 {source="x"} ! root
is_a: GO:99 ! absent
relationship: regulates GO:1
[Term]
id: GO:3
name: part
relationship: part_of GO:2 ! child

[Term]
id: GO:4
alt_id: GO:40
is_obsolete: true
replaced_by: GO:3

[Typedef]
id: part_of
is_a: overlaps
"""


def format_gaf_row(accession, symbol, qualifier, term, taxon="taxon:9606", tail="||"):
    return f'DB|{accession}|{symbol}|{qualifier}|{term}|x|IEA||F|"5|y|z|{taxon}|1|z{tail}\n'


def test_ontology_terms_links_and_aliases(write_file):
    ontology = read_ontology(write_file(OBO))
    assert ontology.terms["namespace"].tolist() == ["simulated", "process", "simulated"]
    assert ontology.links.to_numpy().tolist() == [
        ["GO:2", "GO:1", "is_a"],
        ["GO:3", "GO:2", "part_of"],
    ]
    assert ontology.aliases == {"GO:20": "GO:2", "GO:4": "GO:3", "GO:40": "GO:3"}


def test_gaf_filters_and_accessions(write_file, human_genes):
    text = (
        "!gaf-version: 2.2\n"
        + format_gaf_row("P04637", "TP53", "enables", "GO:1", tail="|")
        + format_gaf_row("P04637", "TP53", "NOT¦enables", "GO:2")
        + format_gaf_row("P04637", "TP53", "annotates_anew", "GO:3", "taxon:9606¦taxon:11676")
        + format_gaf_row("P02340", "Tp53", "enables", "GO:4", "taxon:10090¦taxon:9606")
        + format_gaf_row("Q00987", "RENAMED", "", "GO:1", tail="")
    )
    pairs = read_annotations(write_file(text), human_genes).pairs
    assert pairs.to_numpy().tolist() == [["4193", "GO:1"], ["7157", "GO:1"], ["7157", "GO:3"]]


@pytest.mark.parametrize("header", ["", "#tax_id|GeneID|GO_ID|Evidence|Qualifier|GO_term\n"])
def test_gene2go(header, write_file, human_genes):
    rows = "9606|1|GO:1|IEA|-|one\n9606|1|GO:1|IDA|enables|one\n9606|2|GO:2|IDA|NOT enables|two\n"
    annotations = read_annotations(
        write_file(header + rows + "10090|3|GO:1|IEA|-|one\n"), human_genes
    )
    assert annotations.pairs.to_numpy().tolist() == [["1", "GO:1"]]
    assert annotations.terms.to_numpy().tolist() == [["GO:1", "one"]]
    assert annotations.genes["symbol"].tolist() == ["A1BG"]


def test_gene_term_table(write_file, human_genes):
    pairs = read_annotations(write_file("Term,Gene\nGO:1,tp53\n"), human_genes).pairs
    assert pairs.to_numpy().tolist() == [["7157", "GO:1"]]


def test_gmt_with_empty_description(write_file, human_genes):
    sets = read_genesets(
        write_file("a set, so named||TP53|MDM2,1.0|\nb|http://x|p53|TP53\n"), human_genes
    )
    assert sets.pairs.groupby("term")["gene"].agg(list).to_dict() == {
        "a set, so named": ["4193", "7157"],
        "b": ["7157"],
    }


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (lambda path, _: read_ontology(path), "a|b\n", r"no \[Term\]"),
        (lambda path, _: read_ontology(path), "[Term]\nname: x\n", "not valid OBO"),
        (read_annotations, OBO, "no annotations"),
        (read_annotations, "10090|3|GO:1|IEA|-|one\n", "other than 9606"),
        (read_genesets, "a|x|TP53\na|x|MYC\n", "is repeated"),
        (read_genesets, "gene|a|b\nTP53|1.5|2.5\nMYC|1.5|2.5\n", "not GMT"),
    ],
    ids=range(6),
)
def test_invalid_input_is_rejected(reader, content, cause, write_file, human_genes):
    with pytest.raises(InputError, match=cause):
        reader(write_file(content), human_genes)


def test_demo_ontology_covers_annotations(human_genes):
    ontology = read_ontology(demo.ONTOLOGY)
    annotations = read_annotations(demo.ANNOTATIONS, human_genes)
    assert set(annotations.terms["id"]) <= set(ontology.terms["id"])
    assert len(set(ontology.terms["id"]) - set(ontology.links["child"])) == 3
