"""A Redis that would lose games is refused, and changes wait for a replica while there is one."""

import asyncio
import re
import uuid

import pytest
from structlog.testing import capture_logs

from cardtable.store.base import StoreUnavailable
from cardtable.store.redis import replication
from cardtable.store.redis.store import RedisStore
from cardtable.store.redis.target import parse_url
from tests.store.contract import COMMITTED, creation, until
from tests.store.stores import eventually, opened, refusal_of
from tests.support.ports import free_port, wait_until
from tests.support.redis_process import RedisProcess
from tests.support.topologies import QUICK_SYNC, OneName, Sentinel, ask, replicas_in_step, says

NO_FILE = "appendonly no"


def store_at(url, **options):
    return RedisStore(parse_url(url), uuid.uuid4().hex, **options)


async def commit(store):
    return await store.games.commit(creation(store))


async def refuses_commits(store):
    try:
        await commit(store)
    except StoreUnavailable as error:
        return "replicas" in str(error)


def replica_of(primary):
    return RedisProcess(NO_FILE, f"replicaof 127.0.0.1 {primary.port}")


@pytest.fixture
def little_patience(monkeypatch):
    monkeypatch.setattr(replication, "_DISCONNECTED_SECONDS", 1)
    monkeypatch.setattr(replication, "_SILENT_SECONDS", 1)


@pytest.mark.parametrize(
    "config",
    [[NO_FILE], ["maxmemory-policy volatile-lru"], [NO_FILE, "maxmemory-policy allkeys-lfu"]],
    ids=" and ".join,
)
async def test_a_redis_that_loses_games_is_refused_with_the_command_that_mends_it(config):
    with RedisProcess(*config, "user cards on >pw ~* &* +@all -config") as redis:
        url = redis.url.replace("//", "//cards:pw@")
        message = await refusal_of(store_at(url))
        assert "--redis-allow-data-loss" in message
        with capture_logs() as logs:
            async with opened(store_at(url, allow_data_loss=True)) as store:
                assert await commit(store) is COMMITTED
        assert logs[0]["event"] == "Redis may lose games"

        command = re.search(f"`redis-cli -h 127.0.0.1 -p {redis.port} (.*)`", message)[1]
        assert ask(redis, *command.split())
        async with opened(store_at(url)) as store:
            assert await commit(store) is COMMITTED


async def test_a_cluster_is_held_to_the_same():
    with RedisProcess(NO_FILE, "cluster-enabled yes", f"cluster-port {free_port()}") as node:
        assert ask(node, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        assert "append-only" in await refusal_of(store_at(node.url.replace(":", "+cluster:", 1)))


async def test_a_redis_without_wait_is_refused_only_if_changes_would_wait():
    with RedisProcess('rename-command WAIT ""') as redis:
        assert "--redis-wait-replicas 0" in await refusal_of(store_at(redis.url, wait_replicas=1))
        async with opened(store_at(redis.url)) as store:
            assert await commit(store) is COMMITTED


async def test_a_redis_that_syncs_late_is_warned_of(shared_redis):
    with capture_logs() as logs:
        async with opened(store_at(shared_redis.url)):
            assert "appendfsync always" in logs[0]["event"]


async def test_a_start_during_a_failover_waits_for_the_next_replica():
    with RedisProcess(NO_FILE, QUICK_SYNC) as old, RedisProcess(NO_FILE, QUICK_SYNC) as new:
        assert ask(new, "REPLICAOF", "127.0.0.1", old.port)
        wait_until(lambda: says(new, "INFO replication", "link_status:up"), "the replica")
        old.kill()
        assert ask(new, "REPLICAOF", "NO", "ONE")
        async with opened(store_at(new.url)) as store:
            assert not store.reached
            with replica_of(new):
                assert await eventually(commit, store) is COMMITTED


async def test_a_start_while_redis_loads_its_file_waits():
    slow = ("key-load-delay 100000", "loading-process-events-interval-bytes 1024")
    with RedisProcess(*slow, "rdbcompression no") as redis:
        redis.client().mset({f"key-{number}": "x" * 2000 for number in range(1000)})
        assert ask(redis, "BGREWRITEAOF")
        wait_until(lambda: says(redis, "INFO", "aof_rewrite_in_progress:0"), "the rewrite")
        redis.kill()
        redis.start()
        async with opened(store_at(redis.url)) as store:
            assert not store.reached
            assert says(redis, "INFO", "loading:1")
            assert ask(redis, "CONFIG", "SET", "key-load-delay", 0)
            assert await eventually(commit, store) is COMMITTED


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["kill", "freeze"])
async def test_changes_wait_for_a_replica_until_it_is_gone_and_once_it_is_back(
    little_patience, loss
):
    with RedisProcess(QUICK_SYNC) as primary, replica_of(primary) as first:
        wait_until(lambda: replicas_in_step(primary), "the replica")
        async with opened(store_at(primary.url)) as store:
            await eventually(commit, store)
            getattr(first, loss)()
            assert await refuses_commits(store)
            assert await eventually(commit, store) is COMMITTED

            with capture_logs() as logs, replica_of(primary) as second:

                async def has_noticed():
                    return any("wait for a Redis replica" in log["event"] for log in logs)

                await until(has_noticed)
                second.freeze()
                assert await refuses_commits(store)


@pytest.mark.slow
async def test_a_number_of_replicas_is_never_given_up(little_patience):
    with OneName() as topology:
        async with opened(store_at(topology.nodes[0].url, wait_replicas=1)) as store:
            topology.replica().kill()
            await asyncio.sleep(5)
            assert await refuses_commits(store)


@pytest.mark.slow
async def test_a_primary_goes_on_alone_only_with_the_sentinels_word(little_patience):
    """Cut off from both its replicas and its sentinels, it may be being replaced."""
    with Sentinel() as topology:
        async with opened(store_at(topology.settings["redis_url"])) as store:
            await eventually(commit, store)
            for node in (*topology.nodes[1:], *topology.sentinels[1:]):
                node.kill()
            await asyncio.sleep(5)
            assert await refuses_commits(store)
            topology.sentinels[1].start()
            assert await eventually(commit, store) is COMMITTED
