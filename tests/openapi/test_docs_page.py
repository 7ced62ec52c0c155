"""/docs/ in a real browser."""

import json

import pytest

from tests.support.redis_process import find_program
from tests.support.server_process import ServerProcess
from tests.web.conftest import LEAN

pytestmark = pytest.mark.toolchain

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_program("chromium"), args=LEAN)
        page = browser.new_page()
        page.set_default_timeout(60_000)
        yield page
        browser.close()


def send(page, call, answer, **fields):
    """Fills in a call's form, sends it, and returns what it shows once that holds `answer`."""
    form = page.get_by_role("form", name=f"Try {call}")
    for name, value in fields.items():
        form.locator(f"[name={name}]").fill(value)
    form.get_by_role("button", name="Send").click()
    return form.locator("pre", has_text=answer).text_content()


def test_the_page_describes_and_makes_calls_with_no_outside_network(page):
    requested, problems = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and problems.append(line.text))
    with ServerProcess(api_keys="key") as server:
        page.goto(f"{server.http_url}/docs")
        page.locator("#Play summary", has_text="400").click()
        page.locator("#Play li", has_text="MUST_FOLLOW_SUIT").wait_for()
        page.locator("#NewGame summary", has_text="SpadesRules").click()
        page.locator("#NewGame .field > code", has_text="targetScore").wait_for()

        send(page, "NewGame", "INVALID_API_KEY")
        seats = [{"name": MARKUP}, {"open": True}, {"bot": "random"}, {"bot": "random"}]
        game = json.dumps({"spades": {}, "seats": seats})
        assert MARKUP in send(page, "NewGame", "hostToken", apiKey="key", body=game)
        send(page, "GetView", "GAME_STATUS_WAITING")
        send(page, "Watch", "GAME_STATUS_WAITING", fromStart="true")
        assert json.loads(send(page, "JoinGame", "token"))["seat"] == 1
        page.locator("#Watch pre", has_text="GAME_STATUS_PLAYING").wait_for()
        send(page, "Resign", "END_REASON_RESIGNATION")
        assert send(page, "DeleteGame", "{") == "{}"

    assert page.locator("img").count() == 0
    assert problems == []
    assert all(url.startswith(f"{server.http_url}/") for url in requested)
