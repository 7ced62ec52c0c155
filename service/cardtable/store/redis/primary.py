"""One primary: the link to it, and the checks that it is fit to keep games."""

import math
import time
from functools import partial

import structlog
from redis.exceptions import RedisError

from cardtable.store.base import StoreMisconfigured
from cardtable.store.games import IDEMPOTENCY_MS
from cardtable.store.redis import scripts
from cardtable.store.redis.diagnosis import detail, handshake_fault, is_denial
from cardtable.store.redis.link import Link
from cardtable.store.redis.target import Address, Target

_log = structlog.get_logger()

_RECONNECT_GAP_SECONDS = 0.5
_CHANNEL_COMMANDS = {"SPUBLISH", "SSUBSCRIBE"}


class NotPrimary(RedisError):
    """The address leads to a Redis replica."""


class Primary:
    def __init__(self, target: Target, address: Address, wait_replicas: int) -> None:
        connect = partial(target.connection, address)
        self.address = address
        self.link = Link(connect, wait_replicas)
        self.is_vetted = False
        # Changes when another server takes over the address.
        self.replication_id = ""
        self._target = target
        self._wait_replicas = wait_replicas
        # A WAIT that goes unanswered would hold up the reads on the shared link.
        self._probe_link = Link(connect, wait_replicas)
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

    async def check(self, key: str) -> None:
        """Raises `StoreMisconfigured` if waiting cannot help. `key` is one that it should hold."""
        info = await self._info()
        if not self.is_vetted:
            self._vet_server(info)
        if info.get("role", "master") != "master":
            self.reconnect()
            raise NotPrimary(f"Redis at {self.address} is a replica, and games need the primary")
        self.replication_id = info.get("master_replid", "")
        if not self.is_vetted:
            await self._vet_permissions(key)
            if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
                _log.warning(
                    "Redis may evict games; set maxmemory-policy noeviction", policy=policy
                )
            self.is_vetted = True

    async def probe_replicas(self, key: str) -> None:
        """Raises `NotReplicated` if a commit would."""
        await self._probe_link.send(("SET", key, "", "PX", IDEMPOTENCY_MS), durable=True)

    async def _info(self) -> dict[str, str]:
        try:
            text = await self.link.send(("INFO", "replication") if self.is_vetted else ("INFO",))
        except RedisError as error:
            if fault := handshake_fault(error):
                raise self._misconfigured(fault) from None
            if not is_denial(error):
                raise
            # The first command also brings the errors of choosing the database.
            denied = "INFO, which is needed" if "'info'" in str(error).lower() else "the connection"
            raise self._misconfigured(f"it denies {denied}: {detail(error)}") from None
        lines = text.decode(errors="replace").splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def _vet_server(self, info: dict[str, str]) -> None:
        if int(info["redis_version"].partition(".")[0]) < 7:
            raise StoreMisconfigured(f"Redis 7 or Valkey is needed, not {info['redis_version']}")
        if info.get("cluster_enabled") == "1" and self._target.mode != "cluster":
            raise StoreMisconfigured(f"{self.address} is part of a cluster: use redis+cluster://")
        if "sentinel_masters" in info:
            raise StoreMisconfigured(f"{self.address} is a sentinel: use redis+sentinel://")

    async def _vet_permissions(self, key: str) -> None:
        try:
            # An ACL can allow one of the two without the other.
            await self.link.send(("EVAL", scripts.SOURCE_BY_SHA[scripts.DENIED], 1, key))
            names = await self.link.send(("EVALSHA", scripts.DENIED, 1, key))
        except RedisError as error:
            if not is_denial(error):
                raise
            problem = f"it denies scripts on keys such as {key}: {detail(error)}"
            raise self._misconfigured(problem) from None
        denied = {name.decode() for name in names} - (set() if self._wait_replicas else {"WAIT"})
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
