"""Survival, traits, covariates and several cohorts: accuracy, type I error rate and leakage.

The accuracy is measured on real cohorts. In the other experiments the expression values and the
network are real, and the outcomes, covariates and platforms are simulated.
"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.common import Endpoint
from benchmarks.error_rates import create_search, find_tested_subnetworks
from netmark import Store
from netmark.data.dataset import Dataset
from netmark.execution.executor import Executor, open_executor
from netmark.graph.topology import NetworkTopology
from netmark.kernels.arrays import FloatArray
from netmark.kernels.scaling import standardize_rows
from netmark.methods.base import AnyMethod
from netmark.methods.registry import METHODS
from netmark.options import ExecutionOptions, SearchOptions
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.continuous import ContinuousOutcome
from netmark.outcomes.design import Design
from netmark.outcomes.survival import SurvivalOutcome
from netmark.statistics.cross_validation import ModelComparison
from tests.support.real_data import SearchInputs

BREAST_COHORTS = ("NKI295", "GSE1992", "GSE3143", "breast_Sotiriou2003")
BREAST_RENAMINGS = ("NKI295:os_years=os_time_days", "os_months=os_time_days")
NULL_SAMPLE_COUNT = 60
NULL_GENE_COUNT = 400
NULL_PERMUTATION_COUNT = 19

type NullData = tuple[FloatArray, Outcome, Design]


def print_accuracy(store: Store, methods: Sequence[str], network: str) -> None:
    """Print the leave-one-cohort-out C-index of overall survival in each family of cohorts."""
    common.load_network(store, network)
    common.print_header("Family", "Cohorts", "Patients", "Events", *methods, "Top genes", "Ridge")
    rows = []
    for family in ("glioma", "breast", "ovarian", "lung"):
        paths = common.get_data_path("data/cohorts").glob(f"{family}_*")
        names = BREAST_COHORTS if family == "breast" else [path.name for path in paths]
        cohorts = [common.open_real_data(store).load_cohort(name) for name in names]
        evaluations = []
        for method in methods:
            run = store.discover(
                cohorts,
                network=network,
                survival="os_time_days,os_event",
                rename=BREAST_RENAMINGS if family == "breast" else (),
                method=method,
                permutations=0,
            )
            evaluations.append(store.evaluate(run.run))
            store.delete(run.run)
        first = evaluations[0]
        baselines = [first.baselines[name]["c_index"] for name in ("top_genes", "ridge")]
        rows.append([*(evaluation.c_index for evaluation in evaluations), *baselines])
        common.print_row([family, len(cohorts), first.samples, first.events, *rows[-1]])
    common.print_row(["mean", "", "", "", *np.mean(rows, axis=0).tolist()])


def simulate_survival(log_hazards: FloatArray, rng: np.random.Generator) -> SurvivalOutcome:
    event_times = rng.exponential(np.exp(-log_hazards))
    censoring_times = rng.exponential(2, len(log_hazards))
    return SurvivalOutcome(np.minimum(event_times, censoring_times), event_times <= censoring_times)


def simulate_null_survival(z: FloatArray, rng: np.random.Generator) -> NullData:
    return z, simulate_survival(np.zeros(z.shape[1]), rng), Design.from_factors(z.shape[1])


def simulate_null_trait(z: FloatArray, rng: np.random.Generator) -> NullData:
    return (
        z,
        ContinuousOutcome(np.exp(rng.normal(size=z.shape[1]))),
        Design.from_factors(z.shape[1]),
    )


def add_confounder(z: FloatArray, rng: np.random.Generator) -> tuple[FloatArray, Design]:
    """Return expression that is driven by a covariate, and the design with that covariate."""
    covariates = rng.normal(size=(1, z.shape[1]))
    design = Design.from_factors(z.shape[1], covariates=covariates)
    return z + rng.normal(size=(len(z), 1)) * covariates, design


def simulate_confounded_survival(z: FloatArray, rng: np.random.Generator) -> NullData:
    expression, design = add_confounder(z, rng)
    return expression, simulate_survival(design.covariates[0], rng), design


def simulate_confounded_classes(z: FloatArray, rng: np.random.Generator) -> NullData:
    expression, design = add_confounder(z, rng)
    labels = (design.covariates[0] + rng.normal(size=z.shape[1]) > 0).astype(np.int64)
    return expression, CategoricalOutcome(labels, ("a", "b")), design


def simulate_platforms(z: FloatArray, rng: np.random.Generator) -> tuple[FloatArray, Design]:
    """Return three cohorts of different shift, scale and noise, each standardized as for a run."""
    cohorts = np.arange(z.shape[1]) % 3
    expression = np.empty_like(z)
    for cohort in range(3):
        values = z[:, cohorts == cohort] * rng.lognormal(size=(len(z), 1))
        values += rng.normal(size=(len(z), 1)) + cohort / 2 * rng.normal(size=values.shape)
        expression[:, cohorts == cohort] = standardize_rows(values)
    return expression, Design.from_factors(len(cohorts), batches=cohorts, cohorts=cohorts)


def simulate_cohorts_survival(z: FloatArray, rng: np.random.Generator) -> NullData:
    expression, design = simulate_platforms(z, rng)
    return expression, simulate_survival(design.cohorts - 1.0, rng), design


def simulate_cohorts_classes(z: FloatArray, rng: np.random.Generator) -> NullData:
    expression, design = simulate_platforms(z, rng)
    labels = (rng.random(z.shape[1]) < 0.2 + 0.3 * design.cohorts).astype(np.int64)
    return expression, CategoricalOutcome(labels, ("a", "b")), design


NULL_DESIGNS: dict[str, Callable[[FloatArray, np.random.Generator], NullData]] = {
    "survival": simulate_null_survival,
    "trait": simulate_null_trait,
    "confounded survival": simulate_confounded_survival,
    "confounded classes": simulate_confounded_classes,
    "three cohorts, survival": simulate_cohorts_survival,
    "three cohorts, classes": simulate_cohorts_classes,
}


def count_false_positives(method: AnyMethod, inputs: SearchInputs, trial_count: int) -> list[int]:
    """Return for each of NULL_DESIGNS the number of cohorts with a significant subnetwork."""
    topology = inputs.topology
    hubs = np.sort(np.argsort(-topology.get_degrees(), kind="stable")[:NULL_GENE_COUNT])
    gene_ids = inputs.dataset.gene_ids[hubs]
    hub_topology = NetworkTopology(topology.connect, topology.network, topology.positions[hubs])
    search = create_search(method, gene_ids, hub_topology)
    counts = []
    for simulate_data in NULL_DESIGNS.values():
        count = 0
        for seed in range(trial_count):
            rng = np.random.default_rng(seed)
            samples = rng.choice(inputs.expression.shape[1], NULL_SAMPLE_COUNT, replace=False)
            z = standardize_rows(inputs.expression[np.ix_(hubs, samples)])
            expression, outcome, design = simulate_data(z, rng)
            dataset = Dataset(expression, gene_ids, pd.Index(samples), outcome, design)
            options = SearchOptions(permutations=NULL_PERMUTATION_COUNT, seed=seed)
            subnetworks = find_tested_subnetworks(search, options, dataset, Executor())
            count += int(subnetworks.attributes["significant"].any())
        counts.append(count)
    return counts


def compute_null_c_indices(
    method: AnyMethod, inputs: SearchInputs, trial_count: int
) -> list[float]:
    """Return the mean and the standard deviation of the nested C-index of unrelated survival."""
    dataset = inputs.dataset
    searches = {"nested": create_search(method, dataset.gene_ids, inputs.topology)}
    c_indices = []
    for seed in range(trial_count):
        outcome = simulate_survival(np.zeros(len(dataset.sample_ids)), np.random.default_rng(seed))
        null_dataset = Dataset(
            dataset.expression, dataset.gene_ids, dataset.sample_ids, outcome, dataset.design
        )
        comparison = ModelComparison(
            searches, method.feature_count, method.classifier, seed, has_baselines=False
        )
        predictions = comparison.cross_validate(null_dataset, 5, 1, Executor())
        metrics = outcome.compute_metrics(predictions, dataset.design, "nested", seed)
        c_indices.append(metrics["nested"]["c_index"])
    return [float(np.mean(c_indices)), float(np.std(c_indices))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=("accuracy", "type-1", "leakage"))
    parser.add_argument("--network", default="STRING800")
    parser.add_argument("--trials", type=int, help="the number of simulated cohorts")
    arguments = parser.parse_args()
    methods = ("active", "signed")
    with Store() as store:
        if arguments.experiment == "accuracy":
            print_accuracy(store, methods, arguments.network)
            return
        network = common.load_network(store, arguments.network)
        inputs = common.read_search_inputs(store, Endpoint("NKI295", "metastasis_5y"), network)
        with open_executor(ExecutionOptions(jobs=1), 0):
            if arguments.experiment == "type-1":
                common.print_header("Method", *NULL_DESIGNS)
                for name in methods:
                    counts = count_false_positives(METHODS[name](), inputs, arguments.trials or 200)
                    common.print_row([name, *counts])
            else:
                common.print_header("Method", "Mean", "Standard deviation")
                for name in methods:
                    moments = compute_null_c_indices(
                        METHODS[name](), inputs, arguments.trials or 50
                    )
                    common.print_row([name, *moments])


if __name__ == "__main__":
    main()
