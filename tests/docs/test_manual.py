"""The README's and the first game's examples run, and the reference tables are current."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from cardtable.api.errors import http_code, status_name
from cardtable.server.settings import Settings
from cardtable.v1.errors_pb2 import ErrorReason
from tests.support.redis_process import TOOLS
from tests.support.server_process import ServerProcess

ROOT = Path(__file__).parents[2]


def examples(page, language, server):
    text = (ROOT / page).read_text()
    text = text.replace("http://127.0.0.1:8080", server.http_url)
    text = text.replace("127.0.0.1:50051", server.grpc_address)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run(command, folder, typed=""):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    ended = subprocess.run(
        command, cwd=folder, env=environment, input=typed, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def shell(script, folder, typed=""):
    return run(["bash", "-euo", "pipefail", "-c", script], folder, typed)


def test_the_readmes_python_plays_a_game(server, tmp_path):
    (example,) = examples("README.md", "python", server)
    assert re.fullmatch(
        "The Stortok is (Me|Heuristic 1)\n", run(["python", "-c", example], tmp_path)
    )


@pytest.mark.slow
def test_the_readmes_commands_work(server, tmp_path):
    play, tournament = examples("README.md", "sh", server)[2].splitlines()
    assert "won the game" in shell(play, tmp_path, typed="auto\n")
    shell(tournament, tmp_path)
    standings = json.loads((tmp_path / "results/standings.json").read_text())
    assert {bot["name"] for bot in standings["bots"]} == {"heuristic", "random"}


@pytest.mark.toolchain
def test_the_readmes_curl_gets_the_legal_cards(server, tmp_path):
    assert json.loads(shell(examples("README.md", "sh", server)[1], tmp_path))["cards"]


@pytest.mark.toolchain
def test_make_run_serves():
    flags = "ARGS=--grpc-port=0 --http-port=0 --data-file=:memory:"
    with subprocess.Popen(["make", "-s", "run", flags], cwd=ROOT, stdout=subprocess.PIPE) as make:
        try:
            listening = next(json.loads(line) for line in make.stdout if b"listening" in line)
            assert json.loads(shell(listening["example"], ROOT))["gameId"]
        finally:
            make.terminate()


@pytest.mark.toolchain
def test_the_first_game_is_played_with_curl_and_with_grpcurl(server, tmp_path):
    output = shell("".join(examples("docs/quickstart.md", "sh", server)), tmp_path)
    assert "The bidding is over" in output
    assert output.count("END_REASON_LAST_DEAL") == 2


@pytest.mark.slow
def test_the_backends_page_s_python_hears_of_a_result(tmp_path):
    with ServerProcess(backend_keys="club=KEY") as server:
        (example,) = examples("docs/backends.md", "python", server)
        assert run(["python", "-c", example], tmp_path) == "['stortok']\n[0]\n"


def test_the_api_pages_game_can_be_created(server):
    body = examples("docs/api.md", "json", server)[0]
    assert httpx.post(f"{server.http_url}/v1/games", content=body, trust_env=False).is_success


def test_the_api_page_lists_every_error():
    page = (ROOT / "docs/api.md").read_text()
    for reason in ErrorReason.keys()[1:]:
        assert f"| `{reason}` | `{status_name(reason)}` | {http_code(reason)} |" in page


def test_the_settings_page_lists_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    for name, field in Settings.model_fields.items():
        default = "" if field.default is None else f"`{field.default}`"
        assert f"| `--{name.replace('_', '-')}` | {default} | {field.description} |" in page


def test_links_between_pages_lead_somewhere():
    broken = [
        (page.name, target)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
