"""What bounds a heavy caller. `make bench-fairness` measures how the others fare beside one."""

import asyncio
import time
from collections import Counter

import grpc
import pytest

from cardtable.client import AsyncClient
from cardtable.server.replica import _limits
from cardtable.server.settings import Settings
from cardtable.store.sqlite.store import SqliteStore
from cardtable.tables.model.caller import Caller
from cardtable.tables.service import Tables
from cardtable.tables.turns.bot_worker import BotWorker
from cardtable.v1.game_service_pb2 import (
    BatchRequest,
    ListUpdatesRequest,
    NewGameRequest,
    NewGameResponse,
)
from cardtable.v1.game_service_pb2_grpc import GameServiceStub
from tests.support.games import BOT, Game, new_id
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.wire import Grpc, Refused, from_status, refusal

LONGEST = {"spades": {"max_hands": 1000, "target_score": 100_000}, "seats": [BOT] * 4}


def outcomes(stream):
    results = [result for reply in stream for result in reply.results]
    return Counter(from_status(r.status).reason if r.status.code else "OK" for r in results)


@pytest.mark.slow
def test_long_tables_of_bots_wait_unstored_and_leave_room_for_others(
    start_server, connect, shared_redis, redis
):
    prefix = new_id()
    server = start_server(redis_url=shared_redis.url, redis_prefix=prefix, max_calls_in_flight=50)
    flood = BatchRequest(calls=[{"new_game": LONGEST}] * 200)
    stream = connect(server, Grpc).stub.Batch(iter([flood]))
    wait_until(lambda: metric(server, "cardtable_bulk_jobs_waiting") > 100, "the queue to fill")
    assert metric(server, "cardtable_bulk_jobs_running") <= 8
    api = connect(server)
    game = Game(api, seats=[BOT] * 4)
    assert game.call("GetRecord", game.host)["record"]["result"] == game.created["view"]["result"]
    assert Game(api).play(4)["version"] == 5
    stream.cancel()
    wait_until(lambda: not metric(server, "cardtable_bulk_jobs_waiting"), "the queue to empty")
    assert len(redis.keys(f"{prefix}:*:game:*")) < 50


def test_a_batch_of_records_is_answered_whole(rpc):
    game = Game(rpc, {"spades": {"maxHands": 7}}, seats=[BOT] * 4)
    call = {"token": game.host, "get_record": {"game_id": game.id}}
    assert outcomes(rpc.stub.Batch(iter([BatchRequest(calls=[call] * 100)]))) == {"OK": 100}


@pytest.mark.slow
def test_replies_count_against_a_peer_only_until_they_are_taken_or_given_up(server, connect):
    api = connect(server, Grpc)
    game = Game(api, {"spades": {"maxHands": 20, "targetScore": 100_000}}, seats=[BOT] * 4)
    page = ListUpdatesRequest(game_id=game.id, from_start=True, page_size=1000)
    taken = 0
    while taken < 5 << 20:
        taken += api.stub.ListUpdates(page).ByteSize()

    def answered():
        return metric(server, "cardtable_calls_total", transport="batch", code="OK")

    before = answered()
    options = [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(server.grpc_address, options) as channel:
        stub = GameServiceStub(channel)
        unread = stub.Batch(iter([BatchRequest(calls=[{"list_updates": page}] * 200)]))
        wait_until(lambda: answered() > before + 50, "replies to pile up")
        wait_until(lambda: not metric(server, "cardtable_bulk_jobs_running"), "the jobs to stop")
        assert len(api.stub.ListUpdates(page).updates) == 1000
        assert answered() < before + 200
        unread.cancel()
        assert len(stub.ListUpdates(page).updates) == 1000


async def test_the_sdk_gets_every_table_of_bots_played_within_its_call(server):
    async with AsyncClient(server.grpc_address) as client, client.batch() as batch:
        asked = [batch.new_game("spades", {"max_hands": 1}, seats=[BOT] * 4) for _ in range(40)]
        assert all(game.view.HasField("result") for game in await asyncio.gather(*asked))


@pytest.mark.slow
def test_tables_of_bots_alone_have_an_allowance_of_moves(start_server, connect):
    api, request_id = connect(start_server(max_bot_moves_per_hour=5)), new_id()
    played = Game(api, seats=[BOT] * 4, requestId=request_id)
    assert "result" in played.created["view"]
    for more in ({}, {"botDelay": "1s"}):
        refused = refusal(Game, api, seats=[BOT] * 4, **more)
        assert (refused.reason, refused.metadata) == ("RATE_LIMITED", {"max": "5"})
    assert Game(api, seats=[BOT] * 4, requestId=request_id).id == played.id
    assert "result" in Game(api, seats=[{}, BOT, BOT, BOT]).play()

    left = Game(api, seats=[{}, BOT, BOT, BOT])
    assert "result" not in left.call("ReplaceSeat", left.host, seat=0, bot="random")["view"]


@pytest.fixture(scope="module")
def strict_server():
    with ServerProcess(max_seat_changes=1) as server:
        yield server


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("ReplaceSeat", lambda _: {"seat": 1, "newToken": True}),
        ("ReplaceSeat", lambda _: {"newInvite": True}),
        ("PauseGame", lambda on: {"paused": on}),
        ("SetAway", lambda on: {"seat": 1, "away": on}),
    ],
)
def test_a_restless_host_is_slowed_but_never_shut_out(strict_server, connect, name, fields):
    game = Game(connect(strict_server))

    def attempt():
        try:
            return game.call(name, game.host, **fields(game.view()["version"] % 2 == 1))
        except Refused as refused:
            assert refused.reason == "RATE_LIMITED"
            return None

    wait_until(lambda: attempt() is None, "a refusal")
    assert game.view()["version"] > 10
    wait_until(attempt, "the host's next change")
    assert "result" in game.call("EndGame", game.host)["view"]


