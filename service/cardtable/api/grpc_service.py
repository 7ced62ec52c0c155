"""The service over gRPC."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias

import grpc

from cardtable.api.batch import BatchStream
from cardtable.api.coalescing import CallCoalescer
from cardtable.api.dispatch import Dispatcher, Origin, caller_from
from cardtable.api.errors import as_status, status_name
from cardtable.api.methods import BATCH, SERVICE, UNARY, WATCH, Method
from cardtable.api.wire import parse_request
from cardtable.engine.errors import Refusal
from cardtable.runtime.workload import SLICE, current_peer
from cardtable.tables.model.caller import Caller

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

# A reply of up to this size is no more than the rest of its call takes.
_SMALL_REPLY_BYTES = 16 << 10


class GrpcService:
    """Its handlers take and give bytes, which gRPC passes on untouched."""

    def __init__(self, dispatcher: Dispatcher) -> None:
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
            caller, origin = _sender(context, "grpc")
            try:
                await self._coalescer.join(self._dispatcher.in_flight)
            except asyncio.CancelledError:
                self._dispatcher.note_abandoned(method, origin)
                raise
            request = await self._parse(method, data, origin, context)
            response = method.response_type()
            if refusal := await self._dispatcher.call(method, request, caller, origin, response):
                await _abort(context, refusal)
            reply: bytes = response.SerializeToString()
            if len(reply) > _SMALL_REPLY_BYTES:
                self._count_until_sent(len(reply), context)
            return reply

        return handle

    def _count_until_sent(self, size: int, context: Any) -> None:
        note_unsent, peer = self._dispatcher.workload.note_unsent, current_peer.get()
        note_unsent(peer, size)
        context.add_done_callback(lambda _: note_unsent(peer, -size))

    async def _watch(self, data: bytes, context: Context) -> None:
        caller, origin = _sender(context, "grpc")
        request = await self._parse(WATCH, data, origin, context)
        try:
            async with aclosing(self._dispatcher.watch(request, caller, origin)) as batches:
                async for updates, _ in batches:
                    if not updates:
                        # Only the first batch can be empty: this says that the watch has begun.
                        await context.send_initial_metadata(())
                    # A stalled watcher then holds only bytes, and an idle one nothing.
                    unsent = [update.binary for update in reversed(updates)]
                    updates.clear()
                    is_catching_up = len(unsent) > SLICE // 2
                    while unsent:
                        if is_catching_up:
                            # Each write costs far more than making its update did.
                            await self._dispatcher.workload.turn()
                        await context.write(unsent.pop())
        except Refusal as refusal:
            await _abort(context, refusal)
        except grpc.aio.InternalError:
            _end_quietly()

    async def _batch(self, messages: AsyncIterator[bytes], context: Context) -> None:
        caller, origin = _sender(context, "batch")
        try:
            await BatchStream(self._dispatcher, caller.api_key, origin).run(messages, context.write)
        except Refusal as refusal:
            await _abort(context, refusal)
        except grpc.aio.InternalError:
            _end_quietly()

    async def _parse(self, method: Method, data: bytes, origin: Origin, context: Context) -> Any:
        try:
            return parse_request(method, data or b"")
        except Refusal as refusal:
            self._dispatcher.note_unread(method, origin, refusal)
            await _abort(context, refusal)


def _sender(context: Context, transport: str) -> tuple[Caller, Origin]:
    current_peer.set(context.peer())
    pairs: Any = context.invocation_metadata()
    metadata = dict(pairs or ())
    return caller_from(metadata), Origin(transport, metadata.get("traceparent", ""))


async def _abort(context: Context, refusal: Refusal) -> NoReturn:
    details = ("grpc-status-details-bin", as_status(refusal).SerializeToString())
    await context.abort(grpc.StatusCode[status_name(refusal.reason)], refusal.message, (details,))


def _end_quietly() -> NoReturn:
    """A write fails when the client has left, and gRPC logs any end but a cancellation."""
    raise asyncio.CancelledError
