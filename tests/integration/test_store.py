"""Names, deletion, drafts and nodes that netmark does not own."""

import pandas as pd
import pytest

from netmark import ConflictError, Store
from netmark.graph.staging import NameRequest, open_draft
from tests.support import simulated
from tests.support.records import count_graph_elements
from tests.support.special_names import CYPHER, FORMULA


def create_edges(*pairs):
    return pd.DataFrame([pair.split() for pair in pairs], columns=["source", "target"])


def list_run_statuses(store, name):
    return [run["status"] for run in store.contents().runs if run["name"] == name]


@pytest.mark.parametrize("gene", ["7157", "tp53", "ENSG00000141510"])
def test_any_id_type_finds_gene(store, unique_name, gene):
    store.load_network(create_edges("TP53 MDM2", "MDM2 MDM4"), unique_name)
    expected = [{"id": "4193", "symbol": "MDM2", "hops": 1}]
    assert store.neighbors(gene, unique_name).neighbors == expected


def test_min_score_flag_filters_edges(cli, unique_name, tmp_path):
    path = tmp_path / "scored.csv"
    path.write_text("a,b,score\nTP53,MDM2,0.9\nMDM2,MDM4,0.2\n")
    network = cli.get_json("load", "network", path, "--name", unique_name, "--min-score", 0.5)
    assert network["interactions"] == 1


def test_replacement_and_deletion_leave_no_orphans(store, simulated_inputs, unique_name):
    expected_counts = count_graph_elements(store)
    run, cohort, network = names = [f"{unique_name}-{index}" for index in range(3)]
    expression, samples = simulated.create_cohort()
    edges = pd.concat([simulated.create_network(), create_edges(f"SIM000 {unique_name}")])
    for replace in (False, True):
        store.load_network(edges, network, replace=replace)
        store.load_cohort(expression, cohort, samples=samples, replace=replace)
    for replace in (False, True):
        store.discover(cohort, "kind", network, name=run, permutations=0, replace=replace)
        store.evaluate(run, on="sim-2")
    for name in names:
        store.delete(name)
    assert count_graph_elements(store) == expected_counts


def test_validation_cohort_is_protected(store, untested_run):
    store.evaluate(untested_run.run, on="sim-2")
    with pytest.raises(ConflictError, match=untested_run.run):
        store.delete("sim-2")


@pytest.fixture
def read_foreign_nodes(cli, store, unique_name):
    """Create nodes with netmark's labels but without its keys; return a function to read them."""
    parameters = {"name": unique_name}
    store.query(
        """CREATE (:Gene {id: '7157', symbol: 'TP53', owner: $name, unlisted: true})-[:ENCODES]->
        (:Protein {id: 'p', symbol: 'TP53', network: $name, owner: $name})<-[:USED]-
        (:Run:Draft {id: 'r', name: $name, owner: $name})""",
        parameters,
        write=True,
    )
    query = "MATCH (n {owner: $name})-[r]-() RETURN n, labels(n), type(r) ORDER BY n.id, type(r)"
    yield lambda: store.query(query, parameters)
    deletion = "MATCH (n {owner: $name}) DETACH DELETE n"
    cli.get_text("query", deletion, "--param", f"name={unique_name}", "--write")
    assert store.query(query, parameters) == []


def test_foreign_nodes_are_ignored_and_preserved(store, unique_name, read_foreign_nodes):
    expected = read_foreign_nodes()
    assert store.load_network(create_edges("TP53 MDM2"), unique_name).proteins == 2
    assert len(store.neighbors("TP53", unique_name).neighbors) == 1
    store.delete(unique_name)
    assert read_foreign_nodes() == expected


def test_active_draft_survives_other_writers(store, unique_name):
    with open_draft(store.graph, "Run", NameRequest.from_options(unique_name, False)):
        with Store() as other:
            other.load_network(create_edges("TP53 MDM2"), f"{unique_name}-net")
        assert list_run_statuses(store, unique_name) == ["running"]
    assert list_run_statuses(store, unique_name) == []


def create_failed_draft(store, name):
    """Leave the draft of a run behind, as a killed process does."""
    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(SystemExit),
        open_draft(store.graph, "Run", NameRequest.from_options(name, replace=True)),
    ):
        patch.setattr("netmark.graph.staging._purge_drafts", lambda *_: None)
        raise SystemExit


def test_failed_run_is_purged_by_next_writer(store, simulated_inputs, unique_name):
    create_failed_draft(store, unique_name)
    assert list_run_statuses(store, unique_name) == ["failed"]
    store.discover(**simulated_inputs, name=unique_name, permutations=0)
    assert list_run_statuses(store, unique_name) == ["complete"]


def test_deleting_failed_replacement_keeps_complete_run(store, untested_run):
    create_failed_draft(store, untested_run.run)
    store.delete(untested_run.run)
    assert list_run_statuses(store, untested_run.run) == ["complete"]
    assert store.show(untested_run.run) == untested_run


def test_reserved_sample_columns_are_prefixed(store, unique_name):
    expression, samples = simulated.create_cohort()
    samples = samples.assign(position="left", netmark_key="store")
    store.load_cohort(expression, unique_name, samples=samples)
    [row] = store.query(
        "MATCH (:Cohort {name: $name})-->(sample:Sample {position: 0}) RETURN sample",
        {"name": unique_name},
    )
    assert row["sample"].pop("netmark_key") != "store"
    assert row["sample"] == {
        "id": "S000",
        "position": 0,
        "kind": "a",
        "sample_position": "left",
        "sample_netmark_key": "store",
    }


@pytest.mark.parametrize("text", [CYPHER, FORMULA, "[bold red]<script>"])
def test_special_names_are_stored_and_printed_as_text(
    cli, store, simulated_inputs, unique_name, text
):
    expression, samples = simulated.create_cohort()
    samples = samples.replace({"a": text, "b": "b\x1b[2J"}).rename(columns={"kind": text})
    cohort = store.load_cohort(expression, text + unique_name, samples=samples).name
    options = ("--label", text, "--network", "sim-net", "--name", text, "--permutations", 0)
    output = cli.get_text("discover", "--cohort", cohort, *options)
    assert f"{text} (30)" in output
    assert "\x1b" not in output
    assert cohort in cli.get_text("list")
    assert cli.get_json("delete", text)["deleted"] == text
