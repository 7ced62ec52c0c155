"""Backends' data when Redis is full, damaged, behind its primary, or has failed over."""

import uuid
from contextlib import asynccontextmanager

import pytest

from cardtable.store.backends import IndexRemoval, IndexUpdate, PositionLost
from cardtable.store.base import StoreDamaged, StoreUnavailable
from cardtable.store.games import IdempotencyRecord
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.backends.support import ids, key_of
from tests.store.backend_contract import index_of, listed, notices_in
from tests.store.commits import following
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.topologies import QUICK_SYNC, replicas_in_step
from tests.support.wire import Rest, refusal


@asynccontextmanager
async def opened(redis, prefix, wait_replicas=0):
    store = RedisStore(parse_url(redis.url), prefix, wait_replicas)
    await store.open(print)
    try:
        yield store
    finally:
        await store.close()


def dump(redis, prefix):
    return {key: redis.dump(key) for key in redis.keys(f"{prefix}:*")}


def restore(redis, prefix, saved):
    redis.delete(*redis.keys(f"{prefix}:*"))
    for key, value in saved.items():
        redis.restore(key, 0, value)


@pytest.mark.parametrize(
    "kind", ["live", "index", "notices", "prefixes", "entries", "listed", "oldest-notices"]
)
async def test_a_key_of_the_wrong_type_stops_a_change_before_its_first_write(shared_redis, kind):
    prefix, redis = uuid.uuid4().hex, shared_redis.client()
    async with opened(shared_redis, prefix) as store:
        first = listed(store, b"n1")
        await store.games.commit(first)
        (key,) = redis.keys(f"{prefix}:*:{kind}")
        redis.set(key, "damage")
        before, listing = dump(redis, prefix), IndexUpdate("a", b"v2", ["y"], [b"n2"])
        with pytest.raises(StoreDamaged):
            await store.games.commit(
                following(first, "e2", expire_at=first.expire_at, index_update=listing)
            )
        if kind in ("live", "prefixes", "listed"):
            move = following(
                first, "e2", expire_at=first.expire_at, index_update=IndexUpdate("a", b"v2")
            )
            with pytest.raises(StoreDamaged):
                await store.games.commit(move)
        with pytest.raises(StoreDamaged):
            await store.games.delete(
                first.game_id, IdempotencyRecord("gone", b""), IndexRemoval("a", b"deleted")
            )
        assert dump(redis, prefix) == before


async def test_a_position_is_lost_with_the_history_that_led_to_it(shared_redis):
    prefix, redis = uuid.uuid4().hex, shared_redis.client()
    async with opened(shared_redis, prefix) as store:
        await store.games.commit(listed(store, b"kept"))
        replicated, retried = dump(redis, prefix), listed(store, b"retried")
        await store.games.commit(listed(store, b"lost"))
        await store.games.commit(retried)
        kept, *unreplicated = (await store.backends.read_notices("a", 5, "oldest", 9)).notices

        restore(redis, prefix, replicated)
        # The new primary first lacks those places, and then has the very same notice at the last.
        for commits in ([], [listed(store, b"other"), retried]):
            for commit in commits:
                await store.games.commit(commit)
            for notice in unreplicated:
                with pytest.raises(PositionLost):
                    await notices_in(store, start=notice.position)
        assert await notices_in(store, start=kept.position) == [b"other", b"retried"]


async def test_only_replicated_notices_are_served():
    with (
        RedisProcess(QUICK_SYNC) as primary,
        RedisProcess(f"replicaof 127.0.0.1 {primary.port}") as copy,
    ):
        wait_until(lambda: replicas_in_step(primary) == 1, "the replica")
        async with opened(primary, "p") as hasty, opened(primary, "p", 1) as careful:
            copy.freeze()
            await hasty.games.commit(listed(hasty, b"n1"))
            assert (await notices_in(hasty), await index_of(careful)) == ([b"n1"], ["x"])
            with pytest.raises(StoreUnavailable):
                await notices_in(careful)
            copy.thaw()
            wait_until(lambda: copy.client().keys("*:notices"), "the replica to catch up")
            assert await notices_in(careful) == [b"n1"]


@pytest.mark.slow
def test_a_full_redis_still_lists_deletes_sweeps_and_tells(backend_on):
    with (
        RedisProcess("maxmemory-policy noeviction") as redis,
        ServerProcess(redis_url=redis.url, backend_keys=f"a={key_of('a')}") as server,
    ):
        club = backend_on(server, Rest, "a")
        kept, deleted, expiring = club.new_game(), club.new_game(), club.new_game(ttl="1s")
        redis.client().config_set("maxmemory", 1)
        assert refusal(kept.call, "EndGame").reason == "STORE_UNAVAILABLE"
        deleted.call("DeleteGame")
        notices = club.news_until("expired") + club.news()
        assert ids(each for each in notices if "deleted" in each) == [deleted.id]
        assert ids(each for each in notices if "expired" in each) == [expiring.id]
        assert ids(club.games(status="GAME_STATUS_PLAYING")) == [kept.id]


@pytest.mark.slow
def test_a_long_poll_finds_a_notice_whose_announcement_is_lost(backend_on):
    with (
        RedisProcess("user default on nopass ~* resetchannels +@all") as redis,
        ServerProcess(redis_url=redis.url, backend_keys=f"a={key_of('a')}") as server,
    ):
        club = backend_on(server, Rest, "a")
        game = club.new_game(clock={"turn": "1s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"})
        notices = club.news_until("over")
        assert notices[-1]["over"]["result"] == game.view()["result"]


@pytest.mark.slow
def test_a_long_poll_reads_only_the_shards_with_news_but_misses_no_loss(backend_on):
    with (
        RedisProcess() as redis,
        ServerProcess(redis_url=redis.url, backend_keys=f"a={key_of('a')}") as server,
    ):
        club, client = backend_on(server, Rest, "a"), redis.client()

        def shards_read_for_one_notice():
            club.new_game()
            client.config_resetstat()
            assert len(club.news(wait="60s")) == 1
            return client.info("commandstats")["cmdstat_lrange"]["calls"]

        assert shards_read_for_one_notice() >= 64
        # A recheck, which reads them all, may come between.
        assert min(shards_read_for_one_notice() for _ in range(5)) == 1
        client.flushall()
        assert refusal(club.news, wait="0.01s").reason == "NOTICES_LOST"
