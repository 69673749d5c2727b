"""Exports and notebook objects, each read back by the format's own library."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from ndex2.cx2 import RawCX2NetworkFactory

from tests.support import simulated
from tests.support.special_names import CYPHER, FORMULA, SCRIPT, discover_with_special_names


@pytest.fixture
def export_run(cli, tmp_path, monkeypatch):
    """A function that exports a run and returns the path."""
    monkeypatch.chdir(tmp_path)

    def export_run(run, file_format, *arguments):
        return cli.get_json("export", run.run, "--format", file_format, *arguments)["file"]

    return export_run


@pytest.fixture(scope="module")
def bridged_run(store, simulated_inputs):
    return store.discover(**simulated_inputs, method="cobalt", alpha=1.5, permutations=0)


def to_edge_set(edges):
    return set(map(frozenset, edges))


def get_member_ranks(run, genes):
    return {
        gene: [item["rank"] for item in run.subnetworks if gene in item["genes"]] for gene in genes
    }


def read_cx2(path):
    return RawCX2NetworkFactory().get_cx2network(path)


def test_tsv_has_row_per_subnetwork(simulated_run, export_run):
    actual = pd.read_table(export_run(simulated_run, "tsv"))
    expected = simulated_run.table
    assert actual["symbols"].str.split(", ").tolist() == expected["symbols"].tolist()
    columns = ["rank", "size", "score", "p_adjusted", "significant"]
    pd.testing.assert_frame_equal(actual[columns], expected[columns])


def test_gmt_loads_as_gene_sets(store, simulated_run, export_run, unique_name):
    store.load_genesets(export_run(simulated_run, "gmt"), unique_name)
    rows = store.query(
        "MATCH (g:Gene)-[:ANNOTATED_WITH]->(t:Term {source: $name})"
        " RETURN t.id AS id, collect(g.symbol) AS genes",
        {"name": unique_name},
    )
    store.delete(unique_name)
    expected = {f"sim-run_{row['rank']}": set(row["symbols"]) for row in simulated_run.subnetworks}
    assert {row["id"]: set(row["genes"]) for row in rows} == expected


def test_activity_is_normalized_sum_of_z(store, simulated_run):
    values = simulated.create_cohort()[0].T
    z = (values - values.mean()) / values.std()
    expected = [
        z[item["genes"]].sum(axis=1) / np.sqrt(item["size"]) for item in simulated_run.subnetworks
    ]
    actual = store.activity(simulated_run.run)
    np.testing.assert_allclose(actual, np.transpose(expected), atol=1e-5)
    assert actual.index.tolist() == values.index.tolist()


def test_activity_export_matches_data_frame(store, simulated_run, export_run):
    actual = pd.read_table(export_run(simulated_run, "activity"), index_col=0)
    pd.testing.assert_frame_equal(actual, store.activity(simulated_run.run))


def test_subnetwork_is_connected_through_bridges(store, bridged_run):
    best = bridged_run.subnetworks[0]
    graph = store.to_networkx(bridged_run.run, 1)
    roles = dict(graph.nodes(data="role"))
    assert [gene for gene in graph if roles[gene] != "bridge"] == best["genes"]
    assert roles[best["genes"][0]] == "seed"
    assert "bridge" in roles.values()
    assert nx.is_connected(graph)
    network = nx.from_pandas_edgelist(simulated.create_network())
    assert to_edge_set(graph.edges) == to_edge_set(network.subgraph(graph).edges)
    assert graph.graph["score"] == best["score"]


def test_union_lists_ranks_of_members(store, bridged_run):
    union = store.to_networkx(bridged_run.run)
    assert dict(union.nodes(data="member_of")) == get_member_ranks(bridged_run, union)


def test_graphml_matches_union(store, bridged_run, export_run):
    union = store.to_networkx(bridged_run.run)
    actual = nx.read_graphml(export_run(bridged_run, "graphml"))
    assert dict(actual.nodes(data="role")) == dict(union.nodes(data="role"))
    assert to_edge_set(actual.edges) == to_edge_set(union.edges)


def test_graphml_keys_are_unique_tokens(bridged_run, export_run):
    """graphml.xsd requires that, and the graph and its nodes have attributes of equal names."""
    root = ElementTree.parse(export_run(bridged_run, "graphml", "--rank", 1)).getroot()
    key_ids = [key.get("id") for key in root.findall("{*}key")]
    assert len(set(key_ids)) == len(key_ids) > 0


def test_graphs_have_effects_of_members(store, bridged_run, export_run):
    best = bridged_run.subnetworks[0]
    expected = dict(zip(best["genes"], best["effects"], strict=True))
    graphml = nx.read_graphml(export_run(bridged_run, "graphml"))
    cx2_nodes = [
        node["v"] for node in read_cx2(export_run(bridged_run, "cx2")).get_nodes().values()
    ]
    links = store.to_py2neo(bridged_run.run, 1).relationships
    for effects in (
        nx.get_node_attributes(graphml, "effect"),
        {node["gene"]: node.get("effect") for node in cx2_nodes},
        {link.end_node["id"]: link["effect"] for link in links if "effect" in link},
    ):
        assert expected.items() <= effects.items()


def test_cx2_matches_union(store, bridged_run, export_run):
    union = store.to_networkx(bridged_run.run)
    network = read_cx2(export_run(bridged_run, "cx2"))
    nodes = {node_id: node["v"] for node_id, node in network.get_nodes().items()}
    ranks = {node["gene"]: node.get("member_of", []) for node in nodes.values()}
    assert ranks == get_member_ranks(bridged_run, union)
    edges = [[nodes[edge[end]]["gene"] for end in "st"] for edge in network.get_edges().values()]
    assert to_edge_set(edges) == to_edge_set(union.edges)


def test_rank_selects_one_subnetwork(bridged_run, export_run):
    network = read_cx2(export_run(bridged_run, "cx2", "--rank", 2))
    assert network.get_network_attributes()["score"] == bridged_run.subnetworks[1]["score"]


def test_py2neo_subgraph_follows_graph_model(store, bridged_run):
    subgraph = store.to_py2neo(bridged_run.run)
    assert subgraph.labels() == {"Run", "Subnetwork", "Protein"}
    relationships = {
        name: [item for item in subgraph.relationships if type(item).__name__ == name]
        for name in subgraph.types()
    }
    members = {
        (item.start_node["rank"], item["position"], item.end_node["id"])
        for item in relationships["CONTAINS"]
    }
    assert members == {
        (subnetwork["rank"], position, gene)
        for subnetwork in bridged_run.subnetworks
        for position, gene in enumerate(subnetwork["genes"])
    }
    assert len(relationships["INTERACTS"]) == len(store.to_networkx(bridged_run.run).edges)
    assert len(relationships["FOUND"]) == len(bridged_run.subnetworks)


@pytest.fixture(scope="module")
def special_run(store):
    return discover_with_special_names(store, "special-export")


@pytest.mark.parametrize("file_format", ["tsv", "members", "gmt", "activity"])
def test_table_cells_are_not_formulas(special_run, export_run, file_format):
    with Path(export_run(special_run, file_format)).open() as file:
        cells = {*row for row in csv.reader(file, delimiter="\t")}
    assert {f"'{FORMULA}", SCRIPT} & cells
    assert not any(cell.startswith("=") for cell in cells)


def test_network_formats_preserve_special_names(special_run, export_run):
    assert {SCRIPT, CYPHER, FORMULA} <= set(nx.read_graphml(export_run(special_run, "graphml")))
    assert read_cx2(export_run(special_run, "cx2")).get_name() == special_run.run
