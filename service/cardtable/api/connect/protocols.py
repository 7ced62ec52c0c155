"""How each protocol frames messages, states a deadline and reports how a call ended."""

import re
import struct
from abc import ABC, abstractmethod
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import orjson
from google.protobuf.json_format import MessageToDict
from google.rpc import code_pb2
from google.rpc.status_pb2 import Status

from cardtable.api.connect.codecs import BINARY, JSON, Codec
from cardtable.tables.model.errors import invalid

# What comes before each message: flags, and its length.
_PREFIX = struct.Struct(">BI")
_COMPRESSED, _END_OF_STREAM, _TRAILERS = 0x01, 0x02, 0x80
_SECONDS_PER_UNIT = {"H": 3600, "M": 60, "S": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_UNESCAPED = "".join(map(chr, range(0x20, 0x7F))).replace("%", "")


class Protocol(ABC):
    # Its name in logs and metrics.
    transport: str
    # The header that says how a message is compressed.
    encoding_header: str

    def __init__(self, content_type: str, codec: Codec) -> None:
        self.content_type = content_type
        self.codec = codec

    @abstractmethod
    def timeout(self, headers: Mapping[str, str]) -> float | None:
        """The seconds that the client gives the call."""

    @abstractmethod
    def ending(self, status: Status) -> bytes:
        """What follows the last message."""

    def frame(self, data: bytes, flags: int = 0) -> bytes:
        return _PREFIX.pack(flags, len(data)) + data

    def unframe(self, body: bytes) -> tuple[bytes, bool]:
        """The request's one message, and whether it is marked as compressed."""
        if len(body) >= _PREFIX.size:
            flags, length = _PREFIX.unpack_from(body)
            if flags in (0, _COMPRESSED) and length == len(body) - _PREFIX.size:
                return body[_PREFIX.size :], flags == _COMPRESSED
        raise invalid("The body must be one message, after a flag byte and its length in 4 bytes.")


class _Connect(Protocol):
    transport = "connect"
    encoding_header = "connect-content-encoding"

    def timeout(self, headers: Mapping[str, str]) -> float | None:
        if (text := headers.get("connect-timeout-ms")) is None:
            return None
        if not re.fullmatch("[0-9]{1,10}", text):
            raise invalid("Connect-Timeout-Ms must be a whole number of up to 10 digits.")
        return int(text) / 1000


class ConnectUnary(_Connect):
    """Its body is one bare message, or else an error, with an HTTP status to match."""

    def frame(self, data: bytes, flags: int = 0) -> bytes:
        return data

    def unframe(self, body: bytes) -> tuple[bytes, bool]:
        return body, False

    def ending(self, status: Status) -> bytes:
        return orjson.dumps(_connect_error(status)) if status.code else b""


class ConnectStream(_Connect):
    def ending(self, status: Status) -> bytes:
        end = {"error": _connect_error(status)} if status.code else {}
        return self.frame(orjson.dumps(end), _END_OF_STREAM)


class GrpcWeb(Protocol):
    transport = "grpc-web"
    encoding_header = "grpc-encoding"

    def timeout(self, headers: Mapping[str, str]) -> float | None:
        if (text := headers.get("grpc-timeout")) is None:
            return None
        # The limit is 8 digits, but clients that always count milliseconds send more.
        if not re.fullmatch("[0-9]{1,12}[HMSmun]", text):
            raise invalid("grpc-timeout must be a number and a unit, such as 5S or 500m.")
        return int(text[:-1]) * _SECONDS_PER_UNIT[text[-1]]

    def ending(self, status: Status) -> bytes:
        """Always in the body: a page on another origin could not read it from headers."""
        return self.frame(b"".join(b"%b: %b\r\n" % each for each in trailers_of(status)), _TRAILERS)


class GrpcWebText(GrpcWeb):
    """In base64, which is the only form in which Google's JavaScript client reads a stream."""

    def frame(self, data: bytes, flags: int = 0) -> bytes:
        return b64encode(super().frame(data, flags))

    def unframe(self, body: bytes) -> tuple[bytes, bool]:
        try:
            # Each of a client's writes may have padding of its own.
            decoded = b"".join(map(b64decode, re.split(rb"(?<==)(?!=)", body, maxsplit=16)))
        except ValueError:
            raise invalid("The body is not base64.") from None
        return super().unframe(decoded)


PROTOCOLS = {
    protocol.content_type: protocol
    for protocol in (
        ConnectUnary("application/proto", BINARY),
        ConnectUnary("application/json", JSON),
        ConnectStream("application/connect+proto", BINARY),
        ConnectStream("application/connect+json", JSON),
        GrpcWeb("application/grpc-web", BINARY),
        GrpcWeb("application/grpc-web+proto", BINARY),
        GrpcWeb("application/grpc-web+json", JSON),
        # What Envoy's grpc_web filter turns a gRPC-Web request into.
        GrpcWeb("application/grpc", BINARY),
        GrpcWebText("application/grpc-web-text", BINARY),
        GrpcWebText("application/grpc-web-text+proto", BINARY),
    )
}


def trailers_of(status: Status) -> list[tuple[bytes, bytes]]:
    trailers = {"grpc-status": str(status.code)}
    if status.code:
        trailers["grpc-message"] = quote(status.message, _UNESCAPED)
        trailers["grpc-status-details-bin"] = _unpadded(status.SerializeToString())
    return [(name.encode(), value.encode()) for name, value in trailers.items()]


def _connect_error(status: Status) -> dict[str, Any]:
    details = [
        {"type": each.TypeName(), "value": _unpadded(each.value), "debug": _readable(each)}
        for each in status.details
    ]
    code = code_pb2.Code.Name(status.code).lower()
    return {"code": code, "message": status.message, "details": details}


def _readable(detail: Any) -> dict[str, Any]:
    return {name: value for name, value in MessageToDict(detail).items() if name != "@type"}


def _unpadded(data: bytes) -> str:
    return b64encode(data).decode().rstrip("=")
