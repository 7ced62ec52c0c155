"""`make test-image`: builds the images with buildah and uses them. It needs root, and minutes.

IMAGE_BASE names the base image. Without it, one is made with debootstrap, which needs no registry.
"""

import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support.games import Game
from tests.support.ports import wait_until
from tests.support.redis_process import find_program
from tests.support.wire import Grpc, Rest, refusal

ROOT = Path(__file__).parents[2]
STORAGE = ROOT / ".tools" / "images"
BUILDAH = ["buildah", "--storage-driver=vfs", f"--root={STORAGE}", f"--runroot={STORAGE}/run"]


def buildah(*arguments):
    return subprocess.check_output([*BUILDAH, *arguments], text=True).strip()


def debian_base():
    name = "localhost/debian-python"
    if name not in buildah("images", "--format={{.Name}}").split():
        subprocess.run(
            [ROOT / "scripts/get-program", "debootstrap", "-", "debootstrap"], check=True
        )
        container = buildah("from", "scratch")
        root = Path(buildah("mount", container))
        wanted = ["--variant=minbase", "--include=python3-venv,ca-certificates", "bookworm"]
        subprocess.run(["debootstrap", *wanted, root], check=True)
        shutil.rmtree(root / "var/cache/apt")
        # pip in the build trusts what this machine trusts, for networks with their own authority.
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/ssl/host.pem")
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/ssl/host.pem\n")
        buildah("commit", "--rm", container, name)
    return name


@pytest.fixture(scope="module", params=["default", "server"])
def target(request):
    return request.param


@pytest.fixture(scope="module")
def container(target):
    base = os.environ.get("IMAGE_BASE") or debian_base()
    flags = ["--isolation=chroot", f"--build-arg=BASE={base}", "--tag=cardtable"]
    if target != "default":
        flags.append(f"--target={target}")
    subprocess.run([*BUILDAH, "build", *flags, "-f", ROOT / "deploy/Dockerfile", ROOT], check=True)
    print(buildah("images"))
    name = buildah("from", "localhost/cardtable")
    yield name
    buildah("rm", name)
    buildah("rmi", "localhost/cardtable")


@pytest.fixture
def command(container):
    """Runs the image's entry point as its own user, who can write only to /data and a new /tmp."""
    config = json.loads(buildah("inspect", container))["OCIv1"]["config"]
    root = Path(buildah("mount", container))
    for folder in ("var/tmp", "run/lock"):
        (root / folder).chmod(0o755)

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o1777)

        def make(*arguments, entrypoint=config["Entrypoint"], **variables):
            flags = ["--isolation=chroot", f"--volume={scratch}:/tmp"]
            flags += [f"--env={name}={value}" for name, value in variables.items()]
            inside = [*entrypoint, *(arguments or config["Cmd"])]
            return [*BUILDAH, "run", *flags, container, "--", *inside]

        yield make


def test_its_user_is_not_root_and_can_write_only_in_tmp_and_data(command):
    script = r"id -u; find / -xdev -path /tmp -prune -o \( -type d -o -type f \) -writable -print"
    ended = subprocess.run(command(script, entrypoint=["sh", "-c"]), capture_output=True, text=True)
    user, *writable = ended.stdout.split()
    assert user == "65532"
    assert [path for path in writable if not path.startswith(("/dev", "/proc", "/sys"))] == [
        "/data"
    ]


class Served:
    def __init__(self, command, log):
        self.log = log
        with log.open("w") as output:
            self.buildah = subprocess.Popen(command, stdout=output, stderr=output)
        listening = json.loads(wait_until(self._listening, "the server to start"))
        self.grpc_address, self.http_url = listening["grpc"], listening["http"]

    def _listening(self):
        assert self.buildah.poll() is None, self.log.read_text()
        return next((line for line in self.log.read_text().split("\n") if "listening" in line), "")

    def stop(self):
        """Sends SIGTERM to the container's first process, and returns the exit status."""
        inside = psutil.Process(self.buildah.pid).children(recursive=True)
        next(process for process in inside if process.name() == "cardtable").terminate()
        return self.buildah.wait(60)


def test_it_serves_games_with_its_best_bots_and_compiles_nothing(
    target, command, shared_redis, tmp_path
):
    bot = {"bot": "search" if target == "default" else "heuristic"}
    settings = {"HOST": "127.0.0.1", "GRPC_PORT": 0, "HTTP_PORT": 0, "API_KEYS": "key"}
    settings["REDIS_URL"] = shared_redis.url
    variables = {f"CARDTABLE_{name}": value for name, value in settings.items()}
    server = Served(command(NUMBA_DEBUG_CACHE=1, PYTHONUNBUFFERED=1, **variables), tmp_path / "log")
    try:
        rest = Rest(server)
        for path in ("/", "/docs/", "/openapi.json", "/readyz"):
            assert rest.http.get(path).status_code == 200
        assert refusal(rest.call, "NewGame", spades={}).reason == "INVALID_API_KEY"
        games = {rest: {"spades": {"maxHands": 1}}, Grpc(server): {"stortok": {"deals": 1}}}
        for api, rules in games.items():
            game = Game(api, rules, key="key", seats=[{}, bot, bot, bot])
            game.tokens = game.tokens[:1]
            for update in game.watch(game.tokens[0]):
                if update.get("view", {}).get("yourTurn"):
                    game.step(view=update["view"])
            assert game.view()["result"]["reason"] == "END_REASON_LAST_DEAL"
    finally:
        status = server.stop()
    assert status == 0
    log = server.log.read_text()
    if target == "default":
        assert log.count("[cache] data loaded") >= 2
    assert "[cache] data saved" not in log
    assert '"level":"error"' not in log.replace(" ", "")


def test_it_runs_as_the_charts_pod(target, container):
    image = json.loads(buildah("inspect", container))["OCIv1"]["config"]
    image |= {"Root": buildah("mount", container)}
    image |= {"Bot": "search" if target == "default" else "heuristic"}
    own_network = [find_program("bwrap"), "--dev-bind", "/", "/", "--unshare-net"]
    checks = [sys.executable, "-m", "pytest", ROOT / "tests/deploy/pod_checks.py"]
    subprocess.run(own_network + checks, env=os.environ | {"IMAGE": json.dumps(image)}, check=True)


def test_only_the_default_image_runs_a_tournament(target, command):
    flags = "--game stortok --bot search --bot random --sets 2 --jobs 1 --out /tmp/results"
    ended = subprocess.run(command("tournament", *flags.split()), capture_output=True, text=True)
    if target == "default":
        assert ended.returncode == 0 and "search" in ended.stdout, ended.stderr
    else:
        assert ended.returncode == 2 and "tournament" in ended.stderr
