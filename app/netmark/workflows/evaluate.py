"""`evaluate`: the accuracy of a run, in nested folds or on another cohort, beside baselines."""

import copy
import itertools
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.errors import OptionError
from netmark.execution.checkpoints import keep_checkpoints
from netmark.execution.executor import open_executor
from netmark.graph import runs
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible
from netmark.graph.records import InputRecord, NetworkRecord
from netmark.graph.staging import get_record, use_store
from netmark.methods.base import AnyMethod
from netmark.model.features import (
    SubnetworkFeatures,
    check_members_measured,
    get_member_symbols,
)
from netmark.model.search import SubnetworkSearch
from netmark.options import (
    ClassifierName,
    EvaluationOptions,
    ExecutionOptions,
    FeatureRule,
    ProtocolName,
    SampleSelection,
    SearchOptions,
)
from netmark.outcomes.base import HeldOutPredictions
from netmark.report.verdicts import describe_accuracy
from netmark.results import Evaluation, Replication, Subnetwork
from netmark.statistics.cross_validation import ModelComparison
from netmark.statistics.permutation_tests import SIGNIFICANCE_LEVEL, passes_pointwise_rule
from netmark.statistics.summary import HeldOutSamples, add_metrics
from netmark.workflows import stored_runs
from netmark.workflows.searches import align_network, open_searches
from netmark.workflows.validate import ExternalValidation

BYTES_PER_VALUE = 24  # that fitting a model needs


@dataclass(frozen=True)
class EvaluationPlan:
    """`EvaluationOptions` with every default filled in."""

    protocol: ProtocolName
    classifier: ClassifierName
    features: FeatureRule
    folds: int
    repeats: int


@dataclass(frozen=True)
class EvaluationRequest:
    """The validated options of an evaluation. `label` and `samples` describe the cohorts `on`."""

    options: EvaluationOptions
    execution: ExecutionOptions
    samples: SampleSelection
    on: tuple[str, ...] = ()
    label: str | None = None
    control: str | None = None
    unrelated_ids: bool = False

    def __post_init__(self) -> None:
        protocol = self.options.protocol
        if self.on:
            self.samples.check_outcome(self.label, is_required=False)
            if protocol in ("nested", "paper"):
                raise OptionError("With `on`, `protocol` must be frozen or refit.")
            if protocol == "refit" and len(self.on) > 1:
                raise OptionError("`protocol='refit'` takes one cohort in `on`.")
            if self.control is not None:
                raise OptionError("`control` is searched within folds. Leave out `on`.")
            if protocol != "refit" and (self.options.folds or self.options.repeats):
                raise OptionError(
                    "A frozen model has no `folds` or `repeats`. Use `protocol='refit'`."
                )
            return
        if protocol in ("frozen", "refit"):
            raise OptionError(f"`protocol={protocol!r}` needs another cohort. Add `on`.")
        values = self.samples.get_changed_values() | {
            "label": self.label,
            "unrelated_ids": self.unrelated_ids,
        }
        if names := [name for name, value in values.items() if value and name != "adjust"]:
            raise OptionError(
                f"`{names[0]}` describes another cohort. Add `on`, or give it to"
                " `Store.discover()`."
            )

    def check_folds(self, training_cohort_count: int) -> None:
        has_folds = self.options.folds or self.options.repeats
        if training_cohort_count > 1 and has_folds and not self.on:
            raise OptionError(
                "Each cohort of the run is one fold. Leave out `folds` and `repeats`."
            )

    def create_plan(
        self, method: AnyMethod, search: SearchOptions, has_classes: bool
    ) -> EvaluationPlan:
        options = self.options
        if isinstance(options.features, int) and options.features > (search.top or np.inf):
            raise OptionError(f"`features` cannot exceed the run's `top`, which is {search.top}.")
        if options.features == "significant" and not search.permutations:
            raise OptionError("`features='significant'` needs a run with `permutations` above 0.")
        if options.classifier and not has_classes:
            raise OptionError("`classifier` applies only to an outcome with classes.")
        protocol = options.protocol or ("frozen" if self.on else "nested")
        return EvaluationPlan(
            protocol,
            options.classifier or method.classifier,
            options.features or min(method.feature_count, search.top or method.feature_count),
            options.folds or (5 if protocol == "refit" else 10),
            options.repeats or (10 if protocol == "refit" else 1),
        )


