"""Chromium, started once for each test file. Ask for the `visit` fixture."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

LAPTOP, TABLET = {"width": 1366, "height": 800}, {"width": 820, "height": 1180}
PATIENCE_MS = 60_000


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def launch():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        yield browser


def sign_in(browser, link, viewport=LAPTOP, **options):
    """A page in a profile of its own that has opened `link`.

    `page.outside` lists what it asked of any other origin; those requests are stopped in the browser.
    `page.received` holds every WebSocket message that it was sent.
    """
    context = browser.new_context(viewport=viewport, **options)
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.outside, page.received = [], []
    home = urlsplit(link).netloc

    def stop(route):
        page.outside.append(route.request.url)
        route.abort()

    context.route(re.compile(rf"^https?://(?!{re.escape(home)}/)"), stop)
    # What the Content-Security-Policy blocks never becomes a request, but it was still asked for.
    page.on("console", lambda line: "Content Security Policy" in line.text and page.outside.append(line.text))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: page.received.append(frame)))
    page.goto(link)
    page.get_by_test_id("stApp").wait_for()
    return page


def settle(page):
    """Wait until the script has run to its end."""
    page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()


def keep_still(page):
    """Wait for the script and the animations: a button that moves between mouse down and mouse up gets no click."""
    settle(page)
    # By the clock, since the `finished` promise of an element that Streamlit removes may never settle.
    remaining_ms = page.evaluate(
        """Math.max(0, ...document.getAnimations()
            .map(each => each.effect.getComputedTiming().endTime - each.currentTime).filter(isFinite))"""
    )
    page.wait_for_timeout(remaining_ms)


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright keeps an event loop running in this thread, which async tests cannot share.
    pytest.importorskip("playwright", reason="Browser tests need playwright")
    if not find_chromium():
        pytest.skip("Browser tests need Chromium on PATH")
    with launch() as running:
        yield running


@pytest.fixture
def visit(browser):
    """`visit(link)` gives a signed-in page. The test fails if any page asked another origin for anything."""
    pages = []

    def open_link(link, viewport=LAPTOP, **options):
        pages.append(sign_in(browser, link, viewport, **options))
        return pages[-1]

    yield open_link
    for page in pages:
        page.context.close()
    assert [url for page in pages for url in page.outside] == []
