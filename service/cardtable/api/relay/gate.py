"""Keeps the gRPC library's queue of calls short, and lets connections fill it in rotation."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from cardtable.runtime import budget

# Passes on up to so many of a connection's calls, and says whether it has more.
Turn: TypeAlias = Callable[[int], bool]

_POLL_SECONDS = 0.001
# The library hands over a call in fewer passes of the event loop than this, if it has one.
_QUIET_POLLS = 10


class Gate:
    def __init__(self, note_overload: Callable[[], None]) -> None:
        # Called while calls wait so long that a move among them could miss its deadline.
        self.note_overload = note_overload
        # The calls that the library has been given, and no handler has.
        self._queued = 0
        self._line = deque[Turn]()
        self._rotation: asyncio.Task[None] | None = None
        # The calls that may pass the line before it next moves.
        self._reserve = 0
        self._quiet_polls = 0
        self._has_written_off = False

    def room_for(self, is_regular: bool) -> int:
        """How many calls may go in at once. A regular has made calls before, and holds little."""
        if not self._rotation:
            return max(budget.MAX_GRPC_QUEUED_CALLS - self._queued, 0)
        return min(self._reserve, budget.FREE_CALLS_PER_PASS) if is_regular else 0

    def note_queued(self, calls: int) -> None:
        self._queued += calls
        self._reserve = max(self._reserve - calls, 0)

    def note_handled(self) -> None:
        self._queued = max(self._queued - 1, 0)
        self._quiet_polls = 0

    def join(self, turn: Turn) -> None:
        self._line.append(turn)
        self._rotation = self._rotation or asyncio.create_task(self._rotate())

    async def _rotate(self) -> None:
        try:
            while self._line:
                self._reserve = budget.MAX_GRPC_QUEUED_CALLS // 2
                await self._await_room()
                for _ in range(min(len(self._line), budget.MAX_GRPC_QUEUED_CALLS)):
                    room = budget.MAX_GRPC_QUEUED_CALLS - self._queued
                    share = room // len(self._line) or 1
                    if room > 0 and (turn := self._line.popleft())(share):
                        self._line.append(turn)
        finally:
            self._rotation = None

    async def _await_room(self) -> None:
        """Some calls never reach a handler, such as cancelled ones. Silence writes those off.

        They may only have been late, and be in the queue still. So the next wait lets it empty.
        """
        await asyncio.sleep(0)
        self._quiet_polls = 0
        while self._has_written_off or self._queued > budget.MAX_GRPC_QUEUED_CALLS // 2:
            await asyncio.sleep(_POLL_SECONDS)
            self._quiet_polls += 1
            if self._quiet_polls > _QUIET_POLLS:
                self._has_written_off, self._queued = self._queued > 0, 0
                return
