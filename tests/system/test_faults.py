"""Commands and servers that die part-way. NETMARK_TEST_FAULTS=1 runs every combination."""

import itertools
import json
import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from netmark import Store
from netmark.errors import ConflictError
from netmark.graph.connection import Graph
from netmark.server.backup import restore_backup, write_backup
from netmark.workflows import discover
from tests.support import simulated
from tests.support.inject_fault import MARKER, REPORT_POINT, RESTORE_POINT
from tests.support.isolated_server import (
    COMMAND_TIMEOUT_SECONDS,
    DISCOVER_COMMAND,
    DISCOVERY_OPTIONS,
    IsolatedServer,
    read_results,
    wait_for_command,
)

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

RUNS_ALL_CASES = bool(os.environ.get("NETMARK_TEST_FAULTS"))
FAULT_POINTS = [
    ("load", "store/create_draft"),
    ("load", "inputs/create_interactions"),
    ("load", "store/publish_draft"),
    ("discover", "runs/create_subnetworks"),
    ("discover", "store/publish_draft"),
    ("evaluate", "runs/write_evaluation"),
    ("delete", "store/unpublish_record"),
    ("delete", "store/purge_owned_nodes"),
]
ALL_CASES = [
    (fault, *point)
    for fault, point in itertools.product(("kill", "interrupt", "kill_server"), FAULT_POINTS)
]
DEFAULT_CASES = [
    ("kill", "load", "store/publish_draft"),
    ("interrupt", "discover", "store/publish_draft"),
    ("kill", "delete", "store/purge_owned_nodes"),
    ("kill_server", "load", "inputs/create_interactions"),
]
# With each point, the number of evaluations that are complete at that point.
SWEEP_POINTS = {"store/publish_draft:2": 1, "runs/write_evaluation:2": 1, REPORT_POINT: 2}
ALL_SWEEP_CASES = itertools.product(("kill", "interrupt", "kill_server"), SWEEP_POINTS)
SWEEP_OPTIONS = {**DISCOVERY_OPTIONS, "vary": "max_size=1,4", "top": 5, "folds": 2, "name": "sweep"}
EVALUATIONS_QUERY = """MATCH (run:Run)-[:EVALUATED]->(evaluation) WHERE run.name STARTS WITH 'sweep'
    RETURN run.name, run.created, evaluation.created ORDER BY datetime(run.created)"""
TARGET_SIZE_QUERY = """RETURN COUNT { (:Protein {network: 'target'})-[:INTERACTS]->() }
    + COUNT { (:Run {name: 'target'})-[:FOUND]->() } AS size"""
ORPHAN_NODES_QUERY = """MATCH (n:Draft|Protein|Subnetwork|Sample)
    WHERE NOT EXISTS { MATCH (owner:Network|Cohort|Run) WHERE owner.name IS NOT NULL
                       AND n.netmark_key STARTS WITH owner.netmark_key + '/' }
    RETURN n"""


@pytest.fixture
def store(populated_server):
    """Afterwards, delete the records that the test added."""
    with Store(populated_server.home) as store:
        yield store
        contents = store.contents()
        for kind in ("runs", "collections", "cohorts", "scores", "networks"):
            for name in {row["name"] for row in contents[kind]} - {"cohort", "net", "run"}:
                store.delete(name)


def run_with_fault(isolated, fault, point, *arguments):
    result = isolated.run_command(fault, point, *arguments, module="tests.support.inject_fault")
    assert MARKER in result.stderr, result.stderr
    assert "Traceback" not in result.stderr
    return result


@pytest.mark.parametrize(
    ("fault", "action", "point"), ALL_CASES if RUNS_ALL_CASES else DEFAULT_CASES
)
def test_write_is_atomic(populated_server, store, tmp_path, fault, action, point):
    expected_results = read_results(store)
    edges = simulated.create_network(1)
    edges.to_csv(tmp_path / "edges.tsv", sep="\t", index=False)
    arguments, size_before, size_after = {
        "load": (("load", "network", tmp_path / "edges.tsv", "--name=target"), 0, len(edges)),
        "discover": ((*DISCOVER_COMMAND, "--name=target", "--permutations=0"), 0, 50),
        "evaluate": (("evaluate", "run", "--folds=2"), 0, 0),
        "delete": (("delete", "target"), len(edges), 0),
    }[action]
    if action == "delete":
        store.load_network(edges, "target")

    result = run_with_fault(populated_server, fault, point, *arguments)

    assert (result.returncode == 0) == (fault == "kill_server"), result.stderr
    is_committed = fault == "kill_server" or point == "store/purge_owned_nodes"
    assert store.query(TARGET_SIZE_QUERY) == [{"size": size_after if is_committed else size_before}]
    if fault == "kill" and point in ("store/publish_draft", "store/purge_owned_nodes"):
        assert store.query(ORPHAN_NODES_QUERY)
    store.rewire("net", "next-write")
    assert store.query(ORPHAN_NODES_QUERY) == []
    assert read_results(store) == expected_results


