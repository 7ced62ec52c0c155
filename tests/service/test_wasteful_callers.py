"""What a real server does with callers who take more than they need. `make stress` has more."""

import re
import socket
import sys
from functools import partial

import grpc
import pytest

from benchmarks.fairness import raw
from benchmarks.fairness.http2 import GrpcCaller, header_block
from benchmarks.fairness.ordinary import MEMORY_CAP_MB
from benchmarks.fairness.stress import run_cases
from cardtable.v1.game_service_pb2 import BatchRequest, NewGameRequest, WatchRequest
from tests.support.connect import Connect
from tests.support.games import BOT, SPADES_DECK, Game
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.server_process import ServerProcess
from tests.support.wire import Batched, Grpc, Rest, from_rpc_error, from_status, refusal

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture(scope="module")
def small():
    with ServerProcess(max_watchers=4, max_memory_mb=256, api_keys="key") as server:
        yield server
        assert "Traceback" not in server.log_text()


@pytest.fixture(autouse=True)
def everything_is_given_back(small):
    yield
    wait_until(lambda: not metric(small, "cardtable_held_bytes", use="watchers"), "the places")
    wait_until(lambda: metric(small, "cardtable_held_bytes", use="traffic") < 100_000, "the rest")


def sending(server, data):
    link = socket.create_connection(("127.0.0.1", server.settings["http_port"]), timeout=60)
    link.sendall(data.encode())
    return link


def test_the_key_and_the_size_are_checked_before_the_body_is_read(small, connect):
    def status_of(path, length):
        head = f"POST {path} HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: {length}"
        with sending(small, f"{head}\r\n\r\n") as link:
            return link.recv(12)[-3:]

    assert (
        status_of("/v1/games", 99) == status_of("/cardtable.v1.GameService/NewGame", 99) == b"401"
    )
    assert status_of("/v1/games/any/bid", 16385) == b"413"
    for transport in (Rest, Grpc, Batched, Connect):
        api = connect(small, transport)
        assert refusal(api.call, "NewGame", seed="x" * 999).reason == "INVALID_API_KEY"
        refused = refusal(api.call, "Play", gameId="any", card="x" * 16385)
        assert (refused.reason, refused.metadata) == ("REQUEST_TOO_LARGE", {"max": "16384"})


def test_the_largest_game_fits_and_a_long_list_of_nothing_does_not(api, rpc):
    assert Game(api, decks=[{"cards": SPADES_DECK}] * 1000).view()["creatorChoseCards"]
    with pytest.raises(grpc.RpcError) as caught:
        rpc.stub.NewGame(NewGameRequest(spades={}, seats=[{}] * 5000))
    assert "seats has 5,000 entries" in from_rpc_error(caught.value).message


@pytest.mark.parametrize("transport", [Rest, Grpc, Connect])
def test_a_spectator_gives_way_to_a_player_but_not_to_a_wrong_token(small, connect, transport):
    games = [Game(connect(small, transport), key="key") for _ in range(5)]
    streams = [game.watch() for game in games[:4]]
    for stream in streams:
        stream.next()
    late = games[4]
    assert refusal(lambda: late.watch().next()).reason == "TOO_MANY_WATCHERS"
    assert refusal(lambda: late.watch("seat_wrong").next()).reason == "INVALID_TOKEN"
    assert metric(small, "cardtable_watchers") == 4
    with late.watch(late.tokens[0]) as seated:
        assert seated.next()["view"]["hand"]
        assert refusal(streams[3].next).reason == "TOO_MANY_WATCHERS"
    for stream in streams:
        stream.close()


def test_a_stream_that_has_every_place_gives_some_up(small, connect):
    api = connect(small, Grpc)
    crowded, other = Game(api, key="key"), Game(connect(small), key="key")
    poll = {"game_id": crowded.id, "after": crowded.view()["etag"], "wait": {"seconds": 60}}
    calls = [{"token": crowded.tokens[0], "list_updates": poll}] * 4
    stream = api.stub.Batch(iter([BatchRequest(calls=calls)]))
    wait_until(lambda: metric(small, "cardtable_watchers") == 4, "the polls")
    assert other.call("ListUpdates", wait="1s")["updates"]
    assert from_status(next(stream).results[0].status).reason == "TOO_MANY_WATCHERS"
    stream.cancel()


