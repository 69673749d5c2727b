"""`export`, and a run as notebook objects."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
lazy import networkx as nx
lazy from py2neo import Subgraph

from netmark.errors import OptionError
from netmark.graph.connection import Graph
from netmark.graph.drawings import read_drawings
from netmark.graph.runs import StoredRun, read_run, read_subnetworks
from netmark.report import tables
from netmark.results import OutputFile, Subnetwork
from netmark.workflows.output_files import SUFFIXES, OutputTarget, get_output_path
lazy from netmark.data.dataset import Dataset
lazy from netmark.model.features import SubnetworkFeatures, get_member_symbols
lazy from netmark.report import networks
lazy from netmark.report.subgraph import build_subgraph
lazy from netmark.workflows.stored_runs import read_training_cohort

FORMATS = tuple(name for name in SUFFIXES if name != "report")


def export_run(
    graph: Graph,
    run_name: str,
    format: str,
    file: str | Path | None,
    rank: int | None,
    replace: bool,
) -> OutputFile:
    if format.lower() not in FORMATS:
        raise OptionError(f"`format` should be {' or '.join(FORMATS)}; got {format!r}.")
    format = format.lower()
    run = read_run(graph, run_name)
    subnetworks = _select_rank(graph, run, rank)
    path = get_output_path(file, run_name if rank is None else f"{run_name}-{rank}", format)
    content = _format_subnetworks(graph, run, subnetworks, format)
    OutputTarget(graph, run.record, format, path, replace).write_content(content)
    return OutputFile(file=str(path), subnetworks=len(subnetworks))


def _format_subnetworks(
    graph: Graph, run: StoredRun, subnetworks: Sequence[Subnetwork], format: str
) -> bytes:
    if format == "tsv":
        return tables.format_subnetworks(subnetworks)
    if format == "members":
        return tables.format_members(subnetworks)
    if format == "gmt":
        return tables.format_gmt(run.record.name, subnetworks)
    if format == "activity":
        dataset = read_member_dataset(graph, run, subnetworks)
        return tables.format_activities(compute_activities(dataset, subnetworks))
    network = networks.build_network(
        run.record, subnetworks, read_drawings(graph, run, subnetworks)
    )
    return networks.format_graphml(network) if format == "graphml" else networks.format_cx2(network)


def read_activities(graph: Graph, run_name: str, rank: int | None) -> pd.DataFrame:
    run = read_run(graph, run_name)
    subnetworks = _select_rank(graph, run, rank)
    return compute_activities(read_member_dataset(graph, run, subnetworks), subnetworks)


def to_networkx(graph: Graph, run_name: str, rank: int | None) -> nx.Graph:
    run = read_run(graph, run_name)
    subnetworks = _select_rank(graph, run, rank)
    return networks.build_network(run.record, subnetworks, read_drawings(graph, run, subnetworks))


def to_py2neo(graph: Graph, run_name: str, rank: int | None) -> Subgraph:
    run = read_run(graph, run_name)
    subnetworks = _select_rank(graph, run, rank)
    return build_subgraph(run.record, subnetworks, read_drawings(graph, run, subnetworks))


def read_member_dataset(graph: Graph, run: StoredRun, subnetworks: Sequence[Subnetwork]) -> Dataset:
    """Return the run's training data, for the members of `subnetworks` only, or for one gene."""
    gene_ids = list(get_member_symbols(subnetworks)) or run.details["background"][:1]
    return read_training_cohort(graph, run, gene_ids).dataset


def compute_activities(dataset: Dataset, subnetworks: Sequence[Subnetwork]) -> pd.DataFrame:
    """Return samples x subnetworks."""
    values = SubnetworkFeatures.from_records(subnetworks).compute_values(
        dataset.z, dataset.gene_ids
    )
    columns = [f"subnetwork_{subnetwork['rank']}" for subnetwork in subnetworks]
    return pd.DataFrame(values.T, dataset.sample_ids.rename("sample"), columns)


def _select_rank(graph: Graph, run: StoredRun, rank: int | None) -> list[Subnetwork]:
    subnetworks = read_subnetworks(graph, run.record)
    if rank is None:
        return subnetworks
    if rank not in range(1, len(subnetworks) + 1):
        raise OptionError(
            f"Run {run.record.name!r} has ranks 1 to {len(subnetworks)}; got `rank={rank!r}`."
        )
    return [subnetworks[int(rank) - 1]]
