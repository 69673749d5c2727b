"""The options that override the readers' guesses, and the handling of shifted samples."""

import numpy as np
import pytest

from netmark.errors import DataError
from tests.support import simulated


def load_shifted_cohort(store, name, seed, offsets):
    expression, samples = simulated.create_cohort(seed, prefix=name)
    store.load_cohort(expression + offsets, name, samples=samples)
    return name


def test_sample_shift_applies_to_all_commands(store, simulated_inputs, unique_name):
    offsets = np.tile([0, 2], 30)
    training = load_shifted_cohort(store, f"{unique_name}-a", 0, offsets)
    plain = load_shifted_cohort(store, f"{unique_name}-b", 1, 0)
    reversed_shift = load_shifted_cohort(store, f"{unique_name}-c", 1, -offsets)
    inputs = (training, "kind", simulated_inputs["network"])
    with pytest.raises(DataError, match="sample_shift='center'"):
        store.discover(*inputs)
    assert store.discover(*inputs, sample_shift="keep", permutations=0)["sample_shift"] == "keep"

    run = store.discover(*inputs, sample_shift="center", permutations=0).run
    unshifted = store.discover(**simulated_inputs, sample_shift="center", permutations=0).run
    np.testing.assert_allclose(store.activity(run), store.activity(unshifted), atol=1e-3)
    auc = store.evaluate(run, on=reversed_shift).auc
    assert auc == pytest.approx(store.evaluate(run, on=plain).auc, abs=0.01)
    assert auc > 0.75
    for scale in ("training", "cohort"):
        actual = store.predict(run, reversed_shift, scale).table["class"].tolist()
        assert actual == store.predict(run, plain, scale).table["class"].tolist()
        assert (np.array(actual) == np.tile(["a", "b"], 30)).mean() > 0.65


def test_read_options_and_counts(cli, store, tmp_path, unique_name):
    path = tmp_path / "matrix.tsv"
    path.write_text("gene\tx\ty\tz\nsite\ts1\ts2\tother\nTP53\t1.5\t2\t3\nMYC\t-1\t4\t5\n")
    options = "--format matrix --header-row 2 --sample-columns s? --missing-value -1"
    cohort = cli.get_json("load", "cohort", path, "--name", unique_name, *options.split())
    assert (cohort["genes"], cohort["samples"]) == (1, 2)
    expected = {"rows": 2, "non_sample_columns": 1, "incomplete_rows": 1, "matched_ids": 2}
    assert expected.items() <= cohort["counts"].items()
    assert store.show(unique_name).counts == cohort["counts"]


def test_run_prefixes_network_options(cli, tmp_path):
    expression, samples, edges = simulated.write_inputs(tmp_path)
    command = ["run", expression, edges, "--samples", samples, "--label", "kind"]
    assert "--network-header-row" in cli.get_error(*command, "--network-format", "biogrid")
    assert "--join-on" in cli.get_error(*command, "--join-on", "absent")


def test_disjoint_inputs_are_quoted_as_written(store, simulated_inputs, unique_name):
    expression, samples = simulated.create_cohort()
    expression = expression[:2].set_axis(["tp53", "ENSG00000135679.12"])
    store.load_cohort(expression, unique_name, samples=samples)
    with pytest.raises(DataError, match=r"'ENSG00000135679\.12', 'tp53'"):
        store.discover(unique_name, "kind", simulated_inputs["network"])
