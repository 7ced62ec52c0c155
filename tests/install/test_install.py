"""The packages as users get them: installed in new environments, away from the checkout."""

import subprocess
import sys

import pytest

from tests.install.environments import CHECKOUT, SDK, SERVER, check_they_play_together, git_url, run
from tests.install.projects import EXTRAS, WHOLE, requirements
from tests.tournament.support import CARDTABLE, STARTERS, standings

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]


def test_everything_installed_from_a_wheel_and_from_git(new_environment, tmp_path):
    """One test, so that the dependencies are installed once. No extra is."""
    whole = new_environment("whole")
    # By way of the source distribution, so that it is checked too.
    run(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT)
    for source in (next(tmp_path.glob("*.whl")), git_url(tmp_path / "repository")):
        whole.install("--no-compile", source)
        for root in ("protos", SERVER, SDK):
            assert whole.missing_files(root) == []
        check_commands(whole)
        whole.pip("uninstall", "--yes", "cardtable")


def check_commands(whole):
    def cardtable(words):
        return whole.run(whole.cardtable, *words.split(), input="auto")

    with whole.serving() as address:
        assert "lost the game" in cardtable(f"play stortok --server {address}")
    assert "won the game" in cardtable("play spades --rule max_hands=1 --save game.json")
    assert "verified" in cardtable("replay game.json --verify")
    assert "Wrote" in cardtable("protos protos")


def test_the_oldest_allowed_versions_play(new_environment, tmp_path):
    oldest = new_environment("oldest")
    floors = [
        f"{requirement.name}=={bound.version}"
        for requirement in requirements(WHOLE)
        for bound in requirement.specifier
        if bound.operator == ">="
    ]
    (tmp_path / "floors.txt").write_text("\n".join(floors))
    everything = f"{CHECKOUT}[{','.join(EXTRAS)}]"
    oldest.pip("install", "--no-compile", "--constraint", tmp_path / "floors.txt", everything)

    check_commands(oldest)
    check_they_play_together(oldest, oldest)
    tournament = "tournament --game stortok --bot random --bot heuristic --sets 2"
    assert "heuristic" in oldest.run(oldest.cardtable, *tournament.split())
    oldest.run(oldest.python, "-c", "import cardtable.rl, cardtable.server.traces, numba")


def test_the_sdk_alone_plays_with_the_server_alone(new_environment, tmp_path):
    """Each is built from its sdist, which must therefore hold all that the wheel needs."""
    sdk, server = new_environment("sdk"), new_environment("server")
    for project, environment in ((SDK, sdk), (SERVER, server)):
        run(sys.executable, "-m", "build", "--sdist", "-o", tmp_path / project, CHECKOUT / project)
        environment.install("--no-compile", next((tmp_path / project).glob("*.tar.gz")))

    assert sdk.missing_files(SDK, "cardtable/client") == []
    assert sdk.missing_files("protos", "cardtable/v1") == []
    assert server.missing_files(SERVER) == server.missing_files("protos") == []
    installed = {path.name for path in (sdk.packages / "cardtable").iterdir()}
    assert installed == {"client", "tournament", "v1"}
    assert not (server.packages / "cardtable/client").exists()
    check_they_play_together(sdk, server)
    check_it_enters_a_tournament(sdk, tmp_path / "results")


def check_it_enters_a_tournament(sdk, out):
    host = [*CARDTABLE, "tournament", "--game=stortok", "--seats=2", "--sets=2", f"--out={out}"]
    host += ["--bot=heuristic", "--bot=ada=remote", "--listen=127.0.0.1:0", "--move-time=60"]
    with subprocess.Popen(host, stderr=subprocess.PIPE, text=True) as runner:
        try:
            url = next(line for line in runner.stderr if "bot connect" in line).split()[-2]
            sdk.run(sdk.cardtable, "bot", "connect", url, f"python:{STARTERS}/starter.py:choose")
            assert runner.wait(60) == 0
        finally:
            runner.kill()
    assert [(bot["games"], bot["forfeits"]) for bot in standings(out)["bots"]] == [(2, 0)] * 2
