"""Friends who join, leave, step away and play again, and the host who runs their table."""

import pytest

from tests.web.games import Game, against_bots

pytestmark = pytest.mark.toolchain

OPEN = {"open": True}


def kinds(game):
    return [player["kind"].removeprefix("PLAYER_KIND_") for player in game.view()["players"]]


def test_guests_choose_a_seat_keep_it_and_leave_without_ending_the_table(visit, server, expect):
    seats = [{"name": "Robin"}, OPEN, OPEN, OPEN]
    game = Game.create(server, spades={"preset": "partnership"}, seats=seats)
    host, friend = visit().sit(game), visit().open(f"join/{game.id}/wrong")
    friend.press("Take a seat")
    expect(friend.alert).to_contain_text("invite is not valid")

    # The host's own address is an invite too, even with a chat's full stop after it.
    host.page.wait_for_url(f"**/{game.invite_code}")
    friend.page.goto(f"{host.page.url}.")
    friend.page.get_by_role("listitem").filter(has_text="with Robin").get_by_role("radio").check()
    friend.press("Take a seat")
    friend.page.wait_for_url(f"**/play/{game.id}/2")
    expect(host.page.locator(".seat[data-seat='2']")).to_contain_text("Player 3")

    friend.open(game.invite).page.wait_for_url(f"**/play/{game.id}/2")
    assert kinds(game) == ["PLAYER", "OPEN", "PLAYER", "OPEN"]

    friend.press("Menu")
    expect(friend.button("Resign")).to_have_count(0)
    friend.press("Leave the table")
    expect(friend.page.get_by_text("To play, ask the host")).to_be_visible()
    assert kinds(game) == ["PLAYER", "OPEN", "OPEN", "OPEN"]

    host.use_menu("Cancel the table")
    expect(friend.result).to_contain_text("The host called the game off.")
    assert game.view()["result"]["winners"] == []
    expect(friend.result.get_by_role("link")).to_have_text(["New game"])


def test_seating_a_bot_spares_a_friend_who_joined_during_the_question(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, OPEN, OPEN])
    host = visit().sit(game)
    join = {"inviteCode": game.invite_code, "name": "Sam"}
    host.while_asked = lambda: game.call("POST", "/join", json=join)
    host.change_player("Open seat", "Seat a bot")
    expect(host.alert).to_contain_text("That seat has just changed")
    host.press("Close")
    host.press("Start now, with bots")
    expect(host.page.locator(".hand button")).to_have_count(5)
    assert kinds(game) == ["PLAYER", "PLAYER", "BOT"]


