"""Works out the standings, spreadsheets and pages again, and compares them with the folder's."""

import io
import json
import math
from collections.abc import Iterator
from typing import Any

from cardtable.tournament.folder import STANDINGS, ResultsFolder
from cardtable.tournament.outcomes import GameOutcome
from cardtable.tournament.output.files import sheets_and_pages
from cardtable.tournament.plan import Plan
from cardtable.tournament.stats.standings import Standings, standings_of
from cardtable.tournament.stats.tally import Tally

_MISSING = object()


def check_outputs(folder: ResultsFolder, plan: Plan) -> tuple[list[str], list[str]]:
    """The problems, and notes on what there was no way to check."""
    try:
        stored = json.loads((folder.path / STANDINGS).read_bytes())
        release = stored.get("release")
    except FileNotFoundError:
        return [f"{STANDINGS} is missing. If the run was killed, run its command again."], []
    except (ValueError, AttributeError, RecursionError):
        return [f"{STANDINGS} is damaged."], []
    tally = Tally.of(plan, folder.read_sets())
    standings = standings_of(tally)
    if plan.format < 3:
        expected = _as_formats_1_and_2_had_them(folder, tally, standings)
    else:
        expected = standings.model_dump(mode="json", exclude={"release", "format"})
    problems = [
        f"{STANDINGS} has {_shown(said)} for {place}, but the games give {_shown(found)}."
        for place, said, found in _differences("", stored, expected, strict=plan.format >= 3)
    ]
    notes = [] if tally.complete else ["Some of the planned sets have not been played."]
    if release == standings.release:
        problems += _problems_in_pages(folder, tally, standings)
    else:
        notes.append("The pages and spreadsheets are another release's, and were not checked.")
    return problems, notes


def _problems_in_pages(folder: ResultsFolder, tally: Tally, standings: Standings) -> Iterator[str]:
    for name, write in sheets_and_pages(folder, tally, standings):
        write(expected := io.StringIO(newline=""))
        if not (folder.path / name).is_file():
            yield f"{name} is missing."
        elif (folder.path / name).read_bytes().splitlines() != _lines(expected):
            yield f"{name} is not what the games give."


def _lines(text: io.StringIO) -> list[bytes]:
    """Line ends are left out, since Git may change them on the way to a static host."""
    return text.getvalue().encode().splitlines()


def _differences(
    place: str, said: Any, found: Any, *, strict: bool
) -> Iterator[tuple[str, object, object]]:
    """Unless `strict`, a key may be missing from what was said."""
    if isinstance(said, dict) and isinstance(found, dict):
        for key in (key for key in found if strict or key in said):
            inner = f"{place}.{key}".lstrip(".")
            wrong = list(_differences(inner, said.get(key, _MISSING), found[key], strict=strict))
            yield from wrong
            # A row for another bot differs in everything.
            if wrong and key in ("name", "bot", "opponent"):
                return
    elif isinstance(said, list) and isinstance(found, list) and len(said) == len(found):
        for index, pair in enumerate(zip(said, found, strict=True)):
            yield from _differences(f"{place}[{index}]", *pair, strict=strict)
    elif isinstance(said, float) and isinstance(found, float):
        # On another machine, the last digit may be rounded the other way.
        last_digit = 0.011 if ".elo" in place else 1.1e-4 if "Lead" in place else 1e-7
        relative = 1.1e-3 if place.endswith("Value") else 0
        if not math.isclose(said, found, abs_tol=last_digit, rel_tol=relative):
            yield place, said, found
    elif said != found:
        yield place, said, found


def _shown(value: object) -> str:
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return f"{len(value)} entries"
    return "nothing" if value is _MISSING else json.dumps(value)[:80]


def _as_formats_1_and_2_had_them(
    folder: ResultsFolder, tally: Tally, standings: Standings
) -> dict[str, Any]:
    """They stood by score, and took a forfeit as last place in a game that was played out."""
    played_out = (
        outcome.changed(games=list(map(_with_forfeit_as_last_place, outcome.games)))
        for outcome in folder.read_sets()
    )
    then = Tally.of(tally.plan, played_out)
    scores = [bot.score.value if bot.games else -1 for bot in then.bots]
    order = sorted(range(len(scores)), key=lambda bot: -scores[bot])
    expected = standings_of(then, order).model_dump(mode="json", exclude={"format"})
    now = {bot.name: bot for bot in standings.bots}
    for bot in expected["bots"]:
        bot |= now[bot["name"]].model_dump(include={"forfeits", "forfeit_causes", "never_moved"})
        # Their specs held URLs, and their mean Elo took in bots that had not played.
        for key in ("spec", "elo", "eloInterval") if -1 in scores else ("spec",):
            del bot[key]
    if standings.sprt and standings.never_moved:
        expected["sprt"]["accepted"] = None
    return expected


def _with_forfeit_as_last_place(game: GameOutcome) -> GameOutcome:
    last = min(seat.points for seat in game.seats) - 1
    seats = [
        seat.changed(points=last, forfeit=None) if seat.bot == game.forfeited_bot else seat
        for seat in game.seats
    ]
    return game.changed(seats=seats)
