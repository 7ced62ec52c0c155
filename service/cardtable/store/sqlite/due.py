"""Due work, in the data file."""

import json
import math
from collections.abc import Sequence
from sqlite3 import Connection

from cardtable.store.due import NOT_DUE, OUTAGE_MS, Claim, Outage, with_outage
from cardtable.store.sqlite.database import Database, now

# How often the time of the last poll is stored, while any game is due.
_HEARTBEAT_MS = 500


class SqliteDueStore:
    """One process polls every shard, so they share one heartbeat and one list of outages."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._polled_at = self._stored_at = 0
        self._outages: list[Outage] = []
        # The last refused write that is counted in `_outages`.
        self._counted_refusal = -math.inf

    async def load_heartbeat(self) -> None:
        self._polled_at, self._outages = await self._database.read(read_heartbeat)

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        time, outages, refusal = now(), self._outages, self._database.refused_at
        had_outage = time - self._polled_at > OUTAGE_MS or refusal != self._counted_refusal
        if had_outage:
            outages = with_outage(outages, self._polled_at, time)
        beats = had_outage or time - self._stored_at > _HEARTBEAT_MS

        def poll(sql: Connection) -> tuple[list[str], int]:
            # With no game due the disk is left to rest.
            if had_outage or (beats and has_due_games(sql)):
                keep_heartbeat(sql, time, outages)
            return _lease(sql, shard, time, time + lease_ms, limit)

        game_ids, next_due_at = await self._database.write(poll)
        self._polled_at, self._outages, self._counted_refusal = time, outages, refusal
        if beats:
            self._stored_at = time
        return Claim(game_ids, time, time + lease_ms, outages, next_due_at)

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        statement = "UPDATE games SET due_at = ? WHERE id = ? AND due_at = ?"
        row = (due_at, game_id, leased_until)
        await self._database.write(lambda sql: sql.execute(statement, row).rowcount)

    async def call_roll(self, called_at: int) -> int:
        return 0

    async def answer_roll(self, called_at: int) -> None:
        """There is no other replica to tell."""


def read_heartbeat(sql: Connection) -> tuple[int, list[Outage]]:
    polled_at, outages = sql.execute("SELECT polled_at, outages FROM heartbeat").fetchone()
    return polled_at, [Outage(*pair) for pair in json.loads(outages)]


def keep_heartbeat(sql: Connection, polled_at: int, outages: Sequence[Outage]) -> None:
    sql.execute("UPDATE heartbeat SET polled_at = ?, outages = ?", (polled_at, json.dumps(outages)))


def has_due_games(sql: Connection) -> bool:
    return bool(sql.execute("SELECT 1 FROM games WHERE due_at > 0 LIMIT 1").fetchone())


def _lease(sql: Connection, shard: int, time: int, until: int, limit: int) -> tuple[list[str], int]:
    """The games leased, and when the shard's next is due."""
    query = "SELECT id, due_at FROM games WHERE shard = ? AND due_at > 0 ORDER BY due_at LIMIT ?"
    earliest = dict(sql.execute(query, (shard, limit + 1)).fetchall())
    leased = [game_id for game_id, due_at in earliest.items() if due_at <= time][:limit]
    for game_id in leased:
        sql.execute("UPDATE games SET due_at = ? WHERE id = ?", (until, game_id))
        earliest[game_id] = until
    return leased, min(earliest.values(), default=NOT_DUE)
