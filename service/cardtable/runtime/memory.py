"""Watches the process's real size, for the memory that no account is charged for. Linux only."""

import asyncio
import ctypes
import mmap
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from cardtable.runtime import budget
from cardtable.runtime.accounts import Ledger

_STATM = Path("/proc/self/statm")
HAS_PROC = _STATM.exists()

_M_ARENA_MAX = -8

_CALM_CHECK_SECONDS = 0.1
_CHECK_SECONDS = 0.02
_TRIM_SECONDS = 0.5
# If shedding did not help, it is tried again only when the process has grown by this much.
_GROWTH_BYTES = 8 * budget.MIB
# Slower growth than this between two checks leaves time to try trimming first.
_SURGE_BYTES = 16 * budget.MIB


async def guard_forever(ledger: Ledger, shed: Callable[[], None]) -> None:
    """Calls `shed` whenever the process is too large and is still growing."""

    def uncharged() -> int:
        return size - ledger.traffic - ledger.places.bytes

    def is_in_danger() -> bool:
        is_near_limit = size > ledger.max_bytes - budget.HEADROOM_BYTES
        is_too_large = is_near_limit or uncharged() > ledger.max_bytes * budget.MAX_UNCHARGED_SHARE
        return is_too_large and size > settled + _GROWTH_BYTES

    # `settled` is the size at the last shedding, or the lowest since.
    settled = size = 0
    trim_at = 0.0
    while HAS_PROC:
        before, size = size, _resident_bytes()
        is_trim_due = uncharged() > budget.OWN_BYTES and monotonic() > trim_at
        if size < before + _SURGE_BYTES and (is_trim_due or is_in_danger()):
            _trim()
            size, trim_at = _resident_bytes(), monotonic() + _TRIM_SECONDS
        if is_in_danger():
            shed()
            settled = size
        settled, ledger.uncharged = min(settled, size), uncharged()
        await asyncio.sleep(_CALM_CHECK_SECONDS if size < budget.OWN_BYTES else _CHECK_SECONDS)


def _resident_bytes() -> int:
    return int(_STATM.read_bytes().split()[1]) * mmap.PAGESIZE


def _trim() -> None:
    """Returns freed memory to the system. glibc would keep it, and Python could not reuse it."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)


def share_one_heap() -> None:
    """glibc would give each of gRPC's threads a heap, whose free memory no other could use."""
    if HAS_PROC and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
