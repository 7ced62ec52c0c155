"""What a bot is charged for, and how many cores a run believes that it has."""

import asyncio
import os
import time

import pytest

from cardtable.tournament import machine
from cardtable.tournament.players.base import Misbehaved
from cardtable.tournament.players.time_limit import TimeLimit
from tests.tournament.entrants import asking, script_bot

THINK = """
def think():
    until = time.process_time() + {seconds}
    while time.process_time() < until: pass
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def test_waiting_for_a_core_is_free_but_sleeping_and_working_are_not():
    async with TimeLimit(0.1, meter=lambda: (0, True)):
        await asyncio.sleep(0.3)
    for reading in ((0, False), (1, True)):
        began = time.monotonic()
        with pytest.raises(TimeoutError):
            async with TimeLimit(0.1, meter=lambda reading=reading: reading):
                await asyncio.Event().wait()
        assert time.monotonic() - began >= 0.1


@pytest.mark.parametrize("code", [THINK.format(seconds=60), "def think(): time.sleep(60)"])
async def test_a_bot_that_thinks_or_sleeps_too_long_forfeits(code):
    once = "\nslow, think = think, lambda: globals().update(think=slow)"
    async with asking(script_bot("slow", code + once), move_time=0.2) as ask:
        await ask()
        with pytest.raises(Misbehaved, match="timeout"):
            await ask()


@pytest.mark.slow
@pytest.mark.parametrize("trust", [[], ["all"]])
async def test_a_bot_that_shares_a_core_with_hogs_is_charged_only_for_its_share(trust):
    cores = os.sched_getaffinity(0)
    hog = script_bot("hog", "for _ in '123': os.fork()\nwhile True: pass")
    os.sched_setaffinity(0, [min(cores)])
    try:
        async with asking(script_bot("fair", THINK.format(seconds=0.3)), trust=trust) as ask:
            await ask()
            # Linux may share a core by session, and each copy has a session of its own.
            async with asking(hog) as one, asking(hog) as two, asking(hog) as three:
                hogging = asyncio.gather(one(), two(), three())
                began, charged = time.monotonic(), await ask()
                passed = time.monotonic() - began
                hogging.cancel()
                await asyncio.wait([hogging])
    finally:
        os.sched_setaffinity(0, cores)
    assert 0.2 < charged < 0.6 * passed


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "150000 100000", "memory.max": "4096"}, 2, 4096),
        ("0::/pod/box", {"pod/cpu.max": "50000 100000", "pod/box/cpu.max": "max 100000"}, 1, None),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, None),
        (
            "3:cpu:/docker/x",
            {"cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"},
            3,
            None,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64, None),
    ],
)
def test_a_containers_limits_are_followed(tmp_path, monkeypatch, membership, files, cores, memory):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert (machine.usable_cores(), machine.usable_memory()) == (cores, memory or installed)
