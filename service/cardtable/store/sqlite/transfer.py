"""The data file's side of a copy between stores."""

from collections.abc import AsyncGenerator
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import Any

from cardtable.store.backends import NOTICE_HEADER, IndexUpdate
from cardtable.store.games import IdempotencyRecord
from cardtable.store.sqlite.backends import keep_webhook_cursor
from cardtable.store.sqlite.database import Database, now
from cardtable.store.sqlite.due import has_due_games, keep_heartbeat, read_heartbeat
from cardtable.store.sqlite.games import keep_record
from cardtable.store.transfer import (
    NOTICES_PER_ITEM,
    Extra,
    SavedGame,
    SavedHeartbeat,
    SavedNotices,
    SavedRecord,
    SavedWebhookCursor,
)


async def export(database: Database) -> AsyncGenerator[SavedGame | Extra, None]:
    query = "SELECT number FROM games WHERE expire_at > ? OR backend != ''"
    for (number,) in await database.select(query, now()):
        if game := await database.read(_read_game, number):
            yield game
    if await database.read(has_due_games):
        yield SavedHeartbeat(*await database.read(read_heartbeat))

    time = now()
    query = "SELECT shard, key, value, expire_at FROM idempotency WHERE expire_at > ?"
    for shard, key, value, expire_at in await database.select(query, time):
        yield SavedRecord(shard, IdempotencyRecord(key, value, expire_at - time))

    query = (
        "SELECT * FROM notices WHERE (backend, shard, sequence) > (?, ?, ?) "
        "ORDER BY backend, shard, sequence LIMIT ?"
    )
    last = ("", 0, 0)
    while rows := await database.select(query, *last, NOTICES_PER_ITEM):
        for (backend, shard), log in groupby(rows, itemgetter(0, 1)):
            entries = [NOTICE_HEADER.pack(*row[2:6]) + (row[6] or b"") for row in log]
            yield SavedNotices(backend, shard, entries)
        last = rows[-1][:3]

    for row in await database.select("SELECT backend, cursor FROM webhook_cursors"):
        yield SavedWebhookCursor(*row)


def restore(sql: Connection, item: Extra) -> None:
    match item:
        case SavedRecord(shard, record):
            keep_record(sql, shard, record)
        case SavedNotices(backend, shard, entries):
            for entry in entries:
                header, data = NOTICE_HEADER.unpack_from(entry), entry[NOTICE_HEADER.size :]
                row = (backend, shard, *header, data or None)
                sql.execute("INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        case SavedWebhookCursor(backend, cursor):
            keep_webhook_cursor(sql, backend, cursor)
        case SavedHeartbeat(polled_at, outages):
            keep_heartbeat(sql, polled_at, outages)


def _read_game(sql: Connection, number: int) -> SavedGame | None:
    """None if it has expired, and been removed, since the export began."""

    def column(query: str) -> list[Any]:
        return [value for (value,) in sql.execute(query, (number,))]

    row = sql.execute(
        "SELECT id, etag, snapshot, expire_at, live, due_at, backend, last_notice_prefix "
        "FROM games WHERE number = ?",
        (number,),
    ).fetchone()
    if not row:
        return None
    game_id, etag, snapshot, expire_at, live, due_at, backend, prefix = row
    log = column("SELECT entry FROM log WHERE game = ? ORDER BY position")
    parts = dict(sql.execute("SELECT name, value FROM parts WHERE game = ?", (number,)))
    entries = column("SELECT entry FROM index_entries WHERE game = ?")
    update = IndexUpdate(backend, prefix, entries) if backend else None
    return SavedGame(game_id, etag, snapshot, log, parts, expire_at, bool(live), due_at, update)
