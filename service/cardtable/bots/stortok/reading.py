"""From a view to a table, on which other hands hold only their known cards, and back to a move."""

from collections.abc import Iterable
from functools import cache

from cardtable.bots.stortok.table import DECK, PICK_UP, Table
from cardtable.v1.view_pb2 import Move, View

_RANKS = "6789TJQKA"


@cache
def by_strength(high: str, low: str) -> tuple[str, ...]:
    """The cards' names, in the order of their numbers under these trumps."""
    plain = [rank + suit for rank in _RANKS for suit in "CDHS" if suit not in (high, low)]
    return (*plain, *(rank + suit for suit in (low, high) for rank in _RANKS))


@cache
def _numbers(high: str, low: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(by_strength(high, low))}


def as_it_stands(view: View) -> Table:
    stortok = view.stortok
    rules = stortok.rules
    numbers = _numbers(stortok.trumps.high, stortok.trumps.low)

    def card_set(names: Iterable[str]) -> int:
        return sum([1 << numbers[name] for name in names])

    sizes = [player.card_count for player in view.players]
    spare = [0] * (5 - len(sizes))
    known = [card_set(seen.cards[:]) for seen in stortok.known_cards] + spare
    hands = known.copy()
    hands[view.seat] = card_set(view.hand[:])
    pile = stortok.trick[:]
    return Table(
        seats=len(sizes),
        plain_follows_suit=rules.plain_follows_suit,
        pick_up_ends_trick=rules.pick_up_ends_trick,
        draw_only_below_five=rules.draw_only_below_five,
        open_pile=rules.open_pile,
        hands=hands,
        hand_sizes=sizes + spare,
        known=known,
        stock_size=stortok.stock_count,
        pile=[numbers[name] for name in pile] + [0] * (36 - len(pile)),
        pile_size=len(pile),
        unplayed=DECK & ~card_set(pile + stortok.set_aside[:]),
        turn=view.seat,
        leading=stortok.leading,
        holding=sum([1 << seat for seat, size in enumerate(sizes) if size]),
        played=sum([1 << seat for seat in stortok.played_to_trick[:]]),
        stall_count=stortok.stall_count,
    )


def as_move(view: View, move: int) -> Move:
    if move == PICK_UP:
        return Move(pick_up=True)
    trumps = view.stortok.trumps
    return Move(card=by_strength(trumps.high, trumps.low)[move])
