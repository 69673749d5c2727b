"""Runs of the active method: through every command, without a finding, and from gene scores."""

import networkx as nx
import pandas as pd
import pytest
from scipy import stats

from netmark.errors import ConflictError, DataError, OptionError
from tests.support import simulated


@pytest.fixture(scope="module")
def active_run(store, simulated_inputs):
    return store.discover(**simulated_inputs, method="active", name="planted-active")


@pytest.fixture(scope="module")
def empty_run(cli, store, simulated_inputs):
    """A run on a network of separate pairs, in which no three genes are connected."""
    pairs = pd.DataFrame({"a": simulated.GENES[::2], "b": simulated.GENES[1::2]})
    store.load_network(pairs, "sim-pairs")
    arguments = ["--cohort", "sim", "--label", "kind", "--network", "sim-pairs"]
    return cli.get_json("discover", *arguments, "--method", "active", "--name", "sim-empty")


def test_planted_module_is_significant_and_predicts(store, active_run):
    best = active_run.subnetworks[0]
    assert set(simulated.MODULE) <= set(best["symbols"])
    assert (best["target"], best["direction"]) == ("b", "up")
    assert best["significant"] and best["network_specific"] and best["connected"]
    assert store.evaluate("planted-active", folds=3).auc > 0.9
    assert store.evaluate("planted-active", on="sim-2").auc > 0.9
    predictions = store.predict("planted-active", "sim-2", "training").table
    assert (predictions["class"] == list("ab" * 30)).mean() > 0.8


def test_connectivity_matches_the_stored_network(store, active_run, simulated_run):
    network = nx.from_pandas_edgelist(simulated.create_network())
    for subnetwork in [*active_run.subnetworks, *simulated_run.subnetworks]:
        subgraph = network.subgraph(subnetwork["genes"])
        assert subnetwork["interactions"] == subgraph.number_of_edges()
        assert subnetwork["connected"] == nx.is_connected(subgraph)
    assert "bridge" not in dict(store.to_networkx("planted-active").nodes(data="role")).values()


def test_empty_search_is_a_complete_run(cli, store, empty_run, active_run, tmp_path):
    assert (empty_run["status"], empty_run["subnetworks"]) == ("complete", [])
    assert empty_run["verdict"] in cli.get_text("show", "sim-empty")
    report = store.report("sim-empty", tmp_path / "report.html")
    assert empty_run["verdict"] in (tmp_path / report.file).read_text()
    for format in ("tsv", "gmt", "graphml", "cx2", "activity"):
        assert store.export("sim-empty", format, tmp_path / format).subnetworks == 0
    assert "symbols" in pd.read_csv(tmp_path / "tsv", sep="\t")
    assert store.compare("sim-empty", "planted-active", permutations=2).jaccard == 0
    with pytest.raises(DataError, match="sim-empty"):
        store.evaluate("sim-empty")
    with pytest.raises(DataError, match="sim-empty"):
        store.predict("sim-empty", "sim-2", "training")


def test_empty_search_in_folds_predicts_at_chance(store, empty_run, active_run):
    evaluation = store.evaluate("planted-active", control="sim-pairs", folds=3)
    assert evaluation.baselines["rewired"]["auc"] == 0.5


def test_pipeline_reports_an_empty_search(store, empty_run, tmp_path):
    expression, samples = simulated.create_cohort()
    report = tmp_path / "report.html"
    run = store.run(
        expression, "sim-pairs", "kind", samples=samples, method="active", report=report
    )
    assert (run.subnetworks, run.evaluations) == ([], [])
    assert report.exists()


@pytest.fixture(scope="module")
def results_table():
    expression, samples = simulated.create_cohort()
    is_case = (samples["kind"] == "b").to_numpy()
    test = stats.ttest_ind(expression.loc[:, is_case], expression.loc[:, ~is_case], axis=1)
    return pd.DataFrame({"t": test.statistic, "P.Value": test.pvalue}, expression.index)


@pytest.fixture(scope="module")
def scores_run(cli, simulated_inputs, results_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "limma.csv"
    results_table.to_csv(path)
    assert cli.get_json("load", "scores", path, "--name", "sim-scores")["genes"] == 120
    return cli.get_json("discover", "--scores", "sim-scores", "--network", "sim-net")


def test_scores_give_a_network_specific_module(cli, store, scores_run, tmp_path):
    best = scores_run["subnetworks"][0]
    name = scores_run["run"]
    assert set(simulated.MODULE) <= set(best["symbols"])
    assert (best["direction"], best["significant"], best["network_specific"]) == ("up", None, True)
    assert scores_run["verdict"] in cli.get_text("show", name)
    assert "sim-scores" in [item["name"] for item in store.contents().scores]
    for format in ("tsv", "gmt", "graphml", "cx2"):
        assert store.export(name, format, tmp_path / format).subnetworks >= 1
    with pytest.raises(ConflictError, match=name):
        store.delete("sim-scores")


def test_commands_that_need_samples_refuse_a_run_on_scores(cli, scores_run):
    name = scores_run["run"]
    for arguments in (
        ["evaluate", name],
        ["predict", name, "--cohort", "sim", "--scale", "cohort"],
        ["export", name, "--format", "activity"],
        ["compare", name, name],
    ):
        assert "gene scores" in cli.get_error(*arguments)


@pytest.mark.parametrize(
    "options", [{"label": "kind"}, {"where": "kind=a"}, {"method": "cobalt"}, {"cohort": "sim"}]
)
def test_options_for_samples_are_refused_with_scores(store, scores_run, options):
    with pytest.raises(OptionError, match=f"`{next(iter(options))}"):
        store.discover(scores="sim-scores", network="sim-net", **options)


def test_pipeline_on_a_gene_list(store, simulated_inputs, tmp_path, unique_name):
    path = tmp_path / f"{unique_name}.txt"
    path.write_text("\n".join([*simulated.MODULE, "SIM100"]))
    run = store.run(path, "sim-net", report=tmp_path / "report.html")
    assert set(run.subnetworks[0]["symbols"]) >= set(simulated.MODULE)
    assert (run.genes, run.subnetworks[0]["direction"]) == (130, None)
    assert "a list of genes" in (tmp_path / "report.html").read_text()
    store.delete(run.run)
    assert store.delete(unique_name).kind == "Scores"


def test_three_against_three_are_searched_as_scores(store, simulated_inputs, tmp_path):
    expression, samples = simulated.create_cohort(sample_count=6, shift=6, prefix="U")
    report = tmp_path / "report.html"
    run = store.run(expression, "sim-net", "kind", samples=samples, method="active", report=report)
    best = run.subnetworks[0]
    assert set(simulated.MODULE) <= set(best["symbols"])
    assert (best["target"], best["direction"]) == ("b", "up")
    assert (best["significant"], best["network_specific"]) == (None, True)
    assert "moderated t" in report.read_text()


@pytest.mark.parametrize(
    ("name", "label", "group", "expected_genes"),
    [
        ("TNFa", "group", None, {"TNFAIP3", "BIRC3", "NFKBIE"}),
        ("airway", "dex", "cell_line", {"ZBTB16", "HIF3A"}),
    ],
)
def test_small_experiments_show_their_known_response(
    real_data, store, name, label, group, expected_genes
):
    directory = real_data.directory / "data/counts" / name
    store.load_cohort(directory / "counts.tsv.gz", name, samples=directory / "samples.tsv")
    run = store.discover(name, label, real_data.load_network("HPRD"), group=group)
    assert any(expected_genes <= set(item["symbols"]) for item in run.subnetworks[:2])
    assert run.network_specific > 0
