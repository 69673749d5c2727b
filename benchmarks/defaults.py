"""Mean AUC on the development tasks, for each method, classifier and number of features."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import print_header, print_row
from benchmarks.tasks import DEVELOPMENT, SEED, Models, TaskData
from netmark import Affinity, Cobalt, Greedy, Signed, Store
from netmark.data.dataset import Dataset
from netmark.model.features import SubnetworkFeatures
from netmark.model.fitting import fit_model
from netmark.options import ClassifierName
from netmark.results import Metrics

METHODS = (Affinity(), Cobalt(), Greedy(), Signed())
CLASSIFIERS = get_args(ClassifierName.__value__)
FEATURE_COUNTS = (1, 5, 20, 50)
REPEAT_COUNT = 3


def evaluate_settings(data: TaskData, repeat_count: int) -> dict[str, Metrics]:
    """Return the metrics by "METHOD CLASSIFIER COUNT". A method searches each fold once."""
    searches = {method.name: data.create_search(method) for method in METHODS}

    def fit_models(search_data: Dataset, training: Dataset) -> Models:
        models: Models = {}
        for name, search in searches.items():
            subnetworks = search.create_task(search_data).find_subnetworks()
            for count in FEATURE_COUNTS:
                indices = np.flatnonzero(subnetworks.attributes["class_rank"] <= count)
                features = SubnetworkFeatures.fit(
                    search_data, search.method, subnetworks.select_indices(indices), search.gene_ids
                )
                for classifier in CLASSIFIERS:
                    key = f"{name} {classifier} {count}"
                    models[key] = fit_model(training, features, classifier, SEED)
        return models

    return data.evaluate_models(fit_models, repeat_count)


def print_table(results: Sequence[Mapping[str, Metrics]]) -> None:
    print_header("Method", "Classifier", *FEATURE_COUNTS)
    for name, classifier in product([method.name for method in METHODS], CLASSIFIERS):
        keys = [f"{name} {classifier} {count}" for count in FEATURE_COUNTS]
        aucs = [[metrics[key]["auc"] for key in keys] for metrics in results]
        print_row([name, classifier, *np.mean(aucs, axis=0)])


def main() -> None:
    with Store() as store, threadpool_limits(1):
        datasets = (TaskData.from_task(store, task) for task in DEVELOPMENT)
        print_table([evaluate_settings(data, REPEAT_COUNT) for data in datasets])


if __name__ == "__main__":
    main()
