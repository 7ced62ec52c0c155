"""Redis as operators have it, with the settings that docs/operations.md recommends."""

import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from redis.crc import key_slot
from redis.exceptions import RedisError

from tests.support.lossy_proxy import ANYWHERE, LossyProxy
from tests.support.ports import free_port, wait_until
from tests.support.redis_process import RedisProcess

DURABLE = ("appendonly yes", "appendfsync always", "maxmemory-policy noeviction")
QUICK_SYNC = "repl-diskless-sync-delay 0"


def ask(node, *command):
    """The raw reply, or None from a node that cannot answer."""
    with suppress(RedisError), node.client(socket_timeout=30, protocol=2) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)
    return None


def says(node, command, text):
    return text.encode() in (ask(node, *command.split()) or b"")


def replicas_in_step(primary):
    """How many replicas confirm a write.

    INFO says `state=online` up to a second before a new replica is sent any write, and a commit in
    that second is refused. FUNCTION FLUSH is a write that names no key and changes nothing here.
    """
    online = (ask(primary, "INFO", "replication") or b"").count(b"state=online")
    with suppress(RedisError), primary.client(socket_timeout=30) as client:
        return client.pipeline(transaction=False).function_flush().wait(online, 200).execute()[-1]
    return 0


def slot_of(shard):
    return key_slot(f"{{{shard:02x}}}".encode())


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
        return [node for node in self.nodes if says(node, "INFO replication", "role:master")]

    def await_health(self):
        wait_until(self.is_healthy, "Redis to be healthy", timeout=120)


class Standalone(Topology):
    """One server, behind a proxy."""

    def start(self):
        self.nodes = [self.start_node(*DURABLE)]
        self.proxy = self.enter_context(LossyProxy(self.nodes[0].port))
        self.settings = {"redis_url": f"redis://127.0.0.1:{self.proxy.port}"}

    def is_healthy(self):
        return ask(self.nodes[0], "PING")


