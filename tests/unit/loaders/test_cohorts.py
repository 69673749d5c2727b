import numpy as np
import pandas as pd
import pytest

from netmark_loaders import demo
from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort
from netmark_loaders.samples import is_patient_column

SERIES = """\
!Series_title|"Simulated\rover two lines"
!Sample_title|"Control rep1"|"Control rep2"|"Drug rep1"|"Drug rep2"
!Sample_geo_accession|"GSM1"|"GSM2"|"GSM3"|"GSM4"
!Sample_description|"a 5" disc"|"first\rsecond"|""|""
!Sample_characteristics_ch1|"tissue: colon"|"tissue: colon"|"Tissue: Colon"|"tissue: liver"
!Sample_characteristics_ch1|"age: 50"|"stage: B"|"age: 60; sex: F; note: a; b"|"age:\r70"
!Sample_characteristics_ch1|"stage: A"|""|"stage: B"|"stage: A"
!Sample_platform_id|"GPL1"|"GPL1"|"GPL1"|"GPL1"
!Sample_taxid_ch1|"9606"|"9606"|"9606"|"9606"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"|"GSM4"
"1"|1.5|2.5|3.5|4.5
"2"|2.5|3.5|4.5|5.5
"3"|9.5|9.5|9.5|9.5
"4"|9.5|9.5|9.5|9.5
!series_matrix_table_end
"""
PLATFORM = """\
^PLATFORM = GPL1
#ID = the probe
!platform_table_begin
ID|Title|Gene Symbol|ENTREZ_GENE_ID
1|"5' end|TP53|7157
2|3' end"|TP53|7157 /// 7157
3||EGFR /// MYC|4609 /// 1956
4|||
!platform_table_end
"""


def create_frame(rows, samples=None):
    return pd.DataFrame(
        rows, index=[f"G{i}" for i in range(len(rows))], columns=samples, dtype=float
    )


@pytest.fixture
def join_labels(human_genes, write_file):
    """Return the column `class` that the sample tables assign to `ids`."""

    def join_labels(ids, *tables, **options):
        paths = [write_file(table, f"samples{i}") for i, table in enumerate(tables)]
        matrix = create_frame([[1.5] * len(ids)], ids)
        return (
            read_cohort(matrix, human_genes, samples=paths, **options)
            .samples["class"][ids]
            .tolist()
        )

    return join_labels


def test_series_matrix_with_platform(write_file, human_genes):
    cohort = read_cohort(write_file(SERIES), human_genes, platform=write_file(PLATFORM, "platform"))
    assert cohort.genes["symbol"].tolist() == ["TP53"]
    assert cohort.values.tolist() == [[2, 3, 4, 5]]
    assert cohort.unmatched == ["3", "4"]
    assert cohort.samples[
        ["tissue", "age", "stage", "note", "title_group"]
    ].T.to_numpy().tolist() == [
        ["colon", "colon", "colon", "liver"],
        ["50", "", "60", "70"],
        ["A", "B", "B", "A"],
        ["", "", "a; b", ""],
        ["Control", "Control", "Drug", "Drug"],
    ]


@pytest.mark.parametrize(
    ("series", "platform", "cause"),
    [
        (SERIES, None, "`platform`"),
        (SERIES, PLATFORM.replace("GPL1", "GPL2"), "table of GPL1"),
        (SERIES, "ID|Symbol\nother|TP53\n", "does not describe"),
        (SERIES, "ID|Title|Sequence\n1|x|ACGT\n", "no column gives"),
        (SERIES.partition('"1"|')[0] + "!series_matrix_table_end\n", None, "no expression values"),
        (SERIES.partition("!series_matrix_table_end")[0], PLATFORM, "truncated"),
        (SERIES.replace('"GPL1"\n', '"GPL2"\n'), None, "mixes the platforms"),
        (SERIES.replace("9606", "10090"), None, "taxon 10090"),
    ],
    ids=range(8),
)
def test_invalid_series_is_rejected(series, platform, cause, write_file, human_genes):
    with pytest.raises(InputError, match=cause):
        read_cohort(
            write_file(series), human_genes, platform=platform and write_file(platform, "platform")
        )


@pytest.mark.parametrize(
    "platform",
    [
        "p1|TP53\np2|MDM2\np2|MYC\n",
        "ID|gene_assignment\nP1|NM_1 // TP53 // x // 17p // 7157\nP2|---\n",
    ],
)
def test_platform_table_formats(platform, write_file, human_genes):
    cohort = read_cohort(
        write_file("id|a|b\np1|1.5|2\np2|3|4\n"), human_genes, platform=write_file(platform, "p")
    )
    assert (cohort.genes["id"].tolist(), cohort.values.tolist()) == (["7157"], [[1.5, 2]])


