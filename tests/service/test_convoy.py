"""Grouping of unary calls, on a clock that the test moves."""

import asyncio
from types import SimpleNamespace

import pytest

from cardtable.api import convoy
from cardtable.api.convoy import Convoy


def test_a_lone_caller_does_not_wait():
    with pytest.raises(StopIteration):
        Convoy().join(others_in_hand=0).send(None)


async def test_a_cancelled_first_call_does_not_strand_its_group():
    group = Convoy()
    first, *others = (asyncio.create_task(group.join(others_in_hand=1)) for _ in range(3))
    await asyncio.sleep(0)
    assert first.cancel()
    assert await asyncio.wait_for(asyncio.gather(*others), 10) == [None, None]


async def test_the_wait_grows_only_while_the_process_is_busy(monkeypatch):
    now = SimpleNamespace(wall=0.0, cpu=0.0)
    clocks = SimpleNamespace(monotonic=lambda: now.wall, process_time=lambda: now.cpu)
    monkeypatch.setattr(convoy, "time", clocks)
    group = Convoy()

    async def wait_after_a_second(cpu_share):
        now.wall += 1
        now.cpu += cpu_share
        await group.join(others_in_hand=1)
        return group.wait_ms

    assert [await wait_after_a_second(1.0) for _ in range(9)] == [2, 3, 4, 5, 6, 7, 8, 8, 8]
    assert [await wait_after_a_second(0.5) for _ in range(9)] == [7, 6, 5, 4, 3, 2, 1, 1, 1]
