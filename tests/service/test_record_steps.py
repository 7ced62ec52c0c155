"""ExpandRecord: a finished game's steps, with every hand."""

import pytest

from tests.support.games import BOT, Game
from tests.support.wire import refusal

PASSING = {"spades": {"preset": "suicide", "nilPass": 2, "maxHands": 2}}
STORTOK = {"stortok": {"deals": 2}}


def record_of(game):
    return game.call("GetRecord", game.host)["record"]


def unstamped(events):
    return [{**event, "version": 0, "time": ""} for event in events]


@pytest.mark.parametrize("rules", [PASSING, STORTOK], ids=["spades", "stortok"])
def test_the_steps_hold_what_each_seat_saw(rest, rules):
    game, hands = Game(rest, rules, seats=[{}, {}, {}, {}], seed="steps"), []
    for _ in range(20):
        hands.append([" ".join(game.view(seat)["hand"]) for seat in range(4)])
        game.play(1)
    game.call("Resign", game.tokens[2])
    expanded = game.call("ExpandRecord", game.host)
    steps = expanded["steps"]

    assert [step["hands"] for step in steps[:21]] == [[""] * 4, *hands]
    assert [step["moves"] for step in steps] == [0, *range(21), 20]
    assert [step["turn"] for step in steps[1:21]] == [s["events"][0]["seat"] for s in steps[2:22]]
    seen = [
        [e for update in game.history(token) for e in update["events"]] for token in game.tokens
    ]
    by_own_seat = [each[each[0].get("seat", 0)] for each in zip(*seen, strict=True)]
    for event in by_own_seat:
        event.get("dealt", {}).update(hand=[])
    assert unstamped(e for step in steps for e in step["events"]) == unstamped(by_own_seat)
    last = game.view(scoreSheet=True, rulesText=True)
    for field in (*rules, "result", "players", "rulesText", "commitment"):
        assert expanded["view"][field] == last[field]


def test_a_record_expands_alike_by_id_and_by_value(api):
    game = Game(api, {"spades": {"maxHands": 10, "targetScore": 9000}}, seats=[BOT] * 4)
    record = record_of(game)
    stored = game.call("ExpandRecord", game.host)["steps"]
    game.call("DeleteGame", game.host)
    assert api.call("ExpandRecord", record=record)["steps"] == stored
    assert len(stored) == 1 + 10 + len(record["moves"].split())
    assert stored[-1]["events"][-1]["gameOver"] == record["result"]
    assert {step["events"][0]["cause"] for step in stored[2:]} == {"CAUSE_HOUSE_BOT"}


def test_a_move_that_the_clock_made_says_so(rest):
    record = record_of(Game(rest, STORTOK, seats=[BOT] * 2))
    record["moves"] = record["moves"].replace(" ", "! ", 1)
    steps = rest.call("ExpandRecord", record=record)["steps"]
    assert [step["events"][0]["cause"] for step in steps[2:4]] == ["CAUSE_CLOCK", "CAUSE_HOUSE_BOT"]


def test_only_those_who_may_read_a_stored_record_may_expand_it(rest):
    game = Game(rest, seed="chosen")
    assert refusal(game.call, "ExpandRecord", game.host).reason == "GAME_NOT_OVER"
    game.call("Resign", game.tokens[0])
    assert refusal(game.call, "ExpandRecord").reason == "INVALID_TOKEN"
    assert refusal(game.call, "ExpandRecord", game.tokens[0]).reason == "HOST_ONLY"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": "another"}, "is not legal"),
        ({"seed": "s" * 257}, "limit is 256"),
        ({"format": 99}, "newer release"),
        ({"players": []}, "players are missing"),
        ({"moves": "up"}, "before the game is over"),
        ({"moves": "up " * 5000}, "is not legal"),
        ({"moves": "up " * 5001}, "over 5,000 moves"),
        ({"decks": [{"cards": ["AS"]}] * 201}, "at most 200 decks"),
        ({"moves": "", "started": False}, "before any card was dealt"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(rest, change, cause):
    record = record_of(Game(rest, STORTOK, seats=[BOT] * 2, seed="bad"))
    refused = refusal(rest.call, "ExpandRecord", record=record | change)
    assert (refused.reason, cause in refused.message) == ("INVALID_REQUEST", True), refused.message


def test_a_request_needs_a_game_or_a_record(rest):
    assert "gameId and record" in refusal(rest.call, "ExpandRecord").message