def test_pipelined_requests_wait_as_bytes_and_are_answered_in_order(small, connect):
    game = Game(connect(small), key="key")
    poll = f"GET /v1/games/{game.id}/updates?after={game.view()['etag']}&wait=60s HTTP/1.1\r\n\r\n"
    pair = "GET /healthz HTTP/1.1\r\n\r\nPOST /none HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}"
    with sending(small, poll + pair * 500 + "GET /readyz HTTP/1.0\r\n\r\n") as link:
        wait_until(lambda: metric(small, "cardtable_watchers") == 1, "the poll")
        assert metric(small, "cardtable_held_bytes", use="traffic") < 200_000
        game.step()
        answers = b"".join(iter(partial(link.recv, 1 << 16), b""))
    assert re.findall(rb"HTTP/1.1 (\d+)", answers) == [b"200", *[b"200", b"404"] * 500, b"200"]


def test_a_watch_with_requests_behind_it_ends_when_its_client_leaves(small, connect):
    game = Game(connect(small), key="key")
    watch = f"GET /v1/games/{game.id}/watch HTTP/1.1\r\n\r\n"
    with sending(small, watch + "GET /healthz HTTP/1.1\r\n\r\n" * 50) as link:
        assert link.recv(12) == b"HTTP/1.1 200"
    # Well before the first heartbeat, whose write would fail.
    wait_until(lambda: not metric(small, "cardtable_watchers"), "the watch to end", 10)
    game.step()


def test_a_read_ends_with_its_sender_and_a_change_does_not(small, connect):
    api = connect(small)
    finished = Game(api, {"spades": {"maxHands": 9}}, seats=[BOT] * 4, key="key")
    live = Game(api, key="key")
    token = f"authorization: Bearer {live.tokens[0]}\r\ncontent-length: 12"
    sending(
        small, f'POST /v1/games/{live.id}/bid HTTP/1.1\r\n{token}\r\n\r\n{{"tricks":3}}'
    ).close()
    wait_until(lambda: live.view()["version"] == 2, "the bid")

    def is_cancelled():
        sending(small, f"GET /v1/games/{finished.id}/record HTTP/1.1\r\n\r\n").close()
        return metric(small, "cardtable_calls_total", method="GetRecord", code="CANCELLED")

    wait_until(is_cancelled, "a read to end early")


@pytest.mark.parametrize(
    "headers", ["a: b\r\n" * 129, f"a: {'b' * 70_000}\r\n"], ids=["many", "long"]
)
def test_a_head_over_its_limits_is_refused(small, headers):
    with sending(small, f"GET /healthz HTTP/1.1\r\n{headers}\r\n") as link:
        assert b"128 lines and 64 KiB" in link.recv(999)


def test_what_waiting_calls_carry_is_charged(small, connect):
    api = connect(small, Grpc)
    request = WatchRequest(game_id=Game(api, key="key").id)
    request.MergeFromString(raw.field(1000, bytes(10_000)))
    stream = api.stub.Watch(request, metadata=[("x-padding", "x" * 7000)])
    next(stream)
    assert metric(small, "cardtable_held_bytes", use="watchers") > 28_000 + 2 * (10_000 + 7000)
    stream.cancel()


@on_linux
@pytest.mark.slow
def test_half_sent_grpc_messages_get_their_connection_closed(small, connect):
    game, shed = (
        Game(connect(small, Grpc), key="key"),
        metric(small, "cardtable_connections_shed_total"),
    )
    headers = header_block("/cardtable.v1.GameService/NewGame", {})
    caller = partial(GrpcCaller, 2000, headers, raw.framed(bytes(1 << 20))[:-1], False, True)

    def is_shed():
        raw.send(raw.Flood(True, 1, caller), small.settings["grpc_port"], seconds=3)
        return metric(small, "cardtable_connections_shed_total") > shed

    wait_until(is_shed, "the connection to be closed")
    assert game.step()["view"]["version"] == 2


@on_linux
@pytest.mark.slow
def test_one_seeded_case_of_each_kind_harms_no_bystander():
    """How long the bystanders wait depends on the machine, so only `make stress` checks that."""
    for outcome in run_cases(range(7), seconds=1, scale=0.1):
        assert (outcome.errors, outcome.peak_mb <= MEMORY_CAP_MB) == ({}, True), outcome
