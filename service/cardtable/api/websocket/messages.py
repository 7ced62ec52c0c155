"""A socket's messages: calls in JSON text, and results as text or binary frames."""

import struct
from typing import Any

import orjson

from cardtable.api.batch.formats import BINARY, EncodeUpdate, Format
from cardtable.api.batch.stream import BatchStream
from cardtable.api.rest.json_in import fill
from cardtable.api.rest.json_text import parse_body
from cardtable.engine.errors import Refusal
from cardtable.protojson import to_members
from cardtable.tables.model.validation import MAX_ID_LENGTH
from cardtable.v1.game_service_pb2 import BatchCall, BatchResponse

# A whole message's first byte, by RFC 6455.
_TEXT, _BINARY = 0x81, 0x82
_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))


def submit_text(stream: BatchStream, text: bytes) -> None:
    """Starts the call in a text message, or answers with why it cannot be read."""
    call, members = BatchCall(), None
    try:
        members = parse_body(text)
        fill(call, members)
    except Refusal as refusal:
        is_watch = isinstance(members, dict) and members.get("watch") is not None
        stream.refuse_unread(_id_in(members), refusal, TEXT_FRAMES, is_watch)
    else:
        stream.accept(call, len(text), TEXT_FRAMES)


def _id_in(members: Any) -> str:
    """The id of a call that is wrong in some other way, so that its sender is not left waiting."""
    call_id = members.get("id") if isinstance(members, dict) else None
    is_fit = isinstance(call_id, str) and len(call_id) <= MAX_ID_LENGTH and call_id.isprintable()
    return str(call_id) if is_fit else ""


def _frame(kind: int, payload: bytes) -> bytes:
    """The library can do this too, but five of its frames cost as much as the engine's move."""
    size = len(payload)
    if size < 126:
        return _SHORT(kind, size) + payload
    return (_MEDIUM(kind, 126, size) if size < 1 << 16 else _LONG(kind, 127, size)) + payload


def _text_result(reply: BatchResponse) -> bytes:
    return _frame(_TEXT, orjson.dumps(to_members(reply.results[0])))


def _text_updates(watch_id: str) -> EncodeUpdate:
    opening = b'{"id":%b,"update":' % orjson.dumps(watch_id)
    return lambda update: _frame(_TEXT, opening + update.json + b"}")


def _binary_updates(watch_id: str) -> EncodeUpdate:
    encode = BINARY.update_encoder(watch_id)
    return lambda update: _frame(_BINARY, encode(update))


TEXT_FRAMES = Format(_text_result, _text_updates)
BINARY_FRAMES = Format(lambda reply: _frame(_BINARY, BINARY.encode(reply)), _binary_updates)
