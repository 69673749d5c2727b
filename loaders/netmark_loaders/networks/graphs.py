"""Convert GraphML, CX2 and NetworkX graphs to tables of edges."""

import json
import re
from xml.etree.ElementTree import ParseError

import pandas as pd
lazy import networkx as nx
lazy from ndex2.cx2 import CX2Network, CX2NetworkXFactory
lazy from ndex2.exceptions import NDExError

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import TextColumn, combine_id_columns
from netmark_loaders.io.cells import clean_cell, is_majority_match, normalize_column_name
from netmark_loaders.io.files import MAX_BYTES_IN_MEMORY, InputFile
from netmark_loaders.io.formats import find_columns
from netmark_loaders.networks.formats import EDGE_ATTRIBUTES

_SERIAL_NUMBER = re.compile(r"n?\d+")
_NAME_ATTRIBUTE = re.compile("name|label|symbol|entrez")


def detect_graph_format(file: InputFile) -> str | None:
    if re.match(r"<(\?xml|graphml|!--)", file.leading_text):
        return "graphml"
    return "cx2" if re.match(r'\[\s*\{|\{\s*"', file.leading_text) else None


def read_graph(file: InputFile, graph_format: str) -> nx.Graph:
    file.max_bytes = MAX_BYTES_IN_MEMORY
    try:
        if graph_format == "graphml":
            with file.open_bytes() as stream:
                return nx.read_graphml(stream)
        return _read_cx2(file)
    except InputError:
        raise
    except (ParseError, nx.NetworkXError, KeyError, TypeError, ValueError) as error:
        reason = f"it is not valid GraphML or CX2 ({error}). Export it again."
        raise file.create_error(reason) from error


def _read_cx2(file: InputFile) -> nx.Graph:
    if "CXVersion" not in file.leading_text:
        raise ValueError("CXVersion is missing")
    with file.open_text() as stream:
        aspects = json.load(stream)
    network = CX2Network()
    try:
        network.create_from_raw_cx2(aspects)
    except NDExError as error:
        raise ValueError(error) from error
    return CX2NetworkXFactory().get_graph(network)


def convert_graph(
    graph: nx.Graph, genes: GeneTable, id_type: str | None, channel: str | None
) -> tuple[pd.DataFrame, str]:
    """Return the edges as text (a, b, and any score and type), and the name of the id attribute."""
    label, node_ids = combine_id_columns(_list_node_columns(graph), genes, id_type)
    id_by_node = dict(zip(graph, node_ids, strict=True))
    edges = list(graph.edges(data=True))
    frame = pd.DataFrame([(id_by_node[a], id_by_node[b]) for a, b, _ in edges], columns=["a", "b"])
    keys = sorted({*attributes for _, _, attributes in edges}, key=str)
    selectors = dict(EDGE_ATTRIBUTES)
    if channel:
        selectors["score"] = normalize_column_name(channel)
    for role, index in find_columns([str(key) for key in keys], selectors).items():
        frame[role] = [_format_value(attributes.get(keys[index])) for _, _, attributes in edges]
    return frame, label


def _list_node_columns(graph: nx.Graph) -> list[TextColumn]:
    """Return the node ids and each attribute. Names precede ids that are serial numbers."""
    nodes = graph.nodes(data=True)
    keys = sorted({*attributes for _, attributes in nodes}, key=str)
    node_ids = [_format_value(node) for node in graph]
    has_serial_ids = is_majority_match(_SERIAL_NUMBER.fullmatch, node_ids)
    name_columns = []
    other_columns = [("node id", node_ids)]
    for key in keys:
        column = (str(key), [_format_value(attributes.get(key)) for _, attributes in nodes])
        if has_serial_ids and _NAME_ATTRIBUTE.search(normalize_column_name(str(key))):
            name_columns.append(column)
        else:
            other_columns.append(column)
    return name_columns + other_columns


def _format_value(value: object) -> str:
    return "" if value is None else clean_cell(str(value))
