"""Every unary call, described once. The clients turn each function into a method."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from typing import Any, Generic, Literal, TypeAlias, TypeVar, get_args

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from cardtable.client._errors import FailedPrecondition, InvalidArgument
from cardtable.client._grants import CreatedGame, SeatGrant
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.record_pb2 import Deck, Record
from cardtable.v1.view_pb2 import Clock, Move, View

R = TypeVar("R")
# When the newest update comes with a view.
Views: TypeAlias = Literal["always", "my_turn", "none"]

_GAMES = [field.name for field in api.NewGameRequest.DESCRIPTOR.oneofs_by_name["game"].fields]


@dataclass(slots=True, repr=False)
class Call(Generic[R]):
    """A request that is built once, so that each attempt carries the same request id."""

    name: str
    """Its field in `BatchCall` and `BatchResult`."""
    request: Message
    token: str = ""
    unwrap: Callable[[Any], R] = lambda response: response
    wait_seconds: float = 0
    """How long the server may rightly take, beyond the usual."""


def new_game(
    game: str,
    rules: Message | Mapping[str, Any] | None = None,
    *,
    seats: Iterable[api.SeatRequest | Mapping[str, Any]] = (),
    first_dealer: int | None = None,
    turn_seconds: float | None = None,
    bank_seconds: float | None = None,
    increment_seconds: float | None = None,
    on_timeout: Literal["auto_play", "forfeit"] | None = None,
    away_after: int | None = None,
    bot_delay_seconds: float | None = None,
    ttl_seconds: float | None = None,
    seed: str = "",
    decks: Iterable[Iterable[str]] = (),
    labels: Mapping[str, str] | None = None,
    paused: bool = False,
    allow_rematch: bool = False,
    allow_hints: bool = False,
    lock_seats: bool | None = None,
    private: bool | None = None,
    notify_turns: bool = False,
    presence: bool = False,
    request_id: str = "",
) -> Call[CreatedGame]:
    """Creates a game, such as `"spades"`. Rules and seats are messages, or dicts of their fields.

    Without `seats` there are four, and you get every token.
    """
    if game.lower() not in _GAMES:
        raise invalid(f"There is no game {game!r}: choose from {', '.join(_GAMES)}.")
    if not isinstance(seats, Iterable):
        raise invalid("Give one entry a seat, as in seats=[{}] * 3.")
    fields: dict[str, Any] = {game.lower(): rules or {}, "seats": list(seats)}
    try:
        turn, bank, increment = map(as_duration, (turn_seconds, bank_seconds, increment_seconds))
        if turn or bank or increment or on_timeout is not None or away_after:
            action: Any = on_timeout and f"TIMEOUT_ACTION_{on_timeout.upper()}"
            fields["clock"] = Clock(
                turn=turn, bank=bank, increment=increment, on_timeout=action, away_after=away_after
            )
        request = api.NewGameRequest(
            first_dealer=first_dealer,
            bot_delay=as_duration(bot_delay_seconds),
            ttl=as_duration(ttl_seconds),
            seed=seed,
            decks=[Deck(cards=cards) for cards in decks],
            labels=labels,
            paused=paused,
            allow_rematch=allow_rematch,
            allow_hints=allow_hints,
            lock_seats=lock_seats,
            private=private,
            notify_turns=notify_turns,
            presence=presence,
            request_id=or_random(request_id),
            **fields,
        )
    except (TypeError, ValueError) as error:
        raise invalid(f"The NewGame request cannot be built: {error}") from None
    return Call("new_game", request, unwrap=_created_game)


def bid(
    game_id: str,
    token: str,
    tricks: int | None = None,
    *,
    blind: bool | None = None,
    etag: str = "",
    next_seat_tokens: Iterable[str] = (),
    omit_view: bool = False,
    request_id: str = "",
) -> Call[api.BidResponse]:
    """Bids a number of tricks, or answers the offer of a blind bid."""
    request = api.BidRequest(
        game_id=game_id,
        **one_of(tricks=tricks, blind=blind),
        etag=etag,
        next_seat_tokens=next_seat_tokens,
        omit_view=omit_view,
        request_id=or_random(request_id),
    )
    return Call("bid", request, token)


def play(
    game_id: str,
    token: str,
    card: str | None = None,
    *,
    pick_up: bool = False,
    etag: str = "",
    next_seat_tokens: Iterable[str] = (),
    omit_view: bool = False,
    request_id: str = "",
) -> Call[api.PlayResponse]:
    """Plays a card, or picks up the top one."""
    request = api.PlayRequest(
        game_id=game_id,
        **one_of(card=card, pick_up=pick_up or None),
        etag=etag,
        next_seat_tokens=next_seat_tokens,
        omit_view=omit_view,
        request_id=or_random(request_id),
    )
    return Call("play", request, token)


def move(
    game_id: str,
    token: str,
    move: Move,
    *,
    etag: str = "",
    next_seat_tokens: Iterable[str] = (),
    omit_view: bool = False,
    request_id: str = "",
) -> Call[api.BidResponse | api.PlayResponse]:
    """Makes a move of any kind, as a bot gives it, with `bid` or `play`."""
    action = move.WhichOneof("action")
    if action is None:
        raise invalid("The move is empty: set tricks, blind, card or pick_up.")
    build: Callable[..., Call[Any]] = bid if action in ("tricks", "blind") else play
    return build(
        game_id,
        token,
        etag=etag,
        next_seat_tokens=next_seat_tokens,
        omit_view=omit_view,
        request_id=request_id,
        **{action: getattr(move, action)},
    )


def get_view(
    game_id: str, token: str = "", *, score_sheet: bool = False, rules_text: bool = False
) -> Call[View]:
    """The game as the token's seat sees it; without a token, as the public does."""
    request = api.GetViewRequest(game_id=game_id, score_sheet=score_sheet, rules_text=rules_text)
    return Call("get_view", request, token, attrgetter("view"))


