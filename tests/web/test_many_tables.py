"""Twelve tables at once, though a browser makes only six HTTP/1.1 connections to a server."""

import pytest

from tests.web.games import Game, first_legal
from tests.web.nginx import nginx
from tests.web.test_node import ROOT, run

pytestmark = pytest.mark.toolchain

TABLES = 12

FOLLOW_ALL = """async (tables) => {
    const client = new cardtable.Client(new URL(".", location.href));
    window.games = tables.map(([id, token]) => client.game(id, token));
    window.versions = tables.map(() => []);
    games.forEach(async (game, at) => {
        for await (const { version } of game.watch()) versions[at].push(version);
    });
}"""


@pytest.fixture(params=[True, False], ids=["upgrades", "no-upgrades"])
def site(request, server, tmp_path):
    with nginx(server, tmp_path, upgrades=request.param) as site:
        site.has_upgrades = request.param
        yield site


@pytest.fixture
def games(server):
    return [Game.create(server, stortok={}, seats=[{}, {}]) for _ in range(TABLES)]


def test_each_table_in_a_tab_of_its_own_is_played(visit, site, games):
    first = visit(site, stored=dict(game.saved(0) for game in games))
    tabs = [first, *(first.new_tab() for _ in games[1:])]
    for tab, game in zip(tabs, games, strict=True):
        tab.open(f"play/{game.id}/0").catch_up(game)
    for tab, game in zip(tabs, games, strict=True):
        tab.move_by_keyboard()
        game.move(1, first_legal(game.view(1)))
    for tab, game in zip(tabs, games, strict=True):
        tab.catch_up(game)
        assert any("watch" in item for item in tab.sent_on_socket) == site.has_upgrades


def test_one_tab_follows_them_all_with_the_sdk(visit, site, games):
    web, options = ROOT / "clients/web", ["--bundle", "--global-name=cardtable"]
    sdk = run(web, web / "node_modules/.bin/esbuild", "../typescript/dist/index.js", *options)
    me = visit(site)
    me.page.add_init_script(f"{sdk}; window.cardtable = cardtable")
    me.open().page.evaluate(FOLLOW_ALL, [[game.id, game.tokens[0]] for game in games])
    me.wait_until("versions.every((seen) => seen.length)")
    for game in games:
        game.move(0, first_legal(game.view(0)))
    me.page.evaluate("Promise.all(games.map((game) => game.resign()))")
    me.wait_until("versions.every((seen) => seen.at(-1) === 3)")
    assert me.page.evaluate("versions") == [[1, 2, 3]] * TABLES
    watches = [item for item in me.sent_on_socket if "watch" in item]
    assert len(watches) == (TABLES if site.has_upgrades else 0)
