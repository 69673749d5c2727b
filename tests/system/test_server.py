"""The private server: concurrent starts, exposure, homes that move or are shared, and backups."""

import functools
import http.server
import io
import os
import shutil
import socket
import sys
import tarfile
import threading
import zipfile
from compression import zstd
from contextlib import closing
from pathlib import Path

import pytest

from netmark import Store
from netmark.errors import ConflictError, InputError, ServerError
from netmark.graph.connection import Address, Graph
from netmark.server import jars, local
from netmark.server.backup import restore_backup, write_backup
from netmark.server.startup_cache import StartupCache
from netmark.workflows import warm_up
from netmark_loaders.identifiers import load_human_genes
from tests.support import simulated
from tests.support.isolated_server import IsolatedServer, read_results, wait_for_command

FORMAT_1_BACKUP = Path(__file__).parents[1] / "format-1.backup"  # written by Neo4j 5.26
DUMP_HEADER_BYTES = 24
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def test_concurrent_commands_start_one_server(tmp_path):
    edge_counts = [100, 120, 140, 160]
    with IsolatedServer(tmp_path / "home") as isolated:
        processes = []
        for edge_count in edge_counts:
            path = tmp_path / f"{edge_count}.tsv"
            simulated.create_network()[:edge_count].to_csv(path, sep="\t", index=False)
            processes.append(isolated.start_command("load", "network", path, "--name", "net"))
        results = [wait_for_command(process) for process in processes]
        return_codes = [result.returncode for result in results]
        assert sorted(return_codes) == [0, 1, 1, 1], results
        assert sum("already exists" in result.stderr for result in results) == 3
        assert len(isolated.list_processes()) == 1
        query = "RETURN COUNT { ()-[:INTERACTS]->() } AS edges, COUNT { (:Draft) } AS drafts"
        expected = {"edges": edge_counts[return_codes.index(0)], "drafts": 0}
        assert isolated.run_json("query", query) == [expected]
        password = isolated.server.password_file.read_text()
        assert all(password not in result.stdout + result.stderr for result in results)


@requires_linux
def test_new_home_uses_startup_cache(tmp_path):
    warm_up.create_startup_cache()
    cache = StartupCache.from_installation()
    with IsolatedServer(tmp_path) as isolated, Store(tmp_path) as store:
        isolated.server.start_server()  # unlike `store`, it initializes nothing
        (process,) = isolated.list_processes()
        assert str(cache.class_file) in {region.path for region in process.memory_maps()}
        with closing(Graph(Address.from_private_server(isolated.server))) as graph:
            rows = graph.read_rows("RETURN COUNT { (:Gene) } AS genes", {})
        assert rows == [{"genes": len(load_human_genes().table)}]
        assert not any(store.contents().values())


def test_server_uses_only_loopback_tcp(populated_server):
    populated_server.server.start_server()
    (process,) = populated_server.list_processes()
    sockets = process.net_connections("inet")
    assert sum(item.status == "LISTEN" for item in sockets) == 2
    assert all(item.type == socket.SOCK_STREAM for item in sockets)  # fleet discovery uses UDP
    assert all(item.laddr.ip.endswith("127.0.0.1") for item in sockets)
    query = """SHOW SETTINGS YIELD name, value
        WHERE name =~ '.*(fleet_manager|fleet_discovery|usage_report|telemetry)[.]enabled'
        RETURN collect(value) AS values"""
    assert populated_server.run_json("query", query) == [{"values": ["false"] * 4}]


def test_password_is_private(populated_server):
    server = populated_server.server
    status = server.start_server()
    (process,) = populated_server.list_processes()
    logs = [path.read_text(errors="replace") for path in server.directory.rglob("*.log")]
    exposed = [process.cmdline(), process.environ(), logs, status]
    assert server.password_file.read_text() not in str(exposed)
    assert os.name == "nt" or server.password_file.stat().st_mode & 0o077 == 0


def test_output_is_escaped_in_ascii_locale(populated_server):
    isolated = IsolatedServer(populated_server.home, PYTHONIOENCODING="ascii")
    assert isolated.run_command("query", "RETURN 'Zoë' AS name").stdout == "name\nZo\\xeb\n"


@requires_linux
def test_second_host_is_refused(populated_server, tmp_path, monkeypatch):
    """The second host cannot see the server's process, but it can see its file lock."""
    server = populated_server.server
    status = server.start_server()
    log = (server.directory / "console.log").read_bytes()
    first_host = socket.gethostname()
    with monkeypatch.context() as patch:
        patch.setattr(local, "find_server_processes", lambda _: [])
        patch.setattr(socket, "gethostname", lambda: "second-host")
        for operation in (
            server.start_server,
            server.stop_server,
            server.get_status,
            lambda: write_backup(server, tmp_path / "store.backup"),
            lambda: restore_backup(server, FORMAT_1_BACKUP),
        ):
            with pytest.raises(ConflictError, match="NEO4J_URI") as raised:
                operation()
            assert repr(first_host) in str(raised.value)
    assert (server.directory / "console.log").read_bytes().startswith(log)
    assert server.start_server() == status


