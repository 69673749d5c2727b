"""One seed gives one result, on threads and on a Dask cluster, and after a kill."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from netmark.statistics.cross_validation import CALIBRATION_FOLD_COUNT
from tests.support import simulated

ROOT_DIRECTORY = Path(__file__).parents[2]
WORKER_FLAGS = ("--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1")


@pytest.fixture
def cluster():
    """A scheduler, and two worker processes that are not restarted."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        LocalCluster(n_workers=0, **options) as local_cluster,
        Client(local_cluster, set_as_default=False) as client,
    ):
        command = [sys.executable, "-m", "dask", "worker", local_cluster.scheduler_address]
        workers = [
            subprocess.Popen([*command, *WORKER_FLAGS], stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=120)
            yield local_cluster.scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture(scope="module")
def compute_results(store, simulated_inputs):
    def compute_results(**execution):
        options = {"method": "greedy", "permutations": 60, "seed": 7}
        run = store.discover(**simulated_inputs, **options, **execution)
        evaluation = store.evaluate(run.run, folds=4, **execution)
        return run.subnetworks, evaluation.auc, evaluation.baselines

    return compute_results


@pytest.fixture(scope="module")
def serial_results(compute_results):
    return compute_results(jobs=1)


def test_threads_match_serial_results(compute_results, serial_results):
    assert compute_results(jobs=2) == serial_results


def test_cluster_matches_serial_results_despite_lost_worker(
    compute_results, serial_results, cluster
):
    scheduler, workers = cluster
    assert compute_results(scheduler=scheduler.address) == serial_results
    kill_threshold = scheduler.n_tasks + 40
    is_finished = threading.Event()

    def kill_worker_during_search():
        while not is_finished.wait(0.001):
            if scheduler.n_tasks >= kill_threshold:
                workers[0].kill()
                return

    threading.Thread(target=kill_worker_during_search).start()
    try:
        assert compute_results(scheduler=scheduler.address) == serial_results
        assert workers[0].poll() is not None
    finally:
        is_finished.set()


def run_until_killed(output_count, *arguments):
    command = [sys.executable, "-m", "tests.support.kill_during_tasks", str(output_count)]
    killed = subprocess.run([*command, *arguments], cwd=ROOT_DIRECTORY, capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr


def kill_and_repeat(cli, output_count, *arguments):
    run_until_killed(output_count, *arguments)
    repeated = cli.invoke(*arguments, "--json")
    assert f"resuming after {output_count} of" in repeated.stderr
    return json.loads(repeated.stdout)


@pytest.mark.parametrize("is_distributed", [False, True], ids=["threads", "cluster"])
def test_killed_commands_resume(request, cli, serial_results, unique_name, is_distributed):
    execution = "--jobs=2"
    if is_distributed:
        execution = f"--scheduler={request.getfixturevalue('cluster')[0].address}"
    inputs = ("--cohort=sim", "--label=kind", "--network=sim-net", f"--name={unique_name}")
    options = ("--method=greedy", "--permutations=60", "--seed=7", execution)
    run = kill_and_repeat(cli, 30, "discover", *inputs, *options)
    evaluation = kill_and_repeat(cli, 2, "evaluate", unique_name, "--folds=4", execution)
    assert (run["subnetworks"], evaluation["auc"], evaluation["baselines"]) == serial_results


def test_killed_sweep_resumes_on_cluster(cli, simulated_inputs, cluster, unique_name, tmp_path):
    inputs = ("--cohort=sim", "--label=kind", "--network=sim-net", "--method=greedy")
    command = ("sweep", *inputs, "--vary=hops=1,2", "--permutations=19", "--folds=2")
    distributed_options = (f"--name={unique_name}", f"--scheduler={cluster[0].address}")
    resumed = kill_and_repeat(
        cli, 10, *command, *distributed_options, f"--report={tmp_path}/1.html"
    )
    expected = cli.get_json(*command, f"--name={unique_name}-2", f"--report={tmp_path}/2.html")
    for row, expected_row in zip(resumed["runs"], expected["runs"], strict=True):
        assert row | {"run": expected_row["run"]} == expected_row


def test_run_killed_during_evaluation_keeps_its_search(cli, store, unique_name, tmp_path):
    def create_command(seed):
        directory = tmp_path / str(seed)
        directory.mkdir()
        expression, samples, edges = simulated.write_inputs(directory, seed)
        options = (f"--name={unique_name}", f"--report={tmp_path}/run.html", "--permutations=0")
        return ("run", expression, edges, f"--samples={samples}", "--label=kind", *options)

    command = create_command(0)
    run_until_killed(CALIBRATION_FOLD_COUNT + 2, *command)  # also the run's key, and one fold
    interrupted = store.show(unique_name)
    assert interrupted.evaluations == []
    assert "already exists" in cli.get_error(*create_command(1))
    resumed = cli.get_json(*command)
    assert resumed["created"] == interrupted.created
    assert len(resumed["evaluations"]) == 1
    assert "already exists" in cli.get_error(*command)
