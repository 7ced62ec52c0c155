"""Hears of watched games' changes, on one connection to each primary."""

import asyncio
import contextlib

from redis.asyncio.connection import Connection
from redis.exceptions import NoPermissionError, RedisError

from cardtable.runtime.supervisor import supervise
from cardtable.store.base import Listener, shard_of
from cardtable.store.redis.keys import Keys, game_id_in
from cardtable.store.redis.link import pack
from cardtable.store.redis.router import Router
from cardtable.store.redis.target import Address, Target
from cardtable.store.redis.topology import Layout

_PING_SECONDS = 2.0
_SILENCE_SECONDS = 10.0
_RETRY_SECONDS = 0.25


class Subscriber:
    def __init__(
        self, target: Target, keys: Keys, router: Router, listener: Listener, confirmed: set[str]
    ) -> None:
        """It keeps in `confirmed` the topics to which Redis has said that it is subscribed."""
        self._confirmed = confirmed
        self._target = target
        self._keys = keys
        self._router = router
        self._listener = listener
        self._wanted: set[str] = set()
        self._changed: set[str] = set()
        self._has_changes = asyncio.Event()
        self._task = supervise("redis subscriber", self._run)

    def close(self) -> None:
        self._task.cancel()

    def want(self, game_id: str, wanted: bool) -> None:
        if wanted:
            self._wanted.add(game_id)
        else:
            self._wanted.discard(game_id)
            self._confirmed.discard(game_id)
        self._changed.add(game_id)
        self._has_changes.set()

    async def _run(self) -> None:
        while True:
            await self._has_changes.wait()
            self._changed.clear()
            if self._router.layout:
                try:
                    await self._session(self._router.layout)
                except* NoPermissionError:
                    # The start has warned of it, and watchers get by on their own checks.
                    await asyncio.sleep(_SILENCE_SECONDS)
                except* (RedisError, TimeoutError):
                    pass
            self._has_changes.set()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _session(self, layout: Layout) -> None:
        """Subscribes afresh, and keeps up until something fails or a primary changes."""
        connections = {address: self._target.connection(address) for address in set(layout)}
        self._changed = set(self._wanted)
        try:
            async with asyncio.TaskGroup() as readers:
                for connection in connections.values():
                    async with asyncio.timeout(_SILENCE_SECONDS):
                        await connection.connect()  # type: ignore[no-untyped-call]
                    readers.create_task(self._read(connection))
                while self._router.layout is layout:
                    for address, commands in self._take_changes(layout).items():
                        if not connections[address].is_connected:
                            raise RedisError("the subscription was lost")
                        await connections[address].send_packed_command(b"".join(commands))
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(_PING_SECONDS):
                            await self._has_changes.wait()
                raise RedisError("a primary has changed")
        finally:
            self._confirmed.clear()
            for connection in connections.values():
                await connection.disconnect(nowait=True)

    def _take_changes(self, layout: Layout) -> dict[Address, list[bytes]]:
        commands = {address: [pack(("PING",))] for address in set(layout)}
        for game_id in self._changed:
            verb = "SSUBSCRIBE" if game_id in self._wanted else "SUNSUBSCRIBE"
            commands[layout[shard_of(game_id)]].append(pack((verb, self._keys.game(game_id))))
        self._changed.clear()
        self._has_changes.clear()
        return commands

    async def _read(self, connection: Connection) -> None:
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(_SILENCE_SECONDS) as deadline:
            while True:
                match await connection.read_response():
                    case [b"smessage", channel, etag]:
                        self._listener(game_id_in(channel), etag.decode(errors="replace") or None)
                    case [b"ssubscribe", channel, _]:
                        if (game_id := game_id_in(channel)) in self._wanted:
                            self._confirmed.add(game_id)
                        # The game may have changed before the subscription took hold.
                        self._listener(game_id, None)
                    case [b"sunsubscribe", channel, _]:
                        # Redis also says this unasked, when a slot moves to another node.
                        self._confirmed.discard(game_id_in(channel))
                    case _:
                        # Such as a ping's answer. A timer for each move would cost more.
                        deadline.reschedule(loop.time() + _SILENCE_SECONDS)
