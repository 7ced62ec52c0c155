"""Requests as ordinary clients write them. What has one meaning is taken, on every transport."""

import gzip
import json
import zlib

import pytest

from cardtable.api.methods import METHODS
from cardtable.api.rest.json_in import parse_json
from cardtable.engine.errors import Refusal
from cardtable.v1.game_service_pb2 import GetViewRequest, GetViewResponse
from tests.support.connect import Connect, framed, frames
from tests.support.games import BOT, Game

UNUSED_CLOCK = {"turn": "", "onTimeout": 0, "awayAfter": 0}


def parsed(name, body):
    return parse_json(METHODS[name], json.dumps(body).encode())


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("Play", {"card": "AS", "pickUp": False, "etag": ""}, {"card": "AS"}),
        ("Play", {"card": "", "pickUp": True}, {"pick_up": True}),
        ("Play", {"card": "", "pickUp": False}, {}),
        (
            "Play",
            {"Card": "AS", "RequestID": "r", "OmitView": 1.0},
            {"card": "AS", "request_id": "r", "omit_view": True},
        ),
        ("Bid", {"blind": False, "tricks": 3}, {"tricks": 3}),
        ("Bid", {"tricks": 0, "blind": True}, {"blind": True}),
        ("Bid", {"tricks": 0, "blind": None}, {"tricks": 0}),
        ("Bid", {"blind": False, "nextSeatTokens": {}}, {"blind": False}),
        ("ReplaceSeat", {"bot": "", "reopen": True, "newToken": False}, {"reopen": True}),
        ("ListUpdates", {"after": "", "fromStart": False, "wait": ""}, {}),
        ("Resign", [], {}),
        ("Resign", None, {}),
        ("NewGame", {"spades": [], "seats": [[]], "labels": []}, {"spades": {}, "seats": [{}]}),
        ("NewGame", {"spades": {"preset": ""}, "clock": UNUSED_CLOCK, "ttl": ""}, {"spades": {}}),
        (
            "NewGame",
            {"spades": {"preset": "", "maxHands": 0}, "stortok": {"preset": "classic"}},
            {"stortok": {"preset": "classic"}},
        ),
    ],
)
def test_what_has_one_meaning_is_taken(name, written, meant):
    assert parsed(name, written) == METHODS[name].request_type(**meant)


@pytest.mark.parametrize(
    ("name", "written", "cause"),
    [
        ("Bid", {"tricks": 0, "blind": False}, "tricks and blind. Each is zero or empty"),
        ("Bid", {"tricks": 2, "blind": True}, "only one of tricks and blind"),
        ("Play", {"card": "AS", "pickUp": True}, "only one of card and pickUp"),
        ("Play", {"card": "AS", "Card": ""}, "only one of card and Card"),
        ("Play", {"card": "AS", "pickUp": "no"}, "pickUp must be true or false"),
        ("NewGame", {"spades": {"preset": ""}, "stortok": []}, "any could be meant"),
        ("NewGame", {"spades": {"maxHands": 1}, "stortok": {"dels": 0}}, "Did you mean deals?"),
    ],
)
def test_what_has_two_meanings_is_refused_with_its_cause(name, written, cause):
    with pytest.raises(Refusal) as caught:
        parsed(name, written)
    assert cause in caught.value.message


def test_a_game_is_played_by_a_client_that_sends_every_field(rest, connect, server):
    game = Game(rest, {"stortok": {"deals": 1}}, seats=[{}, BOT])
    apis, view = [rest, connect(server, lambda each: Connect(each, "json"))], game.view(0)
    while "result" not in view:
        card = next(iter(view["legal"]["cards"]), "")
        move = {"card": card, "pickUp": not card, "etag": "", "nextSeatTokens": []}
        apis.reverse()
        view = game.call("Play", game.tokens[0], apis[0], **move)["view"]
    assert view["version"] > 10


@pytest.mark.parametrize("path", ["/v1/games", "/cardtable.v1.GameService/NewGame"])
@pytest.mark.parametrize(
    ("encoding", "body", "statuses", "hint"),
    [
        ("gzip", gzip.compress(b'{"spades": {}}'), {200}, "gameId"),
        ("Deflate", zlib.compress(b'{"spades": {}}'), {200}, "gameId"),
        ("Identity", b'{"spades": {}}', {200}, "gameId"),
        ("gzip", b"", {400}, "Name the game"),
        ("gzip", b'{"spades": {}}', {400}, "compressed with gzip, but it is not"),
        ("gzip", gzip.compress(b'{"spades": {}}')[:-4], {400}, "but it is not"),
        ("gzip", gzip.compress(b" " * (2**20 + 1)), {413, 429}, "over the limit for NewGame"),
        ("br", b"x", {405, 501}, "Use gzip, deflate or none"),
        ("", gzip.compress(b"{}"), {400}, "Content-Encoding: gzip"),
        ("", b"spades=1", {400}, "URL-encoded"),
        ("", b"%7b%22spades%22%3a%7b%7d%7d", {400}, "URL-encoded"),
    ],
    ids=range(11),
)
def test_compressed_and_encoded_bodies(rest, path, encoding, body, statuses, hint):
    headers = {"content-encoding": encoding, "content-type": "application/json"}
    response = rest.http.post(path, content=body, headers=headers)
    assert response.status_code in statuses
    assert hint in response.text


@pytest.mark.parametrize(
    ("name", "content_type", "header"),
    [
        ("Watch", "connect+json", "connect-content-encoding"),
        ("GetView", "grpc-web+json", "grpc-encoding"),
    ],
)
def test_a_framed_message_may_be_compressed(connect, server, name, content_type, header):
    api = connect(server, Connect)
    game = Game(api)
    game.call("Resign", game.tokens[0])
    request = json.dumps({"gameId": game.id}).encode()

    def answer(body, encoding):
        return api.post(name, content_type, body, {header: encoding}).read()

    assert game.id.encode() in answer(framed(gzip.compress(request), 1), "gzip")
    assert game.id.encode() in answer(framed(request), "gzip")
    assert b"no game with this id" in answer(framed(b"", 1), "gzip")
    assert b"does not say how" in answer(framed(gzip.compress(request), 1), "identity")


def test_grpc_web_that_a_proxy_has_turned_into_grpc(connect, server):
    api = connect(server, Connect)
    game = Game(api)

    def ask(game_id, accept):
        body = framed(GetViewRequest(game_id=game_id).SerializeToString())
        response = api.post("GetView", "grpc", body, {"accept": f"application/{accept}"})
        return response.headers.get("grpc-status"), list(frames([response.read()]))

    _, (message, trailers) = ask(game.id, "grpc-web+proto")
    assert GetViewResponse.FromString(message[1]).view.game_id == game.id
    assert trailers == (0x80, b"grpc-status: 0\r\n")
    assert ask(game.id, "grpc-web-text") == ("12", [])


@pytest.mark.parametrize("query", ["_=1767000000000", "_=1&_=2", "t=17", "1767000000", "noCache"])
def test_a_cache_buster_is_ignored(rest, query):
    game = Game(rest)
    assert rest.http.get(f"/v1/games/{game.id}/view?{query}").json()["view"]["version"] == 1
    assert rest.http.post(f"/v1/games?{query}", json={"spades": {}}).status_code == 200
