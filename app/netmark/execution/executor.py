"""Tasks on threads or on a Dask cluster, through one `joblib.Parallel` call."""

import importlib.util
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import joblib
import scipy.linalg  # noqa: F401  (threadpoolctl limits only the BLAS libraries already loaded)
from threadpoolctl import threadpool_limits

from netmark.errors import ResourceError
from netmark.execution.checkpoints import Checkpoint
from netmark.options import ExecutionOptions
from netmark.progress import logger, track_progress
from netmark.resources import get_available_memory, get_cpu_count
lazy from netmark.execution.cluster import Cluster, connect_cluster

# A dataclass evaluates its annotations, which would import Dask; an alias is evaluated lazily.
type OptionalCluster = Cluster | None


@dataclass(frozen=True)
class Executor:
    jobs: int = 1
    cluster: OptionalCluster = None

    def map_tasks[Shared, Task, Output](
        self,
        function: Callable[[Shared, Task], Output],
        shared: Shared,
        tasks: Sequence[Task],
        description: str,
        is_finished: Callable[[], bool] = lambda: False,
    ) -> Iterator[Output]:
        """Yield `function(shared, task)` for each task in order. A worker gets `shared` once.

        No task starts once `is_finished` is true, but those that have started are still yielded.
        """
        checkpoint = Checkpoint[Output].from_arguments(function, shared, tasks)
        saved_count = 0
        for output in checkpoint.load_outputs():
            saved_count += 1
            yield output
        if saved_count:
            logger.info("%s: resuming after %d of %d.", description, saved_count, len(tasks))
        pending = itertools.takewhile(lambda _: not is_finished(), tasks[saved_count:])
        backend = self.cluster.create_backend() if self.cluster else "threading"
        argument = self.cluster.send_object(shared) if self.cluster else shared
        with joblib.parallel_config(backend, n_jobs=self.jobs):
            parallel = joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="n_jobs")
            outputs = parallel(joblib.delayed(function)(argument, task) for task in pending)
        outputs = track_progress(outputs, description, len(tasks) - saved_count)
        for index, output in enumerate(outputs, saved_count):
            checkpoint.save_output(index, output)
            yield output


@contextmanager
def open_executor(options: ExecutionOptions, bytes_per_job: int) -> Iterator[Executor]:
    """Allow as many jobs as cores and memory permit. A single search inside uses them too."""
    if options.scheduler and not importlib.util.find_spec("distributed"):
        raise ResourceError("`scheduler` needs Dask. Install netmark with its dask extra.")
    jobs = _count_jobs(options, bytes_per_job)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        stack.enter_context(joblib.parallel_config(backend="threading", n_jobs=jobs))
        if options.scheduler:
            yield Executor(jobs, stack.enter_context(connect_cluster(options.scheduler)))
        else:
            yield Executor(jobs)


def _count_jobs(options: ExecutionOptions, bytes_per_job: int) -> int:
    available = get_available_memory() if options.max_memory is None else options.max_memory * 1e9
    if bytes_per_job > available:
        raise ResourceError(
            f"One job needs about {bytes_per_job / 1e9:.2g} GB of memory, and {available / 1e9:.2g}"
            " GB are available. Use a smaller network (`Store.induce()`, or a higher `min_score`),"
            " fewer samples, another `method`, a larger machine or a higher `max_memory`."
        )
    requested_jobs = options.jobs or get_cpu_count()
    jobs = int(min(requested_jobs, available // max(bytes_per_job, 1)))
    if jobs < requested_jobs:
        logger.info("Memory allows %d of %d jobs at a time.", jobs, requested_jobs)
    return jobs
