"""The sequential probability ratio test, generalised to sets with any distribution of results."""

import math
from typing import Literal

from cardtable.tournament.stats.elo import score_at
from cardtable.tournament.stats.shares import Share
from cardtable.tournament.stored import Stored

Decision = Literal["H0", "H1"]

# Bounds of log(rate) keep the rates if the ratio is exact. It is estimated, and with them short
# runs of skewed results erred 5.4% of the time for 5%.
_MARGIN = 0.85


class Sprt(Stored):
    """Is the first bot's lead over the second `elo0` (H0) or `elo1` (H1)?"""

    elo0: float
    elo1: float
    # The chance of accepting H1 when H0 is true.
    alpha: float = 0.05
    # The chance of accepting H0 when H1 is true.
    beta: float = 0.05

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(_MARGIN * self.beta), -math.log(_MARGIN * self.alpha)

    def log_likelihood_ratio(self, score: Share) -> float:
        if not score.sets:
            return 0.0
        return score.misfit(score_at(self.elo0)) - score.misfit(score_at(self.elo1))

    def decision(self, score: Share) -> Decision | None:
        ratio = self.log_likelihood_ratio(score)
        lower, upper = self.bounds
        return "H0" if ratio <= lower else "H1" if ratio >= upper else None
