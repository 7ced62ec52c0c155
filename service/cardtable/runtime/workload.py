"""Shares a process's CPU time among its callers, so that bulk work never holds up a move.

Work on up to `SLICE` versions is ordinary, and never comes here. Anything larger is a bulk job:
it runs inside `Workload.bulk`, which bounds memory, and awaits `Workload.turn` before each slice,
which bounds how long the event loop is kept from other calls. Ordinary work that comes in a flood,
such as pipelined requests or a large body to parse, takes turns too, by `Workload.pace`.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias
from weakref import WeakValueDictionary

from cardtable.runtime import budget
from cardtable.runtime.rate import TokenBucket

SLICE = 32

# Whose work this is: the `peer` of a connection's account. Transports set it.
current_peer = ContextVar("current_peer", default="")
_is_in_bulk = ContextVar("is_in_bulk", default=False)

_WAITING_CALL_BYTES = 32 * budget.KIB
_MAX_REST_SECONDS = 0.01
# gRPC hands over a call or two in each rest. A flood would take minutes to hear that it is refused.
_FLOODED_REST_SECONDS = 0.02


class Overloaded(Exception):
    """A bulk job was shed before it began."""


# Each waiting job's bytes, by the future that says whether it may start, oldest first.
_Queue: TypeAlias = dict[asyncio.Future[bool], int]


@dataclass
class _Tally:
    """An amount for each peer that has any, and their sum."""

    total: int = 0
    by_peer: Counter[str] = field(default_factory=Counter)

    def add(self, peer: str, amount: int) -> None:
        self.total += amount
        self.by_peer[peer] += amount
        if not self.by_peer[peer]:
            del self.by_peer[peer]


class Workload:
    def __init__(self, bot_moves_per_hour: int) -> None:
        # Nobody has to send these moves, so one small call could store megabytes of them.
        self.bot_moves = TokenBucket(bot_moves_per_hour / 3600, burst=bot_moves_per_hour)
        self.waiting = 0
        self._jobs = _Tally()
        self._waiting_bytes = _Tally()
        self._paused: set[str] = set()
        # In this pass of the event loop: the calls started, and the work that `pace` was asked for.
        self._started = _Tally()
        self._paced = 0
        self._rush = TokenBucket(budget.RUSH_CALLS, burst=budget.RUSH_CALLS)
        # In the order in which peers are next served.
        self._queues: dict[str, _Queue] = {}
        self._turns = asyncio.Lock()
        self._peers_turns = WeakValueDictionary[str, asyncio.Lock]()
        self._rested_at = 0.0
        # The longest that the queue has been since it was empty, and whether that was just now.
        self._most_waiting = 0
        self._is_flooded = False

    @property
    def running(self) -> int:
        return self._jobs.total

    @property
    def has_room(self) -> bool:
        """Whether a job of the current peer would start at once."""
        peer = current_peer.get()
        return peer not in self._queues and self._may_start(peer)

    async def turn(self) -> None:
        """Lets peers' slices run in rotation, and leaves the loop to other calls after each burst.

        A move needs a dozen passes of the loop, so merely yielding would put a slice into each.
        """
        async with self._peers_turns.setdefault(current_peer.get(), asyncio.Lock()), self._turns:
            worked = time.thread_time() - self._rested_at
            if worked > budget.BURST_SECONDS:
                rest = min(worked / 4, _MAX_REST_SECONDS)
                is_flooded, self._is_flooded = self._is_flooded, False
                await asyncio.sleep(_FLOODED_REST_SECONDS if is_flooded else rest)
                self._rested_at = time.thread_time()

    def count(self, calls: int) -> None:
        """Adds work worth that many calls to the current peer's, in this pass of the event loop."""
        self._watch_pass()
        self._started.add(current_peer.get(), calls)

    def is_crowded(self, calls: int, allowance: int = budget.CALLS_PER_PASS) -> bool:
        """Counts work worth that many calls, and says whether it must wait for a turn."""
        self.count(calls)
        peer, started = current_peer.get(), self._started
        if started.total <= allowance or started.by_peer[peer] <= budget.FREE_CALLS_PER_PASS:
            return False
        if calls > budget.FREE_CALLS_PER_PASS or self._rush.is_empty:
            return True
        self._rush.take(calls)
        return False

    async def pace(self, calls: int) -> bool:
        """Comes before reading a backlog or a large body, and says whether that had to wait.

        No peer has any of this for free, since a flood may come from thousands of them. It is
        counted apart from calls, so that it does not make a small call from the same peer wait.
        """
        self._watch_pass()
        self._paced += calls
        must_wait = self._paced > budget.PACED_CALLS_PER_PASS
        if must_wait:
            await self.turn()
        return must_wait

    @asynccontextmanager
    async def bulk(self, request_bytes: int = 0) -> AsyncIterator[None]:
        """Waits for the peer's share and for a first turn, or raises `Overloaded`. It may nest."""
        if _is_in_bulk.get():
            yield
            return
        peer = current_peer.get()
        if self.has_room:
            self._jobs.add(peer, 1)
        else:
            await self._wait(peer, _WAITING_CALL_BYTES + request_bytes)
        _is_in_bulk.set(True)
        try:
            await self.turn()
            yield
        finally:
            _is_in_bulk.set(False)
            self._finish(peer)

    def bulk_if(self, is_bulk: bool) -> AbstractAsyncContextManager[None]:
        return self.bulk() if is_bulk else nullcontext()

    def set_paused(self, peer: str, is_paused: bool) -> None:
        """A paused peer's bulk jobs wait, as they must while it is not reading their replies."""
        if is_paused:
            self._paused.add(peer)
        else:
            self._paused.discard(peer)
            self._start_jobs()

    def _watch_pass(self) -> None:
        if not (self._started.total or self._paced):
            asyncio.get_running_loop().call_soon(self._end_pass)

    def _end_pass(self) -> None:
        self._started.by_peer.clear()
        self._started.total = self._paced = 0

    def _may_start(self, peer: str) -> bool:
        return (
            self._jobs.total < budget.MAX_BULK_JOBS
            and self._jobs.by_peer[peer] < budget.MAX_BULK_JOBS_PER_PEER
            and peer not in self._paused
        )

    async def _wait(self, peer: str, size: int) -> None:
        loop = asyncio.get_running_loop()
        verdict: asyncio.Future[bool] = loop.create_future()
        self._queues.setdefault(peer, {})[verdict] = size
        self.waiting += 1
        if self.waiting > self._most_waiting or self.waiting == 1:
            self._most_waiting, self._is_flooded = self.waiting, self.waiting > SLICE
        self._waiting_bytes.add(peer, size)
        while self._waiting_bytes.total > budget.MAX_BULK_WAITING_BYTES:
            self._is_flooded = True
            ((heaviest, _),) = self._waiting_bytes.by_peer.most_common(1)
            self._decide(heaviest, next(reversed(self._queues[heaviest])), False)
        deadline = loop.call_later(budget.MAX_BULK_WAIT_SECONDS, self._decide, peer, verdict, False)
        try:
            # Shielded, so that the verdict always says whether a job was counted.
            if not await asyncio.shield(verdict):
                raise Overloaded
        except asyncio.CancelledError:
            self._decide(peer, verdict, False)
            if verdict.result():
                self._finish(peer)
            raise
        finally:
            deadline.cancel()

    def _decide(self, peer: str, verdict: asyncio.Future[bool], may_start: bool) -> None:
        if verdict.done():
            return
        self.waiting -= 1
        self._waiting_bytes.add(peer, -self._queues[peer].pop(verdict))
        if not self._queues[peer]:
            del self._queues[peer]
        self._jobs.add(peer, may_start)
        verdict.set_result(may_start)

    def _finish(self, peer: str) -> None:
        self._jobs.add(peer, -1)
        # Later, so that the reply which this job has made is counted first.
        asyncio.get_running_loop().call_soon(self._start_jobs)

    def _start_jobs(self) -> None:
        while (peer := next(filter(self._may_start, self._queues), None)) is not None:
            queue = self._queues[peer] = self._queues.pop(peer)
            self._decide(peer, next(iter(queue)), True)
