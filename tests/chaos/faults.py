"""Things that go wrong. Each takes the rig and a random source, and mends what it broke."""

import time
from contextlib import ExitStack, closing, suppress
from functools import partial

import psutil

from cardtable.store.base import SHARDS
from tests.support.games import Game
from tests.support.ports import wait_until
from tests.support.topologies import ask
from tests.support.wire import Grpc, Refused


def kill_a_replica(rig, chance):
    server = chance.choice(rig.servers)
    server.kill()
    server.start()


def restart_each_replica(rig, chance):
    for server in rig.servers:
        assert server.stop() == 0
        server.start()


def drop_replies(rig, chance):
    rig.store.proxy.replies_to_drop = 10
    wait_until(lambda: rig.store.proxy.replies_to_drop <= 0, "replies to be dropped")


def black_hole_connections(rig, chance):
    """Those that are open never carry a byte again, and for a while nor do new ones."""
    rig.store.proxy.black_hole()
    time.sleep(3)
    rig.store.proxy.heal()


def cut_connections(rig, chance):
    node = chance.choice(rig.store.primaries())
    assert ask(node, "CLIENT", "KILL", "TYPE", "normal")
    ask(node, "CLIENT", "KILL", "TYPE", "pubsub")


def freeze_redis(rig, chance, seconds=3):
    node = chance.choice(rig.store.primaries())
    node.freeze()
    time.sleep(seconds)
    node.thaw()


def freeze_redis_briefly(rig, chance):
    """Too briefly for the sentinels to act."""
    freeze_redis(rig, chance, seconds=1)


def flush_scripts(rig, chance):
    for node in rig.store.primaries():
        assert ask(node, "SCRIPT", "FLUSH")


def fill_memory(rig, chance):
    node = chance.choice(rig.store.primaries())
    assert ask(node, "CONFIG", "SET", "maxmemory", 1)
    wait_until(lambda: b"errorstat_OOM" in ask(node, "INFO", "errorstats"), "a refused write")
    time.sleep(0.5)
    assert ask(node, "CONFIG", "SET", "maxmemory", 0)
    assert ask(node, "CONFIG", "RESETSTAT")


def fill_the_disk(rig, chance):
    """The server's writes fail part of the way, as the kernel lets no file of its pass 64 KiB."""
    (server,) = rig.servers
    process, refusals = psutil.Process(server.process.pid), server.log_text().count("store unavail")
    _, most = unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (64 << 10, most))
    wait_until(lambda: server.log_text().count("store unavail") > refusals, "a refused write")
    time.sleep(3)
    process.rlimit(psutil.RLIMIT_FSIZE, unlimited)


def kill_the_server_often(rig, chance):
    for _ in range(5):
        rig.await_moves(chance.randint(1, 300))
        kill_a_replica(rig, chance)


def restart_redis_from_its_file(rig, chance):
    node = chance.choice(rig.store.primaries())
    node.kill()
    node.start()


def kill_the_primary(rig, chance):
    (primary,) = rig.store.primaries()
    primary.kill()
    rig.store.await_failover_from(primary)
    primary.start()


def fail_over_as_planned(rig, chance):
    (primary,) = rig.store.primaries()
    primary.process.terminate()
    primary.process.wait()
    # A sentinel refuses while it is failing over already, which does as well.
    ask(rig.store.sentinels[0], "SENTINEL", "FAILOVER", "main")
    rig.store.await_failover_from(primary)
    primary.start()


def fail_over_while_the_primary_runs(rig, chance):
    """As Redis's Helm charts do before they stop the primary's pod."""
    (primary,) = rig.store.primaries()
    wait_until(lambda: ask(rig.store.sentinels[0], "SENTINEL", "FAILOVER", "main"), "a failover")
    rig.store.await_failover_from(primary)


def move_slots(rig, chance):
    for shard in chance.sample(range(SHARDS), 12):
        rig.store.move_shard(shard)


