"""Setting up searches on stored networks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import pandas as pd

from netmark.data.dataset import Dataset, intersect_genes
from netmark.execution.executor import Executor, open_executor
from netmark.graph.connection import Graph
from netmark.graph.inputs import read_id_mapping, read_proteins
from netmark.graph.records import CohortRecord, InputRecord, NetworkRecord
from netmark.graph.topology import NetworkTopology
from netmark.kernels.arrays import IntArray
from netmark.methods.base import AnyMethod
from netmark.model.search import SubnetworkSearch
from netmark.options import ExecutionOptions, SearchOptions


class AlignedNetwork(NamedTuple):
    gene_ids: pd.Index  # the measured genes that are in the network
    topology: NetworkTopology


def locate_genes(
    graph: Graph,
    network: NetworkRecord,
    measured_ids: pd.Index,
    inputs: Sequence[InputRecord] = (),
) -> tuple[pd.Index, IntArray]:
    """Return the measured genes that are in `network`, and the positions of their proteins."""
    protein_ids = pd.Index(read_proteins(graph, network)["id"])
    gene_ids = intersect_genes(
        measured_ids,
        protein_ids,
        lambda: [read_id_mapping(graph, record)["resolved"] for record in (*inputs, network)],
    )
    return gene_ids, protein_ids.get_indexer(gene_ids)


def align_network(
    graph: Graph, network: NetworkRecord, dataset: Dataset, cohorts: Sequence[CohortRecord] = ()
) -> AlignedNetwork:
    """`cohorts` are the sources of `dataset`, whose input ids an error quotes."""
    return align_genes(graph, network, dataset.gene_ids, cohorts)


def align_genes(
    graph: Graph, network: NetworkRecord, measured_ids: pd.Index, inputs: Sequence[InputRecord] = ()
) -> AlignedNetwork:
    gene_ids, positions = locate_genes(graph, network, measured_ids, inputs)
    return AlignedNetwork(gene_ids, NetworkTopology(lambda: nullcontext(graph), network, positions))


@contextmanager
def open_searches(
    method: AnyMethod,
    options: SearchOptions,
    dataset: Dataset,
    networks: Mapping[str, AlignedNetwork],
    execution: ExecutionOptions,
) -> Iterator[tuple[dict[str, SubnetworkSearch], Executor]]:
    """Check the memory, then yield a search on each of the `networks` and an executor."""
    required_bytes = max(
        method.estimate_memory(dataset.expression, network.topology)
        for network in networks.values()
    )
    with open_executor(execution, required_bytes) as executor:
        searches = {
            name: SubnetworkSearch(method, options, gene_ids, method.fetch_neighborhoods(topology))
            for name, (gene_ids, topology) in networks.items()
        }
        yield searches, executor
