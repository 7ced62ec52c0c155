"""One connection that all of a process's calls share, pipelined."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import hiredis
from redis.asyncio.connection import Connection
from redis.exceptions import RedisError, ResponseError
from redis.exceptions import TimeoutError as RedisTimeoutError

Command: TypeAlias = tuple[str | bytes | int, ...]
pack = cast(Callable[[Command], bytes], hiredis.pack_command)

_ROUND_SIZE = 512
_WAIT_MS = 800
# A round fails after this many ticks without an answer. Counting ticks, not time, keeps a busy
# event loop from being taken for a frozen Redis.
_PATIENCE_TICKS = 8
_TICK_SECONDS = 0.25


class NotReplicated(RedisError):
    """The primary has the write, but too few replicas said that they do."""


# The packed command, whether it is durable, and its reply.
_Request: TypeAlias = tuple[bytes, bool, asyncio.Future[Any]]


class Link:
    """Sends commands in rounds: all that gather while one round is out go in the next.

    Only its own task reads the socket, so a caller that is cancelled cannot leave its reply
    for someone else.
    """

    def __init__(self, connect: Callable[[], Connection], wait_replicas: Callable[[], int]) -> None:
        self._connect = connect
        self._connection = connect()
        self._wait_replicas = wait_replicas
        self._loop = asyncio.get_running_loop()
        self._queued: list[_Request] = []
        self._sent: list[_Request] = []
        self._pump: asyncio.Task[None] | None = None
        self._has_work = asyncio.Event()
        self._watchdog: asyncio.TimerHandle | None = None
        self._silent_ticks = 0
        self._should_reconnect = False

    def send(self, command: Command, durable: bool = False) -> asyncio.Future[Any]:
        """The reply, or a `RedisError`. A durable command's reply waits for Redis's replicas."""
        reply = self._loop.create_future()
        if not self._queued:
            self._wake()
        self._queued.append((pack(command), durable, reply))
        return reply

    def drop(self, error: RedisError) -> None:
        """Fails every command in flight and closes the socket. The next command reconnects."""
        if self._pump:
            self._pump.cancel()
            self._pump = None
            self._connection = self._connect()
        for _, _, reply in self._sent + self._queued:
            if not reply.done():
                reply.set_exception(error)
        self._sent, self._queued = [], []

    def reconnect(self) -> None:
        """Has the next round go out on a new connection. No command fails for it."""
        self._should_reconnect = True

    def _wake(self) -> None:
        self._has_work.set()
        if not self._pump:
            self._silent_ticks = 0
            self._pump = self._loop.create_task(self._run(self._connection))
        if not self._watchdog:
            self._watchdog = self._loop.call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        self._watchdog = None
        self._silent_ticks += 1
        if not self._sent and not self._queued:
            self._silent_ticks = 0
        elif self._silent_ticks >= _PATIENCE_TICKS:
            self.drop(RedisTimeoutError("no answer in time"))
        else:
            self._watchdog = self._loop.call_later(_TICK_SECONDS, self._tick)

    async def _run(self, connection: Connection) -> None:
        try:
            while True:
                await self._has_work.wait()
                while self._queued:
                    self._sent, self._queued = (
                        self._queued[:_ROUND_SIZE],
                        self._queued[_ROUND_SIZE:],
                    )
                    if self._should_reconnect:
                        self._should_reconnect = False
                        await connection.disconnect(nowait=True)
                    await self._exchange(connection, self._sent)
                    self._sent, self._silent_ticks = [], 0
                self._has_work.clear()
        except Exception as error:
            # If this pump was dropped already, the commands in flight are its successor's.
            if self._pump is asyncio.current_task():
                self.drop(error if isinstance(error, RedisError) else RedisError(repr(error)))
        finally:
            await connection.disconnect(nowait=True)

    async def _exchange(self, connection: Connection, requests: list[_Request]) -> None:
        packed = [command for command, _, _ in requests]
        wanted = self._wait_replicas()
        waits = wanted > 0 and any(durable for _, durable, _ in requests)
        if waits:
            # WAIT counts only the writes of its own connection, and does nothing inside Lua.
            packed.append(pack(("WAIT", wanted, _WAIT_MS)))
        await connection.send_packed_command(b"".join(packed), check_health=False)
        held = []
        for _, durable, reply in requests:
            try:
                value = await connection.read_response()
            except ResponseError as error:
                if not reply.done():
                    reply.set_exception(error)
                continue
            if waits and durable:
                held.append((reply, value))
            elif not reply.done():
                reply.set_result(value)
        if waits:
            replicas = await connection.read_response()
            for reply, value in held:
                if reply.done():
                    continue
                if replicas >= wanted:
                    reply.set_result(value)
                else:
                    reply.set_exception(NotReplicated(f"{replicas} replicas confirmed the write"))
