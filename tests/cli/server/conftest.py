"""A server on this machine's loopback address, and a browser to use it with."""

import re

import pytest

from kifu.cli.server.app import LocalServer, close_app, create_app
from kifu.core.engine.searcher import Budget
from tests.support.browser import running_chromium

SIZES = {"phone": {"width": 390, "height": 844}, "desktop": {"width": 1280, "height": 800}}


def make_quick_and_repeatable(games):
    games.pause = 0
    games.settings = games.settings._replace(seed=1, budget=Budget(nodes=500))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "games").mkdir()
    return tmp_path / "games"


@pytest.fixture
def app(folder):
    app = create_app(folder)
    make_quick_and_repeatable(app.extensions["kifu"].games)
    yield app
    close_app(app)


@pytest.fixture
def client(app):
    """Flask's test client, with the host's secret."""
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {app.extensions['kifu'].access.host_secret}"
    return client


@pytest.fixture
def server(folder):
    with LocalServer(folder) as server:
        make_quick_and_repeatable(server.services.games)
        yield server


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser, server):
    """Opens a path in a new browser profile. The test fails on a script error, or a request to anywhere else."""
    contexts, errors = [], []

    def note_message(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(path="/", size="phone", language="en", theme="light", secret=None):
        context = browser.new_context(
            viewport=SIZES[size], has_touch=size == "phone", color_scheme=theme, base_url=server.url
        )
        contexts.append(context)
        context.add_cookies([{"name": "kifu-language", "value": language, "url": server.url}])
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", note_message)
        context.on("request", lambda request: re.match(r"http://127\.0\.0\.1:", request.url) or errors.append(request))
        page = context.new_page()
        page.goto(f"{path}{'&' if '?' in path else '?'}token={secret or server.services.access.host_secret}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
