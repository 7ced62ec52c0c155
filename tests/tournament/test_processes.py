"""The runner as a process: stopped, killed, suspended, or bereft of a worker."""

import asyncio
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from cardtable.tournament.players.time_limit import TimeLimit
from tests.support.ports import wait_until
from tests.tournament.support import CARDTABLE, has_ended, scripted, standings

pytestmark = pytest.mark.slow


@contextmanager
def running(folder, mischief, *flags):
    """A run in a process group of its own, from when its bot has begun the mischief."""
    command = [*CARDTABLE, "tournament", "--game=stortok", "--seats=2", "--sets=1", "--seed=1"]
    command += ["--bot=heuristic", f"--bot={scripted(mischief, folder)}", "--move-time=60"]
    command += ["--trust=all", *flags]
    with (
        (folder / "said").open("w") as said,
        subprocess.Popen(command, cwd=folder, stdout=said, stderr=said, process_group=0) as runner,
    ):
        try:
            wait_until((folder / "done").exists, "the mischief", timeout=120)
            yield runner
        finally:
            runner.kill()


def lingering(runner):
    """All of the run's processes, once the bot has started a child."""

    def family():
        found = psutil.Process(runner.pid).children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            return found if "sleep" in [each.name() for each in found] else None

    wait_until(family, "the bot's child")
    return family()


def wait_for_the_end_of(processes):
    wait_until(lambda: all(has_ended(each.pid) for each in processes), "every process to end")


@pytest.mark.parametrize(
    ("send", "stop", "on_server"),
    [
        (os.kill, signal.SIGKILL, False),
        (os.kill, signal.SIGKILL, True),
        (os.killpg, signal.SIGKILL, False),
        (os.killpg, signal.SIGINT, False),
    ],
    ids=["kill -9", "kill -9 with a server", "kill -9 with its workers", "Ctrl-C"],
)
def test_no_bot_outlives_the_runner(server, tmp_path, send, stop, on_server):
    flags = [f"--server={server.grpc_address}"] if on_server else []
    with running(tmp_path, "linger", *flags) as runner:
        family = lingering(runner)
        send(runner.pid, stop)
        assert runner.wait(60) == (130 if stop == signal.SIGINT else -stop)
    wait_for_the_end_of(family)
    assert "Traceback" not in (tmp_path / "said").read_text()


def test_the_death_of_a_worker_ends_the_run_and_its_bots(tmp_path):
    with running(tmp_path, "linger") as runner:
        family = lingering(runner)
        [worker] = psutil.Process(runner.pid).children()
        worker.kill()
        assert runner.wait(30) == 1
    wait_for_the_end_of(family)
    said = (tmp_path / "said").read_text()
    assert f"process {worker.pid}, died. It was ended by signal 9" in said
    assert "Run the same command" in said


def test_a_suspension_longer_than_the_move_time_costs_nothing(tmp_path):
    with running(tmp_path, "wait-for-go", "--move-time=3") as runner:
        os.killpg(runner.pid, signal.SIGSTOP)
        time.sleep(3.2)
        os.killpg(runner.pid, signal.SIGCONT)
        # So that the answer is not simply waiting when the runner wakes.
        time.sleep(0.2)
        (tmp_path / "go").touch()
        assert runner.wait(60) == 0
    assert [bot["forfeits"] for bot in standings(tmp_path / "results")["bots"]] == [0, 0]


async def test_a_time_limit_counts_only_the_time_in_which_its_loop_ran():
    async with TimeLimit(1) as limit:
        time.sleep(1.1)
        await asyncio.sleep(0.01)
    assert limit.elapsed < 0.5
    with pytest.raises(TimeoutError):
        async with TimeLimit(0.05) as limit:
            await asyncio.Event().wait()
    assert limit.elapsed >= 0.05
