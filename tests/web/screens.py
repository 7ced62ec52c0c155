"""A walk through every screen. `python -m tests.web.screens FOLDER` takes their pictures."""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.redis_process import find_program
from tests.support.server_process import ServerProcess
from tests.web.games import BOT_NAMES, JOKERS_SEED, Game, against_bots, overbid
from tests.web.visitor import DESKTOP, Visitor

# A phone's sizes are what it leaves for the page between its browser's bars.
SIZES = {"small": (320, 568), "phone": (390, 720), "sideways": (740, 340), "desktop": DESKTOP}


def walk(visitor, server):
    """Yields each screen's name while the visitor is looking at it."""
    for part in (_setting_up, _spades, _house_rules, _friends, _private_table, _stortok):
        yield from part(visitor, server)


def _setting_up(visitor, server):
    page = visitor.open().page
    page.locator(".setup").wait_for()
    yield "home"
    page.get_by_text("House rules").click()
    yield "house-rules"
    visitor.follow("Replay a saved record")
    page.get_by_label("A record").wait_for()
    yield "record-file"
    seats = [{"name": "Robin"}, {"open": True}, {"bot": "random", "name": "Heron"}, {"open": True}]
    game = Game.create(server, spades={"preset": "whiz"}, seats=seats, clock={"turn": "30s"})
    visitor.open(game.invite).button("Take a seat").wait_for()
    yield "join"
    visitor.sit(game)
    yield "lobby"
    visitor.open("watch/gone").alert.wait_for()
    yield "no-such-game"


def _spades(visitor, server):
    page = visitor.page
    rules = {"preset": "partnership", "maxHands": 3}
    options = {"clock": {"turn": "600s"}, "allowHints": True, "allowRematch": True}
    game = Game.create(server, spades=rules, seats=against_bots(3), **options)
    visitor.sit(game).page.get_by_role("radio", name="4", exact=True).check()
    yield "spades-bidding"

    def must_follow(view):
        is_bound = view["legal"]["cards"] != view["hand"]
        return view["spades"]["handNumber"] == 3 and len(_trick(view)) >= 2 and is_bound

    visitor.open().sit(game.play_until(must_follow))
    yield "spades-trick"
    page.locator(".illegal").first.dispatch_event("click")
    visitor.alert.wait_for()
    yield "spades-refusal"
    for name in ("Menu", "Scores"):
        if visitor.button(name).count():
            visitor.press(name)
            for summary in page.locator("dialog summary").all():
                summary.click()
            yield f"spades-{name.lower()}"
            visitor.press("Close")
    game.finish()
    visitor.result.wait_for()
    yield "spades-result"
    visitor.follow("Replay")
    page.get_by_role("slider").press("End")
    visitor.press("Step back")
    yield "spades-replay-scoring"

    game = Game.create(server, spades={}, seats=against_bots(2), **options)
    visitor.sit(game)
    yield "spades-three-seats"
    game.play_until(lambda view: view["legal"]["blindOffered"], overbid)
    visitor.button("Continue").wait_for()
    yield "spades-scoring"
    visitor.press("Continue")
    page.locator(".offer [aria-disabled=false]").first.wait_for()
    yield "spades-blind"


def _house_rules(visitor, server):
    rules = {"preset": "jokers", "nilPass": 2, "maxHands": 1}
    seats = [*against_bots(2), {"name": "Alexandrina"}]
    game = Game.create(server, spades=rules, seats=seats, seed=JOKERS_SEED)
    game.move(0, {"tricks": 0})
    game.play_until(lambda view: view["legal"]["cards"]).move(0, {"card": "LJ"})
    visitor.sit(game)
    yield "jokers-passing"
    game.move(0, {"card": "2D"})
    visitor.catch_up(game)
    yield "jokers-passed"
    visitor.use_menu("Step away")
    visitor.button("I’m back").wait_for()
    yield "away"
    visitor.press("I’m back")
    visitor.press("Menu")
    visitor.page.get_by_text("Change players").click()
    visitor.button("Mark away").wait_for()
    yield "change-players"
    visitor.button("Open seat").last.click()
    visitor.page.locator(".notice").get_by_label("Invite link").wait_for()
    yield "paused"
    visitor.use_menu("End the game")
    visitor.result.wait_for()
    yield "called-off"
    visitor.open(f"record/{game.id}/0").page.locator(".replay").wait_for()
    visitor.page.get_by_role("slider").fill("10")
    yield "all-hands"


