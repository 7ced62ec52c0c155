"""The store that needs no set-up. Its games end with the process."""

import asyncio
import heapq
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from cardtable.runtime.supervisor import supervise
from cardtable.runtime.workload import SLICE
from cardtable.store.backends import DEFAULT_RETENTION, IndexRemoval, Retention
from cardtable.store.base import SHARDS, Listener, StoreUnavailable, shard_of
from cardtable.store.due import NOT_DUE, OUTAGE_MS, Claim, Outage, with_outage
from cardtable.store.games import Commit, IdempotencyRecord, Outcome, Page
from cardtable.store.leases import LocalLeaseStore
from cardtable.store.memory_backends import MemoryBackendStore

_SWEEP_SECONDS = 30
# What Python takes beyond the bytes themselves, as measured. A test holds the sum to the truth.
_GAME_OVERHEAD = 800
_ENTRY_OVERHEAD = 56
_PART_OVERHEAD = 150
_MEMO_OVERHEAD = 400
_INDEX_ENTRY_BYTES = 200


@dataclass(slots=True)
class _Game:
    etag: str = ""
    snapshot: bytes = b""
    expire_at: int = 0
    size: int = 0
    log: list[bytes] = field(default_factory=list)
    parts: dict[str, bytes] = field(default_factory=dict)


@dataclass(slots=True)
class _Shard:
    due: dict[str, int] = field(default_factory=dict)
    polled_at: int = 0
    outages: list[Outage] = field(default_factory=list)


