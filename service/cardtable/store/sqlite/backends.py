"""Backends' indexes and notices, in the data file."""

from sqlite3 import Connection

from cardtable.store.backends import (
    Expired,
    IndexRemoval,
    IndexUpdate,
    NoticePage,
    Retention,
    Start,
    notice_topic,
)
from cardtable.store.base import SHARDS, Listener, shard_of
from cardtable.store.sqlite import notices
from cardtable.store.sqlite.database import Database, now


def count_live(sql: Connection, backend: str) -> int:
    """The stored count includes games that have expired and are not yet removed."""
    query = (
        "SELECT count - (SELECT count(*) FROM games WHERE expire_at <= ? AND live AND backend = ?) "
        "FROM live_counts WHERE backend = ?"
    )
    return sum(count for (count,) in sql.execute(query, (now(), backend, backend)))


def keep_webhook_cursor(sql: Connection, backend: str, cursor: str) -> str:
    """Returns the stored cursor, which an empty one leaves as it is."""
    if cursor:
        sql.execute("INSERT OR REPLACE INTO webhook_cursors VALUES (?, ?)", (backend, cursor))
    query = "SELECT cursor FROM webhook_cursors WHERE backend = ?"
    return str(next(sql.execute(query, (backend,)), [""])[0])


class SqliteBackendStore:
    def __init__(self, database: Database, retention: Retention, announce: Listener) -> None:
        self._database = database
        self._retention_ms = retention.milliseconds
        self._max_shard_bytes = retention.max_bytes // SHARDS
        self._announce = announce

    def apply(self, sql: Connection, number: int, shard: int, update: IndexUpdate) -> None:
        """Part of a commit to the game that has this row number."""
        if update.index_entries:
            sql.execute("DELETE FROM index_entries WHERE game = ?", (number,))
            rows = [(update.backend, shard, entry, number) for entry in update.index_entries]
            sql.executemany("INSERT OR REPLACE INTO index_entries VALUES (?, ?, ?, ?)", rows)
        if update.notices:
            notices.append(sql, update.backend, shard, update.notices, self._max_shard_bytes)

    def add_last_notice(self, sql: Connection, game_id: str, removal: IndexRemoval) -> None:
        """Part of a game's removal, before its row is deleted."""
        query = "SELECT last_notice_prefix FROM games WHERE id = ?"
        if row := sql.execute(query, (game_id,)).fetchone():
            notice = row[0] + removal.last_notice_suffix
            notices.append(sql, removal.backend, shard_of(game_id), [notice], self._max_shard_bytes)

    def announce_notices(self, backend: str, game_id: str) -> None:
        self._announce(notice_topic(backend, shard_of(game_id)), None)

    async def count_live(self, backend: str) -> int:
        return await self._database.read(count_live, backend)

    async def read_index(
        self, backend: str, shard: int, after: str, before: str, count: int, reverse: bool = False
    ) -> list[str]:
        query = (
            "SELECT entry FROM index_entries WHERE backend = ? AND shard = ? "
            f"AND entry > ? AND entry < ? ORDER BY entry {'DESC' if reverse else ''} LIMIT ?"
        )
        rows = await self._database.select(query, backend, shard, after, before, count)
        return [entry for (entry,) in rows]

    async def read_notices(self, backend: str, shard: int, start: Start, count: int) -> NoticePage:
        return await self._database.read(notices.read, backend, shard, start, count)

    async def find_expired(self, shard: int, limit: int) -> list[Expired]:
        query = (
            "SELECT backend, id, expire_at FROM games "
            "WHERE expire_at <= ? AND shard = ? AND backend != '' LIMIT ?"
        )
        return [Expired(*row) for row in await self._database.select(query, now(), shard, limit)]

    async def unlist_expired(self, game_id: str, removal: IndexRemoval) -> bool:
        return await self._database.write(
            self._remove_expired,
            game_id,
            removal,
            past_cap=True,
            on_stored=lambda _: self.announce_notices(removal.backend, game_id),
        )

    async def trim_notices(self, shard: int) -> bool:
        before = now() - self._retention_ms
        return await self._database.write(notices.trim, shard, before, past_cap=True)

    async def lease_webhook(
        self, backend: str, holder: str, lease_ms: int, cursor: str = ""
    ) -> str | None:
        """The file's one process always has the lease."""
        return await self._database.write(keep_webhook_cursor, backend, cursor, past_cap=True)

    def _remove_expired(self, sql: Connection, game_id: str, removal: IndexRemoval) -> bool:
        query = "SELECT live FROM games WHERE id = ? AND expire_at <= ?"
        if not (row := sql.execute(query, (game_id, now())).fetchone()):
            return False
        if row[0]:
            self.add_last_notice(sql, game_id, removal)
        sql.execute("DELETE FROM games WHERE id = ?", (game_id,))
        return True
