"""A stream's results on their way to the client."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold

_WRITE_BYTES = 1 << 20


class Writer(NamedTuple):
    """A transport's ways to send."""

    # Returns when the client is ready for more.
    write: Callable[[bytes], Awaitable[None]]
    # Sends at once if the client is ready, and says whether it did. That spares a task's waking.
    try_write: Callable[[bytes], bool] | None = None


class Outbox:
    """The results of one pass of the event loop go out together, in one write."""

    def __init__(self, hold: Hold, writer: Writer) -> None:
        # Of the results that are waiting or being written.
        self.size = 0
        self.results = deque[bytes]()
        # Set when `write_some` may have work.
        self.needs_writing = asyncio.Event()
        # Set when results have been sent.
        self.progressed = asyncio.Event()
        self._hold = hold
        self._write, self._try_write = writer
        self._is_writing = self._will_flush = self._is_closed = False
        self._call_soon = asyncio.get_running_loop().call_soon
        # Watches wait in line, so that a write wakes one of them and not thousands.
        self._line = asyncio.Lock()

    def put(self, result: bytes) -> None:
        self.results.append(result)
        self.size += len(result)
        if not self._will_flush:
            self._will_flush = True
            self._call_soon(self._flush)

    def takes_updates(self) -> bool:
        return self.size < budget.MAX_UNSENT_UPDATE_BYTES

    async def await_room_for_updates(self) -> None:
        async with self._line:
            while not self.takes_updates():
                await self.await_progress()

    async def await_progress(self) -> None:
        self.progressed.clear()
        await self.progressed.wait()

    async def write_some(self) -> None:
        taken = [self.results.popleft()]
        size = len(taken[0])
        while self.results and size + len(self.results[0]) <= _WRITE_BYTES:
            size += len(self.results[0])
            taken.append(self.results.popleft())
        self._is_writing = True
        await self._write(b"".join(taken))
        self._is_writing = False
        self.size -= size
        self._charge()
        self.progressed.set()

    def close(self) -> None:
        """From now on nothing is sent, and nothing more is charged to the hold."""
        self._is_closed = True
        self.results.clear()

    def _flush(self) -> None:
        if self._is_closed:
            return
        self._will_flush = False
        may_skip_task = not self._is_writing and self.size <= _WRITE_BYTES
        if self._try_write and may_skip_task and self._try_write(b"".join(self.results)):
            self.results.clear()
            self.size = 0
            self.progressed.set()
        else:
            self.needs_writing.set()
        if self.size != self._hold.unsent:
            self._charge()

    def _charge(self) -> None:
        self._hold.add_unsent(self.size - self._hold.unsent)
