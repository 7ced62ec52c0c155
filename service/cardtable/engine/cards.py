"""Cards as numbers, and sets of cards as the bits of one integer."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from cardtable.engine.errors import Refusal, excerpt, quoted

# Distinct to the type checker, and plain integers and bytes when run. A `NewType` would lose its
# type in every `&` and `|`, and need a call to get it back.
if TYPE_CHECKING:

    class Card(int):
        """suit * 13 + rank, so that sorting cards sorts by suit and then by rank.

        The jokers follow the ace of spades.
        """

        def __rlshift__(self, one: int) -> "CardSet": ...
        def to_bytes(self, *args: Any, **kwargs: Any) -> "CardBytes": ...

    class CardSet(int):
        """Bit `card` is set for each card in the set, so `1 << card` is that card alone."""

        def __and__(self, other: int) -> "CardSet": ...
        def __or__(self, other: int) -> "CardSet": ...
        def __xor__(self, other: int) -> "CardSet": ...
        def __invert__(self) -> "CardSet": ...

    class CardBytes(bytes):
        """Cards in order, one byte each."""

        def __iter__(self) -> Iterator[Card]: ...
        def __add__(self, other: Any) -> "CardBytes": ...
        @overload
        def __getitem__(self, key: SupportsIndex) -> Card: ...
        @overload
        def __getitem__(self, key: slice) -> "CardBytes": ...
        def __getitem__(self, key: Any) -> Any: ...

else:
    Card, CardSet, CardBytes = int, int, bytes

STANDARD_DECK = tuple(map(Card, range(52)))
JOKERS = LITTLE_JOKER, BIG_JOKER = Card(52), Card(53)
NO_CARDS = CardSet(0)
EMPTY_PILE = CardBytes()

RANKS = "23456789TJQKA"
SUITS = "CDHS"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
NAMES: tuple[str, ...] = (*(rank + suit for suit in SUITS for rank in RANKS), "LJ", "BJ")

_ONE_SUIT = (1 << 13) - 1
SUIT_SETS: tuple[CardSet, ...] = tuple(CardSet(_ONE_SUIT << 13 * suit) for suit in range(4))


def suit_of(card: Card) -> int:
    return card // 13


def rank_of(card: Card) -> int:
    return card % 13


def card_set(cards: Iterable[Card] | CardBytes) -> CardSet:
    found = NO_CARDS
    for card in cards:
        found |= 1 << card
    return found


def cards_in(cards: CardSet) -> list[Card]:
    return [Card(card) for card in range(cards.bit_length()) if cards >> card & 1]


def names_in(cards: CardSet) -> tuple[str, ...]:
    """The cards' names, by suit and then by rank."""
    return (
        _club_names(cards & _ONE_SUIT)
        + _diamond_names(cards >> 13 & _ONE_SUIT)
        + _heart_names(cards >> 26 & _ONE_SUIT)
        + _spade_names(cards >> 39)
    )


# Names a set of cards in the order in which a game sorts them.
Namer = Callable[[CardSet], tuple[str, ...]]


def parse_card(text: str) -> Card:
    """Reads a card as people type it: `AS`, `as`, `10h`, `H10`, `A♠`, `♠️A`, `bj`, `Big Joker`."""
    card = _SPELLINGS.get(text)
    if card is None:
        card = _SPELLINGS.get(text.strip(), _JOKER_SPELLINGS.get(_squeezed(text)))
    if card is None:
        raise Refusal(
            "INVALID_CARD",
            f"{quoted(text)} is not a card. Give a rank (2-9, T or 10, J, Q, K, A) "
            "and a suit (C, D, H, S), such as AS or 10H. The jokers are BJ and LJ.",
            card=excerpt(text),
        )
    return card


def parse_set(names: Iterable[str]) -> CardSet:
    return card_set(map(parse_card, names))


def _squeezed(text: str) -> str:
    return "".join(text.lower().replace("-", " ").replace("_", " ").split())


def _suit_namer(suit: int) -> Callable[[int], tuple[str, ...]]:
    """A cached function from a set of one suit's ranks to their names. Jokers count as spades."""
    cards = NAMES[13 * suit :]

    @cache
    def names(ranks: int) -> tuple[str, ...]:
        return tuple(cards[rank] for rank in range(ranks.bit_length()) if ranks >> rank & 1)

    return names


def _spellings() -> dict[str, Card]:
    symbols = ("♣♧", "♦♢", "♥♡", "♠♤")
    styles = ("", "\N{VARIATION SELECTOR-15}", "\N{VARIATION SELECTOR-16}")
    found = {NAMES[joker]: joker for joker in JOKERS}
    for card in STANDARD_DECK:
        rank, suit = RANKS[rank_of(card)], SUITS[suit_of(card)]
        ranks = [rank, rank.lower(), *(["10"] if rank == "T" else [])]
        signs = [symbol + style for symbol in symbols[suit_of(card)] for style in styles]
        for rank_text, suit_text in product(ranks, [suit, suit.lower(), *signs]):
            found[rank_text + suit_text] = found[suit_text + rank_text] = card
    return found


_club_names, _diamond_names, _heart_names, _spade_names = map(_suit_namer, range(4))
_SPELLINGS = _spellings()
_JOKER_SPELLINGS = {
    **dict.fromkeys(("lj", "littlejoker", "smalljoker"), LITTLE_JOKER),
    **dict.fromkeys(("bj", "bigjoker"), BIG_JOKER),
}
