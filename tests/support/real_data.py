"""The real cohorts and networks, and the NumPy reference, in the directory NETMARK_TEST_DATA."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from netmark import Store
from netmark.data.dataset import Dataset
from netmark.data.preparation import prepare_cohort
from netmark.graph.cohorts import read_cohort
from netmark.graph.networks import read_network
from netmark.graph.records import CohortRecord, NetworkRecord, find_record
from netmark.graph.staging import get_record
from netmark.graph.topology import NetworkTopology
from netmark.options import SampleSelection
from netmark.workflows.searches import align_network

PLATFORMS = {"NKI295": "NKI_Hu25K", "Neoadjuvant614_subset": "GPL96"}


@dataclass(frozen=True)
class RealData:
    """Loads each input into `store` at its first use."""

    store: Store
    directory: Path

    def load_cohort(self, name):
        if find_record(self.store.graph, name) is None:
            directory = self.directory / "data/cohorts" / name
            platform = PLATFORMS.get(name)
            self.store.load_cohort(
                directory / "expression.tsv.gz",
                name,
                samples=directory / "samples.tsv",
                platform=platform and self.directory / f"data/platforms/{platform}.tsv.gz",
            )
        return name

    def load_network(self, name, *inducing_cohorts):
        """Return the name of the network, restricted to the genes of `inducing_cohorts`."""
        if find_record(self.store.graph, name) is None:
            self.store.load_network(self.directory / f"data/networks/{name}.tsv.gz", name)
        induced_name = "-".join((name, *inducing_cohorts))
        if find_record(self.store.graph, induced_name) is None:
            self.store.induce(name, list(map(self.load_cohort, inducing_cohorts)), induced_name)
        return induced_name

    def import_reference(self):
        path = self.directory / "reference/reference.py"
        spec = importlib.util.spec_from_file_location("reference", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


class SearchInputs(NamedTuple):
    dataset: Dataset  # of the measured genes that are in the network
    topology: NetworkTopology
    expression: np.ndarray  # in float64, with each missing value replaced by its gene's mean
    adjacency: sp.csr_array  # the genes of `dataset` come first


def read_dataset(store, cohort, label, **selection) -> Dataset:
    tables = read_cohort(store.graph, get_record(store.graph, cohort, CohortRecord))
    return prepare_cohort(tables, label, SampleSelection(**selection)).dataset


def read_search_inputs(store, cohort, label, network, **selection) -> SearchInputs:
    """Return stored inputs both as a search and as the NumPy reference take them."""
    dataset = read_dataset(store, cohort, label, **selection)
    record = get_record(store.graph, network, NetworkRecord)
    gene_ids, topology = align_network(store.graph, record, dataset)
    dataset = dataset.select_genes(gene_ids)
    values = dataset.expression.astype(np.float64)
    values = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
    sources, targets = read_network(store.graph, record).edges[["a", "b"]].to_numpy().T
    upper = sp.csr_array((np.ones(len(sources)), (sources, targets)), (record.proteins,) * 2)
    unmeasured = np.setdiff1d(np.arange(record.proteins), topology.positions)
    order = np.concatenate([topology.positions, unmeasured])
    return SearchInputs(dataset, topology, values, (upper + upper.T)[order][:, order])
