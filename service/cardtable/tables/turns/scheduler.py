"""Finds the games that are due. Every replica polls every shard, and leases keep them apart."""

import asyncio
import math
from contextlib import suppress
from functools import partial

import structlog

from cardtable.engine.errors import Refusal
from cardtable.runtime.supervisor import report_failure, supervise
from cardtable.runtime.workload import SLICE
from cardtable.store.base import SHARDS, Store, StoreDamaged, StoreUnavailable, shard_of
from cardtable.store.due import NOT_DUE, Claim
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.turns.due import DueTurns

_log = structlog.get_logger()

_POLL_MS = 500
_POLL_GROUPS = 16
_LEASE_MS = 5000
_MAX_PER_CLAIM = 32
_MAX_IN_FLIGHT = 512
# With more than this in flight, a clock that falls due would wait noticeably behind them.
_CROWD = 64
_TOO_NEW_PAUSE_MS = 1000
_BROKEN_PAUSE_MS = 60_000


class _Alarm:
    """Rings at the earliest time asked for since it last rang."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rings_at = math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._rung = asyncio.Event()

    def ring_by(self, time: int) -> None:
        if time < self._rings_at:
            if self._timer:
                self._timer.cancel()
            self._rings_at = time
            delay = (max(time - self._store.now(), 0) + 1) / 1000
            self._timer = asyncio.get_running_loop().call_later(delay, self._rung.set)

    async def wait(self) -> None:
        await self._rung.wait()
        self._rung.clear()
        self._rings_at = math.inf


class Scheduler:
    def __init__(self, repository: Repository, due_turns: DueTurns) -> None:
        self._repository = repository
        self._store = repository.store
        self._workload = repository.workload
        self._due_turns = due_turns
        self._alarms = [_Alarm(self._store) for _ in range(SHARDS)]
        self._serving: set[asyncio.Task[None]] = set()

    @property
    def _in_flight(self) -> int:
        """Slow bots have a bound of their own, and must not keep clocks waiting."""
        return len(self._serving) - self._due_turns.thinking

    def expect(self, game_id: str, due_at: int) -> None:
        """Has the game's shard polled on time, without waiting for the next round."""
        self._alarms[shard_of(game_id)].ring_by(due_at)

    async def run_forever(self) -> None:
        # Each on its own, so that one shard's trouble stops no other's clocks.
        followers = [supervise("clocks", partial(self._follow, shard)) for shard in range(SHARDS)]
        try:
            await asyncio.wait(followers)
        finally:
            for task in (*followers, *self._serving):
                task.cancel()

    async def _follow(self, shard: int) -> None:
        alarm = self._alarms[shard]
        # A few shards' polls share a round trip. All at once would hold up calls for milliseconds.
        offset = shard % _POLL_GROUPS * _POLL_MS // _POLL_GROUPS
        while True:
            # Even with no room the shard is polled, or the silence would count as an outage.
            room = max(0, min(_MAX_PER_CLAIM, _MAX_IN_FLIGHT - self._in_flight))
            with suppress(StoreUnavailable):
                claim = await self._repository.claim(shard, _LEASE_MS, room)
                for game_id in claim.game_ids:
                    task = asyncio.create_task(self._serve(game_id, claim))
                    self._serving.add(task)
                    task.add_done_callback(self._serving.discard)
                if claim.next_due_at > NOT_DUE:
                    alarm.ring_by(claim.next_due_at if room else claim.now + _POLL_MS // 10)
            now = self._store.now()
            alarm.ring_by(now + _POLL_MS - (now - offset) % _POLL_MS)
            await alarm.wait()

    async def _serve(self, game_id: str, claim: Claim) -> None:
        if self._in_flight > SLICE // 2:
            await self._workload.turn()
        try:
            due_at = await self._next_due(game_id, claim)
            if due_at is not None:
                await self._store.due.release(game_id, claim.leased_until, due_at)
                if due_at != NOT_DUE:
                    self.expect(game_id, due_at)
        except (StoreUnavailable, StoreDamaged):
            # The lease runs out by itself.
            pass
        except Exception:
            report_failure("due game", game_id=game_id)

    async def _next_due(self, game_id: str, claim: Claim) -> int | None:
        try:
            return await self._due_turns.take_turn(game_id, claim, self._in_flight > _CROWD)
        except StoreUnavailable:
            raise
        except Refusal as refusal:
            if refusal.reason == "GAME_NOT_FOUND":
                return NOT_DUE
            if refusal.reason != "GAME_UNREADABLE":
                return claim.now + _TOO_NEW_PAUSE_MS
            _log.error("due game is unreadable", game_id=game_id)
        except Exception:
            report_failure("due game", game_id=game_id)
        return claim.now + _BROKEN_PAUSE_MS
