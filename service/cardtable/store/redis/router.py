"""Sends each command to its shard's primary, and keeps track of who that is."""

import asyncio
import contextlib
import math
import time
from functools import partial
from typing import Any

import structlog
from redis import exceptions as errors

from cardtable.runtime.supervisor import supervise
from cardtable.store.base import StoreDamaged, StoreMisconfigured, StoreUnavailable
from cardtable.store.redis.clock import Clock
from cardtable.store.redis.diagnosis import cause, detail, hang_up_hint, lacks_replicas
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command, Link, NotReplicated
from cardtable.store.redis.primary import Primary
from cardtable.store.redis.replication import WaitReplicas
from cardtable.store.redis.scripts import SOURCE_BY_SHA
from cardtable.store.redis.target import Address, Target
from cardtable.store.redis.topology import FailingOver, Layout, discover, follow_sentinel

_log = structlog.get_logger()

_CHECK_SECONDS = 1.0
_CHECK_GAP_SECONDS = 0.1
# From this fullness on, memory is measured ten times as often, so that no burst eats the reserve.
_FILLING = 0.5
# Longer than the gap between the failed polls of a frozen node.
_CALM_SECONDS = 3.0
# No command is sent again after this, so that a caller hears within three seconds.
_RETRY_SECONDS = 0.6
_RETRY_PAUSE_SECONDS = 0.05


