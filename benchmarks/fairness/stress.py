"""Sends seeded, wasteful traffic to one server with default settings, a case at a time.

The server may have 1 GiB. A case fails if the server passes 512 MB resident or logs a traceback, or
if a bystander's move, over REST or gRPC, fails or waits over a second. It needs Linux.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.fairness import raw
from benchmarks.fairness.ordinary import MEMORY_CAP_MB, OrdinaryTable, allow_many_files, peak_mb
from benchmarks.fairness.wasteful import Case, Targets
from benchmarks.referee.processes import Service
from tests.support.games import BOT, Game
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import Grpc, Rest

LONGEST_WAIT_SECONDS = 1.0
_DATA_LIMIT_BYTES = 1 << 30
# How long the bystanders go on after the flood has left, since clearing up is work too.
_AFTERMATH_SECONDS = 0.4


class Outcome(NamedTuple):
    seed: int
    description: str
    peak_mb: int
    longest_wait: float
    # The most CPU time that the server used while one move waited.
    longest_cpu: float
    errors: dict[str, int]

    @property
    def holds(self) -> bool:
        is_prompt = self.longest_wait <= LONGEST_WAIT_SECONDS
        return self.peak_mb <= MEMORY_CAP_MB and is_prompt and not self.errors


def run_cases(seeds: Iterable[int], seconds: float, scale: float = 1) -> Iterator[Outcome]:
    allow_many_files()
    with ExitStack() as stack:
        server = stack.enter_context(
            ServerProcess(redis_url=stack.enter_context(RedisProcess()).url)
        )
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (_DATA_LIMIT_BYTES,) * 2)
        # The flood has a process of its own, so that its work does not delay the bystanders.
        sender = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        with closing(Rest(server)) as api:
            long_game = {"spades": {"maxHands": 20, "targetScore": 100_000}}
            finished = Game(api, long_game, seats=[BOT] * 4)
        for seed in seeds:
            yield _run_case(server, sender, finished, seed, seconds, scale)


def _run_case(
    server: Any, sender: Executor, finished: Any, seed: int, seconds: float, scale: float
) -> Outcome:
    pid, logged = server.process.pid, server.log_path.stat().st_size
    # This starts the peak again from the present size.
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    with ExitStack() as stack:
        apis = [stack.enter_context(closing(kind(server))) for kind in (Rest, Grpc, Rest)]
        *bystanders, watched = map(OrdinaryTable, apis)
        live = watched.game
        etag = live.created["view"]["etag"]
        targets = Targets(live.id, etag, live.tokens[0], finished.id, finished.host)
        ports = server.settings["http_port"], server.settings["grpc_port"]
        flood = sender.submit(_flood, seed, targets, scale, ports, seconds)
        # The flood's own game starts to move half way, and so wakes all that waits for it.
        moves_from = time.monotonic() + seconds / 2

        def play_watched() -> None:
            time.sleep(max(0, moves_from - time.monotonic()))
            watched.play(service, lambda: not flood.done())

        service = Service(pid, ports[0])
        with ThreadPoolExecutor() as threads:
            plays = [
                threads.submit(each.play, service, lambda: not flood.done()) for each in bystanders
            ]
            plays.append(threads.submit(play_watched))
        for play in plays:
            play.result()
    errors = bystanders[0].errors + bystanders[1].errors
    with server.log_path.open("rb") as log:
        log.seek(logged)
        errors["tracebacks"] = log.read().count(b"Traceback")
    return Outcome(
        seed,
        flood.result(),
        peak_mb(pid),
        max(max(each.waits) for each in bystanders),
        max(max(each.cpu_seconds) for each in bystanders),
        dict(+errors),
    )


def _flood(
    seed: int, targets: Targets, scale: float, ports: tuple[int, int], seconds: float
) -> str:
    case = Case(seed, targets, scale)
    sent = raw.send(case.flood, ports[case.flood.is_grpc], seconds)
    time.sleep(_AFTERMATH_SECONDS)
    choices = ", ".join(f"{name} {value}" for name, value in case.choices.items())
    return f"{case.kind}, {sent / 1e6:.1f} MB sent: {choices}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=210, help="Default: 210.")
    parser.add_argument("--first", type=int, default=0, help="The first case's seed.")
    parser.add_argument("--seed", type=int, action="append", help="Runs only these cases.")
    parser.add_argument("--seconds", type=float, default=2, help="Of each flood. Default: 2.")
    options = parser.parse_args()
    seeds = options.seed or range(options.first, options.first + options.cases)
    outcomes = []
    for each in run_cases(seeds, options.seconds):
        outcomes.append(each)
        print(
            f"{each.seed:4} {'met   ' if each.holds else 'MISSED'} {each.peak_mb:4} MB, "
            f"wait {each.longest_wait:.2f} s (CPU {each.longest_cpu:.2f} s), "
            f"errors {each.errors or 'none'}. {each.description}",
            flush=True,
        )
    missed = [each.seed for each in outcomes if not each.holds]
    print(
        f"{len(outcomes)} cases. Peak {max(each.peak_mb for each in outcomes)} MB, "
        f"longest wait {max(each.longest_wait for each in outcomes):.2f} s. Missed: {missed}"
    )
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
