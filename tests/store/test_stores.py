"""The one suite of store tests, on each store. test_topologies.py runs it on more Redis set-ups."""

import uuid

import pytest

from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from cardtable.store.sqlite.store import SqliteStore
from tests.store.contract import StoreContract


class TestDataFile(StoreContract):
    @pytest.fixture
    def unopened(self, tmp_path):
        return SqliteStore(str(tmp_path / "games.db"))


class TestStandaloneRedis(StoreContract):
    @pytest.fixture
    def unopened(self, shared_redis):
        return RedisStore(parse_url(shared_redis.url), prefix=uuid.uuid4().hex)

    async def test_a_webhook_has_one_holder_at_a_time(self, store):
        lease = store.backends.lease_webhook
        await lease("a", "first", 60_000, "cursor")
        assert await lease("a", "second", 60_000, "other") is None
        assert await lease("a", "first", 60_000) == "cursor"
