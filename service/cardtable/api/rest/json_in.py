"""JSON values to request messages.

Protobuf's own parser is several times slower, lets wrong types through, and quotes values, which
may be secrets. This one names the field and says what belongs there. It also takes what
ordinary clients write, wherever that has one meaning: every field of a class, with zeros for those
not in use; `[]` for an empty object; and names in PascalCase.
"""

import difflib
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from cardtable.api.methods import Method
from cardtable.api.rest.json_text import parse_body
from cardtable.engine.errors import Refusal, excerpt, quoted
from cardtable.engine.wording import listed
from cardtable.runtime import budget
from cardtable.tables.model.errors import invalid

_INTEGER = re.compile("-?[0-9]{1,20}")
_DURATION = re.compile(r"(-?)([0-9]{1,12})(?:\.([0-9]{1,9}))?s")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAIN_TYPES = {FieldDescriptor.TYPE_STRING: str, FieldDescriptor.TYPE_BOOL: bool}
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
# No card and no picking up is no move, but a bid of 0 is one, and so is a game with default rules.
_TYPES_UNUSED_AT_ZERO = (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BOOL)
_NOT_AN_OBJECT = "The body must be a JSON object."


class _Name(NamedTuple):
    """A name in a JSON object, and the field that it stands for."""

    text: str
    attribute: str
    # The Python type whose values the field takes as they are, if there is one.
    plain_type: Any
    field: Any


class _Member(NamedTuple):
    field: Any
    value: Any
    # Its path in the body, for refusals.
    where: str


def parse_json(method: Method, data: bytes) -> Any:
    request = method.request_type()
    fill(request, parse_body(data))
    return request


def fill(message: Any, members: Any, path: str = "") -> None:
    """`path` names the message in refusals; the body's own is empty."""
    members = _object(members, path)
    for slot in _slots(message.DESCRIPTOR, tuple(members), path):
        name, attribute, plain_type, _ = slot[0]
        value = members[name]
        # Nearly every member of a move takes this way, which needs no check or conversion.
        if len(slot) == 1 and type(value) is plain_type and (plain_type is bool or value.isascii()):
            setattr(message, attribute, value)
        else:
            _fill_slot(message, members, slot, path)


@lru_cache(maxsize=256)
def _slots(descriptor: Descriptor, names: tuple[str, ...], path: str) -> list[list[_Name]]:
    """An object's names, with those together that set the same field or oneof."""
    fields, slots = _fields_by_name(descriptor), dict[Any, list[_Name]]()
    for name in names:
        field = fields.get(name)
        if field is None:
            raise _unknown(name, descriptor, path)
        plain_type = None if field.is_repeated else _PLAIN_TYPES.get(field.type)
        known = _Name(name, field.name, plain_type, field)
        slots.setdefault(field.containing_oneof or field, []).append(known)
    return list(slots.values())


def _fill_slot(message: Any, members: dict[str, Any], slot: list[_Name], path: str) -> None:
    rivals = []
    for name, _, _, field in slot:
        value = members[name]
        if value is not None and (value != "" or field.type == FieldDescriptor.TYPE_STRING):
            rivals.append(_Member(field, value, f"{path}.{name}" if path else name))
    if rivals and (chosen := rivals[0] if len(rivals) == 1 else _choose(type(message), rivals)):
        _set(message, *chosen)


