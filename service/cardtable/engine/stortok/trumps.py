"""Which card beats which."""

from functools import cache

from cardtable.engine.cards import (
    CLUBS,
    DIAMONDS,
    HEARTS,
    SPADES,
    Card,
    CardSet,
    card_set,
    rank_of,
    suit_of,
)
from cardtable.engine.stortok.rules import DECK

SAME_COLOUR = {CLUBS: SPADES, SPADES: CLUBS, DIAMONDS: HEARTS, HEARTS: DIAMONDS}

_PLAIN, _LOW_TRUMP, _HIGH_TRUMP = range(3)


@cache
def cards_that_beat(top: Card, high_suit: int, plain_follows_suit: bool) -> CardSet:
    classes = {high_suit: _HIGH_TRUMP, SAME_COLOUR[high_suit]: _LOW_TRUMP}

    def strength(card: Card) -> tuple[int, int]:
        return classes.get(suit_of(card), _PLAIN), rank_of(card)

    def may_compete(card: Card) -> bool:
        return not plain_follows_suit or suit_of(card) in (suit_of(top), *classes)

    return card_set(card for card in DECK if may_compete(card) and strength(card) > strength(top))
