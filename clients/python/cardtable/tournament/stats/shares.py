"""A share, such as a score or a win rate, and how sure it is.

The method is empirical likelihood, which assumes nothing about how sets are distributed. As a
share lies between 0 and 1, the likelihood may also put weight on a lost or won set that has not
been seen. That keeps it finite when every set has had the same result.
"""

import math
from collections import Counter

# SciPy imports a submodule when it is first used, which keeps the command line quick to start.
import scipy

CONFIDENCE = 0.95
# From fewer sets than this, an interval is rough.
FEW_SETS = 30
_EDGE = 1e-12


class Share:
    """Counts sets by what was won in them and out of how much, so it does not grow with a run."""

    def __init__(self) -> None:
        self._sets: Counter[tuple[float, int]] = Counter()

    def add(self, won: float, out_of: int) -> None:
        self._sets[won, out_of] += 1

    def opposite(self) -> "Share":
        """The share that was not won."""
        lost = Share()
        lost._sets.update({(of - won, of): count for (won, of), count in self._sets.items()})
        return lost

    @property
    def sets(self) -> int:
        return self._sets.total()

    @property
    def value(self) -> float:
        """The share won. It needs at least one set."""
        won = sum(won * count for (won, _), count in self._sets.items())
        return won / sum(out_of * count for (_, out_of), count in self._sets.items())

    def misfit(self, share: float) -> float:
        """How far the log likelihood falls if the true share, between 0 and 1, is this one."""
        side = 1 if self.value > share else -1
        # Sorted, so that rounding does not depend on the order in which sets came.
        excesses = [(side * (won - share * of), n) for (won, of), n in sorted(self._sets.items())]

        def slope(tilt: float) -> float:
            return sum(count * excess / (1 + tilt * excess) for excess, count in excesses)

        if slope(0) <= 0:
            return 0.0
        # Beyond this tilt, the most extreme set possible would have a negative probability.
        largest = max(out_of for _, out_of in self._sets)
        extreme = largest * (share if side > 0 else 1 - share)
        steepest = (1 - _EDGE) / max(extreme, -min(excesses)[0])
        tilt = steepest if slope(steepest) >= 0 else scipy.optimize.brentq(slope, 0, steepest)
        return max(sum(count * math.log1p(tilt * excess) for excess, count in excesses), 0.0)

    def p_value(self, share: float) -> float:
        """The two-sided test that the true share is this one."""
        sets, value = self.sets, self.value
        if len({won / out_of for won, out_of in self._sets}) > 1:
            # As Student's t does for the normal, F in place of chi-squared allows for few sets.
            return float(scipy.special.fdtrc(1, sets - 1, 2 * self.misfit(share)))
        # With no spread to go by, this is the exact chance of having missed every one of the
        # extreme sets that would make up the gap. For all wins, it is Clopper and Pearson's.
        ordinary = share / value if share < value else (1 - share) / max(1 - value, _EDGE)
        return min(2 * min(ordinary, 1.0) ** sets, 1.0)

    def interval(self) -> tuple[float, float]:
        """The shares that `p_value` does not reject."""
        if not self.sets:
            return 0.0, 1.0
        inside = min(max(self.value, _EDGE), 1 - _EDGE)

        def margin(share: float) -> float:
            return self.p_value(share) - (1 - CONFIDENCE)

        low = 0.0 if margin(_EDGE) >= 0 else scipy.optimize.brentq(margin, _EDGE, inside, xtol=1e-9)
        high = (
            1.0
            if margin(1 - _EDGE) >= 0
            else scipy.optimize.brentq(margin, inside, 1 - _EDGE, xtol=1e-9)
        )
        return float(low), float(high)


def holm(p_values: list[float]) -> list[float]:
    """Adjusts p-values for having looked at all of them, by Holm's method."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[index] * (len(p_values) - rank))
        adjusted[index] = min(highest, 1.0)
    return adjusted
