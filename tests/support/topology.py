"""An in-memory `Topology`, for tests of methods and statistics that need no Neo4j."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from netmark.kernels.bitsets import (
    create_full_sets,
    create_neighborhood_sets,
    expand_neighborhoods,
    pack_bits,
    unpack_bits,
)
from netmark.kernels.communities import find_communities


class ArrayTopology:
    """The network whose edges are the first two columns of `edges`, restricted to `gene_ids`.

    `adjacency` has a row for each of `gene_ids`, followed by the unmeasured proteins.
    """

    def __init__(self, edges, gene_ids):
        endpoints = edges.iloc[:, :2].to_numpy()
        proteins = pd.Index(gene_ids).append(pd.Index(endpoints.ravel())).unique()
        sources, targets = (proteins.get_indexer(column) for column in endpoints.T)
        is_loop = sources == targets
        coordinates = (sources[~is_loop].astype(np.int32), targets[~is_loop].astype(np.int32))
        directed = sp.csr_array((np.ones((~is_loop).sum()), coordinates), (len(proteins),) * 2)
        self.adjacency = (directed + directed.T).sign()
        self.protein_ids = proteins
        self.gene_count = len(gene_ids)

    def get_degrees(self):
        return np.diff(self.adjacency.indptr)[: self.gene_count]

    def get_adjacency(self):
        return self.adjacency[: self.gene_count, : self.gene_count]

    def get_communities(self):
        """Order the proteins by id, as a store does, and leave out genes without an interaction."""
        order = self.protein_ids.argsort()
        order = order[np.diff(self.adjacency.indptr)[order] > 0]
        communities = np.arange(len(self.protein_ids)) + len(order)
        communities[order] = find_communities(self.adjacency[order][:, order].sorted_indices())
        return communities[: self.gene_count]

    def get_neighborhoods(self, hops):
        if hops is None:
            return create_full_sets(self.gene_count)
        offsets = self.adjacency.indptr
        neighbors = self.adjacency.indices
        sets = create_neighborhood_sets(len(offsets) - 1, np.split(neighbors, offsets[1:-1]))
        for _ in range(1, hops):
            sets = expand_neighborhoods(sets, offsets, neighbors)
        return pack_bits(unpack_bits(sets[: self.gene_count], self.gene_count))

    def count_index_entries(self):
        return int(np.bitwise_count(self.get_neighborhoods(2)).sum()) - self.gene_count

    def get_index(self, name):
        is_pair = unpack_bits(self.get_neighborhoods(2), self.gene_count)
        np.fill_diagonal(is_pair, False)
        index = sp.csr_array(is_pair, dtype=np.float32)
        rows, columns = index.tocoo().coords
        if not index.nnz:
            return index
        measured = self.adjacency[: self.gene_count]
        shared = (measured @ measured.T).sorted_indices()[rows, columns]
        row_degrees = self.get_degrees()[rows]
        column_degrees = self.get_degrees()[columns]
        index.data[:] = {
            "tversky": shared / row_degrees,
            "jaccard": shared / (row_degrees + column_degrees - shared),
            "kulczynski": (shared / row_degrees + shared / column_degrees) / 2,
        }[name]
        return index
