"""Measures each house bot against the one below it with `cardtable tournament`, as Markdown.

It fails if a bot scores under its floor or is not clear of par. Run it again to resume.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

# Tuning and training never deal from a text seed, so they have seen none of these games.
SEED = "ladder"
SPECS = {
    "bid-three": "bid-three=python:benchmarks.ladder_bid_three:choose",
    "monte-carlo": "monte-carlo=python:clients/examples/bots/monte_carlo.py:choose",
    "itself": "itself=heuristic",
}
MIN_CONTRACTS_MADE = 0.8
HOUSE_PRESETS = "jokers", "mirror", "whiz", "suicide"


class Rung(NamedTuple):
    game: str
    preset: str
    seats: int
    bot: str
    rival: str
    sets: int
    floor: float = 0.5

    @property
    def name(self) -> str:
        return "-".join(map(str, self[:5]))


RUNGS = [
    Rung("spades", "partnership", 4, "search", "monte-carlo", 6, 0.70),
    Rung("spades", "partnership", 4, "search", "heuristic", 50, 0.70),
    Rung("spades", "classic", 4, "search", "heuristic", 30, 0.62),
    Rung("spades", "classic", 3, "search", "heuristic", 30),
    *(Rung("spades", preset, 4, "search", "heuristic", 12, 0.6) for preset in HOUSE_PRESETS),
    Rung("stortok", "classic", 2, "search", "heuristic", 150, 0.55),
    Rung("stortok", "classic", 3, "search", "heuristic", 100),
    Rung("stortok", "classic", 4, "search", "heuristic", 150, 0.55),
    Rung("stortok", "classic", 5, "search", "heuristic", 100),
    Rung("stortok", "traditional", 2, "search", "heuristic", 100),
    Rung("stortok", "traditional", 4, "search", "heuristic", 100),
    Rung("spades", "partnership", 4, "heuristic", "random", 100, 0.98),
    Rung("spades", "partnership", 4, "heuristic", "bid-three", 50, 0.95),
    Rung("spades", "partnership", 4, "heuristic", "itself", 30),
    Rung("spades", "classic", 4, "heuristic", "random", 30),
    *(Rung("spades", preset, 4, "heuristic", "random", 25, 0.9) for preset in HOUSE_PRESETS),
    Rung("stortok", "classic", 2, "heuristic", "random", 100),
    Rung("stortok", "classic", 4, "heuristic", "random", 100),
]


def climb(rung: Rung, out: Path, scale: int, flags: list[str]) -> dict[str, Any]:
    """The upper bot's entry in the standings."""
    folder = out / rung.name
    command = [sys.executable, "-m", "cardtable.cli", "tournament", "--seed", SEED]
    command += ["--game", rung.game, "--preset", rung.preset, "--seats", str(rung.seats)]
    command += ["--bot", rung.bot, "--bot", SPECS.get(rung.rival, rung.rival)]
    command += ["--sets", str(scale * rung.sets), "--out", str(folder), *flags]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        sys.exit(f"The run failed: {' '.join(command)}")
    bots: list[dict[str, Any]] = json.loads((folder / "standings.json").read_bytes())["bots"]
    if any(bot["forfeits"] for bot in bots):
        sys.exit(f"A bot forfeited, so the scores in {folder} are not those of its play.")
    return next(bot for bot in bots if bot["name"] == rung.bot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the runner.")
    parser.add_argument("--out", type=Path, default=Path("results/ladder"))
    parser.add_argument("--scale", type=int, default=1, help="multiplies the number of sets")
    parser.add_argument("--only", default="", help="a pattern in the rows' folder names")
    options, flags = parser.parse_known_args()

    print("| Table | Bot | Against | Games | Score | 95% interval | Contracts made |")
    print("|---|---|---|--:|--:|---|--:|")
    short = []
    for rung in RUNGS:
        if not re.search(options.only, rung.name):
            continue
        bot = climb(rung, options.out, options.scale, flags)
        table = f"{rung.game.title()}, {rung.preset}, {rung.seats}"
        low, high = bot["scoreInterval"]
        made = bot["figures"].get("bidsMade")
        cells = [table, rung.bot, rung.rival, f"{bot['games']}", f"{bot['score']:.3f}"]
        cells += [f"{low:.3f} to {high:.3f}", "" if made is None else f"{made:.0%}"]
        print(f"| {' | '.join(cells)} |", flush=True)
        if rung.rival == "itself":
            holds = made >= MIN_CONTRACTS_MADE
        else:
            holds = bot["score"] >= rung.floor and low > 0.5
        if not holds:
            short.append(f"{rung.bot} against {rung.rival} at {table}")
    if short:
        sys.exit(f"Below the floor: {'; '.join(short)}.")


if __name__ == "__main__":
    main()
