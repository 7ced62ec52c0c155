"""Decides the sets of the next round.

`--sets` is the size that the tournament would have if its present field played it from the start.
That gives each bot a quota of sets, and a round plays whatever the bots lack of their quotas.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import combinations, count
from typing import TypeVar

from cardtable.tournament.errors import BadInput
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import FILLER
from cardtable.tournament.plan import Plan, Round
from cardtable.tournament.schedule import LineUp, entrants_in
from cardtable.tournament.stats.shares import FEW_SETS

MIN_DEFAULT_SETS = 100
# A large field has too many pairs for each to meet often, and a rating needs only a bot's total.
MAX_DEFAULT_SETS_PER_BOT = 400
# A sequential test is meant to stop by itself, and a low limit would leave it undecided.
DEFAULT_SPRT_SETS = 100_000
# A round that lists its line-ups must stay quick to plan and to read.
MAX_LISTED_SETS = 200_000

_Key = TypeVar("_Key")


def field_of(plan: Plan) -> tuple[int, ...]:
    """The bots that can play now."""
    return tuple(bot for bot in plan.ranked if not plan.bots[bot].absent)


def needs_one_seat(plan: Plan) -> bool:
    return any(plan.bots[bot].needs_fresh_deals for bot in plan.ranked)


def has_one_field(plan: Plan) -> bool:
    """Whether every set so far is one that the present field would have played, and counts."""
    now = tuple(plan.ranked), needs_one_seat(plan), ()
    return (
        field_of(plan) == now[0]
        and not plan.rematches
        and all((each.field, each.one_seat, each.line_ups) == now for each in plan.rounds)
    )


def full_size(plan: Plan) -> int:
    """`--sets`, or its default: enough for each pair to meet in `FEW_SETS` sets."""
    if plan.sets_asked:
        return plan.sets_asked
    if plan.has_chosen_cards:
        return len(plan.deals)
    if plan.sprt:
        return DEFAULT_SPRT_SETS
    field, one_seat = tuple(plan.ranked), needs_one_seat(plan)
    # A set is then one game, so it takes more sets to play as many games.
    scale = profile(plan.game).sides(plan.rules, plan.seats) if one_seat else 1
    meetings_left = dict.fromkeys(pairs_of(plan), FEW_SETS * scale)
    sets_left = dict.fromkeys(field, MAX_DEFAULT_SETS_PER_BOT * scale)
    schedule, sets = plan.schedule(field, one_seat), 0
    while meetings_left and sets_left:
        sets += 1
        bots = sorted(entrants_in(schedule.line_up(sets)))
        _count_down(meetings_left, combinations(bots, 2))
        _count_down(sets_left, bots)
    return max(sets, MIN_DEFAULT_SETS, len(plan.deals))


def pairs_of(plan: Plan) -> list[tuple[int, int]]:
    """The ranked bots that are meant to meet, each pair with the lower number first."""
    first, *rest = plan.ranked
    pairs = [(first, bot) for bot in rest] if plan.gauntlet else combinations(plan.ranked, 2)
    return [(min(pair), max(pair)) for pair in pairs]


def counted_line_ups(plan: Plan) -> Iterator[LineUp]:
    return (plan.line_up(number) for number in range(1, plan.sets + 1) if plan.counts(number))


def next_round(plan: Plan, secret: str) -> Round | None:
    """What follows the plan's sets; None if every bot has its quota."""
    line_ups: tuple[LineUp, ...] = ()
    field = field_of(plan)
    if has_one_field(plan):
        sets = full_size(plan) - plan.sets
    else:
        line_ups = tuple(_catching_up(plan))
        sets = len(line_ups)
        schedule = plan.schedule(field, needs_one_seat(plan))
        if all(each == schedule.line_up(n) for n, each in enumerate(line_ups, plan.sets + 1)):
            line_ups = ()
    if sets <= 0:
        return None
    return Round(
        first_set=plan.sets + 1,
        sets=sets,
        field=field,
        one_seat=needs_one_seat(plan),
        line_ups=line_ups,
        secret=secret,
        began=datetime.now(UTC).date(),
    )


def _catching_up(plan: Plan) -> list[LineUp]:
    """The rematches, and then those line-ups of the schedule that hold a bot short of sets."""
    size, field, one_seat = full_size(plan), field_of(plan), needs_one_seat(plan)
    if size > MAX_LISTED_SETS:
        raise BadInput(f"Once the field has changed, --sets can be {MAX_LISTED_SETS:,} at most.")
    whole = plan.schedule(tuple(plan.ranked), one_seat)
    quotas = _sets_by_bot(map(whole.line_up, range(1, size + 1)))
    chosen = list(_rematch_line_ups(plan))
    held = _sets_by_bot([*counted_line_ups(plan), *chosen])
    lacking = {bot: short for bot in field if (short := max(quotas[bot], 1) - held[bot]) > 0}
    upcoming = map(plan.schedule(field, one_seat).line_up, count(plan.sets + 1))
    while lacking:
        line_up = next(upcoming)
        if not lacking.keys().isdisjoint(line_up):
            chosen.append(line_up)
            _count_down(lacking, set(line_up))
    return chosen


def _rematch_line_ups(plan: Plan) -> Iterator[LineUp]:
    """Those of the sets just taken out, where the same bots can still sit in the same way."""
    can_play = {*field_of(plan), FILLER}
    for rematch in plan.rematches:
        for number in rematch.sets if rematch.after == plan.sets else ():
            line_up, one_seat = plan.line_up(number), plan.round_of(number).one_seat
            if can_play.issuperset(line_up) and one_seat == needs_one_seat(plan):
                yield line_up


def _sets_by_bot(line_ups: Iterable[LineUp]) -> Counter[int]:
    return Counter(bot for line_up in line_ups for bot in entrants_in(line_up))


def _count_down(left: dict[_Key, int], keys: Iterable[_Key]) -> None:
    """Takes one from each key's number, and drops the keys that reach zero."""
    for key in keys:
        if (number := left.pop(key, 0)) > 1:
            left[key] = number - 1
