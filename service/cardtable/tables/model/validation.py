"""Checks of a request's form, which come before any look at the game."""

import re
import unicodedata

from google.protobuf.duration_pb2 import Duration

from cardtable.tables.model.errors import invalid

MAX_ID_LENGTH = 128
_MAX_NAME_LENGTH = 64
_MIN_SECRET_ID_LENGTH = 16
_PAGE, _MAX_PAGE = 100, 1000
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
# The line and paragraph separators, and the codes that set the direction of the text after them.
_LAYOUT_CONTROL = re.compile("[\u2028-\u202e\u2066-\u2069]")
# Spaces, format codes and marks that have no letter to sit on, as Unicode categories.
_INVISIBLE_CATEGORIES = {"Zs", "Cf", "Mn", "Me"}
# Letters and symbols that are drawn as nothing: Hangul's fillers, and blanks of Braille and music.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800\ufffc\U0001d159"


def check_length(text: str, field: str, limit: int) -> None:
    if len(text) > limit:
        message = f"{field} has {len(text):,} characters; the limit is {limit}."
        raise invalid(message, field=field, max=limit)


def check_text(text: str, field: str, limit: int) -> None:
    check_length(text, field, limit)
    if _CONTROL.search(text):
        message = f"{field} has a control character, such as a tab or line end. Take it out."
        raise invalid(message, field=field)


def check_range(value: int, field: str, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        message = f"{field} must be from {lowest:,} to {highest:,}, not {value:,}."
        raise invalid(message, field=field, min=lowest, max=highest)


def page_size(asked: int) -> int:
    if asked < 0:
        raise invalid("pageSize cannot be negative.", field="pageSize", min=0)
    return min(asked or _PAGE, _MAX_PAGE)


def check_player(name: str, player_id: str, prefix: str = "") -> None:
    _check_name(name, f"{prefix}name")
    check_text(player_id, f"{prefix}playerId", MAX_ID_LENGTH)


def _check_name(name: str, field: str) -> None:
    check_text(name, field, _MAX_NAME_LENGTH)
    if found := _LAYOUT_CONTROL.search(name):
        raise invalid(
            f"{field} has a hidden character, U+{ord(found[0]):04X}, that would break or reverse "
            "the text after it. Type the name again without it.",
            field=field,
        )
    if name and all(unicodedata.category(c) in _INVISIBLE_CATEGORIES or c in _BLANKS for c in name):
        message = f"{field} has only spaces or invisible characters. Give one that can be seen."
        raise invalid(message, field=field)


def check_request_id(request_id: str) -> None:
    check_length(request_id, "requestId", MAX_ID_LENGTH)


def check_secret_request_id(request_id: str) -> None:
    check_request_id(request_id)
    if 0 < len(request_id) < _MIN_SECRET_ID_LENGTH:
        raise invalid(
            "Whoever knows this call's requestId can get its tokens, so it needs at least "
            f"{_MIN_SECRET_ID_LENGTH} random characters. A UUID will do.",
            field="requestId",
            min=_MIN_SECRET_ID_LENGTH,
        )


def milliseconds_in(duration: Duration) -> int:
    return duration.seconds * 1000 + duration.nanos // 1_000_000


def check_duration(duration: Duration, field: str, min_ms: int, max_ms: int) -> int:
    """Returns it in milliseconds."""
    nanoseconds = duration.seconds * 10**9 + duration.nanos
    if not (0 <= duration.nanos < 10**9 and min_ms * 10**6 <= nanoseconds <= max_ms * 10**6):
        lowest, highest = f"{min_ms / 1000:.12g}s", f"{max_ms / 1000:.12g}s"
        message = f"{field} must be from {lowest} to {highest}."
        raise invalid(message, field=field, min=lowest, max=highest)
    return milliseconds_in(duration)
