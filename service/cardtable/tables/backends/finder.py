"""A page of a backend's games."""

import asyncio
from typing import NamedTuple

import structlog

from cardtable.engine.errors import Refusal
from cardtable.runtime.workload import SLICE
from cardtable.store.base import SHARDS, StoreDamaged
from cardtable.tables.backends.merge import MAX_PAGE_BYTES, Merge, Run, share_of
from cardtable.tables.model import errors, index, tokens
from cardtable.tables.model.views import fill_view, read_entries
from cardtable.tables.persistence import codec
from cardtable.tables.persistence.repository import Repository
from cardtable.v1.backend_pb2 import GameSummary
from cardtable.v1.view_pb2 import GameStatus, View

_log = structlog.get_logger()

# A call that has looked at this many games returns the page that it has.
_MAX_EXAMINED = 1000


class Query(NamedTuple):
    backend: str
    # Of which a game must have every one. The index is read for the first.
    subjects: tuple[str, ...]
    status: GameStatus.ValueType
    updated_before_ns: int | None
    newest_first: bool = False
    # The id of the player whose turn it must be, if any.
    player_to_move: str = ""

    @property
    def scope(self) -> tuple[object, ...]:
        """What a page token is bound to."""
        options = {"newest first": self.newest_first, "to move": self.player_to_move}
        chosen = (name for name, value in options.items() if value)
        return (self.backend, self.status, self.updated_before_ns, *self.subjects, *chosen)


class Found(NamedTuple):
    games: list[GameSummary]
    # The sort key to go on after, or None at the end.
    last: str | None


class GameFinder:
    """The index only names candidates. What is listed comes from the games themselves."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._store = repository.store
        self._workload = repository.workload

    async def find(self, query: Query, after: str, count: int) -> Found:
        term, share = index.term(query.subjects[0], query.status), share_of(count)

        async def read_after(shard: int, sort_key: str) -> Run[str]:
            low, high = ("", sort_key or index.END) if query.newest_first else (sort_key, index.END)
            entries = await self._store.backends.read_index(
                query.backend, shard, term + low, term + high, share, query.newest_first
            )
            return Run([entry.removeprefix(term) for entry in entries], len(entries) == share)

        runs = await asyncio.gather(*(read_after(shard, after) for shard in range(SHARDS)))
        order = index.newest_first if query.newest_first else str
        candidates = Merge(dict(enumerate(runs)), read_after, key=order)
        async with self._workload.bulk_if(candidates.exceeds(SLICE)):
            return await self._examine(query, candidates, count)

    async def _examine(self, query: Query, candidates: Merge[str], count: int) -> Found:
        games: list[GameSummary] = []
        examined = size = 0
        while True:
            sort_keys: list[str] = []
            # A page's worth at first, and more at a time if few of them match.
            wanted = min(count + examined, SLICE)
            while len(sort_keys) < wanted and (taken := await candidates.take()):
                sort_keys.append(taken[1])
            asked = (self._match(query, index.game_id_in(sort_key)) for sort_key in sort_keys)
            for sort_key, game in zip(sort_keys, await asyncio.gather(*asked), strict=True):
                if game:
                    games.append(game)
                    size += game.ByteSize()
                examined += 1
                if len(games) == count or size >= MAX_PAGE_BYTES or examined == _MAX_EXAMINED:
                    has_more = sort_key != sort_keys[-1] or candidates.has_more
                    return Found(games, sort_key if has_more else None)
            if not candidates.has_more:
                return Found(games, None)
            await self._workload.turn()

    async def _match(self, query: Query, game_id: str) -> GameSummary | None:
        """A damaged game is left out, or no page could get past it."""
        try:
            if not tokens.is_game_id(game_id):
                raise errors.game_unreadable()
            page = await self._store.games.read_latest(game_id)
            return page and self._summary(query, *page)
        except (Refusal, StoreDamaged) as error:
            if isinstance(error, Refusal) and error.reason != "GAME_UNREADABLE":
                raise
            _log.error("listed game is unreadable", game_id=game_id, backend=query.backend)
            return None

    def _summary(self, query: Query, snapshot: bytes, logged: list[bytes]) -> GameSummary | None:
        table, view = codec.decode(snapshot), View()
        if not logged or table.config.owner != query.backend:
            raise errors.game_unreadable()
        updated, limit = read_entries(logged, table.version)[0].stamp.time, query.updated_before_ns
        if limit is not None and updated.ToNanoseconds() >= limit:
            return None
        table.outages = self._repository.outages_of(table.config.game_id)
        fill_view(view, table, None, self._store.now())
        if query.status and query.status != view.status:
            return None
        if not index.subjects_of(view).issuperset(query.subjects):
            return None
        turn = table.seat_to_move
        mover = "" if turn is None else view.players[turn].player_id
        if query.player_to_move not in ("", mover):
            return None
        return GameSummary(
            game_id=view.game_id,
            game=table.config.game.name,
            status=view.status,
            players=view.players,
            turn=turn,
            paused=table.config.paused,
            points=view.result.points or table.state.points,
            deadline=view.deadline if view.HasField("deadline") else None,
            labels=view.labels,
            update_time=updated,
            result=view.result if view.HasField("result") else None,
        )