def kill_a_cluster_primary(rig, chance):
    primary = chance.choice(rig.store.primaries())
    primary.kill()
    rig.store.await_failover_from(primary)
    _await_new_games_everywhere(rig)
    primary.start()


def isolate_a_primary(rig, chance):
    # The one that replicas ask first where the shards are.
    primary = rig.store.owner_of(0)
    with rig.store.isolating(primary):
        rig.store.await_failover_from(primary)
        _await_new_games_everywhere(rig)


def lose_every_redis_replica(rig, chance):
    """Play must go on without them."""
    primaries = rig.store.primaries()
    replicas = [node for node in rig.store.nodes if node not in primaries]
    for replica in replicas:
        replica.kill()
    _await_new_games_everywhere(rig)
    for replica in replicas:
        replica.start()


def _await_new_games_everywhere(rig):
    """Each server must have writes acknowledged, on enough shards to reach every primary."""

    def creates(api, key):
        with suppress(Refused):
            game = Game(api, key=key)
            return game.call("DeleteGame", game.host) == {}

    for server in rig.servers:
        with closing(Grpc(server)) as api:
            for _ in range(20):
                wait_until(partial(creates, api, server.settings.get("api_keys")), "a new game")


def fail_over_behind_one_name(rig, chance):
    rig.store.swap_roles()
    # The name lags, so that the replicas meet READONLY and even reconnect to it.
    time.sleep(1)
    rig.store.move_name()


def stall_the_redis_replica(rig, chance):
    """For longer than a turn, in which moves are stored and none is acknowledged."""
    replica = rig.store.replica()
    replica.freeze()
    time.sleep(rig.turn_seconds + 2)
    replica.thaw()


def stall_the_log_pipes(rig, chance):
    with ExitStack() as stack:
        for server in rig.servers:
            stack.enter_context(server.log_unread())
        # Several times the lines that all the pipes hold.
        rig.await_moves(5000)
        for server in rig.servers:
            with closing(Grpc(server)) as api:
                assert api.call("ListRules")["games"]


def stall_the_search_workers(rig, chance):
    """Each worker is stopped as it appears, so the stand-in bot has to move."""
    stalled = set()

    def workers():
        return {worker for server in rig.servers for worker in server.search_workers()}

    def has_moved():
        for worker in workers() - stalled:
            with suppress(psutil.NoSuchProcess):
                worker.suspend()
                stalled.add(worker)
        time.sleep(0.25)
        return game.view()["version"] > 1

    with closing(Grpc(rig.servers[0])) as api:
        key = rig.servers[0].settings.get("api_keys")
        game = Game(api, seats=[{"bot": "search"}, {}, {}, {}], firstDealer=3, key=key)
        try:
            wait_until(has_moved, "the stand-in bot", timeout=180)
            game.call("DeleteGame", game.host)
        finally:
            for worker in workers():
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
    assert stalled, "no worker was asked"


_ANYWHERE = [kill_a_replica, restart_each_replica, cut_connections, flush_scripts, fill_memory]
BY_TOPOLOGY = {
    "data-file": [kill_a_replica, kill_the_server_often, restart_each_replica, fill_the_disk],
    "standalone": [
        *_ANYWHERE,
        drop_replies,
        black_hole_connections,
        freeze_redis,
        restart_redis_from_its_file,
        stall_the_log_pipes,
        stall_the_search_workers,
    ],
    "one-name": [
        *_ANYWHERE,
        fail_over_behind_one_name,
        stall_the_redis_replica,
        lose_every_redis_replica,
    ],
    "sentinel": [
        *_ANYWHERE,
        freeze_redis_briefly,
        kill_the_primary,
        fail_over_as_planned,
        fail_over_while_the_primary_runs,
        lose_every_redis_replica,
    ],
    "cluster": [*_ANYWHERE, freeze_redis, restart_redis_from_its_file, move_slots],
    "replicated-cluster": [
        *_ANYWHERE,
        kill_a_cluster_primary,
        isolate_a_primary,
        lose_every_redis_replica,
    ],
}
