"""Held-out AUC of the methods at their defaults, beside the baselines and a rewired network."""

from collections.abc import Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import print_header, print_row
from benchmarks.tasks import SEED, TASK_SETS, Models, TaskData, find_features
from netmark import Active, Affinity, Cobalt, Greedy, Signed, Store
from netmark.data.dataset import Dataset
from netmark.kernels.arrays import FloatArray
from netmark.model.fitting import fit_model
from netmark.results import Metrics
from netmark.statistics.cross_validation import ModelComparison

REPEAT_COUNT = 5
MODELS = (
    "signed",
    "rewired",
    "active",
    "cobalt",
    "greedy",
    "affinity",
    "top_genes",
    "ridge",
    "top_shrunk",
)
BASELINES = ("top_genes", "ridge", "rewired")


def evaluate_task(data: TaskData, repeat_count: int) -> dict[str, Metrics]:
    """Return each model's metrics on the same folds, with its paired difference from `signed`."""
    methods = (Signed(), Active(), Cobalt(), Greedy(), Affinity())
    searches = {method.name: data.create_search(method) for method in methods}
    searches["rewired"] = data.create_search(Signed(), is_rewired=True)

    def fit_models(search_data: Dataset, training: Dataset) -> Models:
        features = {name: find_features(search, search_data) for name, search in searches.items()}
        comparison = ModelComparison(features, Signed.feature_count, Signed.classifier, SEED)
        models = comparison.fit_models(training)
        top_genes = models["top_genes"].features
        return models | {"top_shrunk": fit_model(training, top_genes, Signed.classifier, SEED)}

    return data.evaluate_models(fit_models, repeat_count)


def get_differences(metrics: Mapping[str, Metrics]) -> FloatArray:
    """Return baselines x (the AUC of `signed` minus the baseline's, lower bound, upper bound)."""
    baselines = [metrics[name] for name in BASELINES]
    return np.array([[item["difference"], *item["difference_interval"]] for item in baselines])


def average_differences(differences: FloatArray) -> FloatArray:
    """Return the mean over tasks, with an interval that assumes independent errors."""
    estimates = differences[..., :1]
    margins = np.linalg.norm(differences - estimates, axis=0) / len(differences)
    return np.asarray(estimates.mean(axis=0) + margins * [0, -1, 1])


def print_tables(title: str, results: Mapping[str, Mapping[str, Metrics]]) -> None:
    row_names = [*results, "Mean"]
    aucs = np.array([[metrics[name]["auc"] for name in MODELS] for metrics in results.values()])
    print_header(title, *MODELS)
    for row_name, values in zip(row_names, [*aucs, aucs.mean(axis=0)], strict=True):
        print_row([row_name, *values])
    differences = np.array([get_differences(metrics) for metrics in results.values()])
    rows = [*differences, average_differences(differences)]
    print_header(title, *(f"signed - {name}" for name in BASELINES))
    for row_name, row in zip(row_names, rows, strict=True):
        print_row([row_name, *("{:+.3f} ({:+.3f}, {:+.3f})".format(*cell) for cell in row)])


def main() -> None:
    with Store() as store, threadpool_limits(1):
        for title, tasks in TASK_SETS.items():
            results = {
                str(task): evaluate_task(TaskData.from_task(store, task), REPEAT_COUNT)
                for task in tasks
            }
            print_tables(title, results)


if __name__ == "__main__":
    main()
