"""What the club does about its games' notices, whether it polls for them or is sent them."""

import logging
import sqlite3
from contextlib import suppress

from cardtable.client import AsyncClient, FailedPrecondition, NotFound, OutOfRange
from cardtable.v1.backend_pb2 import ExpiredNotice, Notice, OverNotice
from cardtable.v1.view_pb2 import Result
from club import ratings

_KINDS = ["over", "expired", "away"]


async def handle(database: sqlite3.Connection, client: AsyncClient, notice: Notice) -> None:
    """A notice may come twice, so each branch is safe to repeat."""
    if notice.HasField("over"):
        ratings.count(database, notice.game_id, notice.over)
    elif notice.expired.HasField("turn"):
        ratings.count(database, notice.game_id, as_forfeit(notice.expired))
    elif notice.away.away:
        await _forfeit_if_away(client, notice.game_id, notice.away.seat)


async def poll_forever(database: sqlite3.Connection, client: AsyncClient) -> None:
    while True:
        (saved,) = database.execute("SELECT after FROM progress").fetchone()
        try:
            async for notice, after in client.follow_notices(after=saved, kinds=_KINDS):
                await handle(database, client, notice)
                _save_cursor(database, after)
        except OutOfRange:
            logging.warning("Some notices are lost, so the finished games are read as well.")
            await _count_finished_games(database, client)
            # With no cursor, the feed starts again from the oldest notice that is kept.
            _save_cursor(database, "")


def _save_cursor(database: sqlite3.Connection, after: str) -> None:
    with database:
        database.execute("UPDATE progress SET after = ?", (after,))


async def _count_finished_games(database: sqlite3.Connection, client: AsyncClient) -> None:
    async for game in client.iter_games(status="over"):
        with suppress(NotFound):
            seating = await client.get_seating(game.game_id)
            over = OverNotice(result=game.result, players=game.players, seating=seating)
            ratings.count(database, game.game_id, over)


async def _forfeit_if_away(client: AsyncClient, game_id: str, seat: int) -> None:
    """A player who has run out of time twice in a row loses, unless they are back by now."""
    with suppress(NotFound, FailedPrecondition):
        if (await client.get_view(game_id)).players[seat].away:
            await client.resign(game_id, seat=seat)


def as_forfeit(expired: ExpiredNotice) -> OverNotice:
    """A game that expired is lost by the seat that it waited for, and by the partner opposite.

    Once every person is away the game stands still, even on a bot's turn, so those come first.
    """
    seat = next((player.seat for player in expired.players if player.away), expired.turn)
    losers = {seat, (seat + 2) % 4}
    result = Result(
        winners=set(range(4)) - losers,
        losers=losers,
        forfeited_seat=seat,
        points=expired.points,
    )
    return OverNotice(result=result, players=expired.players)
