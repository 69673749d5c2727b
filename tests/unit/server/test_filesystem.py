"""The check for network file systems, on a simulated mount table."""

import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from netmark.errors import ServerError
from netmark.server.filesystem import check_file_system
from netmark.server.local import Server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX paths")


@pytest.fixture(autouse=True)
def simulate_mounts(tmp_path, monkeypatch):
    rows = [
        ("/", "ext4", "rw"),
        ("/nfs", "autofs", "rw"),
        ("/nfs", "nfs4", "rw"),
        ("/nfs/local", "xfs", "rw"),
        ("/lustre", "lustre", "rw,flock"),
        ("/lustre-local", "lustre", "rw,localflock"),
        (str(tmp_path.resolve()), "nfs", "rw"),
    ]
    mounts = [SimpleNamespace(mountpoint=row[0], fstype=row[1], opts=row[2]) for row in rows]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


@pytest.mark.parametrize(
    ("path", "is_supported"),
    [
        ("/nfs/user", False),
        ("/lustre-local/user", False),
        ("/nfs/local/user", True),
        ("/nfs2/user", True),
        ("/lustre/user", True),
    ],
)
def test_innermost_mount_decides(path, is_supported):
    if is_supported:
        check_file_system(Path(path))
    else:
        with pytest.raises(ServerError, match="NETMARK_HOME"):
            check_file_system(Path(path))


def test_server_creates_no_store_on_nfs(tmp_path):
    server = Server(tmp_path)
    with pytest.raises(ServerError, match="NEO4J_URI"):
        server.start_server()
    assert not server.has_data()
