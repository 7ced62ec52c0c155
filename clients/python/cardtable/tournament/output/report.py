"""`report.html`, and a page for each bot. They load no other file, and run no script."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardtable.tournament.folder import REPORT, bot_page_name, record_name, replay_name
from cardtable.tournament.games import profile
from cardtable.tournament.output import wording
from cardtable.tournament.output.pages import render
from cardtable.tournament.stats.standings import Interval, Pair, Standings
from cardtable.tournament.stats.tally import Tally

# In a larger field, the report's grid is compact and its pairs are left to the bots' pages.
_SMALL_FIELD = 6


class Axis(NamedTuple):
    """The scale of an interval plot, with round ends."""

    par: float
    ticks: list[float]

    @classmethod
    def around(cls, par: float, intervals: Iterable[Interval | None]) -> "Axis":
        ends = [end for interval in intervals for end in interval or ()]
        reach = max((abs(end - par) for end in ends), default=1) or 1
        power = 10 ** math.floor(math.log10(reach / 2))
        step = next(n * power for n in (1, 2, 2.5, 5, 10) if 2 * n * power >= reach)
        return cls(par, [par + n * step for n in range(-2, 3)])

    def at(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{min(max(share, 0), 1):.2%}"


def report_pages(
    standings: Standings, tally: Tally, replayed: set[int]
) -> Iterator[tuple[str, str]]:
    """Each page's name and text. `replayed` has the sets that there are replays of."""
    plan, pairs = tally.plan, _both_ways(standings)
    shared = {
        "standings": standings,
        "plan": plan,
        "tallies": {plan.bots[bot].name: tally.bots[bot] for bot in plan.ranked},
        "figures": [
            figure
            for figure in profile(plan.game).FIGURES
            if any(bot.figures[figure.key] is not None for bot in standings.bots)
        ],
        "pairs": pairs,
        "is_small": len(standings.bots) <= _SMALL_FIELD,
        "elo_axis": Axis.around(0, (bot.elo_interval for bot in standings.bots)),
        "pair_axis": Axis.around(
            0.5, [pair.score_interval for pair in standings.pairs] or [(0, 1)]
        ),
        "lead_unit": profile(plan.game).LEAD_UNIT,
        "replayed": replayed,
        "bot_page_name": bot_page_name,
        "record_name": record_name,
        "replay_name": replay_name,
        "say": wording,
    }
    for bot in standings.bots:
        own = [pairs[key] for other in standings.bots if (key := (bot.name, other.name)) in pairs]
        yield bot_page_name(bot.name), render("bot.html", **shared, bot=bot, own=own, root="../")
    yield REPORT, render("report.html", **shared, root="")


def _both_ways(standings: Standings) -> dict[tuple[str, str], Pair]:
    pairs = [*standings.pairs, *(pair.reversed() for pair in standings.pairs)]
    return {(pair.bot, pair.opponent): pair for pair in pairs}
