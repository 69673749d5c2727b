"""The private Neo4j server of a home directory: loopback only, with a generated password."""

import hashlib
import re
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from string import Template
from typing import NotRequired, TypedDict

import psutil
from filelock import FileLock

from netmark.errors import ConflictError, ResourceError, ServerError
from netmark.files import get_home_directory, write_atomically
from netmark.progress import logger
from netmark.server.filesystem import check_file_system, is_store_locked
from netmark.server.java import get_heap_megabytes, spawn_server
from netmark.server.leases import LeaseDirectory
from netmark.server.process import POLL_INTERVAL_SECONDS, ServerProcess, find_server_processes
from netmark_cypher import load_browser_style
lazy from netmark.server.archive import write_archive
lazy from netmark.server.jars import NEO4J_VERSION
lazy from netmark.server.startup_cache import StartupCache

STARTUP_TIMEOUT_SECONDS = 600  # includes the recovery of a large store
SHUTDOWN_TIMEOUT_SECONDS = 120
LOCK_RELEASE_TIMEOUT_SECONDS = 10
MAX_START_ATTEMPTS = 3
MIN_FREE_DISK_MB = 200
PASSWORD_HASH_ITERATIONS = 1024
VERSION_FILE_NAME = "neo4j_version"
NEO4J_5_STORE_FORMAT = 1


class ServerStatus(TypedDict):
    """The state of the private server. The optional keys are present while it runs."""

    running: bool
    home: str
    pid: NotRequired[int]
    uri: NotRequired[str]
    browser: NotRequired[str]
    username: NotRequired[str]
    password_file: NotRequired[str]