def _object(value: Any, where: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    # PHP writes an empty object as a list.
    if value == [] or (value is None and not where):
        return {}
    raise _wrong(where, "must be a JSON object") if where else invalid(_NOT_AN_OBJECT)


def _set(message: Any, field: Any, value: Any, where: str) -> None:
    if field.is_repeated:
        _fill_many(getattr(message, field.name), field, value, where)
    elif field.message_type:
        nested = getattr(message, field.name)
        _fill_message(nested, value, where)
        # A class that is not in use comes with all of its fields empty, and means no clock, say.
        if value and isinstance(value, dict) and not field.containing_oneof and _is_zero(nested):
            message.ClearField(field.name)
    else:
        setattr(message, field.name, _scalar(field, value, where))


def _choose(message_type: Any, rivals: list[_Member]) -> _Member | None:
    """Of several members of a oneof, the one that is not zero. None if no member means anything."""
    meant = []
    for member in rivals:
        # Read in full, an unused `bid` would be refused for having both of its choices at zero.
        if _is_blank_object(member.field, member.value):
            continue
        alone = message_type()
        _set(alone, *member)
        if not _is_zero(alone):
            meant.append(member)
    if len({member.field for member in rivals}) < len(rivals):
        meant = rivals
    if len(meant) > 1:
        first, second = meant[0].where, meant[1].where
        raise invalid(f"Give only one of {first} and {second}.", field=second)
    if not meant and any(member.field.type not in _TYPES_UNUSED_AT_ZERO for member in rivals):
        names = [member.where for member in rivals]
        raise invalid(
            f"Give only one of {', '.join(names[:-1])} and {names[-1]}. Each is zero or empty, "
            "so any could be meant. Leave the others out, or make them null.",
            field=names[-1],
        )
    return meant[0] if meant else None


def _is_blank_object(field: Any, members: Any) -> bool:
    """Whether it has only known names, and every value at any depth is zero or empty."""
    if not (field.message_type and isinstance(members, dict)):
        return False
    fields = _fields_by_name(field.message_type)
    return all(
        name in fields and (not value or _is_blank_object(fields[name], value))
        for name, value in members.items()
    )


def _is_zero(message: Any) -> bool:
    return all(
        _is_zero(value) if field.message_type and not field.is_repeated else not value
        for field, value in message.ListFields()
    )


def fill_from_query(message: Any, parameters: dict[str, Any]) -> None:
    fields = _fields_by_name(message.DESCRIPTOR)
    for name, text in parameters.items():
        if name in fields and isinstance(text, str):
            parameters[name] = _query_words(fields[name]).get(text.lower(), text)
    fill(message, parameters)


@cache
def _query_words(field: Any) -> Mapping[str, object]:
    """People type URLs by hand, so an enum's values may lack their prefix, as in `playing`."""
    if field.type != FieldDescriptor.TYPE_ENUM:
        return _BOOLEANS if field.type == FieldDescriptor.TYPE_BOOL else {}
    unspecified, *names = (value.name for value in field.enum_type.values)
    prefix = unspecified.removesuffix("UNSPECIFIED")
    return {word.lower(): name for name in names for word in (name, name.removeprefix(prefix))}


@cache
def _fields_by_name(message: Descriptor) -> dict[str, Any]:
    return {name: field for field in message.fields for name in _spellings(field)}


def _spellings(field: Any) -> tuple[str, ...]:
    """C# writes `RequestId`, and Go `RequestID`."""
    pascal = field.json_name[0].upper() + field.json_name[1:]
    return field.name, field.json_name, pascal, re.sub("Id$", "ID", pascal)


def _unknown(name: str, message: Descriptor, path: str) -> Refusal:
    known = [field.json_name for field in message.fields]
    by_letters = {_letters(each): each for each in known}
    # difflib's own cutoff of 0.6 suggests unrelated fields.
    close = difflib.get_close_matches(_letters(name[:64]), by_letters, n=1, cutoff=0.8)
    advice = (
        f"Did you mean {by_letters[close[0]]}?" if close else f"Use {listed(known or ['none'])}."
    )
    place = f" in {path}" if path else ""
    field = f"{path}.{excerpt(name)}" if path else excerpt(name)
    text = f"There is no field {quoted(name)}{place}. {advice}"
    return invalid(text, field=field, choices=known)


def _letters(name: str) -> str:
    return re.sub("[-_ ]", "", name).lower()


def _wrong(where: str, problem: str, **facts: object) -> Refusal:
    return invalid(f"{where} {problem}.", field=where, **facts)


def _fill_many(container: Any, field: Any, values: Any, where: str) -> None:
    if field.message_type and field.message_type.GetOptions().map_entry:
        for key, value in _object(values, where).items():
            container[_text(key, f"{where}.key")] = _text(value, f"{where}.value")
    elif not isinstance(values, list):
        # Lua writes an empty list as an object.
        if values != {}:
            raise _wrong(where, "must be a list")
    elif len(values) > (limit := budget.MAX_LIST_ENTRIES):
        raise _wrong(where, f"has {len(values):,} entries; the limit is {limit:,}", max=limit)
    elif field.message_type:
        for index, value in enumerate(values):
            _fill_message(container.add(), value, f"{where}[{index}]")
    else:
        container.extend(_scalar(field, v, f"{where}[{i}]") for i, v in enumerate(values))


def _fill_message(message: Any, value: Any, where: str) -> None:
    message.SetInParent()
    if message.DESCRIPTOR.full_name == "google.protobuf.Timestamp":
        return _fill_time(message, value, where)
    if message.DESCRIPTOR.full_name != "google.protobuf.Duration":
        return fill(message, value, where)
    parts = _DURATION.fullmatch(value) if isinstance(value, str) else None
    if not parts:
        raise _wrong(where, 'must be a number of seconds as text, such as "30s" or "0.5s"')
    sign = -1 if parts[1] else 1
    message.seconds = sign * int(parts[2])
    message.nanos = sign * int((parts[3] or "").ljust(9, "0"))
    return None


def _fill_time(message: Any, value: Any, where: str) -> None:
    # In a URL, the + of a time zone reads as a space.
    text = re.sub(r" (?=[0-9]{2}:?[0-9]{2}$)", "+", _text(value, where).strip().upper())
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(text)).tzinfo:
            message.FromDatetime(time)
            return
    raise _wrong(where, 'must be a time with its zone, such as "2030-01-31T12:00:00Z"')


def _scalar(field: Any, value: Any, where: str) -> Any:
    if field.type == FieldDescriptor.TYPE_STRING:
        return _text(value, where)
    if field.type == FieldDescriptor.TYPE_BOOL:
        if value not in (True, False):
            raise _wrong(where, "must be true or false")
        return bool(value)
    if field.type == FieldDescriptor.TYPE_ENUM:
        for choice in field.enum_type.values:
            if value == choice.name or (type(value) is int and value == choice.number):
                return choice.number
        choices = [choice.name for choice in field.enum_type.values[1:]]
        raise _wrong(where, f"must be {listed(choices)}", choices=choices)
    return _integer(value, where)


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str):
        raise _wrong(where, "must be text, in quotes")
    if not value.isascii() and _SURROGATE.search(value):
        raise _wrong(where, "has half of a surrogate pair, which is not Unicode text")
    return value


def _integer(value: Any, where: str) -> int:
    is_whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    if not (is_whole or (isinstance(value, str) and _INTEGER.fullmatch(value))):
        raise _wrong(where, "must be a whole number")
    if not -(2**31) <= int(value) < 2**31:
        raise _wrong(where, "is out of range")
    return int(value)
