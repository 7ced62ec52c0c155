"""A whole game between two friends: in Firefox, and behind nginx."""

import json

import pytest

from tests.web.games import Game
from tests.web.nginx import nginx

pytestmark = pytest.mark.toolchain

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture
def site(server, tmp_path):
    with nginx(server, tmp_path, tls=True) as site:
        yield site


def test_two_friends_play_behind_nginx_with_tls_and_a_path_prefix(visit, site, server, expect):
    host, friend = (visit(site, ignore_https_errors=True) for _ in range(2))
    host.open().choose("Stortok")
    host.choose("Traditional")
    game, invite = host.open_table_for_two(server)
    assert invite.startswith(f"{host.url}/#/join/")
    friend.page.goto(invite)
    friend.page.get_by_label("Your name").fill(MARKUP)
    friend.button("Take a seat").dblclick()
    for player in (host, friend):
        expect(player.page.locator(".hand button")).to_have_count(5)
    assert not set(host.cards()) & set(friend.cards())

    while "turn" in (view := game.view()):
        (host, friend)[view["turn"]].move_by_keyboard()

    loser = view["result"]["losers"][0]
    expect((host, friend)[loser].result).to_contain_text("You are the Stortok")
    expect(host.result).to_contain_text(MARKUP)
    expect(host.page.get_by_role("log")).to_contain_text(f"{MARKUP} p")
    assert host.page.locator("img").count() == 0


def test_two_friends_play_in_firefox(server, tmp_path):
    from tests.web.firefox import ENTER, Window, firefox

    with firefox(tmp_path) as session:
        host, friend = Window(session), Window(session)
        stored = json.dumps({"format": 1, "pace": "Instant"})
        for player in (host, friend):
            player.go(f"{server.http_url}/icon.svg")
            player.evaluate(f"localStorage['cardtable.preferences'] = '{stored}'")
        host.go(server.http_url)
        host.click("//summary[.='House rules']")
        host.click("//label[contains(., 'Most hands')]/input")
        host.type("1")
        host.focus("//label[contains(., 'Seat 2')]/select")
        host.type("A")
        host.click("//button[.='Open the table']")
        host.find("//label[contains(., 'Invite link')]")
        friend.go(invite := host.evaluate("document.querySelector('.share input').value"))
        friend.click("//button[.='Take a seat']")
        friend.find("//*[@class='hand']/button")

        game = Game(server, invite.split("/")[-2])
        game.host_token = host.evaluate(
            f"JSON.parse(localStorage['cardtable.table.{game.id}.0']).hostToken"
        )
        while "turn" in (view := game.view()):
            player = (host, friend)[view["turn"]]
            player.find(f"//*[@data-version={view['version']}]//*[@class='prompt yours']")
            if view["spades"]["phase"] == "SPADES_PHASE_BIDDING":
                player.click("//label[.='3']/input")
                player.click("//button[.='Bid 3']")
            else:
                player.type(ENTER)
            player.find(f"//*[@data-version>{view['version']}]")

        assert view["version"] == 2 + 4 + 52
        for seat, player in enumerate((host, friend)):
            score = str(view["result"]["points"][seat]).replace("-", "−")
            player.find(f"//*[@aria-label='Result']//tr[th='You'][td/b='{score}']")
        assert session.script_errors == []
