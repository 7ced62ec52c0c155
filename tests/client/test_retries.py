import asyncio
import math
import secrets

import pytest

from cardtable import client as sdk
from cardtable.client import _retries
from tests.client.support import ONE_HAND, connected, eventually, play_out
from tests.support.metrics import metric
from tests.support.ports import free_port
from tests.support.server_process import ServerProcess


async def with_reply_lost(relay, call, has_applied):
    relay.lose_replies()
    pending = asyncio.ensure_future(call)
    await eventually(has_applied, "the call to apply")
    assert not pending.done()
    relay.cut()
    return await pending


async def test_a_move_whose_reply_is_lost_applies_once(kind, relay, direct):
    async with connected(kind, relay.address) as calls:
        game = await calls.new_game("spades")
        made = await with_reply_lost(
            relay,
            calls.bid(game.game_id, game.tokens[0], 4, etag=game.view.etag),
            lambda: direct.get_view(game.game_id).version == 2,
        )
    assert (made.view.version, made.events[0].spades.bid.tricks) == (2, 4)
    assert relay.connections > 1


async def test_a_join_whose_reply_is_lost_takes_one_seat(kind, relay, direct):
    async with connected(kind, relay.address) as calls:
        game = await calls.new_game("spades", seats=[{"open": True}] * 3)
        grant = await with_reply_lost(
            relay,
            calls.join_game(game.game_id, game.invite_code),
            lambda: direct.get_view(game.game_id).version == 2,
        )
    view = direct.get_view(game.game_id, grant.token)
    assert (view.seat, view.version) == (0, 2)


async def test_a_silent_server_is_passed_over(kind, relay, server):
    async with connected(kind, [relay.address, server.grpc_address], attempt_seconds=0.5) as calls:
        game = await calls.new_game("spades", ONE_HAND)
        assert relay.connections
        relay.lose_replies()
        assert (await play_out(calls, game)).version == 57


async def test_a_callers_own_request_id_repeats_a_call(calls):
    request_id = secrets.token_urlsafe()
    first, second = [await calls.new_game("spades", request_id=request_id) for _ in range(2)]
    assert (first.game_id, first.tokens) == (second.game_id, second.tokens)


async def test_retries_run_out(kind):
    address = f"127.0.0.1:{free_port()}"
    async with connected(kind, address, retry_seconds=0.2) as calls:
        with pytest.raises(sdk.Unavailable, match=address) as caught:
            await calls.list_rules()
    assert caught.value.reason == ""


async def test_a_long_poll_may_outlast_an_attempt(kind, server, direct):
    game = direct.new_game("spades")
    async with connected(kind, server.grpc_address, attempt_seconds=1, retry_seconds=10) as calls:
        page = await calls.list_updates(game.game_id, after=game.view.etag, wait_seconds=1.3)
    assert (page.updates, page.next_after) == ([], game.view.etag)


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "stop"])
async def test_games_go_on_when_a_replica_goes(shared_redis, server, stop):
    """Tables play one game after another until the replica has gone, so it goes in mid-play."""
    gone = asyncio.Event()
    playing = dict.fromkeys(("blocking", "async", "batch"), 0)

    async def keep_playing(kind, calls):
        playing[kind] += 1
        while not gone.is_set():
            game = await calls.new_game("spades", ONE_HAND)
            assert (await play_out(calls, game)).version == 57
        playing[kind] -= 1

    async def drive(kind):
        async with connected(kind, [doomed.grpc_address, server.grpc_address]) as calls:
            await asyncio.gather(*(keep_playing(kind, calls) for _ in range(3)))

    async def strike():
        try:
            await eventually(lambda: metric(doomed, "cardtable_commits_total") > 30, "moves on it")
            assert set(playing.values()) == {3}
            await asyncio.to_thread(getattr(doomed, stop))
        finally:
            gone.set()

    with ServerProcess(redis_url=shared_redis.url) as doomed:
        await asyncio.gather(strike(), *map(drive, playing))


def test_a_rate_limit_is_waited_out():
    with ServerProcess(max_new_games_per_second=1) as server:
        with (
            sdk.Client(server.grpc_address, retry_seconds=0) as hasty,
            pytest.raises(sdk.ResourceExhausted) as caught,
        ):
            for _ in range(200):
                hasty.new_game("spades")
        assert caught.value.reason == "RATE_LIMITED" and caught.value.retry_after > 0
        with sdk.Client(server.grpc_address) as patient:
            assert patient.new_game("spades").game_id


def test_pauses_grow_to_a_limit_with_jitter():
    retries, error = _retries.Retries(math.inf), sdk.Unavailable("down")
    pauses = [retries.pause_after(error) for _ in range(20)]
    assert pauses[:6] == sorted(pauses[:6]) and pauses[0] <= _retries.FIRST_PAUSE
    assert max(pauses) <= _retries.MAX_PAUSE and len(set(pauses)) == 20
    with pytest.raises(sdk.NotFound):
        retries.pause_after(sdk.NotFound("gone"))