@pytest.mark.slow
def test_a_member_of_a_due_set_that_is_no_game_stops_no_clock(
    start_server, connect, shared_redis, redis
):
    prefix = new_id()
    sets = [f"{prefix}:{{{shard:02x}}}:due" for shard in range(64)]
    for shard, name in enumerate(sets):
        stem = name.removesuffix("due")
        strays = ["", "junk", b"\xff:\xfe", f"{stem}game:zz", f"{stem}game:{shard:02x}-"]
        strays.append(f"{stem}game:{(shard + 1) % 64:02x}{'0' * 32}")
        redis.zadd(name, dict.fromkeys(strays, 1))
    redis.set(f"{prefix}:{{00}}:live", "of the wrong type")
    server = start_server(redis_url=shared_redis.url, redis_prefix=prefix)
    wait_until(lambda: not redis.exists(*sets[1:]), "the strays to be removed")
    wait_until(lambda: metric(server, "cardtable_task_failures_total"), "the damage to show")
    redis.delete(f"{prefix}:{{00}}:live")
    game = Game(connect(server), clock={"turn": "0.1s"})
    wait_until(lambda: game.view()["turn"] != 0, "the clock's move")
    assert "not games" in server.log_text()


async def test_tables_that_wait_for_a_stalled_bot_are_seldom_looked_at_and_stop_no_clock(
    monkeypatch,
):
    thoughts, loads = asyncio.Event(), Counter()

    async def stall(*_):
        await thoughts.wait()

    store = SqliteStore()
    load = store.games.load
    store.games.load = lambda game_id: loads.update([game_id]) or load(game_id)

    async def create(**request):
        response = NewGameResponse()
        await tables.handlers["NewGame"](NewGameRequest(spades={}, **request), Caller(), response)
        return response.game_id

    monkeypatch.setattr(BotWorker, "answer", stall)
    monkeypatch.setattr("cardtable.tables.turns.scheduler._LEASE_MS", 50)
    tables = Tables(store, _limits(Settings()), lambda _: None)
    await tables.open()
    try:
        waiting = [await create(seats=[{"bot": "search"}] * 4) for _ in range(600)]
        async with asyncio.timeout(60):
            while not all(loads[game_id] for game_id in waiting):
                await asyncio.sleep(0.02)
            started, before = time.monotonic(), loads.total()
            timed = await create(clock={"turn": {"nanos": 10**8}})
            while (await tables.repository.read(timed, 1, 1)).table.move_count < 8:
                await asyncio.sleep(0.02)
        # The backlog's 50, the 16 in the queue at each lease's end, and the clock's 10.
        assert loads.total() - before < (time.monotonic() - started + 0.2) * (50 + 16 * 20 + 10)
    finally:
        await tables.close()
