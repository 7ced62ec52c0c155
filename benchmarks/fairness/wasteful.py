"""Well-formed but wasteful traffic, drawn from a seed. It covers the list in runtime/budget.py."""

import gzip
import json
import math
import random
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from google.protobuf.json_format import ParseDict

from benchmarks.fairness import raw
from benchmarks.fairness.http2 import GrpcCaller, header_block
from benchmarks.fairness.raw import Flood, Monologue, field, framed
from cardtable.api.methods import METHODS
from cardtable.v1.game_service_pb2 import BatchCall

_SERVICE = "/cardtable.v1.GameService/"
_MIB = 1 << 20
_MAX_PAYLOAD_BYTES = 64 * _MIB
_UNKNOWN_FIELD = 1000
_TEXT, _BINARY, _PING = 1, 2, 9


class Targets(NamedTuple):
    """Games for the traffic to name."""

    # One that is being played, and its etag when the case began.
    live: str
    etag: str
    token: str
    # A long one that has ended.
    finished: str
    host_token: str


class Case:
    """One flood, and the choices that made it. `scale` shrinks every count."""

    def __init__(self, seed: int, targets: Targets, scale: float = 1) -> None:
        self.choices: dict[str, object] = {}
        self._chance = random.Random(seed)
        self._targets = targets
        self._scale = scale
        self.kind = list(_KINDS)[seed % len(_KINDS)]
        self.flood = _KINDS[self.kind](self)

    def _pick(self, name: str, *options: Any) -> Any:
        self.choices[name] = choice = self._chance.choice(options)
        return choice

    def _size(self, name: str, most: int) -> int:
        """The most in a third of cases, and else anything up to it, with large ones likelier."""
        share = min(1.5 * math.sqrt(self._chance.random()), 1) if self._chance.random() < 0.8 else 0
        self.choices[name] = size = max(1, round(max(most, 1) ** share))
        return size

    def _count(self, name: str, most: int, bytes_each: int = 1) -> int:
        return self._size(name, int(min(most, _MAX_PAYLOAD_BYTES // bytes_each) * self._scale))

    # What the traffic asks for.

    def _call(self) -> tuple[str, dict[str, Any], str]:
        """A call's name, fields and token."""
        live, etag, token, finished, host_token = self._targets
        history = {"gameId": finished, "fromStart": True}
        calls: dict[str, tuple[str, dict[str, Any], str]] = {
            "watch": ("Watch", {"gameId": live}, ""),
            "seat's watch": ("Watch", {"gameId": live}, token),
            "replay": ("Watch", history, ""),
            "poll": ("ListUpdates", {"gameId": live, "after": etag, "wait": "60s"}, ""),
            "page": ("ListUpdates", {**history, "pageSize": 1000}, ""),
            "record": ("GetRecord", {"gameId": finished}, host_token),
            "view": ("GetView", {"gameId": live, "rulesText": True}, ""),
            "rules": ("ListRules", {}, ""),
            "refused move": ("Play", {"gameId": live, "card": "AS"}, "seat_wrong"),
            "new game": ("NewGame", {"spades": {}, "ttl": "5s"}, ""),
        }
        return calls[self._pick("call", *calls)]

    def _binary(self, name: str, fields: dict[str, Any]) -> bytes:
        message: bytes = ParseDict(fields, METHODS[name].request_type()).SerializeToString()
        return self._padding(name) + message

    def _padding(self, name: str) -> bytes:
        """Bytes that a parser takes, and that the call has no use for."""
        units = {"none": b"", "unknown fields": field(_UNKNOWN_FIELD, b""), "one unknown": b"x"}
        if name == "NewGame":
            units |= {
                "seats": field(1, b""),
                "cards": field(5, field(1, b"") * 500),
                "games": field(30, b"") + field(31, b""),
            }
        shape = self._pick("padding", "none", *units)
        if shape == "none":
            return b""
        limit = METHODS[name].max_bytes - 300
        data = units[shape] * (
            self._size("bytes", self._pick("up to", limit, limit, 2 * _MIB - 300))
            // len(units[shape])
        )
        return field(_UNKNOWN_FIELD, data) if shape == "one unknown" else data

    def _json(self, limit: int) -> bytes:
        depth = self._size("depth", 900)
        item = self._pick(
            "item", "[]", "{}", "0", '""', '"AS"', '"\\u00e5"', "1e9", "nested", "keys"
        )
        size = self._size("bytes", limit - 100)
        if item == "keys":
            inner = ",".join(f'"{number:x}":""' for number in range(size // 10))
            return f'{{"labels":{{{inner}}}}}'.encode()
        item = "[" * depth + "]" * depth if item == "nested" else item
        count = max(1, size // (len(item) + 1))
        if self._pick("in", "an unknown field", "decks") == "decks":
            deck = '{"cards":[' + ",".join([item] * min(count, 60)) + "]}"
            return (
                '{"spades":{},"decks":[' + ",".join([deck] * (size // len(deck))) + "]}"
            ).encode()
        return ('{"x":[' + ",".join([item] * count) + "]}").encode()

    def _headers(self, token: str, most_bytes: int, most_lines: int) -> dict[str, str]:
        headers = {"authorization": f"Bearer {token}"} if token else {}
        if self._pick("long head", False, True):
            lines = self._size("lines", most_lines)
            size = self._size("head bytes", most_bytes) // lines
            headers |= {f"x-{number}": "v" * size for number in range(lines)}
        return headers

    def _cut(self, data: bytes) -> bytes:
        return data[:-1] if self._pick("half sent", False, False, True) else data

    # HTTP.

    def _request(self) -> bytes:
        name, fields, token = self._call()
        headers, method = self._headers(token, 60_000, 120), METHODS[name]
        protocol = self._pick("protocol", "REST", "REST", "Connect", "gRPC-Web")
        if protocol != "REST":
            body, kind = self._binary(name, fields), "proto"
            if protocol == "gRPC-Web" or name == "Watch":
                body, kind = framed(body), "grpc-web" if protocol == "gRPC-Web" else "connect+proto"
            return _http(
                "POST", _SERVICE + name, headers | {"content-type": f"application/{kind}"}, body
            )
        path = method.http_path.format(game_id=fields.pop("gameId", ""))
        if method.http_verb == "POST":
            return _http("POST", path, headers, json.dumps(fields).encode())
        return _http("GET", path + "?" + "&".join(f"{k}={v}" for k, v in fields.items()), headers)

    def _over_http(self, payload: bytes, most_connections: int, greeting: bytes = b"") -> Flood:
        connections = self._count("connections", most_connections)
        return Flood(
            False,
            connections,
            partial(Monologue, payload, self._pick("reads", False, True), greeting),
        )

    def http_connections(self) -> Flood:
        return self._over_http(self._cut(self._request()), 15_000)

    def http_pipelines(self) -> Flood:
        first = self._request()
        path = self._pick("then", "/healthz", "/table.js", "/openapi.json", "the same")
        later = first if path == "the same" else _http("GET", path, {})
        return self._over_http(first + later * self._count("requests", 50_000, len(later)), 2000)

    def http_bodies(self) -> Flood:
        name = self._pick("call", "NewGame", "NewGame", "Bid", "ExpandRecord")
        path = self._pick("path", METHODS[name].http_path.format(game_id="x"), _SERVICE + name)
        body, headers = self._json(METHODS[name].max_bytes), {"content-type": "application/json"}
        if self._pick("gzip", False, True):
            body, headers["content-encoding"] = gzip.compress(body, 1), "gzip"
        if self._pick("chunked", False, True):
            step = self._size("chunk bytes", 4096)
            chunks = [body[at : at + step] for at in range(0, len(body), step)]
            request = _http("POST", path, headers | {"transfer-encoding": "chunked"})
            request += b"".join(b"%x\r\n%b\r\n" % (len(each), each) for each in [*chunks, b""])
        else:
            request = _http("POST", path, headers, body)
        return self._over_http(self._cut(request), 3000)

    # gRPC.

    def _over_grpc(self, path: str, body: bytes, metadata: dict[str, str], ends: bool) -> Flood:
        cut = self._cut(body)
        streams = self._count("streams", 30_000)
        connections = self._count("connections", min(15_000, 60_000 // streams))
        reads = self._pick("reads", False, True)
        call = header_block(path, metadata), cut, ends and cut == body
        return Flood(True, connections, partial(GrpcCaller, streams, *call, reads))

    def grpc_calls(self) -> Flood:
        name, fields, token = self._call()
        body = framed(self._binary(name, fields), self._pick("gzip", False, True))
        return self._over_grpc(_SERVICE + name, body, self._headers(token, 5000, 60), ends=True)

    def grpc_helpers(self) -> Flood:
        if self._pick("service", "health", "reflection") == "health":
            path, message = (
                "/grpc.health.v1.Health/Watch",
                field(1, b"x" * self._size("name", _MIB)),
            )
            return self._over_grpc(path, framed(message, compress=True), {}, ends=True)
        path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        body = framed(field(4, b"cardtable.v1.GameService")) * self._count("messages", 1000)
        return self._over_grpc(path, body, {}, ends=False)

    def _item(self) -> tuple[str, str, dict[str, Any], str]:
        """A call as an item of `Batch`: its name, its field, its request and its token."""
        name, fields, token = self._call()
        return name, name[0].lower() + name[1:], fields, token

    def _batch_messages(self) -> list[bytes]:
        name, member, fields, token = self._item()
        number = BatchCall.DESCRIPTOR.fields_by_camelcase_name[member].number
        item = field(2, token.encode()) + field(number, self._binary(name, fields))
        calls = self._size("calls", min(1024, _MIB // (len(item) + 20)))
        beside = field(
            _UNKNOWN_FIELD, bytes(self._size("unknown bytes", _MIB - calls * (len(item) + 20)))
        )
        size = calls * len(item) + len(beside)
        return [
            beside + b"".join(field(1, field(1, b"%d/%d" % (n, c)) + item) for c in range(calls))
            for n in range(self._count("messages", 40_000 // calls, 4 * size))
        ]

    def grpc_batches(self) -> Flood:
        compress = self._pick("gzip", False, True)
        body = b"".join(framed(message, compress) for message in self._batch_messages())
        return self._over_grpc(_SERVICE + "Batch", body, {}, ends=False)

    # The WebSocket.

    def socket_messages(self) -> Flood:
        shape = self._pick("messages of", "calls", "calls", "binary", "JSON", "fragments", "pings")
        if shape == "calls":
            _, member, fields, token = self._item()
            texts = (
                json.dumps({"id": str(number), "token": token, member: fields}).encode()
                for number in range(self._count("messages", 40_000))
            )
            payload = b"".join(raw.socket_frame(_TEXT, text) for text in texts)
        elif shape == "binary":
            payload = b"".join(raw.socket_frame(_BINARY, each) for each in self._batch_messages())
        elif shape == "JSON":
            frame = raw.socket_frame(_TEXT, b'{"newGame":%b}' % self._json(_MIB - 100))
            payload = frame * self._count("messages", 1000, len(frame))
        elif shape == "fragments":
            size = self._size("fragment bytes", 60_000) - 1
            frame = raw.socket_frame(0, b" " * size, is_final=False)
            payload = raw.socket_frame(_TEXT, b"", False) + frame * (_MIB // (size + 1))
        else:
            payload = raw.socket_frame(_PING, bytes(self._size("bytes", 125))) * 100_000
        return self._over_http(self._cut(payload), 10_000, raw.SOCKET_GREETING)


def _http(verb: str, path: str, headers: dict[str, str], body: bytes | None = None) -> bytes:
    length = {} if body is None else {"content-length": str(len(body))}
    lines = "".join(f"{name}: {value}\r\n" for name, value in (headers | length).items())
    return f"{verb} {path} HTTP/1.1\r\nhost: localhost\r\n{lines}\r\n".encode() + (body or b"")


_KINDS: dict[str, Callable[[Case], Flood]] = {
    "HTTP connections": Case.http_connections,
    "gRPC calls": Case.grpc_calls,
    "HTTP bodies": Case.http_bodies,
    "gRPC Batch": Case.grpc_batches,
    "HTTP pipelines": Case.http_pipelines,
    "WebSocket": Case.socket_messages,
    "gRPC health and reflection": Case.grpc_helpers,
}
