"""Plays one set: asks the bots for their moves, and gives them to a referee."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from google.protobuf.json_format import MessageToJson

from cardtable.engine.notation import read_move
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import Fault, GameOutcome, SeatOutcome, SetOutcome
from cardtable.tournament.players.base import Chair, Misbehaved, Player
from cardtable.tournament.players.command import CommandPlayer
from cardtable.tournament.players.roster import Roster
from cardtable.tournament.referees.base import Opening, Referee, Table
from cardtable.v1.view_pb2 import EndReason, View


class Assignment(NamedTuple):
    """All that it takes to play a set. It does not give away the tournament's secret."""

    number: int
    opening: Opening
    # For each game: the bot at each seat, and that seat's name for the game.
    seatings: Sequence[Sequence[int]]
    table_ids: Sequence[Sequence[str]]


class PlayedSet(NamedTuple):
    outcome: SetOutcome
    # Each game's record, as JSON.
    records: Sequence[str]


class Postponed(NamedTuple):
    """A set that was not begun, since one of its bots stayed down."""

    number: int
    bot: int


class Forfeit(NamedTuple):
    """Told as it happens, which may be long before its set is counted."""

    set_number: int
    bot: int
    fault: Fault


OnForfeit = Callable[[Forfeit], None]


@dataclass(slots=True)
class _Seat:
    bot: int
    player: Player
    chair: Chair
    moves: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    forfeit: Fault | None = None


@dataclass(frozen=True)
class Director:
    referee: Referee
    roster: Roster
    on_forfeit: OnForfeit

    async def play_set(self, assignment: Assignment) -> PlayedSet | Postponed:
        if (absent := await self.roster.absentee(assignment.seatings[0])) is not None:
            return Postponed(assignment.number, absent)
        seen_deal: set[CommandPlayer] = set()

        async def play(seating: Sequence[int], names: Sequence[str]) -> tuple[GameOutcome, str]:
            async with self.roster.seated(seating, seen_deal) as players:
                chairs = map(Chair, names)
                return await self._play_game(assignment, list(map(_Seat, seating, players, chairs)))

        async with asyncio.TaskGroup() as tasks:
            tables = zip(assignment.seatings, assignment.table_ids, strict=True)
            games = [tasks.create_task(play(*table)) for table in tables]
        outcomes, records = zip(*(game.result() for game in games), strict=True)
        return PlayedSet(SetOutcome(number=assignment.number, games=list(outcomes)), records)

    async def _play_game(
        self, assignment: Assignment, seats: list[_Seat]
    ) -> tuple[GameOutcome, str]:
        opening = assignment.opening
        names = [self.roster.bots[seat.bot].name for seat in seats]
        async with self.referee(opening, names) as table:
            await self._play_out(table, assignment, seats)
            finals = await table.final_views()
            for number, (seat, final) in enumerate(zip(seats, finals, strict=True)):
                profile(opening.game).count_game(final, number, seat.counts)
                await seat.player.tell(seat.chair, "result", final)
            record = await table.record()
        text = MessageToJson(record, ensure_ascii=False, always_print_fields_with_no_presence=True)
        return _outcome(opening.game, finals[0], seats), text

    async def _play_out(self, table: Table, assignment: Assignment, seats: list[_Seat]) -> None:
        count_move, given = profile(assignment.opening.game).count_move, assignment.opening.moves
        while (view := await table.next_view()) is not None:
            if view.version <= len(given):
                await table.play(read_move(given[view.version - 1]))
                continue
            seat = seats[view.turn]
            try:
                move = await seat.player.choose(seat.chair, view)
            except Misbehaved as error:
                seat.forfeit = error.fault
                self.on_forfeit(Forfeit(assignment.number, seat.bot, error.fault))
                await table.resign(view.turn)
                return
            if await table.play(move):
                seat.moves += 1
                count_move(view, move, seat.counts)


def _outcome(game: str, final: View, seats: list[_Seat]) -> GameOutcome:
    result = final.result
    forfeited = next((seat.bot for seat in seats if seat.forfeit), None)
    end = EndReason.Name(result.reason).removeprefix("END_REASON_").lower()
    return GameOutcome(
        end=end if forfeited is None else "forfeit",
        hands=profile(game).hand_rows(final),
        seats=[
            SeatOutcome(
                bot=seat.bot,
                points=result.points[number],
                won=number in result.winners and seat.bot != forfeited,
                lost=number in result.losers or seat.bot == forfeited,
                moves=seat.moves,
                seconds=round(seat.chair.seconds, 6),
                counts={name: count for name, count in seat.counts.items() if count},
                forfeit=seat.forfeit,
                excused=tuple(seat.chair.excused),
            )
            for number, seat in enumerate(seats)
        ],
    )
