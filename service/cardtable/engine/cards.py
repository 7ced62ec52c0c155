"""Cards as numbers, and sets of cards as the bits of one integer."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import TypeAlias

from cardtable.engine.errors import Refusal, quoted

# suit * 13 + rank, so that sorting cards sorts by suit and then by rank.
Card: TypeAlias = int
# Bit `card` is set for each card in the set.
CardSet: TypeAlias = int

RANKS = "23456789TJQKA"
SUITS = "CDHS"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
NAMES: tuple[str, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

_ONE_SUIT = (1 << 13) - 1
SUIT_SETS: tuple[CardSet, ...] = tuple(_ONE_SUIT << 13 * suit for suit in range(4))


def suit_of(card: Card) -> int:
    return card // 13


def rank_of(card: Card) -> int:
    return card % 13


def card_set(cards: Iterable[Card]) -> CardSet:
    found = 0
    for card in cards:
        found |= 1 << card
    return found


def names_in(cards: CardSet) -> tuple[str, ...]:
    """The cards' names, by suit and then by rank."""
    return (
        _club_names(cards & _ONE_SUIT)
        + _diamond_names(cards >> 13 & _ONE_SUIT)
        + _heart_names(cards >> 26 & _ONE_SUIT)
        + _spade_names(cards >> 39)
    )


def parse_card(text: str) -> Card:
    """Reads a card as people type it: `AS`, `as`, `10h`, `H10`, `A♠`, `♠️A`."""
    card = _SPELLINGS.get(text)
    if card is None:
        card = _SPELLINGS.get(text.strip())
    if card is None:
        raise Refusal(
            "INVALID_CARD",
            f"{quoted(text)} is not a card. Give a rank (2-9, T or 10, J, Q, K, A) "
            "and a suit (C, D, H, S), such as AS or 10H.",
        )
    return card


def _suit_namer(suit: int) -> Callable[[int], tuple[str, ...]]:
    """Names any of a suit's 8,192 holdings, working each out once."""

    @cache
    def names(ranks: int) -> tuple[str, ...]:
        return tuple(NAMES[13 * suit + rank] for rank in range(13) if ranks >> rank & 1)

    return names


def _spellings() -> dict[str, Card]:
    symbols = ("♣♧", "♦♢", "♥♡", "♠♤")
    styles = ("", "\N{VARIATION SELECTOR-15}", "\N{VARIATION SELECTOR-16}")
    found = {}
    for card, (rank, suit) in enumerate((name[0], name[1]) for name in NAMES):
        ranks = [rank, rank.lower(), *(["10"] if rank == "T" else [])]
        signs = [symbol + style for symbol in symbols[suit_of(card)] for style in styles]
        for rank_text, suit_text in product(ranks, [suit, suit.lower(), *signs]):
            found[rank_text + suit_text] = found[suit_text + rank_text] = card
    return found


_club_names, _diamond_names, _heart_names, _spade_names = map(_suit_namer, range(4))
_SPELLINGS = _spellings()