class Router:
    def __init__(
        self, target: Target, keys: Keys, wait_replicas: WaitReplicas, allow_data_loss: bool
    ) -> None:
        # A new list whenever a shard's server changes, even behind the same address.
        self.layout: Layout = []
        # Whether a primary has run a script.
        self.reached = False
        self._answers = False
        self._is_failing_over = False
        # How many signs of a failover there have been, to tell a stale answer from a fresh one.
        self._failover_steps = 0
        self._refused_at = -math.inf
        self._target = target
        self._keys = keys
        self._wait_replicas = wait_replicas
        self._allow_data_loss = allow_data_loss
        self._primaries: dict[Address, Primary] = {}
        # To the Cluster nodes that slots are moving to.
        self._importers: dict[Address, Link] = {}
        self._routes: list[Link] = []
        self._interrupted: set[int] = set()
        self._clock = Clock()
        self.now = self._clock.now
        self._suspicious = asyncio.Event()
        self._problems = {"not yet reached"}
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def healthy(self) -> bool:
        """Every shard is polled with a write, so a Redis that is full or partly down shows too."""
        return self._answers and time.monotonic() - self._refused_at > _CALM_SECONDS

    @property
    def fullness(self) -> float:
        return max((primary.fullness for primary in self._primaries.values()), default=0.0)

    def replicas_awaited(self, shard: int) -> int:
        """How many Redis replicas must have a durable command of this shard."""
        return self._primaries[self.layout[shard]].replica_wait.count if self.layout else 0

    def take_interruption(self, shard: int) -> bool:
        """Whether the shard has failed a command, or lacked replicas, since this was last asked."""
        was_interrupted = shard in self._interrupted
        self._interrupted.discard(shard)
        return was_interrupted

    async def open(self) -> None:
        if self._target.skip_verify:
            _log.warning("Redis's certificate is not verified; prefer --redis-ca-cert")
        try:
            await self._discover()
            await self._check_primaries()
        except errors.RedisError as error:
            self._report(error)
        # A replica is listed as online up to a second before it takes writes. This waits that out.
        await self._probe_all_replicas()
        self._tasks = [
            supervise("redis layout", self._follow_layout),
            supervise("redis monitor", self._monitor),
            supervise("redis memory", self._measure_memory),
        ]
        if self._target.mode == "sentinel":
            for sentinel in self._target.seeds:
                follow = partial(follow_sentinel, self._target, sentinel, self._note_failover)
                self._tasks.append(supervise("redis sentinel", follow))

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._adopt([])

    async def run(self, shard: int, command: Command, durable: bool = False) -> Any:
        """Every command must be safe to send twice."""
        started = time.monotonic()
        attempts = 0
        while True:
            if not (self.reached and self._routes):
                raise StoreUnavailable("Redis has not been reached yet")
            if durable:
                self._refuse_during_failover(shard)
            attempts += 1
            try:
                try:
                    reply = await self._routes[shard].send(command, durable)
                except errors.AskError as redirect:
                    if redirect.status_code != "ASK" or not self._routes:
                        raise
                    reply = await self._follow_ask(redirect, shard, command, durable)
            except errors.NoScriptError:
                assert isinstance(command[1], bytes)
                command = ("EVAL", SOURCE_BY_SHA[command[1]], *command[2:])
            except errors.RedisError as error:
                await self._recover(error, shard, attempts, time.monotonic() - started)
            else:
                if durable:
                    self._refuse_during_failover(shard)
                return reply

    def _note_failover(self) -> None:
        self._is_failing_over = True
        self._failover_steps += 1
        self._suspicious.set()

    def _refuse_during_failover(self, shard: int) -> None:
        """A replica that confirms a write now may not be the one that is being promoted."""
        if self._is_failing_over:
            self._interrupted.add(shard)
            raise StoreUnavailable("Redis is failing over")

    async def _follow_ask(
        self, redirect: errors.AskError, shard: int, command: Command, durable: bool
    ) -> Any:
        """The keys have moved ahead of their slot."""
        address = Address(redirect.host or self.layout[shard].host, redirect.port)
        if address not in self._importers:
            connect = partial(self._target.connection, address)
            self._importers[address] = Link(connect, partial(self.replicas_awaited, shard))
        link = self._importers[address]
        # If the ACL denies this, the command is sent back with MOVED, and waits for its slot.
        link.send(("ASKING",)).cancel()
        return await link.send(command, durable)

    async def _recover(
        self, error: errors.RedisError, shard: int, attempts: int, elapsed: float
    ) -> None:
        """Returns if another attempt is worth making."""
        if error.status_code in ("WRONGTYPE", "DAMAGED"):
            raise StoreDamaged(str(error)) from None
        self._suspicious.set()
        is_demoted = isinstance(error, errors.ReadOnlyError | errors.MasterDownError)
        if self.layout and (is_demoted or lacks_replicas(error)):
            self._primaries[self.layout[shard]].reconnect()
        if elapsed < _RETRY_SECONDS:
            if (is_demoted or isinstance(error, errors.ConnectionError)) and attempts <= 2:
                return
            # A slot that is moving is served again, by one node or the other, when it has moved.
            moving = isinstance(error, errors.AskError | errors.TryAgainError)
            if moving and self._target.mode == "cluster":
                await asyncio.sleep(_RETRY_PAUSE_SECONDS)
                return
        # A plain error is that one command's, and must not let one game stop the shard's clocks.
        if not (isinstance(error, errors.ResponseError) and error.status_code == "ERR"):
            self._interrupted.add(shard)
        self._note_refusal(error)
        raise StoreUnavailable(cause(error)) from None

    async def _follow_layout(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_GAP_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_CHECK_SECONDS):
                    await self._suspicious.wait()
            self._suspicious.clear()
            try:
                known = self.layout
                await self._discover()
                if self.layout != known:
                    # Until it is checked, a new primary's commits wait for a replica it may lack.
                    await self._check_primaries()
            except (errors.RedisError, StoreMisconfigured) as error:
                self._report(error)

    async def _discover(self) -> None:
        steps_before = self._failover_steps
        try:
            self._adopt(await discover(self._target, self._keys, self.layout))
        except errors.RedisError as error:
            if isinstance(error, FailingOver):
                self._note_failover()
            # The primary may well outlive those who know where it is.
            if not self.layout:
                raise
        # A step that came meanwhile is newer than the answers.
        self._is_failing_over = self._failover_steps != steps_before

    def _adopt(self, layout: Layout) -> None:
        if layout == self.layout:
            return
        changed = errors.ConnectionError("the primary has changed")
        while self._importers:
            self._importers.popitem()[1].drop(changed)
        for address in self._primaries.keys() - set(layout):
            self._primaries.pop(address).close(changed)
        for address in set(layout) - self._primaries.keys():
            self._primaries[address] = Primary(self._target, address, self._wait_replicas)
        self.layout = layout
        self._routes = [self._primaries[address].link for address in layout]

    async def _monitor(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            try:
                await self._check_primaries()
            except (errors.RedisError, StoreMisconfigured) as error:
                self._answers = False
                self._report(error)
            await self._probe_all_replicas()

    async def _measure_memory(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS if self.fullness < _FILLING else _CHECK_SECONDS / 10)
            # The monitor reports a primary that fails.
            measures = [primary.measure_memory() for primary in self._primaries.values()]
            await asyncio.gather(*measures, return_exceptions=True)

    async def _check_primaries(self) -> None:
        """One sound primary is enough to begin with: a Cluster serves the shards that it can."""
        primaries = [self._primaries[address] for address in dict.fromkeys(self.layout)]
        outcomes = await asyncio.gather(*map(self._check, primaries), return_exceptions=True)
        failures = [outcome for outcome in outcomes if outcome]
        for failure in failures:
            if isinstance(failure, StoreMisconfigured):
                raise failure
        if None in outcomes:
            await self._clock.set_from(primaries[outcomes.index(None)].link)
            self.reached = self._answers = True
        if failures:
            self._answers = False
            raise failures[0]
        if self.healthy and self._problems:
            _log.info("store reached", primaries=sorted(map(str, self._primaries)))
            self._problems.clear()

    async def _check(self, primary: Primary) -> None:
        known_as = primary.replication_id
        # Once games are being played, refusing a new primary would only stop them.
        must_be_safe = not (self._allow_data_loss or self.reached)
        await primary.check(self._spare_key(primary), must_be_safe)
        if known_as and known_as != primary.replication_id:
            self.layout = list(self.layout)

    async def _probe_all_replicas(self) -> None:
        """Polls do not wait for replicas, so only this shows that no move could be acknowledged."""
        probed = [each for each in self._primaries.values() if each.replica_wait.needs_probe]
        await asyncio.gather(*map(self._probe_replicas, probed))

    async def _probe_replicas(self, primary: Primary) -> None:
        try:
            await primary.probe_replicas(self._spare_key(primary))
        except NotReplicated as error:
            self._interrupted.update(self._shards_of(primary))
            self._note_refusal(error)

    def _shards_of(self, primary: Primary) -> list[int]:
        return [shard for shard, address in enumerate(self.layout) if address == primary.address]

    def _spare_key(self, primary: Primary) -> str:
        return self._keys.shards[min(self._shards_of(primary), default=0)].idempotency("fence")

    def _note_refusal(self, error: errors.RedisError) -> None:
        self._refused_at = time.monotonic()
        self._report(error)

    def _report(self, error: Exception) -> None:
        """Logs a problem once in an outage, however many calls meet it."""
        problem = getattr(error, "status_code", None) or type(error).__name__
        if problem not in self._problems:
            self._problems.add(problem)
            hint = {} if self.reached else hang_up_hint(error, self._target.tls)
            _log.warning("store unavailable", problem=problem, detail=detail(error), **hint)
