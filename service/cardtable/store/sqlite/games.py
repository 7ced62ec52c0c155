"""Games, in the data file."""

from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection

from cardtable.store.backends import IndexRemoval
from cardtable.store.base import Listener, shard_of
from cardtable.store.due import NOT_DUE
from cardtable.store.games import Commit, IdempotencyRecord, Outcome, Page
from cardtable.store.sqlite.backends import SqliteBackendStore, count_live
from cardtable.store.sqlite.database import Database, now

# Takes an id and the time.
_GAME = "games WHERE id = ? AND expire_at > ?"
_IDEMPOTENCY_VALUE = "SELECT value FROM idempotency WHERE shard = ? AND key = ? AND expire_at > ?"
_GAMES_PER_PURGE, _RECORDS_PER_PURGE = 16, 256


class SqliteGameStore:
    def __init__(
        self, database: Database, backends: SqliteBackendStore, announce: Listener
    ) -> None:
        self._database = database
        self._backends = backends
        self._announce = announce

    async def commit(self, commit: Commit) -> Outcome:
        announce = partial(self._announce_commit, commit)
        return await self._database.write(self._commit, commit, on_stored=announce)

    async def confirm(self, game_id: str) -> None:
        """Nothing is read before it is synced."""

    async def load(self, game_id: str) -> bytes | None:
        rows = await self._database.select(f"SELECT snapshot FROM {_GAME}", game_id, now())
        return rows[0][0] if rows else None

    async def etag(self, game_id: str) -> str | None:
        rows = await self._database.select(f"SELECT etag FROM {_GAME}", game_id, now())
        return rows[0][0] if rows else None

    async def read(self, game_id: str, start: int, count: int) -> Page | None:
        selection = "AND position >= ? ORDER BY position LIMIT ?"
        return await self._database.read(_read_page, game_id, selection, (start, count))

    async def read_latest(self, game_id: str) -> Page | None:
        return await self._database.read(_read_page, game_id, "ORDER BY position DESC LIMIT 1", ())

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]:
        return await self._database.read(_read_parts, game_id, names)

    async def delete(
        self, game_id: str, record: IdempotencyRecord, removal: IndexRemoval | None = None
    ) -> None:
        def announce(_: None) -> None:
            self._announce(game_id, None)
            if removal:
                self._backends.announce_notices(removal.backend, game_id)

        await self._database.write(
            self._delete, game_id, record, removal, past_cap=True, on_stored=announce
        )

    async def idempotency_value(self, shard: int, key: str) -> bytes | None:
        rows = await self._database.select(_IDEMPOTENCY_VALUE, shard, key, now())
        return rows[0][0] if rows else None

    async def count_live(self) -> int:
        return await self._database.read(count_live, "")

    async def purge_expired(self) -> bool:
        """Removes a few expired games and records, and says whether there were any.

        Backends' games are left to `unlist_expired`, which adds their last notice.
        """
        return await self._database.write(_purge_expired, past_cap=True)

    def _commit(self, sql: Connection, commit: Commit) -> Outcome:
        number = _update(sql, commit) if commit.expected_etag else _create(sql, commit)
        if number is None:
            return Outcome.COMMITTED if _is_logged(sql, commit) else Outcome.CONFLICT
        entries = enumerate(commit.entries, commit.log_length)
        sql.executemany("INSERT INTO log VALUES (?, ?, ?)", [(number, *each) for each in entries])
        if commit.parts:
            rows = [(number, *part) for part in commit.parts.items()]
            sql.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", rows)
        if commit.index_update:
            self._backends.apply(sql, number, shard_of(commit.game_id), commit.index_update)
        return Outcome.COMMITTED

    def _announce_commit(self, commit: Commit, outcome: Outcome) -> None:
        if outcome is Outcome.COMMITTED:
            self._announce(commit.game_id, commit.etag)
            if commit.index_update and commit.index_update.notices:
                self._backends.announce_notices(commit.index_update.backend, commit.game_id)

    def _delete(
        self, sql: Connection, game_id: str, record: IdempotencyRecord, removal: IndexRemoval | None
    ) -> None:
        if removal:
            self._backends.add_last_notice(sql, game_id, removal)
        sql.execute("DELETE FROM games WHERE id = ?", (game_id,))
        keep_record(sql, shard_of(game_id), record)


