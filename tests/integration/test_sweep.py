"""Sweeps, beside the separate commands that they stand for."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from netmark import ConflictError, DataError, NotFoundError, OptionError
from tests.support.records import list_record_names
from tests.support.studies import create_study

OPTIONS = {"method": "greedy", "top": 5, "jobs": 1}


@pytest.fixture(scope="module")
def sweep(store, simulated_inputs):
    vary = ["max_size=1,4", "features=1,5"]
    return store.sweep(**simulated_inputs, **OPTIONS, vary=vary, folds=3, name="grid")


def test_rows_equal_separate_commands(store, simulated_inputs, sweep, unique_name):
    store.discover(**simulated_inputs, **OPTIONS, max_size=4, permutations=0, name=unique_name)
    expected = store.evaluate(unique_name, features=1, folds=3)
    row = sweep.runs[2]
    assert row["options"] == {"max_size": 4, "features": 1}
    assert store.show(row["run"]).subnetworks == store.show(unique_name).subnetworks
    for key in ("auc", "auc_interval", "per_class"):
        assert row[key] == expected[key]
    assert len({row["run"] for row in sweep.runs}) == 2
    assert len({row["baselines"]["ridge"]["auc"] for row in sweep.runs}) == 1


def test_differences_equal_paired_intervals_of_evaluate(store, simulated_inputs, unique_name):
    store.rewire("sim-net", unique_name)
    vary = {"network": [unique_name, "sim-net"]}
    reference, row = store.sweep("sim", "kind", **OPTIONS, vary=vary, folds=3).runs
    expected = store.evaluate(row["run"], control=unique_name, folds=3).baselines["rewired"]
    assert "difference" not in reference
    assert row["difference"] == pytest.approx(row["auc"] - reference["auc"])
    assert row["difference_interval"] == pytest.approx(expected["difference_interval"])
    assert np.ptp(row["difference_interval"]) > 0


def test_repeated_sweep_computes_nothing(store, simulated_inputs, sweep, monkeypatch):
    monkeypatch.delattr("netmark.workflows.sweep.discover_subnetworks")
    monkeypatch.delattr("netmark.workflows.sweep.evaluate_with_predictions")
    vary = {"max_size": [1, 4], "features": [1, 5]}
    assert store.sweep(**simulated_inputs, **OPTIONS, vary=vary, folds=3, name="grid") == sweep


def test_rows_are_paired_only_on_same_samples(store, simulated_inputs, unique_name):
    vary = ["protocol=nested,frozen", "max_size=1,4"]
    rows = store.sweep(**simulated_inputs, **OPTIONS, vary=vary, on="sim-2", folds=3).runs
    assert [row["reference"] for row in rows] == [1, 1, 3, 3]
    assert rows[3]["auc"] == store.evaluate(rows[3]["run"], on="sim-2").auc
    store.discover(
        "sim-2", "kind", "sim-net", **OPTIONS, max_size=4, name=unique_name, permutations=0
    )
    expected = store.compare(rows[3]["run"], unique_name, permutations=1)
    assert rows[3]["jaccard"] == expected.jaccard
    assert rows[3]["mean_t_other"] == expected.runs[0]["mean_t_other"]


@pytest.mark.parametrize(
    ("outcome", "metric"),
    [({"survival": "years,dead"}, "c_index"), ({"trait": "size"}, "correlation")],
)
def test_other_outcomes(store, simulated_inputs, unique_name, outcome, metric):
    expression, samples = create_study()
    store.load_cohort(expression, unique_name, samples=samples)
    options = {"network": "sim-net", "vary": "method=active,signed", "folds": 3, **outcome}
    reference, row = store.sweep(unique_name, **options).runs
    assert row["difference"] == pytest.approx(row[metric] - reference[metric])


def test_row_without_model_has_error(cli, simulated_inputs):
    command = "sweep --cohort sim --label kind --network sim-net --method cobalt --top 3 --folds 2"
    arguments = (*command.split(), "--vary=alpha=50,1")
    text = cli.get_text(*arguments, "--format=tsv")
    table = pd.read_csv(io.StringIO(text), sep="\t")
    assert list(table)[:3] == ["row", "alpha", "run"]
    assert table["error"].notna().tolist() == table["auc"].isna().tolist() == [True, False]
    assert table["auc_low"][1] <= table["auc"][1] <= table["auc_high"][1]
    assert "itself a selection" in cli.get_text(*arguments)


@pytest.mark.parametrize(
    ("options", "error_class"),
    [
        ({"vary": "control=none,absent"}, NotFoundError),
        ({"vary": "where=none,kind=a"}, DataError),
        ({"vary": "on=sim-2,sim"}, DataError),
        ({"vary": "on_label=kind,absent", "on": "sim-2"}, OptionError),
        ({"vary": "top=1,2", "report": "notes.html"}, ConflictError),
    ],
)
def test_last_combination_is_checked_before_work(store, simulated_inputs, options, error_class):
    Path("notes.html").write_text("A file of the user.")
    expected_names = list_record_names(store)
    with pytest.raises(error_class):
        store.sweep(**simulated_inputs, **options, name="refused")
    assert list_record_names(store) == expected_names
