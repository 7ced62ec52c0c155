"""Seats the players who are waiting. Bots fill a table that has waited long enough."""

import asyncio
import secrets
import sqlite3
import time
from typing import NamedTuple

from cardtable.client import AsyncClient

SEATS = 4


class Options(NamedTuple):
    hands: int
    turn_seconds: float
    bank_seconds: float
    increment_seconds: float
    # How long a player waits for other people.
    wait_seconds: float


def join_queue(database: sqlite3.Connection, player_id: str) -> None:
    with database:
        database.execute(
            "INSERT OR IGNORE INTO queue VALUES (?, ?, NULL)", (player_id, time.time())
        )


async def seat_forever(database: sqlite3.Connection, client: AsyncClient, options: Options) -> None:
    while True:
        if request_id := _next_table(database, options.wait_seconds):
            await _create_game(database, client, options, request_id)
        else:
            await asyncio.sleep(0.1)


def _next_table(database: sqlite3.Connection, wait_seconds: float) -> str | None:
    """A table's request id is stored before it is used, so that a crash cannot make two games."""
    if unfinished := database.execute("SELECT max(request_id) FROM queue").fetchone()[0]:
        return str(unfinished)
    query = "SELECT player_id, since FROM queue ORDER BY since LIMIT ?"
    waiting = database.execute(query, (SEATS,)).fetchall()
    if not waiting or (len(waiting) < SEATS and time.time() - waiting[0][1] < wait_seconds):
        return None
    request_id = secrets.token_urlsafe(16)
    with database:
        rows = [(request_id, player_id) for player_id, _ in waiting]
        database.executemany("UPDATE queue SET request_id = ? WHERE player_id = ?", rows)
    return request_id


async def _create_game(
    database: sqlite3.Connection, client: AsyncClient, options: Options, request_id: str
) -> None:
    query = "SELECT player_id FROM queue WHERE request_id = ? ORDER BY player_id"
    people = [{"player_id": player_id} for (player_id,) in database.execute(query, (request_id,))]
    # A backend's game is private, and its seats are locked, unless it says otherwise.
    await client.new_game(
        "spades",
        {"max_hands": options.hands},
        seats=people + [{"bot": "heuristic"}] * (SEATS - len(people)),
        turn_seconds=options.turn_seconds,
        bank_seconds=options.bank_seconds,
        increment_seconds=options.increment_seconds,
        away_after=2,
        request_id=request_id,
    )
    with database:
        database.execute("DELETE FROM queue WHERE request_id = ?", (request_id,))
