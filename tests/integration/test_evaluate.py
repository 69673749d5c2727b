"""`evaluate` and `compare`."""

from pathlib import Path

import numpy as np
import pytest

from netmark import ConflictError, DataError, OptionError, SampleSizeError
from netmark.report.verdicts import PAPER_PROTOCOL_WARNING
from tests.support import simulated


def create_validation_cohort(**options):
    return simulated.create_cohort(**{"seed": 2, "prefix": "U"} | options)


@pytest.fixture
def load_validation_cohort(store, unique_name):
    def load_validation_cohort(expression, samples):
        return store.load_cohort(expression, unique_name, samples=samples).name

    return load_validation_cohort


def is_inconclusive(metrics):
    low, high = metrics["auc_interval"]
    return low <= 0.5 <= high


def test_paper_protocol_overestimates_auc_of_noise(cli, discover_in):
    run = discover_in(*simulated.create_cohort(shift=0), method="greedy")
    options = ("--folds", 5, "--protocol", "paper", "--classifier", "bayes")
    evaluation = cli.get_json("evaluate", run.run, *options)
    assert evaluation["auc"] == evaluation["paper"]["auc"] > 0.8
    assert evaluation["nested"]["auc"] < 0.7
    assert is_inconclusive(evaluation["nested"])
    assert evaluation["verdict"].startswith("The result is inconclusive")
    assert PAPER_PROTOCOL_WARNING in evaluation["verdict"]


def test_evaluation_is_stored_with_baselines(cli, store, untested_run, unique_name):
    store.rewire("sim-net", unique_name)
    options = ("--control", unique_name, "--folds", 3, "--features", 3)
    evaluation = cli.get_json("evaluate", untested_run.run, *options)
    assert evaluation["baselines"].keys() == {"top_genes", "ridge", "rewired"}
    assert evaluation["auc_interval"][0] <= evaluation["auc"] <= evaluation["auc_interval"][1]
    assert store.show(untested_run.run).evaluations == [evaluation]


def test_cited_control_network_is_protected(store, untested_run, unique_name):
    store.rewire("sim-net", unique_name)
    store.evaluate(untested_run.run, control=unique_name, folds=2)
    with pytest.raises(ConflictError, match=untested_run.run):
        store.delete(unique_name)
    with pytest.raises(ConflictError, match=untested_run.run):
        store.rewire("sim-net", unique_name, seed=1, replace=True)
    store.delete(untested_run.run)
    assert store.delete(unique_name).kind == "Network"


def test_significant_features_follow_pointwise_p_values(cli, store, simulated_inputs):
    run = store.discover(**simulated_inputs, method="greedy", permutations=19)
    evaluation = cli.get_json("evaluate", run.run, "--features", "significant", "--folds", 2)
    expected_count = (run.table[["p_label", "p_network"]].max(axis=1) < 0.05).sum()
    assert 0 < evaluation["subnetworks"] == expected_count < len(run.subnetworks)
    assert evaluation["nested"]["auc"] > 0.8


@pytest.fixture
def rescaled_cohort(load_validation_cohort):
    """It has another scale, other class names and 20 fewer genes."""
    expression, samples = create_validation_cohort()
    expression = expression.drop(simulated.GENES[20:40]) / 2 - 4
    return load_validation_cohort(expression, samples.replace({"a": "no", "b": "yes"}))


def test_other_class_names_need_mapping(store, untested_run, rescaled_cohort):
    with pytest.raises(OptionError, match="a=VALUE,b=VALUE"):
        store.evaluate(untested_run.run, on=rescaled_cohort)


def test_frozen_model_transfers_to_another_scale(store, untested_run, rescaled_cohort):
    evaluation = store.evaluate(untested_run.run, on=rescaled_cohort, classes="a=no,b=yes")
    swapped = store.evaluate(untested_run.run, on=rescaled_cohort, classes="b=no,a=yes")
    assert evaluation.auc > 0.85
    assert swapped.auc == pytest.approx(1 - evaluation.auc)
    assert any("SIM022" in note for note in evaluation.notes)
    assert store.show(untested_run.run).evaluations == [evaluation, swapped]


def test_refit_protocol_transfers_to_another_scale(store, untested_run, rescaled_cohort):
    options = {"classes": "a=no,b=yes", "protocol": "refit", "repeats": 2}
    assert store.evaluate(untested_run.run, on=rescaled_cohort, **options).auc > 0.85


@pytest.mark.parametrize(
    ("options", "scale", "gene_count", "error_class", "pattern"),
    [
        pytest.param({"prefix": "S"}, 1, 120, DataError, "60 .*`unrelated_ids", id="same-ids"),
        pytest.param({"seed": 0}, 1, 120, DataError, "60 samples", id="same-values"),
        pytest.param({"seed": 0}, 0.5, 120, DataError, "60 samples", id="rescaled-values"),
        pytest.param({}, 1, 20, DataError, "member genes", id="few-genes"),
        pytest.param({"sample_count": 8}, 1, 120, SampleSizeError, "4 samples", id="few-samples"),
    ],
)
def test_unsuitable_validation_cohort_is_refused(
    store, simulated_run, load_validation_cohort, options, scale, gene_count, error_class, pattern
):
    expression, samples = create_validation_cohort(**options)
    cohort = load_validation_cohort(scale * expression[:gene_count], samples)
    with pytest.raises(error_class, match=pattern):
        store.evaluate(simulated_run.run, on=cohort)