class Server:
    """The server of one home directory, which any number of processes on one host can share."""

    def __init__(self, home: str | Path | None = None, jvm_options: Sequence[str] = ()) -> None:
        """`jvm_options` replace those that select the cached classes."""
        self.home = get_home_directory(home)
        self.directory = self.home / "neo4j"
        self.password_file = self.directory / "password"
        self.data_directory = self.directory / "data"
        self.restored_directory = self.directory / "data.restored"
        self.leases = LeaseDirectory(self.directory / "leases")
        self._jvm_options = jvm_options
        self._config_file = self.directory / "conf" / "neo4j.conf"
        self._log_file = self.directory / "console.log"
        self._host_file = self.directory / "host"

    def get_status(self) -> ServerStatus:
        """Return the status on this host; raise if the server runs on another."""
        servers = find_server_processes(self.directory)
        if not servers:
            self._check_store_unlocked()
            return ServerStatus(running=False, home=str(self.home))
        return self._describe_process(servers[0])

    def start_server(self) -> ServerStatus:
        """Start the server unless it runs, and wait until it accepts connections."""
        with self._lock_directory():
            server = self._find_usable_server()
            if server and _wait_until_listening(server):
                return self._describe_process(server)
            self._prepare_directory()
            jvm_options = self._jvm_options or StartupCache.from_installation().get_jvm_options()
            for _ in range(MAX_START_ATTEMPTS):
                self._write_config()
                server = ServerProcess(spawn_server(self.directory, self._log_file, jvm_options))
                if _wait_until_listening(server):
                    logger.info("Neo4j is up, and keeps running until `Store.stop()`.")
                    return self._describe_process(server)
                log = self._log_file.read_text(errors="replace")
                if "already in use" not in log:  # a free port can be taken before Neo4j binds it
                    break
        causes = re.findall(r"(?:Caused by: |ERROR |Error|Could not |There is insufficient).*", log)
        cause = causes[-1].strip() if causes else "no error message"
        raise ServerError(
            f"Neo4j did not start ({cause}). Its log is {self._log_file}. If it lacks memory, raise"
            " the limit, or set NETMARK_MEMORY to the number of GB that netmark may use."
        )

    def stop_server(self, timeout_seconds: float = SHUTDOWN_TIMEOUT_SECONDS) -> ServerStatus:
        """Stop the server, and kill it after `timeout_seconds`. No committed data is lost."""
        with self._lock_directory():
            self._stop_processes(timeout_seconds)
            return self.get_status()

    @contextmanager
    def suspend_server(self) -> Iterator[None]:
        """Stop the idle server, and block all other commands until the context exits."""
        with self._lock_directory():
            if self.leases.has_held_lease():
                raise ConflictError(
                    "Another command is using the store. Repeat this when it has ended."
                )
            self._stop_processes()
            yield

    @contextmanager
    def hold_lease(self, lease_id: str) -> Iterator[None]:
        """Wait for any `suspend_server` to end, and make it raise until the context exits."""
        with ExitStack() as stack:
            with self._lock_directory():
                stack.enter_context(self.leases.hold_lease(lease_id))
            yield

    def has_data(self) -> bool:
        return self.data_directory.exists() or self.restored_directory.exists()

    def check_disk_space(self) -> None:
        """Raise if under MIN_FREE_DISK_MB are free, because Neo4j can hang on a full disk."""
        free_megabytes = shutil.disk_usage(self.directory).free >> 20
        if free_megabytes < MIN_FREE_DISK_MB:
            raise ResourceError(
                f"Only {free_megabytes} MB of disk space are free at {self.home}, and a write needs"
                f" {MIN_FREE_DISK_MB} MB. Free some, and repeat the command."
            )

    def _lock_directory(self) -> FileLock:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.directory / "lock")

    def _describe_process(self, server: ServerProcess) -> ServerStatus:
        bolt_port, http_port = self._read_ports()
        return ServerStatus(
            running=True,
            home=str(self.home),
            pid=server.process.pid,
            uri=f"bolt://127.0.0.1:{bolt_port}",
            browser=f"http://127.0.0.1:{http_port}/browser/",
            username="neo4j",
            password_file=str(self.password_file),
        )

    def _find_usable_server(self) -> ServerProcess | None:
        servers = find_server_processes(self.directory)
        if len(servers) != 1 or not self._config_file.exists():
            return None
        server = servers[0]
        return None if server.is_outdated or server.is_detached else server

    def _prepare_directory(self) -> None:
        check_file_system(self.directory.resolve())
        for server in find_server_processes(self.directory):
            if server.is_outdated and server.count_sockets(psutil.CONN_ESTABLISHED):
                raise ConflictError(
                    f"The Neo4j 5 server of {self.home} must stop for an upgrade, but a client is"
                    " connected to it. Wait until the client finishes, or run `Store.stop()`."
                )
        self._stop_processes()
        if not self.has_data():
            self._create_from_template()
        self._back_up_before_upgrade()
        logger.info("Starting a private Neo4j in %s", self.home)
        self._host_file.write_text(socket.gethostname())
        self._set_password()

    def _stop_processes(self, timeout_seconds: float = SHUTDOWN_TIMEOUT_SECONDS) -> None:
        """Stop the server, then complete any restore that has been committed."""
        for server in find_server_processes(self.directory):
            server.terminate_process(timeout_seconds)
        self._check_store_unlocked()
        if self.restored_directory.exists():
            shutil.rmtree(self.data_directory, ignore_errors=True)
            self.restored_directory.rename(self.data_directory)

    def _check_store_unlocked(self) -> None:
        host = self._host_file.read_text() if self._host_file.exists() else None
        # A local server holds its lock for a moment after its process has disappeared.
        timeout_seconds = (
            LOCK_RELEASE_TIMEOUT_SECONDS if host in (None, socket.gethostname()) else 0
        )
        deadline = time.monotonic() + timeout_seconds
        while is_store_locked(self.data_directory):
            if time.monotonic() >= deadline:
                location = f"on host {host!r}" if host else "on another host"
                raise ConflictError(
                    f"The store in {self.home} is open in a Neo4j server {location}, outside this"
                    " machine or container. Run the command there, or run `Store.stop()` there"
                    " first. To work on several hosts at once, give each its own NETMARK_HOME, or"
                    " set NEO4J_URI to a shared server."
                )
            time.sleep(POLL_INTERVAL_SECONDS)

    def _create_from_template(self) -> None:
        with tempfile.TemporaryDirectory(dir=self.directory) as directory:
            data_directory = Path(directory, "data")
            if StartupCache.from_installation().extract_template(data_directory):
                record_neo4j_version(data_directory)
                data_directory.rename(self.data_directory)

    def _back_up_before_upgrade(self) -> None:
        """Back up a store last opened by another Neo4j, because an upgrade is irreversible."""
        version_file = self.data_directory / VERSION_FILE_NAME
        if version_file.exists() and version_file.read_text() == NEO4J_VERSION:
            return
        if (self.data_directory / "databases" / "neo4j").exists():
            path = self.home / time.strftime("before-upgrade-%Y%m%d-%H%M%S.backup")
            write_archive(self.data_directory, path, NEO4J_5_STORE_FORMAT)
            logger.warning("Upgrading the store to Neo4j %s; its backup is %s", NEO4J_VERSION, path)
        record_neo4j_version(self.data_directory)

    def _set_password(self) -> None:
        if not self.password_file.exists():
            for name in ("dbms", "databases/system", "transactions/system"):  # the user accounts
                shutil.rmtree(self.data_directory / name, ignore_errors=True)
            with write_atomically(self.password_file) as temporary_path:
                temporary_path.write_text(secrets.token_hex(16))
        auth_file = self.data_directory / "dbms" / "auth.ini"
        if not auth_file.exists():
            with write_atomically(auth_file) as temporary_path:
                temporary_path.write_text(_format_initial_user(self.password_file.read_text()))

    def _write_config(self) -> None:
        bolt_port, http_port = _find_free_ports(self._read_ports())
        config = Template(Path(__file__).with_name("neo4j.conf").read_text()).substitute(
            bolt_port=bolt_port,
            http_port=http_port,
            style=load_browser_style(),
            page_cache_megabytes=get_heap_megabytes() // 2,
        )
        with write_atomically(self._config_file) as temporary_path:
            temporary_path.write_text(config)

    def _read_ports(self) -> list[int]:
        """Return the Bolt and HTTP ports of the last start, or zeros."""
        config = self._config_file.read_text() if self._config_file.exists() else ""
        return [int(port) for port in re.findall(r"\.listen_address=.*:(\d+)", config)] or [0, 0]


