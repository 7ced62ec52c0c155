import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.ports import wait_until


class ServerProcess:
    """A real `cardtable serve` on free loopback ports, which it keeps across restarts.

    Keywords are settings: `ServerProcess(redis_url=url, max_watchers=2)`. None omits one.
    Its current folder, and so its data file, is temporary unless `cwd` names one. `prefix` is a
    command that runs it.
    """

    def __init__(self, *, env=None, cwd=None, prefix=(), **settings):
        self._folder = tempfile.TemporaryDirectory(prefix="server-")
        self.settings = {"grpc_port": 0, "http_port": 0, "metrics_port": 0, "log_format": "json"}
        self.settings |= settings
        self._env, self._prefix = env or {}, prefix
        self._cwd = cwd or self._folder.name
        self.log_path = Path(self._folder.name) / "log"
        self.log_path.touch()
        self.process = None

    def start(self):
        given = {name: value for name, value in self.settings.items() if value is not None}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("CARDTABLE_")}
        logged_before = self.log_path.stat().st_size
        with self.open_output() as log:
            self.process = subprocess.Popen(
                [*self._prefix, sys.executable, "-m", "cardtable.cli", "serve", *flags],
                cwd=self._cwd,
                env=inherited | self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        listening = wait_until(lambda: self._listening(logged_before), "the server to start")
        self.grpc_address, self.http_url = listening["grpc"], listening["http"]
        self.settings["grpc_port"] = int(self.grpc_address.rpartition(":")[2])
        self.settings["http_port"] = int(self.http_url.rpartition(":")[2])
        if self.settings["metrics_port"] is not None:
            self.metrics_url = listening["metrics"]
            self.settings["metrics_port"] = urlsplit(self.metrics_url).port
        return self

    def open_output(self):
        return self.log_path.open("ab")

    def _listening(self, offset):
        assert self.process.poll() is None, self.log_text()
        return next((line for line in self.logs(offset) if line["event"] == "listening"), None)

    def log_text(self):
        return self.log_path.read_text()

    def logs(self, offset=0):
        """The log's JSON lines so far."""
        with self.log_path.open("rb") as log:
            log.seek(offset)
            return [json.loads(line) for line in log if line[:1] == b"{" and line[-1:] == b"\n"]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()
