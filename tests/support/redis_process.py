import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.ports import accepts_connections, free_port, wait_until

TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


def find_program(name):
    found = shutil.which(name, path=TOOLS) or shutil.which(name)
    assert found, f"{name} is not installed; `make test` or `make test-all` gets it"
    return found


class RedisProcess:
    """A real Redis on a free loopback port. `config` holds lines of redis.conf."""

    def __init__(self, *config, program="redis-server", arguments=(), port=None):
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="redis-"))
        lines = ["bind 127.0.0.1", f"port {self.port}", f"dir {self.folder}", *config]
        if "--sentinel" not in arguments:
            # Enough for a server to accept it, with no wait for the disk.
            lines[:0] = ['save ""', "appendonly yes", "appendfsync no"]
        (self.folder / "redis.conf").write_text("\n".join(lines) + "\n")
        self._command = [find_program(program), self.folder / "redis.conf", *arguments]
        self.process = None

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        wait_until(self._is_up, "Redis to start")
        return self

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return accepts_connections(self.port)

    def client(self, **options):
        return redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0), **options)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)
