"""Connect and gRPC-Web on the HTTP port."""

import json
import random
from functools import partial

import pytest

from cardtable.api.methods import UNARY
from tests.support.connect import Connect, GrpcWeb, GrpcWebText, framed, frames, from_connect_error
from tests.support.games import BOT, Game, versions
from tests.support.metrics import metric
from tests.support.ports import wait_until
from tests.support.wire import Refused, refusal

CLIENTS = {
    "connect": Connect,
    "connect json": partial(Connect, codec="json"),
    "grpc-web": GrpcWeb,
    "grpc-web json": partial(GrpcWeb, codec="json"),
    "grpc-web text": GrpcWebText,
}
# Each protocol reads its own header.
SOON = {"connect-timeout-ms": "200", "grpc-timeout": "200m"}


@pytest.fixture(params=CLIENTS)
def web(request, connect, server):
    return connect(server, CLIENTS[request.param])


@pytest.fixture
def raw(connect, server):
    return connect(server, Connect)


def outcome(api, name, **fields):
    try:
        return api.call(name, **fields)
    except Refused as refused:
        return refused.args, refused.metadata


def test_a_game_is_played_and_watched_to_its_end(web, rpc):
    game = Game(web, seats=[{"name": "Åsa ♠"}, BOT, BOT, BOT])
    game.tokens = game.tokens[:1]
    with game.watch(game.tokens[0], fromStart=True) as stream:
        last = game.play()
        updates = list(stream)
    assert versions(updates) == list(range(1, last["version"] + 1))
    history = game.history(game.tokens[0], rpc)
    assert [update["events"] for update in updates] == [update["events"] for update in history]
    assert updates[-1]["view"]["result"] == last["result"]


def test_every_unary_call_answers_as_it_does_over_grpc(web, rpc):
    for method in UNARY:
        assert outcome(web, method.name) == outcome(rpc, method.name)
    game = Game(rpc)
    move = {"token": game.tokens[0], "gameId": game.id, "card": "100% ♠\r\n"}
    assert outcome(web, "Play", **move) == outcome(rpc, "Play", **move)


def test_a_watch_begins_before_any_news_and_ends_with_its_error(web):
    game = Game(web)
    assert refusal(game.watch("wrong").next).reason == "INVALID_TOKEN"
    with game.watch(after=game.view()["etag"]) as stream:
        game.call("DeleteGame", game.host)
        assert refusal(stream.next).reason == "GAME_NOT_FOUND"


def test_a_deadline_ends_a_wait(web):
    game = Game(web)
    etag = game.view()["etag"]
    web.http.headers.update(SOON)
    for wait in (
        game.watch(after=etag).next,
        partial(game.call, "ListUpdates", after=etag, wait="60s"),
    ):
        assert refusal(wait).status == "DEADLINE_EXCEEDED"


def test_what_cannot_be_read_is_refused_with_a_reason(web):
    assert refusal(web.call, "NewGame", seed="x" * 2**20).reason == "REQUEST_TOO_LARGE"
    web.http.headers.update({"connect-timeout-ms": "soon", "grpc-timeout": "1.5S"})
    assert refusal(web.call, "ListRules").reason == "INVALID_REQUEST"


@pytest.mark.parametrize(
    ("name", "content_type", "body", "headers", "status", "code"),
    [
        ("GetView", "json", b"{", {}, 400, "INVALID_ARGUMENT"),
        ("GetView", "proto", b"\xff", {}, 400, "INVALID_ARGUMENT"),
        ("GetView", "JSON; charset=utf-8", b'{"gameId": "none"}', {}, 404, "NOT_FOUND"),
        ("GetView", "json", b"{}", {"content-encoding": "br"}, 501, "UNIMPLEMENTED"),
        ("GetView", "x-www-form-urlencoded", b"{}", {}, 415, "INVALID_ARGUMENT"),
        ("Watch", "json", b"{}", {}, 415, "INVALID_ARGUMENT"),
        ("Batch", "json", b"{}", {}, 501, "UNIMPLEMENTED"),
    ],
)
def test_connects_http_statuses(raw, name, content_type, body, headers, status, code):
    response = raw.post(name, content_type, body, headers)
    refused = from_connect_error(json.loads(response.read()))
    assert (response.status_code, refused.status) == (status, code)


def test_a_body_that_is_not_one_whole_message_is_refused(raw):
    chance, whole = random.Random(1), framed(b'{"gameId": "none"}')
    bodies = [whole[:length] for length in range(len(whole))] + [whole * 2, framed(b"{}", 2)]
    for body in bodies + [chance.randbytes(12) for _ in range(20)]:
        ((_, ending),) = frames([raw.post("Watch", "connect+json", body).read()])
        assert json.loads(ending)["error"]["code"] in ("invalid_argument", "unimplemented")


def test_keys_caps_and_metrics_are_those_of_the_other_transports(start_server, connect):
    server = start_server(api_keys="key", max_watchers=1)
    first, second = connect(server, Connect), connect(server, GrpcWeb)
    assert refusal(Game, second).reason == "INVALID_API_KEY"
    game = Game(first, key="key")
    with game.watch() as stream:
        stream.next()
        assert refusal(game.watch(api=second).next).reason == "TOO_MANY_WATCHERS"
    watches = partial(metric, server, "cardtable_calls_total", method="Watch")
    wait_until(lambda: watches(transport="connect"), "the server to see that the client left")
    assert watches(transport="grpc-web") == 1
    with game.watch(api=second) as stream:
        stream.next()
        server.process.terminate()
        assert refusal(stream.next).reason == "SHUTTING_DOWN"
