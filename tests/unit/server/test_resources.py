"""Memory and CPU limits, read from simulated cgroup files and environment variables."""

import os
import sys

import pytest

from netmark import resources
from netmark.errors import OptionError

MEGABYTE = 1 << 20
CGROUP_V2_FILES = {
    "membership": "0::/job/step\n",
    "job/memory.max": str(300 * MEGABYTE),
    "job/memory.stat": f"anon {100 * MEGABYTE}\nfile {150 * MEGABYTE}\n",
    "job/cpu.max": "250000 100000",
    "job/step/memory.max": "max",
    "job/step/cpu.max": "max 100000",
}
CGROUP_V1_FILES = {  # in a container, the mount point is the process's own cgroup
    "membership": "4:memory:/docker/id\n2:cpu,cpuacct:/docker/id\n0::/\n",
    "memory/memory.limit_in_bytes": str(300 * MEGABYTE),
    "memory/memory.stat": f"total_cache {150 * MEGABYTE}\ntotal_rss {100 * MEGABYTE}\n",
    "cpu/cpu.cfs_quota_us": "250000",
    "cpu/cpu.cfs_period_us": "100000",
}


@pytest.fixture(autouse=True)
def remove_limits(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SLURM_", "NETMARK_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP_FILE", tmp_path / "membership")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)


@pytest.mark.parametrize("files", [CGROUP_V1_FILES, CGROUP_V2_FILES], ids=["v1", "v2"])
def test_cgroup_limits(files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert resources.get_total_memory() == 300 * MEGABYTE
    assert resources.get_available_memory() == 200 * MEGABYTE
    assert resources.get_cpu_count() == 3


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_MEM_PER_NODE": "800", "SLURM_CPUS_PER_TASK": "4", "SLURM_CPUS_ON_NODE": "8"},
        {"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "4"},
    ],
)
def test_slurm_limits(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert resources.get_total_memory() == 800 * MEGABYTE
    assert resources.get_available_memory() < 800 * MEGABYTE
    assert resources.get_cpu_count() == 4


def test_slurm_zero_memory_is_unlimited(monkeypatch):
    expected = resources.get_total_memory()
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "0")
    assert resources.get_total_memory() == expected


@pytest.mark.skipif(sys.platform == "win32", reason="has no ulimit")
def test_address_space_limits_memory_and_threads(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (1024 * MEGABYTE, -1))
    assert resources.get_total_memory() == 1024 * MEGABYTE
    assert resources.get_cpu_count() == 4


def test_variables_override_detected_limits(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "800")
    monkeypatch.setenv("NETMARK_MEMORY", "5000.5")
    monkeypatch.setenv("NETMARK_CPUS", "100")
    assert resources.get_total_memory() == 5_000_500_000_000
    assert resources.get_cpu_count() == 100


@pytest.mark.parametrize("value", ["8GB", "0", "-1", "nan", "inf"])
def test_invalid_override_is_rejected(value, monkeypatch):
    monkeypatch.setenv("NETMARK_MEMORY", value)
    with pytest.raises(OptionError, match="NETMARK_MEMORY"):
        resources.get_available_memory()
