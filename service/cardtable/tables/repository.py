"""Tables in and out of the store, through a cache that is only ever a guess."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.store.base import Outcome, Store
from cardtable.tables import refusals, snapshot
from cardtable.tables.draft import Draft
from cardtable.tables.table import Table
from cardtable.tables.tokens import is_game_id
from cardtable.tables.views import read_entries

T = TypeVar("T")

# Each lost race is someone else's progress, so only a flood on one game gets this far.
_MOST_ATTEMPTS = 64


class Outdated(Exception):
    """The table is not known to be the stored one. Load it and decide again."""


class History(NamedTuple):
    """A table and part of its log, from one instant."""

    table: Table
    entries: list[LogEntry]


class Repository:
    def __init__(self, store: Store, cache_size: int) -> None:
        self.store = store
        # Told a game's id and when it is due, after a commit that sets that.
        self.on_due: Callable[[str, int], None] = lambda game_id, due_at: None
        self._cache: OrderedDict[str, Table] = OrderedDict()
        self._cache_size = cache_size
        self._commits = self._conflicts = 0

    def take_counts(self) -> tuple[int, int]:
        """The commits and the conflicts since this was last asked."""
        counts = (self._commits, self._conflicts)
        self._commits = self._conflicts = 0
        return counts

    async def load(self, game_id: str) -> Table:
        data = await self.store.load(game_id) if is_game_id(game_id) else None
        return self._decode(game_id, data)

    async def read(self, game_id: str, first_version: int, count: int) -> History:
        page = None
        if is_game_id(game_id):
            page = await self.store.read(game_id, first_version - 1, count)
        table = self._decode(game_id, page.snapshot if page else None)
        entries = read_entries(page.entries if page else (), first_version)
        if len(entries) != max(0, min(count, table.version - first_version + 1)):
            raise refusals.game_unreadable()
        return History(table, entries)

    async def change(
        self, game_id: str, attempt: Callable[[Table, bool], Awaitable[T]], may_guess: bool = True
    ) -> T:
        """Calls `attempt(table, is_guess)` until its table was the stored one.

        A commit checks its own guess. An attempt that would succeed without one must raise
        `Outdated` for a guess.
        """
        guess = self._cache.get(game_id) if may_guess else None
        if guess is not None:
            try:
                return await attempt(guess, True)
            except (Outdated, Refusal):
                pass
        for _ in range(_MOST_ATTEMPTS):
            try:
                return await attempt(await self.load(game_id), False)
            except Outdated:
                continue
        raise Refusal("OVERLOADED", "Too many calls are changing this game at once. Try again.")

    async def commit(self, draft: Draft) -> None:
        commit = draft.to_commit()
        if await self.store.commit(commit) is Outcome.CONFLICT:
            self._conflicts += 1
            raise Outdated
        self._commits += 1
        self._keep(commit.game_id, draft.table)
        if commit.due_at:
            self.on_due(commit.game_id, commit.due_at)

    def _decode(self, game_id: str, data: bytes | None) -> Table:
        guess = self._cache.pop(game_id, None)
        if data is None:
            raise refusals.game_not_found()
        table = snapshot.decode(data, guess)
        if table.setup.game_id != game_id:
            raise refusals.game_unreadable()
        self._keep(game_id, table)
        return table

    def _keep(self, game_id: str, table: Table) -> None:
        cache = self._cache
        cache[game_id] = table
        cache.move_to_end(game_id)
        if len(cache) > self._cache_size:
            cache.popitem(last=False)
