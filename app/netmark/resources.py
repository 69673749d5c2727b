"""The memory and the CPUs that this process may use under cgroup, SLURM and `ulimit` limits."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
lazy import resource

lazy import psutil

from netmark.errors import OptionError

CGROUP_MEMBERSHIP_FILE = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
ADDRESS_SPACE_PER_THREAD = 256 << 20  # bytes for a stack, a malloc arena and a BLAS buffer


class MemoryLimit(NamedTuple):
    total_bytes: int
    used_bytes: int


def get_total_memory() -> int:
    """Return the lowest memory limit in bytes, or NETMARK_MEMORY if it is set."""
    return min(limit.total_bytes for limit in _list_memory_limits())


def get_available_memory() -> int:
    """Return the number of bytes that this process can allocate before it reaches a limit."""
    return max(0, min(limit.total_bytes - limit.used_bytes for limit in _list_memory_limits()))


def get_cpu_count() -> int:
    """Return the number of threads that can compute in parallel, or NETMARK_CPUS if it is set."""
    if override := _read_positive_variable("NETMARK_CPUS"):
        return math.ceil(override)
    counts = [os.process_cpu_count() or 1, *_list_cgroup_cpu_quotas()]
    if slurm_count := _read_slurm_integer("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"):
        counts.append(slurm_count)
    if address_space := get_address_space_limit():
        counts.append(address_space // ADDRESS_SPACE_PER_THREAD)
    return max(1, min(counts))


def get_address_space_limit() -> int | None:
    """Return the lower of `ulimit -v` and `ulimit -d` in bytes, or None if neither is set."""
    if sys.platform == "win32":
        return None
    limits = [resource.getrlimit(key)[0] for key in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def _list_memory_limits() -> list[MemoryLimit]:
    usage = psutil.Process().memory_info()
    if gigabytes := _read_positive_variable("NETMARK_MEMORY"):
        return [MemoryLimit(int(gigabytes * 1e9), usage.rss)]
    machine = psutil.virtual_memory()
    limits = [MemoryLimit(machine.total, machine.total - machine.available)]
    limits += _list_cgroup_memory_limits()
    if slurm_megabytes := _get_slurm_megabytes():
        limits.append(MemoryLimit(slurm_megabytes << 20, usage.rss))
    if address_space := get_address_space_limit():
        limits.append(MemoryLimit(address_space, usage.vms))
    return limits


def _get_slurm_megabytes() -> int:
    """Return the job's memory allocation on this node, or 0 if it has no limit."""
    per_node = _read_slurm_integer("SLURM_MEM_PER_NODE")
    cpu_count = _read_slurm_integer("SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK") or 1
    return per_node or _read_slurm_integer("SLURM_MEM_PER_CPU") * cpu_count


def _list_cgroup_memory_limits() -> Iterator[MemoryLimit]:
    """Only anonymous memory counts as used, because the kernel can evict its file cache."""
    for directory in _list_cgroup_directories("memory"):
        for file_name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # the other cgroup version, or the value "max"
                total_bytes = int((directory / file_name).read_text())
                lines = (directory / "memory.stat").read_text().splitlines()
                counters = dict(line.split() for line in lines)
                yield MemoryLimit(total_bytes, int(counters.get("anon") or counters["total_rss"]))


def _list_cgroup_cpu_quotas() -> Iterator[int]:
    for directory in _list_cgroup_directories("cpu"):
        for file_names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # the other cgroup version, or the value "max"
                text = " ".join((directory / name).read_text() for name in file_names)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)


def _list_cgroup_directories(controller: str) -> Iterator[Path]:
    """Yield this process's cgroup and its ancestors, whose limits apply too, in v1 and v2."""
    if not CGROUP_MEMBERSHIP_FILE.exists():
        return
    for line in CGROUP_MEMBERSHIP_FILE.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount_point = CGROUP_ROOT / controller if controllers else CGROUP_ROOT
            group = Path(path.lstrip("/"))
            yield from (mount_point / ancestor for ancestor in (group, *group.parents))


def _read_slurm_integer(*names: str) -> int:
    """Return the value of the first variable in `names` that holds an integer, else 0."""
    values = (os.environ.get(name, "") for name in names)
    return next((int(value) for value in values if value.isdecimal()), 0)


def _read_positive_variable(name: str) -> float | None:
    text = os.environ.get(name)
    if not text:
        return None
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise OptionError(f"{name}={text!r} is invalid; expected a positive number without a unit.")
