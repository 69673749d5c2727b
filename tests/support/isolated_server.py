"""A private server that belongs to one test or module, driven through real processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from netmark import Store
from netmark.server.local import Server
from netmark.server.process import find_server_processes
from tests.support import simulated

COMMAND_TIMEOUT_SECONDS = 400
PROJECT_DIRECTORY = Path(__file__).parents[2]
DISCOVERY_OPTIONS = {"cohort": "cohort", "label": "kind", "network": "net", "method": "greedy"}
DISCOVER_COMMAND = ("discover", *(f"--{key}={value}" for key, value in DISCOVERY_OPTIONS.items()))


class IsolatedServer:
    def __init__(self, home, **variables):
        self.home = home
        self.server = Server(home)
        inherited = {key: value for key, value in os.environ.items() if "NEO4J_" not in key}
        self.environment = inherited | {"NETMARK_HOME": str(home), **variables}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.stop_server()

    def start_command(self, *arguments, module="netmark", prefix=()):
        return subprocess.Popen(
            [*prefix, sys.executable, "-m", module, *map(str, arguments)],
            cwd=PROJECT_DIRECTORY,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run_command(self, *arguments, **options):
        return wait_for_command(self.start_command(*arguments, **options))

    def run_json(self, *arguments, **options):
        result = self.run_command(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def run_failing(self, *arguments):
        result = self.run_command(*arguments)
        assert result.returncode == 1, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr

    def list_processes(self):
        return [server.process for server in find_server_processes(self.server.directory)]

    def populate_store(self):
        """Store a simulated cohort and network, and a run on them named "run"."""
        values, samples = simulated.create_cohort()
        with Store(self.home) as store:
            store.load_cohort(values, "cohort", samples=samples)
            store.load_network(simulated.create_network(), "net")
            store.discover(**DISCOVERY_OPTIONS, name="run", permutations=0)


def read_results(store):
    """Return results that depend on all that `populate_store` wrote."""
    return (
        store.show("run")["subnetworks"],
        store.predict("run", "cohort", "training"),
        store.neighbors("SIM000", "net", 9),
    )


def wait_for_command(process):
    with process:
        try:
            stdout, stderr = process.communicate(timeout=COMMAND_TIMEOUT_SECONDS)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def wait_until(condition):
    deadline = time.monotonic() + COMMAND_TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
