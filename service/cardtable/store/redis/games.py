"""Games, as Redis commands and scripts."""

from collections.abc import Container, Sequence
from itertools import chain

from cardtable.store.backends import IndexRemoval
from cardtable.store.base import shard_of
from cardtable.store.games import Commit, IdempotencyRecord, Outcome, Page
from cardtable.store.redis import scripts
from cardtable.store.redis.backends import RedisBackendStore, await_replicas, count_unexpired
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command
from cardtable.store.redis.router import Router


class RedisGameStore:
    def __init__(
        self, router: Router, keys: Keys, backends: RedisBackendStore, subscribed: Container[str]
    ) -> None:
        """`subscribed` has the games to which Redis has confirmed this process's subscription."""
        self._router = router
        self._keys = keys
        self._backends = backends
        self._subscribed = subscribed

    async def commit(self, commit: Commit) -> Outcome:
        game_id, record, update = commit.game_id, commit.idempotency, commit.index_update
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        names = [keys.game(game_id), keys.log(game_id)]
        # Each key costs, and a slot that is moving refuses a script that names an absent one.
        if commit.expire_at is not None or commit.due_at is not None or record:
            names.append(self._keys.backend(update.backend, shard).live if update else keys.live)
        if commit.due_at is not None or record:
            names += (keys.due, keys.clock)
        if record:
            names.append(keys.idempotency(record.key))
        arguments: Command = (
            commit.expected_etag,
            commit.etag,
            commit.snapshot,
            commit.log_length,
            b"" if commit.expire_at is None else commit.expire_at,
            b"1" if commit.live else b"0",
            b"" if commit.due_at is None else commit.due_at,
            b"1" if not commit.needs_echo and game_id in self._subscribed else b"0",
            len(commit.entries),
            *commit.entries,
        )
        if commit.parts:
            arguments += tuple(chain.from_iterable(commit.parts.items()))
        if record:
            arguments += (record.value, record.lifetime_ms)
        if update:
            command = self._backends.commit_command(commit, update, names, arguments)
        else:
            command = (b"EVALSHA", scripts.COMMIT, len(names), *names, *arguments)
        applied = await self._router.run(shard, command, durable=True)
        return Outcome.COMMITTED if applied else Outcome.CONFLICT

    async def confirm(self, game_id: str) -> None:
        if self._router.replicas_awaited(shard_of(game_id)):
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
        command = scripts.call(scripts.READ, names, start, start + count - 1)
        found = await self._router.run(shard, command)
        return Page(*found) if found else None

    async def read_latest(self, game_id: str) -> Page | None:
        return await self.read(game_id, -1, 1)

    async def parts(self, game_id: str, names: Sequence[str]) -> list[bytes | None]:
        command = ("HMGET", self._keys.game(game_id), *names)
        values: list[bytes | None] = await self._router.run(shard_of(game_id), command)
        return values

    async def delete(
        self, game_id: str, record: IdempotencyRecord, removal: IndexRemoval | None = None
    ) -> None:
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        live = self._keys.backend(removal.backend, shard).live if removal else keys.live
        names = (
            keys.game(game_id),
            keys.log(game_id),
            live,
            keys.due,
            keys.idempotency(record.key),
        )
        arguments = (record.value, record.lifetime_ms)
        if removal:
            command = self._backends.delete_command(game_id, removal, names, arguments)
        else:
            command = scripts.call(scripts.DELETE, names, *arguments)
        await self._router.run(shard, command, durable=True)

    async def idempotency_value(self, shard: int, key: str) -> bytes | None:
        command = ("GET", self._keys.shards[shard].idempotency(key))
        value: bytes | None = await self._router.run(shard, command)
        return value

    async def count_live(self) -> int:
        return await count_unexpired(self._router, [keys.live for keys in self._keys.shards])
