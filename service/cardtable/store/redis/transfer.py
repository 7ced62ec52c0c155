"""Redis's side of a copy between stores."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from functools import partial
from operator import itemgetter

from cardtable.store.backends import IndexUpdate
from cardtable.store.base import SHARDS, StoreDamaged, StoreUnavailable, shard_of
from cardtable.store.due import NOT_DUE, ROLL_CALL, Outage, with_outage
from cardtable.store.games import IdempotencyRecord
from cardtable.store.redis import scripts
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.router import Router
from cardtable.store.transfer import (
    NOTICES_PER_ITEM,
    Extra,
    SavedGame,
    SavedHeartbeat,
    SavedNotices,
    SavedRecord,
    SavedWebhookCursor,
)

_GAMES_AT_ONCE = 32
_ANSWER_SECONDS = 1.0


class RedisTransfer:
    def __init__(self, router: Router, keys: Keys) -> None:
        self._router = router
        self._keys = keys

    async def export(self) -> AsyncGenerator[SavedGame | Extra, None]:
        names_by_shard = await self._names_by_shard()
        for shard, names in enumerate(names_by_shard):
            async for game in self._games(shard, names):
                yield game
            for name in names:
                async for item in self._extras(shard, name):
                    yield item
        if timed := [shard for shard, names in enumerate(names_by_shard) if "due" in names]:
            yield await self._heartbeat(timed)

    async def restore(self, item: Extra) -> None:
        command: tuple[str | bytes | int, ...]
        match item:
            case SavedRecord(shard, (key, value, lifetime_ms)):
                name = self._keys.shards[shard].idempotency(key)
                command = ("SET", name, value, "PX", lifetime_ms)
            case SavedNotices(backend, shard, entries):
                log = self._keys.backend(backend, shard).notices
                names = (log, self._keys.shards[shard].oldest_notices)
                command = scripts.call(scripts.RESTORE_NOTICES, names, backend, *entries)
            case SavedWebhookCursor(backend, cursor):
                shard, command = 0, ("HSET", self._keys.webhook(backend), "cursor", cursor)
            case SavedHeartbeat(polled_at, outages):
                fields = ("polled_at", polled_at, "outages", json.dumps(outages))
                for shard, keys in enumerate(self._keys.shards):
                    await self._router.run(shard, ("HSET", keys.clock, *fields), durable=True)
                return
        await self._router.run(shard, command, durable=True)

    async def is_served(self) -> bool:
        """Calls the roll. Only an answer counts, since a Redis's databases share channels."""
        run, now = partial(self._router.run, shard_of(ROLL_CALL)), self._router.now()
        # A full Redis refuses the script, and its games must still be able to leave.
        with suppress(StoreUnavailable):
            if await run(scripts.call(scripts.ROLL_CALL, self._keys.for_roll_call, now)):
                await asyncio.sleep(_ANSWER_SECONDS)
                return bool(await run(("ZCOUNT", self._keys.roll_answers, now, "+inf")))
        return False

    async def _heartbeat(self, shards: list[int]) -> SavedHeartbeat:
        """One for all the shards, with the outages of each."""
        polls, pairs = [], []
        for shard in shards:
            command = ("HMGET", self._keys.shards[shard].clock, "polled_at", "outages")
            polled_at, stored = await self._router.run(shard, command)
            polls.append(int(polled_at or 0))
            pairs += json.loads(stored or "[]")
        outages: list[Outage] = []
        for start, end in sorted(pairs, key=itemgetter(1)):
            outages = with_outage(outages, start, end)
        return SavedHeartbeat(min(polls), outages)

    async def _names_by_shard(self) -> list[set[str]]:
        """The keys of each shard, without their stem. Each primary is scanned once."""
        shard_by_stem = {keys.stem.encode(): shard for shard, keys in enumerate(self._keys.shards)}
        length, pattern = len(self._keys.shards[0].stem), f"{self._keys.prefix}:{{??}}:*"
        names = [set[str]() for _ in range(SHARDS)]
        for shard in {node: shard for shard, node in enumerate(self._router.layout)}.values():
            cursor = None
            while cursor != b"0":
                command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
                cursor, found = await self._router.run(shard, command)
                for key in found:
                    if key[:length] in shard_by_stem:
                        names[shard_by_stem[key[:length]]].add(key[length:].decode())
        return names

    async def _games(self, shard: int, names: set[str]) -> AsyncIterator[SavedGame]:
        listed = await self._router.run(shard, ("ZRANGE", self._keys.shards[shard].listed, 0, -1))
        owners = {name.removeprefix("game:"): "" for name in names if name.startswith("game:")}
        owners.update(member.decode().split(":")[::-1] for member in listed)
        games = list(owners.items())
        for start in range(0, len(games), _GAMES_AT_ONCE):
            reads = (self._game(shard, *each) for each in games[start : start + _GAMES_AT_ONCE])
            for game in filter(None, await asyncio.gather(*reads)):
                yield game

    async def _game(self, shard: int, game_id: str, backend: str) -> SavedGame | None:
        keys, run = self._keys.shards[shard], partial(self._router.run, shard)
        key, own = keys.game(game_id), self._keys.backend(backend, shard)
        flat, log, is_live, due_at, expire_at = await asyncio.gather(
            run(("HGETALL", key)),
            run(("LRANGE", keys.log(game_id), 0, -1)),
            run(("ZSCORE", own.live if backend else keys.live, key)),
            run(("ZSCORE", keys.due, key)),
            run(("PEXPIRETIME", key)),
        )
        has_expired, update = expire_at == -2, None
        if backend:
            prefix, entries, listed_until = await asyncio.gather(
                run(("HGET", own.prefixes, game_id)),
                run(("HGET", own.entries, game_id)),
                run(("ZSCORE", keys.listed, f"{backend}:{game_id}")),
            )
            update = IndexUpdate(backend, prefix or b"", (entries or b"").decode().split())
            expire_at = int(float(listed_until or 1))
        if has_expired:
            # Only its last notice is left to write, so any snapshot and log will do.
            return update and SavedGame(
                game_id, "expired", b"", [b""], {}, expire_at, bool(is_live), NOT_DUE, update
            )
        parts = {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}
        if not (log and expire_at > 0 and parts.keys() >= {"etag", "snapshot"}):
            raise StoreDamaged(f"The game {game_id} is damaged. Delete the key {key} first")
        etag, snapshot = parts.pop("etag").decode(), parts.pop("snapshot")
        due_at = int(float(due_at or NOT_DUE))
        return SavedGame(
            game_id, etag, snapshot, log, parts, expire_at, bool(is_live), due_at, update
        )

    async def _extras(self, shard: int, name: str) -> AsyncIterator[Extra]:
        key, run = self._keys.shards[shard].stem + name, partial(self._router.run, shard)
        match name.split(":"):
            case ["memo", *record_key]:
                value, lifetime_ms = await asyncio.gather(run(("GET", key)), run(("PTTL", key)))
                if value and lifetime_ms > 0:
                    record = IdempotencyRecord(":".join(record_key), value, lifetime_ms)
                    yield SavedRecord(shard, record)
            case ["backend", backend, "notices"]:
                for start in range(0, await run(("LLEN", key)), NOTICES_PER_ITEM):
                    entries = await run(("LRANGE", key, start, start + NOTICES_PER_ITEM - 1))
                    yield SavedNotices(backend, shard, entries)
            case ["backend", backend, "webhook"]:
                if cursor := await run(("HGET", key, "cursor")):
                    yield SavedWebhookCursor(backend, cursor.decode())
