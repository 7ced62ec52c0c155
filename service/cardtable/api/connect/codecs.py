"""The two encodings of a message: protobuf's binary form and JSON."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

from cardtable.api.methods import Method
from cardtable.api.rest.json_in import parse_json
from cardtable.api.wire import parse_request
from cardtable.protojson import to_json
from cardtable.tables.streams.encoding import EncodedUpdate


class Codec(NamedTuple):
    parse: Callable[[Method, bytes], Any]
    encode: Callable[[Any], bytes]
    encode_update: Callable[[EncodedUpdate], bytes]


BINARY = Codec(parse_request, methodcaller("SerializeToString"), attrgetter("binary"))
JSON = Codec(parse_json, to_json, attrgetter("json"))
