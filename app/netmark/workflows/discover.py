"""`discover`: search a cohort and a network, test the subnetworks, and store them as a run."""

import itertools
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import cast

import numpy as np

from netmark.data.combination import check_independent, prepare_cohorts
from netmark.data.dataset import Dataset
from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.data.sample_shift import check_sample_shift
from netmark.errors import OptionError
from netmark.execution.checkpoints import keep_checkpoints
from netmark.execution.executor import Executor
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible
from netmark.graph.records import NetworkRecord, RunRecord
from netmark.graph.runs import RunDetails, StoredModel, SubnetworkRow, write_run
from netmark.graph.staging import NameRequest, get_record, open_draft
from netmark.graph.topology import NetworkTopology
from netmark.kernels.arrays import FloatArray
from netmark.methods.active import Active, GeneNetwork
from netmark.methods.base import AnyMethod
from netmark.methods.connectivity import add_connectivity
from netmark.methods.subnetworks import SubnetworkSet
from netmark.model.features import SubnetworkFeatures
from netmark.model.fitting import fit_model
from netmark.model.search import SearchTask
from netmark.options import ExecutionOptions, SampleSelection, SearchOptions
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.report.verdicts import describe_tests
from netmark.results import JsonObject, Run
from netmark.statistics.cross_validation import fit_calibration
from netmark.statistics.gene_scores import ScoreSearch, compute_moderated_scores
from netmark.statistics.permutation_tests import (
    SIGNIFICANCE_LEVEL,
    PermutationTestResult,
    run_permutation_tests,
)
from netmark.workflows.catalog import show_run
from netmark.workflows.measurements import (
    CohortSamples,
    add_measurements,
    get_effect_name,
    locate_samples,
)
from netmark.workflows.searches import align_network, open_searches
from netmark.workflows.stored_runs import (
    DIRECTION_NAMES,
    MAX_DRAWN_RANK,
    get_cohorts,
    read_tables,
    serialize_model,
)

RECORDED_LIBRARIES = ("netmark", "numpy", "numba", "scipy", "scikit-learn", "neo4j")


@dataclass(frozen=True)
class DiscoveryRequest:
    """The validated options of a run."""

    label: str | None
    method: AnyMethod
    samples: SampleSelection
    search: SearchOptions
    execution: ExecutionOptions
    name: str | None = None
    replace: bool = False
    note: str | None = None
    unrelated_ids: bool = False
    has_samples: bool = True  # False for a table of gene scores

    def __post_init__(self) -> None:
        if self.has_samples:
            self.samples.check_outcome(self.label, is_required=True)
            return
        values = {"label": self.label, "unrelated_ids": self.unrelated_ids}
        refuse_sample_options(
            [*self.samples.get_changed_values(), *(name for name in values if values[name])]
        )
        if not isinstance(self.method, Active):
            raise OptionError(
                f"`method={self.method.name!r}` needs samples and an outcome, such as a `label`."
                " A table of gene scores needs `method='active'`."
            )

    def prepare_cohorts(self, tables: Mapping[str, CohortTables]) -> PreparedCohort:
        if self.unrelated_ids and len(tables) == 1:
            raise OptionError("`unrelated_ids` applies only to several cohorts.")
        prepared = prepare_cohorts(tables, self.label, self.samples)
        check_independent(
            tables, list(itertools.combinations(prepared.parts.items(), 2)), self.unrelated_ids
        )
        self.method.check_outcome(prepared.dataset.outcome)
        if self.samples.sample_shift is None:
            check_sample_shift(prepared.dataset, prepared.label)
        return prepared

    def request_name(self, cohort_name: str) -> NameRequest:
        return NameRequest.from_options(
            self.name, self.replace, f"{cohort_name}-{self.method.name}"
        )


def refuse_sample_options(names: Iterable[str]) -> None:
    for name in names:
        raise OptionError(
            f"`{name}` applies to a cohort with an outcome, such as a `label`, and not to a table"
            " of gene scores."
        )


