"""Has many sets played at once, and counts them in order."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import islice

from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.outcomes import SetOutcome
from cardtable.tournament.plan import Plan
from cardtable.tournament.play import Assignment, PlayedSet, Postponed
from cardtable.tournament.stats.tally import Tally

# How far play may run ahead of a slow set, as a multiple of the sets in play.
_LOOK_AHEAD = 8

PlaySet = Callable[[Assignment], Awaitable[PlayedSet | Postponed]]


async def play_missing_sets(
    play_set: PlaySet, concurrency: int, roster: Sequence[int], tally: Tally, folder: ResultsFolder
) -> int | None:
    """Plays the sets that the tally lacks. If a bot stays down, it stops and returns that bot.

    `roster` has the plan's number for each bot that `play_set` knows, in the latter's order.

    Counting sets as they finish would favour short games whenever a run stops early, and
    would make the point at which a sequential test stops depend on timing.
    """
    room = asyncio.Semaphore(concurrency)

    async def play_in_turn(assignment: Assignment) -> PlayedSet | Postponed:
        async with room:
            return await play_set(assignment)

    plan, bot_down = tally.plan, None
    waiting = _assignments(plan, plan.set_numbers[tally.played :], roster)
    begun: deque[asyncio.Task[PlayedSet | Postponed]] = deque()
    async with asyncio.TaskGroup() as tasks:
        while tally.sets_left:
            for assignment in islice(waiting, concurrency * _LOOK_AHEAD - len(begun)):
                begun.append(tasks.create_task(play_in_turn(assignment)))
            played = await begun.popleft()
            if isinstance(played, Postponed):
                bot_down = roster[played.bot]
                break
            outcome = _renumbered(played.outcome, roster).changed(redeal=plan.redeal)
            folder.add_set(outcome, played.records)
            tally.add(outcome)
        for task in begun:
            task.cancel()
    return bot_down


def _assignments(plan: Plan, numbers: range, roster: Sequence[int]) -> Iterator[Assignment]:
    for number in numbers:
        seatings = [tuple(map(roster.index, seating)) for seating in plan.seatings(number)]
        table_ids = [
            [plan.table_id(number, game + 1, seat) for seat in range(plan.seats)]
            for game in range(len(seatings))
        ]
        yield Assignment(number, plan.opening(number, plan.redeal), seatings, table_ids)


def _renumbered(outcome: SetOutcome, roster: Sequence[int]) -> SetOutcome:
    games = [
        game.changed(seats=[seat.changed(bot=roster[seat.bot]) for seat in game.seats])
        for game in outcome.games
    ]
    return outcome.changed(games=games)
