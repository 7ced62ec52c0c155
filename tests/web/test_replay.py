"""Replays: as one seat saw the game, and with all the hands."""

import json

import pytest

from cardtable.engine.match import Match
from tests.web.games import Game, against_bots, first_legal

pytestmark = pytest.mark.toolchain

# Each step's sentence, dealer, stock and hands, from the first step to the last.
EVERY_STEP = """async () => {
    const text = (selector) => document.querySelector(selector)?.textContent;
    const cards = (row) => [...row.querySelectorAll("[data-face]")].map(c => c.dataset.face);
    const steps = [];
    for (let left = Number(document.querySelector("[type=range]").max); left >= 0; left--) {
        steps.push({
            said: text("[role=status]"),
            dealer: Number(document.querySelector(".seat:has(.dealer)")?.dataset.seat),
            stock: Number(text(".stock b")),
            hands: [...document.querySelectorAll(".all-hands p")].map((row) => cards(row).sort()),
        });
        dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
        await new Promise((rendered) => setTimeout(rendered));
    }
    return steps;
}"""


def every_step(visitor):
    visitor.page.locator(".replay").wait_for()
    return visitor.page.evaluate(EVERY_STEP)


def hands_after_each_move(name, rules, record):
    match = Match(name, rules, seats=len(record["players"]), seed=record["seed"])
    for word in [None, *record["moves"].split()]:
        if word:
            match.play(word)
        yield [sorted(match.view(seat).hand) for seat in range(match.seats)]


def nil_if_possible(view):
    return {"tricks": 0} if 0 in view["legal"]["bids"] else first_legal(view)


@pytest.mark.parametrize(
    ("name", "rules", "seats"),
    [("spades", {"preset": "jokers", "nil_pass": 2, "max_hands": 1}, 4), ("stortok", {}, 2)],
)
def test_a_saved_record_shows_every_hand_as_the_engine_had_it(visit, server, name, rules, seats):
    game = Game.create(server, **{name: rules}, seats=[{}, *against_bots(seats - 1)[1:]])
    game.play_until(lambda view: "result" in view, nil_if_possible)
    me = visit().sit(game)
    me.follow("Replay")
    me.follow("All hands")
    with me.page.expect_download() as download:
        me.follow("Save")

    stranger = visit().open()
    stranger.follow("Replay a saved record")
    stranger.page.get_by_label("A record").set_input_files(download.value.path())
    shown = iter([step["hands"] for step in every_step(stranger)])
    record = json.loads(download.value.path().read_text())
    expected = [hands for hands in hands_after_each_move(name, rules, record) if any(hands)]
    in_turn = [hands for at, hands in enumerate(expected) if expected[at - 1 : at] != [hands]]
    assert len(in_turn) > 30
    assert all(hands in shown for hands in in_turn)
    assert stranger.result.count() == 1


def test_all_the_hands_of_a_long_game_take_one_call_and_keep_the_step(visit, server):
    rules = {"maxHands": 10, "targetScore": 100_000}
    game = Game.create(server, spades=rules, seats=[{"bot": "random"}] * 4)
    table = {"format": 1, "gameId": game.id, "hostToken": game.host_token}
    me = visit(stored={f"cardtable.table.{game.id}.host": table}).open(f"replay/{game.id}")
    me.page.get_by_role("slider").fill("500")
    step = [me.page.locator(part).inner_text() for part in (".heading p", ".replay p")]
    posts = []
    me.page.on("request", lambda call: call.method == "POST" and posts.append(call.url))
    me.page.route("**/record", lambda call: call.abort())
    me.follow("All hands")
    me.page.locator(".all-hands").wait_for()
    assert [me.page.locator(part).inner_text() for part in (".heading p", ".replay p")] == step
    assert posts == [f"{server.http_url}/v1/records/expand"]


def test_no_other_hand_is_shown_before_the_end_and_a_resignation_ends_it(visit, server, expect):
    game = Game.create(server, spades={}, seats=against_bots(3))
    me = visit().sit(game).open(f"record/{game.id}/0")
    expect(me.alert).to_be_visible()
    assert me.cards("body") == []
    game.call("POST", "/resign", game.tokens[0], json={})
    me.page.reload()
    assert [len(hand) for hand in every_step(me)[-1]["hands"]] == [13] * 4
    expect(me.result).to_contain_text("Robin resigned.")


def test_a_file_that_is_no_record_is_refused_with_the_cause(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{"bot": "random"}] * 2)
    record = game.call("GET", "/record", game.host_token)["record"]
    me = visit()
    for text, cause in [
        ("[]", "not a game’s record"),
        (" " * 2**21, "over 1 MiB"),
        (json.dumps(record | {"stortok": {"noSuchRule": 1}}), "newer release"),
        (json.dumps(record | {"moves": "up"}), "damaged"),
        (json.dumps({"record": record | {"moves": "2C"}}), "2♣"),
    ]:
        me.open().follow("Replay a saved record")
        file = {
            "name": "game.json",
            "mimeType": "application/json",
            "buffer": text.encode("utf-16"),
        }
        me.page.get_by_label("A record").set_input_files(file)
        expect(me.alert).to_contain_text(cause)


def test_a_bots_draw_and_the_dealers_badge_do_not_lag(visit, server):
    me = visit()
    game = Game.create(server, stortok={}, seats=[{"bot": "heuristic"}] * 2)
    steps = every_step(me.open(f"replay/{game.id}"))
    stocks = [step["stock"] for step in steps if " played " in step["said"]]
    assert stocks[:25] == list(range(24, -1, -1))

    rules = {"blindDeficit": 0, "maxHands": 2}
    game = Game.create(server, spades=rules, seats=[{"bot": "heuristic"}] * 3)
    me.open().page.locator(".setup").wait_for()
    steps = every_step(me.open(f"replay/{game.id}"))
    assert [step["dealer"] for step in steps if "may bid blind" in step["said"]] == [2, 0]
