"""Invalid input gives one error of the expected class, and leaves the store unchanged."""

import socket

import pandas as pd
import pytest

from netmark import errors
from tests.support import simulated
from tests.support.records import count_graph_elements

DISCOVER = "discover --cohort sim --network sim-net --label"
RUN = "run expression.tsv edges.tsv --samples samples.tsv --label"
RUN_ON_STORED_NETWORK = "run expression.tsv sim-net --samples samples.tsv --label kind"

# For each error class, commands with a name or flag that the message must contain.
FAILING_COMMANDS = {
    errors.InputError: {
        "load network absent.tsv": "absent.tsv",
        "load cohort duplicate-sample.tsv": "S000",
        "load cohort non-numeric.tsv": "oops",
        "run expression.tsv numeric.tsv --samples samples.tsv --label kind": "--network-id-type",
    },
    errors.ConflictError: {
        "load network edges.tsv --name sim-net": "--replace",
        "load network edges.tsv --name sim --replace": "cohort named 'sim'",
        "load network edges.tsv --name sim-net --replace": "'sim-run'",
        "delete sim": "'sim-run'",
        f"{DISCOVER} kind --name sim-run": "--replace",
        f"{RUN} kind --name sim-run": "--replace",
        f"{RUN} kind --report samples.tsv": "--replace",
        "demo --report samples.tsv": "--replace",
    },
    errors.NotFoundError: {
        "show sim-nett": "'sim-net'",
        "induce sim-net --cohort absent --name x": "'absent'",
        "neighbors TP53 --network sim-net": "'TP53'",
        "enrich sim-run --source sim": "collection",
        "report sim-net": "run",
    },
    errors.OptionError: {
        "load network edges.tsv --min-score high": "--min-score",
        "neighbors SIM000 --network sim-net --hops 0": "--hops",
        f"{DISCOVER} stage": "'kind'",
        f"{DISCOVER} kind --classes a,z": "'a', 'b'",
        f"{DISCOVER} kind --top 0": "--top",
        f"{DISCOVER} kind --method cobalt --beta 0.5": "--beta",
        f"{RUN} stage": "'stage'",
        f"{RUN} kind --classifier forest": "--classifier",
        f"{RUN} kind --features 60": "--top",
        f"{RUN} kind --features significant --permutations 0": "--permutations",
        f"{RUN} kind --report samples.tsv/report.html": "report.html",
        f"{RUN} kind --report .": "file",
        f"{RUN_ON_STORED_NETWORK} --min-score 900": "--min-score",
        f"{RUN_ON_STORED_NETWORK} --channel experiments": "--channel",
        f"{RUN_ON_STORED_NETWORK} --all-evidence": "--all-evidence",
        f"{RUN_ON_STORED_NETWORK} --columns a,b": "--columns",
        f"{RUN_ON_STORED_NETWORK} --aliases edges.tsv": "--aliases",
        f"{RUN_ON_STORED_NETWORK} --network-id-type entrez": "--network-id-type",
        "evaluate sim-run --protocol frozen": "--on",
        "evaluate sim-run --classes a,b": "--on",
        "evaluate sim-run --features 51": "--top",
        "predict sim-run --cohort sim-2": "--scale",
        "compare sim-run sim-run --permutations 0": "--permutations",
        "export sim-run --format xls": "tsv",
        "export sim-run --format tsv --rank 0": "--rank",
    },
    errors.DataError: {
        f"{DISCOVER} kind --where kind=a": "one class",
        f"{RUN} unbalanced --method affinity": "'rare'",
        "run expression.tsv unrelated.tsv --samples samples.tsv --label kind": "no genes",
    },
    errors.ResourceError: {f"{DISCOVER} kind --method affinity --max-memory 0.0001": "GB"},
    errors.QueryError: {"query CREATE(:Thing)": "--write", "query RETURN($x)": "--param"},
}


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    expression_path, samples_path, _ = simulated.write_inputs(directory, seed=9)
    samples = pd.read_table(samples_path).assign(unbalanced=["rare"] * 2 + ["common"] * 58)
    samples.to_csv(samples_path, sep="\t", index=False)
    text = expression_path.read_text()
    (directory / "duplicate-sample.tsv").write_text(text.replace("S001", "S000"))
    (directory / "non-numeric.tsv").write_text(text.rpartition("\t")[0] + "\toops\n")
    (directory / "unrelated.tsv").write_text("source\ttarget\nTP53\tMDM2\nBRCA1\tBARD1\n")
    edges = "".join(f"{index}\t{index + 1}\n" for index in range(200))
    (directory / "numeric.tsv").write_text(f"source\ttarget\n{edges}")
    return directory


def get_state(store, directory):
    files = {path: path.read_bytes() for path in directory.iterdir()}
    return count_graph_elements(store), store.contents(), files


@pytest.mark.parametrize(
    ("command", "error_class", "expected_text"),
    [
        pytest.param(command, error_class, expected_text, id=command)
        for error_class, commands in FAILING_COMMANDS.items()
        for command, expected_text in commands.items()
    ],
)
def test_failing_command_changes_nothing(
    cli, store, simulated_run, input_directory, monkeypatch, command, error_class, expected_text
):
    monkeypatch.chdir(input_directory)
    expected_state = get_state(store, input_directory)
    assert expected_text in cli.get_error(*command.split(), error_class=error_class)
    assert get_state(store, input_directory) == expected_state


def test_taken_name_is_refused_before_search(store, simulated_inputs, simulated_run, monkeypatch):
    monkeypatch.delattr("netmark.model.search.SearchTask.find_candidates")
    with pytest.raises(errors.ConflictError):
        store.discover(**simulated_inputs, name=simulated_run.run)


def test_taken_name_is_refused_before_reading(store, simulated_inputs):
    with pytest.raises(errors.ConflictError):
        store.load_cohort("absent.tsv", "sim")


def test_wrong_password_is_not_printed(cli, store, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", store.graph.address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong-secret")
    message = cli.get_error("list", error_class=errors.ServerError)
    assert "NEO4J_PASSWORD" in message
    assert "wrong-secret" not in message


def test_db_commands_refuse_external_server(cli, store, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", store.graph.address.uri)
    monkeypatch.setenv("NETMARK_HOME", str(tmp_path))
    assert "NEO4J_URI" in cli.get_error("db", "stop", error_class=errors.OptionError)


@pytest.fixture
def closed_address():
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound_socket.getsockname()[1]}"


def test_unreachable_server_is_named(cli, monkeypatch, closed_address):
    monkeypatch.setenv("NEO4J_URI", f"bolt://{closed_address}")
    assert closed_address in cli.get_error("list", error_class=errors.ServerError)


def test_password_in_uri_is_not_printed(cli, monkeypatch, closed_address):
    monkeypatch.setenv("NEO4J_URI", f"bolt://neo4j:secret@{closed_address}")
    assert "secret" not in cli.get_error("list", error_class=errors.OptionError)
