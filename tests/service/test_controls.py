"""Ending, pausing, stepping away, hints and locked seats."""

from datetime import datetime

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.bots.registry import house_bot
from cardtable.engine.records import verify
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import View
from tests.support.games import BOT, Game, first_legal, kinds, new_id
from tests.support.ports import wait_until
from tests.support.wire import as_dict, refusal

OPEN = {"open": True}


def record_of(game, **fields):
    answer = game.call("GetRecord", game.host, **fields)
    verify(ParseDict(answer["record"], Record()))
    return answer


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


@pytest.mark.parametrize("request_", [{"spades": {}}, {"stortok": {}}])
@pytest.mark.parametrize("seats", [[{}] * 4, [{}, {}, OPEN, {}]], ids=["dealt", "waiting"])
def test_the_host_ends_a_game_with_no_winners_and_no_losers(api, request_, seats):
    game = Game(api, request_, seats=seats)
    if OPEN not in seats:
        game.play(5)
    assert refusal(game.call, "EndGame", game.tokens[0]).reason == "HOST_ONLY"
    assert refusal(game.call, "EndGame").reason == "INVALID_TOKEN"
    ended = game.call("EndGame", game.host, requestId="end")
    result = {"winners": [], "losers": [], "reason": "END_REASON_ABORTED", "points": [0] * 4}
    assert ended["view"]["result"] == result
    assert game.call("EndGame", game.host, requestId="end")["events"] == ended["events"]
    assert refusal(game.call, "EndGame", game.host).reason == "GAME_OVER"
    assert record_of(game)["record"]["result"] == result


def test_a_pause_stops_moves_and_keeps_the_clock(api, other):
    game = Game(api, clock={"turn": "600s"}, allowHints=True)
    before = game.view(0)
    (paused,) = game.call("PauseGame", game.host, paused=True)["events"]
    view = game.view(0, other)
    assert (view["paused"], view["turn"], view["yourTurn"]) == (True, 0, False)
    assert "deadline" not in view
    assert not any(view["legal"].values())
    for token in game.tokens[:2]:
        assert refusal(game.call, "Bid", token, tricks=1).reason == "GAME_PAUSED"
    assert refusal(game.call, "GetHint", game.tokens[0]).reason == "GAME_PAUSED"
    assert game.call("PauseGame", game.host, paused=True)["events"] == []

    (resumed,) = game.call("PauseGame", game.host, other, paused=False)["events"]
    after = game.view(0)
    assert after["legal"] == before["legal"]
    time_gained = seconds(after["deadline"]) - seconds(before["deadline"])
    pause = seconds(resumed["time"]) - seconds(paused["time"])
    assert time_gained == pytest.approx(pause, abs=0.02)


def test_a_late_repeat_of_a_pause_does_not_pause_again(rest, other):
    game = Game(rest)
    first = game.call("PauseGame", game.host, paused=True, requestId="a")
    game.call("PauseGame", game.host, other, paused=False, requestId="b")
    repeat = game.call("PauseGame", game.host, paused=True, requestId="a")
    assert (repeat["events"], repeat["view"]["paused"]) == (first["events"], False)
    assert refusal(game.call, "EndGame", game.host, requestId="a").reason == "REQUEST_ID_REUSED"
    # This replica's cache now says "not paused", which is about to be out of date.
    game.call("PauseGame", game.host, other, paused=True)
    assert kinds(game.call("PauseGame", game.host, paused=False)["events"]) == ["pauseChanged"]


