"""The files that are made from a folder's sets."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TextIO

from cardtable.tournament.folder import GAMES, HANDS, STANDINGS, ResultsFolder, replay_name
from cardtable.tournament.output.highlights import replay_pages
from cardtable.tournament.output.report import report_pages
from cardtable.tournament.output.spreadsheet import write_games, write_hands
from cardtable.tournament.stats.standings import Standings, standings_of
from cardtable.tournament.stats.tally import Tally

Writer = Callable[[TextIO], object]


def write_outputs(folder: ResultsFolder, tally: Tally) -> Standings:
    if tally.complete:
        # Noted first, so that no later run deals from a secret that has been shown.
        tally.plan = tally.plan.cut_after(tally.played).with_secrets_published()
        folder.write_plan(tally.plan)
    standings = standings_of(tally)
    for name, write in sheets_and_pages(folder, tally, standings):
        with folder.replacing(name) as file:
            write(file)
    # Last, so that a script which waits for it finds the others.
    with folder.replacing(STANDINGS) as file:
        file.write(standings.model_dump_json(indent=2) + "\n")
    return standings


def sheets_and_pages(
    folder: ResultsFolder, tally: Tally, standings: Standings
) -> Iterator[tuple[str, Writer]]:
    """Each file's name, and what writes it."""
    yield GAMES, partial(write_games, plan=tally.plan, folder=folder)
    yield HANDS, partial(write_hands, plan=tally.plan, folder=folder)
    replayed = set()
    for set_number, page in replay_pages(folder, tally):
        replayed.add(set_number)
        yield replay_name(set_number), _writing(page)
    for name, page in report_pages(standings, tally, replayed):
        yield name, _writing(page)


def _writing(text: str) -> Writer:
    return lambda file: file.write(text)
