"""The use cases in this process, with a clock and outages that the test sets."""

import asyncio
from contextlib import asynccontextmanager

from cardtable.api.methods import METHODS
from cardtable.server.replica import _limits
from cardtable.server.settings import Settings
from cardtable.store.due import Claim
from cardtable.store.sqlite.store import SqliteStore
from cardtable.tables.model.caller import Caller
from cardtable.tables.service import Tables
from tests.store.stores import opened


class StagedStore:
    def __init__(self, store):
        self._store, self.due = store, self
        self.time, self.outages = store.now(), []

    def __getattr__(self, name):
        return getattr(self._store, name)

    def now(self):
        return self.time

    async def claim(self, shard, lease_ms, limit):
        return Claim([], self.time, self.time, self.outages, 0)

    async def call_roll(self, called_at):
        return 0


@asynccontextmanager
async def staged_tables():
    """Nothing that falls due is done until the test calls `due_turns.take_turn`."""
    async with opened(SqliteStore()) as real:
        store = StagedStore(real)
        # With no cache, every call reads what the last one stored.
        tables = Tables(store, _limits(Settings(cache_games=0)), lambda seconds: None)
        roll_calls = asyncio.create_task(tables.roll_call.call_forever())
        yield tables, store
        roll_calls.cancel()


async def call(tables, name, token=None, **fields):
    method = METHODS[name]
    response = method.response_type()
    await tables.handlers[name](method.request_type(**fields), Caller(token), response)
    return response