@keep_checkpoints()
def discover_subnetworks(
    graph: Graph,
    cohort_names: Sequence[str],
    network_name: str,
    request: DiscoveryRequest,
    tables: Mapping[str, CohortTables] | None = None,
) -> Run:
    """`tables` saves reading the cohorts."""
    cohorts = get_cohorts(graph, cohort_names)
    network = get_record(graph, network_name, NetworkRecord)
    for first, second in itertools.combinations([*cohorts, network], 2):
        check_compatible(graph, first, second)
    default_name = cohorts[0].name if len(cohorts) == 1 else f"{len(cohorts)}-cohorts"
    method = request.method
    with open_draft(
        graph, RunRecord.kind, request.request_name(default_name), (*cohorts, network)
    ) as draft:
        tables = tables or read_tables(graph, cohorts)
        prepared = request.prepare_cohorts({item.name: tables[item.name] for item in cohorts})
        samples = locate_samples(cohorts, tables, prepared)
        del tables
        aligned = align_network(graph, network, prepared.dataset, cohorts)
        dataset = prepared.dataset.select_genes(aligned.gene_ids)
        networks = {"network": aligned}
        with open_searches(method, request.search, dataset, networks, request.execution) as (
            searches,
            executor,
        ):
            task = searches["network"].create_task(dataset)
            tests = _search_and_test(task, prepared, executor)
            model = _fit_stored_model(dataset, method, tests.subnetworks, request.search.seed)
            if len(tests.subnetworks):
                model["calibration"] = fit_calibration(task.search, dataset, executor)
        rows = _serialize_subnetworks(task, tests.subnetworks, aligned.topology, samples)
        add_measurements(rows, tests.subnetworks, dataset, samples)
        properties = _get_properties(request, prepared, task, tests)
        details = _get_details(request, prepared, task, tests, model)
        name = write_run(draft, cohorts, network, properties, details, rows)
    return show_run(graph, name)


def _search_and_test(
    task: SearchTask, prepared: PreparedCohort, executor: Executor
) -> PermutationTestResult:
    """`active` treats a cohort that is too small to permute as a table of moderated t."""
    search = task.search
    min_p = task.create_permutation_scheme().compute_min_p()
    if not isinstance(search.method, Active) or min_p <= SIGNIFICANCE_LEVEL:
        return run_permutation_tests(task, task.find_subnetworks(), executor)
    prepared.notes.append(
        f"The labels of so few samples or groups cannot be permuted to p = {SIGNIFICANCE_LEVEL}"
        f" (the smallest p is {min_p:.2g}), so the genes were scored by a moderated t (Smyth 2004)"
        " and searched as a table of scores."
    )
    z_scores = compute_moderated_scores(prepared.dataset, search.gene_ids)
    network = cast(GeneNetwork, search.neighborhoods)
    return ScoreSearch(search.method, search.options, network, z_scores).run_network_test(executor)


def _fit_stored_model(
    dataset: Dataset, method: AnyMethod, subnetworks: SubnetworkSet, seed: int
) -> StoredModel:
    indices = np.flatnonzero(subnetworks.attributes["class_rank"] <= method.feature_count)
    features = SubnetworkFeatures.fit(
        dataset, method, subnetworks.select_indices(indices), dataset.gene_ids
    )
    model = fit_model(dataset, features, method.classifier, seed)
    return serialize_model(model, method.classifier, (indices + 1).tolist())


def _get_properties(
    request: DiscoveryRequest,
    prepared: PreparedCohort,
    task: SearchTask,
    tests: PermutationTestResult,
) -> JsonObject:
    return get_search_properties(request, tests, len(task.z)) | {
        "label": prepared.label,
        "outcome": task.outcome.kind,
        **task.outcome.get_properties(),
        "effect_name": get_effect_name(task.outcome.kind, len(prepared.parts)),
        "event_within": request.samples.event_within,
        "positive": request.samples.positive,
        "adjust": prepared.adjust or None,
        "rename": list(request.samples.rename) or None,
        "unrelated_ids": request.unrelated_ids or None,
        "where": list(request.samples.where),
        "group": prepared.group,
        "batch": prepared.batch,
        "sample_shift": request.samples.sample_shift,
        "samples": len(prepared.dataset.sample_ids),
    }


