"""Result objects, verdicts and tab-separated exports."""

import json
import pickle

import pytest

from netmark.report import tables
from netmark.report.verdicts import PAPER_PROTOCOL_WARNING, describe_accuracy
from netmark.results import Deletion, Evaluation, Result, Run

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def run():
    subnetworks = [{"rank": rank, "symbols": [MARKUP]} for rank in range(1, 501)]
    return Run(run=MARKUP, method="signed", subnetworks=subnetworks)


def test_keys_are_attributes(run):
    assert run.method == run["method"] == "signed"
    assert run.report is None
    with pytest.raises(AttributeError):
        _ = run.unknown


def test_table_has_main_rows(run):
    assert run.table["rank"].tolist() == list(range(1, 501))


def test_table_of_flat_result_has_one_row():
    fields = {"deleted": "run", "kind": "Run"}
    assert Deletion(**fields).table.to_dict("records") == [fields]


def test_repr_omits_rows(run):
    assert repr(run) == f"Run(run={MARKUP!r}, method='signed')"


def test_notebook_view_is_escaped_and_truncated(run):
    view = run._repr_html_()
    assert "<script>" not in view
    assert 1 < view.count("<tr") < 15


def test_result_survives_pickle_and_json(run):
    restored = pickle.loads(pickle.dumps(run))
    assert type(restored) is Run
    assert restored == run == json.loads(json.dumps(run))


@pytest.mark.parametrize("result_class", Result.__subclasses__())
def test_result_fields_do_not_shadow_dict_methods(result_class):
    fields = {name for name, value in vars(result_class).items() if isinstance(value, property)}
    assert fields.isdisjoint(dir(dict))


def create_evaluation(auc_interval, difference_interval, protocol="frozen"):
    return Evaluation(
        protocol=protocol,
        auc=sum(auc_interval) / 2,
        auc_interval=auc_interval,
        chance={"auc": 0.5},
        baselines={"ridge": {"auc": 0.7, "difference_interval": difference_interval}},
    )


@pytest.mark.parametrize(
    ("auc_interval", "difference_interval", "expected"),
    [
        ([0.49, 0.84], [0.01, 0.2], ["inconclusive", "better than"]),
        ([0.51, 0.84], [-0.1, 0.2], ["beat chance", "inconclusive"]),
        ([0.2, 0.49], [-0.3, -0.1], ["worse than", "worse than"]),
    ],
)
def test_verdict_follows_intervals(auc_interval, difference_interval, expected):
    verdict = describe_accuracy(create_evaluation(auc_interval, difference_interval))
    for sentence, phrase in zip(verdict.split(". "), expected, strict=True):
        assert phrase in sentence
        assert ("inconclusive" in sentence) == (phrase == "inconclusive")


def test_paper_protocol_verdict_uses_nested_metrics():
    evaluation = create_evaluation([0.9, 1], [0.1, 0.2], "paper")
    evaluation["paper"] = {"auc": 0.95, "auc_interval": [0.9, 1]}
    evaluation["nested"] = {"auc": 0.55, "auc_interval": [0.4, 0.7]}
    verdict = describe_accuracy(evaluation)
    assert "inconclusive" in verdict
    assert "0.950" not in verdict
    assert PAPER_PROTOCOL_WARNING in verdict


def test_gmt_escapes_separators_and_formulas():
    symbols = ["a\tb", "c\r\nd", "\t=1", '"=1"', "@x", "-1+1", "HLA-A"]
    subnetwork = {"rank": 1, "target": "x\ny", "direction": None, "score": 1.0, "symbols": symbols}
    [line] = tables.format_gmt("run", [subnetwork]).decode().splitlines()
    assert line.split("\t")[2:] == ["a b", "c  d", "' =1", '\'"=1"', "'@x", "'-1+1", "HLA-A"]
