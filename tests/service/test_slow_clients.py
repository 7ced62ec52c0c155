"""Clients that stall, leave, or speak HTTP in unusual ways."""

import http.client
import json
import re
import socket
from contextlib import closing, suppress

import grpc
import pytest

from cardtable.v1.game_service_pb2 import BatchRequest, WatchRequest
from cardtable.v1.game_service_pb2_grpc import GameServiceStub
from tests.support.games import Game, versions
from tests.support.metrics import metric
from tests.support.ports import wait_until

pytestmark = pytest.mark.slow

LONG_GAME = {"spades": {"maxHands": 100}, "seats": [{}, *[{"bot": "random"}] * 3]}


@pytest.fixture
def own_server(start_server):
    return start_server(shutdown_grace_seconds=0.5)


@pytest.fixture
def narrow_stub(own_server, cleanup):
    """Its window is so small that the server soon has to wait for it."""
    options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    channel = grpc.insecure_channel(
        own_server.grpc_address, [("grpc.enable_http_proxy", 0), *options]
    )
    return GameServiceStub(cleanup.enter_context(channel))


def narrow_socket(server, cleanup, request):
    connection = cleanup.enter_context(socket.socket())
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    connection.connect(("127.0.0.1", server.settings["http_port"]))
    connection.sendall(request.encode())
    return connection


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def test_watchers_that_stop_reading_are_waited_for_and_hold_up_nobody(
    own_server, narrow_stub, connect, cleanup
):
    game = Game(connect(own_server), LONG_GAME)
    request = f"GET /v1/games/{game.id}/watch?fromStart=true HTTP/1.1\r\nhost: test\r\n\r\n"
    over_sse = narrow_socket(own_server, cleanup, request)
    over_grpc = narrow_stub.Watch(WatchRequest(game_id=game.id, from_start=True))
    with game.watch(fromStart=True) as prompt:
        wait_until(lambda: metric(own_server, "cardtable_watchers") == 3, "the watchers")
        game.call("ReplaceSeat", game.host, seat=0, bot="random")
        everything = list(range(1, game.view()["version"] + 1))
        assert versions(prompt) == everything
    # Had their updates been queued, their watches would have ended with the game.
    assert metric(own_server, "cardtable_watchers") == 2
    assert [update.version for update in over_grpc if not update.heartbeat] == everything
    over_sse.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    assert list(map(int, re.findall(rb"id: (\d+)-", response_on(over_sse)[1]))) == everything


def test_a_watcher_that_stalls_while_it_is_up_to_date_misses_nothing(own_server, connect, cleanup):
    """Its updates are first written as they are committed, and later read from the log."""
    labels = {f"label{number}": "x" * 60 for number in range(8)}
    game = Game(connect(own_server), LONG_GAME, labels=labels)
    request = f"GET /v1/games/{game.id}/watch HTTP/1.1\r\nhost: test\r\n\r\n"
    stalled = narrow_socket(own_server, cleanup, request)
    wait_until(lambda: metric(own_server, "cardtable_watchers") == 1, "the watcher")
    game.play(150)
    final = game.call("Resign", game.tokens[0])["view"]["version"]
    assert metric(own_server, "cardtable_watchers") == 1
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    heard = re.findall(rb"id: (\d+)-", response_on(stalled)[1])
    assert list(map(int, heard)) == list(range(1, final + 1))


def test_clients_that_stall_or_leave_cause_no_traceback_and_no_late_exit(
    own_server, narrow_stub, connect, cleanup
):
    game = Game(connect(own_server), LONG_GAME)
    game.call("ReplaceSeat", game.host, seat=0, bot="random")
    page = {"list_updates": {"game_id": game.id, "from_start": True, "page_size": 1000}}
    batch = narrow_stub.Batch(iter([BatchRequest(calls=[page] * 10)]))
    watches = [narrow_stub.Watch(WatchRequest(game_id=game.id, from_start=True)) for _ in "12"]
    narrow_socket(
        own_server, cleanup, f"GET /v1/games/{game.id}/watch?fromStart=1 HTTP/1.1\r\n\r\n"
    )
    half_sent = narrow_socket(
        own_server, cleanup, "POST /v1/games HTTP/1.1\r\ncontent-length: 9\r\n\r\n{"
    )
    wait_until(
        lambda: metric(own_server, "cardtable_calls_total", transport="batch") == 10, "reads"
    )
    wait_until(lambda: metric(own_server, "cardtable_watchers") == 3, "the watchers")
    batch.cancel()
    watches[0].cancel()
    wait_until(lambda: metric(own_server, "cardtable_watchers") == 2, "a watcher to leave")
    assert own_server.stop() == 0
    assert "Traceback" not in own_server.log_text()
    with suppress(ConnectionResetError):
        assert half_sent.recv(100) == b""


def test_a_request_that_offers_http2_keeps_its_body(server):
    offer = {
        "connection": "Upgrade, HTTP2-Settings",
        "upgrade": "h2c",
        "http2-settings": "AAEAAEAA",
    }
    body = b'{"spades": {"maxHands": 7}}'
    with closing(http.client.HTTPConnection("127.0.0.1", server.settings["http_port"])) as client:
        for content in (body, iter([body[:5], body[5:]]), body):
            client.request("POST", "/v1/games", content, offer)
            assert json.load(client.getresponse())["view"]["spades"]["rules"]["maxHands"] == 7


def test_odd_heads_get_an_answer_and_never_a_500(server, cleanup):
    def status_of(request):
        return response_on(narrow_socket(server, cleanup, request))[0]

    length = "0" * 5000 + "13"
    assert (
        status_of(f'POST /v1/games HTTP/1.1\r\ncontent-length: {length}\r\n\r\n{{"spades":{{}}}}')
        == 200
    )
    assert status_of("CONNECT 127.0.0.1:1 HTTP/1.1\r\n\r\n") == 400
    assert status_of("nonsense\r\n\r\n") == 400
    with pytest.raises(ConnectionError):
        status_of(f"GET /healthz HTTP/1.1\r\nx-long: {'x' * 20_000_000}\r\n\r\n")


def test_a_head_is_sent_with_its_body_but_never_waits_for_one_that_is_not_coming(server, cleanup):
    def first_bytes(request):
        connection = narrow_socket(server, cleanup, request)
        connection.settimeout(30)
        return connection, connection.recv(500)

    # Many times, since two writes may by chance arrive together.
    for _ in range(30):
        assert first_bytes("GET /healthz HTTP/1.1\r\n\r\n")[1].endswith(b"\r\n\r\nok\n")
    assert first_bytes("HEAD /healthz HTTP/1.1\r\n\r\n")[1].startswith(b"HTTP/1.1 200")
    asking = "POST /v1/games HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 13\r\n\r\n"
    connection, answer = first_bytes(asking)
    assert answer.startswith(b"HTTP/1.1 100")
    connection.sendall(b'{"spades":{}}')
    assert response_on(connection)[0] == 200
