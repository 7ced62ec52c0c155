"""The `Store` protocol as Redis commands and scripts."""

import asyncio
from collections.abc import Sequence
from itertools import chain

import structlog

from cardtable.store.backends import DEFAULT_RETENTION, Retention, Unlisting
from cardtable.store.base import (
    OUTAGE_MS,
    Claim,
    Commit,
    Listener,
    Memo,
    Outcome,
    Page,
    shard_of,
)
from cardtable.store.redis import scripts
from cardtable.store.redis.backends import RedisBackendStore, await_replicas, count_unexpired
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command
from cardtable.store.redis.router import Router
from cardtable.store.redis.subscriber import Subscriber
from cardtable.store.redis.target import Target

_log = structlog.get_logger()


class RedisStore:
    def __init__(
        self,
        target: Target,
        prefix: str = "cardtable",
        wait_replicas: int = 0,
        retention: Retention = DEFAULT_RETENTION,
    ) -> None:
        self._target = target
        self._wait_replicas = wait_replicas
        self._keys = Keys(prefix)
        self._router = Router(target, self._keys, wait_replicas)
        self.backends = RedisBackendStore(self._router, self._keys, retention, wait_replicas > 0)

    @property
    def reached(self) -> bool:
        return self._router.reached

    @property
    def healthy(self) -> bool:
        return self._router.healthy

    async def open(self, listener: Listener) -> None:
        try:
            await self._router.open()
        except BaseException:
            self._router.close()
            raise
        self._subscriber = Subscriber(self._target, self._keys, self._router, listener)

    async def close(self) -> None:
        self._subscriber.close()
        self._router.close()
        # Lets the cancelled tasks close their sockets.
        await asyncio.sleep(0.01)

    def now(self) -> int:
        return self._router.now()

    async def commit(self, commit: Commit) -> Outcome:
        game_id, memo, listing = commit.game_id, commit.memo, commit.listing
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        names = [keys.game(game_id), keys.log(game_id)]
        # Each key costs, and a slot that is moving refuses a script that names an absent one.
        if commit.expire_at is not None or commit.due_at is not None or memo:
            names.append(self._keys.backend(listing.backend, shard).live if listing else keys.live)
        if commit.due_at is not None or memo:
            names += (keys.due, keys.clock)
        if memo:
            names.append(keys.memo(memo.name))
        arguments: Command = (
            commit.expected_etag,
            commit.etag,
            commit.snapshot,
            commit.log_length,
            b"" if commit.expire_at is None else commit.expire_at,
            b"1" if commit.live else b"0",
            b"" if commit.due_at is None else commit.due_at,
            len(commit.entries),
            *commit.entries,
        )
        if commit.parts:
            arguments += tuple(chain.from_iterable(commit.parts.items()))
        if memo:
            arguments += (memo.value, memo.lifetime_ms)
        if listing:
            command = self.backends.commit_command(commit, listing, names, arguments)
        else:
            command = (b"EVALSHA", scripts.COMMIT, len(names), *names, *arguments)
        applied = await self._router.run(shard, command, durable=True)
        return Outcome.COMMITTED if applied else Outcome.CONFLICT

    async def confirm(self, game_id: str) -> None:
        if self._wait_replicas:
            await await_replicas(self._router, self._keys, shard_of(game_id))

    async def load(self, game_id: str) -> bytes | None:
        return (await self.parts(game_id, ["snapshot"]))[0]

    async def etag(self, game_id: str) -> str | None:
        (etag,) = await self.parts(game_id, ["etag"])
        return None if etag is None else etag.decode(errors="replace")

    async def read(self, game_id: str, start: int, count: int) -> Page | None:
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        names = (keys.game(game_id), keys.log(game_id))
        command = ("EVALSHA", scripts.READ, 2, *names, start, start + count - 1)
        found = await self._router.run(shard, command)
        return Page(*found) if found else None

    async def read_latest(self, game_id: str) -> Page | None:
        return await self.read(game_id, -1, 1)

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]:
        command = ("HMGET", self._keys.game(game_id), *names)
        values: list[bytes | None] = await self._router.run(shard_of(game_id), command)
        return values

    async def delete(self, game_id: str, memo: Memo, unlisting: Unlisting | None = None) -> None:
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        live = self._keys.backend(unlisting.backend, shard).live if unlisting else keys.live
        names = (keys.game(game_id), keys.log(game_id), live, keys.due, keys.memo(memo.name))
        arguments = (memo.value, memo.lifetime_ms)
        if unlisting:
            command = self.backends.delete_command(game_id, unlisting, names, arguments)
        else:
            command = ("EVALSHA", scripts.DELETE, 5, *names, *arguments)
        await self._router.run(shard, command, durable=True)

    async def recall(self, shard: int, name: str) -> bytes | None:
        command = ("GET", self._keys.shards[shard].memo(name))
        value: bytes | None = await self._router.run(shard, command)
        return value

    async def count_live(self) -> int:
        return await count_unexpired(self._router, [keys.live for keys in self._keys.shards])

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        keys = self._keys.shards[shard]
        names = (keys.live, keys.due, keys.clock)
        interrupted = int(self._router.take_interruption(shard))
        command = ("EVALSHA", scripts.CLAIM, 3, *names, lease_ms, limit, OUTAGE_MS, interrupted)
        now, resumed_at, next_due_at, games = await self._router.run(shard, command)
        game_ids = [game_id for key in games if (game_id := self._keys.game_id_on(shard, key))]
        if len(game_ids) < len(games):
            strays = [key for key in games if not self._keys.game_id_on(shard, key)]
            _log.error("removing due members that are not games", key=keys.due, count=len(strays))
            await self._router.run(shard, ("ZREM", keys.due, *strays))
        return Claim(game_ids, now, now + lease_ms, resumed_at, next_due_at)

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        command = (
            "EVALSHA",
            scripts.RELEASE,
            1,
            keys.due,
            keys.game(game_id),
            leased_until,
            due_at,
        )
        await self._router.run(shard, command)

    def subscribe(self, game_id: str) -> None:
        self._subscriber.want(game_id, True)

    def unsubscribe(self, game_id: str) -> None:
        self._subscriber.want(game_id, False)
