"""The cards in play, and which of them are trumps."""

from typing import NamedTuple

from cardtable.engine.cards import (
    JOKERS,
    SPADES,
    STANDARD_DECK,
    Card,
    CardBytes,
    CardSet,
    Namer,
    card_set,
    names_in,
    parse_card,
    suit_of,
)
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesRules

SEAT_COUNTS = (3, 4)

_SPADES = tuple(card for card in STANDARD_DECK if suit_of(card) == SPADES)
_DEUCES = parse_card("2S"), parse_card("2D")
_DEUCE_SET, _JOKER_SET = card_set(_DEUCES), card_set(JOKERS)


class Deck(NamedTuple):
    """Every trump is a spade here, whatever is printed on it."""

    # The cards, in the order that a shuffle starts from.
    cards: tuple[Card, ...]
    whole: CardSet
    # The cards of each suit, and the suit of each card.
    suits: tuple[CardSet, ...]
    suit_of: bytes
    # By card: its place among the trumps, from 1 for the lowest; 0 if it is none.
    strength: bytes
    # The trumps, highest first.
    trumps: tuple[Card, ...]
    # The lowest club, which must lead the first trick under some rules.
    opener: Card
    names_in: Namer

    def winning_position(self, trick: CardBytes) -> int:
        """Where the highest spade lies in a trick, or else the highest card of the suit led."""
        strengths = trick.translate(self.strength)
        if best := max(strengths):
            return strengths.index(best)
        # Within a plain suit, a higher number is a higher rank.
        suits = self.suit_of
        led = suits[trick[0]]
        return trick.index(max([card for card in trick if suits[card] == led]))


def deck_for(rules: SpadesRules, seats: int) -> Deck:
    return _DECKS[rules.deck or pb.SPADES_DECK_STANDARD, seats]


def _deck(
    rising_trumps: tuple[Card, ...],
    left_out: str = "",
    names: Namer = names_in,
) -> Deck:
    cards = sorted({*STANDARD_DECK, *rising_trumps} - set(map(parse_card, left_out.split())))
    suits, strength = bytearray(256), bytearray(256)
    for card in STANDARD_DECK:
        suits[card] = suit_of(card)
    for place, card in enumerate(rising_trumps, 1):
        suits[card], strength[card] = SPADES, place
    return Deck(
        cards=tuple(cards),
        whole=card_set(cards),
        suits=tuple(card_set(card for card in cards if suits[card] == suit) for suit in range(4)),
        suit_of=bytes(suits),
        strength=bytes(strength),
        trumps=rising_trumps[::-1],
        opener=cards[0],
        names_in=names,
    )


def _names_with_high_deuces(cards: CardSet) -> tuple[str, ...]:
    lower = cards & ~(_DEUCE_SET | _JOKER_SET)
    return names_in(lower) + names_in(cards & _DEUCE_SET)[::-1] + names_in(cards & _JOKER_SET)


_WITH_JOKERS = _SPADES + JOKERS
_WITH_DEUCES = _SPADES[1:] + _DEUCES + JOKERS
_DECKS = {
    (pb.SPADES_DECK_STANDARD, 3): _deck(_SPADES, "2D"),
    (pb.SPADES_DECK_STANDARD, 4): _deck(_SPADES),
    (pb.SPADES_DECK_JOKERS, 3): _deck(_WITH_JOKERS),
    (pb.SPADES_DECK_JOKERS, 4): _deck(_WITH_JOKERS, "2C 2H"),
    (pb.SPADES_DECK_JOKERS_AND_DEUCES, 3): _deck(_WITH_DEUCES, "", _names_with_high_deuces),
    (pb.SPADES_DECK_JOKERS_AND_DEUCES, 4): _deck(_WITH_DEUCES, "2C 2H", _names_with_high_deuces),
}
