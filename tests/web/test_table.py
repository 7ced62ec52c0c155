"""The web table in Chromium, against a real server on Redis."""

import json
import re
from pathlib import Path

import pytest

from tests.support.server_process import ServerProcess
from tests.web.games import Game, against_bots, first_legal, overbid

pytestmark = pytest.mark.toolchain

MARKUP = "<img src=x onerror=document.title=1>"


def test_spades_is_set_up_played_by_keyboard_and_replayed(visit, server, expect):
    me = visit().open()
    me.choose("Partnership")
    me.page.get_by_text("House rules").click()
    me.page.get_by_label("Hands at most").fill("1")
    me.page.get_by_label("Seat 2").select_option("Random bot")
    me.seed_next_game()
    me.press("Deal")
    game = Game.shown_to(me, server)
    while me.move_by_keyboard():
        pass

    view = game.view()
    assert [player["bot"] for player in view["players"]] == ["", "random", *["heuristic"] * 2]
    assert view["spades"]["rules"]["partnerships"]
    assert view["version"] == 1 + 4 + 52
    score = str(view["spades"]["scores"][0]).replace("-", "−")
    expect(me.result.get_by_role("row", name="You")).to_contain_text(f"{score} pts")

    me.follow("Replay")
    expect(me.page.get_by_role("status")).to_have_text("Lynx dealt.")
    assert (len(me.cards()), me.cards(".trick")) == (13, [])
    while "took the trick" not in me.page.get_by_role("status").inner_text():
        me.press("Step forward")
    assert (len(me.cards()), me.cards(".trick")) == (12, view["spades"]["tricks"][0]["cards"])
    me.page.get_by_role("slider").press("End")
    expect(me.result).to_be_visible()


def test_two_browsers_share_stortok_to_the_end_and_names_stay_text(visit, server, expect):
    host, friend, spectator = visit().open(), visit(), visit()
    host.choose("Stortok")
    host.choose("Traditional")
    host.choose(re.compile("^2$"))
    host.page.get_by_label("Seat 2").select_option("A friend")
    host.seed_next_game()
    host.press("Open the table")
    game = Game.shown_to(host, server)
    friend.page.goto(host.page.get_by_label("Invite link").input_value())
    friend.page.get_by_label("Your name").fill(MARKUP)
    friend.button("Take a seat").dblclick()
    for player in (host, friend):
        expect(player.page.locator(".hand button")).to_have_count(5)
    assert not set(host.cards()) & set(friend.cards())
    spectator.open(f"watch/{game.id}").catch_up(game)
    assert spectator.cards("body") == game.view()["stortok"]["trick"]
    spectator.page.goto("about:blank")

    while "turn" in (view := game.view()):
        (host, friend)[view["turn"]].move_by_keyboard()

    loser = view["result"]["losers"][0]
    expect((host, friend)[loser].result).to_contain_text("You are the Stortok")
    for onlooker in (host, spectator.open(f"watch/{game.id}")):
        expect(onlooker.result).to_contain_text(MARKUP)
        assert onlooker.page.locator("img").count() == 0
    expect(host.page.get_by_role("log")).to_contain_text(f"{MARKUP} p")


def in_mid_trick(server):
    game = Game.create(server, spades={"maxHands": 2}, seats=against_bots(3))
    return game.play_until(
        lambda view: (
            view["spades"].get("trick", {}).get("cards") and view["legal"]["cards"] != view["hand"]
        )
    )


def test_a_refusal_is_explained_and_a_reload_loses_nothing(visit, server, expect):
    game = in_mid_trick(server)
    me, view = visit().sit(game), game.view(0)
    assert set(me.cards(".legal")) == set(view["legal"]["cards"])
    me.click_card(me.cards(".illegal")[0])
    expect(me.alert).to_contain_text("you must follow suit")

    me.page.reload()
    me.catch_up(game)
    assert game.view()["etag"] == view["etag"]
    assert sorted(me.cards()) == sorted(view["hand"])
    assert me.cards(".trick") == view["spades"]["trick"]["cards"]
    me.move_by_keyboard()
    assert len(game.view(0)["hand"]) == len(view["hand"]) - 1


def test_a_double_click_plays_one_card_however_fast_the_server_is(visit, server):
    game = in_mid_trick(server)
    me, held = visit().sit(game), len(game.view(0)["hand"])
    moves = []
    me.page.on("request", lambda call: call.method == "POST" and moves.append(call.post_data_json))
    first = me.page.locator(".legal").first
    first.evaluate("card => { card.click(); card.click(); }")
    me.page.locator(f".hand > :nth-child({held})").wait_for(state="detached")
    me.catch_up(game)
    # The second half of a double click, landing after the next turn has come round.
    first.dispatch_event("click", {"detail": 2})
    wanted = me.cards(".legal")[-1]
    with me.page.expect_response("**/play"):
        me.click_card(wanted)
    assert [move["card"] for move in moves][1:] == [wanted]
    assert len(game.view(0)["hand"]) == held - 2