def test_bots_and_clocks_wait_in_a_game_that_is_created_paused(rest):
    clock = {"turn": "0.1s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    bots, timed = Game(rest, seats=[BOT] * 4, paused=True), Game(rest, clock=clock, paused=True)
    running = Game(rest, clock=clock)
    wait_until(lambda: "result" in running.view(), "a later game's clock to run out")
    assert bots.view()["version"] == timed.view()["version"] == 1
    assert "result" in bots.call("PauseGame", bots.host, paused=False)["view"]
    resigned = timed.call("Resign", timed.tokens[1])["view"]
    assert (resigned["result"]["forfeitedSeat"], resigned["paused"]) == (1, False)


def test_a_bot_moves_for_a_player_who_is_away(api):
    game = Game(api, seats=[{"name": "Ada", "playerId": "7"}, {}, {}, BOT])
    gone = game.call("SetAway", game.tokens[0], away=True)
    assert [event["cause"] for event in gone["events"]] == ["CAUSE_PLAYER", "CAUSE_HOUSE_BOT"]
    player = gone["view"]["players"][0]
    assert (player["away"], player["name"], player["playerId"]) == (True, "Ada", "7")
    assert len(gone["view"]["hand"]) == 13

    assert refusal(game.call, "SetAway", game.tokens[1], seat=0, away=False).reason == "HOST_ONLY"
    assert refusal(game.call, "SetAway", game.host, away=False).metadata == {"field": "seat"}
    assert refusal(game.call, "SetAway", game.tokens[0]).metadata == {"field": "away"}
    assert (
        refusal(game.call, "SetAway", game.host, seat=3, away=True).reason == "SEAT_HAS_NO_PLAYER"
    )
    back = game.call("SetAway", game.host, seat=0, away=False)["view"]
    assert "away" not in back["players"][0]
    assert back["hand"] == []

    game.play()
    answer = record_of(game, seating=True)
    assert answer["record"]["awayMoves"] == [1]
    assert [(each["moves"], each["awayMoves"]) for each in answer["seating"]] == [
        (14, 1),
        *[(14, 0)] * 3,
    ]


def test_bots_wait_once_everyone_is_away_and_go_on_when_someone_is_back(rest):
    game = Game(rest, seats=[{}, {}, BOT, BOT], clock={"turn": "600s"})
    game.call("SetAway", game.tokens[1], away=True)
    waiting = game.call("SetAway", game.tokens[0], away=True)
    assert kinds(waiting["events"]) == ["awayChanged"]
    assert (waiting["view"]["turn"], "deadline" in waiting["view"]) == (0, False)
    assert game.call("SetAway", game.tokens[1], away=False)["view"]["turn"] == 1

    game.call("SetAway", game.tokens[1], away=True)
    moved = game.call("Bid", game.tokens[1], tricks=1)
    assert kinds(moved["events"])[:2] == ["spades", "awayChanged"]
    assert (moved["view"]["turn"], "away" in moved["view"]["players"][1]) == (1, False)


def test_at_a_locked_table_only_the_host_marks_a_player_away(api):
    game = Game(api, lockSeats=True)
    assert refusal(game.call, "SetAway", game.tokens[1], away=True).reason == "HOST_ONLY"
    game.call("SetAway", game.host, seat=1, away=True)
    assert "away" not in game.call("SetAway", game.tokens[1], away=False)["view"]["players"][1]


@pytest.mark.parametrize("last_seat", [{}, OPEN], ids=["dealt", "waiting"])
def test_the_host_forfeits_a_seat(api, last_seat):
    game = Game(api, seats=[{}, {}, {}, last_seat], lockSeats=True)
    assert refusal(game.call, "Resign", game.tokens[0], seat=1).reason == "HOST_ONLY"
    assert "give the seat" in refusal(game.call, "Resign", game.host).message
    assert refusal(game.call, "Resign", game.host, seat=4).metadata["field"] == "seat"
    ruled = game.call("Resign", game.host, seat=1, requestId="a")
    result = ruled["view"]["result"]
    assert (result["reason"], result["forfeitedSeat"]) == ("END_REASON_ADJUDICATED", 1)
    assert (result["losers"], ruled["events"][0]["cause"]) == ([1], "CAUSE_HOST")
    assert game.call("Resign", game.host, seat=1, requestId="a")["events"] == ruled["events"]
    other_seat = refusal(game.call, "Resign", game.host, seat=2, requestId="a")
    assert other_seat.reason == "REQUEST_ID_REUSED"
    assert record_of(game)["record"]["result"] == result


def test_going_away_wins_no_time(rest):
    game = Game(rest, clock={"turn": "30s"}, botDelay="60s")
    deadline = game.view()["deadline"]
    for _ in range(2):
        game.call("SetAway", game.tokens[0], away=True)
        assert game.call("SetAway", game.tokens[0], away=False)["view"]["deadline"] == deadline


def test_timeouts_in_a_row_mark_a_player_away(rest):
    game = Game(rest, seats=[{}, *[BOT] * 3], clock={"turn": "0.1s", "awayAfter": 2})
    wait_until(lambda: game.view()["players"][0].get("away"), "two timeouts")
    game.call("EndGame", game.host)
    answer = record_of(game, seating=True)
    assert (answer["seating"][0]["clockMoves"], answer["seating"][0]["awayMoves"]) == (2, 0)
    assert "away" not in answer["record"]["players"][0]

    clock = {"turn": "1s", "awayAfter": 2, "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    facts = {"field": "clock.awayAfter", "conflict": "clock.onTimeout"}
    assert refusal(Game, rest, clock=clock).metadata == facts


def test_a_hint_is_the_heuristic_bots_move_and_changes_nothing(api):
    game = Game(api, allowHints=True)
    view = game.play(5)
    hint = game.call("GetHint", game.tokens[view["seat"]])
    move = house_bot("spades", "heuristic").choose(ParseDict(view, View()), 0)
    assert hint == {"move": as_dict(move), "etag": view["etag"]}
    assert game.view()["allowHints"]
    assert game.view()["etag"] == view["etag"]
    assert refusal(game.call, "GetHint", game.tokens[view["seat"] - 1]).reason == "NOT_YOUR_TURN"
    assert refusal(game.call, "GetHint", game.host).reason == "INVALID_TOKEN"
    plain = Game(api)
    assert refusal(plain.call, "GetHint", plain.tokens[0]).reason == "HINTS_NOT_ALLOWED"


def test_locked_seats_are_the_hosts_to_give(api):
    game = Game(api, seats=[{"playerId": "a"}, OPEN | {"playerId": "b"}, OPEN], lockSeats=True)
    token = game.tokens[0]
    renew = {"seat": 0, "newToken": True, "playerId": "b"}
    assert refusal(game.call, "ReplaceSeat", token, **renew).reason == "HOST_ONLY"
    assert refusal(game.call, "Resign", token).reason == "WAITING_FOR_PLAYERS"
    assert refusal(game.join, playerId="c").reason == "HOST_ONLY"
    kept = refusal(game.join, seat=1)
    assert game.join()["seat"] == 2
    full = refusal(game.join)
    assert (kept.reason, full.reason) == ("SEAT_TAKEN", "TABLE_FULL")
    assert "is kept for a player" in kept.message and "or kept for a player" in full.message
    view = game.call("ReplaceSeat", game.host, seat=1, newToken=True)["view"]
    assert [player["playerId"] for player in view["players"]] == ["a", "b", ""]
    assert game.call("Resign", token)["view"]["result"]["forfeitedSeat"] == 0


def test_an_etag_keeps_a_bot_from_evicting_a_newcomer(api):
    game = Game(api, seats=[{}, OPEN, OPEN])
    etag = game.view()["etag"]
    game.join()
    stale = refusal(game.call, "ReplaceSeat", game.host, seat=1, bot="random", etag=etag)
    assert (stale.reason, stale.metadata) == ("STALE_ETAG", {"version": "2"})
    assert game.view(1)["players"][1]["kind"] == "PLAYER_KIND_PLAYER"


@pytest.mark.parametrize("change", [{"seat": 1, "reopen": True}, {}], ids=["reopening", "alone"])
def test_a_new_invite_ends_the_old_one(api, other, change):
    game, join_id = Game(api, seats=[{}, OPEN, OPEN]), new_id()
    joined = game.join(requestId=join_id)
    request = {**change, "newInvite": True, "requestId": new_id()}
    assert refusal(game.call, "ReplaceSeat", joined["token"], **request).reason == "HOST_ONLY"
    invite = game.call("ReplaceSeat", game.host, **request)["inviteCode"]
    assert game.call("ReplaceSeat", game.host, other, **request)["inviteCode"] == invite
    assert refusal(game.join).reason == "INVALID_INVITE"
    assert game.join(requestId=join_id)["token"] == joined["token"]
    game.invite = invite
    assert game.join()["seat"] == (1 if change else 2)


def test_a_host_who_shows_its_token_when_joining_is_known_to_have_the_seats(api):
    game = Game(api, seats=[{}, OPEN, OPEN])
    game.join(token=game.host)
    players = game.join()["view"]["players"]
    assert [player["creatorHadToken"] for player in players] == [True, True, False]


def test_seating_says_who_had_each_seat_from_which_move(rest):
    game = Game(rest, seats=[{"playerId": "a"}, OPEN, {}, {}])
    game.join(playerId="b")
    game.play(8)
    game.tokens[0] = game.call("ReplaceSeat", game.tokens[0], seat=0, newToken=True)["token"]
    game.call("ReplaceSeat", game.host, seat=1, bot="random")
    changes = [e["seatChanged"] for u in game.history() for e in u["events"] if "seatChanged" in e]
    assert [change["player"]["cardCount"] for change in changes] == [0, 12, 12]
    game.tokens[1] = ""
    game.play()
    assert record_of(game)["seating"] == []
    seating = record_of(game, seating=True)["seating"]
    told = [(s["seat"], s["player"]["playerId"], s["fromMove"], s["moves"]) for s in seating[:3]]
    assert told == [(0, "a", 1, 14), (1, "b", 1, 2), (1, "", 9, 12)]


@pytest.mark.slow
def test_a_seat_can_change_itself_only_so_often_but_the_host_always_can(start_server, connect):
    game = Game(connect(start_server(max_seat_changes=2)), botDelay="60s")
    token = game.call("ReplaceSeat", game.tokens[1], seat=1, newToken=True)["token"]
    game.call("SetAway", token, away=True)
    game.call("SetAway", token, away=False)
    assert refusal(game.call, "SetAway", token, away=True).reason == "TOO_MANY_CHANGES"
    refused = refusal(game.call, "ReplaceSeat", token, seat=1, newToken=True)
    assert (refused.status, refused.metadata) == ("RESOURCE_EXHAUSTED", {"max": "2"})
    game.call("SetAway", game.tokens[2], away=True)
    token = game.call("ReplaceSeat", game.host, seat=1, newToken=True)["token"]
    assert game.call("SetAway", token, away=True)["view"]["players"][1]["away"]


def test_a_move_can_leave_its_view_out(api):
    game = Game(api)
    name, move = first_legal(game.view(0))
    request = {**move, "omitView": True, "requestId": "once"}
    answer = game.call(name, game.tokens[0], **request)
    assert (list(answer), kinds(answer["events"])) == (["events"], ["spades"])
    assert game.call(name, game.tokens[0], **request) == answer
