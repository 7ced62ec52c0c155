"""What a socket's client has sent, on its way from bytes to whole messages."""

from collections import deque
from typing import Any

from websockets.frames import Frame, Opcode
from websockets.server import ServerProtocol

_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Incoming:
    __slots__ = ("_fragments", "_is_text", "_protocol", "messages", "unparsed")

    def __init__(self, protocol: ServerProtocol) -> None:
        self.unparsed = bytearray()
        # Each whole message that has not been submitted, and whether it is JSON.
        self.messages = deque[tuple[bytes, bool]]()
        self._protocol = protocol
        self._fragments = bytearray()
        self._is_text = True

    def size(self) -> int:
        """The bytes that are held, in any form."""
        size = len(self.unparsed) + len(self._protocol.reader.buffer) + len(self._fragments)
        for message, _ in self.messages:
            size += len(message)
        return size

    def parse(self, data: bytes | bytearray) -> int:
        """Returns how many frames were completed. The library answers pings and closes itself."""
        self._protocol.receive_data(data)
        frames: list[Any] = self._protocol.events_received()
        for frame in frames:
            if frame.opcode in _DATA:
                self._assemble(frame)
        return len(frames)

    def discard(self) -> None:
        self._protocol.reader.discard()
        for held in (self.unparsed, self._fragments, self.messages):
            held.clear()

    def _assemble(self, frame: Frame) -> None:
        if frame.opcode is not Opcode.CONT:
            self._is_text = frame.opcode is Opcode.TEXT
        if not frame.fin:
            self._fragments += frame.data
            return
        if self._fragments:
            message, self._fragments = bytes(self._fragments + frame.data), bytearray()
        else:
            message = bytes(frame.data)
        # Godot's `put_packet` sends JSON as binary. No `BatchRequest` starts with a brace.
        self.messages.append((message, self._is_text or message.startswith(b"{")))
