"""The cores and memory that this process may use, within any container's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = [*_limits("cpu.max"), *_limits("cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = [*_limits("memory.max"), *_limits("memory.limit_in_bytes")]
    return min([installed, *(limit for (limit,) in limits)])


def _limits(*files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each cgroup of ours that sets the limit."""
    for folder in _our_cgroups():
        # No limit is written as "max" in version 2, and as -1 in version 1.
        with suppress(OSError, ValueError):
            numbers = [int(word) for name in files for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def _our_cgroups() -> Iterator[Path]:
    """With those above them, whose limits hold too."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = Path(path.lstrip("/"))
            yield from (_CGROUPS / controllers / each for each in (group, *group.parents))
