"""Events that every game has. Each call gives a new message, for the caller to stamp."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from cardtable.engine.cards import NAMES, Card, CardSet, Namer, names_in
from cardtable.engine.game import Secret, Step
from cardtable.v1.event_pb2 import CardPlayed, Dealt, Event
from cardtable.v1.view_pb2 import Result


def card_played(seat: int, card: Card) -> Event:
    # Parsing a message takes a fraction of the time that building it from Python does.
    return Event.FromString(_card_played(seat, card))


def dealt(dealer: int, number: int, hands: Sequence[CardSet], stock_count: int = 0) -> Event:
    counts = [hand.bit_count() for hand in hands]
    return Event(
        seat=dealer, dealt=Dealt(number=number, card_counts=counts, stock_count=stock_count)
    )


def dealt_hands(
    event_index: int, hands: Sequence[CardSet], names: Namer = names_in
) -> list[Secret]:
    return [
        Secret(event_index, seat, Event(dealt=Dealt(hand=names(hand))))
        for seat, hand in enumerate(hands)
    ]


def ended(result: Result) -> Event:
    return Event(game_over=result)


def seen_by(step: Step[Any], seat: int | None) -> list[Event]:
    """Copies of a step's events, with what this seat alone may learn from them."""
    events = [Event.FromString(event.SerializeToString()) for event in step.events]
    for secret in step.secrets:
        if secret.seat == seat:
            events[secret.event_index].MergeFrom(secret.addition)
    return events


@cache
def _card_played(seat: int, card: Card) -> bytes:
    return Event(seat=seat, card_played=CardPlayed(card=NAMES[card])).SerializeToString()
