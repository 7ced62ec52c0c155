"""The calls under /v1, routed as the protos' annotations say."""

from collections.abc import Iterable
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardtable.api.direct import outlet_of
from cardtable.api.dispatch import Dispatcher, Origin, caller_from
from cardtable.api.methods import METHODS, MOVES, NEW_GAME, WATCH, Method, may_wait
from cardtable.api.rest.requests import HOLD, headers_of, read_request
from cardtable.api.rest.responses import (
    as_event,
    send_events,
    send_json,
    send_refusal,
    while_connected,
)
from cardtable.engine.errors import Refusal
from cardtable.engine.wording import listed
from cardtable.protojson import to_json
from cardtable.tables.model.caller import Caller

_GAMES = "/v1/games/"


def wrong_verb(allowed: str) -> Refusal:
    return Refusal("METHOD_NOT_ALLOWED", f"This path takes {allowed}.")


def _ending_after_head(send: Send) -> Send:
    """A stream's body would otherwise keep the connection from its next request."""

    async def send_head(message: Message) -> None:
        if message["type"] == "http.response.start":
            await send(message)
            await send({"type": "http.response.body"})

    return send_head


class Routes:
    """Bare ASGI, since a framework's request and response objects would double a move's cost."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        other_paths: ASGIApp,
        methods: Iterable[Method] = METHODS.values(),
    ) -> None:
        self._routes = {
            (each.http_verb, each.http_path): each for each in methods if each.http_path
        }
        for (verb, path), method in list(self._routes.items()):
            if verb == "GET":
                self._routes["HEAD", path] = method
        self._dispatcher = dispatcher
        self._other_paths = other_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, game_id = scope["path"].removesuffix("/"), None
        if path.startswith(_GAMES):
            game_id, slash, action = path.removeprefix(_GAMES).partition("/")
            path = f"{_GAMES}{{game_id}}{slash}{action}"
        method = self._routes.get((scope["method"], path))
        workload = self._dispatcher.workload
        if method not in MOVES and workload.is_crowded(method.cost if method else 1):
            await workload.turn()
            if scope[HOLD].account.has_left:
                # So a flood ends with its sender.
                return None
        if method is None:
            verbs = sorted(verb for verb, known in self._routes if known == path)
            if not verbs:
                return await self._other_paths(scope, receive, send)
            allow = (b"allow", ", ".join(verbs).encode())
            return await send_refusal(send, wrong_verb(listed(verbs)), [allow])

        headers = headers_of(scope)
        origin = Origin("rest", scope[HOLD], headers.get("traceparent", ""))
        try:
            if method is NEW_GAME:
                self._dispatcher.check_key(method, caller_from(headers))
            request = await read_request(method, game_id, headers, scope, receive)
        except ClientDisconnect:
            return self._dispatcher.note_abandoned(method, origin)
        except Refusal as refusal:
            self._dispatcher.note_unread(method, origin, refusal)
            return await send_refusal(send, refusal)
        caller = caller_from(headers)
        if method is WATCH:
            if scope["method"] == "HEAD":
                send = _ending_after_head(send)
            batches = self._dispatcher.watch(request, caller, origin, outlet_of(scope, as_event))
            return await while_connected(receive, send_events(send, batches))
        answering = self._answer(method, request, caller, origin, send)
        return await (
            while_connected(receive, answering) if may_wait(method, request) else answering
        )

    async def _answer(
        self, method: Method, request: Any, caller: Caller, origin: Origin, send: Send
    ) -> None:
        response = method.response_type()
        if refusal := await self._dispatcher.call(method, request, caller, origin, response):
            await send_refusal(send, refusal)
        else:
            await send_json(send, to_json(response))
