"""Starts the browser in which the tests open pages."""

import shutil
from contextlib import contextmanager

import pytest

# The headless shell comes first, because it builds no browser window, which takes a second for each new profile.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@contextmanager
def running_chromium():
    """Playwright allows one instance in a thread, so a fixture may keep the browser only for its own module."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        pytest.skip("no Chromium on the PATH to open the page in")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
