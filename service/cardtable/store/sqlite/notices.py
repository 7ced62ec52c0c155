"""Backends' notices, as SQL. Each function runs in the database's thread."""

import time
import zlib
from collections.abc import Iterable
from contextlib import closing
from sqlite3 import Connection

from cardtable.store.backends import (
    NOTICE_HEADER,
    NOTICE_READ_BYTES,
    NoticePage,
    Position,
    PositionLost,
    Start,
    StoredNotice,
)

_MAX_TRIMMED = 500
_LOG = "notices WHERE backend = ? AND shard = ?"
_INSERT = "INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)"


def append(
    sql: Connection, backend: str, shard: int, notices: Iterable[bytes], max_bytes: int
) -> None:
    """Then drops the oldest beyond `max_bytes`, though never the newest."""
    log = (backend, shard)
    query = f"SELECT sequence, total_bytes, checksum FROM {_LOG} ORDER BY sequence DESC LIMIT 1"
    if not (last := sql.execute(query, log).fetchone()):
        sql.execute(_INSERT, (*log, 0, 0, 0, 0, None))
    sequence, total, checksum = last or (0, 0, 0)
    for notice in notices:
        sequence, total = sequence + 1, total + NOTICE_HEADER.size + len(notice)
        checksum = zlib.crc32(notice, checksum)
        sql.execute(_INSERT, (*log, sequence, total, time.time_ns() // 1000, checksum, notice))
    if total > max_bytes:
        query = f"SELECT sequence FROM {_LOG} AND total_bytes >= ? ORDER BY sequence LIMIT 1"
        (last_dropped,) = sql.execute(query, (*log, total - max_bytes)).fetchone()
        _drop_through(sql, backend, shard, min(last_dropped, sequence - 1))


def read(sql: Connection, backend: str, shard: int, start: Start, count: int) -> NoticePage:
    first = start.sequence if isinstance(start, Position) else 0
    if first >= 2**63:
        raise PositionLost
    order = "DESC LIMIT 1" if start == "newest" else ""
    query = (
        f"SELECT sequence, checksum, microseconds, data FROM {_LOG} "
        f"AND sequence >= ? ORDER BY sequence {order}"
    )
    with closing(sql.execute(query, (backend, shard, first))) as rows:
        found = Position(*next(rows, (0, 0))[:2])
        if isinstance(start, Position) and found != start:
            raise PositionLost
        notices: list[StoredNotice] = []
        size = 0
        for sequence, checksum, microseconds, data in rows:
            if len(notices) == count or size >= NOTICE_READ_BYTES:
                return NoticePage(found, notices, True)
            notices.append(StoredNotice(Position(sequence, checksum), microseconds, data))
            size += len(data)
    return NoticePage(found, notices, False)


def trim(sql: Connection, shard: int, before_ms: int) -> bool:
    """Drops some of the notices from before a time, and says whether there were any."""
    overdue = sql.execute(
        "SELECT backend, max(sequence) FROM ("
        "  SELECT backend, sequence FROM notices"
        "  WHERE shard = ? AND microseconds < ? AND data IS NOT NULL ORDER BY microseconds LIMIT ?"
        ") GROUP BY backend",
        (shard, before_ms * 1000, _MAX_TRIMMED),
    ).fetchall()
    for backend, sequence in overdue:
        _drop_through(sql, backend, shard, sequence)
    return bool(overdue)


def _drop_through(sql: Connection, backend: str, shard: int, sequence: int) -> None:
    """Keeps the last one's header, so that a cursor which stands there stays good."""
    place = (backend, shard, sequence)
    sql.execute(f"DELETE FROM {_LOG} AND sequence < ?", place)
    sql.execute(
        "UPDATE notices SET data = NULL WHERE backend = ? AND shard = ? AND sequence = ?", place
    )
