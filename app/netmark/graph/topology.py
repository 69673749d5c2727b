"""The neighborhoods and indices of a whole network as arrays, fetched once and cached on disk."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed

from netmark.files import get_topology_cache_directory, write_atomically
from netmark.graph import proteins
from netmark.graph.connection import Graph, Row
from netmark.graph.records import NetworkRecord
from netmark.kernels import bitsets
from netmark.kernels.arrays import Bitsets, IntArray, compute_offsets, split_rows
from netmark.kernels.communities import find_communities
from netmark.methods.subnetworks import SubnetworkSet
from netmark.progress import track_progress
from netmark.resources import get_cpu_count
from netmark_cypher import load_query

MAX_TRAVERSED_RELATIONSHIPS = 100_000_000  # Neo4j needs about half a minute for these
MAX_QUERY_HOPS = 10
SEEDS_PER_BATCH = 125  # an index of these needs up to about 250 MB in Neo4j on BioGRID
MAX_CONNECTIONS = 4

type Arrays = dict[str, np.ndarray]
type Connector = Callable[[], AbstractContextManager[Graph]]


class NetworkTopology:
    """The `Topology` of a stored network, for the genes at the protein `positions`."""

    max_query_hops = MAX_QUERY_HOPS

    def __init__(self, connect: Connector, network: NetworkRecord, positions: IntArray) -> None:
        self.connect = connect
        self.network = network
        self.positions = positions

    def get_degrees(self) -> IntArray:
        return np.take(np.diff(self.adjacency.indptr), self.positions)

    def get_adjacency(self) -> sp.csr_array:
        return self.adjacency[self.positions][:, self.positions]

    def get_communities(self) -> IntArray:
        return find_communities(self.adjacency)[self.positions]

    def get_neighborhoods(self, hops: int | None) -> Bitsets:
        if hops is None:
            return bitsets.create_full_sets(len(self.positions))
        query_hops = self._limit_query_hops(hops)
        neighborhoods = self._fetch_neighborhoods(query_hops)
        for _ in range(query_hops, hops):
            expanded = self._expand_neighborhoods(neighborhoods)
            if np.array_equal(expanded, neighborhoods):
                break
            neighborhoods = expanded
        return self._restrict_to_genes(neighborhoods)

    def count_index_entries(self) -> int:
        neighborhoods = self._restrict_to_genes(self._compute_two_hop_sets())
        return int(np.bitwise_count(neighborhoods).sum()) - len(neighborhoods)

    def get_index(self, name: str) -> sp.csr_array:
        def fetch_arrays() -> Arrays:
            row_sizes = np.bitwise_count(self._compute_two_hop_sets()).sum(axis=1, dtype=int) - 1
            offsets = compute_offsets(row_sizes)
            indices = np.empty(offsets[-1], np.int32)
            data = np.empty(offsets[-1], np.float32)
            query = partial(proteins.query_indices, index_names=[name])
            for row in self._fetch_rows(f"Fetching the {name} index", query):
                columns = np.array(row["neighbors"], np.int32)
                order = np.argsort(columns)
                start, end = offsets[row["position"] : row["position"] + 2]
                indices[start:end] = columns[order]
                data[start:end] = np.array(row["values"])[order]
            return {"data": data, "indices": indices, "indptr": offsets}

        cache_key = load_query(proteins.INDICES_QUERY) + name
        index = self._to_matrix(self._load_cached(cache_key, fetch_arrays))
        index = index[self.positions]  # in two statements, to free the whole matrix early
        return index[:, self.positions]

    def find_bridges(self, subnetworks: SubnetworkSet) -> list[list[int]]:
        """Return for each subnetwork the non-members that join each member to an earlier one."""
        members = [self.positions[subnetworks.get_members(i)] for i in range(len(subnetworks))]
        pairs = self._pair_distant_members(members)
        with self.connect() as graph:
            rows = graph.run_query(
                "topology/find_shortest_paths",
                key=self.network.key,
                pairs=sorted({*subnetwork_pairs for subnetwork_pairs in pairs}),
            )
        paths = {tuple(row["pair"]): row["between"] for row in rows}
        return [
            sorted({*paths[pair] for pair in subnetwork_pairs} - set(positions.tolist()))
            for subnetwork_pairs, positions in zip(pairs, members, strict=True)
        ]

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """The adjacency matrix of all proteins."""

        def fetch_arrays() -> Arrays:
            query = partial(proteins.query_neighborhoods, hops=1)
            rows = self._fetch_rows("Fetching neighbors", query)
            neighbors = [np.array(sorted(row["neighbors"]), np.int32) for row in rows]
            offsets = compute_offsets(np.array([len(row) for row in neighbors]))
            data = np.ones(offsets[-1], bool)
            return {"data": data, "indices": np.concatenate(neighbors), "indptr": offsets}

        cache_key = load_query(proteins.NEIGHBORHOODS_QUERY)
        return self._to_matrix(self._load_cached(cache_key, fetch_arrays))

    def _pair_distant_members(self, members: Sequence[IntArray]) -> list[set[tuple[int, int]]]:
        """Pair each member with its nearest earlier member, unless the two are adjacent."""
        pairs: list[set[tuple[int, int]]] = [set() for _ in members]
        pending = [(i, k) for i, positions in enumerate(members) for k in range(1, len(positions))]
        neighborhoods = self._fetch_neighborhoods(1)
        hops = 1
        while True:
            unreached = []
            for subnetwork, index in pending:
                member = int(members[subnetwork][index])
                nearest = bitsets.find_first_item(
                    neighborhoods, member, members[subnetwork][:index]
                )
                if nearest < 0:
                    unreached.append((subnetwork, index))
                elif hops > 1:
                    pairs[subnetwork].add((member, nearest))
            expanded = self._expand_neighborhoods(neighborhoods) if unreached else neighborhoods
            if np.array_equal(expanded, neighborhoods):
                return pairs
            pending = unreached
            neighborhoods = expanded
            hops += 1

    def _limit_query_hops(self, hops: int) -> int:
        """Return the widest radius up to `hops` that Cypher serves quickly; unions add the rest."""
        max_hops = min(hops, self.max_query_hops)
        walk_counts = np.ones(self.network.proteins)
        for radius in range(1, max_hops + 1):
            walk_counts = np.minimum(self.adjacency @ walk_counts, self.adjacency.nnz)
            if radius > 1 and walk_counts.sum() > MAX_TRAVERSED_RELATIONSHIPS:
                return radius - 1
        return max_hops

    def _fetch_neighborhoods(self, hops: int) -> Bitsets:
        """Return for each protein the proteins within `hops`."""

        def fetch_arrays() -> Arrays:
            query = partial(proteins.query_neighborhoods, hops=hops)
            rows = self._fetch_rows(f"Fetching {hops}-hop neighborhoods", query)
            neighbors = (np.array(row["neighbors"], np.int32) for row in rows)
            return {"sets": bitsets.create_neighborhood_sets(self.network.proteins, neighbors)}

        if hops == 1:
            neighbors = np.split(self.adjacency.indices, self.adjacency.indptr[1:-1])
            return bitsets.create_neighborhood_sets(self.network.proteins, neighbors)
        cache_key = load_query(proteins.NEIGHBORHOODS_QUERY, hops)
        return self._load_cached(cache_key, fetch_arrays)["sets"]

    def _compute_two_hop_sets(self) -> Bitsets:
        """Use unions, so that the size of an index is known before it is fetched."""
        return self._expand_neighborhoods(self._fetch_neighborhoods(1))

    def _expand_neighborhoods(self, neighborhoods: Bitsets) -> Bitsets:
        adjacency = self.adjacency
        return bitsets.expand_neighborhoods(neighborhoods, adjacency.indptr, adjacency.indices)

    def _restrict_to_genes(self, neighborhoods: Bitsets) -> Bitsets:
        blocks = []
        for positions in split_rows(self.positions):
            masks = bitsets.unpack_bits(neighborhoods[positions], self.network.proteins)
            blocks.append(bitsets.pack_bits(masks.take(self.positions, axis=1)))
        return np.concatenate(blocks)

    def _to_matrix(self, arrays: Arrays) -> sp.csr_array:
        offsets = arrays["indptr"].astype(np.int32 if arrays["indptr"][-1] < 2**31 else np.int64)
        shape = (self.network.proteins, self.network.proteins)
        return sp.csr_array((arrays["data"], arrays["indices"], offsets), shape)

    def _fetch_rows(
        self, description: str, query: Callable[[Graph, NetworkRecord, range], list[Row]]
    ) -> Iterator[Row]:
        """Yield a row for every protein in order, using several connections."""

        def fetch_batch(start: int) -> list[Row]:
            seeds = range(self.network.proteins)[start : start + SEEDS_PER_BATCH]
            return sorted(query(graph, self.network, seeds), key=lambda row: row["position"])

        starts = range(0, self.network.proteins, SEEDS_PER_BATCH)
        thread_count = min(get_cpu_count(), MAX_CONNECTIONS)
        parallel = Parallel(thread_count, backend="threading", return_as="generator", batch_size=1)
        with self.connect() as graph:
            batches = parallel(map(delayed(fetch_batch), starts))
            for batch in track_progress(batches, description, len(starts)):
                yield from batch

    def _load_cached(self, cache_key: str, fetch_arrays: Callable[[], Arrays]) -> Arrays:
        file_name = f"{hashlib.sha256(cache_key.encode()).hexdigest()}.npz"
        path = get_topology_cache_directory(self.network.fingerprint) / file_name
        try:
            with path.open("rb") as file, np.load(file) as archive:
                return dict(archive)
        except Exception:  # absent or damaged; the archive's checksums detect any damage
            arrays = fetch_arrays()
        with contextlib.suppress(OSError), write_atomically(path) as temporary_path:
            np.savez(temporary_path, allow_pickle=False, **arrays)
        return arrays


class PortableTopology(NetworkTopology):
    """A topology that keeps its arrays in memory, so that a pickled copy needs no server.

    Neighborhoods of any radius are unions over the adjacency matrix. It connects only for an index
    that neither it nor the disk cache has.
    """

    max_query_hops = 1

    def __init__(self, connect: Connector, network: NetworkRecord, positions: IntArray) -> None:
        super().__init__(connect, network, positions)
        self._indices: dict[str, sp.csr_array] = {}

    def get_index(self, name: str) -> sp.csr_array:
        if name not in self._indices:
            self._indices[name] = super().get_index(name)
        return self._indices[name]
