"""The selection of the columns that are samples, and tables that are not matrices."""

import numpy as np
import pandas as pd
import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort

SAMPLE_IDS = ["c1", "c2", "c3", "t1", "t2", "t3"]
SAMPLE_TABLE = pd.DataFrame({"sample": SAMPLE_IDS, "class": list("aaabbb")})


@pytest.fixture
def matrix(symbols):
    rng = np.random.default_rng(0)
    values = 2 ** (rng.uniform(3, 12, (120, 1)) + rng.normal(0, 0.5, (120, 6)))
    return pd.DataFrame(values.round(2), pd.Index(symbols[:120], name="gene"), SAMPLE_IDS)


@pytest.fixture
def read_table(write_file, human_genes):
    def read_table(table, **options):
        return read_cohort(write_file(table.to_csv().encode()), human_genes, **options)

    return read_table


@pytest.mark.parametrize("samples", [None, SAMPLE_TABLE], ids=["alone", "with sample table"])
@pytest.mark.parametrize(
    "name", ["Total", "baseMean", "gc_content", "N.Sequences", "adj.P.Val", "Mol. weight [kDa]"]
)
def test_statistic_is_dropped_by_name(name, samples, matrix, read_table):
    cohort = read_table(matrix.assign(**{name: matrix["c1"].to_numpy()[::-1]}), samples=samples)
    assert cohort.samples.index.tolist() == SAMPLE_IDS
    assert cohort.counts["non_sample_columns"] == 1


@pytest.mark.parametrize("aggregate", ["sum", "mean"])
def test_aggregate_is_dropped_by_content(aggregate, matrix, read_table):
    table = matrix.assign(x1=matrix.agg(aggregate, axis=1).round(2))
    assert read_table(table).samples.index.tolist() == SAMPLE_IDS


@pytest.mark.parametrize("scale", [1, 400, 1e7])
def test_unrelated_column_is_rejected_or_dropped(scale, matrix, read_table):
    table = matrix.assign(x1=np.random.default_rng(1).random(len(matrix)) * scale)
    with pytest.raises(InputError, match="'x1' are unlike"):
        read_table(table)
    assert read_table(table, samples=SAMPLE_TABLE).samples.index.tolist() == SAMPLE_IDS
    assert read_table(table, sample_columns="c*,T?").samples.index.tolist() == SAMPLE_IDS
    assert len(read_table(table, sample_columns="*", values="linear").samples) == 7


def test_unlisted_sample_is_kept_without_label(matrix, read_table):
    assert read_table(matrix, samples=SAMPLE_TABLE[:5]).samples["class"].tolist() == [*"aaabb", ""]


@pytest.mark.parametrize(
    "names",
    [
        list("ABCDEF"),
        list("NOPQRS"),
        ["CB_1", "CB_2", "CB_3", "FC_1", "FC_2", "FC_3"],
        [f"total_{index}" for index in range(3)] + ["x1", "x2", "x3"],
    ],
)
def test_sample_names_resembling_statistics(names, matrix, read_table):
    assert read_table(matrix.set_axis(names, axis=1)).samples.index.tolist() == names


@pytest.mark.parametrize(
    ("preferred", "other"),
    [
        ("LFQ intensity {}", "Intensity {}"),
        ("{}_count", "{}_FPKM"),
        ("{}.AVG_Signal", "{}.Avg_NBEADS"),
    ],
)
def test_one_measure_per_sample_is_kept(preferred, other, matrix, read_table):
    table = pd.concat(
        [(3 * matrix).rename(columns=other.format), matrix.rename(columns=preferred.format)], axis=1
    )
    cohort = read_table(table.assign(Peptides="9;4"), samples=SAMPLE_TABLE)
    assert cohort.values.tolist() == read_table(matrix).values.tolist()
    assert cohort.samples["class"].tolist() == list("aaabbb")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("logFC AveExpr t P.Value adj.P.Val B", "differential-expression"),
        ("baseMean log2FoldChange lfcSE stat pvalue padj", "differential-expression"),
        ("p_val avg_log2FC pct.1 pct.2 p_val_adj", "differential-expression"),
        ("Length EffectiveLength TPM NumReads", "one sample"),
        ("length expected_count TPM FPKM", "one sample"),
        ("unstranded stranded_first stranded_second tpm_unstranded fpkm_unstranded", "one sample"),
    ],
)
def test_non_matrix_is_rejected(names, cause, matrix, read_table):
    table = matrix.iloc[:, : len(names.split())].set_axis(names.split(), axis=1)
    with pytest.raises(InputError, match=cause):
        read_table(table)


def test_long_format_is_pivoted(matrix, read_table):
    rows = matrix.melt(var_name="run", value_name="tpm", ignore_index=False)
    rows["class"] = rows["run"].str[0]
    cohort = read_table(rows)
    assert cohort.values.tolist() == read_table(matrix).values.tolist()
    assert cohort.samples["class"].tolist() == list("cccttt")
    with pytest.raises(InputError, match=r"long format.*`sample_columns`"):
        read_table(rows.assign(other=rows["tpm"] + 1))
    with pytest.raises(InputError, match="several rows"):
        read_table(pd.concat([rows, rows[:1]]))


def test_format_overrides_orientation(matrix, read_table):
    unknown = matrix.set_axis([f"SIM{index}" for index in range(len(matrix))])
    cohort = read_table(unknown.T, format="transposed")
    assert cohort.values.tolist() == read_table(unknown).values.tolist()


def test_numeric_label_in_transposed_table(matrix, read_table):
    log_values = np.log2(matrix).round(3)
    cohort = read_table(log_values.T.assign(age=[61, 70, 55.5, 48, 66, np.nan]))
    assert cohort.values.tolist() == read_table(log_values).values.tolist()
    assert cohort.samples["age"].tolist() == ["61", "70", "55.5", "48", "66", ""]
