"""Debian's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from scripts.chromium import chromium
from tests.service.harness import require

LAPTOP = {"width": 1366, "height": 768}
PATIENCE = 120_000
HOSTILE_NAMES = [
    "<script>window.hacked=1</script>",
    "<img src=x onerror=alert(1)>",
    "<a href=/>a<br>&lt;",  # short enough to be a trend's axis title
    "=cmd()|'/C:*?\\\"%{x}",
]


# Not for the session: Playwright keeps an event loop running in this thread until it is closed.
@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "chromium")
    expect.set_options(timeout=PATIENCE)
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched


@contextmanager
def watched_page(browser, **options):
    """Fails on a script error, a breach of the page's policy, or a request to another host."""
    faults = []

    def note_message(message):
        is_refusal = message.text.startswith("Failed to load resource")
        if message.type == "error" and not is_refusal:
            faults.append(message.text)

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            faults.append(request.url)

    # Far from UTC, so that a time that slips into the browser's zone shows.
    with browser.new_context(viewport=LAPTOP, timezone_id="Asia/Tokyo", **options) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", note_message)
        page.on("request", note_request)
        yield page
    assert not faults, faults


def assert_names_stayed_text(frame):
    assert frame.evaluate("window.hacked") is None
    assert frame.locator("main img, .plot a, .plot br, .plot tspan a").count() == 0


def fits_the_width(frame):
    return frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
