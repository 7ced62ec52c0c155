"""Bad input gets the same named error on every transport, and changes nothing."""

import re
from pathlib import Path

import grpc
import pytest

from cardtable.api.errors import status_name
from tests.support.games import SPADES_DECK, STORTOK_DECK, Game, new_id
from tests.support.wire import Batched, from_rpc_error, refusal

SPADES = {"spades": {}}
BAD_GAMES = [
    ({}, "INVALID_REQUEST", "spades"),
    ({"spades": {"preset": "whist"}}, "INVALID_RULES", "classic"),
    ({"spades": {"targetScore": 0}}, "INVALID_RULES", "100,000"),
    ({"spades": {"preset": "partnership"}, "seats": [{}] * 3}, "INVALID_RULES", "4"),
    ({"stortok": {}, "seats": [{}] * 6}, "INVALID_RULES", "5"),
    ({**SPADES, "firstDealer": 4}, "INVALID_REQUEST", "0 to 3"),
    ({**SPADES, "firstDealer": -1}, "INVALID_REQUEST", "0 to 3"),
    ({**SPADES, "seats": [{"bot": "oracle"}] * 4}, "INVALID_REQUEST", "heuristic"),
    ({**SPADES, "seats": [{"bot": "random", "open": True}] * 4}, "INVALID_REQUEST", "seats[0]"),
    ({**SPADES, "seats": [{}, {}, {"name": "x" * 65}]}, "INVALID_REQUEST", "seats[2].name"),
    ({**SPADES, "seats": [{"name": "a\x1b[2J"}] * 4}, "INVALID_REQUEST", "control character"),
    ({**SPADES, "decks": [{"cards": SPADES_DECK[1:]}]}, "INVALID_DECK", "lacks 2C"),
    ({**SPADES, "decks": [{"cards": ["1X"]}]}, "INVALID_CARD", "deck 1"),
    ({**SPADES, "clock": {}}, "INVALID_REQUEST", "clock.turn"),
    ({**SPADES, "clock": {"turn": "0.099s"}}, "INVALID_REQUEST", "0.1s to 1209600s"),
    ({**SPADES, "clock": {"turn": "1209600.001s"}}, "INVALID_REQUEST", "clock.turn"),
    ({**SPADES, "clock": {"bank": "1209601s"}}, "INVALID_REQUEST", "clock.bank"),
    ({**SPADES, "clock": {"bank": "60s", "increment": "-1s"}}, "INVALID_REQUEST", "increment"),
    ({**SPADES, "clock": {"turn": "60s", "increment": "1s"}}, "INVALID_REQUEST", "clock.bank too"),
    ({**SPADES, "seats": [{"name": " \u200b\u3164"}] * 4}, "INVALID_REQUEST", "invisible"),
    ({**SPADES, "seats": [{"name": "Ada\u202e"}] * 4}, "INVALID_REQUEST", "U+202E"),
    ({**SPADES, "seats": [{"name": "\u2067Ada"}] * 4}, "INVALID_REQUEST", "U+2067"),
    ({**SPADES, "botDelay": "-1s"}, "INVALID_REQUEST", "botDelay"),
    ({**SPADES, "ttl": "604801s"}, "INVALID_REQUEST", "ttl"),
    ({**SPADES, "seed": "x" * 257}, "INVALID_REQUEST", "seed"),
    ({**SPADES, "labels": dict.fromkeys("abcdefghi", "")}, "INVALID_REQUEST", "8 labels"),
    ({**SPADES, "requestId": "x" * 15}, "INVALID_REQUEST", "16 random"),
]


@pytest.fixture
def everywhere(rest, rpc, connect, server):
    """Makes a bad call on each transport, and returns the refusal that they agree on."""
    transports = (rest, rpc, connect(server, Batched))

    def refuse(name, token=None, **fields):
        refusals = [refusal(api.call, name, token, **fields) for api in transports]
        assert len({refused.args for refused in refusals}) == 1
        return refusals[0]

    return refuse


@pytest.mark.parametrize(("request_", "reason", "hint"), BAD_GAMES)
def test_a_bad_game_is_refused_by_name(everywhere, request_, reason, hint):
    refused = everywhere("NewGame", **request_)
    assert (refused.status, refused.reason) == ("INVALID_ARGUMENT", reason)
    assert hint in refused.message


def test_checks_run_in_the_documented_order(rest, everywhere):
    game = Game(rest, decks=[{"cards": SPADES_DECK}])
    game.call("Bid", game.tokens[0], tricks=1, requestId="used")
    before, (north, east, *_) = game.history(), game.tokens
    call = {"token": "wrong", "gameId": "0" * 34, "requestId": "used", "etag": "old", "card": "?"}
    for mend, reason in [
        ({}, "INVALID_CARD"),
        ({"card": "AS"}, "GAME_NOT_FOUND"),
        ({"gameId": game.id}, "INVALID_TOKEN"),
        ({"token": north}, "REQUEST_ID_REUSED"),
        ({"requestId": "new"}, "STALE_ETAG"),
        ({"etag": before[-1]["etag"]}, "NOT_YOUR_TURN"),
        ({"token": east}, "WRONG_PHASE"),
    ]:
        call |= mend
        assert everywhere("Play", **call).reason == reason
    assert [u["etag"] for u in game.history()] == [u["etag"] for u in before]


