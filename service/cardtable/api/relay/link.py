"""One client's connection, joined to a connection of its own to the gRPC library."""

import asyncio
from time import monotonic
from typing import Any

from cardtable.api.relay.frames import Frames
from cardtable.api.relay.gate import Gate
from cardtable.runtime import budget
from cardtable.runtime.accounts import Account

_MESSAGE_PREFIX_BYTES = 5
_LONG_WAIT_SECONDS = 0.1


class Link(asyncio.Protocol):
    """The protocol of the library's side. `Relay` gives it the events of the client's."""

    def __init__(self, client: asyncio.Transport, account: Account, gate: Gate) -> None:
        self.account = account
        # An estimate of what the library holds for calls and messages that no handler has read.
        self.undelivered = 0
        self._client = client
        self._library: asyncio.Transport | None = None
        self._gate = gate
        self._frames = Frames()
        self._has_called = self._is_in_line = False
        self._is_library_ready = False
        self._unread_charge = 0
        # So many of the waiting bytes have been here since at least this time.
        self._old_bytes, self._old_since = 0, 0.0

    def note_call(self, request_bytes: int) -> None:
        self.note_message(budget.GRPC_CALL_BYTES + request_bytes)

    def note_message(self, size: int) -> None:
        self.undelivered = max(self.undelivered - size - _MESSAGE_PREFIX_BYTES, 0)

    # From the client.

    def receive(self, data: bytes) -> None:
        self._frames.add(data)
        self.account.add(len(data) * budget.SOCKET_COPIES)
        if len(self._frames) > budget.MAX_UNPARSED_BYTES:
            self._client.pause_reading()
        self._pass_on_or_wait()

    def client_stalled(self) -> None:
        """The library then keeps its replies, which are charged to their calls."""
        if self._library:
            self._library.pause_reading()
        self._unread_charge = self._client.get_write_buffer_size()
        self.account.add(self._unread_charge)

    def client_resumed(self) -> None:
        if self._library:
            self._library.resume_reading()
        self.account.add(-self._unread_charge)

    def client_left(self) -> None:
        self.account.end()
        self._frames = Frames()
        if self._library:
            self._library.abort()

    def _pass_on_or_wait(self) -> None:
        is_regular = self._has_called and self.account.busy_bytes <= budget.LIGHT_BYTES
        if not self._is_in_line and self._pass_on(self._gate.room_for(is_regular)):
            self._gate.join(self._pass_on)

    def _pass_on(self, max_calls: int) -> bool:
        library, frames, self._is_in_line = self._library, self._frames, False
        if not library or library.is_closing() or not self._is_library_ready:
            return False
        was_full = len(frames) > budget.MAX_UNPARSED_BYTES
        data, calls, message_bytes = frames.take(max_calls)
        self._gate.note_queued(calls)
        self._has_called |= calls > 0
        self.undelivered += calls * budget.GRPC_CALL_BYTES + message_bytes
        self.account.add(-len(data) * budget.SOCKET_COPIES)
        library.write(data)
        if was_full and len(frames) <= budget.MAX_UNPARSED_BYTES and not self._client.is_closing():
            self._client.resume_reading()
        self._is_in_line = frames.has_more
        self._time_wait(len(data))
        return self._is_in_line

    def _time_wait(self, passed_on: int) -> None:
        if self._old_bytes > 0 and monotonic() - self._old_since > _LONG_WAIT_SECONDS:
            self._gate.note_overload()
        self._old_bytes -= passed_on
        if not self._is_in_line:
            self._old_bytes = 0
        elif self._old_bytes <= 0:
            self._old_bytes, self._old_since = len(self._frames), monotonic()

    # From the library.

    def connection_made(self, transport: Any) -> None:
        self._library = transport
        if self.account.is_open:
            self.resume_writing()
        else:
            transport.abort()

    def data_received(self, data: bytes) -> None:
        if not self._client.is_closing():
            self._client.write(data)

    def pause_writing(self) -> None:
        self._is_library_ready = False

    def resume_writing(self) -> None:
        self._is_library_ready = True
        self._pass_on_or_wait()

    def connection_lost(self, exc: Exception | None) -> None:
        self._library = None
        self._client.close()
