"""Leases, as a sorted set in each shard."""

from collections.abc import Mapping, Sequence

from cardtable.store.redis import scripts
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.router import Router


class RedisLeaseStore:
    def __init__(self, router: Router, keys: Keys) -> None:
        self._router = router
        self._keys = keys

    async def exchange(
        self, shard: int, changes: Mapping[str, int], names: Sequence[str]
    ) -> list[int]:
        key, now = self._keys.shards[shard].leases, self._router.now()
        pairs = [part for name, end in changes.items() for part in (end, name)]
        command = scripts.call(scripts.LEASES, [key], now, len(pairs), *pairs, *names)
        return [int(end or 0) for end in await self._router.run(shard, command)]
