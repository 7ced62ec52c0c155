"""Due work, as Redis scripts."""

import structlog

from cardtable.store.base import shard_of
from cardtable.store.due import OUTAGE_MS, Claim
from cardtable.store.redis import scripts
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.router import Router

_log = structlog.get_logger()


class RedisDueStore:
    def __init__(self, router: Router, keys: Keys) -> None:
        self._router = router
        self._keys = keys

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
