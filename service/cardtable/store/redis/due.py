"""Due work, as Redis scripts."""

import uuid

import structlog

from cardtable.store.base import shard_of
from cardtable.store.due import MAX_OUTAGES, OUTAGE_MS, ROLL_CALL, Claim, Outage
from cardtable.store.redis import scripts
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.router import Router

_log = structlog.get_logger()


class RedisDueStore:
    def __init__(self, router: Router, keys: Keys) -> None:
        self._router = router
        self._keys = keys
        self._replica = uuid.uuid4().hex
        # By shard, when this replica last polled it.
        self._polled_at: dict[int, int] = {}

    async def claim(self, shard: int, lease_ms: int, limit: int) -> Claim:
        keys = self._keys.shards[shard]
        names = (keys.live, keys.due, keys.clock)
        arguments = (lease_ms, limit, OUTAGE_MS, MAX_OUTAGES, self._lost_since(shard) or "")
        command = scripts.call(scripts.CLAIM, names, *arguments)
        now, outages, next_due_at, games = await self._router.run(shard, command)
        self._polled_at[shard] = now
        game_ids = [game_id for key in games if (game_id := self._keys.game_id_on(shard, key))]
        if len(game_ids) < len(games):
            strays = [key for key in games if not self._keys.game_id_on(shard, key)]
            _log.error("removing due members that are not games", key=keys.due, count=len(strays))
            await self._router.run(shard, ("ZREM", keys.due, *strays))
        return Claim(game_ids, now, now + lease_ms, list(map(Outage._make, outages)), next_due_at)

    async def release(self, game_id: str, leased_until: int, due_at: int) -> None:
        shard = shard_of(game_id)
        keys = self._keys.shards[shard]
        arguments = (keys.game(game_id), leased_until, due_at)
        await self._router.run(shard, scripts.call(scripts.RELEASE, [keys.due], *arguments))

    async def call_roll(self, called_at: int) -> int:
        command = scripts.call(scripts.ROLL_CALL, self._keys.for_roll_call, called_at)
        silent: int = await self._router.run(shard_of(ROLL_CALL), command)
        return silent

    async def answer_roll(self, called_at: int) -> None:
        key = self._keys.roll_answers
        command = scripts.call(scripts.ROLL_ANSWER, [key], self._replica, called_at)
        await self._router.run(shard_of(ROLL_CALL), command)

    def _lost_since(self, shard: int) -> int | None:
        """The start of an outage that only this replica may know of: it failed, or it stalled."""
        was_interrupted = self._router.take_interruption(shard)
        recently = self._router.now() - OUTAGE_MS
        polled_at = self._polled_at.get(shard, recently)
        return min(polled_at, recently) if was_interrupted or polled_at < recently else None
