"""The store on Sentinel, Cluster and Valkey, and through their failovers."""

import asyncio
import uuid

import pytest

from cardtable.store.base import StoreUnavailable
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, StoreContract, creation, following, until
from tests.store.stores import documented_acl, eventually, opened, refusal_of
from tests.support.lossy_proxy import LossyProxy
from tests.support.redis_process import RedisProcess
from tests.support.topologies import Cluster, OneName, ReplicatedCluster, Sentinel, ask, says

# Each class starts its Redis once, so xdist keeps a class on one worker.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("topologies")]


def store_at(redis_url, redis_wait_replicas="auto"):
    return RedisStore(parse_url(redis_url), uuid.uuid4().hex, redis_wait_replicas)


class TestSentinel(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def topology(cls):
        with Sentinel() as topology:
            yield topology

    @pytest.fixture
    def unopened(self, topology):
        return store_at(**topology.settings)

    async def test_a_commit_is_not_acknowledged_until_enough_replicas_have_it(self, topology):
        store = store_at(topology.settings["redis_url"], redis_wait_replicas=3)
        await store.open(print)
        commit = creation(store)
        # Nor is a repeat of it, or a call that only read it.
        for call in (
            store.games.commit(commit),
            store.games.commit(commit),
            store.games.confirm(commit.game_id),
        ):
            with pytest.raises(StoreUnavailable):
                await call
        await store.close()

    async def test_a_wrong_url_is_explained(self, topology):
        assert "redis+sentinel://" in await refusal_of(store_at(topology.sentinels[0].url))
        assert "'other'" in await refusal_of(
            store_at(topology.settings["redis_url"][:-4] + "other")
        )


class TestCluster(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def topology(cls):
        with Cluster() as topology:
            yield topology

    @pytest.fixture
    def unopened(self, topology):
        return store_at(**topology.settings)

    async def test_a_wrong_url_is_explained(self, topology):
        assert "redis+cluster://" in await refusal_of(store_at(topology.nodes[0].url))

    @pytest.mark.parametrize("may_ask", [True, False])
    async def test_a_game_that_has_moved_ahead_of_its_slot(self, topology, may_ask):
        rules = [*documented_acl().split()[1:], "+asking" if may_ask else "-asking"]
        assert all(ask(node, "ACL", "SETUSER", *rules) for node in topology.nodes)
        target = parse_url(topology.settings["redis_url"].replace("//", "//cardtable:PASSWORD@"))
        async with opened(RedisStore(target, f"cardtable:{uuid.uuid4().hex}")) as store:
            first = creation(store)
            second = following(first, "e2", expire_at=first.expire_at + 1000)
            await store.games.commit(first)
            with topology.moving(5):
                if may_ask:
                    assert await store.games.commit(second) is COMMITTED
                    assert await store.games.read(first.game_id, 0, 9) == (b"e2", [b"l1", b"e2"])
                else:
                    with pytest.raises(StoreUnavailable):
                        await store.games.commit(second)
            assert await eventually(store.games.commit, second) is COMMITTED


@pytest.mark.toolchain
class TestValkey(StoreContract):
    @pytest.fixture(scope="class")
    @classmethod
    def valkey(cls):
        with RedisProcess(program="valkey-server") as valkey:
            yield valkey

    @pytest.fixture
    def unopened(self, valkey):
        return store_at(valkey.url)


async def test_a_commit_whose_reply_is_lost_is_reported_as_committed(shared_redis):
    with LossyProxy(shared_redis.port) as proxy:
        store = store_at(f"redis://127.0.0.1:{proxy.port}")
        await store.open(print)
        commit, proxy.replies_to_drop = creation(store), 1
        assert await store.games.commit(commit) is COMMITTED
        assert proxy.replies_to_drop == 0
        assert await store.games.read(commit.game_id, 0, 9) == (b"s1", [b"l1"])
        await store.close()


async def test_a_failover_behind_one_name_is_followed():
    with OneName() as topology:
        async with opened(store_at(**topology.settings)) as store:
            first = creation(store)
            await store.games.commit(first)
            await asyncio.to_thread(topology.swap_roles)
            second = following(first, "e2")
            with pytest.raises(StoreUnavailable, match="read-only"):
                await store.games.commit(second)
            assert await store.games.load(first.game_id) == b"s1"
            topology.move_name()
            assert await eventually(store.games.commit, second) is COMMITTED


async def test_a_demoted_primary_is_left_even_if_it_takes_writes():
    with OneName() as topology:
        (old,) = topology.primaries()
        assert ask(old, "CONFIG", "SET", "replica-read-only", "no")
        async with opened(store_at(topology.settings["redis_url"], 0)) as store:
            await asyncio.to_thread(topology.swap_roles)
            topology.move_name()

            async def writes_reach_the_primary():
                await eventually(store.games.commit, creation(store))
                return ask(topology.primaries()[0], "DBSIZE")

            await until(writes_reach_the_primary)


async def test_a_cluster_primary_that_is_cut_off_from_its_peers_is_not_believed():
    with ReplicatedCluster() as topology:
        isolated, prefix = topology.owner_of(0), uuid.uuid4().hex
        target = parse_url(f"redis+cluster://127.0.0.1:{isolated.port}")
        async with opened(RedisStore(target, prefix)) as store:
            commit = creation(store, shard=0)
            await eventually(store.games.commit, commit)
            with topology.isolating(isolated):
                await asyncio.to_thread(topology.await_failover_from, isolated)
                assert says(isolated, "CLUSTER INFO", "cluster_state:fail")
                assert await eventually(store.games.load, commit.game_id) == b"s1"
                async with opened(RedisStore(target, prefix)) as newcomer:
                    assert await eventually(newcomer.games.load, commit.game_id) == b"s1"
