import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.ports import accepts_connections, free_port, wait_until

FOLDER = Path(__file__).parents[2] / "clients/examples/backend"


class ClubProcess:
    """The example backend, which keeps its port and its database across restarts."""

    def __init__(self, server, key, webhook_secret="", **flags):
        self._folder = tempfile.TemporaryDirectory(prefix="club-")
        self.database, self.log_path = (Path(self._folder.name) / name for name in ("db", "log"))
        self.port = flags.get("port") or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        flags |= {"server": server, "port": self.port, "database": self.database}
        self._flags = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        self._env = {"CARDTABLE_API_KEY": key, "CLUB_WEBHOOK_SECRET": webhook_secret}

    def launch(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "club", *self._flags],
                cwd=FOLDER,
                env=os.environ | self._env,
                stdout=log,
                stderr=log,
            )

    def start(self):
        self.launch()

        def is_up():
            assert self.process.poll() is None, self.log_path.read_text()
            return accepts_connections(self.port)

        wait_until(is_up, "the club to start")
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()
