"""The two encodings of a message: protobuf's binary form and JSON."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

from cardtable.api.methods import Method
from cardtable.api.rest.json_in import fill
from cardtable.api.rest.json_text import parse_body
from cardtable.api.wire import parse_request
from cardtable.protojson import to_json
from cardtable.tables.streams.encoding import EncodedUpdate


class Codec(NamedTuple):
    parse: Callable[[Method, bytes], Any]
    encode: Callable[[Any], bytes]
    encode_update: Callable[[EncodedUpdate], bytes]


def _parse_json(method: Method, data: bytes) -> Any:
    request = method.request_type()
    fill(request, parse_body(data))
    return request


BINARY = Codec(parse_request, methodcaller("SerializeToString"), attrgetter("binary"))
JSON = Codec(_parse_json, to_json, attrgetter("json"))
