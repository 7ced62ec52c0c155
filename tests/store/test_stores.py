import uuid

import pytest

from cardtable.store.base import Memo, StoreUnavailable
from cardtable.store.memory import MemoryStore
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, StoreContract, creation


class TestMemory(StoreContract):
    @pytest.fixture
    def unopened(self):
        return MemoryStore()

    async def test_it_refuses_to_grow_past_its_capacity(self):
        store = MemoryStore(capacity=100)
        first, second = (creation(store, entries=[bytes(60)]) for _ in range(2))
        await store.commit(first)
        with pytest.raises(StoreUnavailable, match="full"):
            await store.commit(second)
        await store.delete(first.game_id, Memo("deleted", b""))
        assert await store.commit(second) is COMMITTED


class TestStandaloneRedis(StoreContract):
    @pytest.fixture
    def unopened(self, shared_redis):
        return RedisStore(parse_url(shared_redis.url), prefix=uuid.uuid4().hex)
