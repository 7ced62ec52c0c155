"""Which web pages may call the server."""

import re
from collections.abc import Awaitable, Sequence
from functools import lru_cache

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCALHOST = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"
_EXPOSED = (b"access-control-expose-headers", b"retry-after")
_VARY = (b"vary", b"Origin")


def is_allowed_origin(origin: str, origins: Sequence[str]) -> bool:
    """With no origins given, pages on localhost may call the server."""
    if not origins:
        return re.fullmatch(_LOCALHOST, origin) is not None
    return "*" in origins or origin in origins


def with_cors(app: ASGIApp, origins: Sequence[str]) -> ASGIApp:
    """Starlette answers preflights.

    Its way of adding to other answers costs as much as the engine's move, so their headers are
    worked out once for each origin.
    """
    preflights = CORSMiddleware(
        app,
        allow_origins=origins,
        allow_origin_regex=None if origins else _LOCALHOST,
        allow_methods=["GET", "HEAD", "POST", "DELETE"],
        allow_headers=["*"],
        max_age=7200,
    )

    @lru_cache(maxsize=64)
    def headers_for(origin: bytes | None) -> list[tuple[bytes, bytes]]:
        if origin is None or not is_allowed_origin(origin.decode("latin-1"), origins):
            return [_VARY]
        allowed = b"*" if "*" in origins else origin
        return [(b"access-control-allow-origin", allowed), _EXPOSED, _VARY]

    def serve(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        verb, origin = scope["method"], dict(scope["headers"]).get(b"origin")
        if verb == "OPTIONS":
            return preflights(scope, receive, send)
        if verb == "POST" and origin is None:
            # No cache keeps the answer to a POST, so it needs no `Vary`.
            return app(scope, receive, send)

        def send_with_headers(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *headers_for(origin)]
            return send(message)

        return app(scope, receive, send_with_headers)

    return serve
