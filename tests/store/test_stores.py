import os
import tracemalloc
import uuid
from dataclasses import replace

import pytest

from cardtable.store.base import StoreUnavailable
from cardtable.store.games import IdempotencyRecord
from cardtable.store.memory import MemoryStore
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, StoreContract, creation


class TestMemory(StoreContract):
    @pytest.fixture
    def unopened(self):
        return MemoryStore()

    async def test_it_refuses_new_games_while_there_is_still_room_to_finish_old_ones(self):
        store = MemoryStore(capacity=100_000)
        first, second = (creation(store, entries=[bytes(45_000)]) for _ in range(2))
        await store.games.commit(first)
        with pytest.raises(StoreUnavailable, match="full"):
            await store.games.commit(second)
        move = replace(first, expected_etag=first.etag, etag="next", log_length=1)
        assert await store.games.commit(move) is COMMITTED
        with pytest.raises(StoreUnavailable, match="full"):
            await store.games.commit(replace(move, expected_etag="next", etag="last", log_length=2))
        await store.games.delete(first.game_id, IdempotencyRecord("deleted", b""))
        assert await store.games.commit(second) is COMMITTED

    @pytest.mark.parametrize(("versions", "parts"), [(1, 0), (900, 16), (1, 200)])
    async def test_it_holds_about_as_much_as_its_capacity_says(self, versions, parts):
        def fresh_game():
            return replace(
                creation(store, entries=[os.urandom(60) for _ in range(versions)]),
                snapshot=os.urandom(700),
                parts={f"sheet:{row}": os.urandom(52) for row in range(parts)},
                idempotency=IdempotencyRecord(f"created:{uuid.uuid4().hex}", os.urandom(90)),
            )

        store = MemoryStore(capacity=2_000_000)
        tracemalloc.start()
        try:
            with pytest.raises(StoreUnavailable, match="full"):
                for _ in range(10_000):
                    await store.games.commit(fresh_game())
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert 1_300_000 < held < 2_000_000


class TestStandaloneRedis(StoreContract):
    @pytest.fixture
    def unopened(self, shared_redis):
        return RedisStore(parse_url(shared_redis.url), prefix=uuid.uuid4().hex)