def create_sweep_command(report_path):
    options = (f"--{key}={value}" for key, value in SWEEP_OPTIONS.items())
    return ("sweep", *options, f"--report={report_path}")


def run_unbroken_sweep(store, report_path):
    """Return the result and the report of a sweep, and remove its runs and its file."""
    sweep = store.sweep(**SWEEP_OPTIONS, report=report_path)
    for row in sweep.runs:
        store.delete(row["run"])
    report = report_path.read_bytes()
    report_path.unlink()
    return sweep, report


def check_sweep_runs(store, sweep):
    expected_names = sorted(["run", *(row["run"] for row in sweep.runs)])
    assert sorted(row["name"] for row in store.contents().runs) == expected_names
    assert len(store.query(EVALUATIONS_QUERY)) == len(sweep.runs)
    assert store.query(ORPHAN_NODES_QUERY) == []


@pytest.mark.parametrize(
    ("fault", "point"),
    list(ALL_SWEEP_CASES) if RUNS_ALL_CASES else [("kill", "store/publish_draft:2")],
)
def test_sweep_resumes(populated_server, store, tmp_path, fault, point):
    path = tmp_path / "sweep.html"
    expected, expected_report = run_unbroken_sweep(store, path)

    result = run_with_fault(populated_server, fault, point, *create_sweep_command(path))

    assert (result.returncode == 0) == path.exists() == (fault == "kill_server"), result.stderr
    completed = store.query(EVALUATIONS_QUERY)
    assert len(completed) == (2 if fault == "kill_server" else SWEEP_POINTS[point])
    assert store.sweep(**SWEEP_OPTIONS, report=path) == expected
    assert path.read_bytes() == expected_report
    assert store.query(EVALUATIONS_QUERY)[: len(completed)] == completed
    check_sweep_runs(store, expected)


def test_concurrent_sweeps_share_runs(populated_server, store, tmp_path):
    path = tmp_path / "sweep.html"
    expected, expected_report = run_unbroken_sweep(store, path)
    processes = [
        populated_server.start_command(*create_sweep_command(path), "--json")
        for _ in range(8 if RUNS_ALL_CASES else 2)
    ]
    for result in list(map(wait_for_command, processes)):
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout) == expected
    assert path.read_bytes() == expected_report
    check_sweep_runs(store, expected)


def test_failed_replacement_is_distinct_from_complete_run(populated_server, store):
    def list_statuses():
        rows = [row for row in store.contents()["runs"] if row["name"] == "base"]
        return [(row["status"], row.get("replacement")) for row in rows]

    expected = store.discover(**DISCOVERY_OPTIONS, name="base", permutations=0)
    arguments = (*DISCOVER_COMMAND, "--name=base", "--replace", "--permutations=0")
    run_with_fault(populated_server, "kill", "store/publish_draft", *arguments)
    assert list_statuses() == [("complete", "failed")]
    assert "note" in store.delete("base")
    assert list_statuses() == [("complete", None)]
    assert store.show("base") == expected
    assert "note" not in store.delete("base")
    assert list_statuses() == []


