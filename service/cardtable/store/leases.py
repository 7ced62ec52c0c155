"""Leases: names that are held until a time. Losing them loses nothing that users stored."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

_SWEEP_MS = 60_000


class LeaseStore(Protocol):
    async def exchange(
        self, shard: int, changes: Mapping[str, int], names: Sequence[str]
    ) -> list[int]:
        """Sets when some leases end, then returns when the named ones do: 0 for one not held."""


class LocalLeaseStore:
    """For a store that has one process, and so can keep its leases in memory."""

    def __init__(self, now: Callable[[], int]) -> None:
        self._now = now
        self._ends: dict[str, int] = {}
        self._swept_at = 0

    async def exchange(
        self, shard: int, changes: Mapping[str, int], names: Sequence[str]
    ) -> list[int]:
        now = self._now()
        if now > self._swept_at + _SWEEP_MS:
            self._ends = {name: end for name, end in self._ends.items() if end > now}
            self._swept_at = now
        self._ends.update(changes)
        return [self._ends.get(name, 0) for name in names]
