"""Backends' indexes and notices, as Redis commands and scripts."""

import asyncio
from collections.abc import Sequence

from cardtable.store.backends import (
    NOTICE_READ_BYTES,
    Expired,
    IndexRemoval,
    IndexUpdate,
    NoticePage,
    Position,
    PositionLost,
    Retention,
    Start,
    notice_page,
)
from cardtable.store.base import SHARDS, StoreUnavailable, shard_of
from cardtable.store.games import IDEMPOTENCY_MS, Commit
from cardtable.store.redis import scripts
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command
from cardtable.store.redis.router import Router

_BACKENDS_PER_TRIM = 16


async def count_unexpired(router: Router, sets: Sequence[str]) -> int:
    """Adds up one sorted set of each shard, whose scores are expiry times."""
    now = router.now()
    counts = await asyncio.gather(
        *(router.run(shard, ("ZCOUNT", key, f"({now}", "+inf")) for shard, key in enumerate(sets)),
        return_exceptions=True,
    )
    # One cluster node that is down must not stop new games on the others.
    answered: list[int] = [count for count in counts if isinstance(count, int)]
    if not answered:
        raise StoreUnavailable("Redis is out of reach")
    return sum(answered)


async def await_replicas(router: Router, keys: Keys, shard: int) -> None:
    """Replicas apply writes in order: once they have this one, they have all before it."""
    fence = keys.shards[shard].idempotency("fence")
    await router.run(shard, scripts.call(scripts.FENCE, [fence], IDEMPOTENCY_MS), durable=True)


class RedisBackendStore:
    def __init__(self, router: Router, keys: Keys, retention: Retention) -> None:
        self._router = router
        self._keys = keys
        self._retention_ms = retention.milliseconds
        self._max_shard_bytes = retention.max_bytes // SHARDS

    def commit_command(
        self, commit: Commit, update: IndexUpdate, names: list[str], arguments: Command
    ) -> Command:
        """`names` and `arguments` are those of a plain commit."""
        game_id, (backend, prefix, entries, notices) = commit.game_id, update
        if entries or notices:
            own: Command = (prefix, " ".join(entries), len(notices), *notices)
            return self._command(scripts.BACKEND_COMMIT, backend, game_id, names, *own, *arguments)
        shard = shard_of(game_id)
        if commit.expire_at is not None:
            names.append(self._keys.shards[shard].listed)
            arguments += (f"{backend}:{game_id}",)
        names.append(self._keys.backend(backend, shard).prefixes)
        return (b"EVALSHA", scripts.BACKEND_MOVE, len(names), *names, *arguments, game_id, prefix)

    def delete_command(
        self, game_id: str, removal: IndexRemoval, names: Sequence[str], arguments: Command
    ) -> Command:
        """`names` and `arguments` are those of a plain delete."""
        backend, suffix = removal
        return self._command(scripts.BACKEND_DELETE, backend, game_id, names, suffix, *arguments)

    async def count_live(self, backend: str) -> int:
        sets = [self._keys.backend(backend, shard).live for shard in range(SHARDS)]
        return await count_unexpired(self._router, sets)

    async def read_index(
        self, backend: str, shard: int, after: str, before: str, count: int, reverse: bool = False
    ) -> list[str]:
        index = self._keys.backend(backend, shard).sorted_entries
        bounds = (f"({before}", f"({after}", "REV") if reverse else (f"({after}", f"({before}")
        command = ("ZRANGE", index, *bounds, "BYLEX", "LIMIT", 0, count)
        return [entry.decode(errors="replace") for entry in await self._router.run(shard, command)]

    async def read_notices(self, backend: str, shard: int, start: Start, count: int) -> NoticePage:
        page = await self._read_notices(backend, shard, start, count)
        if page.notices and self._router.replicas_awaited(shard):
            await await_replicas(self._router, self._keys, shard)
            try:
                # After a failover, that wait was for another primary, which may lack them.
                await self._read_notices(backend, shard, page.notices[-1].position, 0)
            except PositionLost:
                raise StoreUnavailable("The notices changed while they were read") from None
        return page

    async def find_expired(self, shard: int, limit: int) -> list[Expired]:
        found = await self._below(shard, self._keys.shards[shard].listed, self._router.now(), limit)
        return [Expired(name.partition(":")[0], name.partition(":")[2], at) for name, at in found]

    async def unlist_expired(self, game_id: str, removal: IndexRemoval) -> bool:
        (backend, suffix), shard = removal, shard_of(game_id)
        names = (self._keys.game(game_id), self._keys.backend(backend, shard).live)
        command = self._command(scripts.BACKEND_EXPIRE, backend, game_id, names, suffix)
        return bool(await self._router.run(shard, command))

    async def trim_notices(self, shard: int) -> bool:
        oldest = self._keys.shards[shard].oldest_notices
        before = self._router.now() - self._retention_ms
        overdue = await self._below(shard, oldest, before, _BACKENDS_PER_TRIM)
        for backend, _ in overdue:
            names = (self._keys.backend(backend, shard).notices, oldest)
            arguments = (backend, self._max_shard_bytes, before)
            await self._router.run(shard, scripts.call(scripts.TRIM_NOTICES, names, *arguments))
        return bool(overdue)

    async def lease_webhook(
        self, backend: str, holder: str, lease_ms: int, cursor: str = ""
    ) -> str | None:
        key = self._keys.webhook(backend)
        command = scripts.call(scripts.LEASE_WEBHOOK, [key], holder, lease_ms, cursor)
        stored: bytes | None = await self._router.run(0, command)
        return None if stored is None else stored.decode()

    def _command(
        self,
        script: bytes,
        backend: str,
        game_id: str,
        names: Sequence[str],
        *arguments: str | bytes | int,
    ) -> Command:
        """For a script that includes index_update.lua, whose keys and arguments come first."""
        keys = self._keys.backend(backend, shard_of(game_id))
        own = (backend, game_id, self._max_shard_bytes, keys.channel)
        return scripts.call(script, (*keys.for_index_update, *names), *own, *arguments)

    async def _read_notices(self, backend: str, shard: int, start: Start, count: int) -> NoticePage:
        log = self._keys.backend(backend, shard).notices
        place = start.sequence if isinstance(start, Position) else start
        command = scripts.call(scripts.READ_NOTICES, [log], place, count, NOTICE_READ_BYTES)
        entries, more = await self._router.run(shard, command)
        return notice_page(start, entries, bool(more))

    async def _below(self, shard: int, key: str, score: int, limit: int) -> list[tuple[str, int]]:
        command = ("ZRANGE", key, "-inf", f"({score}", "BYSCORE", "LIMIT", 0, limit, "WITHSCORES")
        flat = await self._router.run(shard, command)
        pairs = zip(flat[::2], flat[1::2], strict=True)
        return [(member.decode(), int(float(at))) for member, at in pairs]
