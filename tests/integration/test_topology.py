"""Neighborhoods, indices and derived networks, against NetworkX."""

from contextlib import nullcontext

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netmark.files import get_topology_cache_directory
from netmark.graph.inputs import read_proteins
from netmark.graph.records import find_record
from netmark.graph.topology import NetworkTopology
from netmark.kernels.bitsets import unpack_bits
from netmark.methods.subnetworks import SubnetworkSet
from netmark.workflows.searches import align_genes
from tests.support import simulated

NETWORK = nx.from_pandas_edgelist(simulated.create_network())


def open_topology(store, network_name, step=2):
    """Return the topology in which every `step`-th protein is measured, and their ids."""
    record = find_record(store.graph, network_name)
    ids = read_proteins(store.graph, record)["id"]
    positions = np.arange(0, len(ids), step)
    return NetworkTopology(lambda: nullcontext(store.graph), record, positions), ids[::step]


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """An empty topology cache, so that the arrays come from Neo4j."""
    monkeypatch.setattr("netmark.graph.topology.get_topology_cache_directory", lambda _: tmp_path)
    return tmp_path


@pytest.mark.parametrize("hops", [1, 2, 3, 99])
def test_neighbors_match_shortest_paths(cli, simulated_inputs, hops):
    rows = cli.get_json("neighbors", "sim003", "--network", "sim-net", "--hops", hops)["neighbors"]
    expected = nx.single_source_shortest_path_length(NETWORK, "SIM003", hops)
    assert {row["id"]: row["hops"] for row in rows} | {"SIM003": 0} == expected


@pytest.mark.parametrize("hops", [1, 2, 3, 4, 30])
@pytest.mark.parametrize("limit", [0, 10_000, 10**9], ids=["unions", "both", "cypher"])
def test_neighborhoods_match_shortest_paths(
    store, simulated_inputs, cache_directory, monkeypatch, hops, limit
):
    monkeypatch.setattr("netmark.graph.topology.MAX_TRAVERSED_RELATIONSHIPS", limit)
    topology, ids = open_topology(store, "sim-net")
    distances = dict(nx.all_pairs_shortest_path_length(NETWORK, hops))
    expected = [[target in distances[source] for target in ids] for source in ids]
    assert unpack_bits(topology.get_neighborhoods(hops), len(ids)).tolist() == expected


def test_degrees_count_unmeasured_proteins(store, simulated_inputs):
    topology, ids = open_topology(store, "sim-net")
    assert topology.get_degrees().tolist() == [NETWORK.degree[gene] for gene in ids]


def compute_indices(first_neighbors, second_neighbors):
    shared_count = len(first_neighbors & second_neighbors)
    first_fraction = shared_count / len(first_neighbors)
    return {
        "jaccard": shared_count / len(first_neighbors | second_neighbors),
        "kulczynski": (first_fraction + shared_count / len(second_neighbors)) / 2,
        "tversky": first_fraction,
    }


@pytest.mark.parametrize("seed", range(3))
def test_indices_match_set_arithmetic(store, cache_directory, unique_name, seed):
    graph = nx.relabel_nodes(nx.gnm_random_graph(25, 45, seed), "SIM{:03d}".format)
    store.load_network(graph, unique_name)
    topology, ids = open_topology(store, unique_name, step=1)
    matrices = {name: topology.get_index(name) for name in ("jaccard", "kulczynski", "tversky")}
    assert topology.count_index_entries() == matrices["jaccard"].nnz
    for row, gene in enumerate(ids[:8]):
        pairs = store.topology(gene, unique_name).pairs
        assert {pair["id"] for pair in pairs} | {gene} == set(nx.ego_graph(graph, gene, 2))
        for pair in pairs:
            assert pair["shared"] == len(nx.common_neighbors(graph, gene, pair["id"]))
            for name, expected in compute_indices(set(graph[gene]), set(graph[pair["id"]])).items():
                assert pair[name] == pytest.approx(expected)
                assert matrices[name][row, ids.index(pair["id"])] == pytest.approx(expected)