def keep_record(sql: Connection, shard: int, record: IdempotencyRecord) -> None:
    row = (shard, record.key, record.value, now() + record.lifetime_ms)
    sql.execute("INSERT OR REPLACE INTO idempotency VALUES (?, ?, ?, ?)", row)


def _create(sql: Connection, commit: Commit) -> int | None:
    """The new game's row number, or None if the game or its idempotency record exists."""
    shard, record, update = shard_of(commit.game_id), commit.idempotency, commit.index_update
    if record and sql.execute(_IDEMPOTENCY_VALUE, (shard, record.key, now())).fetchone():
        return None
    inserted = sql.execute(
        "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
        (
            commit.game_id,
            shard,
            commit.etag,
            commit.expire_at,
            commit.live,
            commit.due_at or NOT_DUE,
            update.backend if update else "",
            update.last_notice_prefix if update else b"",
            commit.snapshot,
        ),
    )
    if not inserted.rowcount:
        return None
    if record:
        keep_record(sql, shard, record)
    return inserted.lastrowid


def _update(sql: Connection, commit: Commit) -> int | None:
    """The game's row number, or None if it is gone or has another etag."""
    query = f"SELECT number FROM {_GAME} AND etag = ?"
    if not (row := sql.execute(query, (commit.game_id, now(), commit.expected_etag)).fetchone()):
        return None
    # Naming a column rewrites its indexes even if its value stays, so only changes are named.
    changes: dict[str, object] = {"etag": commit.etag, "snapshot": commit.snapshot}
    if commit.expire_at is not None:
        changes.update(expire_at=commit.expire_at, live=commit.live)
    if commit.due_at is not None:
        changes["due_at"] = commit.due_at
    if commit.index_update:
        changes["last_notice_prefix"] = commit.index_update.last_notice_prefix
    statement = f"UPDATE games SET {' = ?, '.join(changes)} = ? WHERE number = ?"
    sql.execute(statement, (*changes.values(), *row))
    return int(row[0])


def _is_logged(sql: Connection, commit: Commit) -> bool:
    query = f"SELECT entry FROM log WHERE game = (SELECT number FROM {_GAME}) AND position = ?"
    row = sql.execute(query, (commit.game_id, now(), commit.log_length)).fetchone()
    return bool(row == (commit.entries[0],))


def _read_page(
    sql: Connection, game_id: str, selection: str, values: tuple[int, ...]
) -> Page | None:
    game = sql.execute(f"SELECT number, snapshot FROM {_GAME}", (game_id, now())).fetchone()
    if not game:
        return None
    rows = sql.execute(f"SELECT entry FROM log WHERE game = ? {selection}", (game[0], *values))
    return Page(game[1], [entry for (entry,) in rows])


def _read_parts(sql: Connection, game_id: str, names: Sequence[str]) -> list[bytes | None]:
    query = f"SELECT value FROM parts WHERE game = (SELECT number FROM {_GAME}) AND name = ?"
    time = now()
    return [next(sql.execute(query, (game_id, time, name)), [None])[0] for name in names]


def _purge_expired(sql: Connection) -> bool:
    games = sql.execute(
        "DELETE FROM games WHERE number IN "
        "(SELECT number FROM games WHERE expire_at <= ? AND backend = '' LIMIT ?)",
        (now(), _GAMES_PER_PURGE),
    )
    query = "SELECT shard, key FROM idempotency WHERE expire_at <= ? LIMIT ?"
    records = sql.execute(query, (now(), _RECORDS_PER_PURGE)).fetchall()
    sql.executemany("DELETE FROM idempotency WHERE shard = ? AND key = ?", records)
    return bool(games.rowcount or records)
