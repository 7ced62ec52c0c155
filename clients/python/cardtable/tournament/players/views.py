"""A view as a bot gets it: the API's JSON, with only what is listed here.

Protobuf's own converter would do, but takes longer than the rest of a move put together.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from cardtable.v1.view_pb2 import Player, View

_GAMES = [field.name for field in View.DESCRIPTOR.oneofs_by_name["game"].fields]
# Left out is all that could identify the game, its seed or the opponents, and the times.
_SHOWN = {
    View.DESCRIPTOR.full_name: {
        *("status", "version", "seat", "hand", "turn", "your_turn", "legal", "result"),
        *("players", "dealer", *_GAMES),
    },
    Player.DESCRIPTOR.full_name: {"seat", "card_count"},
}

_Converter = Callable[[Any], Any]


def view_for_bot(view: View) -> dict[str, Any]:
    fields: dict[str, Any] = _message_converter(View.DESCRIPTOR)(view)
    return fields


@cache
def _message_converter(descriptor: Any) -> _Converter:
    shown = _SHOWN.get(descriptor.full_name)
    steps = [
        (field.name, field.json_name, field.has_presence, _field_converter(field))
        for field in descriptor.fields
        if shown is None or field.name in shown
    ]

    def convert(message: Any) -> dict[str, Any]:
        fields = {}
        for name, json_name, may_be_absent, converter in steps:
            if not may_be_absent or message.HasField(name):
                value = getattr(message, name)
                fields[json_name] = converter(value) if converter else value
        return fields

    return convert


def _field_converter(field: Any) -> _Converter | None:
    convert: _Converter
    if field.message_type is not None:
        convert = _message_converter(field.message_type)
    elif field.enum_type is not None:
        names = {value.number: value.name for value in field.enum_type.values}
        convert = lambda number: names.get(number, number)  # noqa: E731
    else:
        return (lambda values: values[:]) if field.is_repeated else None
    return (lambda values: list(map(convert, values[:]))) if field.is_repeated else convert
