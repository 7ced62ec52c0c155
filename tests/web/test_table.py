"""The web table in Chromium, against a real server on Redis."""

import re

import httpx
import pytest

from tests.support.server_process import ServerProcess
from tests.web.games import JOKERS_SEED, Game, against_bots, in_mid_trick

pytestmark = pytest.mark.toolchain


def options_of(server, game):
    games = httpx.get(f"{server.http_url}/v1/rules").json()["games"]
    [options] = (info["options"] for info in games if info["name"] == game)
    return {option["name"]: option for option in options}


def titles_of(server, game):
    return {name: option["title"] for name, option in options_of(server, game).items()}


def test_spades_is_set_up_played_by_keyboard_and_replayed(visit, server, expect):
    me = visit().open()
    me.choose("Partnership")
    me.page.get_by_text("House rules").click()
    me.page.get_by_label("Most hands").fill("1")
    me.fill_seat(2, "Random bot")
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
    expect(me.result.get_by_role("row", name="You").locator("b")).to_have_text(score)

    me.follow("Replay")
    expect(me.page.get_by_role("status")).to_have_text("Lynx dealt.")
    assert (len(me.cards()), me.cards(".trick")) == (13, [])
    while "took the trick" not in me.page.get_by_role("status").inner_text():
        me.page.keyboard.press("ArrowRight")
    assert (len(me.cards()), me.cards(".trick")) == (12, view["spades"]["tricks"][0]["cards"])
    me.page.get_by_role("slider").press("End")
    expect(me.result).to_be_visible()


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
    me.wait_until(lambda: any("watch" in item for item in me.sent_on_socket))
    first = me.page.locator(".legal").first
    first.evaluate("card => { card.click(); card.click(); }")
    me.page.locator(f".hand > :nth-child({held})").wait_for(state="detached")
    me.catch_up(game)
    # The second half of a double click, landing after the next turn has come round.
    first.dispatch_event("click", {"detail": 2})
    wanted = me.cards(".legal")[-1]
    me.click_card(wanted)
    me.page.locator(f"[data-card='{wanted}']").wait_for(state="detached")
    assert [item["play"]["card"] for item in me.sent_on_socket if "play" in item][1:] == [wanted]
    assert len(game.view(0)["hand"]) == held - 2


def test_a_hand_of_jokers_with_passing_is_played_on_a_phone(visit, server, expect):
    rules = {"preset": "jokers", "maxHands": 1, "nilPass": 2}
    game = Game.create(server, spades=rules, seats=against_bots(3), seed=JOKERS_SEED)
    me = visit(size=(320, 568)).sit(game)
    trumps = game.view()["spades"]["trumps"]
    held = [card for card in reversed(trumps) if card in me.cards()]
    assert {"BJ", "2D"} <= set(held)
    assert me.cards()[-len(held) :] == held
    expect(me.page.get_by_role("img", name="big joker, trump")).to_be_visible()

    me.choose("nil")
    me.press("Bid nil")
    expect(me.prompt).to_have_text("Pass 2 cards to Heron")
    me.click_card("BJ")
    expect(me.prompt).to_have_text("Pass 1 more card to Heron")
    me.click_card("2D")
    expect(me.prompt).to_have_text("Your turn to lead")
    received = game.view(0)["spades"]["passing"]["cardsReceived"]
    assert me.cards("[aria-label=Passing]") == ["BJ", "2D", *received]
    expect(me.page.locator(".chip[data-face=BJ]")).to_have_attribute("data-trump", "high")
    spectator = visit().open(f"watch/{game.id}").catch_up(game)
    assert spectator.cards("body") == []

    while me.move_by_keyboard():
        pass
    expect(me.result).to_contain_text(re.compile(r"nil: [+−]100"))


