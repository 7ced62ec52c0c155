"""The package as users get it: installed in a new environment, away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.ports import wait_until

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[2]
ROOTS = ("protos", "service", "clients/python")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def environment(tmp_path):
    folder = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    yield folder
    shutil.rmtree(folder)


def test_installed_from_a_wheel_and_from_git(environment, tmp_path):
    """One test, so that the dependencies are installed once. No extra is."""
    # By way of the source distribution, so that it is checked too.
    run(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    for source in (next(tmp_path.glob("*.whl")), f"git+{CHECKOUT.as_uri()}"):
        run(*pip, "install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", source)
        check_no_file_is_left_out(next(environment.glob("lib/*/site-packages")))
        command = environment / "bin" / "cardtable"
        here = {"cwd": tmp_path, "env": {"PYTHONUTF8": "1"}}
        check_serving(command, here)
        check_playing(command, here)
        run(*pip, "uninstall", "--yes", "cardtable")


def check_no_file_is_left_out(packages):
    for root in ROOTS:
        listing = run(
            "git", "ls-tree", "-r", "--name-only", "HEAD", "cardtable", cwd=CHECKOUT / root
        )
        assert (
            listing and [name for name in listing.split() if not (packages / name).exists()] == []
        )


def check_serving(command, here):
    def listening():
        assert server.poll() is None, log.read_text()
        return re.search(r'^(\{.*"listening".*\})\n', log.read_text(), re.M)

    log = here["cwd"] / "log"
    serve = [command, "serve", "--grpc-port=0", "--http-port=0", "--log-format=json"]
    with log.open("w") as file, subprocess.Popen(serve, stdout=file, stderr=file, **here) as server:
        try:
            addresses = json.loads(wait_until(listening, "the server to start", 120)[1])
            with httpx.Client(base_url=addresses["http"], trust_env=False, timeout=60) as http:
                assert http.post("/v1/games", json={"spades": {}}).json()["gameId"]
                assert "<html" in http.get("/").text
            play = [command, "play", "stortok", "--server", addresses["grpc"]]
            assert "lost the game" in run(*play, input="auto", **here)
        finally:
            server.terminate()
    assert server.returncode == 0


def check_playing(command, here):
    play = [command, "play", "spades", "--rule", "max_hands=1", "--save", "game.json"]
    assert "won the game" in run(*play, input="auto", **here)
    assert "verified" in run(command, "replay", "game.json", "--verify", **here)
    assert "Wrote" in run(command, "protos", "protos", **here)
