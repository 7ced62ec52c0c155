import subprocess

import pytest

from tests.support.metrics import scrape
from tests.support.ports import wait_until
from tests.support.redis_process import find_program
from tests.support.server_process import ServerProcess
from tests.tournament.support import CARDTABLE, STARTERS, play, sets_written, standings

SETS = 12


def commits(replica):
    metrics = scrape(replica)
    [line] = [line for line in metrics.splitlines() if line.startswith("cardtable_commits_total")]
    return float(line.split()[1])


@pytest.mark.toolchain
def test_a_javascript_bot_finishes_while_the_replica_in_use_is_killed(shared_redis, tmp_path):
    out, bot = tmp_path / "out", f"js=cmd:{find_program('node')} {STARTERS}/starter.mjs"
    with (
        ServerProcess(redis_url=shared_redis.url) as doomed,
        ServerProcess(redis_url=shared_redis.url) as survivor,
    ):
        flags = ["--game=spades", "--preset=partnership", "--rule=max_hands=2", f"--sets={SETS}"]
        flags += ["--bot=heuristic", f"--bot={bot}", "--seed=1", "--move-time=60", "--jobs=1"]
        flags += [f"--server={doomed.grpc_address},{survivor.grpc_address}", f"--out={out}"]
        with subprocess.Popen([*CARDTABLE, "tournament", *flags]) as runner:
            try:
                wait_until(lambda: commits(doomed) > 100, "moves on the first replica")
                doomed.kill()
                assert sets_written(out) < SETS
                assert runner.wait(200) == 0
            finally:
                runner.kill()
        assert commits(survivor) > 0

        table = {"game": "spades", "preset": "partnership", "seats": 4, "rules": {"max_hands": 2}}
        calm = play(
            survivor, tmp_path / "calm", **table, bots=["heuristic", bot], sets=SETS, seed="1"
        )
    assert standings(out) == calm
    assert [each["forfeits"] for each in calm["bots"]] == [0, 0]
