"""Waiting for a bot that runs elsewhere and has gone down."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5


def pauses() -> Iterator[float]:
    """How long to wait before each further attempt."""
    pause = _FIRST_PAUSE
    while True:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE)


class Outage:
    """Holds back a bot's games from when it goes down, so that only the move in hand is lost."""

    def __init__(self, is_back: Callable[[], Awaitable[bool]], wait_time: float) -> None:
        self._is_back = is_back
        self._wait_time = wait_time
        self._deadline: float | None = None
        self._probing = asyncio.Lock()

    @property
    def is_on(self) -> bool:
        return self._deadline is not None

    def begin(self) -> None:
        self._deadline = self._deadline or time.monotonic() + self._wait_time

    def end(self) -> None:
        self._deadline = None

    async def wait_out(self) -> bool:
        """Whether the bot is up, as soon as it is or once the wait time is over."""
        async with self._probing:
            for pause in pauses():
                if self._deadline is None or time.monotonic() >= self._deadline:
                    break
                if await self._is_back():
                    self.end()
                else:
                    await asyncio.sleep(pause)
        return not self.is_on