def test_each_bad_call_on_a_game_has_its_reason(rest, everywhere):
    game, stranger = Game(rest, decks=[{"cards": SPADES_DECK}]), Game(rest)
    north, east, *_ = game.tokens

    def check(*cases):
        etag = game.view()["etag"]
        for reason, name, token, fields in cases:
            assert everywhere(name, token, gameId=game.id, **fields).reason == reason, fields
        assert game.view()["etag"] == etag

    check(
        ("INVALID_REQUEST", "Bid", north, {}),
        ("INVALID_REQUEST", "Play", north, {}),
        ("INVALID_REQUEST", "Play", north, {"pickUp": False}),
        ("INVALID_REQUEST", "Bid", north, {"tricks": 1, "requestId": "x" * 129}),
        ("BID_OUT_OF_RANGE", "Bid", north, {"tricks": 14}),
        ("BID_OUT_OF_RANGE", "Bid", north, {"tricks": -(2**31), "requestId": "low"}),
        ("WRONG_PHASE", "Bid", north, {"blind": True}),
        ("INVALID_TOKEN", "Bid", None, {"tricks": 1}),
        ("INVALID_TOKEN", "Bid", game.host, {"tricks": 1}),
        ("INVALID_TOKEN", "Bid", stranger.tokens[0], {"tricks": 1}),
        ("INVALID_TOKEN", "Bid", north, {"tricks": 1, "nextSeatTokens": [stranger.tokens[1]]}),
        ("INVALID_TOKEN", "GetView", game.invite, {}),
        ("INVALID_TOKEN", "DeleteGame", None, {}),
        ("INVALID_TOKEN", "GetRecord", None, {}),
        ("HOST_ONLY", "DeleteGame", north, {}),
        ("HOST_ONLY", "ReplaceSeat", north, {"seat": 1, "reopen": True}),
        ("INVALID_REQUEST", "ReplaceSeat", game.host, {"reopen": True}),
        ("INVALID_REQUEST", "ReplaceSeat", game.host, {"seat": 4, "reopen": True}),
        ("INVALID_REQUEST", "ReplaceSeat", game.host, {"seat": 0, "reopen": False}),
        ("INVALID_REQUEST", "ReplaceSeat", game.host, {"seat": 0, "bot": "oracle"}),
        ("GAME_NOT_OVER", "GetRecord", game.host, {}),
        ("INVALID_INVITE", "JoinGame", None, {"inviteCode": stranger.invite}),
        ("TABLE_FULL", "JoinGame", None, {"inviteCode": game.invite}),
        ("SEAT_TAKEN", "JoinGame", None, {"inviteCode": game.invite, "seat": 0}),
        ("UNKNOWN_ETAG", "ListUpdates", None, {"after": "nonsense"}),
        ("UNKNOWN_ETAG", "ListUpdates", None, {"after": "1-" + "0" * 16}),
        ("UNKNOWN_ETAG", "ListUpdates", None, {"after": "999999999-" + "0" * 16}),
        ("INVALID_REQUEST", "ListUpdates", None, {"pageSize": -1}),
        ("INVALID_REQUEST", "ListUpdates", None, {"wait": "61s"}),
    )
    game.play(4)
    check(
        ("MUST_LEAD_TWO_OF_CLUBS", "Play", north, {"card": "6C"}),
        ("CARD_NOT_IN_HAND", "Play", north, {"card": "3C"}),
    )
    game.call("Play", north, card=" ♣️2 ", requestId=new_id())
    check(("MUST_FOLLOW_SUIT", "Play", east, {"card": "2d"}))


def test_stortok_refusals(rest, everywhere):
    game = Game(rest, {"stortok": {}}, decks=[{"cards": STORTOK_DECK}])
    common = {"token": game.tokens[0], "gameId": game.id}
    assert everywhere("Bid", tricks=1, **common).reason == "WRONG_PHASE"
    assert everywhere("Play", card="6C", **common).reason == "CARD_DOES_NOT_BEAT"
    game.call("Play", game.tokens[0], pickUp=True)
    common["token"] = game.tokens[1]
    assert everywhere("Play", pickUp=True, **common).reason == "NOTHING_TO_PICK_UP"


@pytest.mark.parametrize("game_id", ["x", "ff" + "0" * 32, "é" * 34, "0" * 5000])
def test_a_malformed_game_id_is_not_found(everywhere, streaming, game_id):
    assert everywhere("GetView", gameId=game_id).reason == "GAME_NOT_FOUND"
    assert everywhere("DeleteGame", "token", gameId=game_id).reason == "GAME_NOT_FOUND"
    assert refusal(lambda: list(streaming.watch(gameId=game_id))).reason == "GAME_NOT_FOUND"


def test_an_empty_bearer_token_is_wrong_and_not_public(rest, rpc):
    for api in (rest, rpc):
        assert refusal(Game(api).call, "GetView", "").reason == "INVALID_TOKEN"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\xff\xff", "INVALID_REQUEST"),
        (b"\x22\x02\xc3\x28", "INVALID_REQUEST"),
        (b"\0" * (2**20 + 1), "REQUEST_TOO_LARGE"),
    ],
    ids=["garbage", "not UTF-8", "too large"],
)
def test_bytes_that_are_no_request_are_refused(rpc, data, reason):
    with pytest.raises(grpc.RpcError) as caught:
        rpc.channel.unary_unary("/cardtable.v1.GameService/NewGame")(data)
    assert from_rpc_error(caught.value).reason == reason


def test_each_reason_has_the_status_that_the_proto_documents():
    text = (Path(__file__).parents[2] / "protos/cardtable/v1/errors.proto").read_text()
    documented = re.findall(r"// ([A-Z_]+): .*\n(?:  //.*\n)*  (\w+) =", text)
    assert len(documented) == text.count(" = ") - 2
    assert [(status_name(reason), reason) for _, reason in documented] == documented
