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
from google.protobuf.json_format import MessageToDict
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.v1.view_pb2 import View

Convert: TypeAlias = Callable[[Any], Any]

# For each type of part. That is the tricks of about 700 tables.
_REMEMBERED_BYTES = 2 << 20
_ENTRY_BYTES = 160


def to_json(message: Any) -> bytes:
    """One line, with its line end."""
    return orjson.dumps(to_members(message), option=orjson.OPT_APPEND_NEWLINE)


def to_members(message: Any) -> dict[str, Any]:
    """For `orjson.dumps` alone, since the parts of a view in it are printed already."""
    members: dict[str, Any] = _converter(message.DESCRIPTOR)(message)
    return members


def set_members(message: Any) -> dict[str, Any]:
    """As `to_members`, but without those of the message's own fields that are not set."""
    members: dict[str, Any] = _fields_converter(message.DESCRIPTOR, with_zeros=False)(message)
    return members


@cache
def _converter(descriptor: Descriptor) -> Convert:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return _timestamp
    if descriptor.full_name == "google.protobuf.Duration":
        return methodcaller("ToJsonString")
    if descriptor.full_name == "google.rpc.Status":
        return MessageToDict
    return _fields_converter(descriptor, with_zeros=True)


@cache
def _plan(descriptor: Descriptor) -> dict[Any, tuple[str, Any]]:
    """Each field's name in JSON, and its converter if it needs one."""
    return {field: (field.json_name, _field_converter(field)) for field in descriptor.fields}


@cache
def _fields_converter(descriptor: Descriptor, with_zeros: bool) -> Convert:
    """It visits only the fields that are set, which is quicker when most are not."""
    fields: Any = descriptor.fields if with_zeros else ()
    plan = _plan(descriptor)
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
    if field.message_type in _VIEW_PARTS:
        return _remembering(field.message_type)
    if field.message_type:
        return _converter(field.message_type)
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    plain = (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BOOL, FieldDescriptor.TYPE_INT32)
    if field.type not in plain:
        raise TypeError(f"{field.full_name} has a type that the API does not use")
    return None


@cache
def _remembering(descriptor: Descriptor) -> Convert:
    """Most of a view is as it was a move ago, so its parts' JSON is looked up by their bytes."""
    convert, printed, size = _converter(descriptor), dict[bytes, orjson.Fragment](), 0

    def look_up(message: Any) -> orjson.Fragment:
        nonlocal size
        data = message.SerializeToString()
        part = printed.get(data)
        if part is None:
            if size > _REMEMBERED_BYTES:
                printed.clear()
                size = 0
            # As text, since orjson's bytes keep the whole buffer that they were written in.
            text = orjson.dumps(convert(message)).decode()
            part = printed[data] = orjson.Fragment(text)
            size += len(data) + len(text) + _ENTRY_BYTES
        return part

    return look_up


def _parts_of(descriptor: Descriptor) -> set[Descriptor]:
    fields: Any = descriptor.fields
    own = {field.message_type for field in fields if field.message_type and not _is_map(field)}
    return own.union(*map(_parts_of, own))


# Times seldom recur. A game's own part does once: in a move's answer, and then in its update.
_VIEW_PARTS = _parts_of(View.DESCRIPTOR) - {Timestamp.DESCRIPTOR}


def _timestamp(timestamp: Timestamp) -> str:
    """The service's times are whole milliseconds."""
    second, nanos = _second(timestamp.seconds), timestamp.nanos
    return f"{second}.{nanos // 1_000_000:03}Z" if nanos else f"{second}Z"


@lru_cache(maxsize=256)
def _second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