def get_search_properties(
    request: DiscoveryRequest, tests: PermutationTestResult, gene_count: int
) -> JsonObject:
    """Return the properties of a Run node that do not depend on samples."""
    attributes = tests.subnetworks.attributes
    versions = [f"{name} {version(name)}" for name in RECORDED_LIBRARIES]
    properties: JsonObject = {
        "method": request.method.name,
        "score_name": request.method.score_name,
        **request.search.model_dump(),
        "genes": gene_count,
        "subnetworks": len(tests.subnetworks),
        "verdict": describe_tests(tests),
        "versions": [*versions, f"Python {platform.python_version()}"],
    }
    for flag in attributes.keys() & {"significant", "network_specific"}:
        properties[flag] = int(attributes[flag].sum())
    if "converged" in attributes:
        properties["converged"] = bool(attributes["converged"].all())
    return request.method.model_dump() | properties


def _get_details(
    request: DiscoveryRequest,
    prepared: PreparedCohort,
    task: SearchTask,
    tests: PermutationTestResult,
    model: StoredModel,
) -> RunDetails:
    class_names = list(prepared.class_values)
    positive = (
        class_names[1]
        if len(class_names) == 2 and (request.samples.positive or request.samples.event_within)
        else None
    )
    usable_count = len(prepared.dataset.gene_ids)
    notes = [
        *filter(None, [request.note]),
        *prepared.notes,
        f"{len(task.z):,} of the {usable_count:,} usable genes are in the network.",
        *request.method.describe_search(task.z, task.outcome, tests.subnetworks),
    ]
    return RunDetails(
        parameters=request.method.model_dump(),
        search=request.search.model_dump(),
        samples=request.samples.model_dump()
        | {"classes": prepared.class_values or None, "positive": positive},
        notes=notes,
        background=task.search.gene_ids.tolist(),
        best_of_shuffles=tests.best_null_scores,
        is_exact=tests.is_exact,
        model=model,
    )


def _serialize_subnetworks(
    task: SearchTask,
    subnetworks: SubnetworkSet,
    topology: NetworkTopology,
    samples: Sequence[CohortSamples],
) -> list[SubnetworkRow]:
    sample_keys = [f"{cohort.key}/{item}" for cohort, positions in samples for item in positions]
    method = task.search.method
    weights = method.fit_weights(task.z, task.outcome, task.design, subnetworks)
    rows = create_rows(subnetworks, weights, topology)
    for index, row in enumerate(rows):
        row["properties"]["target"] = task.outcome.get_target_name(subnetworks.target[index])
        if subnetworks.attributes["class_rank"][index] <= MAX_DRAWN_RANK:
            covered = method.find_covered_samples(task.z, task.outcome, subnetworks, index)
            row["covers"] = [sample_keys[sample] for sample in covered]
    if isinstance(task.outcome, CategoricalOutcome) and len(task.outcome.class_names) == 2:
        differences = task.z @ task.outcome.compute_response(task.design, 1)
        for index, row in enumerate(rows):
            is_up = differences[subnetworks.get_members(index)].sum() > 0
            row["properties"]["up_in"] = task.outcome.class_names[int(is_up)]
    return rows


def create_rows(
    subnetworks: SubnetworkSet, weights: FloatArray, topology: NetworkTopology
) -> list[SubnetworkRow]:
    """Return the rows to write, without the parts that depend on samples."""
    columns = add_connectivity(subnetworks, topology.get_adjacency()).attributes | {
        "score": subnetworks.score,
        "f": subnetworks.f_statistic,
        "size": subnetworks.sizes,
    }
    rows = []
    for index, (start, end) in enumerate(itertools.pairwise(subnetworks.offsets)):
        properties: JsonObject = {name: values[index].item() for name, values in columns.items()}
        properties["rank"] = index + 1
        properties["direction"] = DIRECTION_NAMES[subnetworks.direction[index]]
        rows.append(
            SubnetworkRow(
                properties=properties,
                members=topology.positions[subnetworks.get_members(index)].tolist(),
                weights=weights[start:end].tolist(),
                bridges=[],
                covers=[],
            )
        )
    needs_bridges = (columns["class_rank"] <= MAX_DRAWN_RANK) & np.logical_not(columns["connected"])
    indices = np.flatnonzero(needs_bridges)
    all_bridges = topology.find_bridges(subnetworks.select_indices(indices))
    for index, bridges in zip(indices.tolist(), all_bridges, strict=True):
        rows[index]["bridges"] = bridges
    return rows
