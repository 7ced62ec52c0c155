"""Every screen's layout and accessibility, and the page in the integration guide."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.web.games import Game, against_bots

pytestmark = pytest.mark.toolchain

ROOT = Path(__file__).parents[2]

AUDIT = """async () => (await axe.run({resultTypes: ["violations"]})).violations.map(
    ({id, nodes}) => `${id}: ${nodes.map(node => node.target)}`)"""

# The cards whose corner is covered or off screen, and anything that sticks out sideways.
OUT_OF_SIGHT = """() => [
    ...[...document.querySelectorAll("body:not(:has(dialog)) .hand button")].filter(card => {
        const {x, y, width} = card.getBoundingClientRect();
        return !card.contains(document.elementFromPoint(x + width * 0.3, y + width * 0.5));
    }),
    ...[...document.querySelectorAll("button, input, .plate, .panel, table")].filter(part => {
        const {left, right} = part.getBoundingClientRect();
        return left < 0 || right > innerWidth;
    }),
].map(part => part.outerHTML.slice(0, 120))"""

UNDER_THE_BID_PANEL = """() => {
    const panel = document.querySelector(".bidding").getBoundingClientRect();
    return [...document.querySelectorAll(".plate, .avatar, .clock")].flatMap(part => {
        const {left, right, top, bottom} = part.getBoundingClientRect();
        const across = Math.min(right, panel.right) - Math.max(left, panel.left);
        const down = Math.min(bottom, panel.bottom) - Math.max(top, panel.top);
        return across > 1 && down > 1 ? [`${part.className}: ${across} by ${down}`] : [];
    });
}"""


def test_every_screen_fits_three_sizes_and_passes_an_accessibility_audit(visit, server):
    from tests.web.screens import SIZES, walk

    visitor = visit(size=SIZES["phone"])
    page = visitor.page
    page.add_init_script(path=ROOT / "clients/web/node_modules/axe-core/axe.min.js")
    faults = {}
    for screen in walk(visitor, server):
        faults[screen] = page.evaluate(AUDIT)
        for device in ["phone"] if page.locator("dialog").count() else SIZES:
            visitor.resize(SIZES[device])
            faults[screen, device] = page.evaluate(OUT_OF_SIGHT)
        visitor.resize(SIZES["phone"])
    assert ("stortok-twenty-cards", "desktop") in faults
    assert {where: found for where, found in faults.items() if found} == {}


def test_the_bid_panel_leaves_every_seat_in_sight_on_small_phones(visit, server):
    visitor, covered = visit(), {}
    for preset, bots in (("partnership", 3), ("classic", 2)):
        rules, clock = {"preset": preset}, {"turn": "600s"}
        visitor.sit(Game.create(server, spades=rules, seats=against_bots(bots), clock=clock))
        visitor.page.locator(".bidding").wait_for()
        for size in ((320, 568), (320, 660), (360, 568), (375, 568), (414, 620)):
            visitor.resize(size)
            covered[preset, size] = visitor.page.evaluate(UNDER_THE_BID_PANEL)
    assert {where: found for where, found in covered.items() if found} == {}


def test_the_guides_page_plays_a_game_from_another_origin(visit, server, tmp_path, expect):
    html = re.search(r"```html\n(.*?)```", (ROOT / "docs/frontends.md").read_text(), re.S)[1]
    html = html.replace("http://127.0.0.1:8080", server.http_url).replace('"0.5s"', '"0s"')
    (tmp_path / "index.html").write_text(html)
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = visit().page
        page.goto(f"http://127.0.0.1:{site.server_port}")
        site.shutdown()
    for _ in range(1 + 13):
        button = page.wait_for_selector("button")
        button.click()
        button.wait_for_element_state("hidden")
    expect(page.locator("#table")).to_contain_text(re.compile(r"Final scores: -?\d+,"))
