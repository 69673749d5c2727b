"""Tables of gene scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers import load_human_genes
from netmark_loaders.scores import read_scores

SYMBOLS = ["TP53", "EGFR", "MYC", "KRAS", "PTEN"]
Z = np.array([6.0, -3.0, 1.0, -0.1, 0.7])
P = 2 * stats.norm.sf(abs(Z))
Q = stats.false_discovery_control(P)


@pytest.fixture(scope="module")
def genes():
    return load_human_genes()


def get_z_scores(scores, symbols=SYMBOLS):
    return pd.Series(scores.z_scores, scores.genes["symbol"])[symbols].to_numpy()


def read_text(text, genes, tmp_path, **options):
    (tmp_path / "scores.txt").write_text(text)
    return read_scores(tmp_path / "scores.txt", genes, **options)


@pytest.mark.parametrize(
    "columns",
    [
        {"logFC": Z / 4, "AveExpr": 8, "t": 2 * Z, "P.Value": P, "adj.P.Val": Q, "B": 1},
        {"baseMean": 9, "log2FoldChange": Z, "lfcSE": 1, "stat": Z, "pvalue": P, "padj": Q},
        {"logFC": Z / 4, "logCPM": 5, "F": Z**2, "PValue": P, "FDR": Q},
        {"p_val": P, "avg_log2FC": Z / 4, "pct.1": 0.5, "p_val_adj": Q},
        {"logFC": Z / 4, "FDR": Q},
        {"stat": Z},
    ],
    ids=["limma", "DESeq2", "edgeR", "Seurat", "adjusted", "statistic"],
)
@pytest.mark.parametrize("options", [{"sep": "\t", "index_label": False}, {"sep": ","}])
def test_result_tables_give_z_scores(genes, tmp_path, columns, options):
    scores = read_text(pd.DataFrame(columns, SYMBOLS).to_csv(**options), genes, tmp_path)
    assert (scores.is_signed, scores.is_complete) == (True, True)
    np.testing.assert_allclose(get_z_scores(scores), Z)


def test_ranked_list_without_a_header(genes, tmp_path):
    text = pd.Series(Z, SYMBOLS).to_csv(sep="\t", header=False)
    np.testing.assert_allclose(get_z_scores(read_text(text, genes, tmp_path)), Z)


def test_fold_changes_are_standardized(genes):
    scores = read_scores(pd.DataFrame({"gene": SYMBOLS, "log2FC": Z / 10}), genes)
    np.testing.assert_allclose(get_z_scores(scores), Z * stats.norm.ppf(0.75))


def test_p_values_alone_are_unsigned(genes):
    scores = read_scores(pd.DataFrame({"gene": SYMBOLS, "P": [0, 0.025, 0.5, 0.9, 1]}), genes)
    assert (scores.is_signed, scores.is_complete) == (False, True)
    np.testing.assert_allclose(get_z_scores(scores), [37.05, 1.96, 0, 0, 0], atol=0.01)


@pytest.mark.parametrize("header", ["", "gene\n"])
def test_gene_list(genes, tmp_path, header):
    scores = read_text(header + "\n".join(SYMBOLS), genes, tmp_path)
    assert (scores.is_signed, scores.is_complete) == (False, False)
    assert sorted(scores.genes["symbol"]) == sorted(SYMBOLS)


@pytest.mark.parametrize(
    "columns", [{"logFC": [2, -1.5], "padj": [1e-4, 0.01]}, {"logFC": [2, -1]}]
)
def test_table_of_significant_genes_is_incomplete(genes, columns):
    scores = read_scores(pd.DataFrame({"gene": SYMBOLS[:2], **columns}), genes)
    assert (scores.is_signed, scores.is_complete) == (True, False)
    assert np.sign(get_z_scores(scores, SYMBOLS[:2])).tolist() == [1, -1]


def test_missing_values_are_dropped_and_repeats_averaged(genes, tmp_path):
    text = "gene;t\nTP53;2,5\nTP53;3,5\nEGFR;NA\nMYC;-1,0\nKRAS;0,1\n"
    scores = read_text(text, genes, tmp_path)
    assert sorted(scores.genes["symbol"]) == ["KRAS", "MYC", "TP53"]
    assert get_z_scores(scores, ["TP53", "MYC"]).tolist() == [3, -1]


def test_several_comparisons_need_columns(genes):
    table = pd.DataFrame(
        {"gene": SYMBOLS, "logFC_a": Z, "pvalue_a": P, "logFC_b": -Z, "pvalue_b": P}
    )
    for columns in (None, "gene,pvalue_b"):
        with pytest.raises(InputError, match="`columns="):
            read_scores(table, genes, columns=columns)
    scores = read_scores(table, genes, columns="gene,pvalue_b,logFC_b")
    np.testing.assert_allclose(get_z_scores(scores), -Z)
    np.testing.assert_allclose(get_z_scores(read_scores(table, genes, columns="1,3,2")), Z)


@pytest.mark.parametrize(
    ("columns", "requested", "pattern"),
    [
        ({"S1": Z, "S2": Z, "S3": Z}, None, "`label`"),
        ({"pvalue": -np.log10(P)}, None, "untransformed"),
        ({"t": [1, 2, "high", 4, 5]}, None, "'high'"),
        ({"t": Z}, "gene,score", "'score'"),
        ({"t": Z}, "gene", "GENE,STATISTIC"),
    ],
)
def test_invalid_tables_are_refused(genes, columns, requested, pattern):
    with pytest.raises(InputError, match=pattern):
        read_scores(pd.DataFrame({"gene": SYMBOLS, **columns}), genes, columns=requested)


@pytest.mark.parametrize(
    ("name", "symbol", "is_signed", "is_complete"),
    [("EMP_tnfa", "TNFAIP3", False, True), ("pathfindR_GSE15573", "S100A8", True, False)],
)
def test_published_tables(genes, data_directory, name, symbol, is_signed, is_complete):
    scores = read_scores(data_directory / f"data/scores/{name}.tsv.gz", genes)
    assert (scores.is_signed, scores.is_complete) == (is_signed, is_complete)
    assert get_z_scores(scores, [symbol]) > 2