class Sentinel(Topology):
    """A primary, two replicas and three sentinels."""

    def start(self):
        config = (*DURABLE, QUICK_SYNC)
        primary = self.start_node(*config)
        replicas = [self.start_node(*config, f"replicaof 127.0.0.1 {primary.port}") for _ in "12"]
        self.nodes = [primary, *replicas]
        wait_until(lambda: replicas_in_step(primary) == 2, "the replicas")
        watching = (
            f"sentinel monitor main 127.0.0.1 {primary.port} 2",
            "sentinel down-after-milliseconds main 2500",
            "sentinel failover-timeout main 5000",
        )
        self.sentinels = [self.start_node(*watching, arguments=["--sentinel"]) for _ in "123"]
        addresses = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self.sentinels)
        self.settings = {"redis_url": f"redis+sentinel://{addresses}/main"}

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
            and replicas_in_step(self.primaries()[0]) == 2
        )

    def await_failover_from(self, old):
        def has_moved():
            return all(self._port_named_by(sentinel) != old.port for sentinel in self.sentinels)

        wait_until(has_moved, "the failover", timeout=120)

    def _port_named_by(self, sentinel):
        return int(ask(sentinel, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")[1])


class OneName(Topology):
    """A primary and a replica behind one address, as managed services have them."""

    def start(self):
        config = (*DURABLE, QUICK_SYNC)
        primary = self.start_node(*config)
        self.nodes = [primary, self.start_node(*config, f"replicaof 127.0.0.1 {primary.port}")]
        self.proxy = self.enter_context(LossyProxy(primary.port))
        url = f"redis://127.0.0.1:{self.proxy.port}"
        self.settings = {"redis_url": url}

    def is_healthy(self):
        return [replicas_in_step(node) for node in self.primaries()] == [1]

    def replica(self):
        return next(node for node in self.nodes if node.port != self.proxy.target_port)

    def swap_roles(self):
        """The old primary stays up as a replica, and the name still leads to it."""
        (old,), new = self.primaries(), self.replica()
        assert ask(old, "FAILOVER")
        wait_until(lambda: self.primaries() == [new] and self.is_healthy(), "the failover")

    def move_name(self):
        self.proxy.target_port = self.primaries()[0].port


class Cluster(Topology):
    """Three primaries."""

    def start(self):
        self.nodes, self._buses = [], {}
        primaries = [self._add_node() for _ in range(3)]
        for number, node in enumerate(primaries):
            first, last = number * 16384 // 3, (number + 1) * 16384 // 3 - 1
            assert ask(node, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            assert ask(node, "CLUSTER", "ADDSLOTSRANGE", first, last)
        for node in primaries[1:]:
            self._introduce(node)
        addresses = ",".join(f"127.0.0.1:{node.port}" for node in primaries)
        self.settings = {"redis_url": f"redis+cluster://{addresses}"}

    def is_healthy(self):
        return all(says(node, "CLUSTER INFO", "cluster_state:ok") for node in self.nodes)

    def owner_of(self, shard):
        slot = slot_of(shard)
        ranges = ask(self.nodes[0], "CLUSTER", "SLOTS")
        port = next(owner[1] for first, last, owner, *_ in ranges if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def move_shard(self, shard):
        with self.moving(shard):
            pass

    @contextmanager
    def moving(self, shard):
        """Moves its keys to the next node, as resharding does, and on leaving also its slot."""
        slot, place = slot_of(shard), self.nodes.index(self.owner_of(shard))
        source, target, third = (self.nodes[(place + step) % 3] for step in range(3))
        source_id, target_id = (ask(node, "CLUSTER", "MYID") for node in (source, target))
        assert ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        assert ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, 10):
            assert ask(source, "MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, "KEYS", *keys)
            time.sleep(0.01)
        try:
            yield
        finally:
            for node in (target, source, third):
                assert ask(node, "CLUSTER", "SETSLOT", slot, "NODE", target_id)

    def _add_node(self):
        bus = free_port()
        node = self.start_node(*DURABLE, "cluster-enabled yes", f"cluster-port {bus}")
        self.nodes.append(node)
        self._buses[node] = bus
        return node

    def _introduce(self, node):
        assert ask(self.nodes[0], "CLUSTER", "MEET", "127.0.0.1", node.port, self._buses[node])


class ReplicatedCluster(Cluster):
    """Three primaries with a replica each. The nodes reach each other's bus through proxies."""

    def start(self):
        self._proxies = {}
        super().start()
        pairs = [(primary, self._add_node()) for primary in self.nodes[:3]]
        for _, replica in pairs:
            self._introduce(replica)
        for primary, replica in pairs:
            command = ("CLUSTER", "REPLICATE", ask(primary, "CLUSTER", "MYID"))
            wait_until(partial(ask, replica, *command), "the nodes to meet")

    def is_healthy(self):
        def knows_everyone(node):
            known = ask(node, "CLUSTER", "NODES") or b""
            return known.count(b"slave") == 3 and b"fail" not in known

        return (
            super().is_healthy()
            and all(map(knows_everyone, self.nodes))
            and [replicas_in_step(node) for node in self.primaries()] == [1, 1, 1]
        )

    def await_failover_from(self, old):
        def has_moved(node):
            ports = {owner[1] for _, _, owner, *_ in ask(node, "CLUSTER", "SLOTS")}
            return old.port not in ports and says(node, "CLUSTER INFO", "cluster_state:ok")

        others = [node for node in self.nodes if node is not old]
        wait_until(lambda: all(map(has_moved, others)), "the failover", timeout=120)

    @contextmanager
    def isolating(self, node):
        """Cuts it off from its peers. Clients still reach it."""
        for other, proxy in self._proxies.items():
            proxy.black_hole(ANYWHERE if other is node else self._source(self.nodes.index(node)))
        try:
            yield
        finally:
            for proxy in self._proxies.values():
                proxy.heal()
                # A node keeps a silent link for as long as it hears from that peer on another.
                proxy.close_swallowed()

    def _add_node(self):
        proxy = self.enter_context(LossyProxy(free_port()))
        node = self.start_node(
            *DURABLE,
            QUICK_SYNC,
            "cluster-enabled yes",
            "cluster-node-timeout 2500",
            f"cluster-port {proxy.target_port}",
            f"cluster-announce-bus-port {proxy.port}",
            "cluster-announce-ip 127.0.0.1",
            # Redis 7.0 takes no address but 127.0.0.1 for loopback. The node listens only there.
            "protected-mode no",
            f"bind-source-addr {self._source(len(self.nodes))}",
        )
        self.nodes.append(node)
        self._buses[node], self._proxies[node] = proxy.port, proxy
        return node

    def _source(self, number):
        """A loopback address for each node's own connections, so that a proxy can tell whose."""
        return f"127.0.0.{10 + number}"
