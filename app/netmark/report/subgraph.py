"""A run as a py2neo `Subgraph`. py2neo is an optional dependency."""

from collections.abc import Sequence

from netmark.errors import ResourceError
from netmark.graph.drawings import Drawing
from netmark.graph.records import RunRecord
from netmark.report.networks import build_network, drop_keys, get_scalar_attributes
from netmark.report.tables import list_member_effects
from netmark.results import Subnetwork

try:
    from py2neo import Node, Relationship, Subgraph
except ImportError:
    raise ResourceError("This needs py2neo. Install netmark with its py2neo extra.") from None


def build_subgraph(
    run: RunRecord, subnetworks: Sequence[Subnetwork], drawings: Sequence[Drawing]
) -> Subgraph:
    """Return copies of the store's nodes, bound to no database."""
    network = build_network(run, subnetworks, drawings)
    proteins = {
        gene_id: Node("Protein", id=gene_id, symbol=symbol, network=run.network)
        for gene_id, symbol in network.nodes(data="symbol")
    }
    relationships = [
        Relationship(proteins[source], "INTERACTS", proteins[target], **edge)
        for source, target, edge in network.edges(data=True)
    ]
    run_node = Node("Run", **drop_keys(run.properties, "kind"))
    for subnetwork, drawing in zip(subnetworks, drawings, strict=True):
        node = Node("Subnetwork", **get_scalar_attributes(subnetwork))
        relationships.append(Relationship(run_node, "FOUND", node))
        drawn = [proteins[protein["id"]] for protein in drawing.proteins]
        effects = list_member_effects(subnetwork)
        for position, (a, b, c) in enumerate(subnetwork["weights"]):
            role = drawing.proteins[position]["role"]
            properties = {"position": position, "role": role, "a": a, "b": b, "c": c}
            properties |= effects[position]
            relationships.append(Relationship(node, "CONTAINS", drawn[position], **properties))
        for bridge in drawn[subnetwork["size"] :]:
            relationships.append(Relationship(node, "BRIDGED_BY", bridge))
    return Subgraph(relationships=relationships)
