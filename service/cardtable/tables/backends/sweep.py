"""Takes expired games out of backends' indexes, and drops old notices. Every replica does it."""

import asyncio
import contextlib
import random

from cardtable.store.base import SHARDS, Store, StoreDamaged, StoreUnavailable
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.persistence.notices import expiry

_ROUND_SECONDS = 2.0
# A server with no backend only clears up after those that it once had.
_IDLE_ROUND_SECONDS = 120.0
_SHARDS_AT_ONCE = 8
_GAMES_AT_ONCE = 16


async def sweep_forever(store: Store, keys: BackendKeys) -> None:
    groups = range(0, SHARDS, _SHARDS_AT_ONCE)
    while True:
        for first in groups:
            # At random times, so that replicas seldom sweep the same games at once.
            seconds = _ROUND_SECONDS if keys.names else _IDLE_ROUND_SECONDS
            await asyncio.sleep(seconds / len(groups) * random.uniform(0.5, 1.5))
            shards = range(first, first + _SHARDS_AT_ONCE)
            await asyncio.gather(*(sweep_shard(store, shard) for shard in shards))


async def sweep_shard(store: Store, shard: int) -> None:
    with contextlib.suppress(StoreUnavailable, StoreDamaged):
        while await _unlist_some(store, shard):
            pass
        while await store.backends.trim_notices(shard):
            pass


async def _unlist_some(store: Store, shard: int) -> bool:
    """Says whether it is worth looking for more."""
    found = await store.backends.find_expired(shard, _GAMES_AT_ONCE)
    unlisted = await asyncio.gather(
        *(
            store.backends.unlist_expired(game_id, expiry(backend, expired_at))
            for backend, game_id, expired_at in found
        )
    )
    return any(unlisted)