def record_neo4j_version(data_directory: Path) -> None:
    with write_atomically(data_directory / VERSION_FILE_NAME) as temporary_path:
        temporary_path.write_text(NEO4J_VERSION)


def _format_initial_user(password: str) -> str:
    """Return the line that `neo4j-admin dbms set-initial-password` writes, without its JVM."""
    salt = secrets.token_bytes(32)
    digest = salt + password.strip().encode()
    for _ in range(PASSWORD_HASH_ITERATIONS):
        digest = hashlib.sha256(digest).digest()
    return f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{PASSWORD_HASH_ITERATIONS}:\n"


def _wait_until_listening(server: ServerProcess) -> bool:
    """Return True once the Bolt and HTTP ports are open, or False if the process ends first."""
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while server.count_sockets(psutil.CONN_LISTEN) < 2:
        if time.monotonic() > deadline:
            server.terminate_process(0)
        if not server.is_running():
            return False
        time.sleep(POLL_INTERVAL_SECONDS)
    return True


def _find_free_ports(preferred_ports: list[int]) -> list[int]:
    """Return `preferred_ports` where they are free, so that bookmarks stay valid, else others."""
    with ExitStack() as stack:
        ports = []
        for port in preferred_ports:
            try:
                listener = socket.create_server(("127.0.0.1", port))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            ports.append(stack.enter_context(listener).getsockname()[1])
        return ports
