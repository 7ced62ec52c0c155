"""A `NewGameRequest`, checked and turned into a game's setup."""

import os
from typing import NamedTuple

from cardtable.engine.cards import Card
from cardtable.engine.decks import parse_deck
from cardtable.engine.registry import GAMES
from cardtable.engine.seats import check_seat
from cardtable.engine.shuffle import commitment
from cardtable.engine.wording import listed
from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.model import players, tokens, validation
from cardtable.tables.model.clock import SHORTEST_TURN_MS
from cardtable.tables.model.errors import backend_only, invalid, too_many
from cardtable.v1 import view_pb2
from cardtable.v1.game_service_pb2 import NewGameRequest, SeatRequest
from cardtable.v1.view_pb2 import Clock, View

_DEFAULT_SEATS = 4
_MAX_DECKS = 1000
_MAX_LABELS = 8
_MAX_AWAY_AFTER = 100
_LONGEST_CLOCK_MS = 14 * 24 * 3600 * 1000


class NewTable(NamedTuple):
    """A game that lacks only its id and its tokens."""

    setup: Setup
    decks: list[list[Card]]
    # The seats whose tokens go to the creator.
    own_seats: dict[int, SeatRequest]


def read_request(request: NewGameRequest, max_ttl_ms: int, owner: str = "") -> NewTable:
    name = request.WhichOneof("game")
    if name is None:
        message = f'Name the game, {listed(GAMES)}, as in {{"{next(iter(GAMES))}": {{}}}}.'
        raise invalid(message, choices=list(GAMES))
    validation.check_secret_request_id(request.request_id)
    validation.check_length(request.seed, "seed", 256)
    if len(request.decks) > _MAX_DECKS:
        raise too_many("decks", _MAX_DECKS, "decks")

    game, seats = GAMES[name], len(request.seats) or _DEFAULT_SEATS
    rules = game.resolve(getattr(request, name), seats)
    first_dealer = request.first_dealer if request.HasField("first_dealer") else seats - 1
    check_seat(first_dealer, seats, "firstDealer")
    whole = game.deck(seats, rules)
    decks = [parse_deck(whole, deck.cards, n) for n, deck in enumerate(request.decks, 1)]
    setup = Setup(
        game=name,
        rules=rules.SerializeToString(),
        first_dealer=first_dealer,
        seed=request.seed or tokens.new_seed(),
        salt=os.urandom(16),
        stacked_decks=len(decks),
        ttl_ms=max_ttl_ms,
        owner=owner,
    )
    if request.HasField("ttl"):
        setup.ttl_ms = validation.check_duration(request.ttl, "ttl", 1000, max_ttl_ms)
    setup.frame.commitment = commitment(setup.salt, setup.seed, decks)
    setup.frame.creator_chose_cards = bool(request.seed or decks)
    _set_pace(setup.frame, request)
    _set_labels(setup.frame, request)
    _set_permissions(setup, request)
    own_seats = _set_seats(setup, request.seats[:] or [SeatRequest()] * seats)
    return NewTable(setup, decks, own_seats)


def _set_pace(frame: View, request: NewGameRequest) -> None:
    if request.HasField("clock"):
        _set_clock(frame.clock, request.clock)
    if validation.check_duration(request.bot_delay, "botDelay", 0, 60_000):
        frame.bot_delay.CopyFrom(request.bot_delay)
    frame.DiscardUnknownFields()


def _set_clock(clock: Clock, asked: Clock) -> None:
    # Some clients send every field, so a zero is the same as none.
    if asked.increment.ByteSize() and not asked.bank.ByteSize():
        message = "clock.increment is added to a bank. Give clock.bank too, or leave it out."
        raise invalid(message, field="clock.increment")
    if not (asked.turn.ByteSize() or asked.bank.ByteSize()):
        shortest, longest = f"{SHORTEST_TURN_MS / 1000}s", f"{_LONGEST_CLOCK_MS // 1000}s"
        message = f"A clock needs clock.turn, clock.bank or both, from {shortest} to {longest}."
        raise invalid(message, field="clock.turn", min=shortest, max=longest)
    for name, least in (("turn", SHORTEST_TURN_MS), ("bank", SHORTEST_TURN_MS), ("increment", 0)):
        if (duration := getattr(asked, name)).ByteSize():
            validation.check_duration(duration, f"clock.{name}", least, _LONGEST_CLOCK_MS)
            getattr(clock, name).CopyFrom(duration)
    if asked.on_timeout not in view_pb2.TimeoutAction.values():
        field, choices = "clock.onTimeout", view_pb2.TimeoutAction.keys()[1:]
        raise invalid(f"{field} must be {listed(choices)}.", field=field, choices=choices)
    clock.on_timeout = asked.on_timeout or view_pb2.TIMEOUT_ACTION_AUTO_PLAY
    if asked.away_after:
        _set_away_after(clock, asked.away_after)


def _set_away_after(clock: Clock, timeouts: int) -> None:
    field = "clock.awayAfter"
    validation.check_range(timeouts, field, 1, _MAX_AWAY_AFTER)
    if clock.on_timeout == view_pb2.TIMEOUT_ACTION_FORFEIT:
        raise invalid(
            f"{field} needs a clock that plays for the seat, but this one forfeits. "
            "Leave out one of awayAfter and onTimeout.",
            field=field,
            conflict="clock.onTimeout",
        )
    clock.away_after = timeouts


def _set_permissions(setup: Setup, request: NewGameRequest) -> None:
    if request.notify_turns and not setup.owner:
        raise backend_only("notifyTurns", field="notifyTurns")
    frame = setup.frame
    frame.notify_turns = request.notify_turns
    frame.paused = request.paused
    frame.presence = request.presence
    frame.allow_rematch = request.allow_rematch
    frame.allow_hints = request.allow_hints
    frame.lock_seats = request.lock_seats if request.HasField("lock_seats") else bool(setup.owner)
    frame.private = request.private if request.HasField("private") else bool(setup.owner)


def _set_labels(frame: View, request: NewGameRequest) -> None:
    if len(request.labels) > _MAX_LABELS:
        raise too_many("labels", _MAX_LABELS, "labels")
    for key, value in request.labels.items():
        if not key:
            raise invalid("A key in labels is empty. Give it a name.", field="labels")
        validation.check_text(key, "labels.key", 64)
        validation.check_text(value, "labels.value", 128)
        frame.labels[key] = value


def _set_seats(setup: Setup, asked: list[SeatRequest]) -> dict[int, SeatRequest]:
    own_seats = {}
    for number, seat in enumerate(asked):
        validation.check_player(seat.name, seat.player_id, f"seats[{number}].")
        setup.seats.add()
        setup.frame.players.add()
        if seat.bot and seat.open:
            field = f"seats[{number}]"
            raise invalid(f"{field} cannot both have a bot and be open. Choose one.", field=field)
        if seat.bot:
            players.seat_bot(setup, number, seat.name, seat.player_id, seat.bot)
        elif seat.open:
            players.open_seat(setup, number, seat.name, seat.player_id)
        else:
            own_seats[number] = seat
    return own_seats
