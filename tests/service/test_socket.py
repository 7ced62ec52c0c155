"""`Batch` as a WebSocket, and the watches that it carries."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cardtable.v1.game_service_pb2 import BatchRequest, BatchResponse
from tests.support.games import ONE_HAND, Game, new_id, versions
from tests.support.websocket import Socket, open_socket, refused_by
from tests.support.wire import PATIENCE, refusal


def close_frame(connection):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            connection.recv(PATIENCE)
    return closed.value.rcvd


def test_one_socket_follows_many_games_each_to_its_end(socket, other):
    games = [Game(socket) for _ in range(5)]
    streams = [game.watch(game.tokens[0]) for game in games]
    for game in games:
        game.play(3, [socket, other])
        game.call("Resign", game.tokens[1])
    for game, stream in zip(games, streams, strict=True):
        updates = list(stream)
        assert versions(updates) == [1, 2, 3, 4, 5]
        assert updates[-1]["view"]["gameId"] == game.id


def test_a_watch_starts_before_the_move_that_follows_it(socket):
    game = Game(socket)
    watch = socket.send(watch={"gameId": game.id})
    socket.send(token=game.tokens[0], bid={"gameId": game.id, "tricks": 3})
    assert [socket.result(watch)["update"]["version"] for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("has_begun", [True, False])
def test_unwatch_ends_a_watch_and_frees_its_id(socket, has_begun):
    game = Game(socket)
    socket.send(id="w", watch={"gameId": game.id})
    if has_begun:
        assert "update" in socket.result("w")
    assert socket.call("Unwatch", id="w") == {}
    while "update" in (last := socket.result("w")):
        assert not has_begun
    assert last == {"id": "w", "done": True}
    game.step()
    socket.send(id="w", watch={"gameId": game.id})
    assert socket.result("w")["update"]["events"] == []
    assert socket.call("Unwatch", id="never used") == {}


def test_a_second_watch_under_one_id_is_refused_and_the_first_goes_on(socket):
    game = Game(socket)
    socket.send(id="w", watch={"gameId": game.id})
    assert "update" in socket.result("w")
    socket.send(id="w", watch={"gameId": game.id})
    refused = socket.result("w")
    assert (refused_by(refused["status"]).reason, "done" in refused) == ("INVALID_REQUEST", False)
    game.step()
    assert socket.result("w")["update"]["version"] == 2


def test_a_failed_watch_ends_with_done_and_a_status(socket):
    result = socket.result(socket.send(token="wrong", watch={"gameId": Game(socket).id}))
    assert (result["done"], refused_by(result["status"]).reason) == (True, "INVALID_TOKEN")


@pytest.mark.parametrize(
    ("text", "call_id", "cause"),
    [
        ("hello", "", "not JSON"),
        ("[1]", "", "JSON object"),
        ('{"id": "7"}', "7", "Give a call"),
        ('{"id": "7", "wtach": {}}', "7", "Did you mean watch"),
        ('{"id": "7", "bid": {"tricks": "many"}}', "7", "bid.tricks"),
        ('{"id": 7, "listRules": {}}', "", "id must be text"),
    ],
)
def test_a_message_that_cannot_be_read_gets_a_status_and_the_socket_stays(
    socket, text, call_id, cause
):
    socket.connection.send(text)
    refused = refused_by(socket.result(call_id)["status"])
    assert refused.reason == "INVALID_REQUEST" and cause in refused.message
    assert socket.call("ListRules")["games"]


def test_a_watch_that_cannot_be_read_is_done_unless_its_id_is_in_use(socket):
    game = Game(socket)
    unreadable = {"gameId": game.id, "views": "few"}
    assert socket.result(socket.send(id="w", watch=unreadable))["done"]
    assert "update" in socket.result(socket.send(id="w", watch={"gameId": game.id}))
    assert socket.result(socket.send(id="w", watch=unreadable)).keys() == {"id", "status"}


def test_an_unwatch_that_names_no_watch_is_refused(socket):
    assert "unwatch.id" in refusal(socket.call, "Unwatch").message
    assert "update" in socket.result(socket.send(id="", watch={"gameId": Game(socket).id}))
    assert socket.call("Unwatch") == {}
    assert socket.result("")["done"]


def test_an_item_may_have_every_call_of_its_class_with_all_but_one_blank(socket):
    game = Game(socket)
    blanks = {
        "newGame": {"spades": {"maxHands": 0}, "stortok": {"preset": ""}, "seats": []},
        "bid": {"gameId": "", "tricks": 0, "blind": False},
        "play": {"gameId": "", "card": "", "pickUp": False},
        "watch": {"gameId": "", "after": "", "fromStart": False, "views": 0},
        "unwatch": {"id": ""},
    }

    def send(name, **fields):
        calls = {**blanks, name: {**blanks[name], "gameId": game.id, **fields}}
        return socket.result(socket.send(token=game.tokens[0], apiKey="", **calls))

    assert send("watch")["update"]["version"] == 1
    assert send("bid", tricks=3)["bid"]["view"]["version"] == 2
    assert "bid.tricks and bid.blind" in send("bid")["status"]["message"]


@pytest.mark.parametrize(
    "message", [b'{"id": "j", "listRules": {}}', '\ufeff{"id": "j", "listRules": []}']
)
def test_json_is_taken_in_a_binary_message_or_after_a_byte_order_mark(socket, message):
    socket.connection.send(message)
    assert socket.result("j")["listRules"]["games"]


def test_a_message_may_come_in_fragments(socket):
    socket.connection.send(['{"id": "f", ', '"listRules"', ": {}}"])
    assert socket.result("f")["listRules"]["games"]


def test_a_binary_message_is_answered_in_binary(socket):
    game = Game(socket)
    bid = {"id": "b", "token": game.tokens[0], "bid": {"game_id": game.id, "tricks": 3}}
    request = BatchRequest(calls=[{"id": "w", "watch": {"game_id": game.id}}, bid])
    socket.connection.send(request.SerializeToString())
    results = []
    while len(results) < 3:
        results += BatchResponse.FromString(socket.connection.recv(PATIENCE)).results
    assert [result.update.version for result in results if result.id == "w"] == [1, 2]
    assert [result.bid.view.version for result in results if result.id == "b"] == [2]


def test_a_message_past_the_limit_closes_the_socket_with_the_cause(socket):
    socket.connection.send(json.dumps({"id": "x" * (1 << 20)}))
    closed = close_frame(socket.connection)
    assert closed.code == 1009 and "limit" in closed.reason


def test_a_ping_is_answered(socket):
    assert socket.connection.ping().wait(PATIENCE)


def test_a_plain_request_is_told_what_the_path_is(rest):
    answer = rest.http.get("/v1/socket")
    assert answer.status_code == 400
    assert "WebSocket" in answer.json()["error"]["message"]


def test_origins_are_checked_as_for_cors(server):
    for origin in ("http://localhost:3000", server.http_url):
        open_socket(server, origin=origin).close()
    with pytest.raises(InvalidStatus) as refused:
        open_socket(server, origin="https://cards.example.com")
    assert refused.value.response.status_code == 403
    assert b"--cors-origins" in refused.value.response.body


def test_keys_heartbeats_and_draining(start_server, cleanup):
    key = new_id()
    server = start_server(api_keys=key, heartbeat_seconds=0.1, cors_origins="https://a.example")
    socket = Socket(server, origin="https://a.example")
    with_header = Socket(server, additional_headers={"x-api-key": key})
    cleanup.callback(socket.close)
    cleanup.callback(with_header.close)
    assert refusal(socket.call, "NewGame", **ONE_HAND).reason == "INVALID_API_KEY"
    assert with_header.call("NewGame", **ONE_HAND)["gameId"]
    game = Game(socket, key=key)

    watch = socket.send(watch={"gameId": game.id})
    first, beat = (socket.result(watch)["update"] for _ in range(2))
    assert (beat["heartbeat"], beat["version"], beat["etag"]) == (True, 0, first["etag"])

    server.process.terminate()
    while "update" in (last := socket.result(watch)):
        pass
    assert (last["done"], refused_by(last["status"]).reason) == (True, "SHUTTING_DOWN")
    assert close_frame(socket.connection).code == close_frame(with_header.connection).code == 1012
    assert server.process.wait(PATIENCE) == 0
    calls = {(n["method"], n["transport"]) for n in server.logs() if n["event"] == "call"}
    assert {("NewGame", "socket"), ("Watch", "socket")} <= calls
    assert key not in server.log_text() and "Traceback" not in server.log_text()


def test_a_client_that_stops_reading_holds_up_nobody_and_misses_nothing(connect, server, rest):
    bots = {"seats": [{}] + [{"bot": "random"}] * 3}
    game = Game(rest, {"spades": {"maxHands": 3}}, **bots)
    stalled = connect(server, lambda server: Socket(server, max_queue=1))
    watches = [stalled.send(watch={"gameId": game.id, "fromStart": True}) for _ in range(100)]
    last = game.play()["version"]
    for watch in watches:
        seen = []
        while "update" in (result := stalled.result(watch)):
            seen += [result["update"]] if result["update"]["version"] else []
        assert (versions(seen), result) == (list(range(1, last + 1)), {"id": watch, "done": True})
