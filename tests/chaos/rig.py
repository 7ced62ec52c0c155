"""What a chaos run breaks: a store and some servers."""

import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.topologies import Topology


class PipedServer(ServerProcess):
    """Its log reaches the file through a pipe and a reader, as under a container's runtime."""

    _reader = None

    def open_output(self):
        self._end_reader()
        with super().open_output() as log:
            self._reader = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log)
        return self._reader.stdin

    @contextmanager
    def log_unread(self):
        self._reader.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._reader.send_signal(signal.SIGCONT)

    def search_workers(self):
        workers = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "spawn_main" in " ".join(child.cmdline()):
                    workers.append(child)
        return workers

    def __exit__(self, *_):
        super().__exit__()
        self._end_reader()

    def _end_reader(self):
        if self._reader:
            self._reader.wait(60)


class DataFile(Topology):
    """No Redis: one server, which keeps its games in a file."""

    def start(self):
        self.path = f"{self.enter_context(tempfile.TemporaryDirectory(prefix='chaos-'))}/games.db"
        self.settings = {"data_file": self.path}

    def is_healthy(self):
        return True


@dataclass
class Rig:
    store: Topology
    servers: list[PipedServer]
    turn_seconds: float
    actors: list = field(default_factory=list)

    @property
    def acknowledged(self):
        return sum(actor.counts["moves"] for actor in self.actors)

    def await_moves(self, count):
        """Fails if play stands still, however slow it is."""
        goal = self.acknowledged + count
        while (reached := self.acknowledged) < goal:
            wait_until(lambda: self.acknowledged > reached, "play to go on", timeout=120)