@pytest.mark.parametrize(
    "content",
    [
        "#1.2\n1|2\nNAME|Description|a|b\nTP53|12|1.5|2.5\n",
        "#1.3\n1|2|1|1\nid|size|a|b\ndose|na|1|2\nTP53|12|1.5|2.5\n",
        "Hugo_Symbol|Entrez_Gene_Id|a|b\nTP53||1.5|2.5\n",
        "# featureCounts\nGeneid|Chr|Start|Length|x/a.bam|x/b.bam\nTP53|17|1;5|900|1.5|2.5\n",
        "gene|a|b|empty|remark\nTP53|1.5|2.5||fine\n__no_feature|900|900||\nTotal|99|99||\n",
        "gene|a|b\nTP53|1.5|2.5\nP53|9|9\nNA|9|9\n1-Mar|9|9\n|9|9\n",
        "gene|a|b\nTP53|1|2\ntp53|2|3\nMYC|NA|1\nEGFR|-inf|1\n",
    ],
    ids=range(7),
)
def test_non_data_rows_and_columns_are_dropped(content, write_file, human_genes):
    cohort = read_cohort(write_file(content), human_genes)
    assert cohort.samples.index.tolist() == ["a", "b"]
    assert (cohort.genes["id"].tolist(), cohort.values.tolist()) == (["7157"], [[1.5, 2.5]])


def test_gct_size_mismatch_is_rejected(write_file, human_genes):
    with pytest.raises(InputError, match="declares 2 rows"):
        read_cohort(write_file("#1.2\n2|2\nNAME|Description|a|b\nTP53|x|1.5|2.5\n"), human_genes)


@pytest.mark.parametrize("ids", [["s1", "s2", "s3"], ["101", "102", "103"]])
def test_transposed_matrix_is_detected(ids, write_file, human_genes):
    matrix = "sample|site|TP53|MYC\n{}|x|1.5|2\n{}|y|3|4\n{}|x|5|6\n".format(*ids)
    samples = "sample|class\n{}|A\n{}|B\n{}|A\n".format(*ids)
    cohort = read_cohort(write_file(matrix), human_genes, samples=write_file(samples, "samples"))
    assert cohort.values.tolist() == [[2, 4, 6], [1.5, 3, 5]]
    assert cohort.samples.to_dict("list") == {"class": ["A", "B", "A"], "site": ["x", "y", "x"]}


@pytest.mark.parametrize("corner", ["", "gene", "Row", "entrez"])
def test_numeric_sample_names(corner, write_file, human_genes):
    matrix = write_file(f"{corner}|1|2|3\nTP53|1.5|2.5|3.5\n")
    cohort = read_cohort(
        matrix, human_genes, samples=write_file("age|id|class\n1|3|c\n2|2|b\n3|1|a\n", "s")
    )
    assert cohort.samples["class"].to_dict() == {"1": "a", "2": "b", "3": "c"}


@pytest.mark.parametrize("scale", ["log", "counts"])
def test_values_are_invariant_to_row_and_column_order(scale, write_file, human_genes):
    rng = np.random.default_rng(0)
    table = create_frame(rng.lognormal(1, 3, (120, 9)).round(6), list("abcdefghi"))
    table.index = [f"G{i % 30}" for i in range(120)]
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first = read_cohort(write_file(table.to_csv()), human_genes, values=scale)
    second = read_cohort(write_file(shuffled.to_csv()), human_genes, values=scale)
    assert first.values.tobytes() == second.values.tobytes()
    assert (
        first.values.tobytes() == read_cohort(shuffled, human_genes, values=scale).values.tobytes()
    )
    assert first.samples.index.equals(second.samples.index)


def test_missing_values_and_outlying_sample(human_genes):
    values = np.random.default_rng(0).normal(8, 1, (200, 10))
    values[:, 3] += 2
    values[0, :2] = values[1, :3] = np.nan
    cohort = read_cohort(create_frame(values, list("abcdefghij")), human_genes)
    assert (len(cohort.genes), np.isnan(cohort.values).sum()) == (199, 2)
    assert (cohort.counts["incomplete_rows"], cohort.counts["outlying_samples"]) == (1, 1)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("x,y,[Not Available],NA,,n/a", "x,y,,,,"),
        ("None,drug,,None", "None,drug,,None"),
        ("NA,EU,,NA", ",EU,,"),
        ("1,1.0,x,1", "1,1,x,1"),
        ("+,-,NA", "+,-,"),
        ("Tumour,tumour.,Tumour,TUMOUR,x", "Tumour,Tumour,Tumour,Tumour,x"),
        ("AA,Aa,aa", "AA,Aa,aa"),
        ("1.0,0.0,1", "1,0,1"),
        ("6.1E+01,61,0.00E+00", "61,61,0"),
    ],
)
def test_missing_markers_and_spellings(input_text, expected, join_labels):
    rows = {f"s{i}": label for i, label in enumerate(input_text.split(","))}
    table = "sample|class\n" + "".join(f"{key}|{label}\n" for key, label in rows.items())
    assert join_labels(list(rows), table) == expected.split(",")


