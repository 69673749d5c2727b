"""The real inputs in the directory NETMARK_TEST_DATA, a timer, and Markdown tables."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from netmark import Store
from netmark.data.dataset import Dataset
from tests.support import real_data


class Endpoint(NamedTuple):
    """A cohort with the outcome to predict."""

    cohort: str
    label: str
    classes: str | None = None

    def __str__(self) -> str:
        return f"{self.cohort.split('_')[0]} {self.label}"


def get_data_path(relative_path: str) -> Path:
    return Path(os.environ["NETMARK_TEST_DATA"], relative_path).resolve()


def open_real_data(store: Store) -> real_data.RealData:
    return real_data.RealData(store, get_data_path(""))


def load_network(store: Store, name: str, *inducing_cohorts: str) -> str:
    """Load the network `name` and restrict it to `inducing_cohorts`; return its stored name."""
    return str(open_real_data(store).load_network(name, *inducing_cohorts))


def read_dataset(store: Store, endpoint: Endpoint) -> Dataset:
    cohort = open_real_data(store).load_cohort(endpoint.cohort)
    return real_data.read_dataset(store, cohort, endpoint.label, classes=endpoint.classes)


def read_search_inputs(store: Store, endpoint: Endpoint, network: str) -> real_data.SearchInputs:
    cohort = open_real_data(store).load_cohort(endpoint.cohort)
    return real_data.read_search_inputs(
        store, cohort, endpoint.label, network, classes=endpoint.classes
    )


def time_call[T](function: Callable[[], T], repeat_count: int = 1) -> tuple[T, float]:
    """Return the result of `function`, and its shortest wall time in seconds."""
    durations = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return result, min(durations)


def print_header(*names: object) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Iterable[object], decimals: int = 3) -> None:
    texts = (f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)
