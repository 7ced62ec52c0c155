"""Open seats, invitations and replacements."""

import pytest

from tests.support.games import BOT, Game, kinds
from tests.support.wire import refusal

OPEN = {"open": True}


@pytest.mark.parametrize("rules", [{"spades": {}}, {"stortok": {}}])
def test_play_begins_when_the_last_seat_is_taken(api, rules):
    game = Game(api, rules, seats=[BOT, {}, OPEN, OPEN])
    waiting = game.view(1)
    assert (waiting["status"], waiting["hand"]) == ("GAME_STATUS_WAITING", [])
    assert "turn" not in waiting
    assert refusal(game.call, "Play", game.tokens[1], card="AS").reason == "WAITING_FOR_PLAYERS"
    assert game.join(name="West", seat=3)["view"]["hand"] == []
    assert "Choose seat 2" in refusal(game.join, seat=3).message

    joined = game.join(name="South")
    assert (joined["seat"], joined["view"]["turn"]) == (2, 1)
    assert joined["view"]["hand"]
    players = joined["view"]["players"]
    assert [player["creatorHadToken"] for player in players] == [False, True, False, False]
    assert kinds(game.history()[2]["events"])[:3] == ["seatChanged", "gameStarted", "dealt"]


def test_a_bot_can_fill_the_last_seat(rest):
    game = Game(rest, seats=[OPEN, {}, {}])
    view = game.call("ReplaceSeat", game.host, seat=0, bot="Heuristic")["view"]
    assert (view["turn"], view["players"][0]["bot"], view["hand"]) == (1, "heuristic", [])


def test_a_replaced_token_stops_working_and_so_does_its_stream(streaming, other):
    game = Game(streaming, seats=[{}, {"open": True}, {}])
    old = game.join(name="Guest")["token"]
    with game.watch(old) as stream:
        hand = stream.next()["view"]["hand"]
        game.tokens[1] = game.call("ReplaceSeat", game.host, other, seat=1, newToken=True)["token"]
        assert refusal(stream.next).reason == "INVALID_TOKEN"
    assert refusal(game.call, "Resign", old).reason == "INVALID_TOKEN"
    view = game.view(1)
    assert (view["hand"], view["players"][1]["name"]) == (hand, "Guest")
    assert view["players"][1]["creatorHadToken"]
    (event,) = game.history()[-1]["events"]
    assert (kinds([event]), event["seat"], event["cause"]) == (["seatChanged"], 1, "CAUSE_HOST")


def test_a_player_can_leave_and_another_take_over(rest):
    game = Game(rest)
    hand = game.view(0)["hand"]
    game.call("Bid", game.tokens[0], tricks=1, requestId="first")
    view = game.call("ReplaceSeat", game.tokens[0], seat=0, reopen=True)["view"]
    assert (view["status"], view["players"][0]["kind"]) == (
        "GAME_STATUS_PLAYING",
        "PLAYER_KIND_OPEN",
    )
    assert game.join(name="Next")["view"]["hand"] == hand
    # The newcomer's request ids are their own.
    assert game.call("Resign", game.tokens[0], requestId="first")["view"]["result"]["losers"] == [0]


def test_bots_finish_a_game_that_everyone_has_left(rest):
    game = Game(rest, seats=[{}, BOT, BOT])
    view = game.call("ReplaceSeat", game.tokens[0], seat=0, bot="random")["view"]
    assert view["status"] == "GAME_STATUS_OVER"
    assert refusal(game.call, "ReplaceSeat", game.host, seat=0, reopen=True).reason == "GAME_OVER"


def test_a_game_resigned_before_it_began_has_a_record_with_no_deal(rest):
    game = Game(rest, seats=[{}, OPEN, OPEN])
    game.call("Resign", game.tokens[0])
    assert refusal(game.join).reason == "GAME_OVER"
    record = game.call("GetRecord", game.tokens[0])["record"]
    assert (record["started"], record["moves"]) == (False, "")


def test_a_seat_has_up_to_eight_tokens_until_one_replaces_them(api, other):
    game = Game(api, seats=[{"name": "Ada", "playerId": "a"}, {}, {}])
    add = {"seat": 0, "newToken": True, "keepTokens": True}
    with game.watch(game.tokens[0], other) as first_device:
        first_device.next()
        tokens = [game.call("ReplaceSeat", game.host, **add)["token"] for _ in range(7)]
        assert first_device.next()["events"][0]["seatChanged"]["keptTokens"]
    for token in (game.tokens[0], *tokens):
        assert game.call("GetView", token, other)["view"]["seat"] == 0
    refused = refusal(game.call, "ReplaceSeat", game.host, **add)
    assert (refused.reason, refused.metadata) == ("TOO_MANY_TOKENS", {"max": "8"})
    for mistake in (add | {"playerId": "b"}, {"seat": 0, "reopen": True, "keepTokens": True}):
        assert refusal(game.call, "ReplaceSeat", game.host, **mistake).reason == "INVALID_REQUEST"

    only = game.call("ReplaceSeat", tokens[3], seat=0, newToken=True)["token"]
    assert game.call("Bid", only, tricks=1)["view"]["players"][0]["name"] == "Ada"
    for token in (game.tokens[0], *tokens):
        assert refusal(game.call, "GetView", token, other).reason == "INVALID_TOKEN"


