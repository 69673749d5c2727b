"""Subnetworks as graphs: NetworkX, GraphML and CX2."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import networkx as nx
lazy from ndex2.cx2 import CX2Network

from netmark.graph.drawings import Drawing
from netmark.graph.records import RunRecord
from netmark.report.tables import list_member_effects, replace_control_characters
from netmark.results import Subnetwork

CX2_STYLE_PATH = Path(__file__).with_name("assets") / "cx2_style.json"
ROLES = ("seed", "member", "bridge")


def build_network(
    run: RunRecord, subnetworks: Sequence[Subnetwork], drawings: Sequence[Drawing]
) -> nx.Graph:
    """Return their union. A protein gets the first of ROLES that it has in any of them.

    A member gets its effect in the best of them, and the class that it refers to.
    """
    effect_name = drop_keys({"effect_name": run.properties.get("effect_name")})
    network = nx.Graph(name=run.name, netmark_run=run.name, **effect_name)
    if len(subnetworks) == 1:
        network.graph |= get_scalar_attributes(subnetworks[0])
    for subnetwork, drawing in zip(subnetworks, drawings, strict=True):
        gene_ids = [protein["id"] for protein in drawing.proteins]
        for gene_id, protein in zip(gene_ids, drawing.proteins, strict=True):
            if gene_id not in network:
                network.add_node(gene_id, **drop_keys(protein, "id"), member_of=[], bridge_in=[])
            node = network.nodes[gene_id]
            node["role"] = min(node["role"], protein["role"], key=ROLES.index)
            node["bridge_in" if protein["role"] == "bridge" else "member_of"].append(
                subnetwork["rank"]
            )
        effect_class = drop_keys({"effect_class": subnetwork.get("effect_class")})
        for gene_id, effects in zip(gene_ids, list_member_effects(subnetwork), strict=False):
            if "effect" not in network.nodes[gene_id]:
                network.nodes[gene_id].update(effects | effect_class)
        for source, target, score in drawing.interactions:
            network.add_edge(gene_ids[source], gene_ids[target], **drop_keys({"score": score}))
    return network


def format_graphml(network: nx.Graph) -> bytes:
    """GraphML has no lists, and XML no control characters."""
    network = nx.relabel_nodes(network, replace_control_characters)
    for _, node in network.nodes(data=True):
        node["name"] = node["symbol"]
        node |= {key: _flatten_value(value) for key, value in node.items()}
    network.graph = {key: _flatten_value(value) for key, value in network.graph.items()}
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer)  # named key ids would collide between graph and nodes
    return buffer.getvalue()


def format_cx2(network: nx.Graph) -> bytes:
    cx2 = CX2Network()
    for key, value in network.graph.items():
        cx2.add_network_attribute(
            key, value, cx2.get_declared_type("networkAttributes", key, value)
        )
    cx2.set_visual_properties(_create_cx2_style(network))
    node_ids = {}
    for gene_id, node in network.nodes(data=True):
        attributes = {key: value for key, value in node.items() if value != []}  # [] has no type
        attributes |= {"name": node["symbol"], "gene": gene_id}
        node_ids[gene_id] = cx2.add_node(attributes=attributes)
    for source, target, edge in network.edges(data=True):
        attributes = edge | {"interaction": "interacts with"}
        cx2.add_edge(source=node_ids[source], target=node_ids[target], attributes=attributes)
    return json.dumps(cx2.to_cx2()).encode()


def _create_cx2_style(network: nx.Graph) -> dict[str, object]:
    """Scale the colors, which the file gives from -1 to 1, to the largest effect."""
    limit = max((abs(effect) for _, effect in network.nodes(data="effect", default=0)), default=0)
    style = json.loads(CX2_STYLE_PATH.read_text())
    for interval in style["nodeMapping"]["NODE_BACKGROUND_COLOR"]["definition"]["map"]:
        for end in interval.keys() & {"min", "max"}:
            interval[end] *= limit or 1.0
    return dict(style)


def get_scalar_attributes(subnetwork: Subnetwork) -> dict[str, object]:
    return {key: item for key, item in drop_keys(subnetwork).items() if not isinstance(item, list)}


def drop_keys(attributes: Mapping[str, object], *keys: str) -> dict[str, object]:
    """Also drop nulls, which none of the graph formats has."""
    return {key: item for key, item in attributes.items() if key not in keys and item is not None}


def _flatten_value(value: object) -> object:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return replace_control_characters(value) if isinstance(value, str) else value
