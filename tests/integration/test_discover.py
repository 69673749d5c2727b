"""`discover`, `run` and `demo`, from files to the graph."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from netmark.methods.registry import METHODS
from netmark_loaders.identifiers import load_human_genes
from tests.support import simulated


def test_demo_finds_mlh1_down_in_cms1(demo):
    assert demo["method"] == "cobalt"
    subnetworks = [
        item
        for item in demo["subnetworks"]
        if (item["target"], item["direction"]) == ("CMS1", "down")
    ]
    assert subnetworks[0]["significant"]
    assert any("MLH1" in item["symbols"] for item in subnetworks[:5])


def test_demo_shows_connected_modules_beside_cobalt(demo):
    [run] = demo["beside"]
    assert run["method"] == "active"
    assert all(item["connected"] for item in run["subnetworks"])
    assert run["significant"] > 0 and run["network_specific"] > 0
    assert min(item["auc"] for item in run["evaluations"]) > 0.9


def test_demo_is_evaluated_and_enriched(demo):
    assert [item["protocol"] for item in demo["evaluations"]] == ["nested", "frozen"]
    assert min(item["auc"] for item in demo["evaluations"]) > 0.9
    assert demo["enrichment"]["run_terms"]


@pytest.fixture
def run_arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expression, samples, edges = simulated.write_inputs(tmp_path, seed=5)
    return ["run", expression, edges, "--samples", samples, "--label", "kind", "--folds", 2]


def test_run_writes_report_from_files(cli, run_arguments, tmp_path):
    run = cli.get_json(*run_arguments, "--permutations", 19, "--report", "output.html")
    assert run["subnetworks"][0]["significant"]
    assert run["evaluations"][0]["auc"] > 0.8
    assert run["verdict"] in (tmp_path / "output.html").read_text().replace("&lt;", "<")


def test_repeated_run_reuses_inputs_and_numbers_its_name(cli, store, run_arguments):
    arguments = [*run_arguments, "--permutations", 0, "--method", "greedy"]
    first = cli.get_json(*arguments)
    before = store.contents()
    assert f"netmark browse {first['run']}-2" in cli.get_text(*arguments)
    assert store.contents().cohorts == before.cohorts
    assert store.contents().networks == before.networks


def test_run_applies_network_id_type(store, unique_name, tmp_path):
    expression, samples = simulated.create_cohort()
    genes = load_human_genes().table.iloc[:120]
    expression.index = pd.Index(genes["symbol"], name="gene")
    entrez_ids = dict(zip(simulated.GENES, genes["id"], strict=True))
    edges = simulated.create_network().map(entrez_ids.get).dropna()
    options = {"name": unique_name, "report": tmp_path / "report.html", "permutations": 0}
    run = store.run(
        expression, edges, "kind", samples=samples, network_id_type="entrez", folds=2, **options
    )
    assert store.show(run.network).options == '{"id_type": "entrez"}'
    assert store.show(run.cohort).options == '{"samples": "DataFrame"}'
    assert run.subnetworks[0]["genes"][0] in set(genes["id"][:6])


@pytest.mark.parametrize("method", METHODS)
def test_result_is_independent_of_order_and_jobs(store, simulated_inputs, unique_name, method):
    expression, samples = simulated.create_cohort(classes="abc")
    shuffled = expression.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    store.load_cohort(shuffled, unique_name, samples=samples[::-1])
    network = store.load_network(simulated.create_network().iloc[::-1, ::-1], f"{unique_name}-net")
    options = {"method": method, "permutations": 19}
    expected = store.discover("sim-3", "kind", "sim-net", jobs=1, **options)
    actual = store.discover(unique_name, "kind", network.name, jobs=2, classes="c,b,a", **options)
    assert actual.subnetworks == expected.subnetworks
    assert store.show(expected.run).subnetworks == expected.subnetworks


def test_graph_has_members_inputs_and_covered_samples(cli, store, simulated_inputs):
    arguments = [f"--{name}={value}" for name, value in simulated_inputs.items()]
    run = cli.get_json("discover", *arguments, "--method", "cobalt", "--permutations", 0)
    best = run["subnetworks"][0]
    assert (best["rank"], best["p_adjusted"], best["significant"]) == (1, None, None)
    [row] = store.query(
        """MATCH (r:Run {name: $run})-[:FOUND]->(s:Subnetwork {rank: 1})
        RETURN r.status AS status, r.hops AS hops,
          COLLECT { MATCH (s)-[:COVERS]->(x) RETURN x.id ORDER BY x.id } AS covered,
          COLLECT { MATCH (s)-[c:CONTAINS]->(:Protein)<-[:ENCODES]-(g)
            RETURN g.id ORDER BY c.position } AS genes,
          COLLECT { MATCH (r)-[:USED]->(i) RETURN i.name ORDER BY i.name } AS inputs""",
        {"run": run["run"]},
    )
    expression, samples = simulated.create_cohort()
    values = expression.loc[best["genes"]].T
    z = (values - values.mean()) / values.std() * {"up": 1, "down": -1}[best["direction"]]
    is_covered = (z > 2).any(axis=1) & (samples["kind"] == best["target"])
    assert row == {
        "status": "complete",
        "hops": 3,
        "covered": samples.index[is_covered].tolist(),
        "genes": best["genes"],
        "inputs": ["sim", "sim-net"],
    }


def test_affinity_partitions_genes_and_skips_small_classes(discover_in):
    expression, samples = simulated.create_cohort()
    samples.iloc[:4] = "rare"
    run = discover_in(expression, samples, method="affinity", top="all")
    assert {item["target"] for item in run.subnetworks} == {"a", "b"}
    assert any("'rare'" in note for note in run.notes)
    members = [*item["genes"] for item in run.subnetworks if item["target"] == "a"]
    assert sorted(members) == simulated.GENES


@pytest.mark.parametrize("has_converged", [True, False])
def test_affinity_records_convergence(store, simulated_inputs, monkeypatch, has_converged):
    if not has_converged:
        monkeypatch.setattr("netmark.kernels.propagation.MAX_ITERATIONS", 2)
    run = store.discover(**simulated_inputs, method="affinity", permutations=0)
    assert run["converged"] is has_converged


def test_output_starts_with_verdict(cli, store, simulated_inputs, unique_name):
    expression, samples = simulated.create_cohort(shift=0)
    store.load_cohort(expression, unique_name, samples=samples)
    arguments = ("--cohort", unique_name, "--label", "kind", "--network", "sim-net")
    output = cli.get_text("discover", *arguments, "--name", f"{unique_name}-run")
    run = store.show(f"{unique_name}-run")
    assert run.significant == 0
    assert run.verdict.startswith("No subnetwork")
    assert output.startswith(run.verdict)


@pytest.mark.parametrize(
    ("sample_count", "permutation_count", "expected_text"),
    [(60, 10, "10 permutations"), (6, 19, "design")],
)
def test_unattainable_significance_is_null(
    discover_in, sample_count, permutation_count, expected_text
):
    cohort = simulated.create_cohort(sample_count=sample_count)
    run = discover_in(*cohort, method="greedy", permutations=permutation_count)
    assert expected_text in run.verdict
    assert run.significant is None
    assert {item["significant"] for item in run.subnetworks} == {None}


def test_four_against_four_is_independent_of_seed(store, discover_in):
    first = discover_in(*simulated.create_cohort(sample_count=8, shift=6), permutations=100)
    second = store.discover(first.cohort, "kind", "sim-net", seed=7)
    columns = ["genes", "p_label", "p_adjusted", "significant"]
    pd.testing.assert_frame_equal(first.table[columns], second.table[columns])
    assert first.significant > 0
    assert "70" in first.verdict


def test_run_result_is_picklable_and_has_short_repr(simulated_run):
    assert pickle.loads(pickle.dumps(simulated_run)) == simulated_run
    assert len(repr(simulated_run)) < 400
    assert len(simulated_run.table) == len(simulated_run.subnetworks)


@pytest.mark.parametrize("method", METHODS)
def test_pickled_transformer_matches_discover(store, simulated_inputs, method):
    expression, samples = simulated.create_cohort()
    X = expression[::-1].T.astype(np.float32)
    transformer = store.transformer("sim-net", X.columns, method=method, top=3)
    transformer = pickle.loads(pickle.dumps(transformer)).set_output(transform="pandas")
    actual = transformer.fit_transform(X, samples["kind"])
    run = store.discover(**simulated_inputs, method=method, permutations=0, top=3)
    assert transformer.subnetworks_ == [item["genes"] for item in run.subnetworks]
    expected = store.activity(run.run)
    assert list(actual) == list(expected)
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_transformer_predicts_in_pipeline(store, simulated_inputs, method):
    expression, samples = simulated.create_cohort(shift=4)
    transformer = store.transformer("sim-net", expression.index, method="greedy", top=3)
    pipeline = make_pipeline(transformer.set_params(method=method), LogisticRegression())
    aucs = cross_val_score(pipeline, expression.T, samples["kind"], cv=3, scoring="roc_auc")
    assert aucs.mean() > 0.7


def test_transformer_averages_aliases_and_reports_gene_ids(store, unique_name):
    store.load_network(pd.DataFrame({"source": ["TP53"], "target": ["MDM2"]}), unique_name)
    labels = np.arange(40) % 2
    values = np.random.default_rng(0).normal(labels[:, None], size=(40, 3))
    X = pd.DataFrame(values, columns=["TP53", "ENSG00000141510", "MDM2"])
    averaged = pd.DataFrame({"TP53": values[:, :2].mean(axis=1), "MDM2": values[:, 2]})
    expected = store.transformer(unique_name, averaged.columns, method="signed").fit_transform(
        averaged, labels
    )
    transformer = store.transformer(unique_name, X.columns, method="signed")
    np.testing.assert_allclose(transformer.fit_transform(X, labels), expected)
    assert {*members for members in transformer.subnetworks_} == {"7157", "4193"}
