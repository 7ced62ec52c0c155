"""Cuts a client's bytes between HTTP/2 frames. The gRPC library checks them, and reads the rest."""

import struct
from typing import NamedTuple

from cardtable.runtime import budget

_PREFACE_BYTES = 24
_HEAD_BYTES = 9
# The first four bytes of a frame's head: three of length, and one of type.
_LENGTH_AND_TYPE = struct.Struct(">I")
_DATA, _HEADERS = 0, 1


class Piece(NamedTuple):
    data: bytes
    # The calls that start in it, and the size of the DATA frames that do.
    calls: int
    message_bytes: int


class Frames:
    def __init__(self) -> None:
        self._data = bytearray()
        # Where the next frame starts, which may be past the end of what has arrived.
        self._next_frame = _PREFACE_BYTES

    def __len__(self) -> int:
        return len(self._data)

    @property
    def has_more(self) -> bool:
        """Whether the start of a frame is waiting."""
        return self._next_frame + _LENGTH_AND_TYPE.size <= len(self._data)

    def add(self, data: bytes) -> None:
        self._data += data

    def take(self, max_calls: int) -> Piece:
        data, at = self._data, self._next_frame
        last_start = len(data) - _LENGTH_AND_TYPE.size
        calls = message_bytes = 0
        for _ in range(budget.GRPC_FRAMES_PER_TURN):
            if at > last_start:
                break
            length, kind = divmod(_LENGTH_AND_TYPE.unpack_from(data, at)[0], 256)
            if kind == _DATA:
                message_bytes += length
            elif kind == _HEADERS:
                if calls == max_calls:
                    break
                calls += 1
            at += _HEAD_BYTES + length
        taken = bytes(data[:at])
        del data[:at]
        self._next_frame = at - len(taken)
        return Piece(taken, calls, message_bytes)
