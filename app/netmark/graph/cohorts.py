"""Writing and reading cohorts."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netmark.graph.connection import Graph, Transaction
from netmark.graph.genes import get_gene_key_prefix, merge_genes
from netmark.graph.inputs import Provenance, check_record_count, publish_input, read_sample_table
from netmark.graph.records import CohortRecord
from netmark.graph.staging import Draft
from netmark.progress import track_progress
from netmark_cypher import load_query
lazy from netmark.data.preparation import CohortTables
lazy from netmark_loaders.tables import Cohort

VALUES_PER_BATCH = 4_000_000
RESERVED_PROPERTIES = ("", "id", "position", "netmark_key")
# Leading zeros, or more digits than a float has, mark an identifier.
NUMBER_PATTERN = re.compile(r"[-+]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def write_cohort(draft: Draft, cohort: Cohort, provenance: Provenance) -> str:
    gene_count, sample_count = cohort.values.shape
    batch_size = max(VALUES_PER_BATCH // sample_count, 1)

    def write_batch(start: int, transaction: Transaction) -> None:
        genes = cohort.genes.iloc[start : start + batch_size]
        merge_genes(transaction, genes, provenance.taxon)
        transaction.run_query(
            "inputs/create_measures",
            key=draft.key,
            prefix=get_gene_key_prefix(provenance.taxon),
            ids=genes["id"].tolist(),
            values=[row.tobytes() for row in cohort.values[start:][:batch_size].astype("<f4")],
        )

    def publish_cohort(transaction: Transaction) -> str:
        samples = _get_sample_properties(cohort.samples)
        transaction.run_query("inputs/create_samples", key=draft.key, samples=samples)
        transaction.write_document(f"{draft.key}/samples", cohort.samples.to_dict("split"))
        sizes = {"genes": gene_count, "samples": sample_count, "columns": list(cohort.samples)}
        return publish_input(transaction, draft, cohort, provenance, sizes)

    starts = range(0, gene_count, batch_size)
    for start in track_progress(starts, "Writing expression", len(starts)):
        draft.graph.run_transaction(partial(write_batch, start))
    return draft.graph.run_transaction(publish_cohort)


def write_sample_numbers(graph: Graph, cohort: CohortRecord) -> None:
    """Convert the properties of samples that were stored as text only."""
    samples = [
        {name: value for name, value in row.items() if not isinstance(value, str)}
        for row in _get_sample_properties(pd.DataFrame(**read_sample_table(graph, cohort)))
    ]
    graph.run_write("migration/write_sample_numbers", key=cohort.key, samples=samples)


def _get_sample_properties(samples: pd.DataFrame) -> list[dict[str, str | float]]:
    """Return copies of the rows for Cypher users. A reserved column name gets a prefix."""
    names = []
    for name in samples.columns:
        while name in RESERVED_PROPERTIES:
            name = f"sample_{name}"
            name += "_" * sum(other.startswith(name) for other in samples.columns)
        names.append(name)
    return [
        {name: _parse_cell(value) for name, value in zip(names, row, strict=True) if value}
        | {"id": sample_id, "position": position}
        for position, (sample_id, *row) in enumerate(samples.itertuples(name=None))
    ]


def _parse_cell(text: str) -> str | float:
    """Return a number as one, because Cypher's comparison of text with a number matches nothing."""
    if not NUMBER_PATTERN.fullmatch(text) or math.isinf(float(text)):
        return text
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def read_measured_ids(graph: Graph, cohort: CohortRecord) -> list[str]:
    gene_ids: list[str] = graph.run_query("inputs/read_measured_ids", key=cohort.key)[0]["ids"]
    check_record_count(cohort, "genes", len(gene_ids))
    return gene_ids


def read_cohort(
    graph: Graph, cohort: CohortRecord, gene_ids: list[str] | None = None
) -> CohortTables:
    """Read all genes, or those of `gene_ids` that the cohort has."""
    samples = pd.DataFrame(**read_sample_table(graph, cohort))
    max_gene_count = cohort.genes if gene_ids is None else len(gene_ids)
    values = np.empty((max_gene_count, len(samples)), np.float32)

    def fill_values(rows: Iterable[Sequence[Any]]) -> list[str]:
        row_ids: list[str] = []
        for gene_id, row in rows:
            values[len(row_ids)] = np.frombuffer(row, "<f4")
            row_ids.append(gene_id)
        return row_ids

    parameters = {"key": cohort.key, "ids": gene_ids}
    read_ids = graph.consume_rows(load_query("inputs/read_measures"), parameters, fill_values)
    if gene_ids is None:
        check_record_count(cohort, "genes", len(read_ids))
    expression = pd.DataFrame(values[: len(read_ids)], read_ids, samples.index, copy=False)
    return CohortTables(expression.sort_index(), samples)  # Cypher collates differently
