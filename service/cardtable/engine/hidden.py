"""Dealing unseen cards at random, within limits on what each seat can hold."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import comb, prod
from random import Random
from typing import NamedTuple, TypeAlias

from cardtable.engine.cards import NO_CARDS, Card, CardSet, card_set

# One number a seat.
_Counts: TypeAlias = tuple[int, ...]
# Each pile's size and limits, which are all that counting the deals needs.
_Shape: TypeAlias = tuple[tuple[int, tuple[range, ...]], ...]


class Pile(NamedTuple):
    cards: Sequence[Card]
    # For each seat, how many of them it may get.
    limits: tuple[range, ...]


def deal_hidden(piles: Sequence[Pile], room: Sequence[int], rng: Random) -> list[CardSet]:
    """Gives each seat `room[seat]` cards. Every deal within the limits is as likely as any other.

    It counts the deals and draws one, since shuffling until one fits can take millions of tries.
    """
    shape, left = tuple((len(cards), limits) for cards, limits in piles), tuple(room)
    hands = [NO_CARDS] * len(left)
    for number, (cards, _) in enumerate(piles):
        shares, deals = _shares_of_first(shape[number:], left)
        if not shares:
            break
        [share] = rng.choices(shares, deals)
        shuffled = rng.sample(cards, len(cards))
        for seat, count in enumerate(share):
            hands[seat] |= card_set(shuffled[:count])
            del shuffled[:count]
        left = _less(left, share)
    if any(left):
        raise ValueError("The unseen cards do not fit the hands.")
    return hands


@lru_cache(maxsize=2048)
def _shares_of_first(shape: _Shape, room: _Counts) -> tuple[list[_Counts], list[int]]:
    """The ways to share the first pile out, and how many whole deals begin with each."""
    (size, limits), rest = shape[0], shape[1:]
    shares, deals = [], []
    for share in _shares(size, limits, room):
        left = _less(room, share)
        endings = sum(_shares_of_first(rest, left)[1]) if rest else not any(left)
        if endings:
            shares.append(share)
            deals.append(endings * prod(comb(sum(share[n:]), k) for n, k in enumerate(share)))
    return shares, deals


def _shares(size: int, limits: tuple[range, ...], room: _Counts) -> Iterator[_Counts]:
    if not room:
        yield ()
        return
    for count in range(max(size - sum(room[1:]), 0), min(size, room[0]) + 1):
        if count in limits[0]:
            yield from ((count, *rest) for rest in _shares(size - count, limits[1:], room[1:]))


def _less(room: _Counts, share: _Counts) -> _Counts:
    return tuple(had - taken for had, taken in zip(room, share, strict=True))
