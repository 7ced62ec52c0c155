"""Referees on the engine, giving the views and records that a server would."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from cardtable.engine.shuffle import commitment
from cardtable.storage import FORMAT
from cardtable.tournament.referees.base import Opening, Referee
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import PLAYER_KIND_PLAYER, Move, View

# Quick house bots never wait, and the event loop must still hear when to stop.
_MOVES_PER_YIELD = 256


def local_referee(games_at_once: int) -> Referee:
    """With no network to wait for, more games than jobs would only cost time in switching."""
    room = asyncio.Semaphore(games_at_once)

    @asynccontextmanager
    async def open_table(opening: Opening, names: Sequence[str]) -> AsyncIterator[LocalTable]:
        async with room:
            yield LocalTable(opening, names)

    return open_table


class LocalTable:
    def __init__(self, opening: Opening, names: Sequence[str]) -> None:
        self._opening = opening
        self._names = names
        self._created_ms = _now_ms()
        self._version = 1
        self._match = opening.deal(len(names))

    async def next_view(self) -> View | None:
        turn = self._match.turn
        if turn is None:
            return None
        view = self._match.view(turn)
        view.version = self._version
        return view

    async def play(self, move: Move) -> bool:
        self._match.play(move)
        self._version += 1
        if self._version % _MOVES_PER_YIELD == 0:
            await asyncio.sleep(0)
        return True

    async def resign(self, seat: int) -> None:
        self._match.forfeit(seat)
        self._version += 1

    async def final_views(self) -> list[View]:
        views = [self._match.view(seat, score_sheet=True) for seat in range(len(self._names))]
        for view in views:
            view.version = self._version
        return views

    async def record(self) -> Record:
        match, salt = self._match, secrets.token_bytes(16)
        assert match.result is not None
        record = Record(
            format=FORMAT,
            game_id=secrets.token_hex(16),
            first_dealer=match.first_dealer,
            seed=match.seed,
            salt=salt.hex(),
            commitment=commitment(salt, match.seed, match.decks),
            creator_chose_cards=True,
            moves=" ".join(match.moves),
            result=match.result,
            started=True,
        )
        getattr(record, match.game.name).CopyFrom(match.rules)
        for seat, name in enumerate(self._names):
            record.players.add(
                seat=seat, name=name, kind=PLAYER_KIND_PLAYER, creator_had_token=True
            )
        for deck in self._opening.decks:
            record.decks.add(cards=deck)
        record.create_time.FromMilliseconds(self._created_ms)
        record.end_time.FromMilliseconds(_now_ms())
        return record


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
