"""Server processes, identified by command line and working directory, which cannot go stale."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from netmark.server.java import HOME_OPTION, SERVER_CLASS

NEO4J_5_SERVER_CLASS = "org.neo4j.server.CommunityEntryPoint"
PID_FILE = Path("run", "neo4j.pid")  # it exists from a server's start until its clean shutdown
POLL_INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class ServerProcess:
    process: psutil.Process
    is_outdated: bool = False  # it is Neo4j 5
    is_detached: bool = False  # its directory was moved or deleted after it started

    def is_running(self) -> bool:
        try:
            return bool(self.process.status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return False

    def count_sockets(self, status: str) -> int:
        try:
            return sum(socket.status == status for socket in self.process.net_connections("tcp"))
        except psutil.Error:
            return 0

    def terminate_process(self, timeout_seconds: float) -> None:
        """Send SIGTERM, then SIGKILL after `timeout_seconds`. No committed data is lost."""
        deadline = time.monotonic() + timeout_seconds
        with suppress(psutil.NoSuchProcess):
            if self.is_detached:  # a clean shutdown would write to the previous path
                self.process.kill()
            self.process.terminate()
            while self.is_running():
                if time.monotonic() > deadline:
                    self.process.kill()
                time.sleep(POLL_INTERVAL_SECONDS)


def find_server_processes(directory: Path) -> list[ServerProcess]:
    """Return the servers that use `directory`, or that did before it was moved or deleted."""
    servers = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if server := _match_process(psutil.Process(pid), directory):
                servers.append(server)
    return servers


def _match_process(process: psutil.Process, directory: Path) -> ServerProcess | None:
    command = process.cmdline()
    paths = [word.removeprefix(HOME_OPTION) for word in command if word.startswith(HOME_OPTION)]
    is_outdated = NEO4J_5_SERVER_CLASS in command
    if not paths or not (is_outdated or SERVER_CLASS in command):
        return None
    if sys.platform == "linux":  # these links also resolve deleted directories and other mounts
        initial_directory = Path(f"/proc/{process.pid}/root{paths[0]}")
        working_directory = Path(f"/proc/{process.pid}/cwd")
    else:
        initial_directory = Path(paths[0])
        working_directory = Path(process.cwd())
    is_detached = not _is_same_file(initial_directory, working_directory)
    if (
        _is_same_file(directory, working_directory)
        or _is_same_file(directory, initial_directory)
        or (_is_deleted(working_directory) and _read_pid(directory) == process.pid)
    ):  # the last case is a move between file systems, which copies and then deletes
        return ServerProcess(process, is_outdated, is_detached)
    return None


def _is_same_file(path: Path, other_path: Path) -> bool:
    return path.exists() and other_path.exists() and path.samefile(other_path)


def _is_deleted(directory: Path) -> bool:
    try:
        return directory.stat().st_nlink == 0
    except FileNotFoundError:
        return True


def _read_pid(directory: Path) -> int | None:
    text = (directory / PID_FILE).read_text().strip()
    return int(text) if text.isdecimal() else None
