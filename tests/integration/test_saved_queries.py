"""The `browse` command, and the saved queries against NetworkX and pandas."""

import io
import webbrowser
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import networkx as nx
import pytest

from netmark.cli import main
from netmark_cypher import load_saved_queries
from tests.support import simulated
from tests.support.cli import restore_logging

NETWORK = nx.from_pandas_edgelist(simulated.create_network())
RUN_NAME = "sim-saved"
ALPHA = 1.5
CYPHER_TEXT = "'}) DETACH DELETE n //"
CREATE_FOREIGN_NODES = """
CREATE (run:Run:Foreign {name: 'sim-saved', network: 'sim-net', classes: ['b']})
CREATE (a:Protein:Foreign {network: 'sim-net', symbol: 'SIM000'})
       -[:INTERACTS]->(b:Protein:Foreign {network: 'sim-net', symbol: 'FOREIGN'})
       -[:INTERACTS]->(:Protein:Foreign {network: 'sim-net', symbol: 'SIM002'})
CREATE (run)-[:FOUND]->(s:Subnetwork:Foreign {rank: 1, target: 'b'})-[:CONTAINS]->(a)
CREATE (s)-[:BRIDGED_BY]->(b), (s)-[:COVERS]->(:Sample:Foreign {id: 'S001'})
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(scope="module")
def subnetworks(store, simulated_inputs, simulated_run):
    """A COBALT run's subnetworks, beside a user's own nodes with the same labels and names."""
    options = {"method": "cobalt", "alpha": ALPHA, "permutations": 0}
    run = store.discover(**simulated_inputs, name=RUN_NAME, **options)
    store.query(CREATE_FOREIGN_NODES, write=True)
    yield run["subnetworks"]
    store.query("MATCH (n:Foreign) DETACH DELETE n", write=True)


@pytest.fixture
def run_saved_query(cli, subnetworks):
    def run_query(name, **parameters):
        parameters = {"run": RUN_NAME} | parameters
        options = [f"--param={key}={value}" for key, value in parameters.items()]
        return cli.get_json("query", name, *options)

    return run_query


def find_covered_samples(subnetwork):
    expression, samples = simulated.create_cohort()
    values = expression.loc[subnetwork["genes"]].T
    sign = 1 if subnetwork["direction"] == "up" else -1
    z = sign * (values - values.mean()) / values.std()
    is_covered = (z > ALPHA).any(axis=1) & (samples["kind"] == subnetwork["target"])
    return samples.index[is_covered].tolist()


def test_browse_prints_password_only_to_terminal(store, cli, simulated_run, monkeypatch):
    opened_urls = []
    address = store.graph.address
    monkeypatch.setattr(webbrowser, "open", opened_urls.append)
    assert address.password not in cli.get_text("browse") + cli.get_text("browse", "--json")
    for options in (["--no-open"], []):
        assert not opened_urls
        terminal = Terminal()
        with restore_logging(), redirect_stdout(terminal), pytest.raises(SystemExit):
            main(["browse", "sim-run", *options])
        assert (address.password in terminal.getvalue()) == bool(address.server)
    assert opened_urls == [store.browse("sim-run")["url"]]


def test_browse_query_contains_no_user_text(store, cli, simulated_inputs, unique_name):
    name = f"{CYPHER_TEXT} &#{unique_name}"
    run = store.discover(**simulated_inputs, method="greedy", name=name, permutations=0)
    (query,) = parse_qs(urlsplit(cli.get_json("browse")["url"]).query)["arg"]
    assert not {"&", "#"} & set(query)
    assert unique_name not in query
    paths = [row["path"] for row in store.query(query)]
    ranks = sorted({subnetwork["rank"] for subnetwork, _ in paths})
    assert (len(ranks), ranks[0]) == (3, 1)
    expected = [*run.subnetworks[rank - 1]["symbols"][:15] for rank in ranks]
    assert sorted(protein["symbol"] for _, protein in paths) == sorted(set(expected))
    assert len(store.query("markers", {"run": name, "class": "b"})) == len(run["subnetworks"])
    store.delete(name)


def test_saved_queries_are_titled_tested_and_documented():
    test_source = Path(__file__).read_text()
    manual = (Path(__file__).parents[2] / "docs/results.md").read_text()
    for name, cypher in load_saved_queries().items():
        title = cypher.splitlines()[0]
        assert title.startswith(f"// {name}: ")
        assert "?" in title
        assert f'run_saved_query("{name}"' in test_source
        assert f"`{name}`" in manual


def test_markers(run_saved_query, subnetworks, simulated_run):
    rows = run_saved_query("markers", **{"class": "b"})
    expected = [item["symbols"] for item in subnetworks if item["target"] == "b"]
    assert [row["genes"] for row in rows] == expected
    rows = run_saved_query("markers", run="sim-run", **{"class": "a"})
    opposites = {"up": "down", "down": "up", None: None}  # the effects are those of class b
    assert [(row["direction"], row["down"]) for row in rows] == [
        (opposites[item["direction"]], sum(effect > 0 for effect in item["effects"]))
        for item in simulated_run.subnetworks
    ]
    assert rows[0]["direction"] == "down"


def test_members(run_saved_query, subnetworks):
    rows = run_saved_query("members", rank=1)
    assert [row["effect"] for row in rows] == subnetworks[0]["effects"]
    assert [row["role"] for row in rows[:2]] == ["seed", "member"]


def test_activities(store, run_saved_query):
    actual = {row["sample"]: row["activity"] for row in run_saved_query("activities", rank=2)}
    assert actual == pytest.approx(store.activity(RUN_NAME)["subnetwork_2"].to_dict())


def test_recurring_genes(run_saved_query, subnetworks):
    counts = Counter([*item["symbols"] for item in subnetworks])
    expected = sorted((-count, gene) for gene, count in counts.items() if count > 1)[:50]
    assert expected
    rows = run_saved_query("recurring_genes")
    assert [(-row["subnetworks"], row["gene"]) for row in rows] == expected


def test_genes_across_runs(store, run_saved_query):
    rows = run_saved_query("genes_across_runs")
    for row in rows[:2]:
        run_names = {item["run"] for item in run_saved_query("with_gene", gene=row["gene"])}
        assert len(run_names) > 1
        assert set(row["runs"]) == run_names
        assert set(row["methods"]) == {store.show(name)["method"] for name in run_names}
    assert any(len(row["methods"]) > 1 for row in rows)
    keys = [
        (row["significant_runs"], len(row["methods"]), len(row["runs"]), row["max_statistic"])
        for row in rows
    ]
    assert keys == sorted(keys, reverse=True)


def test_with_gene(run_saved_query, subnetworks):
    rows = [row for row in run_saved_query("with_gene", gene="SIM000") if row["run"] == RUN_NAME]
    matches = [item for item in subnetworks if "SIM000" in item["genes"]]
    expected = [(item["rank"], item["genes"][0] == "SIM000") for item in matches]
    assert expected
    assert [(row["rank"], row["is_seed"]) for row in rows] == expected


def test_near_gene(run_saved_query, subnetworks):
    expected = {}
    for item in subnetworks:
        partners = sorted(set(NETWORK["SIM000"]) & set(item["genes"]))
        if partners or "SIM000" in item["genes"]:
            expected[item["rank"]] = ("SIM000" in item["genes"], partners)
    assert expected
    rows = run_saved_query("near_gene", gene="SIM000")
    assert {row["rank"]: (row["holds_gene"], row["partners"]) for row in rows} == expected


def test_in_term(run_saved_query, demo):
    terms = demo["enrichment"]["terms"]
    expected = sorted(term["rank"] for term in terms if term["id"] == terms[0]["id"])
    rows = run_saved_query("in_term", run=demo["run"], term=terms[0]["id"])
    assert sorted(row["rank"] for row in rows) == expected
    rows = run_saved_query("in_term", run=demo["run"], term=terms[0]["name"].upper())
    assert {row["rank"] for row in rows} >= set(expected)


def test_covered_samples(run_saved_query, subnetworks):
    expected = find_covered_samples(subnetworks[0])
    assert expected
    assert [row["sample"] for row in run_saved_query("covered_samples", rank=1)] == expected


def test_covering_sample(run_saved_query, subnetworks):
    expected = [item["rank"] for item in subnetworks if "S001" in find_covered_samples(item)]
    assert expected
    assert [row["rank"] for row in run_saved_query("covering_sample", sample="S001")] == expected


def test_bridges(store, run_saved_query):
    bridged_ranks = store.to_networkx(RUN_NAME).nodes(data="bridge_in")
    expected = sorted((-len(ranks), gene) for gene, ranks in bridged_ranks if ranks)[:50]
    assert expected
    assert [(-row["subnetworks"], row["gene"]) for row in run_saved_query("bridges")] == expected


def test_draw(store, run_saved_query):
    symbols = [row["path"][1]["symbol"] for row in run_saved_query("draw", rank=1)]
    assert sorted(symbols) == sorted(store.to_networkx(RUN_NAME, 1))


def test_shared_neighbors(run_saved_query):
    rows = run_saved_query("shared_neighbors", network="sim-net", gene="SIM000", other="SIM002")
    expected = dict(NETWORK.degree(nx.common_neighbors(NETWORK, "SIM000", "SIM002")))
    assert expected
    assert {row["gene"]: row["degree"] for row in rows} == expected
