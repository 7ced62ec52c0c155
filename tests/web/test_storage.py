"""What each release stored in a browser still opens. The fixtures' secrets are placeholders."""

import json
from pathlib import Path

import pytest

from tests.web.games import Game, against_bots

pytestmark = pytest.mark.toolchain

OPEN = {"open": True}


def stored_by(release, games):
    """A release's storage, with each prefix's placeholders filled in from its game."""
    text = Path(__file__).with_name(f"storage-{release}.json").read_text()
    for prefix, game in games.items():
        for placeholder, value in {
            "GAME_ID": game.id,
            "SEAT_TOKEN": game.tokens[0],
            "HOST_TOKEN": game.host_token,
            "INVITE_CODE": game.invite_code,
        }.items():
            text = text.replace(prefix + placeholder, value)
    return json.loads(text)


def test_the_storage_of_199863a_opens(visit, server, expect):
    game = Game.create(server, spades={}, seats=against_bots(3))
    me = visit(stored=stored_by("199863a", {"": game}) | {"cardtable.table.damaged.0": None}).open()
    expect(me.page.get_by_label("Your name")).to_have_value("Robin")
    expect(me.page.get_by_role("radio", name="Traditional")).to_be_checked()
    expect(me.page.get_by_label("Deals")).to_have_value("3")
    expect(me.page.get_by_role("combobox", name="Seat 3")).to_have_value("heuristic")
    me.follow("Spades: You, Fox, Heron and Lynx")
    assert sorted(me.catch_up(game).cards()) == sorted(game.view(0)["hand"])


def test_the_storage_of_f547d91_opens(visit, server, expect):
    playing, finished = (Game.create(server, spades={}, seats=against_bots(3)) for _ in range(2))
    finished.call("POST", "/resign", finished.tokens[0], json={})
    hosted, joining = (Game.create(server, stortok={}, seats=[{}, OPEN]) for _ in range(2))
    games = {"PLAYING_": playing, "FINISHED_": finished, "HOSTED_": hosted, "JOINING_": joining}
    me = visit(stored=stored_by("f547d91", games)).open()

    expect(me.page.get_by_label("Deals")).to_have_value("3")
    expect(me.page.get_by_role("combobox", name="Seat 2")).to_have_value("(friend)")
    expect(me.page.get_by_label("Time for a move")).to_have_value("30")
    for switch in ("Running out loses the game", "Allow hints"):
        expect(me.page.get_by_label(switch)).to_be_checked()
    expect(me.page.get_by_role("region", name="Finished games")).to_contain_text("Spades: You")

    me.page.locator(f"[href*='{playing.id}']").click()
    assert sorted(me.catch_up(playing).cards(".four-colours")) == sorted(playing.view(0)["hand"])
    me.open().page.locator(f"[href*='{hosted.id}']").click()
    expect(me.page.get_by_label("Invite link")).to_have_value(f"{me.url}/#/{hosted.invite}")
    # A join that was never answered is sent again.
    me.open(joining.invite).page.wait_for_url(f"**/play/{joining.id}/1")
    assert joining.view()["players"][1]["name"] == "Robin"
