"""A background process that fills the caches of a new installation, while the first command runs.

It compiles the kernels during the download of Neo4j, and then creates the `StartupCache`.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from filelock import FileLock

from netmark.files import write_atomically
from netmark.graph.connection import Address, Graph
from netmark.graph.genes import initialize_store
from netmark.graph.staging import delete_record
from netmark.resources import get_address_space_limit, get_total_memory
from netmark.server.jars import get_jar_directory
from netmark.server.local import Server
from netmark.server.startup_cache import StartupCache
from netmark_cypher import list_query_names, load_query
from netmark_loaders import demo
lazy from netmark.options import CohortReadOptions, NetworkReadOptions
lazy from netmark.workflows import load
lazy from netmark.workflows.compilation import compile_kernels

MIN_MEMORY_BYTES = 6 << 30  # the process and its own server need up to 2 GB beside the command
SHUTDOWN_TIMEOUT_SECONDS = 3600  # a JVM that records its classes writes them as it exits
LOWEST_PRIORITY = 19


def spawn_warm_up() -> None:
    """Start `main` in a process that outlives this one, unless it is needless or memory is low."""
    if get_address_space_limit() or get_total_memory() < MIN_MEMORY_BYTES:
        return
    if StartupCache.from_installation().is_complete():
        return
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie process


def create_startup_cache() -> None:
    """Create the cache unless it exists, or wait for the process that is creating it."""
    cache = StartupCache.from_installation()
    with FileLock(get_jar_directory() / "startup.lock"):
        if not cache.template_file.exists():
            _create_template(cache)
        if not cache.class_file.exists():
            _record_classes(cache)


def _create_template(cache: StartupCache) -> None:
    with tempfile.TemporaryDirectory() as home:
        server = Server(home)
        with _run_server(server) as graph:
            initialize_store(graph)
        cache.write_template(server.data_directory)


def _record_classes(cache: StartupCache) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        write_atomically(cache.class_file) as class_file,
        _run_server(Server(home, [f"-XX:AOTCacheOutput={class_file}"])) as graph,
    ):
        _run_training_workload(graph)


@contextmanager
def _run_server(server: Server) -> Iterator[Graph]:
    try:
        with closing(Graph(Address.from_private_server(server))) as graph:
            yield graph
    finally:
        server.stop_server(SHUTDOWN_TIMEOUT_SECONDS)


def _run_training_workload(graph: Graph) -> None:
    """Plan every query, and write and delete inputs, so that the JVM also saves their profiles."""
    for name in list_query_names():
        if name != "store/create_schema":
            graph.run_user_write(f"EXPLAIN {load_query(name)}", {})
    cohort_options = CohortReadOptions(samples=demo.SAMPLES)
    load.load_cohort(graph, demo.EXPRESSION, "cohort", False, None, cohort_options)
    load.load_network(graph, demo.NETWORK, "network", False, None, NetworkReadOptions())
    delete_record(graph, "network")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its server is stopped
    with FileLock(get_jar_directory() / "warm_up.lock", blocking=False):  # or exit
        compile_kernels()
        if sys.platform != "win32":
            os.nice(LOWEST_PRIORITY)
        create_startup_cache()


if __name__ == "__main__":
    main()
