"""Calls that share one stream."""

import asyncio
from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from cardtable.client._async_calls import AsyncCalls
from cardtable.client._batch_stream import BatchStream
from cardtable.client._calls import Call
from cardtable.client._errors import closed


class Batch(AsyncCalls):
    """The calls of `AsyncClient`, on one stream. Get one from `AsyncClient.batch()`.

    Calls made in one turn of the event loop travel in one message. Await a game's call before
    making its next, since a call that is retried goes behind those made meanwhile.
    """

    def __init__(self, open_stream: Callable[[], BatchStream], retry_seconds: float) -> None:
        self._open_stream = open_stream
        self._retry_seconds = retry_seconds
        self._is_closed = False
        # Only the last takes calls. Earlier ones may still owe answers.
        self._streams: list[BatchStream] = []

    async def _attempt(self, call: Call[Any]) -> Message:
        if self._is_closed:
            raise closed()
        if not (self._streams and self._streams[-1].takes_calls):
            self._streams = [stream for stream in self._streams if not stream.task.done()]
            self._streams.append(self._open_stream())
        return await self._streams[-1].send(call)

    async def _close(self) -> None:
        self._is_closed = True
        tasks = [stream.task for stream in self._streams]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
