"""Nobody loses time to the page: not the host, a newcomer, or a player who reads the scores."""

import re
from datetime import datetime

import pytest

from tests.support.ports import wait_until
from tests.web.games import Game, against_bots, first_legal

pytestmark = pytest.mark.toolchain

# A headless page is always in sight and has no speaker, so both are stood in for.
LOOK_AWAY = """() => {
    document.hasFocus = () => false;
    window.tones = 0;
    OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => { tones++; };
}"""


def seconds_left(view):
    deadline, now = (datetime.fromisoformat(view[field]) for field in ("deadline", "serverTime"))
    return (deadline - now).total_seconds()


def test_the_host_is_called_back_and_starts_the_clock(visit, server, expect):
    host, friend = visit().open(), visit()
    host.page.get_by_label("Time for a move").select_option("2 minutes")
    host.page.get_by_label("Running out loses the game").check()
    game, invite = host.open_table_for_two(server)
    host.page.evaluate(LOOK_AWAY)
    friend.page.goto(invite)
    friend.press("Take a seat")
    expect(friend.page.locator(".hand button")).to_have_count(5)
    assert "deadline" not in game.view()
    expect(friend.page.get_by_text("once the host starts")).to_be_visible()
    expect(host.page).to_have_title(re.compile("^Everyone is seated"))
    host.wait_until("tones")

    host.press("Menu")
    host.page.get_by_label("A sound on my turn").uncheck()
    host.press("Close")
    host.page.evaluate("tones = 0")
    host.press("Start the game")
    expect(host.page).to_have_title(re.compile("^Your turn"))
    assert host.page.evaluate("tones") == 0

    friend.page.evaluate(LOOK_AWAY)
    host.move_by_keyboard()
    friend.wait_until("tones")


def test_a_rematchs_clock_waits_for_a_host_who_had_to_wait(visit, server, expect):
    clock = {"turn": "600s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    game = Game.create(server, stortok={}, seats=[{}, {}], clock=clock, allowRematch=True)
    game.call("POST", "/resign", game.tokens[1], json={})
    host = visit().sit(game)
    host.press("Rematch")
    expect(host.page.get_by_text("Waiting for Player 2")).to_be_visible()
    assert "deadline" not in game.call("POST", "/rematch", game.tokens[1], json={})["view"]
    expect(host.page).to_have_title(re.compile("^Everyone is seated"))
    host.press("Start the game")
    expect(host.page.get_by_role("timer")).to_be_visible()


def test_a_newcomer_does_not_inherit_a_spent_clock(visit, server, expect):
    game = Game.create(server, stortok={}, seats=[{}, {}], clock={"turn": "600s"}, firstDealer=0)
    host = visit().sit(game)
    wait_until(lambda: seconds_left(game.view()) < 598, "some time to be spent")
    host.change_player("Player 2", "Open seat")
    invite = host.page.get_by_role("region", name="Paused").get_by_label("Invite link")
    expect(invite).not_to_have_value(re.compile(game.invite_code))
    friend = visit()
    friend.page.goto(invite.input_value())
    friend.press("Take a seat")
    friend.page.locator(".hand").wait_for()
    resumed = game.call("POST", "/pause", game.host_token, json={"paused": False})
    assert seconds_left(resumed["view"]) > 599


def reading_the_scores(visit, server, clock):
    """A player with a hand's scoring on screen, whose turn is next."""
    game = Game.create(server, spades={}, seats=against_bots(3), clock=clock)
    game.play_until(lambda view: len(view["hand"]) == 1)
    me = visit(fake_time=True).sit(game)
    me.move_by_keyboard(wait=False)
    me.button("Continue").wait_for()
    return me.stop_time(), game


@pytest.mark.parametrize(("limit", "seconds"), [("turn", 570), ("bank", 8)])
def test_the_scoring_gives_way_while_there_is_time_to_move(visit, server, limit, seconds):
    me, _ = reading_the_scores(visit, server, {limit: "600s"})
    me.page.clock.fast_forward(seconds * 1000)
    me.let_time_pass_until(".yours", within_ms=1000)


def test_the_scoring_does_not_hide_the_end_of_the_game(visit, server):
    me, game = reading_the_scores(visit, server, {"turn": "600s"})
    game.call("POST", "/end", game.host_token, json={})
    me.let_time_pass_until("[aria-label=Result]", within_ms=6000)


def test_a_backlog_takes_little_of_ones_own_clock(visit, server):
    game = Game.create(server, spades={}, seats=[{}] * 4, clock={"turn": "600s"})
    me = visit(pace="Relaxed", fake_time=True).sit(game).stop_time()
    for _ in range(16):
        game.move(turn := game.view()["turn"], first_legal(game.view(turn)))
    version = game.play_until(lambda view: view["seat"] == 0).view()["version"]
    me.wait_until_received(version)
    me.let_time_pass_until(f".room[data-version='{version}'] .yours", within_ms=3500)


def test_a_move_by_the_clock_stays_announced_after_a_reload(visit, server, expect):
    rules, seats = {"blindDeficit": 0}, [{}] * 3
    game = Game.create(server, spades=rules, seats=seats, clock={"turn": "0.5s"}, paused=True)
    me = visit(size=(375, 553)).sit(game)
    game.call("POST", "/pause", game.host_token, json={"paused": False})
    wait_until(lambda: game.view()["turn"] != 0, "the clock")
    game.call("POST", "/pause", game.host_token, json={"paused": True})
    for _ in range(2):
        expect(me.catch_up(game).page.locator(".note")).to_contain_text("Time ran out. You ")
        me.press("Scores")
        expect(me.page.get_by_role("dialog")).to_contain_text(
            "Time ran out. You did not bid blind."
        )
        me.page.reload()
