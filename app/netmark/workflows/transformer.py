"""A scikit-learn transformer on a stored network."""

import copy
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial

import numpy as np
import pandas as pd

from netmark.graph.connection import Graph
from netmark.graph.genes import read_gene_table
from netmark.graph.records import NetworkRecord
from netmark.graph.staging import get_record
from netmark.graph.topology import PortableTopology
from netmark.methods.base import AnyMethod
from netmark.model.transformer import GeneAlignment, SubnetworkTransformer
from netmark.options import SearchOptions
from netmark.workflows.database import StoreLocation, connect_store
from netmark.workflows.searches import locate_genes


def create_transformer(
    graph: Graph,
    location: StoreLocation,
    network_name: str,
    genes: Iterable[object],
    method: AnyMethod,
    options: SearchOptions,
) -> SubnetworkTransformer:
    network = get_record(graph, network_name, NetworkRecord)
    columns = [str(gene) for gene in genes]
    resolved_ids = read_gene_table(graph, network.taxon).resolve_ids(columns).to_numpy()
    column_gene_ids = pd.Index(np.where(pd.isna(resolved_ids), columns, resolved_ids))
    gene_ids, positions = locate_genes(graph, network, column_gene_ids.unique().sort_values())
    topology = PortableTopology(lambda: nullcontext(graph), network, positions)
    topology.get_degrees()  # loads the adjacency matrix
    method.fetch_neighborhoods(topology)
    topology.connect = partial(
        connect_store, copy.replace(location, auth=None)
    )  # no password is pickled
    alignment = GeneAlignment(columns, column_gene_ids, gene_ids, topology)
    return SubnetworkTransformer(method, alignment, options.top, options.max_overlap, options.seed)
