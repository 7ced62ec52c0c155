"""One primary: the link to it, and the checks that it is fit to keep games."""

import math
import time
from contextlib import suppress
from functools import partial

import structlog
from redis.exceptions import RedisError, ResponseError

from cardtable.store.base import StoreMisconfigured
from cardtable.store.games import IDEMPOTENCY_MS
from cardtable.store.redis import scripts
from cardtable.store.redis.diagnosis import detail, handshake_fault, is_denial
from cardtable.store.redis.info import Info, data_loss_risk
from cardtable.store.redis.link import Link, NotReplicated
from cardtable.store.redis.replication import ReplicaWait, WaitReplicas
from cardtable.store.redis.target import Address, Target
from cardtable.store.redis.topology import is_undisputed

_log = structlog.get_logger()

_RECONNECT_GAP_SECONDS = 0.5
_CHANNEL_COMMANDS = {"SPUBLISH", "SSUBSCRIBE"}


class NotPrimary(RedisError):
    """The address leads to a Redis replica."""


class NotSafeYet(RedisError):
    """Redis is loading its data, or is between one replica and the next."""


class Primary:
    def __init__(self, target: Target, address: Address, wait_replicas: WaitReplicas) -> None:
        connect = partial(target.connection, address)
        self.address = address
        self.replica_wait = wait = ReplicaWait(wait_replicas, address)
        self.link = Link(connect, lambda: wait.count)
        self.fullness = 0.0
        # Changes when another server takes over the address.
        self.replication_id = ""
        self._is_vetted = False
        self._evicts = False
        self._target = target
        self._may_wait = wait_replicas != 0
        # A WAIT that goes unanswered would hold up the reads on the shared link.
        self._probe_link = Link(connect, lambda: max(wait.count, 1))
        self._reconnected_at = -math.inf

    def close(self, error: RedisError) -> None:
        self.link.drop(error)
        self._probe_link.drop(error)

    def reconnect(self) -> None:
        """Looks the host's name up again, since a failover may have moved it."""
        if time.monotonic() - self._reconnected_at > _RECONNECT_GAP_SECONDS:
            self._reconnected_at = time.monotonic()
            self.link.reconnect()
            self._probe_link.reconnect()

    async def check(self, key: str, must_be_safe: bool) -> None:
        """Raises `StoreMisconfigured` if waiting cannot help. `key` is one that it should hold.

        With `must_be_safe`, a Redis that would lose games is refused, and else only logged.
        """
        info = await self._info("replication") if self._is_vetted else await self._info()
        if not self._is_vetted:
            self._vet_server(info)
        if info.get("role", "master") != "master":
            self.reconnect()
            raise NotPrimary(f"Redis at {self.address} is a replica, and games need the primary")
        self.replication_id = info.get("master_replid", "")
        self.replica_wait.note_replicas_online(info.replicas_online)
        if not self._is_vetted:
            await self._vet_durability(info, must_be_safe)
            await self._vet_permissions(key)
            if self.replica_wait.count:
                await self._vet_wait()
            self.fullness, self._evicts, self._is_vetted = info.fullness, info.evicts, True

    async def measure_memory(self) -> None:
        info = await self._info("memory")
        if self._is_vetted and info.evicts and not self._evicts:
            _log.error("Redis now evicts games; set maxmemory-policy noeviction")
        self.fullness, self._evicts = info.fullness, info.evicts

    async def probe_replicas(self, key: str) -> None:
        """Makes a test write, and raises `NotReplicated` if a commit would be refused now."""
        wait = self.replica_wait
        try:
            await self._probe_link.send(("SET", key, "", "PX", IDEMPOTENCY_MS), durable=True)
        except NotReplicated:
            wait.note_unconfirmed()
            if not wait.count:
                return
            if not (wait.is_overdue and await is_undisputed(self._target, self.address)):
                self.reconnect()
                raise
            wait.give_up()
        except RedisError:
            # The polls meet this failure too, and report it.
            wait.note_primary_failed()
        else:
            wait.note_confirmed()

    async def _info(self, *sections: str) -> Info:
        try:
            return Info(await self.link.send(("INFO", *sections)))
        except RedisError as error:
            if fault := handshake_fault(error):
                raise self._misconfigured(fault) from None
            if not is_denial(error):
                raise
            # The first command also brings the errors of choosing the database.
            denied = "INFO, which is needed" if "'info'" in str(error).lower() else "the connection"
            raise self._misconfigured(f"it denies {denied}: {detail(error)}") from None

    def _vet_server(self, info: Info) -> None:
        if int(info["redis_version"].partition(".")[0]) < 7:
            raise StoreMisconfigured(f"Redis 7 or Valkey is needed, not {info['redis_version']}")
        if info.get("cluster_enabled") == "1" and self._target.mode != "cluster":
            raise StoreMisconfigured(f"{self.address} is part of a cluster: use redis+cluster://")
        if "sentinel_masters" in info:
            raise StoreMisconfigured(f"{self.address} is a sentinel: use redis+sentinel://")

    async def _vet_durability(self, info: Info, must_be_safe: bool) -> None:
        if info.get("loading") == "1":
            # Until it has loaded its append-only file, it says that it has none.
            raise NotSafeYet(f"Redis at {self.address} is loading its data")
        risk = data_loss_risk(info, self.address)
        if risk and must_be_safe:
            risk += ". To accept the risk, give --redis-allow-data-loss"
            if info.expects_replica and not info.evicts:
                raise NotSafeYet(f"Waiting for a replica. {risk}")
            raise StoreMisconfigured(risk)
        if risk:
            _log.warning("Redis may lose games", detail=risk)
        elif not info.replicas_online:
            await self._warn_of_late_syncs()

    async def _warn_of_late_syncs(self) -> None:
        """`INFO` does not give this setting, so it goes unchecked where `CONFIG` is denied."""
        with suppress(ResponseError):
            settings = await self.link.send(("CONFIG", "GET", "appendfsync"))
            if settings and b"always" not in settings:
                _log.warning(
                    "a crash of Redis's machine would lose the last moves; set appendfsync always"
                )

    async def _vet_wait(self) -> None:
        """A service that only imitates Redis may list replicas, and yet lack `WAIT`."""
        try:
            await self.link.send(("WAIT", 0, 1))
        except ResponseError as error:
            if not is_denial(error):
                raise
            problem = "it has no WAIT. To go without, give --redis-wait-replicas 0"
            raise self._misconfigured(problem) from None

    async def _vet_permissions(self, key: str) -> None:
        try:
            # An ACL can allow one of the two without the other.
            await self.link.send(("EVAL", scripts.SOURCE_BY_SHA[scripts.DENIED], 1, key))
            names = await self.link.send(scripts.call(scripts.DENIED, [key]))
        except RedisError as error:
            if not is_denial(error):
                raise
            problem = f"it denies scripts on keys such as {key}: {detail(error)}"
            raise self._misconfigured(problem) from None
        denied = {name.decode() for name in names} - (set() if self._may_wait else {"WAIT"})
        if needed := denied - _CHANNEL_COMMANDS:
            raise self._misconfigured(f"its ACL denies {', '.join(sorted(needed))}")
        if denied:
            _log.warning(
                "Redis's ACL denies channels, so watchers hear of moves seconds late",
                commands=sorted(denied),
                channels=key.partition("{")[0] + "*",
            )

    def _misconfigured(self, problem: str) -> StoreMisconfigured:
        return StoreMisconfigured(f"Redis at {self.address} cannot be used, since {problem}")