def test_distant_genes_share_no_neighbors(cli, simulated_inputs):
    distances = nx.shortest_path_length(NETWORK, "SIM000")
    distant_gene = max(distances, key=distances.get)
    [pair] = cli.get_json("topology", "SIM000", distant_gene, "--network", "sim-net")["pairs"]
    assert (pair["id"], pair["shared"], pair["jaccard"]) == (distant_gene, 0, 0)


def read_archives(directory):
    archives = {}
    for path in directory.iterdir():
        with np.load(path) as archive:
            archives[path.name] = dict(archive)
    return archives


@pytest.mark.parametrize(
    "corrupt_bytes",
    [lambda content: content[:-30], lambda content: content[:300] + b"\xff" * 9 + content[309:]],
    ids=["truncated", "overwritten"],
)
def test_corrupt_cache_is_rewritten(store, simulated_inputs, cache_directory, corrupt_bytes):
    expected = open_topology(store, "sim-net")[0].get_neighborhoods(2)
    expected_archives = read_archives(cache_directory)
    assert len(expected_archives) == 2
    for path in cache_directory.iterdir():
        path.write_bytes(corrupt_bytes(path.read_bytes()))
    np.testing.assert_equal(open_topology(store, "sim-net")[0].get_neighborhoods(2), expected)
    np.testing.assert_equal(read_archives(cache_directory), expected_archives)


def test_deleting_network_removes_cache(store, unique_name):
    network = store.load_network(simulated.create_network(7), unique_name)
    directory = get_topology_cache_directory(network["fingerprint"])
    open_topology(store, unique_name)[0].get_neighborhoods(2)
    assert any(directory.iterdir())
    store.delete(unique_name)
    assert not directory.exists()


def test_bridges_lie_on_shortest_paths(store, simulated_inputs):
    run = store.discover(**simulated_inputs, method="cobalt", permutations=0, top=5, hops=None)
    rows = store.query(
        "MATCH (:Run {name: $run})-[:FOUND]->(s)"
        " RETURN [(s)-[:BRIDGED_BY]->(p) | p.id] AS bridges ORDER BY s.rank",
        {"run": run.run},
    )
    assert any(row["bridges"] for row in rows)
    for subnetwork, row in zip(run.subnetworks, rows, strict=True):
        genes = subnetwork["genes"]
        assert set(genes).isdisjoint(row["bridges"])
        subgraph = NETWORK.subgraph(genes + row["bridges"])
        for index in range(1, len(genes)):
            expected, _ = nx.multi_source_dijkstra(NETWORK, genes[:index], genes[index])
            actual, _ = nx.multi_source_dijkstra(subgraph, genes[:index], genes[index])
            assert actual == expected


def test_induce_keeps_interactions_of_measured_genes(cli, simulated_inputs, unique_name):
    expected = NETWORK.subgraph(simulated.GENES)
    cohorts = ("--cohort", "sim", "--cohort", "sim-2")
    induced = cli.get_json("induce", "sim-net", *cohorts, "--name", unique_name)
    assert induced["interactions"] == expected.number_of_edges()
    assert induced["proteins"] == len(expected) - nx.number_of_isolates(expected)


def test_rewire_preserves_degrees(cli, store, simulated_inputs, unique_name):
    cli.get_text("rewire", "sim-net", "--name", unique_name)
    rows = store.query(
        "MATCH (a:Protein {network: $name})-[:INTERACTS]->(b) RETURN a.id, b.id",
        {"name": unique_name},
    )
    rewired = nx.Graph(tuple(row.values()) for row in rows)
    assert dict(rewired.degree) == dict(NETWORK.degree)
    assert nx.number_of_selfloops(rewired) == 0
    assert len(nx.intersection(rewired, NETWORK).edges) < 0.3 * len(NETWORK.edges)


def test_bridge_is_first_of_equally_short_paths(store, unique_name):
    first, last, *middle = simulated.GENES[:22]
    edges = [(end, gene) for gene in middle for end in (first, last)]
    store.load_network(pd.DataFrame(edges, columns=["source", "target"]), unique_name)
    network = find_record(store.graph, unique_name)
    _, topology = align_genes(store.graph, network, pd.Index([first, last]))
    subnetwork = SubnetworkSet.from_target(np.arange(2), np.array([0, 2]), 0, 0, *np.zeros((2, 1)))
    assert topology.find_bridges(subnetwork) == [[min(set(range(22)) - set(topology.positions))]]
