"""Networks that are written and deleted in many concurrent transactions."""

import numpy as np
import pandas as pd

from netmark.graph import networks, staging
from netmark.graph.records import NetworkRecord
from tests.support import simulated

EDGE_COUNT_QUERY = "RETURN COUNT { ()-[:INTERACTS]->() } AS edges"


def test_network_in_blocks_is_complete_and_deleted(store, unique_name, monkeypatch):
    monkeypatch.setattr(networks, "EDGES_PER_BLOCK", 20)
    monkeypatch.setattr(staging, "EDGES_PER_PURGE", 20)
    edges = simulated.create_network().iloc[:, :2]
    edges = edges.assign(score=np.linspace(0, 1, len(edges)).round(4))
    expected_count = store.query(EDGE_COUNT_QUERY)
    store.load_network(edges, unique_name)

    record = staging.get_record(store.graph, unique_name, NetworkRecord)
    network = networks.read_network(store.graph, record)
    ids = network.genes["id"].to_numpy()
    stored = pd.DataFrame(ids[network.edges[["a", "b"]]]).assign(score=network.edges["score"])
    assert get_scores(stored) == get_scores(edges)
    store.delete(unique_name)
    assert store.query(EDGE_COUNT_QUERY) == expected_count


def get_scores(edges):
    return {frozenset((a, b)): score for a, b, score in edges.itertuples(index=False)}
