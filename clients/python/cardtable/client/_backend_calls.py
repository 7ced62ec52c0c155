"""The calls that need a backend's key."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

from cardtable.client._calls import Call, as_duration, invalid, one_of
from cardtable.v1 import backend_pb2 as api
from cardtable.v1.view_pb2 import GameStatus

Status: TypeAlias = Literal["waiting", "playing", "over"]

# Well within the minute after which many proxies cut a silent call.
POLL_SECONDS = 25


class GameFilters(TypedDict, total=False):
    player_id: str | None
    status: Status | None
    label: str | None
    updated_before: datetime | None
    to_move: bool
    newest_first: bool


class FollowedNotice(NamedTuple):
    notice: api.Notice
    after: str
    """Where to resume once this notice is handled. Some of its page may then come again."""


def list_games(
    *, page_size: int = 0, page_token: str = "", **filters: Unpack[GameFilters]
) -> Call[api.ListGamesResponse]:
    """A page of the backend's games, in order of creation unless `newest_first`.

    The filters are `player_id`, `status` (`"waiting"`, `"playing"` or `"over"`), `label`
    (`"KEY:VALUE"`), `updated_before` (a datetime with a time zone) and, with a `player_id`,
    `to_move` for the games in which it is that player's turn.
    """
    fields: dict[str, Any] = dict(filters)
    if isinstance(status := fields.get("status"), str):
        fields["status"] = "GAME_STATUS_" + status.upper().removeprefix("GAME_STATUS_")
    if fields.get("status") not in (None, *GameStatus.keys(), *GameStatus.values()):
        raise invalid(f"There is no status {status!r}: choose from waiting, playing, over.")
    time = fields.get("updated_before")
    if time is not None and not (isinstance(time, datetime) and time.tzinfo):
        raise invalid("updated_before needs a datetime with a time zone, as in datetime.now(UTC).")
    try:
        request = api.ListGamesRequest(page_size=page_size, page_token=page_token, **fields)
    except (TypeError, ValueError) as error:
        raise invalid(f"The ListGames request cannot be built: {error}") from None
    return Call("list_games", request)


def list_notices(
    *,
    after: str = "",
    from_now: bool = False,
    page_size: int = 0,
    wait_seconds: float = 0,
    kinds: Sequence[str] = (),
) -> Call[api.ListNoticesResponse]:
    """A page of the backend's notices: after a cursor, from now, or else from the oldest kept.

    With `kinds`, such as `["over", "expired"]`, it has only those.
    """
    request = api.ListNoticesRequest(
        kinds=[kinds] if isinstance(kinds, str) else kinds,
        page_size=page_size,
        wait=as_duration(wait_seconds or None),
        **one_of(after=after or None, from_now=from_now or None),
    )
    return Call("list_notices", request, wait_seconds=max(wait_seconds, 0))


def with_cursors(page: api.ListNoticesResponse, asked_after: str) -> Iterator[FollowedNotice]:
    """Only a page's end has a cursor, so resuming from within it starts the page again."""
    for number, notice in enumerate(page.notices, 1):
        is_last = number == len(page.notices)
        yield FollowedNotice(notice, page.next_after if is_last else asked_after)
