"""What confinement costs, and how much memory a large field takes. Fails if an aim is missed.

Usage: python -m benchmarks.tournament_entrants [SCALE]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean

import psutil

from benchmarks.tournament_speed import STARTER, measured

MIN_SHARE_OF_TRUSTED, MAX_BYTES_FOR_TWELVE, MAX_GROWTH = 0.8, 10**9, 2
MATCH_SETS, FIELD_SETS = 40, 30
TOURNAMENT = [sys.executable, "-m", "cardtable.cli", "tournament", "--game=spades", "--seed=1"]
LANGUAGES = [(sys.executable, STARTER), ("node", STARTER.with_suffix(".mjs"))]


def write_entries(folder: Path, count: int, languages: list[tuple[str, Path]]) -> None:
    for number in range(count):
        program, script = languages[number % len(languages)]
        (entry := folder / f"entries/bot{number}").mkdir(parents=True)
        shutil.copy(script, entry)
        (entry / "bot.toml").write_text(f"command = {json.dumps([program, script.name])}")


def moves_played(folder: Path) -> int:
    standings = json.loads((folder / "results/standings.json").read_bytes())
    if any(bot["forfeits"] or not bot["games"] for bot in standings["bots"]):
        sys.exit("A bot forfeited or did not play, so the runs cannot be compared.")
    return int(standings["moves"])


def match(sets: int, games_seen: set[str], *flags: str) -> int:
    """Two quick bots. Adds all the moves of the run to `games_seen`, as one text."""
    with tempfile.TemporaryDirectory() as name:
        write_entries(folder := Path(name), 2, LANGUAGES[:1])
        table = ["--entries=entries", "--preset=partnership", "--rule=max_hands=8"]
        command = [*TOURNAMENT, *table, f"--sets={sets}", *flags]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        records = sorted(folder.glob("results/records/*.json"))
        games_seen.add(repr([json.loads(record.read_bytes())["moves"] for record in records]))
        return moves_played(folder)


def peak_memory(entries: int, sets: int) -> int:
    """The most resident memory of a whole run. A page that processes share counts for each."""
    with tempfile.TemporaryDirectory() as name:
        write_entries(folder := Path(name), entries, LANGUAGES)
        command = [*TOURNAMENT, "--entries=entries", "--rule=max_hands=4", f"--sets={sets}"]
        most_bytes = most_processes = 0
        with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    family = [run, *run.children(recursive=True)]
                    most_bytes = max(most_bytes, sum(each.memory_info().rss for each in family))
                    most_processes = max(most_processes, len(family))
                time.sleep(0.1)
        moves_played(folder)
    print(f"{entries} entries peak at {most_processes} processes and {most_bytes / 1e6:,.0f} MB.")
    return most_bytes


def main(scale: float) -> None:
    games_seen: set[str] = set()
    confined = partial(match, round(scale * MATCH_SETS), games_seen)
    trusted = partial(confined, "--trust=all")
    print("| Run | Moves | Seconds | CPU seconds | Moves per CPU-second |\n|---|--:|--:|--:|--:|")
    # In this order, a machine that speeds up or slows down favours neither.
    runs = [("Trusted", trusted), ("Confined", confined)]
    rates = [measured(*run).rate for run in runs + runs[::-1]]
    share = mean(rates[1:3]) / mean(rates[::3])
    print(f"\nConfined, {share:.0%} of the trusted rate (aim: {MIN_SHARE_OF_TRUSTED:.0%}).")
    if len(games_seen) > 1:
        sys.exit("The runs played different games.")
    print("All four runs played the same games.", flush=True)

    twelve, thirty = (peak_memory(entries, FIELD_SETS) for entries in (12, 30))
    fits = twelve < MAX_BYTES_FOR_TWELVE and thirty < MAX_GROWTH * twelve
    if share < MIN_SHARE_OF_TRUSTED or not fits:
        sys.exit("An aim was missed.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
