"""Who sits where in each set.

A line-up is an order of bots round the table. Line-ups come in blocks: one pattern, with each bot
taking each part in turn. So after any whole block, all bots have played equally often. The next
pattern is always the one that best evens out who has sat before whom, and who has met whom.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import permutations, product

import numpy as np

from cardtable.tournament.outcomes import FILLER

LineUp = tuple[int, ...]

# A large field has too many patterns to weigh, or ever to play.
_MAX_WEIGHED = 4000
_MAX_PLAYED = 400


class Schedule:
    """An endless cycle of line-ups.

    `sides` is the number of seats, or fewer where partners sit opposite each other. With
    `one_seat`, each bot has a single seat, and a set is a single game. `deals` is how many deals
    the sets go round.
    """

    def __init__(
        self,
        field: Sequence[int],
        sides: int,
        seats: int,
        gauntlet: bool = False,
        one_seat: bool = False,
        deals: int = 1,
    ) -> None:
        bots = 2 if gauntlet else len(field)
        blocks = _in_balanced_order(
            sorted(set(_patterns(bots, min(bots, sides) if one_seat else sides))), bots
        )
        orders = [order for block in blocks for order in block]
        if gauntlet:
            orders = [
                tuple(rival if bot else field[0] for bot in order)
                for order, rival in product(orders, field[1:])
            ]
        else:
            orders = [tuple(field[bot] for bot in order) for order in orders]
        if one_seat:
            self.line_ups = list(_with_fillers(orders, sides, seats))
        else:
            self.line_ups = [order * (seats // sides) for order in orders]
        self._one_seat, self._deals = one_seat, deals

    def line_up(self, set_number: int) -> LineUp:
        """Where the sets go round several deals, each deal gets the next line-up each time."""
        lap, deal = divmod(set_number - 1, self._deals)
        return self.line_ups[(lap + deal) % len(self.line_ups)]

    def games(self, line_up: LineUp) -> list[LineUp]:
        """The bot at each seat, for each game of a set."""
        return [line_up] if self._one_seat else rotations(line_up)


schedule_for = lru_cache(maxsize=16)(Schedule)


def entrants_in(line_up: LineUp) -> set[int]:
    return set(line_up) - {FILLER}


def rotations(line_up: LineUp) -> list[LineUp]:
    turned = (line_up[-turn:] + line_up[:-turn] for turn in range(len(line_up)))
    return list(dict.fromkeys(turned))


def _with_fillers(orders: list[LineUp], sides: int, seats: int) -> Iterator[LineUp]:
    """Every way to give each bot of each order one seat, with no two of them partners."""
    bots = len(orders[0])
    placings = rotations(tuple(range(seats)))
    if bots < seats:
        every = permutations(range(seats), bots)
        placings = [each for each in every if len({seat % sides for seat in each}) == bots]
    for lap in range(len(placings)):
        for index, order in enumerate(orders):
            seated = dict(zip(placings[(lap + index) % len(placings)], order, strict=True))
            yield tuple(seated.get(seat, FILLER) for seat in range(seats))


def _block(pattern: LineUp, bots: int) -> list[LineUp]:
    shifted = (tuple((bot + shift) % bots for bot in pattern) for shift in range(bots))
    return list(dict.fromkeys(min(rotations(line_up)) for line_up in shifted))


def _patterns(bots: int, sides: int) -> Iterator[LineUp]:
    """Yields each pattern as the least line-up of its block, perhaps several times."""
    for line_up in _candidates(bots, sides):
        yield min(tuple((bot - turn[0]) % bots for bot in turn) for turn in rotations(line_up))


def _candidates(bots: int, sides: int) -> Iterator[LineUp]:
    if bots < sides:
        for line_up in product(range(bots), repeat=sides):
            seats_held = [line_up.count(bot) for bot in range(bots)]
            if max(seats_held) - min(seats_held) <= 1:
                yield line_up
    elif math.perm(bots - 1, sides - 1) <= _MAX_WEIGHED:
        yield from ((0, *others) for others in permutations(range(1, bots), sides - 1))
    else:
        # A hash, as `random` may sample differently in another release of Python.
        for draw in range(_MAX_WEIGHED):
            dice, left = int.from_bytes(sha256(str(draw).encode()).digest()), list(range(bots))
            yield tuple(left.pop((dice >> 32 * side) % len(left)) for side in range(sides))


def _in_balanced_order(patterns: list[LineUp], bots: int) -> Iterator[list[LineUp]]:
    # Within a block, only the difference between two bots' numbers says how often they meet.
    gaps = np.zeros((len(patterns), 2, bots), np.int64)
    for row, pattern in zip(gaps, patterns, strict=True):
        for seat, other in permutations(range(len(pattern)), 2):
            gap = (pattern[other] - pattern[seat]) % bots
            row[0, gap] += other == (seat + 1) % len(pattern)
            row[1, gap] += 1
    gaps = gaps[:, :, 1:]
    so_far = np.zeros_like(gaps[0])
    for _ in range(min(len(patterns), _MAX_PLAYED)):
        totals = gaps + so_far
        unevenness = (bots - 1) * (totals**2).sum(axis=2) - totals.sum(axis=2) ** 2
        best = int((unevenness @ np.array([4, 1])).argmin())
        so_far = totals[best]
        gaps = np.delete(gaps, best, axis=0)
        yield _block(patterns.pop(best), bots)
