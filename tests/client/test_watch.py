import asyncio
from contextlib import closing
from itertools import islice

import pytest

from cardtable import client as sdk
from cardtable.v1.game_service_pb2 import WatchRequest
from tests.client.support import ONE_HAND, connected, step
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import PATIENCE, Grpc


async def test_a_watch_cut_again_and_again_gives_each_version_once(kind, relay, direct):
    game, versions = direct.new_game("spades", ONE_HAND), []
    async with connected(kind, relay.address) as calls:
        async for update in calls.watch(game.game_id, game.tokens[0]):
            versions.append(update.version)
            if update.version % 8 == 1:
                relay.cut()
                for _ in range(8 * (update.version < 57)):
                    step(direct, game)
    assert versions == list(range(1, 58))
    assert update.view.HasField("result") and relay.connections >= 8


async def test_cursors(calls, direct):
    game = direct.new_game("spades")
    second = step(direct, game)
    final = direct.resign(game.game_id, game.tokens[0]).view
    for cursor, expected in [
        ({}, [3]),
        ({"from_start": True}, [1, 2, 3]),
        ({"after": second.etag}, [3]),
        ({"after": final.etag}, []),
    ]:
        assert [each.version async for each in calls.watch(game.game_id, **cursor)] == expected


async def test_it_ends_with_the_game_or_the_seat(calls, direct):
    game = direct.new_game("spades")
    seated, public = calls.watch(game.game_id, game.tokens[0]), calls.watch(game.game_id)
    assert (len((await anext(seated)).view.hand), (await anext(public)).view.hand) == (13, [])
    direct.replace_seat(game.game_id, game.host_token, 0, new_token=True)
    with pytest.raises(sdk.Unauthenticated):
        await anext(seated)
    direct.delete_game(game.game_id, game.host_token)
    with pytest.raises(sdk.NotFound):
        [each async for each in public]


async def test_it_gives_up_in_the_end(kind, relay, direct):
    game = direct.new_game("spades")
    async with connected(kind, relay.address, retry_seconds=0.2) as calls:
        updates = calls.watch(game.game_id)
        await anext(updates)
        relay.close()
        with pytest.raises(sdk.Unavailable):
            await anext(updates)


def wait_for_heartbeats(server, game):
    """On a new stream, by when the older ones have had some too."""
    with closing(Grpc(server)) as raw:
        stream = raw.stub.Watch(WatchRequest(game_id=game.game_id), timeout=PATIENCE)
        assert [update.heartbeat for update in islice(stream, 4)] == [False, True, True, True]


@pytest.mark.slow
async def test_it_hides_heartbeats_and_outlives_a_restart_that_lost_writes(kind):
    with (
        RedisProcess("appendonly no") as store,
        ServerProcess(
            redis_url=store.url, redis_allow_data_loss=True, heartbeat_seconds=0.02
        ) as server,
        sdk.Client(server.grpc_address) as direct,
    ):
        game = direct.new_game("spades")
        store.client().save()
        async with connected(kind, server.grpc_address, retry_seconds=120) as calls:
            updates = calls.watch(game.game_id)
            assert (await anext(updates)).version == 1
            following = asyncio.ensure_future(anext(updates))
            await asyncio.to_thread(wait_for_heartbeats, server, game)
            step(direct, game)
            assert (await following).version == 2
            for action in (server.kill, store.kill, store.start, server.start):
                action()
            again = await anext(updates)
            assert (again.view.version, again.events) == (1, [])
            direct.resign(game.game_id, game.tokens[0])
            assert [each.version async for each in updates] == [2]
