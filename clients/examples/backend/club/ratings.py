"""Ratings. A game counts once, however often its result is given."""

import sqlite3

from openskill.models import PlackettLuce, PlackettLuceRating

from cardtable.v1.backend_pb2 import OverNotice
from cardtable.v1.view_pb2 import END_REASON_ABORTED

_model = PlackettLuce()


def leaderboard(database: sqlite3.Connection) -> list[dict[str, object]]:
    query = "SELECT player_id, mu - 3 * sigma AS rating, games FROM ratings ORDER BY rating DESC"
    return [
        {"playerId": player_id, "rating": round(rating, 2), "games": games}
        for player_id, rating, games in database.execute(query)
    ]


def count(database: sqlite3.Connection, game_id: str, over: OverNotice) -> None:
    if over.result.reason == END_REASON_ABORTED:
        return
    with database:
        if not database.execute("INSERT OR IGNORE INTO counted VALUES (?)", (game_id,)).rowcount:
            return
        teams = [[_rating(database, player.player_id)] for player in over.players]
        for player, (rating,) in zip(over.players, _model.rate(teams, ranks(over)), strict=True):
            if player.player_id:
                database.execute(
                    "INSERT INTO ratings VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE "
                    "SET mu = excluded.mu, sigma = excluded.sigma, games = games + 1",
                    (player.player_id, rating.mu, rating.sigma),
                )


def ranks(over: OverNotice) -> list[float]:
    """For each seat, how many did better.

    Winners come before losers, whatever their points: a side can forfeit while it leads. Within a
    side, whoever forfeited, or left most of their moves to a bot, comes after their partner.
    """
    result = over.result
    left = {
        each.seat for each in over.seating if each.clock_moves + each.away_moves > each.moves / 2
    }
    if result.HasField("forfeited_seat"):
        left.add(result.forfeited_seat)
    standings = [
        (seat in result.winners, seat not in result.losers, seat not in left, points)
        for seat, points in enumerate(result.points)
    ]
    return [sum(other > own for other in standings) for own in standings]


def _rating(database: sqlite3.Connection, player_id: str) -> PlackettLuceRating:
    """A bot has no id, and counts as a newcomer."""
    query = "SELECT mu, sigma FROM ratings WHERE player_id = ?"
    return _model.rating(*database.execute(query, (player_id,)).fetchone() or ())
