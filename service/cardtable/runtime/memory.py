"""The process's real size, as Linux reports it."""

import ctypes
import mmap
from pathlib import Path

_STATM = Path("/proc/self/statm")
IS_MEASURABLE = _STATM.exists()


def resident_bytes() -> int:
    return int(_STATM.read_bytes().split()[1]) * mmap.PAGESIZE


def return_free_memory() -> None:
    """glibc keeps what was freed for later, where Python's own allocator cannot use it."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
