"""The service over gRPC."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

import grpc

from cardtable.api.batch.formats import BINARY
from cardtable.api.batch.outbox import Writer
from cardtable.api.batch.stream import BatchStream
from cardtable.api.bodies import parse_in_turn
from cardtable.api.coalescing import CallCoalescer
from cardtable.api.dispatch import Dispatcher, Origin, caller_from
from cardtable.api.grpc_calls import Context, abort, charge_call
from cardtable.api.methods import BATCH, SERVICE, UNARY, WATCH, Method
from cardtable.api.relay.relay import Relay
from cardtable.api.wire import parse_request
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.runtime.workload import SLICE
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.errors import invalid


class GrpcService:
    """Its handlers take and give bytes, which gRPC passes on untouched.

    Each is declared to take a stream. It then starts as soon as its call leaves the library's
    queue, however late the request is, and so the relay knows how long that queue is.
    """

    def __init__(self, dispatcher: Dispatcher, relay: Relay) -> None:
        self._dispatcher = dispatcher
        self._relay = relay
        self._coalescer = CallCoalescer()

    def handler(self) -> grpc.GenericRpcHandler:
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            method.name: grpc.stream_unary_rpc_method_handler(self._unary(method))
            for method in UNARY
        }
        handlers[WATCH.name] = grpc.stream_stream_rpc_method_handler(self._watch)
        handlers[BATCH.name] = grpc.stream_stream_rpc_method_handler(self._batch)
        return grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)

    def _unary(self, method: Method) -> Callable[[object, Context], Awaitable[bytes]]:
        async def handle(_: object, context: Context) -> bytes:
            request, caller, origin = await self._read(method, context)
            try:
                await self._coalescer.join(self._dispatcher.in_flight)
            except asyncio.CancelledError:
                self._dispatcher.note_abandoned(method, origin)
                raise
            response = method.response_type()
            if refusal := await self._dispatcher.call(method, request, caller, origin, response):
                await abort(context, refusal)
            reply: bytes = response.SerializeToString()
            origin.hold.add_unsent(len(reply))
            return reply

        return handle

    async def _watch(self, _: object, context: Context) -> None:
        request, caller, origin = await self._read(WATCH, context)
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
            await abort(context, refusal)

    async def _batch(self, messages: AsyncIterator[bytes], context: Context) -> None:
        self._relay.gate.note_handled()
        link, hold, metadata = await charge_call(self._relay, context)
        caller, origin = caller_from(metadata), _origin("batch", hold, metadata)

        async def read() -> None:
            async for message in messages:
                link.note_message(len(message))
                await stream.submit_message(message, BINARY)

        try:
            self._dispatcher.check_room(origin.hold.account)
            origin.hold.add(budget.BATCH_STREAM_BYTES)
            stream = BatchStream(self._dispatcher, caller.api_key, origin, Writer(context.write))
            await stream.run(read())
        except Refusal as refusal:
            await abort(context, refusal)

    async def _read(self, method: Method, context: Context) -> tuple[Any, Caller, Origin]:
        self._relay.gate.note_handled()
        data: Any = grpc.aio.EOF
        with suppress(TimeoutError):
            async with asyncio.timeout(budget.REQUEST_SECONDS):
                data = await context.read()
        is_missing = data is grpc.aio.EOF
        _, hold, metadata = await charge_call(self._relay, context, 0 if is_missing else len(data))
        caller, origin = caller_from(metadata), _origin("grpc", hold, metadata)
        try:
            if is_missing:
                raise invalid(f"No request came within {budget.REQUEST_SECONDS:g} s of the call.")
            if len(data) > budget.CALL_SIZED_BYTES:
                self._dispatcher.check_room(hold.account)
            self._dispatcher.check_key(method, caller)
            return await parse_in_turn(method, data, parse_request, hold), caller, origin
        except Refusal as refusal:
            self._dispatcher.note_unread(method, origin, refusal)
            await abort(context, refusal)


def _origin(transport: str, hold: Hold, metadata: dict[str, Any]) -> Origin:
    return Origin(transport, hold, metadata.get("traceparent", ""))
