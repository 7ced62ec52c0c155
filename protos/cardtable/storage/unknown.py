"""Telling whether a message holds something that only a newer release knows."""

from google.protobuf.message import Message


def has_unknown_field(message: Message) -> bool:
    """Looks at every depth, and leaves the message as it is."""
    known = type(message).FromString(message.SerializeToString())
    known.DiscardUnknownFields()
    return known.ByteSize() != message.ByteSize()


def has_unknown_part(message: Message) -> bool:
    """Whether it has a field or an enum value that this release does not know."""
    return has_unknown_field(message) or _has_unknown_enum_value(message)


def _has_unknown_enum_value(message: Message) -> bool:
    for field, value in message.ListFields():
        values = value if field.is_repeated else (value,)
        if field.enum_type and any(n not in field.enum_type.values_by_number for n in values):
            return True
        if field.message_type and any(
            # A map gives its keys here. No stored map has messages or enums for values.
            isinstance(part, Message) and _has_unknown_enum_value(part)
            for part in values
        ):
            return True
    return False
