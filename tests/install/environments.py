"""Installs the packages into new environments, and uses them away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.ports import wait_until

CHECKOUT = Path(__file__).parents[2]
SDK, SERVER = "clients/python", "service"

PLAY_BOTH_GAMES = """
import sys
from cardtable.client import Client, legal_moves

seats = [{"name": "Me"}, {"bot": "heuristic"}, {"bot": "heuristic"}, {"bot": "random"}]
with Client(sys.argv[1]) as client:
    for name, rules in {"spades": {"max_hands": 1}, "stortok": {"deals": 1}}.items():
        game = client.new_game(name, rules, seats=seats)
        view = client.get_view(game.game_id, game.tokens[0])
        while view.your_turn:
            view = client.move(game.game_id, game.tokens[0], legal_moves(view.legal)[0]).view
        print(name, view.HasField("result"))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git_url(folder):
    """Commits a copy of the Python packages there, since the checkout need not be a repository."""
    for name in ("protos/cardtable", SDK, SERVER):
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ("init", "add .", "commit --no-gpg-sign --message=copy"):
        run(*git, *command.split(), cwd=folder)
    return f"git+{folder.as_uri()}"


class Environment:
    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder = folder
        self.python, self.cardtable = folder / "bin/python", folder / "bin/cardtable"
        self.packages = next(folder.glob("lib/*/site-packages"))
        self._isolated = {"cwd": folder, "env": {"PYTHONUTF8": "1"}}

    def pip(self, *arguments):
        run(sys.executable, "-m", "pip", "--python", self.python, *arguments, cwd=self.folder)

    def install(self, *arguments):
        self.pip("install", "--constraint", CHECKOUT / "constraints.txt", *arguments)

    def run(self, *command, **options):
        return run(*command, **self._isolated, **options)

    def missing_files(self, root, folder="cardtable"):
        """What that folder of the checkout has, but the install does not."""
        sources = (CHECKOUT / root / folder).rglob("*")
        names = [p.relative_to(CHECKOUT / root) for p in sources if "__pycache__" not in p.parts]
        assert names
        return [name for name in names if not (self.packages / name).exists()]

    @contextmanager
    def serving(self):
        """Yields the gRPC address of a server that has answered over HTTP."""

        def listening():
            assert server.poll() is None, log.read_text()
            return re.search(r'^(\{.*"listening".*\})\n', log.read_text(), re.M)

        log = self.folder / "log"
        serve = [self.cardtable, "serve", "--grpc-port=0", "--http-port=0", "--log-format=json"]
        with (
            log.open("w") as file,
            subprocess.Popen(serve, stdout=file, stderr=file, **self._isolated) as server,
        ):
            try:
                addresses = json.loads(wait_until(listening, "the server to start", 120)[1])
                with httpx.Client(base_url=addresses["http"], trust_env=False, timeout=60) as http:
                    assert http.post("/v1/games", json={"spades": {}}).json()["gameId"]
                    assert http.get("/v1/rules").status_code == 200
                    assert "<html" in http.get("/").text
                yield addresses["grpc"]
            finally:
                server.terminate()
        assert server.returncode == 0


def check_they_play_together(sdk, server):
    with server.serving() as address:
        assert sdk.run(sdk.python, "-c", PLAY_BOTH_GAMES, address) == "spades True\nstortok True\n"