@pytest.fixture
def annotated_cohort(load_validation_cohort):
    """Of its 60 samples, only the first 20 share an `age` with one of the other class."""
    expression, samples = create_validation_cohort()
    indices = np.arange(60)
    samples = samples.assign(
        stage=samples["kind"].map({"a": "I", "b": "II"}),
        site=np.where(indices < 50, "colon", "rectum"),
        age=np.where(indices < 20, 30 + indices // 2, 30 + indices),
        family=indices // 2,
    )
    return load_validation_cohort(expression, samples)


def test_evaluation_options_are_stored_and_shown(
    cli, store, untested_run, annotated_cohort, tmp_path
):
    options = {
        "label": "stage",
        "group": "family",
        "batch": "age",
        "protocol": "refit",
        "classifier": "lda",
        "features": 2,
        "folds": 3,
        "repeats": 2,
    }
    selection = {"classes": "a=I,b=II", "where": "site=colon"}
    store.evaluate(untested_run.run, on=annotated_cohort, **options, **selection)
    [stored] = store.show(untested_run.run).evaluations
    assert stored.items() >= options.items()
    assert stored.class_values == {"a": ["I"], "b": ["II"]}
    assert stored.where == ["site=colon"]
    phrases = [*(f"{name} {value}" for name, value in options.items()), "site=colon", "b = II"]
    report = store.report(untested_run.run, tmp_path / "report.html")
    for text in (cli.get_text("show", untested_run.run), Path(report.file).read_text()):
        assert [phrase for phrase in phrases if phrase not in text] == []


def test_sample_count_excludes_single_class_batches(store, untested_run, annotated_cohort):
    unbatched = store.evaluate(untested_run.run, on=annotated_cohort)
    batched = store.evaluate(untested_run.run, on=annotated_cohort, batch="age")
    assert (unbatched.samples, unbatched.batch) == (60, None)
    assert (batched.samples, batched.batch) == (20, "age")
    assert np.sum(batched["contingency"]) == 20
    assert any("40 of 60" in note for note in batched.notes)
    assert store.show(untested_run.run).evaluations == [unbatched, batched]


def test_equal_options_replace_evaluation(cli, store, untested_run, annotated_cohort):
    for where in ("site=colon", {"site": "colon"}):
        expected = store.evaluate(untested_run.run, on=annotated_cohort, where=where)
    cli.get_text("evaluate", untested_run.run, "--on", annotated_cohort, "--where", "site=colon")
    assert store.show(untested_run.run).evaluations == [expected]


def test_batch_variance_does_not_predict(store, discover_in):
    expression, samples = simulated.create_cohort(sample_count=800, shift=0)
    samples["center"] = (samples["kind"] == "b") ^ (np.arange(800) < 120)
    expression = (expression - 8) * (1 + 2 * samples["center"])
    run = discover_in(expression, samples, method="affinity", batch="center")
    evaluation = store.evaluate(run.run, folds=3, classifier="bayes")
    assert is_inconclusive(evaluation)
    assert evaluation.chance["balanced_accuracy"] == pytest.approx(0.85, abs=0.05)
    assert evaluation["balanced_accuracy"] == pytest.approx(0.85, abs=0.05)


@pytest.mark.parametrize(
    ("column", "group", "expected_group"),
    [("Patient ID", None, "Patient ID"), ("case", None, "case"), ("Patient ID", "none", None)],
)
def test_replicates_are_significant_only_without_groups(
    store, discover_in, column, group, expected_group
):
    expression, samples = simulated.create_cohort(sample_count=20, shift=0)
    patients = np.arange(60) // 3
    sample_ids = [f"R{index}" for index in range(60)]
    samples = samples.iloc[patients].reset_index(names=column).set_axis(sample_ids)
    expression = expression.iloc[:, patients].set_axis(sample_ids, axis=1)
    run = discover_in(expression, samples, method="greedy", permutations=19, group=group)
    evaluation = store.evaluate(run.run, folds=5)
    assert run.get("group") == evaluation.group == expected_group
    assert (run.significant > 0) == (expected_group is None)
    assert (evaluation.auc_interval[0] > 0.5) == (expected_group is None)


@pytest.fixture
def replicated_runs(store, simulated_inputs):
    options = {"method": "greedy", "permutations": 0, "top": 2}
    return [store.discover(cohort, "kind", "sim-net", **options) for cohort in ("sim", "sim-2")]


def test_replicated_overlap_exceeds_null(cli, replicated_runs):
    comparison = cli.get_json("compare", *(run.run for run in replicated_runs))
    first, second = ({*item["genes"] for item in run.subnetworks} for run in replicated_runs)
    assert comparison["jaccard"] == len(first & second) / len(first | second)
    assert comparison["jaccard"] > comparison["jaccard_shuffled"]
    assert comparison["notes"] == []
    summary = comparison["runs"][0]
    assert summary["unique_genes"] == len(first)
    assert summary["mean_t"]["2"] > summary["mean_t_other"]["2"] > 3


def test_comparison_options_are_stored_and_shown(cli, store, replicated_runs):
    first, second = (run.run for run in replicated_runs)
    output = cli.get_text("compare", first, second, "--permutations", 3, "--seed", 7)
    assert "permutations 3, seed 7" in output
    rows = store.query(
        """MATCH (:Run {name: $run})-[c:COMPARED_WITH]->(other)
        RETURN other.name AS other, c.permutations AS permutations, c.seed AS seed""",
        {"run": first},
    )
    assert rows == [{"other": second, "permutations": 3, "seed": 7}]


def test_comparison_reports_shared_samples_first(cli, untested_run):
    output = cli.get_text("compare", untested_run.run, untested_run.run, "--permutations", 1)
    assert "60 sample" in output.partition(".")[0]