class MemoryStore:
    reached = True
    healthy = True

    def __init__(self, capacity: int = 1 << 30, retention: Retention = DEFAULT_RETENTION) -> None:
        self.backends = MemoryBackendStore(retention, self.now, self._announce)
        self.games = self.due = self
        self.leases = LocalLeaseStore(self.now)
        self._room = capacity
        # New games and runs of bots' moves leave this much, so that people can finish their games.
        self._reserve = capacity // 10
        self._games: dict[str, _Game] = {}
        self._live_until: dict[str, int] = {}
        self._memos: dict[tuple[int, str], tuple[int, bytes]] = {}
        self._shards = [_Shard() for _ in range(SHARDS)]
        self._subscribed: set[str] = set()

    @property
    def fullness(self) -> float:
        return 1 - self._room / (self._reserve * 10)

    async def open(self, listener: Listener) -> None:
        self._listener = listener
        self._sweeper = supervise("expiry", self._sweep)

    async def close(self) -> None:
        self._sweeper.cancel()

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    async def commit(self, commit: Commit) -> Outcome:
        game_id = commit.game_id
        game = self._find(game_id) or _Game()
        if game.etag != commit.expected_etag:
            logged = game.log[commit.log_length : commit.log_length + 1]
            return Outcome.COMMITTED if logged == [commit.entries[0]] else Outcome.CONFLICT
        size = _growth(game, commit)
        may_use_reserve = commit.expected_etag and len(commit.entries) < SLICE
        if size > self._room - (0 if may_use_reserve else self._reserve):
            raise StoreUnavailable("The memory store is full; delete games, or use Redis")
        if commit.idempotency:
            if await self.idempotency_value(shard_of(game_id), commit.idempotency.key) is not None:
                return Outcome.CONFLICT
            self._remember(game_id, commit.idempotency)
        self._games[game_id] = game
        game.etag, game.snapshot = commit.etag, commit.snapshot
        game.size += size
        self._room -= size
        game.log += commit.entries
        game.parts.update(commit.parts)
        if commit.expire_at is not None:
            game.expire_at = self._live_until[game_id] = commit.expire_at
            if commit.index_update or not commit.live:
                del self._live_until[game_id]
        if commit.index_update:
            self.backends.commit(commit, commit.index_update)
        if commit.due_at is not None:
            self._set_due(game_id, commit.due_at)
        self._announce(game_id, commit.etag)
        return Outcome.COMMITTED

    async def confirm(self, game_id: str) -> None:
        """Nothing here is more or less durable than anything else."""

    async def load(self, game_id: str) -> bytes | None:
        game = self._find(game_id)
        return game.snapshot if game else None

    async def etag(self, game_id: str) -> str | None:
        game = self._find(game_id)
        return game.etag if game else None

    async def read(self, game_id: str, start: int, count: int) -> Page | None:
        game = self._find(game_id)
        return Page(game.snapshot, game.log[start : start + count]) if game else None

    async def read_latest(self, game_id: str) -> Page | None:
        game = self._find(game_id)
        return Page(game.snapshot, game.log[-1:]) if game else None

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]:
        game = self._find(game_id) or _Game()
        return [game.parts.get(name) for name in names]

    async def delete(
        self, game_id: str, memo: IdempotencyRecord, removal: IndexRemoval | None = None
    ) -> None:
        self._forget(game_id)
        if removal:
            self.backends.unlist(game_id, removal)
        self._set_due(game_id, NOT_DUE)
        self._remember(game_id, memo)
        self._announce(game_id, None)

    async def idempotency_value(self, shard: int, name: str) -> bytes | None:
        expire_at, value = self._memos.get((shard, name), (0, None))
        return value if expire_at > self.now() else None

    async def count_live(self) -> int:
        now = self.now()
        return sum(expire_at > now for expire_at in self._live_until.values())

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        state, now = self._shards[shard], self.now()
        if state.due and now - state.polled_at > OUTAGE_MS:
            state.outages = with_outage(state.outages, state.polled_at, now)
        state.polled_at = now
        earliest = heapq.nsmallest(limit, state.due, key=state.due.__getitem__)
        leased = [game_id for game_id in earliest if state.due[game_id] <= now]
        state.due.update(dict.fromkeys(leased, now + lease_ms))
        next_due_at = min(state.due.values(), default=NOT_DUE)
        return Claim(leased, now, now + lease_ms, state.outages, next_due_at)

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        if self._shards[shard_of(game_id)].due.get(game_id) == leased_until:
            self._set_due(game_id, due_at)

    async def call_roll(self, called_at: int) -> int:
        return 0

    async def answer_roll(self, called_at: int) -> None:
        """There is no other replica to tell."""

    def subscribe(self, game_id: str) -> None:
        self._subscribed.add(game_id)
        self._announce(game_id, None)

    def unsubscribe(self, game_id: str) -> None:
        self._subscribed.discard(game_id)

    def _find(self, game_id: str) -> _Game | None:
        game = self._games.get(game_id)
        return game if game and game.expire_at > self.now() else None

    def _forget(self, game_id: str) -> None:
        self._room += self._games.pop(game_id, _Game()).size
        self._live_until.pop(game_id, None)

    def _remember(self, game_id: str, memo: IdempotencyRecord) -> None:
        key = (shard_of(game_id), memo.key)
        self._forget_memo(key)
        self._memos[key] = (self.now() + memo.lifetime_ms, memo.value)
        self._room -= _MEMO_OVERHEAD + len(memo.value)

    def _forget_memo(self, key: tuple[int, str]) -> None:
        if key in self._memos:
            self._room += _MEMO_OVERHEAD + len(self._memos.pop(key)[1])

    def _set_due(self, game_id: str, due_at: int) -> None:
        shard = self._shards[shard_of(game_id)]
        if due_at == NOT_DUE:
            shard.due.pop(game_id, None)
            return
        if not shard.due:
            shard.polled_at = self.now()
        shard.due[game_id] = due_at

    def _announce(self, game_id: str, etag: str | None) -> None:
        if game_id in self._subscribed:
            self._listener(game_id, etag)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            now = self.now()
            for game_id in [key for key, game in self._games.items() if game.expire_at <= now]:
                self._forget(game_id)
            for key in [key for key, memo in self._memos.items() if memo[0] <= now]:
                self._forget_memo(key)


def _growth(game: _Game, commit: Commit) -> int:
    """How much more memory the game takes after the commit."""
    size = len(commit.snapshot) - len(game.snapshot) + (0 if game.etag else _GAME_OVERHEAD)
    if commit.index_update and not game.etag:
        size += _INDEX_ENTRY_BYTES * len(commit.index_update.index_entries)
    size += sum(map(len, commit.entries)) + _ENTRY_OVERHEAD * len(commit.entries)
    return size + sum(map(len, commit.parts.values())) + _PART_OVERHEAD * len(commit.parts)
