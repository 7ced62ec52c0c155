"""What is served beside the API: probes, the OpenAPI document, docs and the web table."""

import mimetypes
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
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
        # Reading a file for each request would take a thread and a descriptor, charged to nobody.
        self._files = {
            f"/{path.relative_to(_STATIC).as_posix()}": _load(path) for path in _STATIC.rglob("*.*")
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == SOCKET_PATH:
            return await send_refusal(send, invalid(_NOT_UPGRADED))
        response = self._respond(scope)
        if response is None:
            refusal = Refusal("ROUTE_NOT_FOUND", "No call has this path. See /docs for them all.")
            return await send_refusal(send, refusal)
        if scope["method"] not in ("GET", "HEAD"):
            return await send_refusal(send, wrong_verb("GET"), [(b"allow", b"GET, HEAD")])
        return await response(scope, receive, send)

    def _respond(self, scope: Scope) -> Response | None:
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
        file = self._files.get(path)
        if file is None:
            return None
        content, headers = file
        if headers["etag"] in Headers(scope=scope).get("if-none-match", ""):
            return Response(status_code=304, headers={**_FILE_HEADERS, "etag": headers["etag"]})
        return Response(content, headers=headers, media_type=mimetypes.guess_type(path)[0])


def _load(path: Path) -> tuple[bytes, dict[str, str]]:
    content = path.read_bytes()
    return content, {**_FILE_HEADERS, "etag": f'"{sha256(content).hexdigest()[:32]}"'}
