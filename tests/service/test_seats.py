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
