"""Every screen's layout and accessibility, and the page in the integration guide."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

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

# Seats that other parts overlap, and bid keys that are too narrow for a finger.
CROWDED = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const overlap = (first, second) => {
        const [a, b] = [first, second].map(part => part.getBoundingClientRect());
        return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    };
    return [
        ...all(".plate, .avatar, .heading").filter(
            part => all(".centre > .panel, .bar > *").some(other => overlap(part, other))),
        ...all(".bidding .option").filter(key => key.offsetWidth < 29),
        ...all(".bar").filter(bar => bar.scrollHeight > bar.clientHeight + 1),
    ].map(part => part.outerHTML.slice(0, 120));
}"""


def test_every_screen_fits_four_sizes_and_passes_an_accessibility_audit(visit, server):
    from tests.web.screens import SIZES, walk

    visitor = visit(size=SIZES["phone"])
    page = visitor.page
    page.add_init_script(path=ROOT / "clients/web/node_modules/axe-core/axe.min.js")
    faults = {}
    for screen in walk(visitor, server):
        faults[screen] = page.evaluate(AUDIT)
        for device in ["phone"] if page.locator("dialog").count() else SIZES:
            visitor.resize(SIZES[device])
            faults[screen, device] = page.evaluate(OUT_OF_SIGHT) + page.evaluate(CROWDED)
        visitor.resize(SIZES["phone"])
    assert ("stortok-twenty-cards", "desktop") in faults
    assert {where: found for where, found in faults.items() if found} == {}


def test_the_guides_page_plays_a_game_from_another_origin(visit, server, tmp_path, expect):
    html = re.search(r"```html\n(.*?)```", (ROOT / "docs/frontends.md").read_text(), re.S)[1]
    assert html.count("\n") < 60
    html = html.replace("://127.0.0.1:8080", server.http_url.removeprefix("http")).replace(
        '"0.5s"', '"0s"'
    )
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
