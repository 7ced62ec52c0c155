"""One bot's lead over another in points a hand, and how sure it is."""

import math
from fractions import Fraction

import scipy

from cardtable.tournament.stats.shares import CONFIDENCE


class Lead:
    """A ratio of two sums over sets. They are exact, so no rounding passes for spread."""

    def __init__(self) -> None:
        self._sets = 0
        self._points = self._points_squared = self._products = Fraction()
        self._hands = self._hands_squared = 0

    def add(self, points: Fraction, hands: int) -> None:
        """One set: how many more points the first bot scored, and in how many hands."""
        if hands:
            self._sets += 1
            self._points += points
            self._hands += hands
            self._points_squared += points * points
            self._products += points * hands
            self._hands_squared += hands * hands

    @property
    def value(self) -> float | None:
        return float(self._points / self._hands) if self._hands else None

    def interval(self) -> tuple[float, float] | None:
        """Student's, with the error clustered by set. None if no two sets differ."""
        if not self._hands:
            return None
        lead, sets = self._points / self._hands, self._sets
        spread = self._points_squared - 2 * lead * self._products + lead**2 * self._hands_squared
        if not spread:
            return None
        error = math.sqrt(spread * sets / (sets - 1)) / self._hands
        margin = error * float(scipy.special.stdtrit(sets - 1, (1 + CONFIDENCE) / 2))
        return float(lead) - margin, float(lead) + margin
