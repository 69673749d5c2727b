"""Shared fixtures. One Neo4j serves them: a private one, or the empty one at NEO4J_URI.

Tests may add records under a `unique_name`, but must not change the shared ones.
"""

import hashlib
import os
from pathlib import Path

import pytest

from netmark import Store
from tests.support import simulated
from tests.support.cli import CliRunner
from tests.support.records import delete_records
lazy from tests.support.real_data import RealData

TESTS_DIRECTORY = Path(__file__).parent


def pytest_configure():
    """Make NETMARK_TEST_DATA absolute, as fixtures change the working directory."""
    if directory := os.environ.get("NETMARK_TEST_DATA"):
        os.environ["NETMARK_TEST_DATA"] = os.path.realpath(directory)


def pytest_itemcollected(item):
    """Mark each test with its directory, and keep unit tests independent of Neo4j."""
    level = item.path.relative_to(TESTS_DIRECTORY).parts[0]
    if level in ("unit", "integration", "system"):
        item.add_marker(level)
    # One process runs each group, so that the demo and the real data are loaded only once.
    group = "integration" if "demo" in item.fixturenames else level
    item.add_marker(pytest.mark.xdist_group(item.path.stem if level == "unit" else group))
    if level == "unit" and "store" in item.fixturenames:
        raise pytest.UsageError(f"{item.nodeid} needs `store`; move it to tests/integration.")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NETMARK_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        with Store() as store:
            is_external = bool(os.environ.get("NEO4J_URI"))
            try:
                assert not any(store.contents().values()), "The tests need an empty store."
                yield store
                if is_external:
                    delete_records(store)
            finally:
                if not is_external:
                    store.stop()


@pytest.fixture(scope="session")
def cli(store):
    """A command-line runner on the shared store."""
    return CliRunner()


@pytest.fixture
def unique_name(request):
    """A name that no record in the store has, and that is the same in every run of the test."""
    return f"t{hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:8]}"


@pytest.fixture(scope="session")
def simulated_inputs(store):
    """The inputs of `Store.discover`.

    It loads the network sim-net, and the cohorts sim, sim-2 (classes a, b) and sim-3 (a, b, c).
    """
    store.load_network(simulated.create_network(), "sim-net")
    cohorts = {"sim": {}, "sim-2": {"seed": 1, "prefix": "T"}, "sim-3": {"classes": "abc"}}
    for name, options in cohorts.items():
        expression, samples = simulated.create_cohort(**options)
        store.load_cohort(expression, name, samples=samples)
    return frozendict(cohort="sim", label="kind", network="sim-net")


@pytest.fixture(scope="session")
def simulated_run(store, simulated_inputs):
    return store.discover(**simulated_inputs, method="greedy", name="sim-run", permutations=19)


@pytest.fixture
def untested_run(store, simulated_inputs, unique_name):
    """A run without permutation tests that belongs to one test, which may change it."""
    name = f"{unique_name}-run"
    return store.discover(**simulated_inputs, method="greedy", name=name, permutations=0, top=5)


@pytest.fixture
def discover_in(store, simulated_inputs, unique_name):
    """A function that loads a cohort as `unique_name`, and searches it on sim-net."""

    def discover_in(expression, samples, **options):
        store.load_cohort(expression, unique_name, samples=samples)
        return store.discover(unique_name, "kind", "sim-net", **{"permutations": 0} | options)

    return discover_in


@pytest.fixture(scope="session")
def demo(cli):
    """The output of `netmark demo --json`."""
    return cli.get_json("demo")


@pytest.fixture(scope="session")
def data_directory():
    """The directory of real data. A test that uses it is skipped if there is none."""
    if not os.environ.get("NETMARK_TEST_DATA"):
        pytest.skip("NETMARK_TEST_DATA is not set")
    return Path(os.environ["NETMARK_TEST_DATA"])


@pytest.fixture(scope="session")
def real_data(data_directory, store):
    return RealData(store, data_directory)
