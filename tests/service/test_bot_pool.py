"""The processes in which slow bots think. Where it can, a cheap bot stands in."""

import asyncio
import multiprocessing
import os
import signal

import psutil
import pytest

from cardtable.bots.registry import house_bot
from cardtable.engine.match import Match
from cardtable.tables.turns import bot_worker
from cardtable.tables.turns.bot_pool import BotPool
from cardtable.tables.turns.bot_worker import BotFailed, BotWorker, MoveRequest
from cardtable.v1.spades_pb2 import SpadesRules
from cardtable.v1.view_pb2 import View
from tests.support.games import Game
from tests.support.ports import wait_until

pytestmark = pytest.mark.slow


def first_view(game_id="game"):
    match = Match("spades", SpadesRules(), seed="thinking")
    view = match.view(match.turn)
    view.game_id = game_id
    return view


def move_request(seed):
    return MoveRequest("spades", "random", first_view().SerializeToString(), seed)


def expected(seed):
    return house_bot("spades", "random").choose(first_view(), seed)


@pytest.fixture
def new_processes():
    earlier = set(multiprocessing.active_children())
    return lambda: set(multiprocessing.active_children()) - earlier


@pytest.fixture
async def worker():
    worker = BotWorker()
    yield worker
    worker.stop()


async def test_each_table_gets_its_own_answer_from_no_more_processes_than_are_needed(new_processes):
    pool = BotPool(workers=2)

    def choose(seed):
        return pool.choose("spades", "random", first_view(f"game {seed}"), seed)

    try:
        assert [await choose(seed) for seed in range(3)] == list(map(expected, range(3)))
        assert len(new_processes()) == 1
        crowd = [asyncio.create_task(choose(seed)) for seed in range(32)]
        await asyncio.sleep(0)
        assert (pool.has_room(for_people=False), pool.has_room(for_people=True)) == (False, True)
        assert await asyncio.gather(*crowd) == list(map(expected, range(32)))
        assert len(new_processes()) == 2
        assert pool.has_room(for_people=False)
    finally:
        pool.close()


async def test_a_bots_error_is_reported_by_its_type_alone(worker, new_processes):
    with pytest.raises(BotFailed, match=r"^Refusal$"):
        await worker.answer(move_request(1)._replace(view=View(hand=["AS"]).SerializeToString()))
    survivor = new_processes()
    assert await worker.answer(move_request(1)) == expected(1)
    assert new_processes() == survivor


async def test_a_process_that_died_while_idle_costs_no_turn(worker, new_processes):
    await worker.answer(move_request(1))
    (process,) = new_processes()
    process.kill()
    process.join()
    assert await worker.answer(move_request(2)) == expected(2)


async def test_a_process_that_dies_in_thought_fails_one_turn(worker, new_processes):
    await worker.answer(move_request(1))
    (process,) = new_processes()
    os.kill(process.pid, signal.SIGSTOP)
    doomed = asyncio.create_task(worker.answer(move_request(2)))
    await asyncio.sleep(0)
    process.kill()
    with pytest.raises(BotFailed):
        await doomed
    assert await worker.answer(move_request(2)) == expected(2)


@pytest.mark.parametrize("limit", ["_SILENCE_SECONDS", "_THOUGHT_SECONDS"])
async def test_a_process_that_stalls_is_replaced(worker, new_processes, monkeypatch, limit):
    await worker.answer(move_request(1))
    (process,) = new_processes()
    os.kill(process.pid, signal.SIGSTOP)
    with monkeypatch.context() as patch, pytest.raises(BotFailed, match="stalled"):
        patch.setattr(bot_worker, limit, 0.1)
        await worker.answer(move_request(2))
    assert await worker.answer(move_request(2)) == expected(2)
    process.join(60)
    assert process.exitcode == -signal.SIGKILL


async def test_turns_behind_a_stall_do_not_each_wait_for_their_own(new_processes, monkeypatch):
    pool = BotPool(workers=1)

    def choose(seed):
        return pool.choose("spades", "random", first_view(f"game {seed}"), seed)

    try:
        await choose(0)
        (process,) = new_processes()
        os.kill(process.pid, signal.SIGSTOP)
        with monkeypatch.context() as patch:
            patch.setattr(bot_worker, "_SILENCE_SECONDS", 0.1)
            failures = await asyncio.gather(*map(choose, range(5)), return_exceptions=True)
        assert ["queued behind" in str(failure) for failure in failures] == [False] + [True] * 4
        assert await choose(1) == expected(1)
    finally:
        pool.close()


async def test_signals_to_the_servers_whole_group_end_no_thought(worker, new_processes):
    await worker.answer(move_request(1))
    (process,) = new_processes()
    for number in (signal.SIGINT, signal.SIGTERM):
        os.kill(process.pid, number)
    assert await worker.answer(move_request(2)) == expected(2)
    assert new_processes() == {process}


async def test_an_abandoned_answer_never_reaches_the_next_caller(worker):
    assert expected(1) != expected(2)
    await worker.answer(move_request(1))
    abandoned = asyncio.create_task(worker.answer(move_request(1)))
    await asyncio.sleep(0)
    assert abandoned.cancel()
    await asyncio.wait([abandoned])
    assert await worker.answer(move_request(2)) == expected(2)


def test_a_server_stops_cleanly_while_a_bot_thinks(start_server, connect):
    server = start_server()
    Game(connect(server), seats=[{"bot": "search"}] * 4)
    wait_until(psutil.Process(server.process.pid).children, "the bot to start thinking")
    assert server.stop() == 0
    assert "Traceback" not in server.log_text()
    assert {line["level"] for line in server.logs()} <= {"info", "warning"}