@requires_linux
def test_backup_restores_under_ulimit_and_home_can_move(populated_server, tmp_path):
    backup = tmp_path / "store.backup"
    with Store(populated_server.home) as store:
        expected = read_results(store)
        store.backup(backup)
    with IsolatedServer(tmp_path / "old") as old, IsolatedServer(tmp_path / "new") as new:
        ulimit = ("sh", "-c", 'ulimit -v 6000000 && exec "$@"', "sh")
        old.run_json("db", "restore", backup, prefix=ulimit)
        (old_process,) = old.list_processes()
        assert "-Xmx1464m" in old_process.cmdline()
        with Store(old.home) as store:
            store.query("CREATE (:Note {text: 'not yet checkpointed'})", write=True)

        new.home.mkdir()
        old.server.directory.rename(new.server.directory)
        assert new.list_processes() == [old_process]
        with Store(new.home) as store:
            assert read_results(store) == expected
            assert len(store.query("MATCH (note:Note) RETURN note")) == 1
        assert not old_process.is_running()
        assert not old.server.directory.exists()

        shutil.copytree(new.home, tmp_path / "copy")  # a move between file systems
        copy = IsolatedServer(tmp_path / "copy")
        (new_process,) = new.list_processes()
        assert copy.list_processes() == []
        shutil.rmtree(new.home)
        assert copy.list_processes() == [new_process]
        assert not copy.server.stop_server()["running"]


def test_restore_refuses_occupied_store_and_damaged_backups(populated_server, tmp_path):
    content = FORMAT_1_BACKUP.read_bytes()
    flipped = content[:999] + bytes([content[999] ^ 1]) + content[1000:]
    with Store(populated_server.home) as store:
        expected = read_results(store)
        with pytest.raises(ConflictError, match="not empty"):
            store.restore(FORMAT_1_BACKUP)
        for damaged_content in (content[:-99], flipped, b""):
            (tmp_path / "damaged").write_bytes(damaged_content)
            with pytest.raises(InputError, match="damaged"):
                store.restore(tmp_path / "damaged", replace=True)
        assert read_results(store) == expected


def read_dump_files(backup):
    with zipfile.ZipFile(backup) as archive:
        content = zstd.decompress(archive.read("neo4j.dump").removeprefix(b"DZV1"))
    with tarfile.open(fileobj=io.BytesIO(content[DUMP_HEADER_BYTES:])) as tar:
        return {Path(item.name): tar.extractfile(item).read() for item in tar if item.isfile()}


def test_neo4j_5_store_is_backed_up_and_upgraded(tmp_path):
    with IsolatedServer(tmp_path) as isolated, Store(tmp_path) as store:
        restore_backup(isolated.server, FORMAT_1_BACKUP)
        (isolated.server.restored_directory / local.VERSION_FILE_NAME).unlink()
        run = store.show("run")
        (backup,) = tmp_path.glob("before-upgrade-*.backup")
        assert read_dump_files(backup).items() >= read_dump_files(FORMAT_1_BACKUP).items()
        with zipfile.ZipFile(backup) as archive:
            assert archive.read("format") == b"1"

        assert set(run["subnetworks"][0]["genes"]) & set(simulated.MODULE)
        assert run["subnetworks"][0]["significant"]
        expected_auc = pytest.approx(run["evaluations"][0]["auc"], abs=0.05)
        assert store.evaluate("run", folds=3)["auc"] == expected_auc
        assert len(store.predict("run", "cohort", "training")["predictions"]) == 60
        assert store.enrich("run")["terms"][0]["id"] == "planted"
        assert store.neighbors("SIM000", "net")["neighbors"]
        assert Path(store.report("run", tmp_path / "run.html")["file"]).stat().st_size


def test_invalid_memory_setting_starts_no_server(tmp_path):
    with IsolatedServer(tmp_path, NETMARK_MEMORY="many") as isolated:
        assert "NETMARK_MEMORY" in isolated.run_failing("db", "start")
        assert isolated.list_processes() == []


def test_jar_checksums_are_verified(tmp_path, monkeypatch):
    cache_directory = shutil.copytree(
        jars.install_jars(), tmp_path / "cache", ignore=shutil.ignore_patterns("startup*")
    )
    version = jars.NEO4J_VERSION
    cached_jar = cache_directory / f"org.neo4j_neo4j_{version}.jar"
    served_jar = tmp_path / f"org/neo4j/neo4j/{version}/neo4j-{version}.jar"
    served_jar.parent.mkdir(parents=True)
    content = cached_jar.read_bytes()
    cached_jar.write_bytes(content[:-1])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("NETMARK_MAVEN_URL", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setattr(jars, "get_cache_directory", lambda _: cache_directory)
        with pytest.raises(ServerError, match="NETMARK_MAVEN_URL"):
            jars.install_jars()
        served_jar.write_bytes(content[:99])
        with pytest.raises(ServerError, match="checksum"):
            jars.install_jars()
        served_jar.write_bytes(content)
        jars.install_jars()
        mirror.shutdown()
    assert cached_jar.read_bytes() == content