def test_keep_labels(join_labels):
    assert join_labels(["a", "b"], "id|class\na|NA\nb|EU\n", keep_labels=["NA"]) == ["NA", "EU"]


def test_join_normalizes_sample_ids(join_labels):
    ids = ["X1.a", "007", "s3", "absent4"]
    assert join_labels(ids, "class|name\nx|1-a\ny|7\nz|S3\nw|other\n") == ["x", "y", "z", ""]
    assert join_labels(["a", "A"], "id|class\nA|x\na|y\n") == ["y", "x"]
    assert join_labels(["a", "b"], "class\na|x\nb|y\n") == ["x", "y"]


def test_sample_table_column_named_after_gene(join_labels):
    assert join_labels(["a", "b"], "id|G0|class\na|mutated|x\nb|wild|y\n") == ["x", "y"]


def test_cls_labels_are_positional(join_labels):
    assert join_labels(["c", "b", "a"], "3 2 1\n# x y\ny y x\n") == ["y", "y", "x"]
    assert join_labels(["c", "b", "a"], "3 2 1\n# y x\n0 0 1\n") == ["y", "y", "x"]


def test_patient_join_skips_normal_tissue(join_labels):
    ids = ["TCGA-AA-0001-01A-11R", "TCGA-AA-0001-11A", "TCGA.AA.0002.01"]
    patients = (
        "barcode|class\nbarcode|vital_status\nCDE_ID:|CDE_ID:5\n"
        "TCGA-AA-0001|Dead\nTCGA-AA-0001|Dead\nTCGA-AA-0002|Dead\nTCGA-AA-0002|Alive\n"
    )
    assert join_labels(ids, patients) == ["Dead", "", ""]
    samples = (
        "sample|class|patient\nTCGA-AA-0001-11|n|TCGA-AA-0001\nTCGA-AA-0002-01B|t|TCGA-AA-0002\n"
    )
    assert join_labels(ids, samples) == ["", "n", "t"]


def test_multiple_sample_tables(join_labels, write_file, human_genes):
    tables = (
        "#Sample|Patient\nSAMPLE_ID|PATIENT_ID\na|p\nb|p\nc|q\n",
        "PATIENT_ID|class\np|x\nq|y\n",
    )
    assert join_labels(["a", "b", "c"], *tables) == ["x", "x", "y"]
    extra = pd.DataFrame({"Stage": ["C"], "dose": [2]}, index=["GSM2"])
    samples = read_cohort(write_file(SERIES), human_genes, samples=extra, id_type="given").samples
    assert samples[["stage", "dose"]].T.to_numpy().tolist() == [list("ACBA"), ["", "2", "", ""]]


def test_series_joins_on_title(write_file, human_genes):
    counts = create_frame([[1.5, 2.5]], ["Drug_rep1", "Control_rep1"])
    assert read_cohort(counts, human_genes, samples=write_file(SERIES)).samples[
        "stage"
    ].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id|class\nx|1\ny|2\n", r"sample ids \('a', 'b'\).* has 'x', 'y'"),
        ("id|class\na|1\na|2\nb|1\n", "sample 'a' has several rows"),
        ("id|class|class\na|1|2\nb|1|2\n", "two columns named 'class'"),
        ("id,class\na,x\nc,x\nb,left, upper\n", "line 4"),
        ('id,class\na,"x\nb,y\nc,y\n', "quote"),
        ("3 2 1\n# x y\n0 0 1\n", "has 2 samples"),
        ("patient|class\na|p|x\nb|q|y\n", "one name short"),
    ],
    ids=range(7),
)
def test_invalid_sample_table_is_rejected(table, cause, join_labels):
    with pytest.raises(InputError, match=cause):
        join_labels(["a", "b"], table)


def test_text_sample_column_is_rejected(write_file, human_genes):
    matrix = write_file("gene|a|b\nTP53|1.5|high\n")
    samples = write_file("id|class\na|x\nb|y\n", "samples")
    with pytest.raises(InputError, match="sample 'b' are text"):
        read_cohort(matrix, human_genes, samples=samples)


def test_demo_cohort(human_genes):
    cohort = read_cohort(demo.EXPRESSION, human_genes, samples=demo.SAMPLES)
    assert (cohort.values.shape, cohort.values.dtype) == ((3000, 592), np.float32)
    assert (cohort.samples["cms"] != "").sum() == 484
    assert set(cohort.samples["project"]) == {"COAD", "READ", ""}


