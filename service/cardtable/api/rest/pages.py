"""What is served beside the API: probes, the OpenAPI document, docs and the web table."""

from collections.abc import Callable
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from cardtable.api.rest.responses import send_refusal
from cardtable.api.rest.routes import wrong_verb
from cardtable.api.websocket.handshake import SOCKET_PATH
from cardtable.engine.errors import Refusal
from cardtable.tables.model.errors import invalid

_STATIC = Path(__file__).parents[1] / "static"
_NOT_UPGRADED = (
    "This path is a WebSocket, and the request did not ask to upgrade. If your client did, a proxy "
    "has dropped its Upgrade and Connection headers."
)
_FILE_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; object-src 'none'; frame-ancestors 'self'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # Checked on each visit, so that an upgrade shows at once.
    "cache-control": "no-cache",
}


class Pages:
    def __init__(self, why_not_ready: Callable[[], str]) -> None:
        self._why_not_ready = why_not_ready
        self._files = StaticFiles(directory=_STATIC)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == SOCKET_PATH:
            return await send_refusal(send, invalid(_NOT_UPGRADED))
        try:
            response = await self._respond({**scope, "method": "GET"})
        except (HTTPException, OSError):
            refusal = Refusal("ROUTE_NOT_FOUND", "No call has this path. See /docs for them all.")
            return await send_refusal(send, refusal)
        if scope["method"] not in ("GET", "HEAD"):
            return await send_refusal(send, wrong_verb("GET"), [(b"allow", b"GET, HEAD")])
        return await response(scope, receive, send)

    async def _respond(self, scope: Scope) -> Response:
        match path := scope["path"]:
            case "/healthz":
                return PlainTextResponse("ok\n")
            case "/readyz":
                problem = self._why_not_ready()
                return PlainTextResponse(f"{problem or 'ready'}\n", 503 if problem else 200)
            case "/docs":
                # Relative, so that it holds behind a proxy that adds a prefix.
                return RedirectResponse("docs/")
        if path.endswith("/"):
            path += "index.html"
        if path != "/openapi.json" and not path.startswith("/docs/"):
            path = f"/web{path}"
        response = await self._files.get_response(path.lstrip("/"), scope)
        response.headers.update(_FILE_HEADERS)
        return response
