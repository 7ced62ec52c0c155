"""Grouping of unary calls, on a clock that the test moves."""

import asyncio
from itertools import count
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


@pytest.mark.parametrize(("busy_ticks", "ticks_waited"), [(0, 1), (3, 4), (100, 8)])
async def test_a_group_waits_only_while_the_loop_is_busy(monkeypatch, busy_ticks, ticks_waited):
    readings = count()
    now = SimpleNamespace(ticks=0)

    def monotonic():
        now.ticks = next(readings)
        return now.ticks / 1000

    def thread_time():
        return min(now.ticks, busy_ticks) / 1000

    clocks = SimpleNamespace(monotonic=monotonic, thread_time=thread_time)
    monkeypatch.setattr(convoy, "time", clocks)
    await Convoy().join(others_in_hand=1)
    assert now.ticks == ticks_waited
