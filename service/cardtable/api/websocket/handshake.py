"""Who may open a socket."""

from collections.abc import Sequence
from http import HTTPStatus

from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from cardtable.api.rest.cors import is_allowed_origin

SOCKET_PATH = "/v1/socket"


def respond(protocol: ServerProtocol, request: Request, cors_origins: Sequence[str]) -> Response:
    """Browsers do not apply CORS to a WebSocket, so the server must check the page's origin."""
    headers = request.headers
    own_hosts = {*headers.get_all("host"), *headers.get_all("x-forwarded-host")}
    for origin in headers.get_all("origin"):
        is_own_page = origin.partition("://")[2] in own_hosts
        if not is_own_page and not is_allowed_origin(origin, cors_origins):
            return protocol.reject(
                HTTPStatus.FORBIDDEN,
                "Pages from this origin may not call the server. Add it to --cors-origins.\n",
            )
    return protocol.accept(request)
