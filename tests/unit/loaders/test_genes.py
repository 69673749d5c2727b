import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers import GeneTable, create_empty_gene_table, read_genes
from netmark_loaders.identifiers.matching import match_ids
from netmark_loaders.io.load_log import LoadLog

GENE_INFO = """\
#tax_id|GeneID|Symbol|LocusTag|Synonyms|dbXrefs|description|Symbol_from_nomenclature_authority
10090|1|Aaa|YAA001|Old¦Both¦NA|MGI:1¦Ensembl:ENSMUSG00000000001|the 5" one|Aaa
10090|2|Bbb|-|Aaa¦Both|-|second|mt-Bb
10090|3|Twin|-|-|-|third|-
10090|4|Twin|-|-|-|fourth|-
9606|5|HUMAN|-|-|-|fifth|-
"""


@pytest.mark.parametrize(
    "input_text",
    [
        "7157",
        7157,
        "7157.0",
        "TP53",
        " tp53 ",
        "p53",
        "ENSG00000141510.17",
        "p04637-2",
        "TP53|7157",
    ],
)
def test_id_types_resolve(input_text, human_genes):
    assert human_genes.resolve_ids([input_text]).tolist() == ["7157"]


def test_symbol_precedence_and_ambiguity(write_file):
    genes = read_genes(write_file(GENE_INFO))
    assert genes.taxon == 10090
    assert genes.table["name"].tolist() == ['the 5" one', "second", "third", "fourth"]
    ids = [
        "AAA",
        "old",
        "MT-BB",
        "YAA001",
        "ENSMUSG00000000001",
        "Both",
        "Twin",
        "NA",
        "HUMAN",
    ]
    assert genes.resolve_ids(ids).fillna("").tolist() == ["1", "1", "2", "1", "1", "", "", "", ""]


def test_previous_symbol_precedes_alias(write_file):
    genes = read_genes(
        write_file(
            "hgnc_id|symbol|name|status|alias_symbol|prev_symbol|entrez_id\n"
            'HGNC:1|NEW|x|Approved||"OLD¦OLDER"|7157\n'
            "HGNC:2|OTHER|y|Approved|OLD||2\n"
            "HGNC:3|GONE|z|Entry Withdrawn|||3\n"
        )
    )
    assert genes.resolve_ids(["OLD", "OLDER", "P04637"]).tolist() == ["7157"] * 3
    assert len(genes.table) == 2


def test_multiple_organisms_require_taxon(write_file):
    path = write_file("#tax_id|GeneID|Symbol\n1|1|A\n2|2|B\n")
    with pytest.raises(InputError, match="`taxon`"):
        read_genes(path)
    assert read_genes(path, taxon=2).table["symbol"].tolist() == ["B"]


def test_unrelated_table_is_rejected(write_file):
    with pytest.raises(InputError, match="not a gene table"):
        read_genes(write_file("a|b\nx|y\n"))


def test_gene_table_serialization(write_file):
    genes = read_genes(write_file(GENE_INFO))
    restored = GeneTable.from_bytes(genes.to_bytes())
    assert (restored.taxon, restored.sha256) == (genes.taxon, genes.sha256)
    assert restored.resolve_ids(["old"]).tolist() == ["1"]


def test_empty_gene_table_keeps_ids():
    assert match_ids(["TP53", "1"], create_empty_gene_table(1), LoadLog(), None).resolved == {
        "TP53": "TP53",
        "1": "1",
    }


@pytest.mark.parametrize("ids", [[f"G{i}" for i in range(1, 41)], ["A", "B", "C"], ["G2", "G3"]])
def test_synthetic_ids_skip_aliases(ids, human_genes):
    assert match_ids(ids, human_genes, LoadLog(), None).resolved == {
        input_id: input_id for input_id in ids
    }


@pytest.mark.parametrize("label", ["", "gene_id"])
@pytest.mark.parametrize("numbers", [range(1, 10), range(1, 9000), range(1, 30000, 7)])
def test_serial_numbers_are_not_entrez_ids(numbers, label, human_genes):
    with pytest.raises(InputError, match="id_type='entrez'"):
        match_ids(map(str, numbers), human_genes, LoadLog(), None, label)


