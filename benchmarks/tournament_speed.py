"""What refereeing costs a tournament, and what a second core gains. Fails if an aim is missed.

Each run is the whole command, from start-up to the report, and its CPU time includes that of its
workers, its bots and any server. It needs Linux, and two idle cores for the last figure.

Usage: python -m benchmarks.tournament_speed [SCALE]
"""

import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardtable.bots.registry import house_bot
from cardtable.cli.private_server import private_server
from cardtable.engine.match import Match

MIN_SHARE_OF_BARE, MAX_SHARE_OF_SERVER, MIN_SPEED_UP = 0.7, 0.5, 1.7
HOUSE_SETS, COMMAND_SETS, BARE_GAMES = 700, 50, 300
STARTER = Path(__file__).parents[1] / "clients/examples/bots/starter.py"


class Cost(NamedTuple):
    moves: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.moves / self.cpu_seconds


def measured(label: str, play: Callable[[], int]) -> Cost:
    started, used = time.monotonic(), cpu_seconds()
    moves = play()
    cost = Cost(moves, time.monotonic() - started, cpu_seconds() - used)
    print(
        f"| {label} | {moves:,} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.rate:,.0f} |",
        flush=True,
    )
    return cost


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def bare_loop(games: int) -> int:
    bot, moves = house_bot("spades", "heuristic"), 0
    for number in range(games):
        match = Match("spades", {"preset": "partnership"}, seed=str(number))
        while (turn := match.turn) is not None:
            match.play(bot.choose(match.view(turn), moves))
            moves += 1
    return moves


def two_bare_loops(games: int) -> int:
    with ProcessPoolExecutor(2) as pool:
        return sum(pool.map(bare_loop, [games, games]))


def tournament(bot: str, sets: int, cores: int, *flags: str) -> int:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "cardtable.cli", "tournament", "--game=spades"]
        command += ["--preset=partnership", f"--bot={bot}", f"--bot={bot}", f"--sets={sets}"]
        subprocess.run(
            [*command, "--seed=1", f"--out={out}", *flags],
            check=True,
            capture_output=True,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        standings = json.loads(Path(out, "standings.json").read_bytes())
    if any(each["forfeits"] for each in standings["bots"]):
        sys.exit("A bot forfeited, so the runs cannot be compared.")
    return int(standings["moves"])


def through_a_server(play: Callable[..., int]) -> int:
    with private_server() as server:
        return play(f"--server={server.grpc_address}")


def main(scale: float) -> None:
    house = partial(tournament, "heuristic", round(scale * HOUSE_SETS))
    starter = "cmd:" + shlex.join([sys.executable, str(STARTER)])
    # Trusted, since tournament_entrants.py measures what confinement adds.
    flags = ("--rule=max_hands=8", "--trust=all")
    commands = partial(tournament, starter, round(scale * COMMAND_SETS), 2, *flags)
    bare = partial(bare_loop, round(scale * BARE_GAMES))

    print("| Run | Moves | Seconds | CPU seconds | Moves per CPU-second |\n|---|--:|--:|--:|--:|")
    before = measured("A bare `Match` loop", bare)
    one = measured("`heuristic`, one core", partial(house, 1))
    two = measured("`heuristic`, two cores", partial(house, 2))
    after = measured("The bare loop again", bare)
    both = measured("Two bare loops at once", partial(two_bare_loops, round(scale * BARE_GAMES)))
    local = measured("`cmd:` starters", commands)
    remote = measured("`cmd:` starters, through a server", partial(through_a_server, commands))

    of_bare = two.rate / ((before.rate + after.rate) / 2)
    of_server = local.cpu_seconds / remote.cpu_seconds
    speed_up = one.seconds / two.seconds
    print(f"\nOn two cores, {of_bare:.0%} of the bare loop's rate (aim: {MIN_SHARE_OF_BARE:.0%}).")
    print(f"{of_server:.0%} of the CPU time through a server (aim: {MAX_SHARE_OF_SERVER:.0%}).")
    print(f"Two cores are {speed_up:.2f} times as fast as one (aim: {MIN_SPEED_UP}).")
    # Virtual cores may share one real core, and then nothing can reach the aim.
    ceiling = (before.seconds + after.seconds) / both.seconds
    print(f"For bare loops, which share nothing, they are {ceiling:.2f} times as fast.")
    if of_bare < MIN_SHARE_OF_BARE or of_server >= MAX_SHARE_OF_SERVER or speed_up < MIN_SPEED_UP:
        sys.exit("An aim was missed.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
