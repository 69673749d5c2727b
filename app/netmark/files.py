"""The data and cache directories, and atomic file writes."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import fcntl

import platformdirs


def get_home_directory(home: str | Path | None = None) -> Path:
    """Return `home`, else NETMARK_HOME, else the platform's directory for user data."""
    path = home or os.environ.get("NETMARK_HOME") or platformdirs.user_data_dir("netmark", False)
    return Path(path).expanduser().resolve()


def get_cache_directory(name: str) -> Path:
    directory = platformdirs.user_cache_path("netmark", False) / name
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def get_topology_cache_directory(fingerprint: str) -> Path:
    """Return the directory of the cached arrays of the network with this `fingerprint`."""
    return get_cache_directory("pulls") / bytes.fromhex(fingerprint).hex()


def to_file_stem(name: str) -> str:
    """Return a safe file name. One that had to change ends in a hash, to stay unique."""
    stem = re.sub(r"[^\w.+-]+", "_", name)[:56].strip("_.+-") or "run"
    return name if stem == name else f"{stem}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary file with mode 0600, which replaces `path` if no exception is raised."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".netmark-") as directory:
        temporary_path = Path(directory, path.name)
        temporary_path.touch(0o600)
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file)
            if sys.platform == "darwin":  # fsync on macOS does not flush the drive's cache
                with suppress(OSError):  # not every file system supports it
                    fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        temporary_path.replace(path)
