"""Protobuf and WebSocket frames written by hand, and a sender that floods a loopback port.

Client libraries would not send half a message, or leave their answers unread.
"""

import gzip
import selectors
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple, Protocol

_CONNECTIONS_PER_ROUND = 50
WRITE_BYTES = 1 << 18


class Speaker(Protocol):
    """One connection's side of a conversation."""

    # Whether it reads what the server sends.
    listens: bool

    def hear(self, data: bytes) -> None: ...

    def speak(self) -> bytes | memoryview:
        """The next bytes to send. Empty if there are none, or none until it hears more."""


class Flood(NamedTuple):
    is_grpc: bool
    connections: int
    new_speaker: Callable[[], Speaker]


class Monologue:
    """Sends fixed bytes. If there is a greeting, they wait until it is answered."""

    def __init__(self, payload: bytes, reads: bool, greeting: bytes = b"") -> None:
        self.listens = reads or bool(greeting)
        self._payload, self._reads, self._greeting = memoryview(payload), reads, greeting
        self._is_waiting = bool(greeting)

    def hear(self, data: bytes) -> None:
        self.listens, self._is_waiting = self._reads, False

    def speak(self) -> bytes | memoryview:
        if self._is_waiting:
            greeting, self._greeting = self._greeting, b""
            return greeting
        piece, self._payload = self._payload[:WRITE_BYTES], self._payload[WRITE_BYTES:]
        return piece


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, data: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(data)) + data


def framed(message: bytes, compress: bool = False) -> bytes:
    """A message of gRPC, gRPC-Web or a Connect stream."""
    data = gzip.compress(message, 1) if compress else message
    return bytes([compress]) + len(data).to_bytes(4) + data


def socket_frame(opcode: int, data: bytes, is_final: bool = True) -> bytes:
    """Its mask is zero, which leaves the data as it is."""
    size = len(data)
    if size < 126:
        length = bytes([128 | size])
    else:
        length = b"\xfe" + size.to_bytes(2) if size < 2**16 else b"\xff" + size.to_bytes(8)
    return bytes([128 * is_final | opcode]) + length + bytes(4) + data


SOCKET_GREETING = (
    b"GET /v1/socket HTTP/1.1\r\nhost: localhost\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
    b"sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


class _Link:
    def __init__(self, speaker: Speaker, port: int) -> None:
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
        self.socket.setblocking(False)
        self.socket.connect_ex(("127.0.0.1", port))
        self.sent = 0
        self._speaker = speaker
        self._unsent: bytes | memoryview = b""

    def serve(self, events: int) -> int:
        """Returns the events to wait for next."""
        speaker = self._speaker
        with suppress(BlockingIOError):
            if events & selectors.EVENT_READ:
                if not (data := self.socket.recv(WRITE_BYTES)):
                    return 0
                speaker.hear(data)
            if unsent := self._unsent or speaker.speak():
                self._unsent = unsent
                count = self.socket.send(unsent)
                self.sent += count
                self._unsent = unsent[count:] or speaker.speak()
        return selectors.EVENT_READ * speaker.listens | selectors.EVENT_WRITE * bool(self._unsent)


def send(flood: Flood, port: int, seconds: float) -> int:
    """Sends as fast as the server takes it, and then stays connected. Returns the bytes sent."""
    stop_at, links = time.monotonic() + seconds, list[_Link]()
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        while (left := stop_at - time.monotonic()) > 0:
            for _ in range(min(flood.connections - len(links), _CONNECTIONS_PER_ROUND)):
                links.append(link := _Link(flood.new_speaker(), port))
                selector.register(stack.enter_context(link.socket), selectors.EVENT_WRITE, link)
            for key, events in selector.select(left if len(links) == flood.connections else 0):
                wanted = 0
                with suppress(OSError):
                    wanted = key.data.serve(events)
                if wanted:
                    selector.modify(key.fileobj, wanted, key.data)
                else:
                    selector.unregister(key.fileobj)
    return sum(link.sent for link in links)
