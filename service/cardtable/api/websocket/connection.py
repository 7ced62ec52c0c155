"""One socket's connection: its start, its flow control and its end."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import structlog
from websockets.frames import CloseCode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from cardtable.api.batch.outbox import Writer
from cardtable.api.batch.stream import BatchStream
from cardtable.api.dispatch import Dispatcher, Origin
from cardtable.api.methods import BATCH
from cardtable.api.websocket import handshake
from cardtable.api.websocket.incoming import Incoming
from cardtable.api.websocket.messages import BINARY_FRAMES, submit_text
from cardtable.engine.errors import Refusal
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold
from cardtable.runtime.workload import current_peer

_log = structlog.get_logger()

# The most that is parsed in one go.
_SLICE_BYTES = budget.KIB
# As empty frames, this much takes about as long to parse as a call takes to answer.
_BYTES_PER_CALL = 128
# How long a closing socket's calls get to finish, and its client to read why it is closing.
_CLOSING_SECONDS = 2.0


class SocketConnection(asyncio.Protocol):
    """Takes over an HTTP connection, starting with the head of the request to upgrade.

    A small message is submitted as it arrives. Anything more waits as bytes for `_read`, which
    takes turns with other callers, and stops while the stream has no room for more results.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        cors_origins: Sequence[str],
        connections: set[Any],
    ) -> None:
        """`connections` is uvicorn's set, which it waits to be empty before it stops."""
        self._dispatcher = dispatcher
        self._cors_origins = cors_origins
        self._connections = connections
        self._loop = asyncio.get_running_loop()
        self._protocol = ServerProtocol(max_size=BATCH.max_bytes)
        self._incoming = Incoming(self._protocol)
        # What was charged for input that has not been submitted, and for unread output.
        self._input_charge = self._output_charge = 0
        # Set while `_read` has nothing to do.
        self._idle: asyncio.Future[None] | None = None
        # Set while the client is not reading.
        self._drained: asyncio.Future[None] | None = None
        self._silent_pings = 0
        self._serving: asyncio.Task[None] | None = None

    def upgrade(self, transport: asyncio.Transport, head: bytes) -> None:
        self.transport = transport
        transport.set_protocol(self)
        self._connections.add(self)
        peer = str(transport.get_extra_info("peername"))
        current_peer.set(peer)
        # The library keeps the parsed head.
        size = budget.SOCKET_BYTES + 2 * len(head) + head.count(b"\n") * budget.HEADER_BYTES
        size += budget.TLS_BYTES * bool(transport.get_extra_info("sslcontext"))
        self._account = self._dispatcher.ledger.open(peer, self._abort, size)
        self._timer = self._loop.call_later(budget.PING_SECONDS, self._ping)
        self._protocol.receive_data(head)
        for request in self._protocol.events_received():
            assert isinstance(request, Request)
            response = handshake.respond(self._protocol, request, self._cors_origins)
            self._protocol.send_response(response)
            if self._protocol.state is State.OPEN:
                self._open_stream(request)
        self._send_control_frames()

    def _open_stream(self, request: Request) -> None:
        api_key, traceparent = (
            "".join(request.headers.get_all(name)[:1]) for name in ("x-api-key", "traceparent")
        )
        origin = Origin("socket", Hold(self._account, 0), traceparent)
        writer = Writer(self._write, self._try_write)
        self._stream = BatchStream(self._dispatcher, api_key.strip(), origin, writer)
        self._serving = self._loop.create_task(self._serve())
        self._serving.add_done_callback(lambda _: origin.hold.release())

    async def _serve(self) -> None:
        try:
            await self._stream.run(self._read())
        except Refusal as refusal:
            self._close(CloseCode.SERVICE_RESTART, refusal.reason)
        except Exception:
            _log.exception("socket failed")
            self._close(CloseCode.INTERNAL_ERROR, "INTERNAL_ERROR")

    def data_received(self, data: bytes) -> None:
        self._silent_pings = 0
        if self._protocol.state is not State.OPEN:
            return
        incoming = self._incoming
        if self._idle and len(data) <= _SLICE_BYTES:
            current_peer.set(self._account.peer)
            if incoming.parse(data) == 1 == len(incoming.messages):
                self._submit_at_once()
            if self._protocol.writes:
                self._send_control_frames()
        else:
            incoming.unparsed += data
            if len(incoming.unparsed) > budget.MAX_UNPARSED_BYTES:
                self.transport.pause_reading()
        if incoming.size() or self._input_charge:
            self._charge_input()
        if incoming.messages or incoming.unparsed:
            self._wake_reader()

    def _submit_at_once(self) -> None:
        messages = self._incoming.messages
        message, is_json = messages[0]
        if is_json and len(message) <= budget.CALL_SIZED_BYTES and self._stream.has_room():
            submit_text(self._stream, messages.popleft()[0])

    async def _read(self) -> None:
        messages, unparsed = self._incoming.messages, self._incoming.unparsed
        while messages or unparsed or not self.transport.is_closing():
            if messages:
                # It stays in the queue, and so is charged for, until it is submitted or discarded.
                await self._submit_in_turn(*messages[0])
                if messages:
                    messages.popleft()
            elif unparsed:
                await self._parse_in_turn(unparsed)
            else:
                self._idle = self._loop.create_future()
                try:
                    await self._idle
                finally:
                    # A stream that has stopped reading takes no small messages either.
                    self._idle = None
            self._charge_input()

    async def _parse_in_turn(self, unparsed: bytearray) -> None:
        size = min(len(unparsed), _SLICE_BYTES)
        await self._dispatcher.workload.pace(1 + size // _BYTES_PER_CALL)
        self._incoming.parse(unparsed[:_SLICE_BYTES])
        del unparsed[:_SLICE_BYTES]
        if self._protocol.writes:
            self._send_control_frames()
        if len(unparsed) <= budget.MAX_UNPARSED_BYTES:
            self._resume_reading()

    async def _submit_in_turn(self, message: bytes, is_json: bool) -> None:
        if is_json:
            await self._stream.await_room(len(message))
            submit_text(self._stream, message)
        else:
            try:
                await self._stream.submit_message(message, BINARY_FRAMES)
            except Refusal as refusal:
                await self._stream.await_room(0)
                self._stream.refuse("", refusal, BINARY_FRAMES)

    def _charge_input(self) -> None:
        charged = self._input_charge
        self._input_charge = self._incoming.size() * budget.SOCKET_COPIES
        self._account.add(self._input_charge - charged)

    def _wake_reader(self) -> None:
        idle, self._idle = self._idle, None
        if idle and not idle.done():
            idle.set_result(None)

    def _resume_reading(self) -> None:
        if not self.transport.is_closing():
            self.transport.resume_reading()

    def _try_write(self, frames: bytes) -> bool:
        if self._drained:
            return False
        if self._protocol.state is State.OPEN and not self.transport.is_closing():
            self.transport.write(frames)
        return True

    async def _write(self, frames: bytes) -> None:
        while not self._try_write(frames):
            assert self._drained
            await asyncio.shield(self._drained)

    def pause_writing(self) -> None:
        self._drained = self._loop.create_future()
        self._output_charge = self.transport.get_write_buffer_size()
        self._account.add(self._output_charge)

    def resume_writing(self) -> None:
        if self._drained:
            self._drained.set_result(None)
            self._drained = None
            self._account.add(-self._output_charge)
            # A client that is behind may get no ping to answer, but it has shown that it is there.
            self._silent_pings = 0
            if self._protocol.writes:
                self._send_control_frames()

    def _send_control_frames(self) -> None:
        """Sends the handshake's answer, pings, pongs and closes, as the library has made them."""
        if self._drained and self._protocol.state is State.OPEN:
            # Pongs must not pile up. RFC 6455 allows an answer to the latest ping alone.
            del self._protocol.writes[:-1]
            return
        if not self.transport.is_closing():
            self.transport.write(b"".join(self._protocol.data_to_send()))
        if self._protocol.close_rcvd or not self._serving:
            self.transport.close()
        if self._protocol.state is not State.OPEN:
            self._wind_down()

    def _ping(self) -> None:
        """Keeps proxies from closing an idle socket, and finds a client that has vanished."""
        self._silent_pings += self.transport.is_reading()
        if self._silent_pings > budget.MAX_SILENT_PINGS:
            self._abort()
            return
        self._timer = self._loop.call_later(budget.PING_SECONDS, self._ping)
        if not self._drained:
            self._protocol.send_ping(b"")
            self._send_control_frames()

    def _close(self, code: CloseCode, reason: str) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(code, reason)
            self._send_control_frames()

    def _wind_down(self) -> None:
        """Calls that have arrived still run, as the last move of a closing page must."""
        self._timer.cancel()
        self._timer = self._loop.call_later(_CLOSING_SECONDS, self._abort)
        if self._serving:
            self._stream.stop_watching()
        if not self.transport.is_closing():
            # Closing with input unread would reset the connection, and lose the reason.
            self._resume_reading()
            with suppress(NotImplementedError, OSError):
                self.transport.write_eof()

    def _abort(self) -> None:
        self.transport.abort()
        self._incoming.discard()
        if self._serving:
            self._serving.cancel()

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self)
        self._wind_down()
        self.resume_writing()
        self._wake_reader()
        if self._serving:
            self._serving.add_done_callback(self._forget)
        else:
            self._forget()

    def _forget(self, *_: object) -> None:
        """Frees all at once what reference cycles would keep until the next full collection."""
        self._timer.cancel()
        self._account.end()
        self._incoming.discard()
        self._protocol.parser.close()
        if self._serving:
            self._serving = None
            del self._stream

    def shutdown(self) -> None:
        """uvicorn calls this as it stops. The stream ends by itself, once it has answered."""
