"""The queue in which bulk jobs share a process."""

import asyncio
import random

import pytest

from cardtable.runtime import budget
from cardtable.runtime.workload import Overloaded, Workload, current_peer


@pytest.fixture
def workload():
    return Workload(bot_moves_per_hour=1)


class Jobs:
    """Each goes on until `finish` is set."""

    def __init__(self, workload):
        self.workload, self.started, self.finish = workload, [], asyncio.Event()

    async def add(self, peer, count=1, request_bytes=0):
        tasks = [asyncio.create_task(self._run(peer, request_bytes)) for _ in range(count)]
        await asyncio.sleep(0)
        return tasks

    async def _run(self, peer, request_bytes):
        current_peer.set(peer)
        try:
            async with self.workload.bulk(request_bytes), self.workload.bulk():
                self.started.append(peer)
                await self.finish.wait()
        except Overloaded:
            return "shed"
        return "done"


@pytest.fixture
def jobs(workload):
    return Jobs(workload)


async def test_a_newcomer_does_not_wait_behind_another_peers_backlog(workload, jobs):
    tasks = await jobs.add("heavy", 100) + await jobs.add("light")
    assert (workload.running, workload.waiting) == (5, 96)
    jobs.finish.set()
    assert set(await asyncio.gather(*tasks)) == {"done"}


async def test_waiting_peers_are_served_in_rotation(jobs, monkeypatch):
    monkeypatch.setattr(budget, "MAX_BULK_JOBS", 1)
    tasks = await jobs.add("a", 5) + await jobs.add("b", 2) + await jobs.add("c", 2)
    jobs.finish.set()
    await asyncio.gather(*tasks)
    assert "".join(jobs.started) == "aabcabcaa"


async def test_a_slice_does_not_wait_behind_another_peers_crowd(workload, monkeypatch):
    monkeypatch.setattr(budget, "BURST_SECONDS", -1)
    order = []

    async def run_slice(peer):
        current_peer.set(peer)
        await workload.turn()
        order.append(peer)

    await asyncio.gather(*map(run_slice, ["heavy"] * 50 + ["light"]))
    assert order.index("light") == 1


async def test_a_full_queue_sheds_the_peer_that_holds_most_of_it(jobs, monkeypatch):
    monkeypatch.setattr(budget, "MAX_BULK_JOBS", 1)
    heavy = await jobs.add("heavy", 100, request_bytes=1 << 20)
    light = await jobs.add("light", 3, request_bytes=1 << 20)
    jobs.finish.set()
    assert await asyncio.gather(*light) == ["done"] * 3
    assert await asyncio.gather(*heavy) == ["done"] * 44 + ["shed"] * 56


async def test_a_job_that_waits_too_long_is_shed(jobs, monkeypatch):
    monkeypatch.setattr(budget, "MAX_BULK_WAIT_SECONDS", 0.01)
    *running, late = await jobs.add("heavy", 5)
    assert await late == "shed"
    jobs.finish.set()
    assert await asyncio.gather(*running) == ["done"] * 4


async def test_a_peer_that_does_not_read_waits_until_it_does(workload, jobs):
    jobs.finish.set()
    workload.set_paused("stalled", True)
    (waiting,), (other,) = await jobs.add("stalled"), await jobs.add("prompt")
    assert (await other, jobs.started) == ("done", ["prompt"])
    workload.set_paused("stalled", False)
    assert await waiting == "done"


@pytest.mark.parametrize("seed", range(5))
async def test_cancelling_at_any_moment_keeps_the_bounds_and_leaks_no_place(workload, jobs, seed):
    chance, tasks = random.Random(seed), []
    for _ in range(300):
        tasks += await jobs.add(chance.choice("abcde"), chance.randrange(4))
        live = [task for task in tasks if not task.done()]
        for task in live[: chance.randrange(2)] + chance.sample(live, min(len(live), 1)):
            task.cancel()
        assert workload.running <= 12
    jobs.finish.set()
    outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    assert set(map(type, outcomes)) <= {str, asyncio.CancelledError}
    assert (workload.running, workload.waiting) == (0, 0)


async def test_a_short_rush_starts_together_and_a_longer_one_takes_turns(workload):
    current_peer.set("proxy")
    free = budget.CALLS_PER_PASS + budget.RUSH_CALLS
    assert not any(workload.is_crowded(1) for _ in range(free))
    assert any(workload.is_crowded(1) for _ in range(free))
    current_peer.set("bystander")
    assert not workload.is_crowded(1)
