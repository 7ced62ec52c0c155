"""A rolling upgrade, during which some calls reach a replica of the release before."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from cardtable.client import FailedPrecondition
from cardtable.v1.game_service_pb2 import BatchResponse, NewGameResponse
from cardtable.v1.game_service_pb2_grpc import (
    GameServiceServicer,
    add_GameServiceServicer_to_server,
)
from tests.client.support import connected, eventually


class OldReplica(GameServiceServicer):
    """Cannot read any game, and does not know every option of a new one."""

    def __init__(self):
        self.refusals = 0

    def NewGame(self, request, context):
        return NewGameResponse(game_id="made-without-an-option", request_understood=False)

    def GetView(self, request, context):
        status = self._too_new()
        context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(grpc.StatusCode.UNAVAILABLE, status.message)

    Watch = GetView

    def Batch(self, requests, context):
        for request in requests:
            results = [{"id": call.id, "status": self._too_new()} for call in request.calls]
            yield BatchResponse(results=results)

    def _too_new(self):
        self.refusals += 1
        status = Status(code=grpc.StatusCode.UNAVAILABLE.value[0], message="Too new.")
        status.details.add().Pack(ErrorInfo(reason="GAME_TOO_NEW"))
        return status


@pytest.fixture
def old_replica(relay):
    """Gets the relay's connections."""
    replica, server = OldReplica(), grpc.server(ThreadPoolExecutor(4))
    add_GameServiceServicer_to_server(replica, server)
    relay.send_to(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}")
    server.start()
    yield replica
    server.stop(None)


@pytest.fixture
def through_upgrade(old_replica, relay, server):
    async def finish(call):
        """The old replica stays up, so the call succeeds only on a new connection."""
        pending = asyncio.ensure_future(call)
        await eventually(lambda: old_replica.refusals, "a refusal")
        relay.send_to(server.grpc_address)
        return await pending

    return finish


async def test_a_call_moves_to_a_replica_that_reads_its_game(kind, relay, direct, through_upgrade):
    game = direct.new_game("spades")
    async with connected(kind, relay.address) as calls:
        assert (await through_upgrade(calls.get_view(game.game_id))).game_id == game.game_id


@pytest.mark.parametrize("kind", ["blocking", "async"])
async def test_a_watch_moves_to_a_replica_that_reads_its_game(kind, relay, direct, through_upgrade):
    game = direct.new_game("spades")
    async with connected(kind, relay.address) as calls:
        assert (await through_upgrade(anext(calls.watch(game.game_id)))).version == 1


async def test_an_option_of_a_new_game_is_never_dropped_in_silence(old_replica, relay):
    async with connected("async", relay.address) as calls:
        with pytest.raises(FailedPrecondition) as caught:
            await calls.new_game("spades", paused=True)
    assert caught.value.reason == "OPTION_IGNORED"
