"""Survival, traits, covariates, several cohorts and replication, through the store."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from netmark import ConflictError, DataError, OptionError
from tests.support import simulated
from tests.support.studies import create_study

SURVIVAL = frozendict(network="sim-net", survival="years,dead", permutations=19)
TRAINING = ["study-a", "study-b"]


@pytest.fixture(scope="module", autouse=True)
def studies(store, simulated_inputs):
    """Four independent cohorts, one without any effect, and two in which only age matters."""
    options = {"a": {}, "b": {}, "c": {}, "d": {}, "null": {"effect": 0}}
    options |= {name: {"effect": 0, "age_effect": 1.5} for name in ("aged", "aged-2")}
    for seed, (name, values) in enumerate(options.items()):
        expression, samples = create_study(seed, prefix=f"{name}-", **values)
        store.load_cohort(
            expression * (1 + seed / 4), f"study-{name}", samples=samples, values="log"
        )


@pytest.fixture(scope="module")
def survival_run(store):
    return store.discover(TRAINING, method="active", adjust="age", **SURVIVAL)


def test_survival_run_on_several_cohorts(store, survival_run):
    best = survival_run.subnetworks[0]
    assert (best["significant"], best["direction"]) == (True, "up")
    assert set(simulated.MODULE) <= set(best["genes"])
    assert (survival_run.cohorts, survival_run.samples) == (TRAINING, 240)
    with pytest.raises(ConflictError):
        store.delete("study-b")


def test_cohort_order_changes_nothing(cli, survival_run):
    options = ["--network", "sim-net", "--survival", "years,dead", "--adjust", "age"]
    cohorts = ["--cohort", "study-b", "--cohort", "study-a"]
    run = cli.get_json("discover", *cohorts, *options, "--method", "active", "--permutations", 19)
    assert run["subnetworks"] == survival_run.subnetworks


def test_each_cohort_is_held_out(store, survival_run):
    evaluation = store.evaluate(survival_run.run)
    rows = evaluation.table
    assert rows["cohort"].tolist() == TRAINING
    assert evaluation.c_index == pytest.approx(np.average(rows["c_index"], weights=rows["events"]))
    assert evaluation.c_index > 0.65 > evaluation.baselines["clinical"]["c_index"]
    assert evaluation.added_value["p"] < 0.001
    with pytest.raises(OptionError, match="one fold"):
        store.evaluate(survival_run.run, folds=3)


def test_pooled_validation_contains_each_cohorts_result(cli, store, survival_run):
    single = store.evaluate(survival_run.run, on="study-c")
    pooled = cli.get_json("evaluate", survival_run.run, "--on", "study-c", "--on", "study-d")
    assert pooled["cohorts"][0]["c_index"] == pytest.approx(single.c_index)
    assert pooled["cohorts"][0]["hazard_ratio"] == pytest.approx(single.added_value["hazard_ratio"])
    low, high = sorted(row["effect"] for row in pooled["cohorts"])
    assert low < pooled["pooled"]["effect"] < high
    assert sum(curve["at_risk"][0] for curve in single["curves"]) == single.samples
    assert "Pooled: hazard ratio" in cli.get_text("show", survival_run.run)


@pytest.mark.parametrize("method", ["active", "signed", "greedy", "cobalt", "affinity"])
def test_replication_is_stored(store, method):
    options = {"permutations": 0} | ({"alpha": 1, "hops": 1} if method == "cobalt" else {})
    run = store.discover("study-a", method=method, event_within=1, **SURVIVAL | options)
    assert run.classes == ["event_free", "event"]
    rows = store.evaluate(run.run, on="study-b").subnetworks
    null_rows = store.evaluate(run.run, on="study-null").subnetworks
    assert any(row["replicated"] for row in rows)
    assert not any(row["replicated"] for row in null_rows)
    query = """
        MATCH (:Run {name: $run})-[:FOUND]->(s)-[r:REPLICATED_IN]->(:Cohort {name: 'study-b'})
        RETURN s.rank AS rank, r.effect AS effect, r.q AS q ORDER BY rank"""
    expected = [{key: row[key] for key in ("rank", "effect", "q")} for row in rows]
    assert store.query(query, {"run": run.run}) == expected


def test_opposite_direction_does_not_replicate(store, unique_name):
    expression, samples = create_study(9, prefix="Z", effect=-1)
    store.load_cohort(expression, unique_name, samples=samples)
    run = store.discover("study-a", method="active", **SURVIVAL)
    best = store.evaluate(run.run, on=unique_name).subnetworks[0]
    assert best["p"] > 0.99
    assert best["effect"] < 0 < best["expected_sign"]


def test_confounded_marker_adds_nothing(store):
    run = store.discover("study-aged", method="signed", **SURVIVAL)
    for options in ({"folds": 3}, {"on": "study-aged-2"}):
        evaluation = store.evaluate(run.run, adjust="age,site", **options)
        assert evaluation.association["p"] < 0.001 < 0.05 < evaluation.added_value["p"]
        assert "no evidence that they add to age, site" in evaluation.verdict


def test_classes_are_validated_on_survival(store):
    run = store.discover("study-a", event_within=1, method="active", **SURVIVAL)
    assert run.subnetworks[0]["up_in"] == "event"
    risk = store.evaluate(run.run, on="study-b", survival="years,dead")
    reverse = store.evaluate(run.run, on="study-b", survival="years,dead", positive="event_free")
    assert risk.c_index > 0.6
    assert reverse.c_index == pytest.approx(1 - risk.c_index)


def test_predicted_risk_follows_survival(store, survival_run):
    predictions = store.predict(survival_run.run, "study-c", "cohort").table.set_index("sample")
    samples = create_study(2, prefix="c-")[1]
    assert predictions["risk"].corr(samples["years"], "spearman") < -0.3
    assert ((predictions["risk"] > 0) == (predictions["group"] == "high risk")).all()
    with pytest.raises(OptionError, match="no single scale"):
        store.predict(survival_run.run, "study-c", "training")


def test_trait_is_predicted_in_its_units(store):
    run = store.discover("study-a", network="sim-net", trait="size", permutations=0)
    assert store.evaluate(run.run, folds=3).correlation > 0.7
    predicted = store.predict(run.run, "study-b", "cohort").table["value"]
    errors = predicted.to_numpy() - create_study(1)[1]["size"]
    assert np.sqrt((errors**2).mean()) < 2


@pytest.mark.parametrize("format", ["tsv", "gmt", "activity", "graphml", "cx2"])
def test_survival_run_is_exported(store, survival_run, tmp_path, format):
    path = tmp_path / "export"
    store.export(survival_run.run, format, path)
    assert ("study-b/b-000" if format == "activity" else simulated.MODULE[0]) in path.read_text()


@pytest.mark.parametrize("columns", [["years", "dead"], "size"])
def test_transformer_takes_survival_and_traits(store, columns):
    expression, samples = create_study()
    transformer = store.transformer("sim-net", expression.index, method="active")
    assert set(simulated.MODULE) <= set(
        transformer.fit(expression.T, samples[columns]).subnetworks_[0]
    )
    pipeline = make_pipeline(transformer, LinearRegression()).fit(expression.T, samples["size"])
    assert pipeline.score(expression.T, samples["size"]) > 0.5


def test_shared_samples_are_refused(store, survival_run, unique_name):
    expression, samples = create_study(0, prefix="copy-")
    store.load_cohort(expression, unique_name, samples=samples)
    with pytest.raises(DataError, match="share 120 samples"):
        store.discover(["study-a", unique_name], **SURVIVAL)
    with pytest.raises(DataError, match="share 120 samples"):
        store.evaluate(survival_run.run, on=["study-c", unique_name])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "kind"}, "one of"),
        ({"survival": None}, "one of"),
        ({"survival": "years"}, "TIME,EVENT"),
        ({"positive": "b"}, "only to an outcome with classes"),
        ({"method": "cobalt"}, "event_within"),
        ({"unrelated_ids": True}, "several cohorts"),
    ],
)
def test_contradictory_options_are_refused(store, options, message):
    with pytest.raises(OptionError, match=message):
        store.discover("study-a", **SURVIVAL | options)
