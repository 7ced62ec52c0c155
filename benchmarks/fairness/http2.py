"""Just enough HTTP/2 to make the same gRPC call many times on one connection."""

from benchmarks.fairness.raw import WRITE_BYTES, varint

_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_INITIAL_WINDOW_SETTING = b"\0\4"
_DEFAULT_WINDOW = 65_535
_HEAD_BYTES = 9
_FRAME_BYTES = 16_384


def header_block(path: str, metadata: dict[str, str]) -> bytes:
    def literal(text: str) -> bytes:
        size = len(text)
        return (bytes([size]) if size < 127 else b"\x7f" + varint(size - 127)) + text.encode()

    headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    headers |= {"content-type": "application/grpc", "te": "trailers", "grpc-encoding": "gzip"}
    return b"".join(b"\0" + literal(k) + literal(v) for k, v in (headers | metadata).items())


def _frame(kind: int, flags: int, stream: int, data: bytes = b"") -> bytes:
    return len(data).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + data


class GrpcCaller:
    """It keeps to the server's windows. If it does not read, it gives the server none."""

    listens = True

    def __init__(self, streams: int, headers: bytes, body: bytes, ends: bool, reads: bool) -> None:
        self._headers, self._body, self._ends = headers, body, ends
        self._unopened = list(range(2 * streams - 1, 0, -2))
        window = (reads << 30).to_bytes(4)
        self._outgoing = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
        self._outgoing += _frame(_SETTINGS, 0, 0, _INITIAL_WINDOW_SETTING + window)
        self._outgoing += _frame(_WINDOW_UPDATE, 0, 0, (1 << 30).to_bytes(4))
        self._incoming = b""
        # None until the server's settings arrive.
        self._initial_window: int | None = None
        self._window = _DEFAULT_WINDOW
        # For each stream with more to send: the bytes sent, and the window added since it opened.
        self._progress: dict[int, list[int]] = {}
        self._ready: list[int] = []

    def hear(self, data: bytes) -> None:
        data, at = self._incoming + data, 0
        while (end := at + _HEAD_BYTES + int.from_bytes(data[at : at + 3])) <= len(data):
            stream = int.from_bytes(data[at + 5 : at + _HEAD_BYTES])
            self._hear_frame(data[at + 3], data[at + 4], stream, data[at + _HEAD_BYTES : end])
            at = end
        self._incoming = data[at:]

    def _hear_frame(self, kind: int, flags: int, stream: int, data: bytes) -> None:
        if kind == _SETTINGS and not flags:
            settings = {data[at : at + 2]: data[at + 2 : at + 6] for at in range(0, len(data), 6)}
            if window := settings.get(_INITIAL_WINDOW_SETTING):
                self._initial_window = int.from_bytes(window)
            elif self._initial_window is None:
                self._initial_window = _DEFAULT_WINDOW
            self._outgoing += _frame(_SETTINGS, _ACK, 0)
        elif kind == _PING and not flags:
            self._outgoing += _frame(_PING, _ACK, 0, data)
        elif kind == _RESET:
            self._progress.pop(stream, None)
        elif kind == _WINDOW_UPDATE and not stream:
            self._window += int.from_bytes(data)
        elif kind == _WINDOW_UPDATE and stream in self._progress:
            self._progress[stream][1] += int.from_bytes(data)
            self._ready.append(stream)

    def speak(self) -> bytes:
        frames, self._outgoing = bytearray(self._outgoing), b""
        while self._initial_window is not None and self._window and len(frames) < WRITE_BYTES:
            if self._ready:
                frames += self._data_frame(self._ready.pop(), self._initial_window)
            elif self._unopened:
                self._ready.append(stream := self._unopened.pop())
                self._progress[stream] = [0, 0]
                frames += _frame(_HEADERS, _END_HEADERS, stream, self._headers)
            else:
                break
        return bytes(frames)

    def _data_frame(self, stream: int, initial_window: int) -> bytes:
        if stream not in self._progress:
            return b""
        sent, added = self._progress[stream]
        room = min(initial_window + added - sent, self._window, _FRAME_BYTES)
        if room <= 0:
            return b""
        piece = self._body[sent : sent + room]
        self._window -= len(piece)
        self._progress[stream][0] += len(piece)
        if is_last := sent + len(piece) == len(self._body):
            del self._progress[stream]
        else:
            self._ready.append(stream)
        return _frame(_DATA, _END_STREAM * (is_last and self._ends), stream, piece)
