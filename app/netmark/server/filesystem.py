"""Checks of the file system that holds a store."""

import os
import sys
from pathlib import Path

import psutil

from netmark.errors import ServerError


def check_file_system(directory: Path) -> None:
    """Raise if `directory` is on NFS, or on a shared mount whose locks other hosts cannot see."""
    mounts = [m for m in psutil.disk_partitions(all=True) if directory.is_relative_to(m.mountpoint)]
    if not mounts:
        return
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))  # the last one is on top
    if mount.fstype in ("nfs", "nfs4") or "localflock" in mount.opts.split(","):
        raise ServerError(
            f"{directory} is on a network file system ({mount.fstype}) on which Neo4j can corrupt a"
            " store. Set NETMARK_HOME to a directory on a local disk, and move any existing home"
            " there; `Store.backup()` can write its file to the network. Or set NEO4J_URI to a"
            " shared server."
        )


def is_store_locked(data_directory: Path) -> bool:
    """Return whether a process on any host holds Neo4j's POSIX lock on `data_directory`."""
    if sys.platform == "win32":
        return False
    try:
        with (data_directory / "databases" / "store_lock").open("rb") as file:
            try:
                os.lockf(file.fileno(), os.F_TEST, 0)
            except BlockingIOError, PermissionError:
                return True
    except FileNotFoundError:
        pass
    return False