def join_game(
    game_id: str,
    invite_code: str,
    name: str = "",
    *,
    seat: int | None = None,
    player_id: str = "",
    request_id: str = "",
) -> Call[SeatGrant]:
    """Takes an open seat: the one named, or else the first."""
    request = api.JoinGameRequest(
        game_id=game_id,
        invite_code=invite_code,
        name=name,
        seat=seat,
        player_id=player_id,
        request_id=or_random(request_id),
    )
    return Call("join_game", request, unwrap=lambda got: SeatGrant(got.seat, got.token, got.view))


def replace_seat(
    game_id: str,
    token: str,
    seat: int,
    *,
    bot: str | None = None,
    reopen: bool = False,
    new_token: bool = False,
    keep_tokens: bool = False,
    name: str = "",
    player_id: str = "",
    etag: str = "",
    new_invite: bool = False,
    request_id: str = "",
) -> Call[SeatGrant]:
    """Gives a seat to a bot, reopens it, or renews its token. Takes the host's token or its own.

    With `keep_tokens`, the new token is for a second device, and the others go on working.
    """
    request = api.ReplaceSeatRequest(
        game_id=game_id,
        seat=seat,
        **one_of(bot=bot, reopen=reopen or None, new_token=new_token or None),
        name=name,
        player_id=player_id,
        etag=etag,
        keep_tokens=keep_tokens,
        new_invite=new_invite,
        request_id=or_random(request_id),
    )
    return Call(
        "replace_seat",
        request,
        token,
        lambda got: SeatGrant(seat, got.token, got.view, got.invite_code),
    )


def resign(
    game_id: str, token: str = "", *, seat: int | None = None, request_id: str = ""
) -> Call[api.ResignResponse]:
    """Forfeits the game for the token's seat. The host names the seat that is to lose."""
    request = api.ResignRequest(game_id=game_id, seat=seat, request_id=or_random(request_id))
    return Call("resign", request, token)


def list_updates(
    game_id: str,
    token: str = "",
    *,
    after: str = "",
    from_start: bool = False,
    page_size: int = 0,
    wait_seconds: float = 0,
    views: Views = "always",
) -> Call[api.ListUpdatesResponse]:
    """A page of the versions after an etag, or from the start. It can wait for a change."""
    request = api.ListUpdatesRequest(
        game_id=game_id,
        page_size=page_size,
        wait=as_duration(wait_seconds or None),
        **watch_fields(after, from_start, views),
    )
    return Call("list_updates", request, token, wait_seconds=max(wait_seconds, 0))


def get_record(game_id: str, token: str = "") -> Call[Record]:
    """A finished game, with its seed and every move."""
    return Call("get_record", api.GetRecordRequest(game_id=game_id), token, attrgetter("record"))


def delete_game(game_id: str, host_token: str = "", *, request_id: str = "") -> Call[None]:
    """Deletes a game, finished or not."""
    request = api.DeleteGameRequest(game_id=game_id, request_id=or_random(request_id))
    return Call("delete_game", request, host_token, lambda _: None)


def list_rules() -> Call[api.ListRulesResponse]:
    """The server's games, with their presets and house bots."""
    return Call("list_rules", api.ListRulesRequest())


def watch_fields(after: str, from_start: bool, views: Views) -> dict[str, Any]:
    if views not in get_args(Views):
        raise invalid(f"views is one of {', '.join(map(repr, get_args(Views)))}, not {views!r}.")
    cursor = one_of(after=after or None, from_start=from_start or None)
    return {**cursor, "views": f"VIEWS_{views.upper()}"}


def _created_game(got: api.NewGameResponse) -> CreatedGame:
    # gRPC drops unknown fields in silence, and the one dropped could be what keeps a game private.
    if not got.request_understood:
        raise FailedPrecondition(
            "The server is older than this SDK, and does not know one of the game's options. "
            "Upgrade the server, or leave the option out.",
            "OPTION_IGNORED",
        )
    tokens = tuple(seat.token for seat in got.seats)
    return CreatedGame(
        got.game_id, tokens, got.host_token, got.invite_code, got.view, got.watch_token
    )


def or_random(request_id: str) -> str:
    return request_id or secrets.token_urlsafe(16)


def as_duration(seconds: float | None) -> Duration | None:
    if seconds is None:
        return None
    duration = Duration()
    try:
        duration.FromTimedelta(timedelta(seconds=seconds))
    except (ValueError, OverflowError):
        raise invalid(f"{seconds} is not a usable number of seconds.") from None
    return duration


def one_of(**choices: object) -> dict[str, Any]:
    # Protobuf would keep the last of them and drop the others in silence.
    given = {name: value for name, value in choices.items() if value is not None}
    if len(given) > 1:
        raise invalid(f"Give only one of {' and '.join(given)}.")
    return given


def invalid(message: str) -> InvalidArgument:
    return InvalidArgument(message, "INVALID_REQUEST")