class _Predictions(NamedTuple):
    tested: PreparedCohort  # with the covariates of the evaluation
    selection: SampleSelection
    held_out: HeldOutPredictions
    notes: list[str]
    replication: list[Replication] | None = None
    cohort_replications: Mapping[str, list[Replication]] = frozendict()


def evaluate_run(graph: Graph, run_name: str, request: EvaluationRequest) -> Evaluation:
    return evaluate_with_predictions(graph, run_name, request)[0]


@keep_checkpoints()
def evaluate_with_predictions(
    graph: Graph,
    run_name: str,
    request: EvaluationRequest,
    tables: Mapping[str, CohortTables] | None = None,
) -> tuple[Evaluation, HeldOutPredictions]:
    """Store the evaluation. `tables` saves reading the run's cohorts and those of `on`."""
    with use_store(graph):
        run = runs.read_run(graph, run_name)
        method = stored_runs.load_method(run)
        plan = request.create_plan(
            method, stored_runs.load_search_options(run), bool(run.record.classes)
        )
        request.check_folds(len(run.cohorts))
        cohorts = stored_runs.get_cohorts(graph, request.on) if request.on else run.cohorts
        control = (
            None if request.control is None else get_record(graph, request.control, NetworkRecord)
        )
        inputs: list[InputRecord] = [*cohorts, *filter(None, [control])]
        for first, second in itertools.product(run.cohorts, inputs):
            check_compatible(graph, first, second)
        all_subnetworks = stored_runs.require_subnetworks(graph, run)
        subnetworks = _select_subnetworks(all_subnetworks, plan.features)
        tables = tables or stored_runs.read_tables(graph, [*run.cohorts, *cohorts])
        if request.on:
            predictions = _validate_externally(
                run, tables, all_subnetworks, subnetworks, plan, request
            )
        else:
            predictions = _cross_validate(graph, run, tables, subnetworks, plan, control, request)
        evaluation = _describe_evaluation(run, request, plan, predictions, subnetworks)
        runs.write_evaluation(
            graph, run.record, inputs, evaluation, predictions.cohort_replications
        )
    return evaluation, predictions.held_out


def _select_subnetworks(subnetworks: list[Subnetwork], rule: FeatureRule) -> list[Subnetwork]:
    if isinstance(rule, int):
        return [item for item in subnetworks if item["class_rank"] <= rule]
    selected = [
        item
        for item in subnetworks
        if passes_pointwise_rule(item["p_label"] or 1, item["p_network"] or 1)
    ]
    if not selected:
        raise OptionError(
            f"No subnetwork has both p-values under {SIGNIFICANCE_LEVEL}. Give `features` a number."
        )
    return selected


def _cross_validate(
    graph: Graph,
    run: runs.StoredRun,
    tables: Mapping[str, CohortTables],
    subnetworks: list[Subnetwork],
    plan: EvaluationPlan,
    control: NetworkRecord | None,
    request: EvaluationRequest,
) -> _Predictions:
    """Each fold repeats the run's search, with the run's covariates."""
    training = stored_runs.prepare_training_cohorts(run, tables)
    selection = stored_runs.load_selection(run)
    tested = training
    notes = []
    if request.samples.adjust is not None:
        selection = copy.replace(selection, adjust=request.samples.adjust)
        tested = training.select_complete_samples(request.samples.adjust)
        if excluded_count := len(training.samples) - len(tested.samples):
            notes.append(f"Excluded {excluded_count:,} samples that lack a covariate.")
    dataset = tested.dataset
    tested = tested.add_covariates(selection.adjust or ())
    dataset.outcome.check_evaluable(dataset.design)
    networks = {"nested": align_network(graph, run.network, dataset)}
    if control:
        networks["rewired"] = align_network(graph, control, dataset)
    method = stored_runs.load_method(run)
    options = stored_runs.load_search_options(run)
    with open_searches(method, options, dataset, networks, request.execution) as (
        searches,
        executor,
    ):
        sources: dict[str, SubnetworkSearch | SubnetworkFeatures] = {
            **searches,
            "paper": stored_runs.fit_features(run, training.dataset, subnetworks),
        }
        comparison = ModelComparison(sources, plan.features, plan.classifier, options.seed)
        held_out = comparison.cross_validate(dataset, plan.folds, plan.repeats, executor)
    return _Predictions(tested, selection, held_out, notes)


