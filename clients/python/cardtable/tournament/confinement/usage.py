"""What a bot's processes are using, read from /proc. Without /proc, they seem to use nothing."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# CPU time is reported in steps of this many seconds.
_CPU_STEP = 1 / os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
# Places in /proc/PID/stat, counting from the field after the name.
_STATE, _CPU_TIMES, _THREADS, _RESIDENT_PAGES = 0, slice(11, 15), 17, 21


class Usage(NamedTuple):
    pids: tuple[int, ...] = ()
    threads: int = 0
    cpu_seconds: float = 0
    # Whether any thread is running, or waiting for a core.
    wants_cpu: bool = False
    # Pages that several of the processes share count once for each.
    resident_bytes: int = 0


def usage_of(group: int) -> Usage:
    pids, threads, steps, wants_cpu, pages = [], 0, 0, False, 0
    for pid in _members(group):
        with suppress(OSError, IndexError, ValueError):
            process = _stat(f"/proc/{pid}")
            tasks = [process] if process[_THREADS] == b"1" else _stat_of_each_thread(pid)
            pages += max(int(task[_RESIDENT_PAGES]) for task in tasks)
            wants_cpu |= any(task[_STATE] == b"R" for task in tasks)
            steps += sum(map(int, process[_CPU_TIMES]))
            threads += len(tasks)
            pids.append(pid)
    return Usage(tuple(pids), threads, steps * _CPU_STEP, wants_cpu, pages * _PAGE_BYTES)


def memory_of(usage: Usage, limit: int) -> int:
    """Their pages, and files that they hold open but that have no name, as a memfd has none."""
    pages = usage.resident_bytes
    if pages > limit and len(usage.pids) > 1:
        # Counting a shared page once is slow, so it is done only when it could matter.
        with suppress(PermissionError):
            pages = sum(map(_proportional_bytes, usage.pids))
    unnamed = {}
    for pid in usage.pids:
        for descriptor in _names_in(f"/proc/{pid}/fd"):
            with suppress(OSError):
                if not (file := Path(f"/proc/{pid}/fd/{descriptor}").stat()).st_nlink:
                    unnamed[file.st_dev, file.st_ino] = file.st_blocks * 512
    return pages + sum(unnamed.values())


def _members(group: int) -> list[int]:
    members = []
    for name in filter(str.isdigit, _names_in("/proc")):
        with suppress(OSError):
            if os.getpgid(int(name)) == group:
                members.append(int(name))
    return members


def _stat(folder: str) -> list[bytes]:
    return Path(f"{folder}/stat").read_bytes().rpartition(b")")[2].split()


def _stat_of_each_thread(pid: int) -> list[list[bytes]]:
    found = []
    for thread in _names_in(f"/proc/{pid}/task"):
        with suppress(OSError):
            found.append(_stat(f"/proc/{pid}/task/{thread}"))
    return found


def _proportional_bytes(pid: int) -> int:
    for thread in _names_in(f"/proc/{pid}/task"):
        # A process's first thread has no pages once it has ended, though the others go on.
        with suppress(FileNotFoundError, ProcessLookupError, IndexError):
            totals = Path(f"/proc/{pid}/task/{thread}/smaps_rollup").read_text()
            return int(totals.partition("\nPss:")[2].split()[0]) * 1024
    return 0


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)  # noqa: PTH208
    return []