@pytest.mark.parametrize("last_seat", [{}, {"open": True}], ids=["dealt", "waiting"])
def test_after_the_end_a_seat_can_get_a_token_and_nothing_else(rest, last_seat):
    game = Game(rest, seats=[{"playerId": "a"}, {}, last_seat], allowRematch=True)
    ended = game.call("Resign", game.tokens[1])["view"]
    record = game.call("GetRecord", game.host, seating=True)
    for change in ({"playerId": "b"}, {"name": "Bo"}, {"newInvite": True}):
        refused = refusal(game.call, "ReplaceSeat", game.host, seat=0, newToken=True, **change)
        assert refused.reason == "GAME_OVER"
    renewed = game.call("ReplaceSeat", game.host, seat=0, newToken=True)
    assert renewed["view"]["expireTime"] == ended["expireTime"]
    assert game.call("GetRecord", renewed["token"], seating=True) == record
    assert kinds(list(game.watch(fromStart=True))[-1]["events"]) == ["seatChanged"]

    assert "rematchId" not in game.view()
    assert game.call("Rematch", renewed["token"])["gameId"] == game.view()["rematchId"]


@pytest.mark.parametrize(
    ("held", "asked", "expected"),
    [
        ({"name": "Ada", "playerId": "a"}, {}, ("Ada", "a")),
        ({"name": "Ada", "playerId": "a"}, {"name": "Ada L."}, ("Ada L.", "a")),
        ({"name": "Ada", "playerId": "a"}, {"playerId": "b"}, ("Seat 0", "b")),
        ({"name": "Ada"}, {"playerId": "b"}, ("Seat 0", "b")),
        ({"name": "Ada", "playerId": "a", "open": True}, {}, ("Ada", "a")),
        ({"name": "Ada", "playerId": "a", "open": True}, {"playerId": "b"}, ("Seat 0", "b")),
        ({"name": "Ada", "open": True}, {"playerId": "a"}, ("Ada", "a")),
        ({"name": "Fox", "playerId": "f", "bot": "random"}, {}, ("Seat 0", "")),
        ({}, {"name": "\u200f\u05d0 \U0001f469\u200d\U0001f4bb"}, None),
    ],
)
def test_only_the_same_person_keeps_a_seats_name(rest, held, asked, expected):
    expected = expected or (asked["name"], "")
    game = Game(rest, seats=[held, {}, {}])
    views = [game.call("ReplaceSeat", game.host, seat=0, newToken=True, **asked)["view"]]
    if "open" in held:
        views.append(Game(rest, seats=[held, {}, {}]).join(**asked)["view"])
    for view in views:
        assert (view["players"][0]["name"], view["players"][0]["playerId"]) == expected


def test_a_newcomer_may_use_the_request_ids_of_the_last_player(rest):
    game = Game(rest, seats=[{"playerId": "a"}, *[BOT] * 3])
    game.step(requestId="1")
    renewed = game.call("ReplaceSeat", game.host, seat=0, newToken=True, playerId="b")
    game.tokens[0] = renewed["token"]
    assert kinds(game.step(requestId="1")["events"])[0] == "cardPlayed"


def test_a_moves_etag_is_stale_only_once_the_position_has_changed(api, other):
    game = Game(api, clock={"turn": "600s"})
    etag = game.view()["etag"]
    for paused in (True, False):
        game.call("PauseGame", game.host, other, paused=paused)
    game.call("SetAway", game.tokens[2], away=True)
    game.call("ReplaceSeat", game.host, seat=0, newToken=True, keepTokens=True)
    strict = refusal(game.call, "ReplaceSeat", game.host, seat=1, reopen=True, etag=etag)
    assert strict.reason == "STALE_ETAG"
    for unknown in ("1-0000000000000000", "99-0000000000000000", "nonsense"):
        assert refusal(game.step, etag=unknown).reason == "STALE_ETAG"
    assert game.step(etag=etag)["view"]["turn"] == 1
    assert refusal(game.step, etag=etag).reason == "STALE_ETAG"
