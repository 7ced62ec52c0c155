"""The calls under /cardtable.v1.GameService/, in whichever protocol the content type names."""

import asyncio
from contextlib import aclosing
from typing import Any

from google.rpc import code_pb2
from google.rpc.status_pb2 import Status
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from cardtable.api.bodies import inflate, parse_in_turn, read_body
from cardtable.api.connect.protocols import (
    PROTOCOLS,
    ConnectStream,
    ConnectUnary,
    Protocol,
    trailers_of,
)
from cardtable.api.connect.replies import Reply
from cardtable.api.direct import outlet_of
from cardtable.api.dispatch import Dispatcher, Origin, caller_from
from cardtable.api.errors import as_status
from cardtable.api.methods import SERVICE, UNARY, WATCH, Method, may_wait
from cardtable.api.rest.requests import HOLD, headers_of
from cardtable.api.rest.responses import send_json, send_refusal, while_connected
from cardtable.api.rest.routes import wrong_verb
from cardtable.engine.errors import Refusal, quoted
from cardtable.engine.wording import listed
from cardtable.tables.model.errors import invalid

_PATH = f"/{SERVICE.full_name}/"
_METHODS = {method.name: method for method in (*UNARY, WATCH)}
_UNARY_PROTOCOLS = {name: p for name, p in PROTOCOLS.items() if not isinstance(p, ConnectStream)}
_STREAM_PROTOCOLS = {name: p for name, p in PROTOCOLS.items() if not isinstance(p, ConnectUnary)}
_TOO_LATE = Status(code=code_pb2.DEADLINE_EXCEEDED, message="The call's deadline has passed.")


class ConnectService:
    def __init__(self, dispatcher: Dispatcher, other_paths: ASGIApp) -> None:
        self._dispatcher = dispatcher
        self._other_paths = other_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith(_PATH):
            return await self._other_paths(scope, receive, send)
        if scope["method"] != "POST":
            return await send_refusal(send, wrong_verb("POST"), [(b"allow", b"POST")])
        name, headers = scope["path"].removeprefix(_PATH), headers_of(scope)
        method = _METHODS.get(name)
        offered = _STREAM_PROTOCOLS if method is WATCH else _UNARY_PROTOCOLS
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        protocol = (offered if method else PROTOCOLS).get(content_type)
        if protocol is None:
            return await _refuse_content_type(send, list(offered))
        if content_type == "application/grpc" and "-text" in headers.get("accept", ""):
            return await _refuse_text_by_proxy(send)
        if method is None:
            problem = f"This port has no call {quoted(name)}. It has every unary call, and Watch."
            return await Reply(protocol, send).refuse(Refusal("METHOD_NOT_ALLOWED", problem))
        return await _Call(self._dispatcher, method, protocol, headers, scope, send).run(receive)


class _Call:
    def __init__(
        self,
        dispatcher: Dispatcher,
        method: Method,
        protocol: Protocol,
        headers: dict[str, str],
        scope: Scope,
        send: Send,
    ) -> None:
        self._dispatcher = dispatcher
        self._method = method
        self._protocol = protocol
        self._headers = headers
        self._scope = scope
        self._caller = caller_from(headers)
        self._origin = Origin(protocol.transport, scope[HOLD], headers.get("traceparent", ""))
        self._reply = Reply(protocol, send)

    async def run(self, receive: Receive) -> None:
        try:
            seconds = self._protocol.timeout(self._headers)
            request = await self._read(receive)
        except ClientDisconnect:
            return self._dispatcher.note_abandoned(self._method, self._origin)
        except Refusal as refusal:
            self._dispatcher.note_unread(self._method, self._origin, refusal)
            return await self._reply.refuse(refusal)
        answering = self._answer(request, seconds)
        is_long = self._method is WATCH or may_wait(self._method, request)
        return await (while_connected(receive, answering) if is_long else answering)

    async def _read(self, receive: Receive) -> Any:
        method, headers, hold = self._method, self._headers, self._origin.hold
        self._dispatcher.check_key(method, self._caller)
        # Base64 adds a third.
        body = await read_body(method, headers, receive, framing=method.max_bytes // 2)
        body = await inflate(method, body, headers.get("content-encoding", ""), hold)
        data, is_compressed = self._protocol.unframe(body)
        if is_compressed:
            name = self._protocol.encoding_header
            if headers.get(name, "identity").lower() == "identity":
                raise invalid(f"The message is marked as compressed, but {name} does not say how.")
            data = await inflate(method, data, headers[name], hold)
        return await parse_in_turn(method, data, self._protocol.codec.parse, hold)

    async def _answer(self, request: Any, seconds: float | None) -> None:
        handle = self._watch if self._method is WATCH else self._unary
        try:
            async with asyncio.timeout(seconds):
                last_message = await handle(request)
        except Refusal as refusal:
            await self._reply.refuse(refusal)
        except TimeoutError:
            await self._reply.fail(_TOO_LATE, 504)
        else:
            await self._reply.succeed(last_message)

    async def _unary(self, request: Any) -> bytes:
        method, response = self._method, self._method.response_type()
        refusal = await self._dispatcher.call(method, request, self._caller, self._origin, response)
        if refusal:
            raise refusal
        return self._protocol.codec.encode(response)

    async def _watch(self, request: Any) -> None:
        outlet = outlet_of(self._scope, self._reply.framed)
        batches = self._dispatcher.watch(request, self._caller, self._origin, outlet)
        async with aclosing(batches):
            async for updates, _ in batches:
                await self._reply.stream(updates)


async def _refuse_text_by_proxy(send: Send) -> None:
    """Envoy's base64 ends only at HTTP/2 trailers, so any answer with a body would hang."""
    refusal = Refusal(
        "METHOD_NOT_ALLOWED",
        "A proxy has turned this grpc-web-text call into gRPC. Have the proxy send it to the gRPC "
        "port, turn off its grpc_web filter, or use gRPC-Web's binary form.",
    )
    headers = [(b"content-type", b"application/grpc"), (b"content-length", b"0")]
    headers += trailers_of(as_status(refusal))
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body"})


async def _refuse_content_type(send: Send, accepted: list[str]) -> None:
    refusal = invalid(f"The content type must be {listed(accepted)}.", choices=accepted)
    body = PROTOCOLS["application/json"].ending(as_status(refusal))
    await send_json(send, body, 415, [(b"accept-post", ", ".join(accepted).encode())])
