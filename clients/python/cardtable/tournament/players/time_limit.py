"""A timeout that counts only the time that a bot could use."""

import asyncio
import time
from collections.abc import Callable
from types import TracebackType
from typing import Self

TICK_SECONDS = 0.05

# The CPU time that a bot has used since it was last asked, and whether it wants more now.
Meter = Callable[[], tuple[float, bool]]


class TimeLimit:
    """As `asyncio.timeout`, and `elapsed` is the time that was counted.

    Time is counted in short ticks. No signal tells of a paused container or a stalled machine, so
    a tick that comes late counts for little more than its length. With a meter, a tick in which the
    bot wanted a core counts for the CPU time that it got. The total is never more than real time.
    """

    def __init__(self, seconds: float, meter: Meter | None = None) -> None:
        self.elapsed = 0.0
        self.seconds = seconds
        self._meter = meter
        self._tick = min(seconds / 20, TICK_SECONDS)
        self._timeout = asyncio.timeout(None)
        self._loop = asyncio.get_running_loop()

    async def __aenter__(self) -> Self:
        await self._timeout.__aenter__()
        self._started_at = self._counted_at = time.monotonic()
        self._timer = self._loop.call_later(self._tick, self._check)
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._timer.cancel()
        self._count()
        await self._timeout.__aexit__(kind, error, traceback)

    def _check(self) -> None:
        self._count(*(self._meter() if self._meter else ()))
        if self.elapsed < self.seconds:
            self._timer = self._loop.call_later(self._tick, self._check)
        else:
            # This waits its turn behind an answer that has just arrived.
            self._timeout.reschedule(self._loop.time())

    def _count(self, cpu_seconds: float = 0, wants_cpu: bool = False) -> None:
        before, self._counted_at = self._counted_at, time.monotonic()
        idle = 0 if wants_cpu else min(self._counted_at - before, 2 * self._tick)
        self.elapsed = min(
            self.elapsed + max(cpu_seconds, idle), self._counted_at - self._started_at
        )
