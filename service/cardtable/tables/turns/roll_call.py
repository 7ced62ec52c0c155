"""Asking every replica whether it has caught up with its calls, before a seat is timed out.

A move that was sent in time may be lying unread at a busy replica, while another runs the clock.
"""

import asyncio
from contextlib import suppress

from cardtable.runtime.workload import Workload, current_peer
from cardtable.store.base import Store, StoreUnavailable

# A move takes about half as many passes of the event loop, from its socket to the store.
_LOOP_PASSES = 32
_GAP_SECONDS = 0.02
# How long a call that was refused as OVERLOADED is given to come again.
_RETRY_MS = 1000
_MIN_PAUSE_MS, _MAX_PAUSE_MS = 2, 250
# A replica that stays connected and silent for this long is not waited for until it answers again.
_PATIENCE_MS = 30_000


class RollCall:
    """One roll call serves every deadline that has passed, so their number costs nothing."""

    def __init__(self, store: Store, workload: Workload) -> None:
        self._store = store
        self._workload = workload
        self._overloaded_at = 0
        # Every replica has handled the calls that reached it by this time.
        self._caught_up_to = 0
        self._given_up_on = 0
        self._is_wanted, self._has_ended = asyncio.Event(), asyncio.Event()
        # The time of the latest roll call that this replica has heard.
        self._heard = 0
        self._needs_answer = asyncio.Event()

    async def wait_for(self, deadline: int, seconds: float) -> bool:
        """Whether, within that many seconds, every replica has caught up with the deadline."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._caught_up_to < deadline:
                    self._is_wanted.set()
                    await self._has_ended.wait()
        return self._caught_up_to >= deadline

    def note_overload(self) -> None:
        """This replica has had to refuse or hold up a call, which may have been a move."""
        self._overloaded_at = self._store.now()

    def hear(self, message: str | None) -> None:
        if message and message.isdecimal():
            self._heard = max(self._heard, int(message))
            self._needs_answer.set()

    async def call_forever(self) -> None:
        while await self._is_wanted.wait():
            called_at = self._store.now()
            await self._catch_up(called_at)
            # On Redis Cluster, the trouble of the roll call's node must not stop others' clocks.
            with suppress(StoreUnavailable):
                await self._await_answers(called_at)
            self._caught_up_to = called_at
            self._is_wanted.clear()
            self._has_ended.set()
            self._has_ended.clear()
            await asyncio.sleep(_GAP_SECONDS)

    async def answer_forever(self) -> None:
        while await self._needs_answer.wait():
            self._needs_answer.clear()
            called_at = self._heard
            await self._catch_up(called_at)
            with suppress(StoreUnavailable):
                await self._store.due.answer_roll(called_at)

    async def _await_answers(self, called_at: int) -> None:
        due = self._store.due
        if self._given_up_on:
            self._given_up_on = min(self._given_up_on, await due.call_roll(self._caught_up_to))
        while (silent := await due.call_roll(called_at)) > self._given_up_on:
            waited = self._store.now() - called_at
            if waited > _PATIENCE_MS:
                self._given_up_on = silent
                return
            await asyncio.sleep(min(max(waited / 2, _MIN_PAUSE_MS), _MAX_PAUSE_MS) / 1000)

    async def _catch_up(self, called_at: int) -> None:
        """Returns once the calls that have reached this process have had time to be stored."""
        while self._store.now() < min(self._overloaded_at + _RETRY_MS, called_at + _PATIENCE_MS):
            await asyncio.sleep(_MAX_PAUSE_MS / 1000)
        # A call in a crowd waits for its peer's turn, so this waits as one more peer would.
        current_peer.set("roll call")
        await self._workload.turn()
        for _ in range(_LOOP_PASSES):
            await asyncio.sleep(0)
