"""Calls that share one stream."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Any

from google.protobuf.message import Message

from cardtable.client._async_calls import AsyncCalls
from cardtable.client._batch_stream import BatchStream
from cardtable.client._calls import Call, Views
from cardtable.client._errors import CardtableError, closed
from cardtable.client._inbox import FellBehind
from cardtable.client._watch import WatchCursor
from cardtable.v1.event_pb2 import Update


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

    async def watch(
        self,
        game_id: str,
        token: str = "",
        *,
        after: str = "",
        from_start: bool = False,
        views: Views = "always",
    ) -> AsyncGenerator[Update, None]:
        """As `AsyncClient.watch`. A watch that is read slowly does not hold up the others."""
        cursor = WatchCursor(game_id, after, from_start, views, self._retry_seconds)
        while not cursor.finished:
            stream = self._stream()
            inbox = stream.watch(cursor.next_request(), token)
            try:
                while not cursor.finished and (update := await inbox.take()):
                    if cursor.advance(update):
                        yield update
                return
            except FellBehind:
                continue
            except CardtableError as error:
                await asyncio.sleep(cursor.pause_after(error))
            finally:
                stream.unwatch(inbox, has_ended=cursor.finished)

    async def _attempt(self, call: Call[Any]) -> Message:
        return await self._stream().send(call)

    def _stream(self) -> BatchStream:
        if self._is_closed:
            raise closed()
        if not (self._streams and self._streams[-1].takes_calls):
            self._streams = [stream for stream in self._streams if not stream.task.done()]
            self._streams.append(self._open_stream())
        return self._streams[-1]

    async def _close(self) -> None:
        self._is_closed = True
        tasks = [stream.task for stream in self._streams]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
