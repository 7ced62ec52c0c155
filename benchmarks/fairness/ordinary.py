"""A table of four people who move promptly, with no retries, and the cap on the server's memory."""

import re
import resource
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.referee.processes import Service
from tests.support.games import Game, new_id
from tests.support.wire import Refused

MEMORY_CAP_MB = 512
_PAUSE_SECONDS = 0.05


def allow_many_files() -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def peak_mb(pid: int) -> int:
    """The most that the server and each of its search workers have had resident, added up."""
    kilobytes = 0
    for process in (psutil.Process(pid), *psutil.Process(pid).children()):
        with suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes += sum(map(int, re.findall(r"VmHWM:\s+(\d+)", status)))
    return kilobytes >> 10


class OrdinaryTable:
    def __init__(self, api: Any) -> None:
        # For each move, the server's CPU time and the time on the clock until its answer.
        self.cpu_seconds: list[float] = []
        self.waits: list[float] = []
        self.errors = Counter[str]()
        self.game = Game(api, {"spades": {"maxHands": 1000, "targetScore": 100_000}})

    def play(self, service: Service, goes_on: Callable[[], bool]) -> None:
        view = None
        while goes_on():
            cpu_before, started = service.cpu_seconds()[0], time.perf_counter()
            try:
                view = self.game.step(view=view, requestId=new_id())["view"]
            except (Refused, httpx.TransportError) as error:
                self.errors[getattr(error, "reason", "") or type(error).__name__] += 1
                view = None
            self.waits.append(time.perf_counter() - started)
            self.cpu_seconds.append(service.cpu_seconds()[0] - cpu_before)
            time.sleep(_PAUSE_SECONDS)
