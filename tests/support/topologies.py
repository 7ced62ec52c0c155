"""Redis as operators have it, with the settings that docs/operations.md recommends."""

import time
from contextlib import ExitStack, suppress

from redis.crc import key_slot
from redis.exceptions import RedisError

from tests.support.ports import free_port, wait_until
from tests.support.redis_process import RedisProcess

DURABLE = ("appendonly yes", "appendfsync always", "maxmemory-policy noeviction")


def ask(node, *command):
    """The raw reply, or None from a node that cannot answer."""
    with suppress(RedisError), node.client(socket_timeout=30, protocol=2) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)
    return None


def says(node, command, text):
    return text.encode() in (ask(node, *command.split()) or b"")


class Topology(ExitStack):
    """`settings` are a server's, and `primaries()` are the nodes that take writes now."""

    def start_node(self, *config, **options):
        return self.enter_context(RedisProcess(*config, **options))

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.start()
            self.await_health()
            on_failure.pop_all()
        return self

    def primaries(self):
        return self.nodes

    def await_health(self):
        wait_until(self.is_healthy, "Redis to be healthy", timeout=120)


class Standalone(Topology):
    def start(self):
        self.nodes = [self.start_node(*DURABLE)]
        self.settings = {"redis_url": self.nodes[0].url}

    def is_healthy(self):
        return ask(self.nodes[0], "PING")


class Sentinel(Topology):
    """A primary, two replicas and three sentinels."""

    def start(self):
        config = (*DURABLE, "min-replicas-to-write 1", "repl-diskless-sync-delay 0")
        primary = self.start_node(*config)
        replicas = [self.start_node(*config, f"replicaof 127.0.0.1 {primary.port}") for _ in "12"]
        self.nodes = [primary, *replicas]
        wait_until(lambda: self._replicas_online(primary) == 2, "the replicas")
        watching = (
            f"sentinel monitor main 127.0.0.1 {primary.port} 2",
            "sentinel down-after-milliseconds main 2500",
            "sentinel failover-timeout main 5000",
        )
        self.sentinels = [self.start_node(*watching, arguments=["--sentinel"]) for _ in "123"]
        addresses = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self.sentinels)
        self.settings = {
            "redis_url": f"redis+sentinel://{addresses}/main",
            "redis_wait_replicas": 1,
        }

    def primaries(self):
        port = self._port_named_by(self.sentinels[0])
        return [node for node in self.nodes if node.port == port]

    def is_healthy(self):
        def knows_everyone(sentinel):
            known = ask(sentinel, "SENTINEL", "MASTER", "main")
            facts = dict(zip(known[::2], known[1::2], strict=True))
            seen = (facts[b"flags"], facts[b"num-slaves"], facts[b"num-other-sentinels"])
            return seen == (b"master", b"2", b"2")

        return (
            len(set(map(self._port_named_by, self.sentinels))) == 1
            and all(map(knows_everyone, self.sentinels))
            and self._replicas_online(self.primaries()[0]) == 2
        )

    def await_failover_from(self, old):
        def has_moved():
            return all(self._port_named_by(sentinel) != old.port for sentinel in self.sentinels)

        wait_until(has_moved, "the failover", timeout=120)

    def _port_named_by(self, sentinel):
        return int(ask(sentinel, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")[1])

    def _replicas_online(self, primary):
        return (ask(primary, "INFO", "replication") or b"").count(b"state=online")


class Cluster(Topology):
    """Three primaries."""

    def start(self):
        buses = [free_port() for _ in range(3)]
        self.nodes = [
            self.start_node(*DURABLE, "cluster-enabled yes", f"cluster-port {bus}") for bus in buses
        ]
        for number, node in enumerate(self.nodes):
            first, last = number * 16384 // 3, (number + 1) * 16384 // 3 - 1
            assert ask(node, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            assert ask(node, "CLUSTER", "ADDSLOTSRANGE", first, last)
        for node, bus in zip(self.nodes[1:], buses[1:], strict=True):
            assert ask(self.nodes[0], "CLUSTER", "MEET", "127.0.0.1", node.port, bus)
        addresses = ",".join(f"127.0.0.1:{node.port}" for node in self.nodes)
        self.settings = {"redis_url": f"redis+cluster://{addresses}"}

    def is_healthy(self):
        return all(says(node, "CLUSTER INFO", "cluster_state:ok") for node in self.nodes)

    def move_shard(self, shard, prefix="cardtable"):
        """Moves its slot to the next node, as resharding does, but with a pause in mid-move."""
        slot = key_slot(f"{prefix}:{{{shard:02x}}}:".encode())
        ranges = ask(self.nodes[0], "CLUSTER", "SLOTS")
        port = next(owner[1] for first, last, owner, *_ in ranges if first <= slot <= last)
        place = [node.port for node in self.nodes].index(port)
        source, target, third = (self.nodes[(place + step) % 3] for step in range(3))
        source_id, target_id = (ask(node, "CLUSTER", "MYID") for node in (source, target))
        assert ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        assert ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, 10):
            assert ask(source, "MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, "KEYS", *keys)
            time.sleep(0.01)
        for node in (target, source, third):
            assert ask(node, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
