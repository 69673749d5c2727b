"""Inputs for the module benchmarks: planted modules, and pairs of independent cohorts.

The constants of `active` were chosen on the `development` backgrounds, and `held-out` only checks
them. All the cohort pairs have influenced its design.
"""

import functools
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy import stats

from benchmarks.arrays import read_edges, read_expression, read_gene_sets
from netmark.kernels.arrays import FloatArray, IntArray
from tests.support.topology import ArrayTopology

NETWORKS = ("HPRD", "STRING800")
EFFECTS = (0.6, 0.9)  # in standard deviations
BACKGROUNDS = {
    "development": ("TCGA_COADREAD", "GSE1992", "glioma_GSE4271", "ovarian_E-MTAB-386"),
    "held-out": ("GSE24549", "GSE3143", "glioma_GSE4412", "ovarian_GSE51088"),
}


class Comparison(NamedTuple):
    cohort: str
    label: str
    cases: tuple[str, ...]
    controls: tuple[str, ...]


def _compare_er(cohort: str) -> Comparison:
    return Comparison(cohort, "er", ("positive",), ("negative",))


def _compare_msi(cohort: str) -> Comparison:
    return Comparison(cohort, "msi", ("MSI-H",), ("MSS", "MSI-L"))


def _compare_invasion(cohort: str) -> Comparison:
    return Comparison(f"bladder_{cohort}", "invasion", ("invasive",), ("superficial",))


def _compare_grade(cohort: str) -> Comparison:
    return Comparison(f"glioma_{cohort}", "grade", ("IV",), ("I", "II", "III"))


COHORT_PAIRS = {
    "development": (
        (_compare_er("NKI295"), _compare_er("GSE1992")),
        (_compare_invasion("GSE89"), _compare_invasion("Stransky_U95A")),
        (_compare_grade("GSE4271"), _compare_grade("GSE43289")),
    ),
    "held-out": (
        (_compare_er("GSE1992"), _compare_er("GSE3143")),
        (_compare_msi("GSE24549"), _compare_msi("GSE24550")),
        (_compare_invasion("GSE1827"), _compare_invasion("Stransky_U95Av2")),
        (_compare_grade("GSE4271"), _compare_grade("GSE4412")),
    ),
}


class ModuleTask(NamedTuple):
    """Two classes of samples, on the genes that are in `network`."""

    network: str
    gene_ids: pd.Index
    x: FloatArray  # genes x samples
    labels: IntArray
    planted_ids: frozenset[str] = frozenset()

    def list_top_genes(self, count: int) -> list[str]:
        """Return the `count` genes with the largest absolute Student t."""
        t = stats.ttest_ind(self.x[:, self.labels == 1], self.x[:, self.labels == 0], axis=1)
        return list(self.gene_ids[np.argsort(-np.abs(t.statistic), kind="stable")[:count]])


@functools.cache
def get_topology(network: str) -> ArrayTopology:
    """Return the topology of all proteins of `network`."""
    edges = read_edges(network)
    return ArrayTopology(edges, np.unique(edges.to_numpy()))


def create_task(network: str, expression: pd.DataFrame, labels: IntArray) -> ModuleTask:
    """Keep the variable genes of `network`, and replace missing values by the gene's mean."""
    is_usable = expression.index.isin(get_topology(network).protein_ids)
    is_usable &= expression.max(axis=1) > expression.min(axis=1)
    x = expression[is_usable].to_numpy(np.float64)
    x = np.where(np.isnan(x), np.nanmean(x, axis=1, keepdims=True), x)
    return ModuleTask(network, expression.index[is_usable], np.ascontiguousarray(x), labels)


def create_pair_tasks(network: str, pair: tuple[Comparison, Comparison]) -> list[ModuleTask]:
    """Return a task for each cohort, on the genes that both measure and one sample a patient."""
    shared_ids = read_expression(pair[0].cohort)[0].index
    shared_ids = shared_ids.intersection(read_expression(pair[1].cohort)[0].index)
    tasks = []
    for cohort, label, cases, controls in pair:
        expression, samples = read_expression(cohort)
        samples = samples[samples[label].isin([*cases, *controls])]
        if "patient" in samples:
            samples = samples.drop_duplicates("patient")
        labels = samples[label].isin(cases).to_numpy(np.int64)
        tasks.append(create_task(network, expression.loc[shared_ids, samples.index], labels))
    return tasks


def create_null_task(cohort: str, network: str, rng: np.random.Generator) -> ModuleTask:
    """Draw 60 samples, and assign 30 to each class at random."""
    expression, _ = read_expression(cohort)
    columns = rng.permutation(expression.shape[1])[:60]
    return create_task(network, expression.iloc[:, columns], np.arange(60) % 2)


def plant_modules(task: ModuleTask, effect: float, rng: np.random.Generator) -> ModuleTask:
    """Shift 80% of the genes of five disjoint connected gene sets by `effect`, up or down."""
    adjacency = ArrayTopology(read_edges(task.network), task.gene_ids).adjacency
    gene_sets = read_gene_sets()
    modules: list[IntArray] = []
    for index in rng.permutation(len(gene_sets)):
        genes = task.gene_ids.get_indexer(gene_sets[index])
        genes = genes[genes >= 0]
        if len(genes) < 15:
            continue
        _, components = sp.csgraph.connected_components(adjacency[genes][:, genes])
        genes = genes[components == np.bincount(components).argmax()]
        if 15 <= len(genes) <= 60 and not any(np.isin(genes, other).any() for other in modules):
            modules.append(genes)
        if len(modules) == 5:
            break
    x = task.x.copy()
    planted_ids: set[str] = set()
    for genes in modules:
        shifted = rng.permutation(genes)[: round(0.8 * len(genes))]
        shifts = rng.choice([-effect, effect]) * x[shifted].std(axis=1, ddof=1)
        x[shifted] += np.outer(shifts, task.labels)
        planted_ids.update(task.gene_ids[shifted])
    return task._replace(x=x, planted_ids=frozenset(planted_ids))


def generate_planted_tasks(
    split: str, repeat_count: int, networks: tuple[str, ...] = NETWORKS
) -> Iterator[tuple[str, float, ModuleTask]]:
    """Yield the background, the effect and the task of each combination."""
    for repeat, cohort, network, effect in product(
        range(repeat_count), BACKGROUNDS[split], networks, EFFECTS
    ):
        rng = np.random.default_rng(list(f"{repeat} {cohort} {network} {effect}".encode()))
        yield cohort, effect, plant_modules(create_null_task(cohort, network, rng), effect, rng)
