"""A real Neo4j used as a shared server, through a proxy that simulates network faults."""

import shutil
import socket
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

from netmark import Store
from netmark.errors import ServerError
from netmark.graph import connection, leases, networks, staging
from tests.support import simulated
from tests.support.bolt_proxy import BoltProxy
from tests.support.inject_fault import MARKER
from tests.support.isolated_server import (
    DISCOVER_COMMAND,
    IsolatedServer,
    read_results,
    wait_until,
)

DRAFT_NAME = staging.NameRequest.from_options("draft", replace=False)


@pytest.fixture
def bolt_port(populated_server):
    return urlsplit(populated_server.server.start_server()["uri"]).port


@pytest.fixture
def auth(populated_server):
    return "neo4j", populated_server.server.password_file.read_text()


@pytest.fixture
def proxy(bolt_port):
    with BoltProxy(bolt_port) as proxy:
        yield proxy


@pytest.fixture
def store(proxy, auth):
    with Store(uri=f"bolt://127.0.0.1:{proxy.port}", auth=auth, database="neo4j") as store:
        store.contents()
        yield store


def get_run_statuses(store):
    return {row["name"]: row["status"] for row in store.contents()["runs"]}


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_uri_auth_and_database_select_the_store(populated_server, bolt_port, auth, scheme):
    uri = f"{scheme}://127.0.0.1:{bolt_port}"
    with Store(uri=uri, auth=auth, database="neo4j") as shared, Store(populated_server.home) as own:
        assert read_results(shared) == read_results(own)
    with pytest.raises(ServerError, match="NEO4J_DATABASE"):
        Store(uri=uri, auth=auth, database="absent").contents()


def test_lost_commit_reply_is_not_applied_twice(store, proxy, monkeypatch):
    edges = simulated.create_network(1)
    monkeypatch.setattr(networks, "EDGES_PER_BLOCK", len(edges) // 3)
    proxy.drops_commit_replies = True
    assert store.load_network(edges, "retried")["interactions"] == len(edges)
    query = "RETURN COUNT { (:Protein {network: 'retried'})-[:INTERACTS]->() } AS edges"
    assert store.query(query) == [{"edges": len(edges)}]
    assert store.delete("retried")["kind"] == "Network"
    assert proxy.commit_count >= 8


def test_outage_longer_than_max_attempts_is_retried(store, proxy, monkeypatch):
    monkeypatch.setattr(connection, "MAX_RETRY_DELAY_SECONDS", 0.01)
    expected = store.contents()
    proxy.connections_to_refuse = 3 * connection.MAX_ATTEMPTS
    proxy.close_connections()
    assert store.contents() == expected
    assert proxy.connections_to_refuse == 0


def test_outage_longer_than_timeout_is_reported(store, proxy, monkeypatch):
    monkeypatch.setattr(connection, "RECONNECT_TIMEOUT_SECONDS", 0.2)
    proxy.connections_to_refuse = 10**6
    proxy.close_connections()
    with pytest.raises(ServerError, match="Cannot connect"):
        store.contents()


def test_interrupted_stream_is_read_again(store, proxy):
    row_count = 1000  # of 20 kB each, which exceeds the sockets' buffers
    attempts = []

    def count_rows(rows):
        attempts.append(0)
        for _ in rows:
            attempts[-1] += 1
            if attempts == [1]:
                proxy.close_connections()
        return attempts[-1]

    query = "UNWIND range(1, $count) AS index RETURN $padding"
    parameters = {"count": row_count, "padding": "x" * 20_000}
    assert store.graph.consume_rows(query, parameters, count_rows) == row_count
    assert len(attempts) == 2


def test_terminated_transaction_is_retried(store):
    attempts = []

    def read_header(transaction):
        attempts.append(transaction)
        if len(attempts) == 1:
            rows = store.query(
                "SHOW TRANSACTIONS YIELD transactionId, activeLockCount"
                " WHERE activeLockCount > 0 RETURN transactionId"
            )
            store.query("TERMINATE TRANSACTIONS $ids", {"ids": [*row.values() for row in rows]})
        return transaction.run_query("store/read_header")

    assert store.graph.run_transaction(read_header)[0]["taxon"] == 9606
    assert len(attempts) == 2


def test_heartbeat_protects_draft_from_other_hosts(store, proxy, monkeypatch):
    def read_heartbeat():
        return store.query("MATCH (draft:Draft) RETURN draft.heartbeat AS time")[0]["time"]

    monkeypatch.setattr(leases, "HEARTBEAT_INTERVAL_SECONDS", 0.1)
    with staging.open_draft(store.graph, "Run", DRAFT_NAME):
        monkeypatch.setattr(socket, "gethostname", lambda: "second-host")
        store.query("MATCH (draft:Draft) SET draft.heartbeat = 0", write=True)
        proxy.close_connections()
        wait_until(read_heartbeat)
        store.rewire("net", "next-write")
        store.delete("next-write")
        assert get_run_statuses(store)["draft"] == "running"
    assert "draft" not in get_run_statuses(store)


def test_expired_heartbeat_matters_only_to_other_hosts(store, monkeypatch):
    monkeypatch.setattr(leases, "HEARTBEAT_TIMEOUT_SECONDS", -1)
    with staging.open_draft(store.graph, "Run", DRAFT_NAME) as draft:
        assert get_run_statuses(store)["draft"] == "running"
        monkeypatch.setattr(socket, "gethostname", lambda: "second-host")
        assert get_run_statuses(store)["draft"] == "failed"
        store.delete("draft")
        with pytest.raises(ServerError, match="disconnected"):
            store.graph.run_transaction(lambda writer: draft.publish_record(writer, {}))


def test_killed_local_command_fails_before_heartbeat_expires(store, proxy, auth, tmp_path):
    client = IsolatedServer(
        tmp_path, NEO4J_URI=f"bolt://127.0.0.1:{proxy.port}", NEO4J_PASSWORD=auth[1]
    )
    arguments = (
        "kill",
        "store/publish_draft",
        *DISCOVER_COMMAND,
        "--name=killed",
        "--permutations=0",
    )
    assert MARKER in client.run_command(*arguments, module="tests.support.inject_fault").stderr
    assert get_run_statuses(store)["killed"] == "failed"
    store.delete("killed")
    assert "killed" not in get_run_statuses(store)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to create a certificate")
def test_tls_mismatch_is_named(bolt_port, auth, tmp_path, monkeypatch):
    def list_contents(scheme, port):
        with Store(uri=f"{scheme}://127.0.0.1:{port}", auth=auth) as store:
            return store.contents()

    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    with pytest.raises(ServerError, match=r"requires TLS, and the server does not .* bolt://"):
        list_contents("bolt+s", bolt_port)
    with BoltProxy(bolt_port, context) as proxy:
        for scheme in ("bolt", "bolt+s"):
            with pytest.raises(ServerError, match=r"TLS .* not trusted .* bolt\+ssc://"):
                list_contents(scheme, proxy.port)
        expected = list_contents("bolt+ssc", proxy.port)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        with pytest.raises(ServerError, match=r"server requires TLS. Use neo4j\+s://"):
            list_contents("neo4j", proxy.port)
        assert list_contents("bolt+s", proxy.port) == expected
