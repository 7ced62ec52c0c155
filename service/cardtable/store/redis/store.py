"""The store that many replicas share."""

import asyncio
from collections.abc import AsyncGenerator

from cardtable.store.backends import DEFAULT_RETENTION, Retention
from cardtable.store.base import Listener
from cardtable.store.redis.backends import RedisBackendStore
from cardtable.store.redis.due import RedisDueStore
from cardtable.store.redis.games import RedisGameStore
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.leases import RedisLeaseStore
from cardtable.store.redis.replication import WaitReplicas
from cardtable.store.redis.router import Router
from cardtable.store.redis.subscriber import Subscriber
from cardtable.store.redis.target import Target
from cardtable.store.redis.transfer import RedisTransfer
from cardtable.store.transfer import Extra, SavedGame


class RedisStore:
    def __init__(
        self,
        target: Target,
        prefix: str = "cardtable",
        wait_replicas: WaitReplicas = "auto",
        retention: Retention = DEFAULT_RETENTION,
        allow_data_loss: bool = False,
    ) -> None:
        self._target = target
        self._keys = Keys(prefix)
        self._router = Router(target, self._keys, wait_replicas, allow_data_loss)
        self.backends = RedisBackendStore(self._router, self._keys, retention)
        self._subscribed: set[str] = set()
        self.games = RedisGameStore(self._router, self._keys, self.backends, self._subscribed)
        self.due = RedisDueStore(self._router, self._keys)
        self.leases = RedisLeaseStore(self._router, self._keys)

    @property
    def reached(self) -> bool:
        return self._router.reached

    @property
    def healthy(self) -> bool:
        return self._router.healthy

    @property
    def fullness(self) -> float:
        return self._router.fullness

    async def open(self, listener: Listener) -> None:
        try:
            await self._router.open()
        except BaseException:
            self._router.close()
            raise
        self._subscriber = Subscriber(
            self._target, self._keys, self._router, listener, self._subscribed
        )

    async def close(self) -> None:
        self._subscriber.close()
        self._router.close()
        # Lets the cancelled tasks close their sockets.
        await asyncio.sleep(0.01)

    def now(self) -> int:
        return self._router.now()

    def export(self) -> AsyncGenerator[SavedGame | Extra, None]:
        return RedisTransfer(self._router, self._keys).export()

    async def restore(self, item: Extra) -> None:
        await RedisTransfer(self._router, self._keys).restore(item)

    async def is_served(self) -> bool:
        return await RedisTransfer(self._router, self._keys).is_served()

    def subscribe(self, topic: str) -> None:
        self._subscriber.want(topic, True)

    def unsubscribe(self, topic: str) -> None:
        self._subscriber.want(topic, False)
