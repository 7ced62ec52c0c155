"""What a run is about to do, in words."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from cardtable.engine.wording import counted, listed
from cardtable.tournament import rounds
from cardtable.tournament.outcomes import FILLER
from cardtable.tournament.output.wording import span
from cardtable.tournament.plan import Plan
from cardtable.tournament.schedule import entrants_in
from cardtable.tournament.specs import FILLER_BOT
from cardtable.tournament.stats.shares import FEW_SETS
from cardtable.tournament.stats.tally import Tally


def field_news(begun: Plan, plan: Plan) -> Iterator[str]:
    """How the field differs from the last run's."""
    for bot in plan.bots[len(begun.bots) :]:
        if bot.version == 1:
            yield f"{bot.name} is new, and will catch up."
        else:
            yield f"{bot.name} has changed, so it starts again as version {bot.version}."
    if absent := [plan.bots[bot].name for bot in plan.ranked if plan.bots[bot].absent]:
        yield (
            f"Not in this run: {listed(absent, 'and')}. Earlier results still count, unless you "
            "give --withdraw NAME."
        )
    for rematch in plan.rematches[len(begun.rematches) :]:
        sets, name = counted(len(rematch.sets), "set"), plan.bots[rematch.bot].name
        yield f"Replaying the {sets} in which {name} forfeited, with new deals."


def forecast(tally: Tally) -> Iterator[str]:
    plan = tally.plan
    sets = f"{'up to ' if plan.sprt else ''}{counted(tally.sets_left, 'set')}"
    after = f", after the {tally.played:,} already played" if tally.played else ""
    yield f"{counted(len(rounds.field_of(plan)), 'bot')} will play {sets}{after}."
    if plan.rounds[-1].one_seat:
        yield _one_seat_notice(plan)
    if not plan.sprt and plan.sets <= rounds.MAX_LISTED_SETS:
        yield _meetings_notice(plan)


def _one_seat_notice(plan: Plan) -> str:
    names = [plan.bots[bot].name for bot in plan.ranked if plan.bots[bot].needs_fresh_deals]
    filled = f", with {FILLER_BOT} in the seats left over" * (FILLER in plan.line_up(plan.sets))
    return (
        f"{listed(names, 'and')} cannot be made to forget a deal. So each set is one game with "
        f"new cards, and every entrant has one seat{filled}. If you trust every such bot, "
        "--trust NAME brings back duplicate play."
    )


def _meetings_notice(plan: Plan) -> str:
    met = Counter(
        pair
        for line_up in rounds.counted_line_ups(plan)
        for pair in combinations(sorted(entrants_in(line_up)), 2)
    )
    counts = [met[pair] for pair in rounds.pairs_of(plan)]
    fewest, most = min(counts), max(counts)
    notice = f"By the end, each pair will have met in {span(fewest, most)} set{'s' * (most != 1)}."
    if fewest < FEW_SETS and plan.sets_asked:
        notice += f" Under {FEW_SETS}, only a large difference between two bots will be clear."
    return notice