def test_a_move_made_while_the_server_is_down_lands_once(visit, shared_redis, expect):
    with ServerProcess(redis_url=shared_redis.url) as server:
        game = in_mid_trick(server)
        me, before = visit(server).sit(game), game.view(0)
        card = before["legal"]["cards"][0]
        server.kill()
        expect(me.alert).to_contain_text("Reconnecting")
        me.click_card(card)
        server.start()
        expect(me.page.locator(".hand button")).to_have_count(len(before["hand"]) - 1)
        me.catch_up(game)
        expect(me.alert).to_have_count(0)
        assert set(me.cards()) == set(game.view(0)["hand"]) == set(before["hand"]) - {card}
        expect(me.page.get_by_role("log").get_by_text("You played")).to_have_count(1)


def test_a_full_trick_and_a_hands_scoring_stay_to_be_seen(visit, server, expect):
    game = Game.create(server, spades={}, seats=against_bots(3))
    game.play_until(lambda view: len(view["hand"]) == 1, overbid)
    me = visit(pace="Normal")
    me.page.clock.install(time=0)
    me.sit(game).page.clock.pause_at(3600)
    game.move(0, first_legal(game.view(0)))

    me.let_time_pass_until(".swept")
    me.page.clock.run_for(800)
    assert me.cards(".trick") == game.view()["spades"]["lastTrick"]["cards"]
    me.let_time_pass_until("[aria-label=Scoring]")
    expect(me.page.locator(".summary").get_by_role("row", name="You")).to_contain_text("−130")
    me.press("Continue")

    me.let_time_pass_until("[aria-label='Blind bid']")
    assert me.cards() == []
    with me.page.expect_response("**/bid"):
        me.press("Bid blind six")
    assert game.view()["spades"]["bids"][0] == {"tricks": 6, "blind": True}
    expect(me.page.locator(".sheet tbody tr")).to_have_count(1)


def test_the_host_fills_and_reopens_seats_and_resigns(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, {"open": True}, {"open": True}])
    host, friend = visit().sit(game), visit().open(f"join/{game.id}/wrong")
    friend.press("Take a seat")
    expect(friend.alert).to_contain_text("invite is not valid")
    friend.open(f"join/{game.id}/{game.invite_code}.").press("Take a seat")
    expect(friend.page.get_by_text("Waiting for 1 more player")).to_be_visible()
    host.press("Start now, with bots")
    expect(friend.page.locator(".hand button")).to_have_count(5)

    host.press("Menu")
    host.page.get_by_text("Change players").click()
    host.button("Open seat").first.click()
    expect(friend.alert).to_have_text("Your seat has been given to someone else.")
    friend.follow("Watch the game")
    host.press("Resign")
    expect(friend.result).to_contain_text("resigned")
    assert friend.cards() == []


def test_house_rules_that_clash_are_explained_in_the_forms_own_words(visit, expect):
    me = visit().open()
    me.page.get_by_text("House rules").click()
    me.page.get_by_label("Players opposite are partners").check()
    me.choose(re.compile("^3$"))
    me.press("Deal")
    expect(me.alert).to_contain_text("or turn off “Players opposite are partners”.")
    me.choose("Stortok")
    me.choose("Traditional")
    me.page.get_by_label("Finished tricks stay on the table").check()
    me.press("Deal")
    expect(me.alert).to_have_text(
        "“Finished tricks stay on the table” cannot be mixed with “A pick-up ends the trick”. "
        "Turn off one of them."
    )


def test_a_server_with_api_keys_is_asked_for_one(visit, expect):
    key = "a-key-for-this-test-only"
    with ServerProcess(api_keys=key) as server:
        me = visit(server).open()
        me.page.get_by_label("API key").fill("wrong")
        me.press("Deal")
        expect(me.alert).to_have_text("The server does not know that API key.")
        me.page.get_by_label("API key").fill(key)
        me.page.get_by_label("Time for a move").select_option("2 minutes")
        me.press("Deal")
        expect(me.page.get_by_role("timer")).to_have_text(re.compile(r"2:00|1:\d\d"))
        assert key not in me.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_what_format_1_stored_still_opens(visit, server, expect):
    game = Game.create(server, spades={}, seats=against_bots(3))
    text = Path(__file__).with_name("storage-format-1.json").read_text()
    text = text.replace("GAME_ID", game.id).replace("SEAT_TOKEN", game.tokens[0])
    me = visit(stored=json.loads(text) | {"cardtable.table.damaged.0": None}).open()
    expect(me.page.get_by_label("Your name")).to_have_value("Robin")
    expect(me.page.get_by_role("radio", name="Traditional")).to_be_checked()
    expect(me.page.get_by_label("Deals")).to_have_value("3")
    expect(me.page.get_by_label("Seat 3")).to_have_value("heuristic")
    me.follow("Spades: You, Fox, Heron and Lynx")
    assert sorted(me.catch_up(game).cards()) == sorted(game.view(0)["hand"])
