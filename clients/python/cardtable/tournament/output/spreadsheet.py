"""`games.csv`: a row a game."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from cardtable.tournament.folder import record_name
from cardtable.tournament.outcomes import GameOutcome, SetOutcome
from cardtable.tournament.plan import Plan

_SEAT_COLUMNS = ("bot", "points", "result", "seconds")
# How a formula begins, also after a character at which a spreadsheet may be set to split cells.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def write_games(file: TextIO, plan: Plan, sets: Iterable[SetOutcome]) -> None:
    rows = csv.writer(file)
    by_seat = [f"seat{seat}_{column}" for seat in range(plan.seats) for column in _SEAT_COLUMNS]
    rows.writerow(
        ["set", "game", "seed", "moves", "end", "forfeit_seat", "forfeit_cause", *by_seat, "record"]
    )
    names = [as_text(bot.name) for bot in plan.bots]
    for outcome in sets:
        seed = plan.seed(outcome.number)
        for number, game in enumerate(outcome.games, 1):
            record = record_name(outcome.number, number)
            rows.writerow([outcome.number, number, seed, *_cells(game, names), record])


def as_text(name: str) -> str:
    """Marks with an apostrophe what a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", name)


def _cells(game: GameOutcome, names: list[str]) -> list[object]:
    forfeits = [(n, seat.forfeit.cause) for n, seat in enumerate(game.seats) if seat.forfeit]
    cells: list[object] = [sum(seat.moves for seat in game.seats), game.end]
    cells += forfeits[0] if forfeits else ("", "")
    for seat in game.seats:
        result = "win" if seat.won else "loss" if seat.lost else ""
        cells += [names[seat.bot], seat.points, result, f"{seat.seconds:.6f}"]
    return cells