def test_a_seat_reopened_in_play_has_no_clock_and_a_new_invite(visit, server, expect):
    clock = {"turn": "600s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    game = Game.create(server, stortok={}, seats=[{}, OPEN], clock=clock, firstDealer=0)
    host, friend = visit().sit(game), visit().open(game.invite)
    expect(friend.page.get_by_text("Move within 10 minutes, or lose the game.")).to_be_visible()
    friend.press("Take a seat")
    expect(friend.page.locator(".hand button")).to_have_count(5)

    host.change_player("Player 2", "Open seat")
    expect(friend.page.get_by_text("You no longer have this seat")).to_be_visible()
    view = game.view()
    assert (view["turn"], view["paused"], view.get("deadline")) == (1, True, None)
    friend.open(game.invite).press("Take a seat")
    expect(friend.alert).to_contain_text("invite is not valid")

    link = host.page.get_by_role("region", name="Paused").get_by_label("Invite link")
    expect(link).not_to_have_value(f"{server.http_url}/#/{game.invite}")
    friend.page.goto(link.input_value())
    friend.press("Take a seat")
    host.press("Start the game")
    expect(friend.page.get_by_role("timer")).to_be_visible()
    host.use_menu("Resign")
    expect(friend.result).to_contain_text("Player 1 resigned.")


def test_friends_step_away_pause_and_have_a_rematch(visit, server, expect):
    seats = [{"name": "Robin"}, {"bot": "random"}, {"name": "Sam"}, {"bot": "random"}]
    rules = {"preset": "partnership", "maxHands": 1}
    game = Game.create(server, spades=rules, seats=seats, allowRematch=True)
    host, friend = visit().sit(game), visit().sit(game, 2)

    host.use_menu("Step away")
    expect(friend.page.locator(".seat[data-seat='0']")).to_contain_text("Away")
    expect(friend.prompt).to_have_text("Your turn to bid")
    # With nobody left to play against, the bots would only wait.
    friend.press("Menu")
    expect(friend.button("Step away")).to_have_count(0)
    friend.press("Close")
    expect(friend.page.get_by_role("radio", name="nil")).to_be_focused()
    host.press("I’m back")
    expect(friend.page.locator(".seat[data-seat='0']")).not_to_contain_text("Away")

    host.use_menu("Pause")
    expect(friend.page.get_by_text("Paused by the host.")).to_be_visible()
    host.press("Resume")
    expect(friend.prompt).to_have_text("Your turn to bid")

    game.finish()
    friend.press("Rematch")
    expect(friend.page.get_by_text("Waiting for Robin")).to_be_visible()
    expect(host.result).to_contain_text("A rematch is waiting for you.")
    host.press("Rematch")
    for player in (host, friend):
        expect(player.page.locator(".hand button")).to_have_count(13)
    assert Game.shown_to(host, server).id == Game.shown_to(friend, server).id != game.id
    expect(host.page.locator(".seat:has(.partner)")).to_contain_text("Sam")


def test_seating_a_bot_leaves_the_invite_to_the_other_friends(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, {"name": "Sam"}, OPEN])
    host = visit().sit(game)
    host.change_player("Sam", "Seat a bot")
    expect(host.page.locator(".seat[data-kind$=BOT]")).to_have_count(1)
    game.call("POST", "/join", json={"inviteCode": game.invite_code})
    assert "The invite link keeps working" in host.questions[0]


def test_a_host_with_no_seat_is_told_of_the_rematch_and_runs_it(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}] * 3, allowRematch=True)
    host, friend = visit().sit(game), visit().sit(game, 1)
    host.use_menu("Leave to a bot")
    host.page.wait_for_url(f"**/watch/{game.id}")
    game.call("POST", "/resign", game.tokens[2], json={})
    friend.press("Rematch")
    expect(host.result).to_contain_text("The players have asked for a rematch.")
    expect(host.open().page.get_by_role("region", name="Your tables")).to_contain_text("A rematch")
    host.page.locator(f"[href*='{game.id}']").click()
    host.press("Host the rematch")
    host.press("Start now, with bots")
    expect(friend.page.locator(".hand button")).to_have_count(5)


def test_home_lists_every_live_table_above_the_form(visit, server, expect):
    oldest = Game.create(server, spades={}, seats=against_bots(3))
    newer = [Game.create(server, stortok={}, seats=[{}, OPEN]) for _ in range(7)]
    stored = dict(game.saved(0, savedAt=at) for at, game in enumerate([oldest, *newer]))
    gone = {"format": 1, "seat": 0, "savedAt": 100, "isDone": True}
    stored |= {f"cardtable.table.gone{n}.0": gone | {"gameId": f"gone{n}"} for n in range(45)}
    me = visit(size=(320, 568), stored=stored).open()
    # Saving one more table makes room among those that are over or gone, and no others.
    me.press("Deal")
    Game.shown_to(me, server)
    rows = me.open().page.get_by_role("region", name="Your tables").get_by_role("listitem")
    expect(rows).to_have_count(9)
    row = rows.filter(has=me.page.locator(f"[href*='{oldest.id}']"))
    expect(row).to_contain_text("Your turn")
    expect(row).to_be_in_viewport()
