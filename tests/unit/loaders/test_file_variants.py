"""A table gives the same result however it was saved, or else an error that names the cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from compression import zstd

import numpy as np
import openpyxl
import pandas as pd
import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.expression import matrices, read_cohort
from netmark_loaders.io.cells import NumberParser
from netmark_loaders.io.files import InputFile
from netmark_loaders.networks import interactions, read_network

MATRIX = "gene\tS1\tS2\tS3\nTP53\t7.125\t8.5\t-6.25\nMDM2\t5.5\t1.25\t6.0\nEGFR\t1.5\t2.25\t3.75\n"
SAMPLES = "sample\tclass\tage\nS1\ttumeur bénigne\t61.5\nS2\tnormal\t70\nS3\tnormal\t55\n"
EDGES = "gene_a\tgene_b\tscore\nTP53\tMDM2\t0.9\nEGFR\tTP53\t0.75\nEGFR\tMYC\t0.5\n"


def create_zip(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def create_workbook(text):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame({"Read me": ["Exported by hand"]}).to_excel(book, index=False)
        table = pd.read_csv(io.StringIO(text), sep="\t")
        table.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def transform_rows(change):
    return lambda text: "".join("\t".join(change(s.split("\t"))) + "\n" for s in text.splitlines())


def format_as_r_table(text):
    header, *rows = transform_rows(lambda row: [f'"{cell}"' for cell in row])(text).splitlines()
    return "\n".join([header, *(f'"{i + 1}"\t{row}' for i, row in enumerate(rows))]).replace(
        "\t", " "
    )


VARIANTS = {
    "commas": lambda text: text.replace("\t", ","),
    "semicolons and decimal commas": lambda text: text.replace("\t", ";").replace(".", ","),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "NUL padding": lambda text: text.replace("\t", ",").replace("TP53,", "TP53\0,"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Supplementary table 1\n\n" + text,
    "title with a comma": lambda text: "Table 1, 2024\n" + text.replace("\t", ","),
    "padded title": lambda text: "Table 1\t\t\n\t\t\n" + text,
    "export details": lambda text: "Exported:\t2024-01-05\n# by a program\n" + text,
    "header as a comment": lambda text: "# simulated\n#" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n\t\t\n"),
    "stray spaces": transform_rows(lambda row: [f" {cell}\u00a0" for cell in row]),
    "quotes": transform_rows(lambda row: [f'"{cell}"' for cell in row]),
    "trailing separator": transform_rows(lambda row: [*row, ""]),
    "columns reversed": transform_rows(reversed),
    "lower-case genes": lambda text: re.sub("TP53|MDM2|EGFR", lambda m: m[0].lower(), text),
    "typographic minus": lambda text: text.replace("-6", "\u22126"),
    "full-width digits": lambda text: text.replace("5", "\uff15"),
    "R's write.table": format_as_r_table,
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: create_zip(table=text),
    "xlsx": create_workbook,
}


@pytest.mark.parametrize("save", VARIANTS.values(), ids=VARIANTS)
def test_variant_equals_clean_file(save, write_file, human_genes, list_pairs):
    samples = write_file(save(SAMPLES), "samples")
    cohort = read_cohort(write_file(save(MATRIX), "matrix"), human_genes, samples=samples)
    assert cohort.genes["symbol"].tolist() == ["EGFR", "MDM2", "TP53"]
    assert cohort.values.tolist() == [[1.5, 2.25, 3.75], [5.5, 1.25, 6.0], [7.125, 8.5, -6.25]]
    assert cohort.samples["class"].to_dict() == {
        "S1": "tumeur bénigne",
        "S2": "normal",
        "S3": "normal",
    }
    assert cohort.samples["age"].tolist() == ["61.5", "70", "55"]
    network = read_network(write_file(save(EDGES), "edges"), human_genes)
    assert list_pairs(network) == {"MDM2-TP53", "EGFR-TP53", "EGFR-MYC"}
    assert network.edges["score"].tolist() == [0.5, 0.75, 0.9]


@pytest.mark.parametrize("tail", ["", "\t"])
def test_header_without_row_name_column(tail, write_file, human_genes):
    matrix = write_file(f"S1|S2{tail}\nTP53|1.5|2.5\nMDM2|3.5|4.5\n")
    samples = write_file(f"site|class{tail}\nS1|p|x\nS2|q|y\n", "samples")
    cohort = read_cohort(matrix, human_genes, samples=samples)
    assert cohort.values.tolist() == [[3.5, 4.5], [1.5, 2.5]]
    assert cohort.samples.to_dict("list") == {"class": ["x", "y"], "site": ["p", "q"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'# a remark\n""\n', "no table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data file"),
        (b"<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
        (gzip.compress(MATRIX.encode())[:-12], "truncated"),
        (create_zip(a=MATRIX)[:-30], "truncated"),
        (create_zip(a=MATRIX, b=MATRIX), "contains 'a', 'b'"),
        ("gene|S1|S2\n", "no rows"),
        ("TP53|1.5|2.5\nMDM2|3.5|4.5\n", "no header"),
        ("gene|S1|S1\nTP53|1.5|2.5\n", "repeats the sample name 'S1'"),
        ("gene|S1||S3\nTP53|1.5|2.5|3.5\n", "has no name"),
        ("gene|S1|S2\nTP53|1.5|2.5\nMDM2|3.5|high\n", r"line 3 \(MDM2\), column 'S2', 'high'"),
        ("gene|S1|S2\nTP53|1.5|2.5\nEGFR|1.5|2.5\nMDM2|3.5", "line 4 has 2 cells"),
        ("gene|S1|S2\nTP53|1.5|2.5\nEGFR|1.5|2.5\nMDM2|3|5|1.5\n", "line 4 has 4 cells"),
        ("gene|S1|S2\nTP53|1.5|2.5\nEGFR|1.5|2.5\nMDM2,3.5,1.5\n", "line 4 has 1 cells"),
        ("gene|S1|S2\nTP53|1,500|2,250\n", "decimals or thousands"),
        ("gene;S1;S2\nTP53;1.500;250\n", "decimals or thousands"),
        ("gene|S1|S2\nTP53|1,5|2.25\n", "decimal comma"),
        ("S1|S2\n1.5|2.5\n3.5|4.5\n", "instead of ids"),
        (
            SAMPLES.replace("\t61.5", "\tx").replace("\t70", "\ty").replace("\t55", "\tz"),
            "no numeric column",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_invalid_file_is_rejected(content, cause, write_file, human_genes):
    with pytest.raises(InputError, match=cause):
        read_cohort(write_file(content, "data.zip"), human_genes)


def test_missing_file_and_directory(tmp_path, human_genes):
    with pytest.raises(InputError, match="no file"):
        read_network(tmp_path / "absent.tsv", human_genes)
    with pytest.raises(InputError, match="is a directory"):
        read_network(tmp_path, human_genes)


def test_gzip_truncated_after_head(write_file, human_genes):
    rows = "".join(f"G{i}\tG{i + 1}\n" for i in range(150_000))
    with pytest.raises(InputError, match="truncated"):
        read_network(write_file(gzip.compress(rows.encode(), 1)[:-1000]), human_genes)


def test_unambiguous_thousands_separators(write_file, human_genes):
    cohort = read_cohort(
        write_file("gene|S1|S2\nTP53|1,023|1,048,575\n"), human_genes, values="linear"
    )
    assert cohort.values.tolist() == [[10, 20]]


def test_archive_member_selection(write_file, human_genes, list_pairs):
    path = write_file(create_zip(first="A\tB\n", second="C\tD\n"), "both.zip")
    assert list_pairs(read_network(f"{path}#second", human_genes)) == {"C-D"}


def test_merged_worksheet_cells(tmp_path, write_file, human_genes):
    book = openpyxl.Workbook()
    for row in [("sample", "class"), ("S1", "x"), ("S2", None), ("S3", "y")]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "samples.xlsx")
    cohort = read_cohort(write_file(MATRIX), human_genes, samples=tmp_path / "samples.xlsx")
    assert cohort.samples["class"].tolist() == ["x", "x", "y"]


def test_sample_column_with_empty_head(write_file, human_genes):
    rows = [f"G{i}|1.5|2.5|3.5|4.5|{'' if i < 5000 else 5.5}" for i in range(5001)]
    cohort = read_cohort(write_file("\n".join(["gene|a|b|c|d|e", *rows])), human_genes)
    assert cohort.values.shape == (5001, 5)
    assert np.nansum(cohort.values[:, 4]) == 5.5


def test_oversized_file_is_rejected_from_its_prefix(write_file, human_genes):
    piece = gzip.compress(b"A\tB\n" * 2**22)
    path = write_file(piece * 400 + b"never reached")
    with pytest.raises(InputError, match="limit is 4 GiB"):
        read_network(path, human_genes)


@pytest.mark.parametrize("pack", [bytes, lambda data: create_zip(table=data)])
def test_size_limit_counts_uncompressed_bytes(pack, write_file):
    with pytest.raises(InputError, match="limit"):
        InputFile(write_file(pack(b"A\tB\n" * 1000)), max_bytes=3999).leading_text  # noqa: B018


def test_value_row_and_line_limits(monkeypatch, write_file, human_genes):
    monkeypatch.setattr(matrices, "MAX_VALUE_COUNT", 8)
    monkeypatch.setattr(interactions, "MAX_ROW_COUNT", 2)
    with pytest.raises(InputError, match="limit of 8 values"):
        read_cohort(write_file(MATRIX), human_genes)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_network(write_file(EDGES), human_genes)
    with pytest.raises(InputError, match="16 MiB for a line"):
        read_network(write_file(gzip.compress(b"A" * 2**25, 1)), human_genes)


def test_oversized_matrix_is_rejected_before_parsing(monkeypatch, write_file, human_genes):
    monkeypatch.setattr(matrices, "MAX_VALUE_COUNT", 100_000)
    monkeypatch.delattr(NumberParser, "parse_rows")
    content = gzip.compress(b"gene\ta\tb\n" + b"TP53\t1.5\t2.5\n" * 50_010)
    with pytest.raises(InputError, match="limit of 100,000 values"):
        read_cohort(write_file(content), human_genes)


def test_mixed_encodings_in_unused_column(write_file, human_genes):
    content = b"gene\ttitle\ta\nTP53\t5 \xb5g\t1.5\nMYC\t" + "\u201cx\u201d\t2.5\n".encode()
    assert read_cohort(write_file(content), human_genes).values.tolist() == [[2.5], [1.5]]


def test_compression_is_detected_by_content(write_file, human_genes):
    assert len(read_network(write_file(EDGES, "edges.tsv.gz"), human_genes).edges) == 3


def test_header_row_overrides_detection(write_file, human_genes, list_pairs):
    matrix = write_file("gene|tumor|normal\nsite|s1|s2\nTP53|1.5|2.5\n")
    assert read_cohort(matrix, human_genes, header_row=2).samples.index.tolist() == ["s1", "s2"]
    edges = write_file("MYC|MAX\nTP53|MDM2\n")
    assert list_pairs(read_network(edges, human_genes, header_row=1)) == {"MDM2-TP53"}
    edges = write_file("from|to\nTP53|MDM2\n")
    assert len(read_network(edges, human_genes, header_row=0).edges) == 2
    with pytest.raises(InputError, match="`header_row` must be"):
        read_network(edges, human_genes, header_row=9)
