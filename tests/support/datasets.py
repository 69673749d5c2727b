"""Datasets and searches in memory, for tests of statistics that need no Neo4j."""

import functools

import numpy as np
import pandas as pd

from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor
from netmark.methods.registry import create_method
from netmark.model.search import SubnetworkSearch
from netmark.options import SearchOptions
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from netmark.statistics.permutation_tests import run_permutation_tests
from tests.support import simulated
from tests.support.topology import ArrayTopology


def create_outcome(labels):
    return CategoricalOutcome(np.asarray(labels), tuple("abcde"[: max(labels) + 1]))


def create_dataset(expression, labels, groups=None, batches=None, gene_ids=simulated.GENES):
    return Dataset(
        np.array(expression, order="C"),
        pd.Index(gene_ids),
        pd.RangeIndex(len(labels)),
        create_outcome(labels),
        Design.from_factors(len(labels), groups, batches),
    )


def simulate_dataset(**cohort_options):
    expression, samples = simulated.create_cohort(**cohort_options)
    return create_dataset(expression, pd.factorize(samples["kind"], sort=True)[0])


@functools.cache
def get_simulated_topology():
    return ArrayTopology(simulated.create_network(), simulated.GENES)


def create_search(method_name, topology=None, gene_ids=simulated.GENES, **options):
    """Return a search on `topology`, by default that of the simulated network."""
    method = create_method(method_name, {})
    neighborhoods = method.fetch_neighborhoods(topology or get_simulated_topology())
    return SubnetworkSearch(method, SearchOptions(**options), pd.Index(gene_ids), neighborhoods)


def search_and_test(search, dataset, jobs=1):
    task = search.create_task(dataset)
    return run_permutation_tests(task, task.find_subnetworks(), Executor(jobs))
