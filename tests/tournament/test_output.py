import os
import pty
import re
import subprocess
from html.parser import HTMLParser
from typing import get_args

import pytest

from cardtable.cli.main import main
from cardtable.tournament.folder import bot_page_name
from cardtable.tournament.outcomes import Cause
from cardtable.tournament.output import wording
from tests.support.redis_process import find_program
from tests.tournament.support import CARDTABLE, game_rows, play, standings

NAMES = ["<script>alert(1)</script>", '=HYPERLINK("x","y")', "[bold]:smile: Åsa, 猫", "a;@b"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.add(data)


@pytest.fixture(scope="module")
def out(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    play(server, folder, bots=[f"{name}=random" for name in NAMES], sets=6, seed="</code><img>")
    return folder


@pytest.mark.parametrize("name", ["report.html", *map(bot_page_name, NAMES)])
def test_each_page_is_self_contained_and_names_stay_text(out, name):
    assert re.fullmatch(r"(bots/)?[\w-][\w.-]*", name, re.A)
    page = Page((out / name).read_text("utf-8"))
    assert set(NAMES) <= page.texts and "svg" in page.tags
    assert not page.tags & {"script", "img", "link"} and "src" not in page.attributes


@pytest.mark.parametrize("name", ["games.csv", "hands.csv"])
def test_no_name_is_a_formula_in_the_csv(out, name):
    cells = {row["seat0_bot"] for row in game_rows(out, name)}
    assert cells == {NAMES[0], "'" + NAMES[1], NAMES[2], "a;'@b"}


def test_names_stay_text_in_the_terminal(out, tmp_path, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["tournament", "merge", str(out), "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    assert stopped.value.code == 0 and all(name in printed for name in NAMES)


@pytest.mark.slow
def test_a_terminal_gets_a_live_bar_and_table(server, tmp_path):
    ours, theirs = pty.openpty()
    flags = ["--game=stortok", "--bot=[/x]=random", "--bot=heuristic", "--seats=2", "--sets=3"]
    flags += [f"--server={server.grpc_address}", f"--out={tmp_path}"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen(
        [*CARDTABLE, "tournament", *flags], stderr=theirs, env=environment
    ) as run:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", 0) as screen:
            try:
                while chunk := screen.read(4096):
                    shown += chunk
            except OSError:
                pass  # This is how Linux ends a terminal's output.
    assert run.returncode == 0
    assert all(part in shown.decode() for part in ("0/3", "━", "[/x]", "Forfeits"))


def test_the_report_has_words_for_every_cause_of_a_forfeit():
    assert set(wording.CAUSES) == set(get_args(Cause))


def test_the_ends_of_a_narrow_interval_never_look_the_same():
    assert wording.share_range((0.49996, 0.50004)) == "0.49996 to 0.50004"
    assert wording.percent_range((0, 0.00004)) == "0.000 to 0.004"
    assert wording.elo_range((-0.2, 0.2)) == "-0.20 to +0.20"


@pytest.mark.toolchain
def test_in_a_browser_the_plot_is_to_scale_and_fits_a_phone(out):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_program("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto((out / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        def middles(selector):
            boxes = [each.bounding_box() for each in page.locator(selector).all()]
            return [box["x"] + box["width"] / 2 for box in boxes]

        left, *_, right = middles("#standings text")
        low, *_, high = map(float, page.locator("#standings text").all_text_contents())
        drawn = [
            low + (high - low) * (x - left) / (right - left) for x in middles("#standings circle")
        ]
        assert drawn == pytest.approx([bot["elo"] for bot in standings(out)["bots"]], abs=5)
