"""JSON Schemas for proto messages, as canonical proto3 JSON writes them."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from cardtable.v1.view_pb2 import View
from scripts.openapi_protos import Protos

Json = dict[str, Any]

SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
}
DURATION: Json = {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$", "examples": ["30s"]}
WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    "google.protobuf.Duration": DURATION,
}

_GAME_ARMS = View.DESCRIPTOR.oneofs_by_name["game"].fields
# Proto3 cannot say that a field with presence is always sent, or that a request needs a field.
ALWAYS_SENT = {
    "Event": {"time"},
    "GameSummary": {"update_time"},
    "GetRecordResponse": {"record"},
    "Notice": {"time"},
    "OverNotice": {"result"},
    "TurnNotice": {"player"},
    "Record": {"result", "create_time", "end_time"},
    "SeatChanged": {"player"},
    **{arm.message_type.name: {"rules"} for arm in _GAME_ARMS if arm.message_type},
    "View": {"legal", "server_time", "expire_time"},
    "ClockRestarted": {"deadline"},
}
NEEDED_IN_REQUESTS = {
    "Deck": {"cards"},
    "JoinGameRequest": {"invite_code"},
    "ReplaceSeatRequest": {"seat"},
}


def reference(name: str, section: str = "schemas") -> Json:
    return {"$ref": f"#/components/{section}/{name}"}


class Schemas:
    """Collects each schema as it is first referred to.

    Requests may leave out what responses always write, so a message that travels both ways gets
    a second schema, named with `Input`.
    """

    def __init__(self, protos: Protos, responses: Iterable[Descriptor]) -> None:
        self._protos = protos
        self.collected: dict[str, Json] = {}
        for response in responses:
            self.message(response, request=False)
        self._in_responses = set(self.collected)

    def message(self, message: Descriptor, *, request: bool, without: Iterable[str] = ()) -> Json:
        if message.full_name in WELL_KNOWN:
            return WELL_KNOWN[message.full_name]
        name = message.name
        if request and name in self._in_responses:
            name += "Input"
        if name not in self.collected:
            fields = [field for field in message.fields if field.name not in without]
            self.collected[name] = self._object(message, fields, request)
        return reference(name)

    def field(self, field: FieldDescriptor, *, request: bool) -> Json:
        described = {"description": self._protos.comment(field.full_name)}
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = self._single(field.message_type.fields_by_name["value"], request)
            return {"type": "object", "additionalProperties": value, **described}
        if field.is_repeated:
            return {"type": "array", "items": self._single(field, request), **described}
        return self._single(field, request) | described

    def enum(self, enum: EnumDescriptor) -> Json:
        comments = {
            value.name: self._protos.comment(f"{enum.full_name}.{value.name}")
            for value in enum.values
        }
        # A zero value stays only where it means something.
        if comments[enum.values[0].name] in ("Never sent.", "Not a valid choice."):
            del comments[enum.values[0].name]
        listed = "\n".join(f"- `{name}`: {comment}" for name, comment in comments.items())
        self.collected[enum.name] = {
            "type": "string",
            "description": f"{self._protos.comment(enum.full_name)}\n\n{listed}",
            "enum": list(comments),
        }
        return reference(enum.name)

    def _single(self, field: FieldDescriptor, request: bool) -> Json:
        if field.message_type:
            return self.message(field.message_type, request=request)
        return self.enum(field.enum_type) if field.enum_type else SCALARS[field.type]

    def _object(self, message: Descriptor, fields: list[Any], request: bool) -> Json:
        paragraphs = [self._protos.comment(message.full_name), *choices(message, request)]
        schema: Json = {
            "type": "object",
            "description": "\n\n".join(paragraphs),
            "properties": {field.json_name: self.field(field, request=request) for field in fields},
        }
        if required := [field.json_name for field in fields if is_required(field, request)]:
            schema["required"] = required
        if request:
            schema["additionalProperties"] = False
        return schema


def is_required(field: FieldDescriptor, request: bool) -> bool:
    message = field.containing_type.name if field.containing_type else ""
    if request:
        return field.name in NEEDED_IN_REQUESTS.get(message, ())
    answers_with_view = message.endswith("Response") and field.name == "view"
    return not field.has_presence or answers_with_view or field.name in ALWAYS_SENT.get(message, ())


def choices(message: Descriptor, request: bool) -> list[str]:
    """Each `oneof` in words: client generators make poor types of a `oneOf` beside properties."""
    wording = "Set exactly one of {}." if request else "At most one of {} is present."
    return [
        wording.format(", ".join(f"`{field.json_name}`" for field in oneof.fields))
        for oneof in message.oneofs
        if len(oneof.fields) > 1
    ]
