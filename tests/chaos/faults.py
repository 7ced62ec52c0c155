"""Things that go wrong. Each takes the rig and a random source, and mends what it broke."""

import time

from tests.support.ports import wait_until
from tests.support.topologies import ask


def kill_a_replica(rig, chance):
    server = chance.choice(rig.servers)
    server.kill()
    server.start()


def restart_each_replica(rig, chance):
    for server in rig.servers:
        assert server.stop() == 0
        server.start()


def drop_replies(rig, chance):
    rig.proxy.replies_to_drop = 10
    wait_until(lambda: rig.proxy.replies_to_drop <= 0, "replies to be dropped")


def cut_connections(rig, chance):
    node = chance.choice(rig.redis.primaries())
    assert ask(node, "CLIENT", "KILL", "TYPE", "normal")
    ask(node, "CLIENT", "KILL", "TYPE", "pubsub")


def freeze_redis(rig, chance, seconds=3):
    node = chance.choice(rig.redis.primaries())
    node.freeze()
    time.sleep(seconds)
    node.thaw()


def freeze_redis_briefly(rig, chance):
    """Too briefly for the sentinels to act."""
    freeze_redis(rig, chance, seconds=1)


def flush_scripts(rig, chance):
    for node in rig.redis.primaries():
        assert ask(node, "SCRIPT", "FLUSH")


def fill_memory(rig, chance):
    node = chance.choice(rig.redis.primaries())
    assert ask(node, "CONFIG", "SET", "maxmemory", 1)
    wait_until(lambda: b"errorstat_OOM" in ask(node, "INFO", "errorstats"), "a refused write")
    time.sleep(0.5)
    assert ask(node, "CONFIG", "SET", "maxmemory", 0)
    assert ask(node, "CONFIG", "RESETSTAT")


def restart_redis_from_its_file(rig, chance):
    node = chance.choice(rig.redis.primaries())
    node.kill()
    node.start()


def kill_the_primary(rig, chance):
    (primary,) = rig.redis.primaries()
    primary.kill()
    rig.redis.await_failover_from(primary)
    primary.start()


def fail_over_as_planned(rig, chance):
    (primary,) = rig.redis.primaries()
    primary.process.terminate()
    primary.process.wait()
    # A sentinel refuses while it is failing over already, which does as well.
    ask(rig.redis.sentinels[0], "SENTINEL", "FAILOVER", "main")
    rig.redis.await_failover_from(primary)
    primary.start()


def move_slots(rig, chance):
    for shard in chance.sample(range(64), 12):
        rig.redis.move_shard(shard)


_ANYWHERE = [kill_a_replica, restart_each_replica, cut_connections, flush_scripts, fill_memory]
BY_TOPOLOGY = {
    "standalone": [*_ANYWHERE, drop_replies, freeze_redis, restart_redis_from_its_file],
    "sentinel": [*_ANYWHERE, freeze_redis_briefly, kill_the_primary, fail_over_as_planned],
    "cluster": [*_ANYWHERE, freeze_redis, restart_redis_from_its_file, move_slots],
}
