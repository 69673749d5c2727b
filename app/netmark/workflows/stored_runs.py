"""The method, training data and model of a stored run."""

import copy
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from netmark.data.combination import prepare_cohorts
from netmark.data.dataset import Dataset
from netmark.data.preparation import CohortTables, PreparedCohort
from netmark.errors import DataError, OptionError
from netmark.graph.cohorts import read_cohort
from netmark.graph.connection import Graph
from netmark.graph.records import CohortRecord
from netmark.graph.runs import StoredModel, StoredRun, read_subnetworks
from netmark.graph.staging import get_record
from netmark.kernels.scaling import Standardizer
from netmark.methods.base import AnyMethod
from netmark.methods.registry import create_method
from netmark.methods.subnetworks import SubnetworkSet
from netmark.model.features import SubnetworkFeatures
from netmark.model.fitting import SubnetworkModel
from netmark.options import ClassifierName, SampleSelection, SearchOptions
from netmark.outcomes.base import ALL_CLASSES
from netmark.outcomes.classifiers import Classifier
from netmark.outcomes.linear_predictor import LinearPredictor
from netmark.results import Subnetwork

DIRECTION_NAMES = frozendict({1: "up", -1: "down", 0: None})
MAX_DRAWN_RANK = 50  # subnetworks up to this class_rank have bridges and covered samples


def load_method(run: StoredRun) -> AnyMethod:
    return create_method(run.record.method, run.details["parameters"])


def require_subnetworks(graph: Graph, run: StoredRun) -> list[Subnetwork]:
    """Return the run's subnetworks, for a command that has no meaning without any."""
    if subnetworks := read_subnetworks(graph, run.record):
        return subnetworks
    raise DataError(f"Run {run.record.name!r} found no subnetwork, so it has no model.")


def load_search_options(run: StoredRun) -> SearchOptions:
    return SearchOptions.model_validate(run.details["search"])


def load_selection(run: StoredRun) -> SampleSelection:
    return SampleSelection.model_validate(run.details["samples"])


def get_cohorts(graph: Graph, names: Sequence[str]) -> list[CohortRecord]:
    """Return the records in the order of their names, so that no result depends on the order."""
    if not names or len(set(names)) < len(names):
        raise OptionError(f"Name each cohort once; got {list(names)}.")
    return [get_record(graph, name, CohortRecord) for name in sorted(names)]


def read_tables(
    graph: Graph, cohorts: Iterable[CohortRecord], gene_ids: list[str] | None = None
) -> dict[str, CohortTables]:
    records = {cohort.name: cohort for cohort in cohorts}
    return {name: read_cohort(graph, record, gene_ids) for name, record in records.items()}


def prepare_training_cohorts(run: StoredRun, tables: Mapping[str, CohortTables]) -> PreparedCohort:
    """Select the samples and genes of the run's cohorts as its search did."""
    cohorts = {cohort.name: tables[cohort.name] for cohort in run.cohorts}
    group_candidates = [run.record.group] if run.record.group else []
    return prepare_cohorts(cohorts, run.record.label, load_selection(run), group_candidates)


def read_training_cohort(
    graph: Graph, run: StoredRun, gene_ids: list[str] | None = None
) -> PreparedCohort:
    """Read all genes, or at least `gene_ids`.

    One of several cohorts might measure none of them, and centering the samples uses all genes.
    """
    if len(run.cohorts) > 1 or run.record.sample_shift == "center":
        gene_ids = None
    return prepare_training_cohorts(run, read_tables(graph, run.cohorts, gene_ids))


def load_subnetwork_set(
    run: StoredRun, subnetworks: Sequence[Subnetwork], gene_ids: pd.Index
) -> SubnetworkSet:
    """Return stored subnetworks as arrays whose members index into `gene_ids`.

    A direction may be that of the members' effects, where the search had none.
    """
    stored = SubnetworkFeatures.from_records(subnetworks)
    targets = {None: ALL_CLASSES} | {name: index for index, name in enumerate(run.record.classes)}
    directions = {name: sign for sign, name in DIRECTION_NAMES.items()}
    return SubnetworkSet(
        members=gene_ids.get_indexer(stored.member_ids),
        offsets=stored.offsets,
        target=np.array([targets[item["target"]] for item in subnetworks], np.int64),
        direction=np.array([directions[item["direction"]] for item in subnetworks]),
        score=np.array([item["score"] for item in subnetworks]),
        f_statistic=np.array([item["f"] for item in subnetworks]),
    )


def fit_features(
    run: StoredRun, dataset: Dataset, subnetworks: Sequence[Subnetwork]
) -> SubnetworkFeatures:
    """Fit the weights of some of a run's subnetworks, which can depend on one another."""
    subnetwork_set = load_subnetwork_set(run, subnetworks, dataset.gene_ids)
    return SubnetworkFeatures.fit(dataset, load_method(run), subnetwork_set, dataset.gene_ids)


def serialize_model(
    model: SubnetworkModel[SubnetworkFeatures], classifier: ClassifierName, ranks: list[int]
) -> StoredModel:
    assert model.predictor is not None
    scales = np.column_stack(model.standardizer).tolist()
    return StoredModel(
        kind=classifier,
        ranks=ranks,
        weights=model.features.weights.tolist(),
        scale=dict(zip(model.gene_ids, scales, strict=True)),
        classifier=model.predictor.to_json(),
    )


def load_model(
    run: StoredRun, subnetworks: Sequence[Subnetwork]
) -> SubnetworkModel[SubnetworkFeatures]:
    """Return the run's model, whose features are these `subnetworks`."""
    stored = run.details["model"]
    features = SubnetworkFeatures.from_records(subnetworks)
    predictor_class = Classifier if run.record.classes else LinearPredictor
    return SubnetworkModel(
        pd.Index(list(stored["scale"])),
        Standardizer(*np.array(list(stored["scale"].values())).T),
        copy.replace(features, weights=np.array(stored["weights"])),
        predictor_class.from_json(stored["classifier"]),
    )
