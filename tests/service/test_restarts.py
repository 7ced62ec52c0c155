"""A server with no Redis keeps its games through whatever happens to it."""

import shutil
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.games import Game, kinds
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest, refusal

pytestmark = pytest.mark.slow

_OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]


def on_a_disk_of_its_own(folder, options):
    """A prefix for a command, which then sees a small empty disk at `folder`."""
    prefix = [
        *_OWN_MOUNTS,
        "sh",
        "-c",
        f'mount -t tmpfs -o {options} disk "$0" && exec "$@"',
        folder,
    ]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system lets no user mount a disk")
    return prefix


def test_by_default_games_outlast_a_kill_and_the_downtime_costs_no_seat_its_turn(tmp_path):
    with ServerProcess(cwd=tmp_path) as server:
        assert server.logs()[0]["games"] == str(tmp_path / "cardtable.db")
        with closing(Rest(server)) as api:
            game = Game(api)
            version = game.play(5)["version"]
            timed = Game(api, clock={"turn": "2s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"})
        server.kill()
        time.sleep(2.1)
        with closing(Rest(server.start())) as api:
            game.api = timed.api = api
            assert game.view()["version"] == version
            wait_until(lambda: timed.view()["version"] > 1, "the clock to act")
            assert kinds(timed.history()[1]["events"]) == ["clockRestarted"]
            assert game.play()["result"]


def test_a_full_disk_refuses_changes_whole_and_play_goes_on_once_there_is_room(tmp_path):
    prefix = on_a_disk_of_its_own(tmp_path, "size=16m")
    with (
        ServerProcess(data_file=tmp_path / "games.db", prefix=prefix) as server,
        closing(Rest(server)) as api,
    ):
        game = Game(api, {"spades": {}})
        filler = Path(f"/proc/{server.process.pid}/root{tmp_path}/filler")
        acknowledged = [1]

        def fill_the_disk_and_move():
            with suppress(OSError), filler.open("ab", buffering=0) as file:
                while file.write(bytes(1 << 16)):
                    pass
            acknowledged.append(game.step()["view"]["version"])

        refused = refusal(lambda: [fill_the_disk_and_move() for _ in range(100)])
        assert (refused.reason, "disk is full" in refused.message) == ("STORE_UNAVAILABLE", True)
        assert game.view()["version"] == len(game.history()) == acknowledged[-1]
        assert metric(server, "cardtable_store_up") == 0
        filler.unlink()
        assert game.play(3)["version"] == acknowledged[-1] + 3


def test_a_read_only_folder_stops_the_start(tmp_path):
    prefix = on_a_disk_of_its_own(tmp_path, "ro")
    with pytest.raises(AssertionError, match=r"--data-file .* is read-only"):
        ServerProcess(data_file=tmp_path / "games.db", prefix=prefix).start()
