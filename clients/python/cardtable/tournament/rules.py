"""A preset and `--rule` overrides, checked before any server is asked."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message

from cardtable.engine.errors import Refusal
from cardtable.engine.registry import GAMES
from cardtable.tournament.errors import BadInput
from cardtable.v1.game_service_pb2 import NewGameRequest

DEFAULT_SEATS = 4


def rules_message(game: str, fields: Mapping[str, Any]) -> Message:
    message: Message = getattr(NewGameRequest(), game)
    return ParseDict(dict(fields), message)


def resolve_rules(
    game: str, preset: str, overrides: Mapping[str, object], seats: int
) -> dict[str, Any]:
    """Every rule's value, as the API's JSON has it."""
    if game not in GAMES:
        raise BadInput(f"There is no game {game!r}. Choose from: {', '.join(GAMES)}.")
    asked = rules_message(game, {"preset": preset})
    options = {_plain(field.name): field for field in asked.DESCRIPTOR.fields}
    del options["preset"]
    for name, value in overrides.items():
        field = options.get(_plain(name))
        if field is None:
            choices = ", ".join(option.name for option in options.values())
            raise BadInput(f"There is no rule {name!r} in {game}. Choose from: {choices}.")
        setattr(asked, field.name, _value(field, str(value).strip()))
    try:
        return MessageToDict(GAMES[game].resolve(asked, seats))
    except Refusal as refusal:
        raise BadInput(refusal.message) from None


def short_choice(field: Any, choice: str) -> str:
    """`SPADES_BLIND_BID_NIL` as `nil`."""
    prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
    return choice.removeprefix(prefix).lower()


def _value(field: Any, text: str) -> int:
    if field.type == FieldDescriptor.TYPE_INT32:
        if text.removeprefix("-").isdecimal() and len(text) < 10:
            return int(text)
        raise BadInput(f"The rule {field.name} takes a whole number in its range, not {text!r}.")
    choices: dict[str, int] = {"true": True, "false": False}
    if field.enum_type is not None:
        choices = {short_choice(field, v.name): v.number for v in field.enum_type.values[1:]}
        text = short_choice(field, text.upper().replace("-", "_"))
    if text.lower() not in choices:
        raise BadInput(f"The rule {field.name} is one of {', '.join(choices)}; not {text!r}.")
    return choices[text.lower()]


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")
