"""`games.csv` and `hands.csv`: a row a game, and a row a hand."""

import csv
import re
from typing import TextIO

from cardtable.engine.records import BadRecord, replay
from cardtable.tournament.folder import ResultsFolder, record_name
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import FILLER, GameOutcome
from cardtable.tournament.plan import Plan
from cardtable.tournament.specs import FILLER_NAME

_SEAT_COLUMNS = ("bot", "points", "result", "seconds")
# How a formula begins, also after a character at which a spreadsheet may be set to split cells.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def write_games(file: TextIO, plan: Plan, folder: ResultsFolder) -> None:
    rows = csv.writer(file)
    by_seat = _by_seat(plan, _SEAT_COLUMNS)
    about_game = ["set", "game", "seed", "moves", "end", "forfeit_seat", "forfeit_cause"]
    rows.writerow([*about_game, *by_seat, "record", "deal", "counted"])
    names = _names(plan)
    for outcome in folder.read_sets():
        seed, about_set = plan.seed(outcome.number, outcome.redeal), _about(plan, outcome.number)
        for number, game in enumerate(outcome.games, 1):
            record = record_name(outcome.number, number)
            rows.writerow([outcome.number, number, seed, *_cells(game, names), record, *about_set])


def write_hands(file: TextIO, plan: Plan, folder: ResultsFolder) -> None:
    rows = csv.writer(file)
    by_seat = _by_seat(plan, ("bot", *profile(plan.game).HAND_COLUMNS))
    rows.writerow(["set", "game", "hand", *by_seat, "record", "deal", "counted"])
    names = _names(plan)
    for outcome in folder.read_sets():
        about_set = _about(plan, outcome.number)
        for number, game in enumerate(outcome.games, 1):
            place, hands = (outcome.number, number), game.hands
            if hands is None:
                hands = _hands_in_record(plan, folder, *place)
            for hand_number, hand in enumerate(hands, 1):
                cells: list[object] = []
                for seat, figures in zip(game.seats, hand, strict=True):
                    cells += [names[seat.bot], *figures]
                rows.writerow([*place, hand_number, *cells, record_name(*place), *about_set])


def as_text(name: str) -> str:
    """Marks with an apostrophe what a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", name)


def _names(plan: Plan) -> dict[int, str]:
    return {FILLER: FILLER_NAME} | {n: as_text(bot.label) for n, bot in enumerate(plan.bots)}


def _about(plan: Plan, set_number: int) -> tuple[int | None, int]:
    """The cells `deal` and `counted`."""
    return plan.deal_number(set_number), int(plan.counts(set_number))


def _by_seat(plan: Plan, columns: tuple[str, ...]) -> list[str]:
    return [f"seat{seat}_{column}" for seat in range(plan.seats) for column in columns]


def _hands_in_record(
    plan: Plan, folder: ResultsFolder, set_number: int, game_number: int
) -> list[list[list[int]]]:
    try:
        match = replay(folder.read_record(set_number, game_number))
    except BadRecord:
        return []
    return profile(plan.game).hand_rows(match.view(score_sheet=True))


def _cells(game: GameOutcome, names: dict[int, str]) -> list[object]:
    forfeits = [(n, seat.forfeit.cause) for n, seat in enumerate(game.seats) if seat.forfeit]
    cells: list[object] = [sum(seat.moves for seat in game.seats), game.end]
    cells += forfeits[0] if forfeits else ("", "")
    for seat in game.seats:
        result = "win" if seat.won else "loss" if seat.lost else ""
        cells += [names[seat.bot], seat.points, result, f"{seat.seconds:.6f}"]
    return cells
