"""A person at the web table."""

import copy
import json
import re
from itertools import chain, repeat

from playwright.sync_api import expect

from tests.support.ports import wait_until
from tests.web.games import Game

DESKTOP = (1280, 800)
PATIENCE_MS = 60_000
STEP_MS = 100

expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(
        self, browser, url, *, size=DESKTOP, pace="Instant", stored=None, fake_time=False, **options
    ):
        self.url = url
        stored = {"cardtable.preferences": {"format": 1, "pace": pace}, **(stored or {})}
        items = [{"name": name, "value": json.dumps(value)} for name, value in stored.items()]
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            storage_state={"origins": [{"origin": url, "localStorage": items}]},
            reduced_motion="reduce",
            **options,
        )
        context.set_default_timeout(PATIENCE_MS)
        if fake_time:
            context.clock.install()
        self.problems = []
        self._use(context.new_page())

    def new_tab(self):
        tab = copy.copy(self)
        tab._use(self.page.context.new_page())
        return tab

    def _use(self, page):
        self.page = page
        self.sent_on_socket, self.received_on_socket, self.questions = [], [], []
        self.page.on("websocket", self._note_messages)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._note_blocked)
        self.page.on("dialog", self._agree)
        self.while_asked = lambda: None
        self.prompt = self.page.locator(".prompt")
        self.result = self.page.locator("[aria-label=Result]")
        self.alert = self.page.get_by_role("alert")

    def _note_messages(self, socket):
        socket.on("framesent", lambda text: self.sent_on_socket.append(json.loads(text)))
        socket.on("framereceived", lambda text: self.received_on_socket.append(json.loads(text)))

    def _agree(self, dialog):
        self.questions.append(dialog.message)
        self.while_asked()
        dialog.accept()

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.problems.append(message.text)

    def open(self, route=""):
        self.page.goto(f"{self.url}/#/{route}")
        return self

    def sit(self, game, seat=0):
        """Opens a game made through the API, as if this browser had taken the seat."""
        key, table = game.saved(seat)
        if not self.page.url.startswith(self.url):
            self.page.goto(f"{self.url}/icon.svg")
        self.page.evaluate(
            "([key, value]) => localStorage.setItem(key, value)",
            [key, json.dumps(table)],
        )
        return self.open(f"play/{game.id}/{seat}").catch_up(game)

    def catch_up(self, game):
        """Waits until the page shows the server's newest version."""
        expect(self.page.locator(".room")).to_have_attribute(
            "data-version", str(game.view()["version"])
        )
        return self

    def wait_until(self, condition):
        """Takes a Python function or a JavaScript expression. The page's events are handled."""
        if isinstance(condition, str):
            return wait_until(lambda: self.page.evaluate(condition), condition)
        return wait_until(lambda: self.page.evaluate("true") and condition(), "the page")

    def wait_until_received(self, version):
        def has_arrived():
            updates = (result.get("update", {}) for result in self.received_on_socket)
            return any(update.get("version") == version for update in updates)

        self.wait_until(has_arrived)

    def resize(self, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.evaluate(
            "async () => { for (let n = 0; n < 2; n++) await new Promise(requestAnimationFrame) }"
        )

    def stop_time(self):
        """Needs a visitor made with `fake_time`."""
        # A running clock could pass the moment at which it is to pause, so the date is fixed first.
        clock, now = self.page.clock, self.page.evaluate("Date.now()") // 1000 + 1
        clock.set_fixed_time(now)
        clock.pause_at(now)
        clock.set_system_time(now)
        return self

    def let_time_pass_until(self, selector, within_ms=PATIENCE_MS):
        """Winds the page's stopped clock on. At the limit, only the network is waited for."""
        steps = chain(repeat(STEP_MS, within_ms // STEP_MS), repeat(1))

        def step():
            self.page.clock.run_for(next(steps))
            return self.page.locator(selector).count()

        wait_until(step, selector)

    def seed_next_game(self):
        """Makes a game that is set up in the browser the same in every run."""

        def add_seed(route):
            route.continue_(post_data=route.request.post_data_json | {"seed": "web"})

        self.page.route("**/v1/games", add_seed, times=1)

    def open_table_for_two(self, server):
        """Finishes the form with Stortok against a friend. Returns the game and its invite link."""
        self.choose("Stortok")
        self.choose(re.compile("^2$"))
        self.fill_seat(2, "A friend")
        self.seed_next_game()
        self.press("Open the table")
        return Game.shown_to(self, server), self.page.get_by_label("Invite link").input_value()

    def press(self, name):
        self.button(name).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def use_menu(self, name):
        self.press("Menu")
        self.press(name)

    def change_player(self, name, how):
        self.press("Menu")
        self.page.get_by_text("Change players").click()
        row = self.page.locator("dialog li", has=self.page.locator("bdi", has_text=name)).first
        row.get_by_role("button", name=how).click()

    def fill_seat(self, number, sitter):
        self.page.get_by_role("combobox", name=f"Seat {number}").select_option(sitter)

    def choose(self, name, exact=False):
        self.page.get_by_role("radio", name=name, exact=exact).first.check()

    def cards(self, where=".hand"):
        faces = self.page.locator(f"{where} [data-face]")
        return faces.evaluate_all("faces => faces.map(face => face.dataset.face)")

    def click_card(self, card, **options):
        """Clicks a card's corner, which its neighbours leave free."""
        self.page.locator(f"[data-card='{card}']").click(
            position={"x": 12, "y": 25}, force=True, **options
        )

    def move_by_keyboard(self, wait=True):
        """Makes the move that has the focus. Returns False instead if the game is over."""
        room = self.page.locator(".room:has(.yours, [aria-label=Result])")
        version, is_over, is_bidding = room.evaluate(
            """room => [room.dataset.version,
                ...[".outcome", ".bidding"].map(part => !!room.querySelector(part))]"""
        )
        if is_over:
            return False
        if is_bidding:
            self.page.keyboard.press("ArrowRight")
        self.page.keyboard.press("Enter")
        if wait:
            self.page.locator(f".room:not([data-version='{version}'])").wait_for()
        return True
