"""`cardtable tournament verify`: checks a results folder against its records, changing nothing."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice
from multiprocessing import get_context
from typing import NamedTuple

from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import JOURNAL, PLAN, RECORDS, ResultsFolder, record_name
from cardtable.tournament.plan import Plan
from cardtable.tournament.verify.games import problems_in_set
from cardtable.tournament.verify.outputs import check_outputs

_SETS_PER_TASK = 50


class Findings(NamedTuple):
    problems: list[str]
    games: int = 0
    # What a reader should know that is no problem.
    notes: tuple[str, ...] = ()


def verify(folder: ResultsFolder, jobs: int = 1) -> Findings:
    if not any((folder.path / name).exists() for name in (PLAN, JOURNAL, RECORDS)):
        raise BadInput(f"{folder.path} is not a results folder: it has no {PLAN}.")
    try:
        if (plan := folder.read_plan()) is None:
            return Findings([f"{PLAN} is missing."])
        games = {outcome.number: len(outcome.games) for outcome in folder.read_sets()}
    except BadInput as error:
        return Findings([str(error)])
    problems = list(_problems_in_journal(folder, plan, games))
    if max(games, default=0) <= plan.sets:
        problems += _problems_in_games(folder, plan, jobs if len(games) > _SETS_PER_TASK else 1)
    if problems:
        # The figures cannot be worked out from sets that are themselves wrong.
        return Findings(problems, sum(games.values()))
    problems, notes = check_outputs(folder, plan)
    return Findings(problems, sum(games.values()), tuple(notes))


def _problems_in_journal(folder: ResultsFolder, plan: Plan, games: dict[int, int]) -> Iterator[str]:
    """`games` has each set's number of games."""
    last = max(games, default=0)
    if last > plan.sets:
        yield f"{JOURNAL} has set {last}, but only {plan.sets:,} were planned."
        return
    # A partial merge has gaps, and its standings say that it is not complete.
    for number in () if plan.merged else range(plan.shard.part, last, plan.shard.parts):
        if number not in games:
            yield f"{JOURNAL} lacks set {number}."
    listed = {record_name(n, game + 1) for n, count in games.items() for game in range(count)}
    for name in folder.record_names():
        if name not in listed:
            yield f"{name} is of a game that {JOURNAL} leaves out."


def _problems_in_games(folder: ResultsFolder, plan: Plan, jobs: int) -> Iterator[str]:
    check, outcomes = partial(problems_in_set, folder, plan), folder.read_sets()
    if jobs == 1:
        yield from chain.from_iterable(map(check, outcomes))
        return
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        # A few tasks at a time, so that memory does not grow with the tournament.
        while sets := list(islice(outcomes, 4 * jobs * _SETS_PER_TASK)):
            yield from chain.from_iterable(pool.map(check, sets, chunksize=_SETS_PER_TASK))
