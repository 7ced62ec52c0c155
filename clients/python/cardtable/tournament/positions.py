"""The tables and positions that `bot check` puts to a bot."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cardtable.bots.registry import house_bot
from cardtable.engine.match import Match
from cardtable.engine.registry import GAMES
from cardtable.tournament.errors import BadInput
from cardtable.tournament.games import profile
from cardtable.tournament.rules import resolve_rules, rules_message
from cardtable.v1.view_pb2 import View

_POSITIONS_PER_TABLE = 4
# A kind of turn that the rules allow may still be too rare to come up.
_MAX_MOVES_PER_TABLE = 10_000
_EARLY_MOVES = 60


class TableKind(NamedTuple):
    game: str
    preset: str
    seats: int
    overrides: Mapping[str, str]

    def rules(self) -> dict[str, Any]:
        overrides = {**GAMES[self.game].short_game, **self.overrides}
        return resolve_rules(self.game, self.preset, overrides, self.seats)

    def flags(self) -> list[str]:
        rules = [word for rule in self.overrides.items() for word in ("--rule", "=".join(rule))]
        return ["--game", self.game, "--preset", self.preset, "--seats", str(self.seats), *rules]


class Position(NamedTuple):
    table: TableKind
    view: View


def matching_tables(
    game: str | None = None,
    preset: str | None = None,
    seats: int | None = None,
    overrides: Mapping[str, str] | None = None,
) -> list[TableKind]:
    """Every table that fits what is given. If none does, it says why for each game."""
    tables, problems = [], dict[str, str]()
    for table in _candidates(game, preset, seats, overrides or {}):
        try:
            tables.append(table._replace(preset=table.rules()["preset"]))
        except BadInput as error:
            problems.setdefault(table.game, str(error))
    if not tables:
        raise BadInput("\n".join(problems.values()))
    return tables


def _candidates(
    game: str | None, preset: str | None, seats: int | None, overrides: Mapping[str, str]
) -> Iterator[TableKind]:
    for name in GAMES if game is None else [game.strip().lower()]:
        if name not in GAMES:
            raise BadInput(f"There is no game {game!r}. Choose from: {', '.join(GAMES)}.")
        presets = GAMES[name].presets
        # The largest first, since a mistake there is seldom one of size alone.
        sizes = sorted({size for each in presets for size in each.seat_counts}, reverse=True)
        for each in [each.name for each in presets] if preset is None else [preset]:
            for size in sizes if seats is None else [seats]:
                yield TableKind(name, each, size, overrides)


def sample_positions(
    tables: Sequence[TableKind],
) -> tuple[dict[str, list[Position]], list[Position]]:
    """Some of each kind of turn that comes up at each table, and a finished game from each."""
    turns: dict[str, list[Position]] = {each: [] for each in profile(tables[0].game).SITUATIONS}
    endings = []
    for table in tables:
        seen, ending = _explore(table)
        endings.append(Position(table, ending))
        for situation, views in seen.items():
            # Spread from first to last, so that both a full hand and a last card come up.
            last, steps = len(views) - 1, _POSITIONS_PER_TABLE - 1
            chosen = sorted({step * last // steps for step in range(_POSITIONS_PER_TABLE)})
            turns[situation] += [Position(table, views[index]) for index in chosen]
    return {situation: found for situation, found in turns.items() if found}, endings


def first_turns(game: str, rules: Mapping[str, Any], seats: int) -> list[View]:
    """The first turn of each kind that comes up early in one game."""
    match = Match(game, rules_message(game, rules), seats=seats, seed="check")
    bot, turns = house_bot(game, "random"), dict[str, View]()
    while match.turn is not None and len(match.moves) < _EARLY_MOVES:
        view = match.view(match.turn)
        view.version = len(match.moves) + 1
        turns.setdefault(profile(game).situation(view), view)
        match.play(bot.choose(view, view.version))
    return list(turns.values())


def _explore(table: TableKind) -> tuple[dict[str, list[View]], View]:
    """Plays at random until it has enough of each kind of turn."""
    about, rules = profile(table.game), rules_message(table.game, table.rules())
    bot, moves = house_bot(table.game, "random"), 0
    seen: dict[str, list[View]] = defaultdict(list)
    while True:
        match = Match(table.game, rules, seats=table.seats, seed=f"check {moves}")
        while match.turn is not None:
            view = match.view(match.turn)
            view.version = len(match.moves) + 1
            seen[about.situation(view)].append(view)
            match.play(bot.choose(view, moves := moves + 1))
        fewest = min(len(seen.get(each, ())) for each in about.situations_under(rules))
        if fewest >= _POSITIONS_PER_TABLE or moves >= _MAX_MOVES_PER_TABLE:
            return seen, match.view(0, score_sheet=True)
