"""Seats round a table, and the hands that they hold."""

from collections.abc import Sequence

from cardtable.engine.cards import NO_CARDS, Card, CardSet, card_set
from cardtable.engine.errors import Refusal

Hands = tuple[CardSet, ...]


def clockwise_after(seat: int, seats: int) -> list[int]:
    """Every seat, from the one left of `seat` round to `seat` itself."""
    return [*range(seat + 1, seats), *range(seat + 1)]


def check_seat(seat: int, seats: int, field: str) -> None:
    if not 0 <= seat < seats:
        message = f"{field} must be from 0 to {seats - 1}, not {seat}."
        raise Refusal("INVALID_REQUEST", message, field=field, min=0, max=seats - 1)


def deal_out(cards: Sequence[Card], dealer: int, seats: int) -> Hands:
    """Deals the cards one at a time, clockwise, starting left of the dealer."""
    return tuple(card_set(cards[(seat - dealer - 1) % seats :: seats]) for seat in range(seats))


def with_hand(hands: Hands, seat: int, hand: CardSet) -> Hands:
    changed = list(hands)
    changed[seat] = hand
    return tuple(changed)


def all_cards_of(*places: CardSet) -> CardSet:
    """The union of sets of cards from a stored state, in which no card may be in two places."""
    found = NO_CARDS
    for cards in places:
        if found & cards:
            raise ValueError("A card is in two places.")
        found |= cards
    return found