def _validate_externally(
    run: runs.StoredRun,
    tables: Mapping[str, CohortTables],
    all_subnetworks: list[Subnetwork],
    subnetworks: list[Subnetwork],
    plan: EvaluationPlan,
    request: EvaluationRequest,
) -> _Predictions:
    external = ExternalValidation.from_tables(
        stored_runs.prepare_training_cohorts(run, tables),
        stored_runs.load_selection(run),
        tables,
        request.on,
        request.label,
        request.samples,
        request.unrelated_ids,
    )
    tested = external.validation
    notes = list(tested.notes)
    for name, part in tested.parts.items():
        notes += check_members_measured(subnetworks, part.dataset.gene_ids, name)
    value_count = max(external.training.dataset.expression.size, tested.dataset.expression.size)
    with open_executor(request.execution, BYTES_PER_VALUE * value_count) as executor:
        features = stored_runs.fit_features(run, external.training.dataset, subnetworks)
        comparison = ModelComparison(
            {plan.protocol: features}, plan.features, plan.classifier, run.record.seed
        )
        if plan.protocol == "frozen":
            held_out = external.predict_frozen(comparison)
        else:
            held_out = external.predict_refit(
                comparison, features, plan.folds, plan.repeats, executor
            )
        replications = external.replicate_subnetworks(all_subnetworks, run.record.seed)
    return _Predictions(tested, external.selection, held_out, notes, *replications)


def _describe_evaluation(
    run: runs.StoredRun,
    request: EvaluationRequest,
    plan: EvaluationPlan,
    predictions: _Predictions,
    subnetworks: list[Subnetwork],
) -> Evaluation:
    tested = predictions.tested
    outcome = tested.dataset.outcome
    is_risk_class = bool(run.record.classes) and not tested.class_values
    description = {
        "run": run.record.name,
        "cohort": ", ".join(tested.parts),
        "outcome": outcome.kind,
        "label": tested.label,
        "event_within": predictions.selection.event_within,
        "positive": predictions.selection.positive if is_risk_class else None,
        "adjust": tested.adjust,
        "rename": list(predictions.selection.rename),
        "control": request.control,
        "where": list(predictions.selection.where),
        "group": tested.group,
        "batch": tested.batch,
        "unrelated_ids": request.unrelated_ids,
        **asdict(plan),
        "folds": int(predictions.held_out.folds.max()) + 1,
        "classes": list(tested.class_values),
        "class_values": tested.class_values,
        "notes": predictions.notes,
        "model_subnetworks": len(subnetworks),
        "genes": len(get_member_symbols(subnetworks)),
        "subnetworks": len(subnetworks),
    }
    evaluation = Evaluation.from_mappings(description)
    if predictions.replication is not None:
        evaluation |= {"subnetworks": predictions.replication, "effect_name": outcome.effect_name}
    model = "nested" if plan.protocol == "paper" else plan.protocol
    held_out = HeldOutSamples(
        outcome, tested.dataset.design, predictions.held_out, model, run.record.seed
    )
    add_metrics(evaluation, held_out, list(tested.parts))
    evaluation["verdict"] = describe_accuracy(evaluation)
    return evaluation
