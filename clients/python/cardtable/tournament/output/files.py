"""The files that are made from a folder's sets."""

from cardtable.tournament.folder import GAMES, REPORT, STANDINGS, ResultsFolder
from cardtable.tournament.output.report import render_report
from cardtable.tournament.output.spreadsheet import write_games
from cardtable.tournament.stats.standings import Standings, standings_of
from cardtable.tournament.stats.tally import Tally


def write_outputs(folder: ResultsFolder, tally: Tally) -> Standings:
    standings = standings_of(tally)
    with folder.replacing(GAMES) as file:
        write_games(file, tally.plan, folder.read_sets())
    with folder.replacing(REPORT) as file:
        file.write(render_report(standings, tally))
    # Last, so that a script which waits for it finds the others.
    with folder.replacing(STANDINGS) as file:
        file.write(standings.model_dump_json(indent=2) + "\n")
    return standings
