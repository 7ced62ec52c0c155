"""The whole HTTP application."""

from collections.abc import Sequence

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from cardtable.api.dispatch import Dispatcher
from cardtable.api.rest.pages import Pages
from cardtable.api.rest.routes import Routes

_LOCALHOST = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"


def http_app(dispatcher: Dispatcher, pages: Pages, cors_origins: Sequence[str]) -> ASGIApp:
    """With no origins given, pages on localhost may call it."""
    return CORSMiddleware(
        Routes(dispatcher, pages),
        allow_origins=cors_origins,
        allow_origin_regex=None if cors_origins else _LOCALHOST,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["retry-after"],
        max_age=7200,
    )
