"""Plays one game on the server."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from cardtable.client import Aborted, Batch, CardtableError, CreatedGame
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import Fault, GameOutcome, SeatOutcome
from cardtable.tournament.plan import Plan
from cardtable.tournament.players.base import Chair, Misbehaved, Player
from cardtable.tournament.rules import rules_message
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import EndReason, Result, View

_TIDY_SECONDS = 2


@dataclass(slots=True)
class Seat:
    bot: int
    player: Player
    chair: Chair
    moves: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    forfeit: Fault | None = None


async def play_game(
    batch: Batch, plan: Plan, seed: str, seats: list[Seat]
) -> tuple[GameOutcome, Record]:
    game = await batch.new_game(
        plan.game,
        rules_message(plan.game, plan.rules),
        seats=[{"name": plan.bots[seat.bot].name} for seat in seats],
        seed=seed,
    )
    try:
        await _play_out(batch, plan, game, seats)
        views = [batch.get_view(game.game_id, token, score_sheet=True) for token in game.tokens]
        for number, final in enumerate(await asyncio.gather(*views)):
            profile(plan.game).count_game(final, number, seats[number].counts)
            await seats[number].player.tell(seats[number].chair, "result", final)
        record = await batch.get_record(game.game_id, game.host_token)
    finally:
        # If this fails, the game expires by itself.
        with suppress(CardtableError, TimeoutError):
            async with asyncio.timeout(_TIDY_SECONDS):
                await batch.delete_game(game.game_id, game.host_token)
    return _outcome(record.result, seats), record


async def _play_out(batch: Batch, plan: Plan, game: CreatedGame, seats: list[Seat]) -> None:
    count_move = profile(plan.game).count_move
    view: View = game.view
    while view.HasField("turn"):
        seat, token = seats[view.turn], game.tokens[view.turn]
        if not view.your_turn:
            view = await batch.get_view(game.game_id, token)
            continue
        try:
            move = await seat.player.choose(seat.chair, view)
        except Misbehaved as error:
            seat.forfeit = error.fault
            await batch.resign(game.game_id, token)
            return
        others = [other for other in game.tokens if other != token]
        try:
            response = await batch.move(
                game.game_id, token, move, etag=view.etag, next_seat_tokens=others
            )
        except Aborted:
            # The store failed over and lost the latest moves. Play goes on from what it kept.
            view = await batch.get_view(game.game_id, token)
            continue
        seat.moves += 1
        count_move(view, move, seat.counts)
        view = response.view


def _outcome(result: Result, seats: list[Seat]) -> GameOutcome:
    forfeited = next((seat.bot for seat in seats if seat.forfeit), None)
    end = EndReason.Name(result.reason).removeprefix("END_REASON_").lower()
    return GameOutcome(
        end=end if forfeited is None else "forfeit",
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
