"""How the members of a subnetwork interact among themselves."""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from netmark.kernels.arrays import BoolArray, IntArray
from netmark.kernels.jit import kernel
from netmark.methods.subnetworks import SubnetworkSet


class GeneGraph(NamedTuple):
    """The interactions among a run's genes, in CSR form."""

    offsets: IntArray
    neighbors: IntArray

    @classmethod
    def from_adjacency(cls, adjacency: sp.csr_array) -> Self:
        return cls(adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.uint32))


def add_connectivity(subnetworks: SubnetworkSet, adjacency: sp.csr_array) -> SubnetworkSet:
    """Add the attributes `interactions` (among the members) and `connected` (by those alone)."""
    graph = GeneGraph.from_adjacency(adjacency)
    counts, is_connected = _measure_connectivity(subnetworks.members, subnetworks.offsets, graph)
    return subnetworks.add_attributes({"interactions": counts, "connected": is_connected})


@kernel
def _measure_connectivity(
    members: IntArray, offsets: IntArray, graph: GeneGraph
) -> tuple[IntArray, BoolArray]:
    """Search each subnetwork depth-first, starting again at each member that was not reached."""
    interaction_counts = np.zeros(len(offsets) - 1, np.int64)
    component_counts = np.zeros(len(offsets) - 1, np.int64)
    member_of = np.full(len(graph.offsets) - 1, -1)
    visited_in = np.full(len(graph.offsets) - 1, -1)
    for subnetwork in range(len(offsets) - 1):
        genes = members[offsets[subnetwork] : offsets[subnetwork + 1]]
        member_of[genes] = subnetwork
        for start in genes:
            if visited_in[start] == subnetwork:
                continue
            component_counts[subnetwork] += 1
            visited_in[start] = subnetwork
            stack = [np.int64(start)]
            while stack:
                gene = stack.pop()
                for neighbor in graph.neighbors[graph.offsets[gene] : graph.offsets[gene + 1]]:
                    if member_of[neighbor] != subnetwork:
                        continue
                    interaction_counts[subnetwork] += neighbor > gene
                    if visited_in[neighbor] != subnetwork:
                        visited_in[neighbor] = subnetwork
                        stack.append(np.int64(neighbor))
    return interaction_counts, component_counts == 1
