"""`neighbors`, `topology` and `query`. They import no array library, so they start quickly."""

from collections.abc import Mapping
from numbers import Integral

from netmark.errors import OptionError
from netmark.graph.connection import Graph, to_json_value
from netmark.graph.proteins import NO_SHARED_NEIGHBORS, ProteinNames, read_distances, read_indices
from netmark.graph.records import NetworkRecord
from netmark.graph.staging import get_record, use_store
from netmark.results import JsonObject, Neighbors, SharedNeighbors
from netmark_cypher import load_saved_queries


def find_neighbors(graph: Graph, gene: str, network_name: str, hops: int) -> Neighbors:
    if not isinstance(hops, Integral) or hops < 1:
        raise OptionError(f"`hops` should be an integer of 1 or more; got {hops!r}.")
    names = ProteinNames.from_network(graph, get_record(graph, network_name, NetworkRecord))
    seed = names.find_position(graph, gene)
    distances = read_distances(graph, names.network, seed, int(hops))
    positions = sorted(distances, key=lambda position: (distances[position], names.ids[position]))
    rows: list[JsonObject] = [
        {**names.describe_protein(position), "hops": distances[position]} for position in positions
    ]
    return Neighbors(gene=names.symbols[seed], network=network_name, neighbors=rows)


def compute_indices(
    graph: Graph, gene: str, network_name: str, other: str | None
) -> SharedNeighbors:
    names = ProteinNames.from_network(graph, get_record(graph, network_name, NetworkRecord))
    seed = names.find_position(graph, gene)
    indices = read_indices(graph, names.network, seed)
    if other is not None:
        other_position = names.find_position(graph, other)
        if other_position == seed:
            raise OptionError(f"{gene!r} and {other!r} are the same gene. Give two different ones.")
        indices = {other_position: indices.get(other_position, dict(NO_SHARED_NEIGHBORS))}
    positions = sorted(
        indices, key=lambda position: (-indices[position]["jaccard"], names.ids[position])
    )
    rows: list[JsonObject] = [
        {**names.describe_protein(position), **indices[position]} for position in positions
    ]
    return SharedNeighbors(gene=names.symbols[seed], network=network_name, pairs=rows)


def run_query(
    graph: Graph, cypher: str, parameters: Mapping[str, object], write: bool
) -> list[JsonObject]:
    saved_queries = load_saved_queries()
    text = saved_queries.get(cypher, cypher)
    if len(text.split()) == 1 and "(" not in text:
        raise OptionError(
            f"{text!r} is not Cypher, a file or a saved query. The saved queries are"
            f" {', '.join(saved_queries)}."
        )
    if write:
        with use_store(graph):
            rows = graph.run_user_write(text, parameters)
    else:
        rows = graph.read_rows(text, parameters)
    return [{key: to_json_value(value) for key, value in row.items()} for row in rows]
