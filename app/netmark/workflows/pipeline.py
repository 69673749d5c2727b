"""`run` and `demo`: from files to a report."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from netmark.data.dataset import intersect_genes
from netmark.data.preparation import CohortTables
from netmark.errors import InputError, OptionError, SampleSizeError
from netmark.execution.checkpoints import Checkpoint, keep_checkpoints
from netmark.graph.connection import Graph
from netmark.graph.records import NetworkRecord, RunRecord, find_record, list_records
from netmark.graph.runs import read_run
from netmark.graph.staging import get_record, use_store
from netmark.methods.registry import DEFAULT_METHOD, create_method
from netmark.options import (
    CohortReadOptions,
    EnrichmentOptions,
    EvaluationOptions,
    ExecutionOptions,
    NetworkReadOptions,
    SampleSelection,
    ScoresReadOptions,
    SearchOptions,
)
from netmark.progress import logger
from netmark.results import Run
from netmark.workflows import load
from netmark.workflows.catalog import show_run
from netmark.workflows.discover import DiscoveryRequest, discover_subnetworks
from netmark.workflows.discover_scores import discover_modules
from netmark.workflows.enrich import enrich_run, list_default_collections
from netmark.workflows.evaluate import EvaluationRequest, evaluate_with_predictions
from netmark.workflows.output_files import OutputTarget, get_output_path
from netmark.workflows.report import write_report
from netmark_loaders import demo
from netmark_loaders.identifiers import HUMAN_TAXON
from netmark_loaders.tables import Cohort, Network, Scores, Source

DEMO_NOTE = "The CMS labels were themselves derived from expression, so they are easy to predict."


@dataclass(frozen=True)
class PipelineRequest:
    discovery: DiscoveryRequest
    evaluations: Sequence[EvaluationRequest]
    report: str | Path | None
    replace_report: bool

    def check_before_work(self, graph: Graph) -> None:
        """Raise now what would otherwise be raised after the search."""
        discovery = self.discovery
        has_classes = bool(discovery.label or discovery.samples.event_within)
        for evaluation in self.evaluations:
            evaluation.create_plan(discovery.method, discovery.search, has_classes)
        if discovery.name is not None and _find_interrupted_run(graph, discovery) is None:
            discovery.request_name("").resolve_name(graph, RunRecord.kind)
        OutputTarget(
            graph, None, "report", self.get_report_path("run"), self.replace_report
        ).check_path()

    def get_report_path(self, run_name: str) -> Path:
        """A report that is named after a default run name gets a number if its file exists."""
        name = self.discovery.name
        if self.report or name is not None or self.replace_report:
            return get_output_path(self.report, run_name if name is None else name, "report")
        names = itertools.chain(
            [run_name], (f"{run_name}-{number}" for number in itertools.count(2))
        )
        paths = (get_output_path(None, candidate, "report") for candidate in names)
        return next(path for path in paths if not path.exists())


@dataclass(frozen=True)
class InputFiles:
    expression: Source
    network: Source  # or the name of a stored network
    cohort_options: CohortReadOptions
    scores_options: ScoresReadOptions
    network_options: NetworkReadOptions
    taxon: int | None


class StoredInputs(NamedTuple):
    name: str  # of the cohort or the table of gene scores
    network_name: str
    tables: Mapping[str, CohortTables] | None  # of a cohort, so that it need not be read back
    notes: Sequence[str] = ()  # the readers'


@keep_checkpoints()
def run_pipeline(graph: Graph, files: InputFiles, request: PipelineRequest) -> Run:
    request.check_before_work(graph)
    with use_store(graph):
        return _analyze_inputs(graph, _load_inputs(graph, files, request.discovery), request)


def _parse_cohort(
    graph: Graph, files: InputFiles, discovery: DiscoveryRequest
) -> tuple[load.ParsedSource[Cohort], pd.Index]:
    if files.scores_options.columns is not None:
        raise OptionError(
            "`score_columns` applies to a table of gene scores, which has no outcome."
        )
    parsed_cohort = load.parse_cohort(graph, files.expression, files.cohort_options, files.taxon)
    prepared = discovery.prepare_cohorts({"cohort": _to_tables(parsed_cohort.table)})
    return parsed_cohort, prepared.dataset.gene_ids


def _to_tables(cohort: Cohort) -> CohortTables:
    """Return what `read_cohort` would, once `cohort` is stored."""
    gene_ids = cohort.genes["id"].tolist()
    expression = pd.DataFrame(cohort.values, gene_ids, cohort.samples.index, np.float32, copy=False)
    return CohortTables(expression.sort_index(), cohort.samples)


def _parse_scores(graph: Graph, files: InputFiles) -> tuple[load.ParsedSource[Scores], pd.Index]:
    """In `run`, `columns` belongs to the network, and that of the scores is `score_columns`."""
    try:
        parsed = load.parse_scores(graph, files.expression, files.scores_options, files.taxon)
    except InputError as error:
        raise InputError(str(error).replace("`columns", "`score_columns")) from None
    return parsed, pd.Index(parsed.table.genes["id"])


def _load_inputs(graph: Graph, files: InputFiles, discovery: DiscoveryRequest) -> StoredInputs:
    """Store the inputs if they fit the request."""
    network_name = _find_stored_network(graph, files)
    parsed: load.ParsedSource[load.ParsedTable]
    if discovery.has_samples:
        parsed, gene_ids = _parse_cohort(graph, files, discovery)
    else:
        parsed, gene_ids = _parse_scores(graph, files)
    notes = [f"{parsed.kind}: {note}" for note in parsed.table.notes]
    if network_name is None:
        network = _parse_network(graph, files)
        intersect_genes(
            gene_ids,
            pd.Index(network.table.genes["id"]),
            lambda: [parsed.table.resolved, network.table.resolved],
        )
        notes += [f"Network: {note}" for note in network.table.notes]
        network_name = load.get_or_create_input(
            graph, network, load.get_default_name(files.network, "network")
        )
    default_name = load.get_default_name(files.expression, parsed.kind.lower())
    name = load.get_or_create_input(graph, parsed, default_name)
    tables = {name: _to_tables(parsed.table)} if isinstance(parsed.table, Cohort) else None
    return StoredInputs(name, network_name, tables, notes)


def _find_stored_network(graph: Graph, files: InputFiles) -> str | None:
    name = files.network
    if (
        not isinstance(name, str)
        or Path(name).exists()
        or not isinstance(find_record(graph, name), NetworkRecord)
    ):
        return None
    if changed := files.network_options.get_changed_values():
        raise OptionError(
            f"{_prefix_network_options(f'`{min(changed)}`')} would have no effect, as network"
            f" {name!r} is already in the store. Give its file, or leave the option out."
        )
    return name


def _parse_network(graph: Graph, files: InputFiles) -> load.ParsedSource[Network]:
    """In `run`, a network option that cohorts have too is prefixed with `network_`."""
    try:
        return load.parse_network(graph, files.network, files.network_options, files.taxon)
    except InputError as error:
        raise InputError(_prefix_network_options(str(error))) from None


def _prefix_network_options(message: str) -> str:
    for name in NetworkReadOptions.model_fields.keys() & CohortReadOptions.model_fields.keys():
        message = message.replace(f"`{name}", f"`network_{name}")
    return message


def _open_run_checkpoint(discovery: DiscoveryRequest) -> Checkpoint[str]:
    """It has the key of the stored run, until the pipeline has succeeded."""
    return Checkpoint.from_arguments(copy.replace(discovery, execution=ExecutionOptions()))


def _find_interrupted_run(graph: Graph, discovery: DiscoveryRequest) -> RunRecord | None:
    keys = set(_open_run_checkpoint(discovery).load_outputs())
    return next((run for run in list_records(graph, RunRecord) if run.key in keys), None)


def _get_or_create_run(graph: Graph, inputs: StoredInputs, discovery: DiscoveryRequest) -> Run:
    input_name, network_name, tables, _ = inputs
    record = _find_interrupted_run(graph, discovery)
    if record and (record.scores or record.cohort, record.network) == (input_name, network_name):
        logger.info("Resuming run %r after its search.", record.name)
        return show_run(graph, record.name)
    if discovery.has_samples:
        run = discover_subnetworks(graph, [input_name], network_name, discovery, tables)
    else:
        run = discover_modules(graph, input_name, network_name, discovery)
    _open_run_checkpoint(discovery).save_output(0, get_record(graph, run.run, RunRecord).key)
    return run


def _analyze_inputs(graph: Graph, inputs: StoredInputs, request: PipelineRequest) -> Run:
    run = _get_or_create_run(graph, inputs, request.discovery)
    run_name = run.run
    notes = list(inputs.notes)
    for evaluation in request.evaluations if run.subnetworks else ():
        try:
            evaluate_with_predictions(graph, run_name, evaluation, inputs.tables)
        except SampleSizeError as error:
            notes.append(f"The run was not evaluated. {error}")
    enrichment = None
    if list_default_collections(graph, read_run(graph, run_name).inputs[0]):
        enrichment = enrich_run(graph, run_name, EnrichmentOptions())
    report = write_report(
        graph, run_name, request.get_report_path(run_name), request.replace_report
    )
    result = show_run(graph, run_name)
    result |= {"notes": notes + result.notes, "enrichment": enrichment, "report": report.file}
    return result


@keep_checkpoints()
def run_demo(
    graph: Graph, report: str | Path | None, replace: bool, execution: ExecutionOptions
) -> Run:
    method = create_method("cobalt", {})
    discovery = DiscoveryRequest(
        "cms",
        method,
        SampleSelection(where=("project=COAD",)),
        SearchOptions.from_arguments(method.get_default_tests()),
        execution,
        note=DEMO_NOTE,
    )
    request = PipelineRequest(discovery, [], report, replace)
    request.check_before_work(graph)
    with use_store(graph):
        inputs = _load_demo_inputs(graph)
        evaluations = [
            EvaluationRequest(EvaluationOptions(folds=3), execution, SampleSelection()),
            EvaluationRequest(
                EvaluationOptions(),
                execution,
                SampleSelection(where=("project=READ",)),
                (inputs.name,),
            ),
        ]
        request = copy.replace(request, evaluations=evaluations)
        result = _analyze_inputs(graph, inputs, request)
        method = create_method(DEFAULT_METHOD, {})
        search = SearchOptions.from_arguments(method.get_default_tests())
        discovery = copy.replace(discovery, method=method, search=search)
        request = PipelineRequest(discovery, evaluations, None, replace_report=False)
        result["beside"] = [_analyze_inputs(graph, inputs, request)]
    return result


def _load_demo_inputs(graph: Graph) -> StoredInputs:
    cohort = load.parse_cohort(
        graph, demo.EXPRESSION, CohortReadOptions(samples=demo.SAMPLES), HUMAN_TAXON
    )
    cohort_name = load.get_or_create_input(graph, cohort, "demo")
    network = load.parse_network(graph, demo.NETWORK, NetworkReadOptions(), HUMAN_TAXON)
    network_name = load.get_or_create_input(graph, network, "demo-STRING")
    load.load_ontology(graph, demo.ONTOLOGY, "demo-GO", replace=False)
    properties = frozendict[str, object](only_for=cohort.table.fingerprint)
    load.load_annotations(graph, demo.ANNOTATIONS, "demo-GO", False, HUMAN_TAXON, None, properties)
    return StoredInputs(cohort_name, network_name, {cohort_name: _to_tables(cohort.table)})
