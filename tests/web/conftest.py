import pytest

from tests.support.redis_process import find_program

# An emulated GPU, and address bars that nobody sees, would take much of the tests' time.
LEAN = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
]


# Playwright is imported late, since `make test` collects these files without it.
@pytest.fixture(scope="session")
def expect():
    from tests.web.visitor import expect

    return expect


# Playwright holds its thread's event loop, so it must be gone before another module's tests run.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=find_program("chromium"),
            args=LEAN,
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, server):
    """Opens browsers that share nothing, and fails the test if a script or the CSP complains."""
    from tests.web.visitor import Visitor

    visitors = []

    def open_browser(at=server, **options):
        visitors.append(Visitor(browser, at.http_url, **options))
        return visitors[-1]

    yield open_browser
    for visitor in visitors:
        visitor.page.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
