"""`report`: a run as one HTML file."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from netmark.graph import runs
from netmark.graph.connection import Graph
from netmark.graph.drawings import read_drawn_network, read_measured_symbols
from netmark.report.content import ReportContent
from netmark.report.page import load_template, render_report
from netmark.results import Enrichment, OutputFile
from netmark.workflows.export import compute_activities, read_member_dataset
from netmark.workflows.output_files import OutputTarget, get_output_path
from netmark.workflows.stored_runs import MAX_DRAWN_RANK, load_method


def write_report(graph: Graph, run_name: str, file: str | Path | None, replace: bool) -> OutputFile:
    run = runs.read_run(graph, run_name)
    target = OutputTarget(
        graph, run.record, "report", get_output_path(file, run_name, "report"), replace
    )
    target.check_path()
    with ThreadPoolExecutor() as pool:
        pool.submit(load_template)
        content = _read_content(graph, run, pool)
    target.write_content(render_report(content))
    return OutputFile(file=str(target.path))


def _read_content(graph: Graph, run: runs.StoredRun, pool: ThreadPoolExecutor) -> ReportContent:
    """The `pool` lets Neo4j work on one query while Python decodes another."""
    symbols = pool.submit(read_measured_symbols, graph, run)
    enrichment = pool.submit(runs.find_attachment, graph, run.record, "enrichment")
    all_subnetworks = runs.read_subnetworks(graph, run.record)
    subnetworks = [item for item in all_subnetworks if item["class_rank"] <= MAX_DRAWN_RANK]
    drawn = pool.submit(read_drawn_network, graph, run, subnetworks)
    if run.record.scores is None:
        dataset = read_member_dataset(graph, run, subnetworks)
        z = pd.DataFrame(dataset.z, dataset.gene_ids, dataset.sample_ids)
        sample_groups = dataset.outcome.group_samples()
        activities = compute_activities(dataset, subnetworks)
    else:
        z = pd.DataFrame(index=run.details["background"], dtype=float)
        sample_groups = ([], np.zeros(0, np.int64))
        activities = pd.DataFrame(columns=range(len(subnetworks)), dtype=float)
    parameters = {
        name: "none" if value is None else value
        for name, value in run.details["parameters"].items()
    }
    return ReportContent(
        run=run,
        method_description=load_method(run).description.format(**parameters),
        subnetworks=subnetworks,
        unlisted_subnetworks=[
            item for item in all_subnetworks if item["class_rank"] > MAX_DRAWN_RANK
        ],
        drawings=drawn.result().drawings,
        partners=drawn.result().partners,
        measured_symbols=symbols.result(),
        z=z,
        sample_groups=sample_groups,
        activities=activities,
        evaluations=list(runs.read_evaluations(graph, run.record).values()),
        enrichment=Enrichment.from_mappings(enrichment.result()) if enrichment.result() else None,
    )
