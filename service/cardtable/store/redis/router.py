"""Sends each command to its shard's primary, and keeps track of who that is."""

import asyncio
import contextlib
import math
import ssl
import time
from functools import partial
from typing import Any

import structlog
from redis import exceptions as errors

from cardtable.store.base import StoreDamaged, StoreMisconfigured, StoreUnavailable
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command, Link, NotReplicated
from cardtable.store.redis.scripts import SOURCE_BY_SHA
from cardtable.store.redis.target import Address, Target
from cardtable.store.redis.topology import Layout, discover, follow_sentinel

_log = structlog.get_logger()

_CHECK_SECONDS = 1.0
_CHECK_GAP_SECONDS = 0.1
# Longer than the gap between the failed polls of a frozen node.
_CALM_SECONDS = 3.0
# No command is sent again after this, so that a caller hears within three seconds.
_RETRY_SECONDS = 0.6
_RETRY_PAUSE_SECONDS = 0.05


def _cause(error: errors.RedisError) -> str:
    if isinstance(error, errors.OutOfMemoryError):
        return "Redis is full"
    if isinstance(error, NotReplicated) or str(error).startswith("NOREPLICAS"):
        return "Too few of Redis's replicas are in step"
    if isinstance(error, errors.ResponseError):
        return "Redis is refusing commands"
    return "Redis is out of reach"


class Router:
    def __init__(self, target: Target, keys: Keys, wait_replicas: int) -> None:
        self.layout: Layout = []
        self._answers = False
        self._refused_at = -math.inf
        self._target = target
        self._keys = keys
        self._wait_replicas = wait_replicas
        self._links: dict[Address, Link] = {}
        self._routes: list[Link] = []
        self._vetted: set[Address] = set()
        self._clock_offset_ns = time.time_ns() - time.monotonic_ns()
        self._suspicious = asyncio.Event()
        self._problem = "not yet reached"
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def reached(self) -> bool:
        return bool(self._vetted)

    @property
    def healthy(self) -> bool:
        """Every shard is polled with a write, so a Redis that is full or partly down shows too."""
        return self._answers and time.monotonic() - self._refused_at > _CALM_SECONDS

    def now(self) -> int:
        """Redis's clock, so that all replicas agree on deadlines."""
        return (time.monotonic_ns() + self._clock_offset_ns) // 1_000_000

    async def open(self) -> None:
        try:
            await self._check()
        except errors.RedisError as error:
            self._report(error)
        self._tasks.append(asyncio.create_task(self._monitor()))
        if self._target.mode == "sentinel":
            for sentinel in self._target.seeds:
                follow = follow_sentinel(self._target, sentinel, self._suspicious.set)
                self._tasks.append(asyncio.create_task(follow))

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._adopt([])

    async def run(self, shard: int, command: Command, durable: bool = False) -> Any:
        """Every command must be safe to send twice."""
        started = time.monotonic()
        attempts = 0
        while True:
            if not self._routes:
                raise StoreUnavailable("Redis has not been reached yet")
            attempts += 1
            try:
                return await self._routes[shard].send(command, durable)
            except errors.NoScriptError:
                assert isinstance(command[1], bytes)
                command = ("EVAL", SOURCE_BY_SHA[command[1]], *command[2:])
            except errors.RedisError as error:
                await self._recover(error, attempts, time.monotonic() - started)

    async def _recover(self, error: errors.RedisError, attempts: int, elapsed: float) -> None:
        """Returns if another attempt is worth making."""
        if error.status_code in ("WRONGTYPE", "DAMAGED"):
            raise StoreDamaged(str(error)) from None
        self._suspicious.set()
        if elapsed < _RETRY_SECONDS:
            if isinstance(error, errors.ConnectionError) and attempts <= 2:
                return
            # A slot that is moving is served again, by one node or the other, when it has moved.
            moving = isinstance(error, errors.AskError | errors.TryAgainError)
            if moving and self._target.mode == "cluster":
                await asyncio.sleep(_RETRY_PAUSE_SECONDS)
                return
        self._report(error)
        self._refused_at = time.monotonic()
        raise StoreUnavailable(_cause(error)) from None

    async def _monitor(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_GAP_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_SECONDS):
                    await self._suspicious.wait()
            self._suspicious.clear()
            try:
                await self._check()
            except (errors.RedisError, StoreMisconfigured) as error:
                self._answers = False
                self._report(error)

    async def _check(self) -> None:
        try:
            self._adopt(await discover(self._target, self._keys, self.layout))
        except errors.RedisError:
            # The primary may well outlive those who know where it is.
            if not self.layout:
                raise
        for address in self._links.keys() - self._vetted:
            await self._vet(address)
            self._vetted.add(address)
        await self._set_clock()
        self._answers = True
        if self.healthy and self._problem:
            _log.info("store reached", primaries=sorted(map(str, self._links)))
            self._problem = ""

    def _adopt(self, layout: Layout) -> None:
        for address in self._links.keys() - set(layout):
            self._links.pop(address).drop(errors.ConnectionError("the primary has changed"))
        for address in set(layout) - self._links.keys():
            connect = partial(self._target.connection, address)
            self._links[address] = Link(connect, self._wait_replicas)
        if layout != self.layout:
            self.layout = layout
            self._routes = [self._links[address] for address in layout]

    async def _vet(self, address: Address) -> None:
        try:
            text = await self._links[address].send(("INFO",))
        except (errors.AuthenticationError, errors.ResponseError) as error:
            if error.status_code in ("BUSY", "MASTERDOWN"):
                raise
            raise StoreMisconfigured(
                f"Redis at {address} refused the user, password or database ({error.status_code})"
            ) from None
        except errors.ConnectionError as error:
            if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
                raise StoreMisconfigured(
                    f"the certificate at {address} is not trusted: {cause.verify_message}"
                ) from None
            raise
        info = dict(line.split(":", 1) for line in text.decode().splitlines() if ":" in line)
        if int(info["redis_version"].partition(".")[0]) < 7:
            raise StoreMisconfigured(f"Redis 7 or Valkey is needed, not {info['redis_version']}")
        if info.get("cluster_enabled") == "1" and self._target.mode != "cluster":
            raise StoreMisconfigured(f"{address} is part of a cluster: use redis+cluster://")
        if "sentinel_masters" in info:
            raise StoreMisconfigured(f"{address} is a sentinel: use redis+sentinel://")
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            _log.warning("Redis may evict games; set maxmemory-policy noeviction", policy=policy)

    async def _set_clock(self) -> None:
        sent = time.monotonic_ns()
        seconds, microseconds = await self._routes[0].send(("TIME",))
        told = int(seconds) * 10**9 + int(microseconds) * 1000
        # Redis read its clock between our asking and hearing. An offset that fits that is kept,
        # so a slow reply does not shake the time.
        least, most = told - time.monotonic_ns(), told - sent
        self._clock_offset_ns = min(max(self._clock_offset_ns, least), most)

    def _report(self, error: Exception) -> None:
        """Logs a problem once, however many calls meet it."""
        problem = getattr(error, "status_code", None) or type(error).__name__
        if problem != self._problem:
            self._problem = problem
            _log.warning("store unavailable", problem=problem, detail=self._scrubbed(error))

    def _scrubbed(self, error: Exception) -> str:
        # Redis quotes the arguments of a command that it does not know.
        return str(error).partition(", with args")[0][:300]
