"""Who gets in by which link: spectators of a private table, and a player's second device."""

import re

import pytest

from tests.web.games import Game

pytestmark = pytest.mark.toolchain


def link_in_menu(visitor, label):
    visitor.press("Menu")
    link = visitor.page.get_by_label(label).input_value()
    visitor.press("Close")
    return link


def test_a_seated_player_who_opens_the_watch_link_keeps_their_seat(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, {}])
    me = visit().sit(game, 1).open(f"watch/{game.id}")
    expect(me.page.locator(".hand button")).to_have_count(5)
    me.page.wait_for_url(f"**/play/{game.id}/1")


def test_a_table_is_private_and_its_host_renews_the_watch_link(visit, server, expect):
    host, friend, spectator = visit().open(), visit(), visit()
    host.page.get_by_label("Time bank").select_option("10 minutes")
    game, invite = host.open_table_for_two(server)
    expect(spectator.open(f"watch/{game.id}").page.get_by_text("is private")).to_be_visible()
    friend.page.goto(invite)
    expect(friend.page.get_by_text("Each player has 10 minutes")).to_be_visible()
    friend.press("Take a seat")
    host.press("Start the game")
    spectator.page.goto(invite)
    expect(spectator.alert).to_contain_text("The table is full")

    spectator.page.goto(old := link_in_menu(host, "Watch link"))
    expect(spectator.page.get_by_role("img", name="Connected")).to_have_count(2)
    expect(spectator.page.locator(".bank")).to_have_text([re.compile(r"^9:\d\d"), "10:00"])
    assert spectator.cards() == []
    host.use_menu("Renew the watch link")
    expect(spectator.page.get_by_text("is private")).to_be_visible()
    expect(host.page.get_by_label("Watch link")).not_to_have_value(old)
    spectator.page.goto(host.page.get_by_label("Watch link").input_value())
    host.press("Close")

    host.move_by_keyboard()
    friend.page.goto("about:blank")
    expect(host.prompt).to_have_text("Player 2 to move, but is offline")
    expect(spectator.page.get_by_role("img", name="Offline")).to_have_count(1)


def test_a_seat_is_continued_on_another_device_which_can_be_signed_out(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, {}], private=True, firstDealer=0)
    desk, phone = visit().sit(game, 1), visit()
    desk.press("Menu")
    desk.page.get_by_text("Continue on another device").click()
    desk.press("Show a link and QR code")
    expect(desk.page.get_by_role("img", name="QR code")).to_be_visible()
    phone.page.goto(link := desk.page.get_by_label("Link to your seat").input_value())
    phone.page.wait_for_url(f"**/play/{game.id}/1")
    phone.move_by_keyboard()
    assert desk.catch_up(game).cards() == phone.catch_up(game).cards()
    assert link.rpartition("/")[2] not in desk.page.evaluate("JSON.stringify(localStorage)")

    desk.press("Sign out other devices")
    expect(phone.page.get_by_text("You no longer have this seat")).to_be_visible()
    phone.page.goto(link)
    expect(phone.page.get_by_text("This link no longer works")).to_be_visible()
    game.call("POST", "/resign", game.tokens[0], json={})
    expect(desk.result).to_contain_text("Player 1 resigned.")
