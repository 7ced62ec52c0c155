"""The web table on a network that drops and stalls bytes, and through outages."""

import re

import pytest

from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.web.games import Game, against_bots, first_legal, in_mid_trick
from tests.web.proxy import Proxy

pytestmark = pytest.mark.toolchain


@pytest.fixture
def proxy(server):
    proxy = Proxy(server)
    yield proxy
    proxy.close()


@pytest.fixture
def sit_with_a_dead_socket(visit, proxy):
    """The page's clock is stopped, so that a test can say how long the recovery took."""

    def sit(game, seat):
        me = visit(proxy, fake_time=True).sit(game, seat)
        me.wait_until(lambda: any("watch" in item for item in me.sent_on_socket))
        assert proxy.stall_streams()
        return me.stop_time()

    return sit


def test_an_unanswered_move_shows_that_the_socket_is_dead(server, sit_with_a_dead_socket, expect):
    game = in_mid_trick(server)
    me, before = sit_with_a_dead_socket(game, 0), game.view(0)
    me.click_card(before["legal"]["cards"][0])
    expect(me.prompt).to_contain_text("Sending")
    wait_until(lambda: game.view()["version"] > before["version"], "the move")
    me.let_time_pass_until(showing(game), within_ms=5000)
    assert sorted(me.cards()) == sorted(game.view(0)["hand"])
    assert len(me.cards()) == len(before["hand"]) - 1


def test_a_dead_socket_does_not_hide_a_running_clock(server, sit_with_a_dead_socket, expect):
    clock = {"turn": "120s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    game = Game.create(server, stortok={}, seats=[{}, {}], clock=clock)
    me = sit_with_a_dead_socket(game, 1)
    game.move(0, first_legal(game.view(0)))
    me.let_time_pass_until(showing(game), within_ms=8000)
    expect(me.page.locator(".bottom").get_by_role("timer")).to_be_visible()


def test_the_hosts_calls_show_that_the_socket_is_dead(server, sit_with_a_dead_socket):
    me = sit_with_a_dead_socket(in_mid_trick(server), 0)
    with me.page.expect_response("**/pause"):
        me.use_menu("Pause")
    me.let_time_pass_until("[aria-label=Paused]", within_ms=6000)


def showing(game):
    return f".room[data-version='{game.view()['version']}']"


def test_a_bid_made_offline_is_locked_until_it_lands(visit, server, proxy, expect):
    game = Game.create(server, spades={}, seats=against_bots(3))
    me = visit(proxy).sit(game)
    proxy.is_offline = True
    me.choose("2", exact=True)
    me.press("Bid 2")
    expect(me.prompt).to_have_text("Sending: bid 2…")
    expect(me.page.get_by_role("radio", name="5", exact=True)).to_be_disabled()
    expect(me.button("Bid 2")).to_be_disabled()
    expect(me.alert).to_have_text("The server is not answering. Still trying…")
    proxy.is_offline = False
    expect(me.page.locator(".bottom .tally")).to_have_text("0 / 2")
    expect(me.alert).to_have_count(0)


def test_a_seat_whose_answer_was_lost_is_entered_after_a_reload(visit, server, proxy, expect):
    game = Game.create(server, stortok={}, seats=[{}, {"open": True}], private=True)
    friend = visit(proxy).open(game.invite)
    proxy.loses_answers_to = b"/join"
    friend.press("Take a seat")
    wait_until(lambda: proxy.answers_lost, "the answer to be lost")
    assert game.view()["status"] == "GAME_STATUS_PLAYING"
    friend.page.goto("about:blank")
    proxy.loses_answers_to = None
    expect(friend.open(game.invite).page.locator(".hand button")).to_have_count(5)


def test_outages_are_announced_and_lose_neither_a_move_nor_a_seat(visit, expect):
    with RedisProcess() as redis, ServerProcess(redis_url=redis.url) as server:
        game = in_mid_trick(server)
        me, before = visit(server).sit(game), game.view(0)

        # Started once without its Redis, the server knows no game.
        server.kill()
        expect(me.alert).to_contain_text("Reconnecting")
        with ServerProcess(http_port=server.settings["http_port"]):
            expect(me.open().page.get_by_text("1 saved table could not be opened")).to_be_visible()
        server.start()
        me.page.reload()
        me.follow("Spades: You, Fox, Heron and Lynx")

        card = before["legal"]["cards"][0]
        me.catch_up(game)
        redis.freeze()
        me.click_card(card)
        expect(me.alert).to_have_text("The server is not answering. Still trying…")
        server.kill()
        redis.thaw()
        server.start()
        expect(me.page.locator(".hand button")).to_have_count(len(before["hand"]) - 1)
        expect(me.catch_up(game).alert).to_have_count(0)
        assert set(me.cards()) == set(game.view(0)["hand"]) == set(before["hand"]) - {card}
        expect(me.page.get_by_role("log").get_by_text("You played")).to_have_count(1)


def test_the_home_page_does_not_take_an_outage_for_expired_games(visit, expect):
    with RedisProcess() as redis, ServerProcess(redis_url=redis.url) as server:
        game = Game.create(server, spades={}, seats=against_bots(3))
        me = visit(server, stored=dict([game.saved(0)]))
        redis.kill()
        me.open().page.locator(".setup").wait_for()
        assert me.button("Forget them").count() == 0
        expect(me.alert).to_contain_text("Can’t reach the server")


def test_a_card_that_waits_out_an_outage_is_played_or_its_loss_is_told(
    visit, server, proxy, expect
):
    game = Game.create(server, stortok={}, seats=[{}, {}], clock={"turn": "600s"})
    me = visit(proxy).sit(game)

    def press_during_outage(meanwhile):
        proxy.is_offline = True
        me.move_by_keyboard(wait=False)
        expect(me.prompt).to_contain_text("Sending")
        meanwhile()
        proxy.is_offline = False

    def restart_the_clock():
        """Makes new versions and no move, as a server that comes back does."""
        for paused in (True, False):
            game.call("POST", "/pause", game.host_token, json={"paused": paused})

    press_during_outage(restart_the_clock)
    expect(me.page.get_by_role("log")).to_contain_text(re.compile("You (played|picked)"))
    me.catch_up(game.play_until(lambda view: view["seat"] == 0))
    press_during_outage(lambda: game.move(0, first_legal(game.view(0))))
    expect(me.alert).to_contain_text("was not made. The game had moved on.")
