"""One `cardtable tournament`, from its options to its files."""

import asyncio
import os
from contextlib import aclosing
from pathlib import Path

from rich.console import Console

from cardtable.client import CardtableError, Unauthenticated
from cardtable.tournament.entries import entered_bots
from cardtable.tournament.errors import BadInput, TournamentError, first_error
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.options import Options
from cardtable.tournament.output.files import write_outputs
from cardtable.tournament.output.progress import forfeit_announcer, showing_progress
from cardtable.tournament.plan import Plan
from cardtable.tournament.planning import new_plan, resumed_plan
from cardtable.tournament.play import Director, OnForfeit
from cardtable.tournament.players.base import Limits
from cardtable.tournament.players.roster import Roster
from cardtable.tournament.referees.server import API_KEY_VARIABLE, check_server, server_referee
from cardtable.tournament.runner import play_missing_sets
from cardtable.tournament.stats.standings import Standings
from cardtable.tournament.stats.tally import Tally
from cardtable.tournament.workers.channel import Setup
from cardtable.tournament.workers.pool import worker_pool

# Quick bots need full batches to keep a server busy. Slow ones gain nothing from many sets in
# play, and lose them all when the run stops.
_QUICK_CONCURRENCY = 48
_SETS_PER_JOB = 4


async def run_tournament(
    options: Options, console: Console, *, overwrite: bool = False
) -> Standings:
    """Plays what the results folder lacks. Cancelled, it returns the standings so far."""
    bots = entered_bots(options)
    asked = new_plan(options, bots)
    limits = Limits(options.move_time, options.start_time)
    setup = Setup(bots, asked.game, limits, options.jobs or _usable_cores())
    folder = ResultsFolder(Path(options.out).expanduser())
    async with aclosing(Roster(*setup)) as roster:
        await roster.check()
    if options.server is not None:
        await check_server(options)
    elif options.tls or options.ca_cert:
        raise BadInput("--tls and --ca-cert are for a --server, and none was given.")
    with folder.locked():
        if overwrite:
            folder.clear()
        tally = _open(folder, asked, options, console)
        if not tally.finished:
            folder.drop_outputs()
            play = _play_in_workers if options.server is None else _play_on_server
            try:
                async with showing_progress(tally, console):
                    await play(options, setup, tally, folder, forfeit_announcer(asked, console))
            except asyncio.CancelledError:
                pass
            except ExceptionGroup as failures:
                raise _explained(first_error(failures), tally) from None
        return write_outputs(folder, tally)


async def _play_in_workers(
    options: Options, setup: Setup, tally: Tally, folder: ResultsFolder, on_forfeit: OnForfeit
) -> None:
    concurrency = options.concurrency or setup.jobs
    sets_left = len(tally.plan.set_numbers) - tally.sets
    size = min(_usable_cores(), setup.jobs, concurrency, sets_left)
    async with worker_pool(size, setup, on_forfeit) as play_set:
        await play_missing_sets(play_set, concurrency, tally, folder)


async def _play_on_server(
    options: Options, setup: Setup, tally: Tally, folder: ResultsFolder, on_forfeit: OnForfeit
) -> None:
    async with aclosing(Roster(*setup)) as roster, server_referee(options) as referee:
        usual = _QUICK_CONCURRENCY if roster.all_quick else _SETS_PER_JOB * setup.jobs
        director = Director(referee, roster, on_forfeit)
        await play_missing_sets(director.play_set, options.concurrency or usual, tally, folder)


def _open(folder: ResultsFolder, asked: Plan, options: Options, console: Console) -> Tally:
    begun = folder.read_plan()
    plan = resumed_plan(begun, asked, options) if begun else asked
    tally, numbers = Tally(plan), iter(plan.set_numbers)
    for outcome in folder.read_sets():
        if outcome.number > plan.sets:
            raise BadInput(
                f"{folder.path} already holds more than {plan.sets:,} sets. "
                "Ask for more, choose another --out, or give --overwrite."
            )
        if outcome.number != next(numbers, None):
            raise BadInput(f"{folder.path} lacks sets before {outcome.number}, so cannot go on.")
        tally.add(outcome)
    if begun and tally.sets >= begun.sets and not tally.finished:
        # The secret came out with the standings of the shorter run.
        tally.plan = plan = plan.model_copy(update={"seed_guessable": True})
        console.print(
            "This run's secret was published when it finished, so a bot that has seen its "
            "results could know the cards of the added sets. They will say seedGuessable.",
            style="yellow",
        )
    folder.write_plan(plan)
    folder.drop_torn_line()
    if tally.sets and tally.finished:
        console.print(
            f"{folder.path} already holds this run, so nothing was played. "
            "To play again, give --overwrite or another --out."
        )
    elif tally.sets:
        console.print(f"Resuming after the {tally.sets:,} sets in {folder.path}.")
    return tally


def _explained(error: Exception, tally: Tally) -> Exception:
    if isinstance(error, Unauthenticated) and error.reason == "INVALID_API_KEY":
        return BadInput(f"The server refused the API key in {API_KEY_VARIABLE}.")
    if isinstance(error, CardtableError | OSError | TournamentError):
        return TournamentError(
            f"{error}\nThe {tally.sets:,} finished sets are kept. Run the same command to go on."
        )
    return error


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
