"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self, Unpack

import grpc
from google.protobuf.message import Message

from cardtable.client._async_calls import AsyncCalls
from cardtable.client._backend_calls import POLL_SECONDS, FollowedNotice, GameFilters, with_cursors
from cardtable.client._base import BaseClient
from cardtable.client._batch import Batch
from cardtable.client._batch_stream import BatchStream
from cardtable.client._calls import Call, Views
from cardtable.client._replicas import ChannelOptions
from cardtable.client._watch import WatchCursor
from cardtable.v1.backend_pb2 import GameSummary
from cardtable.v1.event_pb2 import Update


class AsyncClient(BaseClient[grpc.aio.Channel], AsyncCalls):
    """`Client` for asyncio, with `batch` besides. It belongs to the loop of its first call."""

    async def watch(
        self,
        game_id: str,
        token: str = "",
        *,
        after: str = "",
        from_start: bool = False,
        views: Views = "always",
    ) -> AsyncGenerator[Update, None]:
        """As `Client.watch`, for `async for`."""
        cursor = WatchCursor(game_id, after, from_start, views, self._retry_seconds)
        metadata = self._metadata(token)
        while not cursor.finished:
            replica = self._replicas.next()
            stream = replica.stub.Watch(cursor.next_request(), metadata=metadata)
            try:
                async for update in stream:
                    if cursor.advance(update):
                        yield update
                return
            except grpc.RpcError as failure:
                if not cursor.finished:
                    await asyncio.sleep(cursor.pause_after(replica.failed(failure)))
            finally:
                stream.cancel()

    async def iter_games(self, **filters: Unpack[GameFilters]) -> AsyncGenerator[GameSummary, None]:
        """As `Client.iter_games`, for `async for`."""
        page_token = ""
        while True:
            page = await self.list_games(page_token=page_token, **filters)
            for game in page.games:
                yield game
            if not (page_token := page.next_page_token):
                return

    async def follow_notices(
        self, *, after: str = "", from_now: bool = False, kinds: Sequence[str] = ()
    ) -> AsyncGenerator[FollowedNotice, None]:
        """As `Client.follow_notices`, for `async for`."""
        page = await self.list_notices(after=after, from_now=from_now, kinds=kinds)
        while True:
            for followed in with_cursors(page, after):
                yield followed
            after = page.next_after
            page = await self.list_notices(after=after, kinds=kinds, wait_seconds=POLL_SECONDS)

    @asynccontextmanager
    async def batch(self) -> AsyncIterator[Batch]:
        """Gives the same calls on one shared stream, which is far cheaper for many games."""
        batch = Batch(self._open_stream, self._retry_seconds)
        try:
            yield batch
        finally:
            await batch._close()

    async def close(self) -> None:
        for channel in self._replicas.close():
            await channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _connect(self, target: str, options: ChannelOptions) -> grpc.aio.Channel:
        if self._credentials is None:
            return grpc.aio.insecure_channel(target, options)
        return grpc.aio.secure_channel(target, self._credentials, options)

    def _open_stream(self) -> BatchStream:
        return BatchStream(self._replicas.next(), self._key_metadata, self._attempt_seconds)

    async def _attempt(self, call: Call[Any]) -> Message:
        replica = self._replicas.next()
        try:
            response: Message = await replica.rpcs[call.name](
                call.request,
                metadata=self._metadata(call.token),
                timeout=self._attempt_seconds + call.wait_seconds,
            )
        except grpc.RpcError as failure:
            raise replica.failed(failure) from None
        return response
