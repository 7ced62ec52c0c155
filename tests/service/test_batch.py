"""What only the Batch stream has. Other tests run each call through it too."""

import queue

import grpc
import pytest
from google.protobuf.json_format import ParseDict

from cardtable.v1.game_service_pb2 import BatchRequest
from tests.support.games import Game
from tests.support.wire import from_rpc_error, from_status


def message(calls):
    return ParseDict({"calls": calls}, BatchRequest())


def results_of(replies):
    return [result for reply in replies for result in reply.results]


def bids(game, seats=range(4)):
    return [
        {
            "id": f"{game.id}/{seat}",
            "token": game.tokens[seat],
            "bid": {"gameId": game.id, "tricks": 1},
        }
        for seat in seats
    ]


def test_each_games_calls_run_in_order_and_fail_alone(rpc):
    games = [Game(rpc) for _ in range(20)]
    interleaved = [call for turn in zip(*map(bids, games), strict=True) for call in turn]
    bad = [{"id": "empty"}, {"id": "x" * 129, "listRules": {}}, {"resign": {"gameId": games[0].id}}]
    results = results_of(
        rpc.stub.Batch(iter([message(interleaved[:30]), message(interleaved[30:] + bad)]))
    )
    failures = [from_status(result.status).reason for result in results if result.status.code]
    assert sorted(failures) == ["INVALID_REQUEST", "INVALID_REQUEST", "INVALID_TOKEN"]
    for game in games:
        own = [
            r.bid.view.version for r in results if r.id.startswith(game.id) and not r.status.code
        ]
        assert own == [2, 3, 4, 5]


def test_waiting_polls_do_not_hold_up_the_move_that_they_wait_for(rpc):
    game = Game(rpc)
    poll = {"listUpdates": {"gameId": game.id, "after": game.view()["etag"], "wait": "60s"}}
    messages = [message([poll] * 1024), message([poll] * 100), message(bids(game, [0]))]
    results = results_of(rpc.stub.Batch(iter(messages)))
    assert [len(r.list_updates.updates) for r in results if not r.id] == [1] * 1124


@pytest.mark.slow
def test_replies_are_split_to_fit_a_default_client(rpc):
    game = Game(rpc, {"spades": {"maxHands": 10}}, seats=[{"bot": "random"}] * 4)
    read = {"listUpdates": {"gameId": game.id, "fromStart": True, "pageSize": 500}}
    replies = list(rpc.stub.Batch(iter([message([read] * 160)])))
    assert sum(reply.ByteSize() for reply in replies) > 4 * 2**20
    assert [len(result.list_updates.updates) for result in results_of(replies)] == [500] * 160


def test_a_message_of_too_many_calls_is_refused_after_the_earlier_ones_are_answered(rpc):
    game = Game(rpc)
    stream = rpc.stub.Batch(iter([message(bids(game, [0])), message(bids(game, [1]) * 1025)]))
    assert next(stream).results[0].bid.view.version == 2
    with pytest.raises(grpc.RpcError) as caught:
        next(stream)
    assert "limit is 1,024" in from_rpc_error(caught.value).message
    assert game.view()["version"] == 2


def test_results_return_while_the_stream_stays_open(rpc):
    game, outbox = Game(rpc), queue.Queue()
    stream = rpc.stub.Batch(iter(outbox.get, None))
    for seat in range(4):
        outbox.put(message(bids(game, [seat])))
        assert next(stream).results[0].bid.view.version == seat + 2
    outbox.put(None)
    assert list(stream) == []
