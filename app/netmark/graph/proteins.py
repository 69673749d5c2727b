"""Neighborhoods and shared-neighbor indices from Cypher, for one protein or for thousands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from netmark.errors import NotFoundError
from netmark.graph.connection import Graph, Row
from netmark.graph.genes import read_gene_table
from netmark.graph.inputs import read_proteins
from netmark.graph.records import NetworkRecord
from netmark_cypher import load_query

NO_SHARED_NEIGHBORS = frozendict(shared=0, jaccard=0.0, kulczynski=0.0, tversky=0.0)
NEIGHBORHOODS_QUERY = "topology/find_neighborhoods"
INDICES_QUERY = "topology/compute_indices"


def query_neighborhoods(
    graph: Graph, network: NetworkRecord, seeds: Sequence[int], hops: int
) -> list[Row]:
    """Return a row (position, neighbors) for each seed."""
    parameters = {"key": network.key, "seeds": list(seeds)}
    return graph.read_rows(load_query(NEIGHBORHOODS_QUERY, hops), parameters)


def query_indices(
    graph: Graph, network: NetworkRecord, seeds: Sequence[int], index_names: Sequence[str]
) -> list[Row]:
    """Return a row (position, index, neighbors, values) for each seed and index."""
    return graph.run_query(
        INDICES_QUERY, key=network.key, seeds=list(seeds), indices=list(index_names)
    )


def read_distances(graph: Graph, network: NetworkRecord, seed: int, hops: int) -> dict[int, int]:
    """Return the distance of each other protein within `hops` of `seed`, by position."""
    distances = {seed: 0}
    for radius in range(1, hops + 1):
        (row,) = query_neighborhoods(graph, network, [seed], radius)
        new_positions = set(row["neighbors"]) - distances.keys()
        distances |= dict.fromkeys(new_positions, radius)
        if not new_positions or len(distances) == network.proteins:
            break
    del distances[seed]
    return distances


def read_indices(graph: Graph, network: NetworkRecord, seed: int) -> dict[int, dict[str, float]]:
    """Return all indices of each protein within two hops of `seed`, by position."""
    indices: dict[int, dict[str, float]] = {}
    for row in query_indices(graph, network, [seed], list(NO_SHARED_NEIGHBORS)):
        for position, value in zip(row["neighbors"], row["values"], strict=True):
            indices.setdefault(position, dict(NO_SHARED_NEIGHBORS))[row["index"]] = value
    return indices


@dataclass(frozen=True)
class ProteinNames:
    network: NetworkRecord
    ids: list[str]
    symbols: list[str]

    @classmethod
    def from_network(cls, graph: Graph, network: NetworkRecord) -> Self:
        proteins = read_proteins(graph, network)
        return cls(network, proteins["id"], proteins["symbol"])

    def describe_protein(self, position: int) -> dict[str, str]:
        return {"id": self.ids[position], "symbol": self.symbols[position]}

    def find_position(self, graph: Graph, gene: str) -> int:
        """Find a gene by id, by symbol in any letter case, or by any name in the gene table."""
        name = str(gene).strip()
        uppercase_symbols = [symbol.upper() for symbol in self.symbols]
        for names, key in (
            (self.ids, name),
            (self.symbols, name),
            (uppercase_symbols, name.upper()),
        ):
            if names.count(key) == 1:
                return names.index(key)
        resolved = read_gene_table(graph, self.network.taxon).lookup_ids([name])
        if resolved.get(name) in self.ids:
            return self.ids.index(resolved[name])
        raise NotFoundError(
            f"Network {self.network.name!r} has no gene {gene!r}, or the name is ambiguous. Give an"
            " official symbol or an Entrez id."
        )
