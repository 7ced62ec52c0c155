"""One call's HTTP response, in its protocol."""

from google.rpc.status_pb2 import Status
from starlette.types import Send

from cardtable.api.connect.protocols import ConnectUnary, Protocol
from cardtable.api.errors import as_status, http_code
from cardtable.api.rest.responses import PRIVATE, UNBUFFERED, send_json
from cardtable.engine.errors import Refusal
from cardtable.tables.streams.encoding import EncodedUpdate

# Where Connect's HTTP status for an error is not REST's.
_CONNECT_HTTP_CODES = {405: 501, 413: 429}
_OK = Status()


class Reply:
    def __init__(self, protocol: Protocol, send: Send) -> None:
        self._protocol = protocol
        self._send = send
        self._is_streaming = False

    async def stream(self, updates: list[EncodedUpdate]) -> None:
        """With no updates, this still tells the client that the stream has begun."""
        body = b"".join(map(self.framed, updates))
        # An idle or stalled watcher then holds no view.
        updates.clear()
        if not self._is_streaming:
            await self._start(UNBUFFERED)
            self._is_streaming = True
        await self._send({"type": "http.response.body", "body": body, "more_body": True})

    def framed(self, update: EncodedUpdate) -> bytes:
        return self._protocol.frame(self._protocol.codec.encode_update(update))

    async def succeed(self, message: bytes | None) -> None:
        last = b"" if message is None else self._protocol.frame(message)
        await self._end(last + self._protocol.ending(_OK))

    async def refuse(self, refusal: Refusal) -> None:
        code = http_code(refusal.reason)
        await self.fail(as_status(refusal), _CONNECT_HTTP_CODES.get(code, code))

    async def fail(self, status: Status, http_status: int) -> None:
        """The other protocols answer 200, and say in the body that the call failed."""
        if isinstance(self._protocol, ConnectUnary):
            await send_json(self._send, self._protocol.ending(status), http_status)
        else:
            await self._end(self._protocol.ending(status))

    async def _start(self, header: tuple[bytes, bytes]) -> None:
        headers = [(b"content-type", self._protocol.content_type.encode()), *PRIVATE, header]
        await self._send({"type": "http.response.start", "status": 200, "headers": headers})

    async def _end(self, body: bytes) -> None:
        if not self._is_streaming:
            await self._start((b"content-length", b"%d" % len(body)))
        await self._send({"type": "http.response.body", "body": body})
