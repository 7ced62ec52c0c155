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
from cardtable.tournament.planning import settings_of
from cardtable.tournament.play import Director, OnForfeit
from cardtable.tournament.players.base import Limits
from cardtable.tournament.players.roster import Roster
from cardtable.tournament.referees.server import API_KEY_VARIABLE, check_server, server_referee
from cardtable.tournament.session import Session, without_withdrawn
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
    asked = settings_of(options)
    limits = Limits(options.move_time, options.start_time)
    folder = ResultsFolder(Path(options.out).expanduser())
    if not overwrite:
        bots = without_withdrawn(bots, options, folder, console)
    setup = Setup(bots, asked.game, limits, options.jobs or usable_cores())
    async with aclosing(Roster(*setup)) as roster:
        await roster.check()
    if options.server is not None:
        await check_server(options)
    elif options.tls or options.ca_cert:
        raise BadInput("--tls and --ca-cert are for a --server, and none was given.")
    with folder.locked():
        session = Session.open(options, asked, bots, folder, console, overwrite=overwrite)
        tally = session.tally
        if tally.sets_left:
            setup = setup._replace(bots=session.bots)
            on_forfeit = forfeit_announcer([bot.name for bot in session.bots], console)
            play = _play_in_workers if options.server is None else _play_on_server
            try:
                async with showing_progress(tally, console):
                    await play(options, setup, session, on_forfeit)
            except asyncio.CancelledError:
                pass
            except ExceptionGroup as failures:
                raise _explained(first_error(failures), tally) from None
        return write_outputs(folder, tally)


async def _play_in_workers(
    options: Options, setup: Setup, session: Session, on_forfeit: OnForfeit
) -> None:
    concurrency = options.concurrency or setup.jobs
    size = min(usable_cores(), setup.jobs, concurrency, session.tally.sets_left)
    async with worker_pool(size, setup, on_forfeit) as play_set:
        await session.play(play_set, concurrency)


async def _play_on_server(
    options: Options, setup: Setup, session: Session, on_forfeit: OnForfeit
) -> None:
    async with aclosing(Roster(*setup)) as roster, server_referee(options) as referee:
        usual = _QUICK_CONCURRENCY if roster.all_quick else _SETS_PER_JOB * setup.jobs
        director = Director(referee, roster, on_forfeit)
        await session.play(director.play_set, options.concurrency or usual)


def _explained(error: Exception, tally: Tally) -> Exception:
    if isinstance(error, Unauthenticated) and error.reason == "INVALID_API_KEY":
        return BadInput(f"The server refused the API key in {API_KEY_VARIABLE}.")
    if isinstance(error, CardtableError | OSError | TournamentError):
        return TournamentError(
            f"{error}\nThe {tally.played:,} finished sets are kept. Run the same command to go on."
        )
    return error


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
