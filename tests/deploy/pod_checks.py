"""An image as the chart's pod, under bubblewrap.

image_checks.py runs this on a network that has only loopback, so the pod keeps its real ports.
"""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest

from tests.deploy.charts import container, render, variables
from tests.support.games import Game
from tests.support.ports import wait_until
from tests.support.redis_process import find_program
from tests.support.wire import Grpc, Rest

IMAGE = json.loads(os.environ["IMAGE"])
GAMES = render({})
SPEC = container(GAMES, "Deployment")
VARIABLES = variables(GAMES, "Deployment")
PORTS = {port["name"]: port["containerPort"] for port in SPEC["ports"]}


def redis_command(folder):
    password = variables(GAMES, "StatefulSet")["REDISCLI_AUTH"]
    here = {"$(REDISCLI_AUTH)": password, "/data": str(folder)}
    arguments = container(GAMES, "StatefulSet")["args"]
    return [find_program("redis-server"), *(here.get(each, each) for each in arguments)]


def pod_command(hosts):
    security = SPEC["securityContext"]
    assert security["readOnlyRootFilesystem"] and security["capabilities"] == {"drop": ["ALL"]}
    user, group = IMAGE["User"].split(":")
    (Path(IMAGE["Root"]) / "etc/hosts").touch()
    command = [find_program("bwrap"), "--die-with-parent", "--unshare-pid", "--chdir", "/"]
    command += ["--ro-bind", IMAGE["Root"], "/", "--ro-bind", hosts, "/etc/hosts"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ["/dev/shm", *(mount["mountPath"] for mount in SPEC["volumeMounts"])]:
        command += ["--perms", "1777", "--tmpfs", folder]
    # bubblewrap's own --uid would only rename root, who may read every file of the image.
    command += ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
    command += ["--bounding-set=-all", "--inh-caps=-all", "--no-new-privs"]
    return [*command, *IMAGE["Entrypoint"], *SPEC["args"]]


def probe(name, host):
    asked = SPEC[name]["httpGet"]
    url = f"{asked['scheme'].lower()}://{host}:{PORTS[asked['port']]}{asked['path']}"
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).status_code


@pytest.fixture(scope="module")
def pod(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run `make test-image`"
    folder = tmp_path_factory.mktemp("pod")
    (folder / "hosts").write_text("::1 cardtable-redis\n")
    environment = dict(each.split("=", 1) for each in IMAGE["Env"]) | VARIABLES
    with ExitStack() as stack:

        def start(command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        start(redis_command(folder))
        log = stack.enter_context((folder / "log").open("w"))
        bwrap = start(pod_command(folder / "hosts"), env=environment, stdout=log)
        wait_until(lambda: bwrap.poll() or probe("readinessProbe", "[::1]") == 200, "the pod")
        assert bwrap.poll() is None
        inside = psutil.Process(bwrap.pid).children(recursive=True)
        server = next(process for process in inside if process.name() == "cardtable")
        yield server
        server.terminate()
        assert bwrap.wait(60) == 0
    # A stand-in for a bot that failed would finish the game too, but log an error.
    lines = list(map(json.loads, (folder / "log").read_text().splitlines()))
    assert lines
    assert [line for line in lines if line["level"] == "error"] == []


def test_it_has_no_privileges_and_a_read_only_root(pod):
    lines = Path(f"/proc/{pod.pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    assert set(pod.uids()) == set(pod.gids()) == {65532}
    assert {int(mask, 16) for name, mask in status.items() if name.startswith("Cap")} == {0}
    assert int(status["NoNewPrivs"]) == 1
    assert os.statvfs(f"/proc/{pod.pid}/root/").f_flag & os.ST_RDONLY


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_it_answers_the_probes(pod, host):
    for name in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert probe(name, host) == 200


@pytest.mark.parametrize("transport", [Rest, Grpc])
def test_it_plays_a_game_against_its_best_bot(pod, transport):
    http_url, grpc_address = f"http://[::1]:{PORTS['http']}", f"[::1]:{PORTS['grpc']}"
    api = transport(SimpleNamespace(http_url=http_url, grpc_address=grpc_address))
    bot = {"bot": IMAGE["Bot"]}
    game = Game(api, key=VARIABLES["CARDTABLE_API_KEYS"], seats=[{}, bot, bot, bot])
    game.tokens = game.tokens[:1]
    for update in game.watch(game.tokens[0]):
        if update.get("view", {}).get("yourTurn"):
            game.step(view=update["view"])
    assert game.view()["result"]["reason"] == "END_REASON_LAST_DEAL"
