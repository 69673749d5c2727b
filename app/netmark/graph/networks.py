"""Writing and reading networks."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netmark.graph import inputs
from netmark.graph.connection import Graph, Transaction
from netmark.graph.genes import get_gene_key_prefix, merge_genes
from netmark.graph.records import NetworkRecord
from netmark.graph.staging import Draft
from netmark.progress import track_progress
from netmark_cypher import load_query
from netmark_loaders.tables import Network

EDGES_PER_BLOCK = 30_000


def write_network(draft: Draft, network: Network, provenance: inputs.Provenance) -> str:
    genes = network.genes
    edges = network.edges
    degrees = np.bincount(edges[["a", "b"]].to_numpy().ravel(), minlength=len(genes))

    def create_proteins(transaction: Transaction) -> None:
        merge_genes(transaction, genes, provenance.taxon)
        transaction.run_query(
            "inputs/create_proteins",
            key=draft.key,
            prefix=get_gene_key_prefix(provenance.taxon),
            ids=genes["id"].tolist(),
            symbols=genes["symbol"].tolist(),
            degrees=degrees.tolist(),
        )

    def create_interactions(transaction: Transaction, block: pd.DataFrame) -> None:
        positions, ends = np.unique(block[["a", "b"]].to_numpy(), return_inverse=True)
        transaction.run_query(
            "inputs/create_interactions",
            key=draft.key,
            positions=positions.tolist(),
            a=ends[:, 0].tolist(),
            b=ends[:, 1].tolist(),
            scores=block["score"].astype(object).where(block["score"].notna(), None).tolist(),
        )

    def publish_network(transaction: Transaction) -> str:
        sizes = {"proteins": len(genes), "interactions": len(edges)}
        return inputs.publish_input(transaction, draft, network, provenance, sizes)

    draft.graph.run_transaction(create_proteins)
    rounds = _schedule_blocks(edges, degrees)
    for blocks in track_progress(rounds, "Writing interactions", len(rounds)):
        draft.graph.run_concurrent_writes(create_interactions, blocks)
    return draft.graph.run_transaction(publish_network)


def _schedule_blocks(edges: pd.DataFrame, degrees: NDArray[np.intp]) -> list[list[pd.DataFrame]]:
    """Split `edges` into rounds of blocks. The blocks of one round have no protein in common.

    The proteins are partitioned by equal sums of `degrees`, and a block has the edges between two
    partitions. As in a round-robin tournament, partitions i and j meet in round (i + j) mod n.
    """
    partition_count = math.ceil(math.sqrt(2 * len(edges) / EDGES_PER_BLOCK))
    partitions = (np.cumsum(degrees) - degrees) * partition_count // degrees.sum()
    first = partitions[edges["a"]]
    second = partitions[edges["b"]]
    rounds: list[list[pd.DataFrame]] = [[] for _ in range(partition_count)]
    for (i, j), block in edges.groupby([first, second]):
        rounds[(i + j) % partition_count].append(block)
    return rounds


def read_network(graph: Graph, network: NetworkRecord) -> Network:
    blocks = graph.consume_rows(
        load_query("inputs/read_interactions"),
        {"key": network.key},
        lambda rows: [
            (np.full(len(targets), source, np.int32), np.array(targets, np.int32), np.array(scores))
            for source, targets, scores in rows
        ],
    )
    inputs.check_record_count(network, "interactions", sum(len(block[0]) for block in blocks))
    sources, targets, scores = map(np.concatenate, zip(*blocks, strict=True))
    edges = pd.DataFrame({"a": sources, "b": targets, "score": scores})
    return Network(
        edges=edges.sort_values(["a", "b"], ignore_index=True),
        genes=pd.DataFrame(inputs.read_proteins(graph, network)),
        notes=[],
        counts={},
        sha256=network.sha256,
        **inputs.read_id_mapping(graph, network),
    )
