"""A real browser."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)
TIMEOUT_MILLISECONDS = 60_000


@contextlib.contextmanager
def launch_chromium():
    """Yield the system's Chromium, or else that of `playwright install chromium`."""
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        if not (path or Path(playwright.chromium.executable_path).exists() or os.getenv("CI")):
            pytest.skip("needs Chromium: run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS.split())


@contextlib.contextmanager
def open_offline_pages(browser):
    """Yield a function that opens a file. Any request, dialog or console message is a failure."""
    unexpected_events = []

    def open_page(path, width):
        uri = Path(path).as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event_name in ("console", "pageerror", "dialog"):
            page.on(event_name, lambda event: unexpected_events.append(event))
        page.on("request", lambda request: request.url == uri or unexpected_events.append(request))
        page.goto(uri)
        return page

    with browser.new_context(offline=True) as context:
        yield open_page
    assert unexpected_events == []
