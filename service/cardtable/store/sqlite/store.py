"""The store that needs no set-up."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from cardtable.runtime.supervisor import supervise
from cardtable.store.backends import DEFAULT_RETENTION, Retention
from cardtable.store.base import Listener, StoreDamaged, StoreUnavailable
from cardtable.store.leases import LocalLeaseStore
from cardtable.store.sqlite import file, transfer
from cardtable.store.sqlite.backends import SqliteBackendStore
from cardtable.store.sqlite.database import Database, now
from cardtable.store.sqlite.due import SqliteDueStore
from cardtable.store.sqlite.games import SqliteGameStore
from cardtable.store.transfer import Extra, SavedGame

_UPKEEP_SECONDS = 2.0


class SqliteStore:
    def __init__(
        self,
        path: str = file.IN_MEMORY,
        max_bytes: int = 1 << 60,
        retention: Retention = DEFAULT_RETENTION,
    ) -> None:
        self._path = path
        self._max_bytes = max_bytes
        # The size that the file can reach: `max_bytes`, or less if the disk would fill first.
        self._capacity = max_bytes
        self._topics: set[str] = set()
        self._database = Database(path, max_bytes)
        self.backends = SqliteBackendStore(self._database, retention, self._announce)
        self.games = SqliteGameStore(self._database, self.backends, self._announce)
        self.due = SqliteDueStore(self._database)
        self.leases = LocalLeaseStore(now)

    @property
    def reached(self) -> bool:
        return self._database.is_open

    @property
    def healthy(self) -> bool:
        return self._database.healthy

    @property
    def fullness(self) -> float:
        return min(self._database.size / self._capacity, 1)

    async def open(self, listener: Listener) -> None:
        self._listener = listener
        await self._database.open()
        await self.due.load_heartbeat()
        await self._measure_disk()
        self._upkeep = supervise("data file upkeep", self._keep_up)

    async def close(self) -> None:
        self._upkeep.cancel()
        await self._database.close()

    def now(self) -> int:
        return now()

    def subscribe(self, topic: str) -> None:
        self._topics.add(topic)
        self._announce(topic, None)

    def unsubscribe(self, topic: str) -> None:
        self._topics.discard(topic)

    def export(self) -> AsyncGenerator[SavedGame | Extra, None]:
        return transfer.export(self._database)

    async def restore(self, item: Extra) -> None:
        await self._database.write(transfer.restore, item)

    async def is_served(self) -> bool:
        """The file's lock keeps servers out."""
        return False

    def _announce(self, topic: str, etag: str | None) -> None:
        if topic in self._topics:
            self._listener(topic, etag)

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            await self._measure_disk()
            with suppress(StoreUnavailable, StoreDamaged):
                # The write-ahead log has old copies of deleted games, and takes up their space.
                await self._database.select("PRAGMA wal_checkpoint(TRUNCATE)")
            with suppress(StoreUnavailable, StoreDamaged):
                while await self.games.purge_expired():
                    pass

    async def _measure_disk(self) -> None:
        if self._path != file.IN_MEMORY:
            free = await asyncio.to_thread(file.free_space, self._path)
            self._capacity = min(self._max_bytes, self._database.size + free)