def test_family_soft_file(write_file, human_genes):
    family = write_file(
        "^DATABASE = GeoMiame\n^SERIES = GSE1\n^SAMPLE = GSM1\n!Sample_geo_accession = GSM1\n"
        + PLATFORM,
        "family.soft",
    )
    for options in ({"source": family}, {"source": write_file(SERIES), "samples": family}):
        with pytest.raises(InputError, match=r"SOFT file of GSE1.*fetch\('GSE1'\)"):
            read_cohort(genes=human_genes, **options)
    assert len(read_cohort(write_file(SERIES), human_genes, platform=family).genes) == 1


@pytest.mark.parametrize(
    ("ids", "table", "expected"),
    [
        (["c1_Aligned.out", "c10_Aligned.out"], "id|class\nc10|y\nc1|x\n", "xy"),
        (["Area c_1", "Area t_1"], "name|class|replicate\nc_1|x|1\nt_1|y|1\n", "xy"),
        (["a1", "a2"], "file|class\nraw/a1_R1.fastq.gz|x\nraw/a2_R1.fastq.gz|y\n", "xy"),
        (["a", "b"], "sample|lane|class\na|1|x\na|2|x\nb|1|y\n", "xy"),
        (["a1", "a2"], "library|class\na1_L1|x\na1_L2|x\na2_L1|y\n", "xy"),
        (["s1", "s1_relapse", "s2"], "id|class\ns1|x\ns2|y\n", ["x", "", "y"]),
        (["1", "2", "3"], "|tumor|class\n1|3|z\n2|1|x\n3|2|y\n", "xyz"),
        (["1", "2", "3"], "|tumor|class\n1|3|z\n2|1|x\n3|9|y\n", ["x", "", "z"]),
        (["1", "2", "3"], "sample|rank|class\n1|3|x\n2|1|y\n3|2|z\n", "xyz"),
        (["1", "2", "3"], "|class\n1|x\n2|y\n3|z\n", "xyz"),
    ],
    ids=range(10),
)
def test_join_column_selection(ids, table, expected, join_labels):
    assert join_labels(ids, table) == list(expected)


def test_ambiguous_join_requires_join_on(join_labels):
    ids = ["1", "2", "3"]
    table = "id|tumor|class\n1|3|z\n2|1|x\n3|2|y\n"
    with pytest.raises(InputError, match=r"'id' and 'tumor'.*`join_on`"):
        join_labels(ids, table)
    assert join_labels(ids, table, join_on="tumor") == list("xyz")
    with pytest.raises(InputError, match="join_on='absent'"):
        join_labels(["a"], "id|class\na|x\n", join_on="absent")


def test_donor_prefix_adds_patient_column(write_file, human_genes):
    matrix = create_frame([[1.5] * 3], ["D-1-liver", "D-1-lung", "D-2-liver"])
    donors = write_file("code|sex\nD-1|f\nD-2|m\n")
    samples = read_cohort(matrix, human_genes, samples=donors).samples
    assert samples.to_dict("list") == {"patient": ["D-1", "D-1", "D-2"], "sex": ["f", "f", "m"]}


def test_patient_rows_are_not_combined_by_cell(join_labels):
    ids = ["TCGA-AA-0001-01", "TCGA-AA-0002-01"]
    rows = "TCGA-AA-0001|NA|true\nTCGA-AA-0001|IV|false\nTCGA-AA-0002|I|false\nTCGA-AA-0002|II|true"
    assert join_labels(ids, f"patient|class|other\n{rows}") == ["", ""]
    assert join_labels(ids, f"patient|class|is_primary_disease\n{rows}") == ["", "II"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("case", True), ("participant", True), ("case_submitter_id", True), ("case_status", False)],
)
def test_patient_column_names(name, expected):
    assert is_patient_column(name) is expected


def test_second_id_column_resolves_remaining_rows(write_file, human_genes):
    rows = [
        "gene_id|gene_name|a|b",
        "ENSG00000141510|TP53|1.5|2",
        "ENSG00000223609|HBD|2.5|2",
        "ENSG00000999001|MYC|3.5|2",
        "ENSG00000999002|MAX|4.5|2",
    ]
    cohort = read_cohort(write_file("\n".join(rows)), human_genes)
    assert cohort.genes["id"].tolist() == ["3045", "4149", "4609", "7157"]
    assert (cohort.counts["matched_ids"], cohort.counts["unmatched_ids"]) == (4, 0)


def test_unique_suffix_of_repeated_row(write_file, human_genes):
    cohort = read_cohort(write_file("gene|a|b\nTP53|1.5|2\nTP53.1|2.5|4\n"), human_genes)
    assert (cohort.genes["id"].tolist(), cohort.values.tolist()) == (["7157"], [[2, 3]])
