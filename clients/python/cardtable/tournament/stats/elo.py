"""Elo ratings: a Bradley-Terry fit to every comparison, with errors clustered by set."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from cardtable.tournament.stats.shares import CONFIDENCE

Array = NDArray[np.float64]
# For each bot and opponent in a set, both ways round: the comparisons won, and how many there were.
Meetings = Mapping[tuple[int, int], tuple[float, int]]

_ELO_PER_LOGIT = 400 / math.log(10)


class Rating(NamedTuple):
    elo: float
    low: float
    high: float


def score_at(elo: float) -> float:
    """The score expected of a bot that leads by this much."""
    return float(scipy.special.expit(elo / _ELO_PER_LOGIT))


def elo_at(score: float) -> float | None:
    """The lead that a score implies; None where it has no limit."""
    return _ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None


class _Table:
    """Sums over the sets in which the same bots met equally often."""

    def __init__(self, meetings: Meetings) -> None:
        self.bots = sorted({bot for bot, _ in meetings})
        self.comparisons = np.array(
            [[meetings.get((bot, other), (0, 0))[1] for other in self.bots] for bot in self.bots]
        )
        self.sets = 0.0
        self.won = np.zeros(len(self.bots))
        self.won_products = np.zeros((len(self.bots),) * 2)

    def add(self, meetings: Meetings, sets: float = 1) -> None:
        won = np.zeros(len(self.bots))
        for (bot, _), (points, _) in meetings.items():
            won[self.bots.index(bot)] += points
        self.sets += sets
        self.won += sets * won
        self.won_products += sets * np.outer(won, won)


class Ratings:
    """Ratings whose mean is 0."""

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._tables: dict[tuple[tuple[int, int, int], ...], _Table] = {}
        self._took_points = np.zeros((bots, bots), bool)
        self._sets: Counter[int] = Counter()

    def add(self, meetings: Meetings) -> None:
        key = tuple(sorted((*pair, count) for pair, (_, count) in meetings.items()))
        if key not in self._tables:
            self._tables[key] = _Table(meetings)
        self._tables[key].add(meetings)
        self._sets.update(self._tables[key].bots)
        for pair, (won, _) in meetings.items():
            self._took_points[pair] |= won > 0

    @property
    def bounded(self) -> bool:
        """False if some bots took nothing from the rest, so that the prior alone limits the gap."""
        return bool(
            scipy.sparse.csgraph.connected_components(self._took_points, connection="strong")[0]
            == 1
        )

    def fit(self) -> list[Rating]:
        tables = [self._tables[key] for key in sorted(self._tables)] + list(self._prior())
        strengths = np.zeros(self._bots)
        for _ in range(200):
            surplus, information, spread = self._derivatives(tables, strengths)
            # Only differences are determined. This inverse is the one that keeps the mean at 0.
            inverse = np.linalg.inv(information + 1 / self._bots) - 1 / self._bots
            step = inverse @ surplus
            longest = float(np.abs(step).max())
            if longest < 1e-9:
                break
            strengths += step / max(longest, 1)
        errors = np.sqrt(np.diag(inverse @ spread @ inverse))
        ratings = []
        for bot, (strength, error) in enumerate(zip(strengths, errors, strict=True)):
            margin = error * scipy.special.stdtrit(
                max(self._sets[bot] - 1, 1), (1 + CONFIDENCE) / 2
            )
            ends = (strength, strength - margin, strength + margin)
            ratings.append(Rating(*(float(end) * _ELO_PER_LOGIT for end in ends)))
        return ratings

    def _prior(self) -> Iterator[_Table]:
        """One imagined set a bot, as likely swept as lost: no rating is infinite or certain."""
        size = max((count for key in self._tables for *_, count in key), default=1)
        for one, other in combinations(range(self._bots), 2):
            sweeps = [
                {(one, other): (won, size), (other, one): (size - won, size)} for won in (0, size)
            ]
            table = _Table(sweeps[0])
            for sweep in sweeps:
                table.add(sweep, 0.5 / (self._bots - 1))
            yield table

    def _derivatives(self, tables: list[_Table], strengths: Array) -> tuple[Array, Array, Array]:
        """The log likelihood's gradient and curvature, and the gradient's spread across sets."""
        surplus = np.zeros(self._bots)
        information, spread = np.zeros((2, self._bots, self._bots))
        for table in tables:
            block = np.ix_(table.bots, table.bots)
            chances = scipy.special.expit(
                np.subtract.outer(strengths[table.bots], strengths[table.bots])
            )
            expected = (table.comparisons * chances).sum(axis=1)
            weights = table.sets * table.comparisons * chances * (1 - chances)
            cross = np.outer(table.won, expected)
            surplus[table.bots] += table.won - table.sets * expected
            information[block] += np.diag(weights.sum(axis=1)) - weights
            spread[block] += table.won_products - cross - cross.T
            spread[block] += table.sets * np.outer(expected, expected)
        return surplus, information, spread
