"""The shell and Go examples play whole games against a real server."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.redis_process import TOOLS
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest

pytestmark = [pytest.mark.toolchain, pytest.mark.xdist_group("examples")]

EXAMPLES = Path(__file__).parents[2] / "clients" / "examples"
DEBIAN_GO = Path("/usr/share/gocode")


def run(*command, cwd=None, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"} | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def output(*command, **options):
    ended = run(*command, **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def locked_server():
    with ServerProcess(api_keys="the-key") as server:
        yield server


@pytest.fixture(scope="module")
def shell(locked_server):
    return lambda game: [EXAMPLES / "shell/play.sh", game, locked_server.http_url]


@pytest.fixture(scope="module")
def go(locked_server, tmp_path_factory):
    if not shutil.which("apt-get"):
        pytest.skip("the Go example is built against Debian's Go libraries")
    workspace = tmp_path_factory.mktemp("go")
    folder = shutil.copytree(EXAMPLES / "go", workspace / "src/cardtable.example/bot")
    assert output("gofmt", "-l", "main.go", cwd=folder) == ""
    output(folder / "generate.sh")
    gopath = f"{workspace}:{DEBIAN_GO}"
    output("go", "build", "-o", "bot", cwd=folder, GO111MODULE="off", GOPATH=gopath)
    return lambda game: [folder / "bot", "-game", game, "-server", locked_server.grpc_address]


@pytest.fixture(params=["shell", "go"])
def example(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("game", ["spades", "stortok"])
def test_it_plays_to_the_end(example, game, locked_server):
    printed = output(*example(game), CARDTABLE_API_KEY="the-key")
    view = Rest(locked_server).call("GetView", gameId=re.match(r"Game (\S+)", printed)[1])["view"]
    assert game in view
    assert view["result"]["reason"] == "END_REASON_LAST_DEAL"
    winners = ", ".join(view["players"][seat]["name"] for seat in view["result"]["winners"])
    assert printed.endswith(f"Game over. Winners: {winners}\n")


def test_it_shows_a_refusal_and_fails(example):
    ended = run(*example("spades"), CARDTABLE_API_KEY="wrong")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "API key" in ended.stderr