def _friends(visitor, server):
    seats = [{"name": name} for name in ("Robin", "Alexandrina", "Bartholomew", "Christabel")]
    rules = {"preset": "jokers", "nilPass": 3}
    game = Game.create(server, spades=rules, seats=seats, allowRematch=True)
    for seat, tricks in enumerate([0, 0, 5, 5]):
        game.move(seat, {"tricks": tricks})
    game.play_until(lambda view: view["spades"]["phase"] == "SPADES_PHASE_PLAYING")
    visitor.sit(game, 2)
    yield "both-sides-passed"
    game.play_until(lambda view: len(_trick(view)) == 2)
    visitor.catch_up(game)
    yield "first-trick-after-passing"
    visitor.use_menu("Resign")
    visitor.press("Rematch")
    visitor.page.get_by_text("They join by pressing").wait_for()
    yield "rematch"
    Game.shown_to(visitor, server).call(
        "POST", "/replace-seat", game.host_token, json={"seat": 2, "reopen": True}
    )
    visitor.page.get_by_text("You no longer have").wait_for()
    yield "removed"


def _private_table(visitor, server):
    page = visitor.page
    seats = [{"name": name} for name in ("Robin", "Sam", "Bartholomew", "Sam")]
    rules = {"preset": "partnership", "start": {"scores": [100, 0] * 2}}
    clock = {"turn": "600s", "bank": "1800s", "increment": "3s"}
    options = {"private": True, "presence": True, "paused": True, "allowRematch": True}
    game = Game.create(server, spades=rules, seats=seats, clock=clock, allowHints=True, **options)
    visitor.open(f"watch/{game.id}").alert.wait_for()
    yield "private"
    visitor.sit(game)
    yield "everyone-is-seated"
    visitor.press("Start the game")
    visitor.press("Hint")
    page.locator(".hinted").wait_for()
    yield "hint"
    game.move(0, {"tricks": 0})
    visitor.catch_up(game)
    yield "offline"
    visitor.press("Menu")
    page.get_by_text("Continue on another device").click()
    visitor.press("Show a link and QR code")
    page.locator(".qr-code").scroll_into_view_if_needed()
    yield "another-device"
    visitor.press("Close")
    for seat, tricks in ((1, 3), (2, 0)):
        game.move(seat, {"tricks": tricks})
    game.play_until(lambda view: "lastHand" in view["spades"])
    visitor.button("Continue").wait_for()
    yield "two-nils"
    game.call("POST", "/resign", game.tokens[1], json={})
    game.call("POST", "/rematch", game.tokens[1], json={})
    page.get_by_text("A rematch is waiting").wait_for()
    yield "rematch-waiting"


def _trick(view):
    return view["spades"].get("trick", {}).get("cards", [])


def _stortok(visitor, server):
    names = ["Robin", *BOT_NAMES[:3], "A player with a name that goes on and on and on"]
    game = Game.create(server, stortok={"deals": 2}, seats=[{"name": name} for name in names])

    def hoard(view):
        return {"pickUp": True} if view["seat"] == 0 and view["legal"]["pickUp"] else _lowest(view)

    game.play_until(lambda view: len(view["hand"]) >= 20 and view["stortok"]["trick"], hoard)
    visitor.sit(game)
    yield "stortok-twenty-cards"
    if visitor.button("Scores").count():
        visitor.press("Scores")
        yield "stortok-scores"
        visitor.press("Close")
    game.play_until(lambda view: view["stortok"]["dealNumber"] == 2, _lowest)
    visitor.button("Continue").wait_for()
    yield "stortok-scoring"

    game = Game.create(server, stortok={}, seats=[{"name": name} for name in names[:2]])
    game.play_until(lambda view: len(view["hand"]) >= 34 and view["legal"]["pickUp"], hoard)
    visitor.sit(game)
    yield "stortok-34-cards"

    game = Game.create(server, stortok={"openPile": True}, seats=against_bots(1))
    game.play_until(lambda view: len(view["stortok"]["trick"]) > 6)
    visitor.open(f"watch/{game.id}").catch_up(game)
    yield "stortok-spectator"
    visitor.sit(game.finish())
    yield "stortok-result"
    game = Game.create(server, stortok={}, seats=[{"name": name} for name in names])
    game.play_until(lambda view: len(view["hand"]) >= 20, hoard)
    game.call("POST", "/end", game.host_token, json={})
    visitor.sit(game).open(f"record/{game.id}/0").page.get_by_role("slider").press("End")
    visitor.press("Step back")
    yield "five-hands"
    visitor.open().page.get_by_text("Your tables").wait_for()
    visitor.choose("Stortok")
    yield "home-again"


def _lowest(view):
    cards = view["legal"]["cards"]
    if not cards:
        return {"pickUp": True}
    return {"card": min(cards, key=lambda card: "6789TJQKA".index(card[0]))}


def take_pictures(folder):
    with ServerProcess() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_program("chromium"))
        for device, size in SIZES.items():
            visitor = Visitor(browser, server.http_url, size=size)
            for name in walk(visitor, server):
                visitor.page.screenshot(path=folder / f"{device}-{name}.png", full_page=True)


if __name__ == "__main__":
    take_pictures(Path(sys.argv[1]))
