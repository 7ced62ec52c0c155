"""Checks of a request's form, which come before any look at the game."""

import re

from google.protobuf.duration_pb2 import Duration

from cardtable.tables.refusals import invalid

LONGEST_ID = 128
_LONGEST_NAME = 64
_SHORTEST_SECRET_ID = 16
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def check_length(text: str, field: str, limit: int) -> None:
    if len(text) > limit:
        raise invalid(f"{field} has {len(text):,} characters; the limit is {limit}.")


def check_text(text: str, field: str, limit: int) -> None:
    check_length(text, field, limit)
    if _CONTROL.search(text):
        raise invalid(f"{field} has a control character, such as a tab or line end. Take it out.")


def check_player(name: str, player_id: str, prefix: str = "") -> None:
    check_text(name, f"{prefix}name", _LONGEST_NAME)
    check_text(player_id, f"{prefix}playerId", LONGEST_ID)


def check_request_id(request_id: str) -> None:
    check_length(request_id, "requestId", LONGEST_ID)


def check_secret_request_id(request_id: str) -> None:
    check_request_id(request_id)
    if 0 < len(request_id) < _SHORTEST_SECRET_ID:
        raise invalid(
            "Whoever knows this call's requestId can get its tokens, so it needs at least "
            f"{_SHORTEST_SECRET_ID} random characters. A UUID will do."
        )


def milliseconds_in(duration: Duration) -> int:
    return duration.seconds * 1000 + duration.nanos // 1_000_000


def check_duration(duration: Duration, field: str, least_ms: int, most_ms: int) -> int:
    """Returns it in milliseconds."""
    nanoseconds = duration.seconds * 10**9 + duration.nanos
    if not (0 <= duration.nanos < 10**9 and least_ms * 10**6 <= nanoseconds <= most_ms * 10**6):
        raise invalid(f"{field} must be from {least_ms / 1000:.12g}s to {most_ms / 1000:.12g}s.")
    return milliseconds_in(duration)
