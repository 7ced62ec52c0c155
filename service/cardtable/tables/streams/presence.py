"""Which seats are connected, across replicas.

A connected seat holds a lease in the store, which any replica with one of its watches renews. When
a replica's last watch for the seat closes, it cuts the lease down to a short grace. That hides a
quick reconnection, and gives another replica that still has a watch the time to renew it.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from cardtable.store.base import Store, StoreDamaged, StoreUnavailable, shard_of
from cardtable.tables.model.views import show_connected
from cardtable.tables.streams.page import Connected
from cardtable.v1.view_pb2 import View

_SYNC_SECONDS = 1.5
# Longer than the three syncs in which one replica cuts a lease, and another sees that and renews.
_GRACE_MS = 6000
_LEASE_MS = 30_000
_RENEW_WITHIN_MS = 20_000
_GAMES_PER_CALL = 200


@dataclass(slots=True)
class _Attendance:
    """What this replica knows of one game's seats."""

    game_id: str
    # One entry a seat: when its lease ends, as last read.
    leases: Sequence[int]
    connected: Connected = ()
    # This replica's open watches by seat, with the spectators' under None.
    watches: Counter[int | None] = field(default_factory=Counter)
    # When a seat's last watch here closed, until the store has been told.
    left_at: dict[int, int] = field(default_factory=dict)

    def take_changes(self, now: int) -> dict[str, int]:
        """The leases to write, by name."""
        ends = {seat: left_at + _GRACE_MS for seat, left_at in self.left_at.items()}
        self.left_at.clear()
        for seat in self.watches:
            if seat is not None and self.leases[seat] < now + _RENEW_WITHIN_MS:
                ends[seat] = now + _LEASE_MS
        return {f"{self.game_id}:{seat}": end for seat, end in ends.items()}

    def lease_names(self) -> list[str]:
        return [f"{self.game_id}:{seat}" for seat in range(len(self.leases))]


class Presence:
    def __init__(self, store: Store, on_read: Callable[[str, Connected], None]) -> None:
        self._store = store
        self._on_read = on_read
        self._games: dict[str, _Attendance] = {}

    @contextmanager
    def attend(self, game_id: str, seats: int, seat: int | None) -> Iterator[None]:
        """Counts a watch or a long poll, and follows the game's presence while it lasts."""
        game = self._games.setdefault(game_id, _Attendance(game_id, [0] * seats))
        game.watches[seat] += 1
        if seat is not None:
            game.left_at.pop(seat, None)
        try:
            yield
        finally:
            game.watches[seat] -= 1
            if not game.watches[seat]:
                del game.watches[seat]
                if seat is not None:
                    game.left_at[seat] = self._store.now()

    async def read(self, game_id: str, seats: int) -> Connected:
        """Asks the store, so that a caller who changes replicas is not told of the past."""
        game = self._games.get(game_id) or _Attendance(game_id, [0] * seats)
        await self._sync([game])
        return game.connected

    async def show(self, view: View) -> None:
        """Adds who is connected to a response's view. An outage must not fail a stored change."""
        game = self._games.get(view.game_id)
        with suppress(StoreUnavailable, StoreDamaged):
            known = game.connected if game else ()
            show_connected(view, known or await self.read(view.game_id, len(view.players)))

    async def sync_forever(self) -> None:
        while True:
            await asyncio.sleep(_SYNC_SECONDS)
            await self.sync_all()

    async def sync_all(self) -> None:
        by_shard = defaultdict[int, list[_Attendance]](list)
        for game in list(self._games.values()):
            if game.watches or game.left_at:
                by_shard[shard_of(game.game_id)].append(game)
            else:
                del self._games[game.game_id]
        await asyncio.gather(*map(self._sync_shard, by_shard.values()))

    async def _sync_shard(self, games: list[_Attendance]) -> None:
        # A lease that could not be cut runs out by itself, and the next sync renews the others.
        with suppress(StoreUnavailable, StoreDamaged):
            for start in range(0, len(games), _GAMES_PER_CALL):
                await self._sync(games[start : start + _GAMES_PER_CALL])

    async def _sync(self, games: Sequence[_Attendance]) -> None:
        """Writes and reads the leases of games that share a shard."""
        now = self._store.now()
        changes = {name: end for game in games for name, end in game.take_changes(now).items()}
        names = [name for game in games for name in game.lease_names()]
        ends = iter(await self._store.leases.exchange(shard_of(games[0].game_id), changes, names))
        for game in games:
            game.leases = [next(ends) for _ in game.leases]
            game.connected = tuple(
                end > now or seat in game.watches for seat, end in enumerate(game.leases)
            )
            self._on_read(game.game_id, game.connected)
