"""`induce` and `rewire`: networks made from a stored one."""

import copy
from collections.abc import Sequence

import numpy as np
import pandas as pd

from netmark.errors import DataError
from netmark.execution.seeding import Stream, create_generator
from netmark.graph.cohorts import read_measured_ids
from netmark.graph.connection import Graph
from netmark.graph.inputs import Provenance, check_compatible
from netmark.graph.networks import read_network
from netmark.graph.records import CohortRecord, NetworkRecord
from netmark.graph.staging import NameRequest, get_record, use_store
from netmark.results import Input
from netmark.workflows.catalog import show_input
from netmark.workflows.load import ParsedSource, request_name, write_input
from netmark_loaders.tables import Network
lazy from netmark.kernels.rewiring import rewire_edges


def induce_network(
    graph: Graph, network_name: str, cohort_names: Sequence[str], name: str, replace: bool
) -> Input:
    record = get_record(graph, network_name, NetworkRecord)
    cohorts = [get_record(graph, cohort_name, CohortRecord) for cohort_name in cohort_names]
    name_request = request_name(graph, NetworkRecord.kind, name, replace)
    with use_store(graph):
        network = read_network(graph, record)
        is_measured = np.ones(len(network.genes), bool)
        for cohort in cohorts:
            check_compatible(graph, record, cohort)
            is_measured &= network.genes["id"].isin(read_measured_ids(graph, cohort)).to_numpy()
        edges = network.edges[is_measured[network.edges["a"]] & is_measured[network.edges["b"]]]
        measured_in = f"measured in {', '.join(cohort_names)}"
        if edges.empty:
            raise DataError(
                f"No interaction of {network_name!r} joins two genes {measured_in}. Check with"
                " `Store.show(NAME)` that the ids were recognized."
            )
        note = (
            f"Kept {len(edges):,} of the {len(network.edges):,} interactions of {network_name!r},"
            f" between genes {measured_in}."
        )
        return _write_derived_network(graph, record, network, edges, note, name_request)


def rewire_network(graph: Graph, network_name: str, name: str, seed: int, replace: bool) -> Input:
    record = get_record(graph, network_name, NetworkRecord)
    name_request = request_name(graph, NetworkRecord.kind, name, replace)
    with use_store(graph):
        network = read_network(graph, record)
        rng = create_generator(seed, Stream.REWIRING)
        pairs = rewire_edges(network.edges[["a", "b"]].to_numpy(), rng)
        edges = pd.DataFrame(pairs, columns=["a", "b"]).assign(score=np.nan)
        unchanged_share = len(edges.merge(network.edges, on=["a", "b"])) / len(edges)
        note = (
            f"Rewired from {network_name!r} with seed {seed};"
            f" {unchanged_share:.1%} of its pairs recur."
        )
        return _write_derived_network(graph, record, network, edges, note, name_request)


def _write_derived_network(
    graph: Graph,
    record: NetworkRecord,
    network: Network,
    edges: pd.DataFrame,
    note: str,
    name: NameRequest,
) -> Input:
    positions, pairs = np.unique(edges[["a", "b"]].to_numpy(), return_inverse=True)
    derived = copy.replace(
        network,
        genes=network.genes.iloc[positions],
        edges=edges.assign(a=pairs[:, 0], b=pairs[:, 1]),
        notes=[note],
        unmatched=[],
    )
    provenance = Provenance(
        taxon=record.taxon, gene_table=record.gene_table, file=record.file, derived_from=record.name
    )
    return show_input(graph, write_input(graph, ParsedSource(derived, provenance), name))