def test_commands_save_results_after_server_stops(populated_server, store, monkeypatch):
    """All commands pause after their computation, while the server stops and loses its port."""
    expected = store.discover(**DISCOVERY_OPTIONS, name="first", permutations=19)
    store.discover(**DISCOVERY_OPTIONS, name="second", permutations=0, top=5)
    commands = {
        "discover": lambda s: s.discover(**DISCOVERY_OPTIONS, name="third", permutations=19),
        "evaluate": lambda s: s.evaluate("first", folds=2),
        "compare": lambda s: s.compare("first", "second", permutations=3),
    }
    server = populated_server.server
    old_uri = server.get_status()["uri"]
    listeners = []

    def stop_server_and_take_port():
        server.stop_server()
        listeners.append(socket.create_server(("127.0.0.1", urlsplit(old_uri).port)))
        threading.Thread(target=close_connections, args=listeners, daemon=True).start()

    barrier = threading.Barrier(len(commands), stop_server_and_take_port, COMMAND_TIMEOUT_SECONDS)
    state = threading.local()

    def pause_before(function, names):
        def call_function(*arguments, **keywords):
            if getattr(state, "name", None) in names:
                state.name = None
                barrier.wait()
            return function(*arguments, **keywords)

        return call_function

    def run_command(name):
        state.name = name
        try:
            with Store(populated_server.home) as own_store:
                return commands[name](own_store)
        finally:
            if state.name:  # it ended without a pause, so the others would wait in vain
                barrier.abort()

    with monkeypatch.context() as patch, ThreadPoolExecutor(len(commands)) as executor:
        patch.setattr(discover, "fit_model", pause_before(discover.fit_model, {"discover"}))
        other_names = commands.keys() - {"discover"}
        patch.setattr(Graph, "run_transaction", pause_before(Graph.run_transaction, other_names))
        futures = {name: executor.submit(run_command, name) for name in commands}
        assert {name: future.exception() for name, future in futures.items()} == dict.fromkeys(
            commands
        )
    results = {name: future.result() for name, future in futures.items()}

    assert server.get_status()["uri"] != old_uri
    assert store.show("third")["subnetworks"] == expected["subnetworks"]
    assert store.show("first")["evaluations"][0]["auc"] == results["evaluate"]["auc"]
    assert store.query("MATCH (:Run {name: 'first'})-[link:COMPARED_WITH]-() RETURN link")
    listeners[0].shutdown(socket.SHUT_RDWR)
    listeners[0].close()


def close_connections(listener):
    while True:
        try:
            listener.accept()[0].close()
        except OSError:
            return


def test_backup_and_restore_refuse_during_commands(populated_server, store, tmp_path, monkeypatch):
    server = populated_server.server
    pid = server.start_server()["pid"]
    run_transaction = Graph.run_transaction
    refusals = []

    def check_refusal_then_write(graph, work):
        for operation in (write_backup, restore_backup):
            with pytest.raises(ConflictError, match="Another command") as raised:
                operation(server, tmp_path / "store.backup")
            refusals.append(raised)
        return run_transaction(graph, work)

    values, samples = simulated.create_cohort(seed=1, prefix="T")
    with monkeypatch.context() as patch:
        patch.setattr(Graph, "run_transaction", check_refusal_then_write)
        for run_command in (
            lambda: store.load_cohort(values, "other", samples=samples),
            lambda: store.load_network(simulated.create_network(1), "other-net"),
            lambda: store.rewire("net", "rewired"),
            lambda: store.discover(**DISCOVERY_OPTIONS, name="first", permutations=0),
            lambda: store.evaluate("first", on="other"),
            lambda: store.compare("first", "run", permutations=3),
            lambda: store.delete("rewired"),
        ):
            refusals.clear()
            run_command()
            assert refusals
    assert server.get_status()["pid"] == pid
    assert not server.leases.has_held_lease()


@pytest.mark.skipif(not RUNS_ALL_CASES, reason="starts the server twice")
def test_killed_restore_leaves_store_unchanged(populated_server, store, tmp_path):
    store.backup(tmp_path / "store.backup")
    expected = store.rewire("net", "newer")
    arguments = ("db", "restore", tmp_path / "store.backup", "--replace")
    run_with_fault(populated_server, "kill", RESTORE_POINT, *arguments)
    assert store.show("newer")["interactions"] == expected["interactions"]


@pytest.mark.skipif(not RUNS_ALL_CASES, reason="mounts a small disk, which needs root on Linux")
def test_full_disk_refuses_writes(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    simulated.create_network(1).to_csv(tmp_path / "edges.tsv", sep="\t", index=False)
    load_command = ("load", "network", tmp_path / "edges.tsv")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=500m", "tmpfs", disk], check=True)
    try:
        with IsolatedServer(disk) as isolated, Store(disk) as store:
            isolated.populate_store()
            expected = read_results(store)
            expected_sweep, _ = run_unbroken_sweep(store, tmp_path / "sweep.html")
            sweep_command = create_sweep_command(tmp_path / "sweep.html")
            usage = os.statvfs(disk)
            (disk / "padding").write_bytes(bytes(usage.f_bavail * usage.f_frsize - 2**19))
            assert "disk space" in isolated.run_failing(*load_command)
            assert "disk space" in isolated.run_failing(*sweep_command)
            (disk / "padding").unlink()
            assert isolated.run_json(*sweep_command) == expected_sweep
            assert isolated.run_json(*load_command)["interactions"] == len(
                simulated.create_network(1)
            )
            assert read_results(store) == expected
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
