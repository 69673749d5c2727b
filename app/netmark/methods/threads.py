"""Parallelism within one search."""

from collections.abc import Callable, Sequence

from joblib import Parallel, delayed

from netmark.progress import track_progress


def map_in_threads[T, R](function: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """Map over the threads that `joblib.parallel_config` allows, which is one by default."""
    parallel = Parallel(require="sharedmem", return_as="generator")
    results = parallel(delayed(function)(task) for task in tasks)
    return list(track_progress(results, "Searching", len(tasks)))
