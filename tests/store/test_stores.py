import uuid

import pytest

from cardtable.store.memory import MemoryStore
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import StoreContract


class TestMemory(StoreContract):
    @pytest.fixture
    def unopened(self):
        return MemoryStore()


class TestStandaloneRedis(StoreContract):
    @pytest.fixture
    def unopened(self, shared_redis):
        return RedisStore(parse_url(shared_redis.url), prefix=uuid.uuid4().hex)
