"""How many games duplicate play saves. Seeded, so the output repeats.

With a new seed for each game, a set's variance would be the sum of its games' variances. The
ratio of that sum to the sets' real variance is how many times more games the same interval would
take. Games are played on the engine, which deals as a server does.

Usage: python -m benchmarks.tournament_duplicate [SETS]
"""

import random
import sys
from collections import defaultdict
from typing import Any

import numpy as np

from cardtable.bots.registry import house_bot
from cardtable.engine.match import Match
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import GameOutcome, SeatOutcome
from cardtable.tournament.rules import resolve_rules, rules_message
from cardtable.tournament.schedule import LineUp, Schedule

TABLES: tuple[tuple[str, str, int, dict[str, int]], ...] = (
    ("spades", "partnership", 4, {}),
    ("spades", "partnership", 4, {"max_hands": 1}),
    ("spades", "classic", 4, {}),
    ("stortok", "classic", 2, {}),
    ("stortok", "classic", 4, {}),
)
# `heuristic` plays a copy of itself that plays this share of its cards at random.
SLIPS = (0.02, 0.2)


def first_bots_points(game: str, rules: Any, seed: str, seating: LineUp, slips: float) -> float:
    match = Match(game, rules_message(game, rules), seats=len(seating), seed=seed)
    dice = random.Random(f"{seed} {seating}")
    while match.turn is not None:
        view = match.view(match.turn)
        slip = seating[match.turn] == 1 and view.legal.cards and dice.random() < slips
        bot = house_bot(game, "random" if slip else "heuristic")
        match.play(bot.choose(view, dice.getrandbits(31)))
    assert match.result is not None
    seats = [
        SeatOutcome(bot=bot, points=points, won=False, lost=False)
        for bot, points in zip(seating, match.result.points, strict=True)
    ]
    return sum(won for bot, _, won in GameOutcome(end="", seats=seats).comparisons() if bot == 0)


def games_saved(line_ups: list[Any]) -> float:
    """Each array has a row a set and a column a rotation."""
    together = sum(sets.sum(axis=1).var() * len(sets) for sets in line_ups)
    apart = sum(sets.var(axis=0).sum() * len(sets) for sets in line_ups)
    return float(1 - together / apart)


def measure(game: str, rules: dict[str, Any], seats: int, slips: float, sets: int) -> str:
    schedule = Schedule(range(2), profile(game).sides(rules, seats), seats)
    results = defaultdict(list)
    for number in range(1, sets + 1):
        seatings = schedule.games(schedule.line_up(number))
        row = [first_bots_points(game, rules, str(number), each, slips) for each in seatings]
        results[seatings[0]].append(row)
    line_ups = [np.array(rows) for rows in results.values()]
    dice = np.random.default_rng(0)
    again = [games_saved([dice.choice(rows, len(rows)) for rows in line_ups]) for _ in range(1000)]
    low, high = np.quantile(again, [0.025, 0.975])
    return f"{games_saved(line_ups):.0%} ({low:.0%} to {high:.0%})"


def main(sets: int) -> None:
    print(f"Games saved, with 95% bootstrap intervals, over {sets} sets. Slips: {SLIPS}.\n")
    for game, preset, seats, overrides in TABLES:
        rules = resolve_rules(game, preset, overrides, seats)
        cells = " | ".join(measure(game, rules, seats, slips, sets) for slips in SLIPS)
        print(f"{game} {preset}, {seats} seats {overrides or ''} | {cells}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
