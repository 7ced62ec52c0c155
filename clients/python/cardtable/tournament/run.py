"""One `cardtable tournament`, from its options to its files."""

import asyncio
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
from cardtable.tournament.referees.server import API_KEY_VARIABLE
from cardtable.tournament.session import Session, without_withdrawn
from cardtable.tournament.stats.standings import Standings
from cardtable.tournament.stats.tally import Tally
from cardtable.tournament.venue import Venue


async def run_tournament(
    options: Options, console: Console, *, overwrite: bool = False, config: Path | None = None
) -> Standings:
    """Plays what the results folder lacks. Cancelled, it returns the standings so far.

    `config` is the file that the options came from, which bots must not read.
    """
    bots = entered_bots(options)
    asked = settings_of(options)
    venue = Venue(options, console, config)
    folder = ResultsFolder(Path(options.out).expanduser())
    if not overwrite:
        bots = without_withdrawn(bots, options, folder, console)
    bots = await venue.admit(bots)
    with folder.locked():
        session = Session.open(options, asked, bots, folder, console, overwrite=overwrite)
        tally = session.tally
        if tally.sets_left:
            on_forfeit = forfeit_announcer([bot.name for bot in session.bots], console)
            try:
                async with (
                    venue.open(session.bots, tally.sets_left, on_forfeit) as (play_set, at_once),
                    showing_progress(tally, console),
                ):
                    await session.play(play_set, at_once)
            except asyncio.CancelledError:
                pass
            except ExceptionGroup as failures:
                raise _explained(first_error(failures), tally) from None
            session.warn_of_edits()
        return write_outputs(folder, tally)


def _explained(error: Exception, tally: Tally) -> Exception:
    if isinstance(error, Unauthenticated) and error.reason == "INVALID_API_KEY":
        return BadInput(f"The server refused the API key in {API_KEY_VARIABLE}.")
    if isinstance(error, CardtableError | OSError | TournamentError):
        return TournamentError(
            f"{error}\nThe {tally.played:,} finished sets are kept. Run the same command to go on."
        )
    return error