def test_passed_cards_are_named_until_the_first_trick_is_taken(visit, server, expect):
    game = Game.create(server, spades={"preset": "jokers", "nilPass": 1}, seats=[{}] * 4)
    for seat, tricks in enumerate([0, 0, 5, 5]):
        game.move(seat, {"tricks": tricks})
    game.play_until(lambda view: view["spades"]["phase"] == "SPADES_PHASE_PLAYING")
    me, passing = visit().sit(game, 2), game.view(2)["spades"]["passing"]
    assert me.cards("[aria-label=Passing]") == passing["cardsReceived"] + passing["cardsGiven"]

    game.play_until(lambda view: view["spades"].get("trick", {}).get("cards"))
    [(rank, suit)] = passing["cardsReceived"]
    card = rank.replace("T", "10") + "♣♦♥♠"["CDHS".index(suit)]
    expect(me.page.locator(".note")).to_contain_text(f"You were passed {card}")
    game.play_until(lambda view: "lastTrick" in view["spades"])
    expect(me.page.locator(".note")).to_have_count(0)


def test_the_form_has_the_servers_options_and_keeps_changes_to_them(visit, server, expect):
    me = visit().open()
    me.page.get_by_text("House rules").click()
    for option in options_of(server, "spades").values():
        expect(me.page.locator(".house-rules")).to_contain_text(option["description"])
    titles = titles_of(server, "spades")
    me.page.get_by_label(titles["targetScore"], exact=True).fill("250")
    for seat in (1, 3):
        me.page.get_by_label(f"{titles['start.scores']}, seat {seat}").fill("40")
    me.choose("Jokers")
    expect(me.page.get_by_text(f"Changed from the preset: {titles['targetScore']}")).to_be_visible()
    me.choose("Stortok")
    me.choose("Spades")
    expect(me.page.get_by_label(titles["targetScore"], exact=True)).to_have_value("250")
    me.page.get_by_label("Allow hints").check()
    me.press("Deal")
    view = Game.shown_to(me, server).view()
    rules = view["spades"]["rules"]
    assert (rules["preset"], rules["targetScore"], rules["minBid"]) == ("jokers", 250, 4)
    assert view["spades"]["scores"] == [40, 0, 40, 0]
    assert view["allowHints"] and view["allowRematch"]


def test_house_rules_that_clash_are_explained_in_the_forms_own_words(visit, server, expect):
    me = visit().open()
    me.page.get_by_text("House rules").click()
    me.page.get_by_label("Partnerships").check()
    me.choose(re.compile("^3$"))
    me.press("Deal")
    expect(me.alert).to_contain_text("or turn off “Partnerships”.")
    titles = titles_of(server, "stortok")
    me.choose("Stortok")
    me.choose("Traditional")
    me.page.get_by_label(titles["openPile"]).check()
    me.press("Deal")
    expect(me.alert).to_have_text(
        f"“{titles['openPile']}” cannot be mixed with “{titles['pickUpEndsTrick']}”. "
        "Turn off one of them."
    )


def test_a_server_with_api_keys_is_asked_for_one(visit, expect):
    key = "a-key-for-this-test-only"
    with ServerProcess(api_keys=key) as server:
        me = visit(server, size=(390, 720)).open()
        me.page.get_by_label("API key").fill("wrong")
        field, deal = (
            me.page.get_by_label("API key").bounding_box(),
            me.button("Deal").bounding_box(),
        )
        assert field["y"] + field["height"] < deal["y"]
        me.press("Deal")
        expect(me.alert).to_have_text("The server does not know that API key.")
        me.page.get_by_label("API key").fill(key)
        me.page.get_by_label("Time for a move").select_option("2 minutes")
        me.press("Deal")
        expect(me.page.get_by_role("timer")).to_have_text(re.compile(r"2:00|1:\d\d"))
        assert key not in me.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

        me.use_menu("Resign")
        me.follow("Replay")
        me.page.reload()
        me.follow("All hands")
        expect(me.page.locator(".all-hands [data-face]")).to_have_count(52)
