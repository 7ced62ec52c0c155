"""What a tournament says of single hands: `hands.csv`, the lead in points, and the replays."""

import json
import re
from collections import defaultdict
from statistics import fmean

import pytest

from cardtable.cli.main import main
from cardtable.engine.records import replay
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.merge import merge
from tests.support.redis_process import find_program
from tests.tournament.support import game_rows, play, records

NAME = "</script><img src=x>"


@pytest.fixture(scope="module")
def gauntlet(tmp_path_factory):
    out = tmp_path_factory.mktemp("gauntlet")
    table = {"game": "spades", "preset": "jokers", "seats": 4, "rules": {"max_hands": 2}}
    bots = ["random", "heuristic", f"{NAME}=random"]
    return out, play(None, out, **table, bots=bots, gauntlet=True, sets=8, seed="hands")


@pytest.mark.slow
def test_a_gauntlet_is_told_from_the_first_bots_side(gauntlet):
    _, results = gauntlet
    pairs = {pair["opponent"]: pair for pair in results["pairs"]}
    assert results["challenger"] == "random" and pairs.keys() == {"heuristic", NAME}
    assert all(pair["bot"] == "random" and pair["sets"] == 4 for pair in pairs.values())
    assert pairs["heuristic"]["score"] < 0.5 and pairs["heuristic"]["pointsLead"] < 0


def test_there_is_a_row_for_each_hand_of_each_record(gauntlet):
    out, _ = gauntlet
    sheets = [replay(record).view(score_sheet=True).spades.score_sheet for record in records(out)]
    hands = [hand for sheet in sheets for hand in sheet]
    for row, hand in zip(game_rows(out, "hands.csv"), hands, strict=True):
        assert int(row["hand"]) == hand.hand_number
        for seat in range(4):
            side = hand.sides[seat % 2]
            found = [int(row[f"seat{seat}_{each}"]) for each in ("bid", "tricks", "points")]
            assert found == [hand.bids[seat].tricks, hand.tricks_won[seat], side.points]


@pytest.mark.slow
def test_the_lead_is_the_mean_difference_over_those_rows(gauntlet):
    out, results = gauntlet
    leads = defaultdict(list)
    for row in game_rows(out, "hands.csv"):
        points = {row[f"seat{seat}_bot"]: int(row[f"seat{seat}_points"]) for seat in (0, 1)}
        own = points.pop("random")
        rival, theirs = points.popitem()
        leads[rival].append(own - theirs)
    for pair in results["pairs"]:
        low, high = pair["pointsLeadInterval"]
        assert low < pair["pointsLead"] < high
        assert pair["pointsLead"] == pytest.approx(fmean(leads[pair["opponent"]]), abs=1e-3)


def test_sets_stored_without_their_hands_get_them_from_the_records(tmp_path):
    play(None, old := tmp_path / "old", rules={"deals": 2}, preset="classic", sets=2)
    sets = [json.loads(line) for line in (old / "sets.jsonl").read_text().splitlines()]
    for game in (game for each in sets for game in each["games"]):
        del game["hands"]
    (old / "sets.jsonl").write_text("".join(json.dumps(each) + "\n" for each in sets))

    merge([ResultsFolder(old)], ResultsFolder(tmp_path / "new"))
    rows = game_rows(tmp_path / "new", "hands.csv")
    assert len(rows) == 8 and rows == game_rows(old, "hands.csv")


def test_the_report_links_to_every_page_and_to_no_other(gauntlet):
    out, _ = gauntlet
    links = {
        (page.parent / link).resolve()
        for page in [out / "report.html", *(out / "bots").iterdir()]
        for link in re.findall(r'href="([^"#]*)', page.read_text())
    }
    assert links == set(out.resolve().rglob("*.html")) and list((out / "replays").iterdir())


def test_any_record_becomes_a_page(gauntlet, tmp_path):
    out, _ = gauntlet
    with pytest.raises(SystemExit) as stopped:
        main(["replay", str(out / "records/000002-1.json"), "--html", str(tmp_path / "page.html")])
    page = (tmp_path / "page.html").read_text()
    assert stopped.value.code == 0 and "Hand 2" in page and NAME not in page


@pytest.mark.toolchain
def test_in_a_browser_a_replay_shows_every_hand_with_no_server(gauntlet):
    from playwright.sync_api import sync_playwright

    out, _ = gauntlet
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_program("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        page.goto((out / "report.html").as_uri())
        page.locator("#standings a", has_text=NAME).click()
        page.locator("#replays").get_by_text("Game 2").first.click()
        page.wait_for_selector(".hand .card")
        match = replay(ResultsFolder(out).read_record(int(re.findall(r"\d{6}", page.url)[-1]), 2))

        def shown():
            return page.locator(".hand .card").evaluate_all("all => all.map(c => c.dataset.card)")

        assert len(set(shown())) == 52 and NAME in page.locator("bdi").all_text_contents()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        for _ in range(5):
            page.keyboard.press("ArrowRight")
        assert len(shown()) == 51 and match.moves[4] not in shown()
        page.keyboard.press("PageDown")
        assert page.inner_text("#heading") == "Hand 2"
