"""Tables in and out of the store, with a cache and optimistic concurrency."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias, TypeVar, TypeVarTuple

from cardtable.engine.errors import Refusal
from cardtable.runtime.workload import SLICE, Workload
from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.store.base import SHARDS, Store, shard_of
from cardtable.store.due import OUTAGE_MS, Claim
from cardtable.store.games import Outcome
from cardtable.tables.model import errors
from cardtable.tables.model.clock import Outages
from cardtable.tables.model.table import Table
from cardtable.tables.model.tokens import is_game_id
from cardtable.tables.model.views import read_entries
from cardtable.tables.persistence import codec
from cardtable.tables.persistence.final_seating import FinalSeating
from cardtable.tables.persistence.index_update import index_update_for
from cardtable.tables.persistence.transaction import Transaction

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
# Its result, if any, is told True once the commit is stored, or False if its fate is unknown.
CommitListener: TypeAlias = Callable[[Transaction], Callable[[bool], None] | None]

# Each lost race is someone else's progress, so only a flood on one game gets this far.
_MAX_ATTEMPTS = 64
# Reading a version is a tenth of the work of making one.
_LOG_PAGE = 10 * SLICE


class Conflict(Exception):
    """The table is not the stored one. Load it and decide again."""


class History(NamedTuple):
    """A table and part of its log, from one instant."""

    table: Table
    entries: list[LogEntry]


class Repository:
    def __init__(self, store: Store, cache_size: int, workload: Workload) -> None:
        self.store = store
        self.workload = workload
        # Told a game's id and when it is due, after a commit that sets that.
        self.on_due: Callable[[str, int], None] = lambda game_id, due_at: None
        self.before_commit: CommitListener = lambda transaction: None
        self._cache: OrderedDict[str, Table] = OrderedDict()
        self._cache_size = cache_size
        self._final_seating = FinalSeating(store, workload)
        self._outages = [Outages() for _ in range(SHARDS)]
        self._commits = self._conflicts = 0

    def take_counts(self) -> tuple[int, int]:
        """The commits and the conflicts since this was last asked."""
        counts = (self._commits, self._conflicts)
        self._commits = self._conflicts = 0
        return counts

    async def load(self, game_id: str) -> Table:
        data = await self.store.games.load(game_id) if is_game_id(game_id) else None
        return self._decode(game_id, data)

    async def read(self, game_id: str, first_version: int, count: int) -> History:
        page = None
        if is_game_id(game_id):
            page = await self.store.games.read(game_id, first_version - 1, count)
        table = self._decode(game_id, page.snapshot if page else None)
        entries = read_entries(page.entries if page else (), first_version)
        if len(entries) != max(0, min(count, table.version - first_version + 1)):
            raise errors.game_unreadable()
        return History(table, entries)

    async def read_in_pages(
        self, game_id: str, first_version: int, count: int, take: Callable[[list[LogEntry]], None]
    ) -> None:
        """Hands over a run of the log, however long, a page at a time."""
        end = first_version + count
        async with self.workload.bulk_if(count > SLICE):
            for start in range(first_version, end, _LOG_PAGE):
                if start > first_version:
                    await self.workload.turn()
                take((await self.read(game_id, start, min(_LOG_PAGE, end - start))).entries)

    async def update(
        self,
        game_id: str,
        attempt: Callable[[Table, *Arguments], Awaitable[T]],
        *arguments: *Arguments,
    ) -> T:
        """Calls `attempt(table, *arguments)`, first with the cached table, which may be stale.

        An attempt must therefore end in `commit` or `confirm`, and a refusal stands only once the
        stored table has given it too.
        """
        cached = self._cache.get(game_id)
        if cached is not None:
            try:
                return await attempt(cached, *arguments)
            except (Conflict, Refusal):
                pass
        return await self.update_stored(game_id, attempt, *arguments)

    async def update_stored(
        self,
        game_id: str,
        attempt: Callable[[Table, *Arguments], Awaitable[T]],
        *arguments: *Arguments,
    ) -> T:
        """Loads the table and calls `attempt`, again after each `Conflict`."""
        for _ in range(_MAX_ATTEMPTS):
            try:
                return await attempt(await self.load(game_id), *arguments)
            except Conflict:
                continue
        raise Refusal("OVERLOADED", "Too many calls are changing this game at once. Try again.")

    async def confirm(self, table: Table) -> Table:
        """The current table, once this version is known to be as durable as a commit."""
        game_id = table.config.game_id
        current, entries = await self.read(game_id, table.version, 1)
        if not entries or entries[0].etag != table.etag:
            raise Conflict
        await self.store.games.confirm(game_id)
        return current

    def outages_of(self, game_id: str) -> Outages:
        return self._outages[shard_of(game_id)]

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        """Polls a shard for due games, which is also how its outages are learnt."""
        claim = await self.store.due.claim(shard, lease_ms, limit)
        self._outages[shard].learn(claim.outages, claim.now)
        return claim

    async def begin(self, table: Table, max_age_ms: int = OUTAGE_MS // 2) -> Transaction:
        """A transaction that charges the seat to move for no outage, however recently it ended."""
        if table.timed_seat is not None and self.store.now() - table.outages.heard_at > max_age_ms:
            await self.claim(shard_of(table.config.game_id), 0, 0)
        return Transaction(table, self.store)

    async def commit(self, transaction: Transaction) -> None:
        commit = transaction.to_commit()
        if transaction.table.config.owner:
            commit.index_update = await index_update_for(transaction, self._final_seating)
        settle = self.before_commit(transaction)
        commit.needs_echo = settle is None
        try:
            outcome = await self.store.games.commit(commit)
        except BaseException:
            if settle:
                settle(False)
            raise
        if outcome is Outcome.CONFLICT:
            self._conflicts += 1
            raise Conflict
        self._commits += 1
        self._keep(commit.game_id, transaction.table)
        if settle:
            settle(True)
        if commit.due_at:
            self.on_due(commit.game_id, commit.due_at)

    def _decode(self, game_id: str, data: bytes | None) -> Table:
        cached = self._cache.pop(game_id, None)
        if data is None:
            raise errors.game_not_found()
        table = codec.decode(data, cached)
        if table.config.game_id != game_id:
            raise errors.game_unreadable()
        self._keep(game_id, table)
        return table

    def _keep(self, game_id: str, table: Table) -> None:
        cache, table.outages = self._cache, self._outages[shard_of(game_id)]
        cache[game_id] = table
        cache.move_to_end(game_id)
        if len(cache) > self._cache_size:
            cache.popitem(last=False)
