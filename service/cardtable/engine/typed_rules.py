"""Rules as people type them, such as `max-hands=1` and `blind_bid=none`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from cardtable.engine.options import invalid_rules
from cardtable.v1.catalog_pb2 import Preset

# A message, a dict of a preset and overrides, or texts: each is `KEY=VALUE` or a preset's name.
AskedRules: TypeAlias = Message | Mapping[str, Any] | str | Iterable[str] | None

_TRUE, _FALSE = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")


def read_rules(game: str, asked: AskedRules) -> Message:
    """The game's rules message, not yet resolved."""
    if isinstance(asked, str):
        asked = [asked]
    if isinstance(asked, Iterable) and not isinstance(asked, Mapping):
        asked = dict(map(_key_and_value, asked))
    # First try the message's own field names and values, which include an enum's numbers.
    with suppress(TypeError, ValueError):
        fields: dict[str, Any] = {game: {} if asked is None else asked}
        message: Message = getattr(Preset(**fields), game)
        return message
    if not isinstance(asked, Mapping):
        raise invalid_rules(
            f"These are not rules for {game}: give a dict or a preset's name, "
            f"not {type(asked).__name__}."
        )
    overrides = {plain_name(name): (name, value) for name, value in asked.items()}
    _, preset = overrides.pop("preset", ("", ""))
    return typed_rules(game, str(preset or ""), dict(overrides.values()))


def typed_rules(game: str, preset: str, overrides: Mapping[str, object]) -> Message:
    """A name may be in any case and style, and an enum's value may lack its prefix."""
    asked: Any = getattr(Preset(), game)
    asked.preset = preset
    options = {plain_name(path): (path, holder, field) for path, holder, field in fields_of(asked)}
    del options["preset"]
    for name, value in flattened(overrides):
        if plain_name(name) not in options:
            choices = ", ".join(path for path, _, _ in options.values())
            raise invalid_rules(f"There is no rule {name!r} in {game}. Choose from: {choices}.")
        path, holder, field = options[plain_name(name)]
        text = str(value).strip()
        if field.is_repeated:
            numbers = text.strip("[]()").replace(",", " ").split()
            if re.search(r"\d,0\d", text):
                message = f"Commas separate the seats in {path}, so write 1000, not 1,000."
                raise invalid_rules(message)
            getattr(holder, field.name)[:] = [_value(path, field, each) for each in numbers]
        else:
            setattr(holder, field.name, _value(path, field, text))
    rules: Message = asked
    return rules


def short_choice(field: Any, choice: str) -> str:
    """`SPADES_BLIND_BID_NIL` as `nil`."""
    prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
    return choice.removeprefix(prefix).lower()


def fields_of(rules: Message, prefix: str = "") -> Iterator[tuple[str, Message, Any]]:
    """Each field's path, such as `start.bags`, with the message that holds it."""
    for field in rules.DESCRIPTOR.fields:
        if field.message_type:
            yield from fields_of(getattr(rules, field.name), f"{field.name}.")
        else:
            yield prefix + field.name, rules, field


def flattened(overrides: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in overrides.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{inner}", each) for inner, each in value.items())
        elif value is not None:
            yield name, value


def plain_name(name: object) -> str:
    return str(name).strip().lower().replace("_", "").replace("-", "").replace(".", "")


def _key_and_value(rule: object) -> tuple[str, str]:
    if not isinstance(rule, str):
        raise invalid_rules(f"A rule in a list is a text such as max_hands=1, not {rule!r}.")
    key, equals, value = rule.partition("=")
    return (key, value) if equals else ("preset", rule)


def _value(name: str, field: Any, text: str) -> int:
    if field.type == FieldDescriptor.TYPE_INT32:
        if text.removeprefix("-").isdecimal() and len(text) < 10:
            return int(text)
        raise invalid_rules(f"The rule {name} takes a whole number in its range, not {text!r}.")
    if field.enum_type is None:
        if text.lower() in _TRUE + _FALSE:
            return text.lower() in _TRUE
        raise invalid_rules(f"The rule {name} is one of true, false; not {text!r}.")
    choices: dict[str, int] = {
        short_choice(field, value.name): value.number for value in field.enum_type.values[1:]
    }
    text = short_choice(field, text.upper().replace("-", "_").replace(" ", "_"))
    if text not in choices:
        raise invalid_rules(f"The rule {name} is one of {', '.join(choices)}; not {text!r}.")
    return choices[text]
