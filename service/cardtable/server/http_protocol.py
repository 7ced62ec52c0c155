"""uvicorn's HTTP/1.1, with each connection's memory and parsing time charged to its account."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeAlias

import httptools
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from cardtable.api.direct import DIRECT_WRITE
from cardtable.api.rest.requests import HOLD
from cardtable.api.websocket.connection import SocketConnection
from cardtable.api.websocket.handshake import SOCKET_PATH
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold, Ledger
from cardtable.runtime.workload import current_peer

# The most that is parsed in one go. In one-byte chunks, this takes about as long as a call.
_SLICE_BYTES = 4 * budget.KIB
_END_OF_HEAD = b"\r\n\r\n"
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"

# Given the set of open connections, makes the protocol that takes over one of them.
NewSocket: TypeAlias = Callable[[set[Any]], SocketConnection]


class _ResponseTransport:
    """One response's transport, and its `DirectWriter`.

    A head sent alone would wake the client for nothing, so it waits for the next write, which
    uvicorn makes even for an empty body. A stream must follow its head with something at once.
    """

    __slots__ = ("_flow", "_head", "_transport")

    def __init__(self, transport: asyncio.Transport, flow: FlowControl) -> None:
        self._transport = transport
        self._flow = flow
        # None until it is written, and empty once it is sent.
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
        elif not self._transport.is_closing():
            self._transport.write(self._head + data)
            self._head = b""

    def is_ready(self) -> bool:
        return not (self._flow.write_paused or self._transport.is_closing())

    def write_chunk(self, body: bytes) -> None:
        self._transport.write(b"%x\r\n%b\r\n" % (len(body), body))

    def __getattr__(self, name: str) -> object:
        return getattr(self._transport, name)


class HttpProtocol(HttpToolsProtocol):
    """Parses a slice at a time, and at most one request ahead of the one being answered.

    Whatever else has arrived waits as bytes, which cost a hundredth of what parsed requests do.

    Java's client and `curl --http2` offer HTTP/2 on every request, and the parser then skips the
    body. So such a request is parsed again without its offer.
    """

    # The request that is arriving, or arrived last: its bytes so far, and what they were charged.
    _hold: Hold
    _arrived = _charged = 0
    _is_in_head = False
    _is_request_whole = True
    # Set only while a request is awaited, so one that arrives in one piece needs no timer.
    _request_timer: asyncio.TimerHandle | None = None
    # The request being answered, when another waits behind it. uvicorn keeps only the later one.
    _earlier_cycle: RequestResponseCycle | None = None
    _answering: asyncio.Task[object] | None = None
    _parsing: asyncio.Task[None] | None = None
    _unparsed = b""
    _unsent_charge = 0
    _is_lost = False
    _is_new = True

    def __init__(
        self, ledger: Ledger, new_socket: NewSocket | None, **uvicorn_arguments: Any
    ) -> None:
        super().__init__(**uvicorn_arguments)
        self._ledger = ledger
        self._new_socket = new_socket

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(budget.WRITE_BUFFER_BYTES)
        self.app = self._answer
        size = budget.HTTP_CONNECTION_BYTES + budget.TLS_BYTES * (self.scheme == "https")
        self._account = self._ledger.open(self.client[0] if self.client else "", self._abort, size)
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._is_lost, self._unparsed = True, b""
        self._account.has_left = True
        self._unset_keepalive_if_required()
        self._stop_awaiting_request()
        if self._parsing:
            self._parsing.cancel()
        if self._earlier_cycle:
            self._earlier_cycle.disconnected = True
            self._earlier_cycle.message_event.set()
        if not self._answering:
            self._end()
        elif self._account.is_reading:
            # A change still runs, as a beacon from a closing page must.
            self._answering.cancel()

    def _abort(self) -> None:
        self.transport.abort()
        self._unparsed = b""
        if self._answering:
            self._answering.cancel()

    def _end(self) -> None:
        """Frees all at once what reference cycles would keep until the next full collection."""
        self._account.end()
        self.pipeline.clear()
        self._earlier_cycle = self.app = self.parser = None  # type: ignore[assignment]
        self._drop_request()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unsent_charge = self.transport.get_write_buffer_size() + budget.STALLED_BYTES
        self._account.add(self._unsent_charge)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._account.add(-self._unsent_charge)
        self._unsent_charge = 0

    async def _answer(self, scope: Any, receive: Any, send: Any) -> None:
        """Runs the application for one request, and then gives back what the request held."""
        task = self._answering = asyncio.current_task()
        self._account.is_reading = False
        try:
            if self.flow.write_paused:
                # The answer could only be held, until the client has read the one before.
                await self.flow.drain()
            await self.config.loaded_app(scope, receive, send)
        except asyncio.CancelledError:
            # The connection was shed or lost. This keeps uvicorn from logging that as a failure.
            send.__self__.disconnected = True
        finally:
            if self._answering is task:
                self._answering = None
            scope[HOLD].release()
            if self._is_lost:
                self._end()
            elif scope is self.scope and self._is_request_whole:
                self._drop_request()

    def _drop_request(self) -> None:
        """uvicorn would keep its head, and any unread body, while the connection is idle."""
        self.scope = self.headers = self.cycle = None  # type: ignore[assignment]
        self.url = b""

    def on_response_complete(self) -> None:
        self._earlier_cycle = None
        super().on_response_complete()
        self._parse_later()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        current_peer.set(self._account.peer)
        must_wait = self._is_new and self._ledger.workload.is_crowded(budget.NEWCOMER_CALLS)
        if not (must_wait or self._unparsed or self.pipeline):
            data = self._parse_slice(data)
        if data:
            self._unparsed += data
            self._account.add(len(data))
            if len(self._unparsed) > budget.MAX_UNPARSED_BYTES:
                self.flow.pause_reading()
            self._parse_later()

    def _parse_later(self) -> None:
        if self._unparsed and not (self._parsing or self.pipeline):
            self._parsing = self.loop.create_task(self._parse_in_turns())

    async def _parse_in_turns(self) -> None:
        try:
            while self._unparsed and not self.pipeline:
                await self._ledger.workload.pace(budget.NEWCOMER_CALLS if self._is_new else 1)
                self._unset_keepalive_if_required()
                size, self._unparsed = len(self._unparsed), self._parse_slice(self._unparsed)
                self._account.add(len(self._unparsed) - size)
            if len(self._unparsed) <= budget.MAX_UNPARSED_BYTES and not self._is_closing():
                self.flow.resume_reading()
        finally:
            self._parsing = None

    def _is_closing(self) -> bool:
        return self._is_lost or self.transport.is_closing()

    def _parse_slice(self, data: bytes) -> bytes:
        """Parses the start of `data`, with at most one head in it. Returns the rest."""
        if self._is_closing():
            return b""
        self._is_new = False
        if not self._is_request_whole and (body_left := self._body_left()) > 0:
            piece = data[:body_left]
        else:
            piece = data[:_SLICE_BYTES]
            # A head's end that began in the last slice is missed, so two heads may pass together.
            if piece.count(_END_OF_HEAD) > 1:
                piece = piece[: piece.index(_END_OF_HEAD) + len(_END_OF_HEAD)]
        try:
            self._parse(piece)
        except httptools.HttpParserError:
            self.send_400_response("The request is not valid HTTP.")
            return b""
        if self._is_lost:
            return b""
        if self.scope:
            self._charge_request(len(piece))
        if not (self._is_request_whole and self.scope):
            self._await_request()
        return data[len(piece) :]

    def _body_left(self) -> int:
        """At least this much of a body of known length is to come. That costs nothing to parse."""
        length = b"" if self._is_in_head else dict(self.headers).get(b"content-length", b"")
        return int(length.lstrip(b"0") or 0) - self._arrived

    def _charge_request(self, size: int) -> None:
        self._arrived += size
        is_long = self._is_in_head and self._arrived > budget.MAX_HEAD_BYTES
        if is_long or len(self.headers) > budget.MAX_HEADERS:
            self._refuse_head()
        elif self._is_in_head or not self.cycle.response_complete:
            cost = self._arrived * budget.HTTP_COPIES + len(self.headers) * budget.HEADER_BYTES
            self._hold.add(cost - self._charged)
            self._charged = cost
        elif not self._is_request_whole:
            # The rest of a refused body is thrown away, but its head is still here.
            self._hold.add(min(self._charged, budget.MAX_HEAD_BYTES) - self._hold.size)

    def _refuse_head(self) -> None:
        limits = f"{budget.MAX_HEADERS} lines and {budget.MAX_HEAD_BYTES // budget.KIB} KiB"
        self.send_400_response(f"The request's headers are over the limit of {limits}.")

    def _await_request(self) -> None:
        if self._request_timer is None:
            self._request_timer = self.loop.call_later(budget.REQUEST_SECONDS, self._time_out)

    def _stop_awaiting_request(self) -> None:
        if self._request_timer:
            self._request_timer.cancel()
            self._request_timer = None

    def _time_out(self) -> None:
        cycle = self.cycle
        is_head_late = self._is_in_head and (not cycle or cycle.response_complete)
        is_body_late = cycle and cycle.more_body and not (cycle.response_started or self.pipeline)
        if (is_head_late or is_body_late) and not self.transport.is_closing():
            self.transport.write(_TIMED_OUT)
        self.transport.close()

    def _parse(self, data: bytes) -> None:
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                if self.parser.get_method() == b"CONNECT":
                    raise httptools.HttpParserError from None
                if self._new_socket and self._asks_for_socket():
                    return self._hand_over(self._new_socket(self.connections))
                data = self._head(b"upgrade") + data[upgrade.args[0] :]
                self.parser = httptools.HttpRequestParser(self)

    def _asks_for_socket(self) -> bool:
        path = self.url.partition(b"?")[0].removesuffix(b"/")
        offer = dict(self.headers).get(b"upgrade", b"").lower()
        # The transport would not tell the socket of a pause that began before it took over.
        is_busy = self._answering or self.flow.write_paused or self.flow.read_paused
        return (path, offer) == (SOCKET_PATH.encode(), b"websocket") and not is_busy

    def _hand_over(self, socket: SocketConnection) -> None:
        """A client sends nothing more until its handshake is answered, so no input is lost."""
        head, self._is_lost = self._head(), True
        self._stop_awaiting_request()
        self.connections.discard(self)
        self._end()
        socket.upgrade(self.transport, head)

    def _head(self, left_out: bytes = b"") -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != left_out]
        return b"\r\n".join([*lines, b"", b""])

    def on_message_begin(self) -> None:
        super().on_message_begin()
        # A request that is parsed again without its offer keeps its charge.
        if self._is_request_whole:
            self._hold = Hold(self._account, budget.HTTP_REQUEST_BYTES)
            self._arrived = self._charged = 0
        self._is_in_head, self._is_request_whole = True, False

    def on_headers_complete(self) -> None:
        self._is_offer = self.parser.should_upgrade()
        if self._is_offer or len(self.headers) > budget.MAX_HEADERS:
            return
        self._is_in_head, earlier = False, self.cycle
        self.scope[HOLD] = self._hold  # type: ignore[literal-required]
        super().on_headers_complete()
        if self.pipeline:
            self._earlier_cycle = self._earlier_cycle or earlier
            # uvicorn stops reading here, and would then not see the client leave.
            self.flow.resume_reading()
        # A HEAD has no body to wait for, and a `100 Continue` must go out at once.
        if self.scope["method"] != "HEAD" and not self.expect_100_continue:
            transport: Any = _ResponseTransport(self.transport, self.flow)
            self.cycle.transport = transport
            self.scope["extensions"] = {DIRECT_WRITE: transport}

    def on_message_complete(self) -> None:
        if self._is_in_head:
            return
        self._is_request_whole = True
        self._stop_awaiting_request()
        super().on_message_complete()
        if self.cycle.response_complete:
            self._hold.release()
            self._drop_request()