def test_entrez_detection_by_label_or_match_rate(human_genes):
    assert not match_ids(["1", "2"], human_genes, LoadLog(), None, "Entrez_Gene_Id").unmatched
    assert not match_ids(["1", "2"], human_genes, LoadLog(), "entrez").unmatched
    assert not match_ids(human_genes.table["id"][::200], human_genes, LoadLog(), None).unmatched


def test_number_among_symbols_is_dropped(human_genes):
    match = match_ids(["TP53", "MDM2", "43847"], human_genes, LoadLog(), None)
    assert (list(match.resolved), match.unmatched) == (["MDM2", "TP53"], ["43847"])


def test_unambiguous_dates_are_repaired(human_genes):
    unambiguous = ["5-Mar", "Mar-05", "05. Mrz", "2021-03-05"]
    ambiguous = ["1-Mar", "2-Sep", "2021-09-01", "3/5/2021"]
    match = match_ids([*unambiguous, *ambiguous, "TP53"], human_genes, LoadLog(), None)
    assert match.resolved == dict.fromkeys(unambiguous, "54708") | {"TP53": "7157"}
    assert match.unmatched == sorted(ambiguous)


def test_formatted_ids_and_invalid_id_type(human_genes):
    with pytest.raises(InputError, match="as text"):
        match_ids(["7,157", "4,193"], human_genes, LoadLog(), None)
    with pytest.raises(InputError, match="`id_type` must be one of"):
        match_ids(["TP53"], human_genes, LoadLog(), "refseq")


@pytest.mark.parametrize(
    "template",
    ["MSTRG.1|{}", "ENSG00000999001.7_{}", "{} (12)", "chr1:{}", "{};unknown", "sp|{}|X_HUMAN"],
)
def test_compound_ids_resolve(template, human_genes):
    ids = [template.format(symbol) for symbol in ("TP53", "MDM2")]
    match = match_ids(ids, human_genes, LoadLog(), None)
    assert [match.resolved[input_id] for input_id in ids] == ["7157", "4193"]


def test_ids_of_several_genes_are_dropped(human_genes):
    ids = ["CCND1_CDK4", "HBA1;HBA2", "TP53 /// MYC", "COMPLEX:unknown", "P04637;P04637-2"]
    assert match_ids(ids, human_genes, LoadLog(), None).resolved == {"P04637;P04637-2": "7157"}


def test_isolated_name_is_not_resolved_by_one_part(human_genes, symbols):
    assert match_ids([*symbols, "MYC_probe"], human_genes, LoadLog(), None).unmatched == [
        "MYC_probe"
    ]


def test_r_column_names_resolve(human_genes):
    assert human_genes.resolve_ids(["HLA.A", "NKX2.5"]).tolist() == ["3105", "1482"]
    gene_ids = human_genes.table["id"][::200].tolist()
    match = match_ids([f"X{gene_id}" for gene_id in gene_ids], human_genes, LoadLog(), None)
    assert sorted(match.resolved.values()) == sorted(gene_ids)


def test_mitochondrial_symbols_resolve(human_genes):
    ids = ["MT-CO1", "MT-CO2", "MT-CYB", "MT-ND4L", "MT-RNR2", "MT-TL1", "MT.ATP6"]
    expected = ["4512", "4513", "4519", "4539", "4550", "4567", "4508"]
    assert human_genes.resolve_ids(ids).tolist() == expected
    assert (human_genes.rows["official"] != "").sum() == 37


def test_rodent_symbols_require_taxon(human_genes):
    ids = ["Trp53", "Mdm2", "Egfr", "Actb", "Fh1"]
    with pytest.raises(InputError, match=r"'Actb'.*`taxon=10090`"):
        match_ids(ids, human_genes, LoadLog(), None)
    assert match_ids(ids, human_genes, LoadLog(), "symbol").unmatched == ["Fh1", "Trp53"]
    assert match_ids(ids, create_empty_gene_table(10090), LoadLog(), None).resolved["Fh1"] == "Fh1"


def test_foreign_accessions_suggest_taxon(human_genes):
    log = LoadLog()
    match_ids(["ENSMUSG00000059552"], human_genes, log, None)
    assert "`taxon=10090`" in log.notes[-1]
