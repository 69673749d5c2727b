"""The prediction tasks. Defaults are tuned on DEVELOPMENT; SET_ASIDE only validates them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from benchmarks import common
from benchmarks.common import Endpoint
from netmark import Store
from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor
from netmark.graph.records import NetworkRecord, find_record
from netmark.graph.staging import get_record
from netmark.methods.base import AnyMethod
from netmark.model.features import Features, SubnetworkFeatures
from netmark.model.fitting import SubnetworkModel
from netmark.model.search import SubnetworkSearch
from netmark.options import SearchOptions
from netmark.outcomes.base import HeldOutPredictions
from netmark.results import Metrics
from netmark.statistics.cross_validation import ModelComparison
from netmark.workflows.searches import align_network

FOLD_COUNT = 5
SEARCH_OPTIONS = SearchOptions(permutations=0)
SEED = SEARCH_OPTIONS.seed

type Models = dict[str, SubnetworkModel[Features]]
# Its arguments are the training samples with all genes, for the search, and with only the genes
# that the test samples have, for the classifier.
type ModelFitter = Callable[[Dataset, Dataset], Models]


class Task(NamedTuple):
    """Without a `validation` cohort, the task is cross-validated."""

    network: str
    training: Endpoint
    validation: Endpoint | None = None

    def __str__(self) -> str:
        suffix = f" → {self.validation}" if self.validation else ""
        return f"{self.training}{suffix}, {self.network}"


NKI = Endpoint("NKI295", "metastasis_5y", "no=non-metastatic,yes=metastatic")
NEOADJUVANT = Endpoint("Neoadjuvant614_subset", "distant_relapse")
RELAPSE = Endpoint("GSE1992", "rfs_event", "no=0,yes=1")
MSI = "high=MSI-H,other=MSS+MSI-L"
SUBTYPES = "LuminalA,LuminalB,Basal-like,HER2+/ER-"
DEVELOPMENT = (
    Task("HPRD", NKI),
    Task("HPRD", NKI, RELAPSE),
    Task("STRING800", NKI, NEOADJUVANT),
    Task("HPRD", Endpoint("GSE1992", "er"), Endpoint("GSE3143", "er")),
    Task("HPRD", Endpoint("TCGA_COADREAD", "cms")),
    Task("HPRD", Endpoint("TCGA_COADREAD", "dukes")),
)
SET_ASIDE = (
    Task("HPRD", RELAPSE, NKI),
    Task("STRING800", NEOADJUVANT, NKI),
    Task("HPRD", Endpoint("GSE3143", "er"), Endpoint("GSE1992", "er")),
    Task("STRING800", Endpoint("GSE24550", "msi", MSI), Endpoint("GSE24549", "msi", MSI)),
    Task("HPRD", Endpoint("GSE24549", "dfs_event"), Endpoint("GSE24550", "dfs_event")),
    Task("HPRD", Endpoint("TCGA_COADREAD", "dukes", "B,C"), Endpoint("GSE24550", "dukes")),
    Task("STRING800", Endpoint("GSE1992", "grade", "high=3,low=1+2")),
    Task("HPRD", Endpoint("GSE1992", "subtype", SUBTYPES)),
    Task("STRING800", Endpoint("GSE3143", "os_event")),
    Task("HPRD", Endpoint("TCGA_COADREAD", "project")),
)
TASK_SETS = frozendict({"development": DEVELOPMENT, "set aside": SET_ASIDE})


@dataclass(frozen=True, eq=False, kw_only=True)
class CustomComparison(ModelComparison):
    """The protocols of `netmark evaluate`, for the models of any function."""

    fit: Callable[[Dataset], Models]

    @classmethod
    def from_function(cls, fit: Callable[[Dataset], Models]) -> Self:
        return cls({}, feature_rule=0, classifier="shrunk", seed=SEED, fit=fit)

    def fit_models(self, training: Dataset) -> Models:
        return self.fit(training)


@dataclass(frozen=True)
class TaskData:
    store: Store
    network: str
    training: Dataset
    validation: Dataset | None

    @classmethod
    def from_task(cls, store: Store, task: Task) -> Self:
        training = common.read_dataset(store, task.training)
        validation = common.read_dataset(store, task.validation) if task.validation else None
        classes = training.outcome.get_properties()["classes"]
        if validation and validation.outcome.get_properties()["classes"] != classes:
            raise ValueError(f"The cohorts of the task {task} have different classes.")
        return cls(store, common.load_network(store, task.network), training, validation)

    def create_search(self, method: AnyMethod, *, is_rewired: bool = False) -> SubnetworkSearch:
        graph = self.store.graph
        name = f"{self.network}-rewired" if is_rewired else self.network
        if find_record(graph, name) is None:
            self.store.rewire(self.network, name)
        network = get_record(graph, name, NetworkRecord)
        gene_ids, topology = align_network(graph, network, self.training)
        neighborhoods = method.fetch_neighborhoods(topology)
        return SubnetworkSearch(method, SEARCH_OPTIONS, gene_ids, neighborhoods)

    def evaluate_models(self, fit: ModelFitter, repeat_count: int) -> dict[str, Metrics]:
        """Return the held-out metrics of each model. Differences are from the first model."""
        if self.validation is None:
            comparison = CustomComparison.from_function(lambda training: fit(training, training))
            predictions = comparison.cross_validate(
                self.training, FOLD_COUNT, repeat_count, Executor()
            )
        else:
            comparison = CustomComparison.from_function(partial(fit, self.training))
            outputs = comparison.predict_cohort(self.training, self.validation)
            folds = np.zeros((1, len(self.validation.sample_ids)), np.int64)
            predictions = HeldOutPredictions({name: outputs[name][None] for name in outputs}, folds)
        dataset = self.validation or self.training
        first_model = next(iter(predictions.values))
        return dataset.outcome.compute_metrics(predictions, dataset.design, first_model, SEED)


def find_features(search: SubnetworkSearch, dataset: Dataset) -> SubnetworkFeatures:
    """Return the activities of all subnetworks that `search` keeps."""
    subnetworks = search.create_task(dataset).find_subnetworks()
    return SubnetworkFeatures.fit(dataset, search.method, subnetworks, search.gene_ids)
