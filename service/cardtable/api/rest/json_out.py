"""Messages to canonical proto3 JSON, with zero values written out.

Protobuf's own printer costs more than the rest of a move. A test holds this one to it.
"""

import time
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter, methodcaller
from typing import Any, TypeAlias

import orjson
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.timestamp_pb2 import Timestamp

Convert: TypeAlias = Callable[[Any], Any]


def to_json(message: Any) -> bytes:
    return orjson.dumps(_converter(message.DESCRIPTOR)(message), option=orjson.OPT_APPEND_NEWLINE)


@cache
def _converter(descriptor: Descriptor) -> Convert:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return _timestamp
    if descriptor.full_name == "google.protobuf.Duration":
        return methodcaller("ToJsonString")
    fields: Any = descriptor.fields
    plan = {field: (field.json_name, _field_converter(field)) for field in fields}
    zeros = {field.json_name: _zero(field) for field in fields if not field.has_presence}

    def convert(message: Any) -> dict[str, Any]:
        members = zeros.copy()
        for field, value in message.ListFields():
            name, convert_value = plan[field]
            members[name] = convert_value(value) if convert_value else value
        return members

    return convert


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _zero(field: Any) -> Any:
    if field.is_repeated:
        return {} if _is_map(field) else ()
    return field.enum_type.values[0].name if field.enum_type else field.default_value


def _field_converter(field: Any) -> Convert | None:
    if _is_map(field):
        return dict
    convert = _value_converter(field)
    if not field.is_repeated:
        return convert
    if convert is None:
        return itemgetter(slice(None))
    return lambda values: list(map(convert, values[:]))


def _value_converter(field: Any) -> Convert | None:
    if field.message_type:
        return _converter(field.message_type)
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    plain = (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BOOL, FieldDescriptor.TYPE_INT32)
    if field.type not in plain:
        raise TypeError(f"{field.full_name} has a type that the API does not use")
    return None


def _timestamp(timestamp: Timestamp) -> str:
    """The service's times are whole milliseconds."""
    second, nanos = _second(timestamp.seconds), timestamp.nanos
    return f"{second}.{nanos // 1_000_000:03}Z" if nanos else f"{second}Z"


@lru_cache(maxsize=256)
def _second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
