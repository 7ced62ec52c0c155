"""The service over gRPC."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Any, NoReturn, TypeAlias

import grpc

from cardtable.api.batch.formats import BINARY
from cardtable.api.batch.outbox import Writer
from cardtable.api.batch.stream import BatchStream
from cardtable.api.bodies import parse_in_turn
from cardtable.api.coalescing import CallCoalescer
from cardtable.api.dispatch import Dispatcher, Origin, caller_from
from cardtable.api.errors import as_status, status_name
from cardtable.api.grpc_connections import GrpcConnections
from cardtable.api.methods import BATCH, SERVICE, UNARY, WATCH, Method
from cardtable.api.wire import parse_request
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.runtime.workload import SLICE, current_peer
from cardtable.tables.model.caller import Caller

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"


class GrpcService:
    """Its handlers take and give bytes, which gRPC passes on untouched."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.connections = GrpcConnections(dispatcher.ledger)
        self._dispatcher = dispatcher
        self._coalescer = CallCoalescer()

    def add_to(self, server: grpc.aio.Server) -> None:
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            method.name: grpc.unary_unary_rpc_method_handler(self._unary(method))
            for method in UNARY
        }
        handlers[WATCH.name] = grpc.unary_stream_rpc_method_handler(self._watch)
        handlers[BATCH.name] = grpc.stream_stream_rpc_method_handler(self._batch)
        server.add_registered_method_handlers(SERVICE.full_name, handlers)

    def _unary(self, method: Method) -> Callable[[bytes, Context], Awaitable[bytes]]:
        async def handle(data: bytes, context: Context) -> bytes:
            caller, origin = self._begin(context, "grpc", len(data))
            request = await self._parse(method, data, caller, origin, context)
            try:
                await self._coalescer.join(self._dispatcher.in_flight)
            except asyncio.CancelledError:
                self._dispatcher.note_abandoned(method, origin)
                raise
            response = method.response_type()
            if refusal := await self._dispatcher.call(method, request, caller, origin, response):
                await _abort(context, refusal)
            reply: bytes = response.SerializeToString()
            origin.hold.add_unsent(len(reply))
            return reply

        return handle

    async def _watch(self, data: bytes, context: Context) -> None:
        caller, origin = self._begin(context, "grpc", len(data))
        request = await self._parse(WATCH, data, caller, origin, context)
        try:
            async with aclosing(self._dispatcher.watch(request, caller, origin)) as batches:
                async for updates, _ in batches:
                    if not updates:
                        # Only the first batch can be empty: this says that the watch has begun.
                        await context.send_initial_metadata(())
                    # A stalled watcher then holds only bytes, and an idle one nothing.
                    unsent = [update.binary for update in reversed(updates)]
                    updates.clear()
                    size = sum(map(len, unsent))
                    origin.hold.add_unsent(size)
                    is_catching_up = len(unsent) > SLICE // 2
                    while unsent:
                        if is_catching_up:
                            # Each write costs far more than making its update did.
                            await self._dispatcher.workload.turn()
                        await context.write(unsent.pop())
                    origin.hold.add_unsent(-size)
        except Refusal as refusal:
            await _abort(context, refusal)

    async def _batch(self, messages: AsyncIterator[bytes], context: Context) -> None:
        caller, origin = self._begin(context, "batch", 0)

        async def read() -> None:
            async for message in messages:
                self.connections.note_delivered(origin.hold.account.peer, len(message))
                await stream.submit_message(message, BINARY)

        try:
            self._dispatcher.check_room(origin.hold.account)
            origin.hold.add(budget.BATCH_STREAM_BYTES)
            stream = BatchStream(self._dispatcher, caller.api_key, origin, Writer(context.write))
            await stream.run(read())
        except Refusal as refusal:
            await _abort(context, refusal)

    def _begin(self, context: Any, transport: str, request_bytes: int) -> tuple[Caller, Origin]:
        """Charges the call to its connection, until the library has sent its last byte."""
        peer, pairs = context.peer(), context.invocation_metadata() or ()
        current_peer.set(peer)
        metadata_bytes = sum([len(name) + len(value) for name, value in pairs])
        self.connections.note_delivered(peer, metadata_bytes + request_bytes)
        # The library keeps the metadata, and so does Python.
        size = 2 * metadata_bytes + len(pairs) * budget.HEADER_BYTES + request_bytes
        hold = Hold(self.connections.account_of(peer), budget.GRPC_CALL_BYTES + size)
        # The context's own callbacks make a reference cycle, which keeps the library's memory.
        task: Any = asyncio.current_task()
        task.add_done_callback(lambda _: hold.release())
        metadata = dict(pairs)
        return caller_from(metadata), Origin(transport, hold, metadata.get("traceparent", ""))

    async def _parse(
        self, method: Method, data: bytes, caller: Caller, origin: Origin, context: Context
    ) -> Any:
        try:
            if len(data) > budget.CALL_SIZED_BYTES:
                self._dispatcher.check_room(origin.hold.account)
            self._dispatcher.check_key(method, caller)
            return await parse_in_turn(method, data, parse_request, origin.hold)
        except Refusal as refusal:
            self._dispatcher.note_unread(method, origin, refusal)
            await _abort(context, refusal)


async def _abort(context: Context, refusal: Refusal) -> NoReturn:
    details = ("grpc-status-details-bin", as_status(refusal).SerializeToString())
    try:
        await context.abort(
            grpc.StatusCode[status_name(refusal.reason)], refusal.message, (details,)
        )
    except grpc.aio.AbortError as error:
        # The library keeps the error. Through its frames, that would keep the call and its request.
        task: Any = asyncio.current_task()
        task.add_done_callback(partial(_forget_frames, error))
        raise


def _forget_frames(error: BaseException, _: object) -> None:
    error.__traceback__ = error.__context__ = None
