"""A random table, written in a random ordinary layout, is read back with the same content."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from netmark_loaders.expression import read_cohort
from netmark_loaders.identifiers import load_human_genes
from netmark_loaders.networks import read_network

SEEDED = settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from("\t,;"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "title": st.sampled_from(["", "# exported\n", "Supplementary table 2\n\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "is_compressed": st.booleans(),
    }
)


def encode_table(table, dialect, has_header=True):
    text = io.StringIO(newline=dialect["line_end"])
    text.write(dialect["title"])
    table.to_csv(
        text,
        sep=dialect["separator"],
        decimal="," if dialect["separator"] == ";" else ".",
        quoting=dialect["quoting"],
        lineterminator="\n",
        header=has_header,
        index=False,
    )
    data = text.getvalue().encode(dialect["encoding"])
    return gzip.compress(data) if dialect["is_compressed"] else data


@SEEDED
@given(
    seed=st.integers(0, 2**16),
    layout=st.sampled_from(["matrix", "transposed", "long", "annotated"]),
    suffix=st.sampled_from(["", "_Aligned.out", ".CEL"]),
    matrix_dialect=DIALECTS,
    sample_dialect=DIALECTS,
)
def test_cohort_round_trip(
    seed, layout, suffix, matrix_dialect, sample_dialect, symbols, write_file
):
    rng = np.random.default_rng(seed)
    gene_ids = rng.choice(symbols, rng.integers(12, 40), replace=False)
    sample_ids = [f"p{index}" for index in rng.permutation(rng.integers(4, 12))]
    values = rng.uniform(3, 12, (len(gene_ids), 1)) + rng.normal(
        size=(len(gene_ids), len(sample_ids))
    )
    matrix = pd.DataFrame(values.round(3), pd.Index(gene_ids, name="gene"), sample_ids)
    matrix = matrix.add_suffix(suffix)
    labels = pd.DataFrame({"id": sample_ids, "class": rng.choice(["bénin", "x"], len(sample_ids))})
    table = {
        "matrix": matrix.reset_index(),
        "transposed": matrix.T.reset_index(names="sample"),
        "long": matrix.reset_index().melt("gene", var_name="sample"),
        "annotated": matrix.assign(Length=900, note="a, b", Mean=matrix.mean(axis=1)).reset_index(),
    }[layout]

    cohort = read_cohort(
        write_file(encode_table(table, matrix_dialect), "matrix"),
        load_human_genes(),
        samples=write_file(encode_table(labels.sample(frac=1, random_state=0), sample_dialect)),
    )
    actual = pd.DataFrame(cohort.values, cohort.genes["symbol"], cohort.samples.index)
    assert actual.shape == matrix.shape
    np.testing.assert_array_equal(actual.loc[matrix.index, matrix.columns], matrix.astype("f4"))
    assert cohort.samples["class"][matrix.columns].tolist() == labels["class"].tolist()


@SEEDED
@given(
    seed=st.integers(0, 2**16),
    columns=st.permutations(["gene_a", "gene_b", "score", "type", "database"]),
    has_header=st.booleans(),
    dialect=DIALECTS,
)
def test_network_round_trip(seed, columns, has_header, dialect, symbols, write_file, list_pairs):
    rng = np.random.default_rng(seed)
    ends = rng.choice(symbols, (rng.integers(5, 30), 2), replace=False)
    scores = rng.uniform(0.01, 0.99, len(ends)).round(2)
    table = pd.DataFrame(ends, columns=["gene_a", "gene_b"])
    table = table.assign(score=scores, type="physical", database="IntAct")[columns]

    network = read_network(write_file(encode_table(table, dialect, has_header)), load_human_genes())
    assert list_pairs(network) == {"-".join(sorted(pair)) for pair in ends}
    assert sorted(network.edges["score"]) == sorted(scores)
