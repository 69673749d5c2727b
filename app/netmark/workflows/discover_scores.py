"""`discover` on a table of gene scores."""

import numpy as np
import pandas as pd

from netmark.execution.checkpoints import keep_checkpoints
from netmark.execution.executor import open_executor
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible, read_proteins
from netmark.graph.records import NetworkRecord, RunRecord, ScoresRecord
from netmark.graph.runs import RunDetails, write_run
from netmark.graph.scores import read_scores
from netmark.graph.staging import get_record, open_draft
from netmark.methods.active import Active
from netmark.methods.weights import create_additive_weights
from netmark.outcomes.base import ALL_CLASSES
from netmark.results import Run
from netmark.statistics.gene_scores import ScoreSearch
from netmark.workflows.catalog import show_run
from netmark.workflows.discover import (
    DiscoveryRequest,
    create_rows,
    get_search_properties,
)
from netmark.workflows.measurements import SCORE_EFFECT_NAMES, add_scores
from netmark.workflows.searches import align_genes

BYTES_PER_GENE = 200  # that one search needs


@keep_checkpoints()
def discover_modules(
    graph: Graph, scores_name: str, network_name: str, request: DiscoveryRequest
) -> Run:
    assert isinstance(request.method, Active)
    scores = get_record(graph, scores_name, ScoresRecord)
    network = get_record(graph, network_name, NetworkRecord)
    check_compatible(graph, scores, network)
    name_request = request.request_name(scores_name)
    with open_draft(graph, RunRecord.kind, name_request, (scores, network)) as draft:
        z_scores = read_scores(graph, scores)
        gene_ids, topology = align_genes(graph, network, z_scores.index, [scores])
        notes = [f"{len(gene_ids):,} of the {scores.genes:,} scored genes are in the network."]
        if not scores.complete:
            protein_ids = pd.Index(read_proteins(graph, network)["id"])
            gene_ids, topology = align_genes(graph, network, protein_ids)
            notes.append(
                "The table has only selected genes, so the background is all"
                f" {len(gene_ids):,} proteins of the network. That overstates the evidence for"
                " genes that are expressed together in the tissue; a complete table avoids it."
            )
        values = np.array(z_scores.reindex(gene_ids, fill_value=0.0))
        gene_network = request.method.fetch_neighborhoods(topology)
        search = ScoreSearch(
            request.method, request.search, gene_network, {ALL_CLASSES: values}, scores.signed
        )
        with open_executor(request.execution, BYTES_PER_GENE * len(gene_ids)) as executor:
            tests = search.run_network_test(executor)
        weights = create_additive_weights(tests.subnetworks)
        rows = create_rows(tests.subnetworks, weights, topology)
        add_scores(rows, tests.subnetworks, values, scores.signed)
        details = RunDetails(
            parameters=request.method.model_dump(),
            search=request.search.model_dump(),
            samples={},
            notes=[*filter(None, [request.note]), *notes],
            background=gene_ids.tolist(),
            best_of_shuffles=tests.best_null_scores,
        )
        properties = get_search_properties(request, tests, len(gene_ids))
        properties["effect_name"] = SCORE_EFFECT_NAMES[scores.signed]
        name = write_run(draft, [scores], network, properties, details, rows)
    return show_run(graph, name)
