"""Writing and reading tables of gene scores."""

import pandas as pd

from netmark.graph.connection import Graph, Transaction
from netmark.graph.genes import get_gene_key_prefix, merge_genes
from netmark.graph.inputs import Provenance, check_record_count, publish_input
from netmark.graph.records import ScoresRecord
from netmark.graph.staging import Draft
from netmark_loaders.tables import Scores


def write_scores(draft: Draft, scores: Scores, provenance: Provenance) -> str:
    def publish_scores(transaction: Transaction) -> str:
        merge_genes(transaction, scores.genes, provenance.taxon)
        transaction.run_query(
            "inputs/create_scores",
            key=draft.key,
            prefix=get_gene_key_prefix(provenance.taxon),
            ids=scores.genes["id"].tolist(),
            z_scores=scores.z_scores.tolist(),
        )
        properties = {
            "genes": len(scores.genes),
            "statistic": scores.statistic,
            "signed": scores.is_signed,
            "complete": scores.is_complete,
        }
        return publish_input(transaction, draft, scores, provenance, properties)

    return draft.graph.run_transaction(publish_scores)


def read_scores(graph: Graph, scores: ScoresRecord) -> pd.Series:
    """Return the z-scores, indexed and sorted by gene id."""
    (row,) = graph.run_query("inputs/read_scores", key=scores.key)
    check_record_count(scores, "genes", len(row["ids"]))
    return pd.Series(row["z_scores"], row["ids"]).sort_index()
