"""Grouping of unary calls."""

import asyncio

import pytest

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


async def test_waiting_ends_when_the_company_has_gone():
    group = Convoy()
    await asyncio.gather(*(group.join(others_in_hand=1) for _ in range(2)))
    # The last group had company, so the next caller waits for some, and finds none.
    hopeful = asyncio.create_task(group.join(others_in_hand=0))
    await asyncio.sleep(0)
    assert not hopeful.done()
    await hopeful
    with pytest.raises(StopIteration):
        group.join(others_in_hand=0).send(None)
