"""What callers of the library pass in: messages, or the dicts that bots get and give."""

from collections.abc import Mapping
from operator import index
from typing import Any, TypeAlias, TypeVar

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from cardtable.engine.errors import Refusal, wrong_type
from cardtable.v1.view_pb2 import Move, View

AnyView: TypeAlias = View | Mapping[str, Any]
AnyMove: TypeAlias = Move | Mapping[str, Any] | str

_Message = TypeVar("_Message", bound=Message)


def read_view(view: AnyView) -> View:
    """A `View`, from one or from the dict that a bot is sent."""
    read = read_message(View, view, "view")
    if read.WhichOneof("game") is None:
        raise Refusal(
            "INVALID_REQUEST",
            "This is not the view of a game. From a bot's message or a reply, give its `view`.",
        )
    return read


def as_dict(message: View | Move) -> dict[str, Any]:
    """A move as the dict that a bot answers with, or a view as the dict that a bot is sent."""
    if not isinstance(message, View | Move):
        raise wrong_type("message", "a Move or a View", message)
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def read_message(kind: type[_Message], given: object, name: str) -> _Message:
    if isinstance(given, kind):
        return given
    if not isinstance(given, Mapping):
        raise wrong_type(name, f"a {kind.__name__} or a dict of one", given)
    try:
        return ParseDict(dict(given), kind(), ignore_unknown_fields=True)
    except ParseError as error:
        raise Refusal("INVALID_REQUEST", f"This is not a {kind.__name__}. {error}") from None


def whole_number(given: Any, name: str) -> int:
    """An integer argument as an `int`. NumPy's integers are accepted too."""
    try:
        return index(given)
    except TypeError:
        raise wrong_type(name, "a whole number", given) from None


def seed_text(seed: object) -> str:
    if not isinstance(seed, str) and not hasattr(seed, "__index__"):
        raise wrong_type("seed", "a text or a whole number", seed)
    return str(seed)
