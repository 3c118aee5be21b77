import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.helpers import SAMPLES, random_text

HOSTILE = "</script><img src=x onerror=alert(1)>&\x07"
GAMES = ["territorial", "chessnim", "chego", "igel", "urigel"]


def texts(path):
    return [element.text for element in ElementTree.parse(path).iter() if element.tag.endswith("}text")]


def pieces(path):
    return [element.get("href") for element in ElementTree.parse(path).iter() if element.tag.endswith("}use")]


@pytest.mark.parametrize("name", GAMES)
def test_score_and_replay_draw_the_same_last_position(run, name):
    assert run("replay", SAMPLES / f"{name}.kifu", "--svg", "a.svg").stdout == ""
    assert "win" in run("score", SAMPLES / f"{name}.kifu", "--svg", "b.svg").stdout
    assert pieces("a.svg") == pieces("b.svg") != []


def test_territory_is_numbered(run):
    run("score", "--fen", "7k/8/8/8/8/4R3/8/4K3", "--svg", "a.svg")
    assert texts("a.svg").count("2") == 1 + 9 + 1  # a rank, the doubled squares, and Black's score
    assert "2 pieces + 6 empty + 8 doubled" in texts("a.svg")


def test_an_auction_is_shown(run, save):
    race = '[Game "Urigel"] [Deal "2:Memory+7"] a1 a2 a3 a4 a5 a1 a2 a3 6: auction 6 reserve 3 *'
    run("replay", save(race), "--svg", "a.svg")
    assert {"For sale: Memory, from seat 2; reserve 3", "0 home · 7 chips", "Memory", "pit"} <= set(texts("a.svg"))


def test_markup_stays_text_in_a_picture(run, save):
    run("replay", save(random_text(tags={"White": "<b>&\x07\uffff"})), "--svg", "a.svg")
    assert "White (<b>&\ufffd\ufffd)" in texts("a.svg")


def test_a_picture_is_of_one_game(run, save):
    path = save(random_text() + random_text("Igel"))
    assert "the first of 2" in run("score", path, "--svg", "a.svg").stderr
    run("score", path, "--record", 2, "--svg", "a.svg")
    assert "#hedgehog" in pieces("a.svg")


def test_no_file_is_harmed(run, save):
    path, old = save(random_text(), "games.txt"), save("old", "old.html")
    assert "would overwrite" in run("replay", path, "--html", path, status=2).stderr
    run("replay", "gone.kifu", "--html", old, status=2)
    assert (Path(path).read_text(), Path(old).read_text()) == (random_text(), "old")


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no Chromium on the PATH to open the page in")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a page on a phone, and fails if it raises an error, shows a dialog or asks for another file."""
    tab, events = browser.new_page(viewport={"width": 375, "height": 700}), []
    for event in ("pageerror", "dialog", "request"):
        tab.on(event, lambda happening: events.append(happening))

    def visit(name):
        tab.goto(Path(name).absolute().as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375
        return tab

    yield visit
    assert [each.url[:5] for each in events if not each.url.startswith("data:")] == ["file:"]
    tab.close()


def test_the_page_by_keyboard_and_by_touch(run, save, visit):
    annotated = run("annotate", "--nodes", 200, SAMPLES / "commented.kifu").stdout
    run("replay", save(annotated + random_text("Urigel", {"MaxBid": 3})), "--html", "a.html")
    tab = visit("a.html")

    def after(*keys):
        for key in keys:
            tab.keyboard.press(key)
        return tab.inner_text("#status").split(" · ")[0], tab.locator("#board use[transform*='scale(1)']").count()

    assert after("Home") == ("Start", 0)
    assert after(*["ArrowRight"] * 4) == ("N@c6?!", 4)
    assert after("ArrowDown", "ArrowRight", "ArrowDown") == ("R@e6 $14", 5)
    assert after("ArrowUp", "ArrowUp") == ("N@c6?!", 4)
    assert "%" in tab.inner_text("#status")
    assert "She sees her king" in tab.inner_text("#moves")
    assert "[%" not in tab.inner_text("#moves")
    tab.click("#graph", position={"x": 2, "y": 20})
    assert after() == ("Start", 0)
    tab.click("#next")
    assert after()[1] == 1
    assert "win" in after("]")[0]
    assert not tab.is_visible("#graph")


def test_markup_stays_text_on_a_page(run, save, visit):
    run("replay", save(f'[White "{HOSTILE}"] [Event "{HOSTILE}"] K@e1 {{{HOSTILE}}} *'), "--html", "a.html")
    tab = visit("a.html")
    assert tab.locator("img").count() == 0
    assert all(HOSTILE[:-1] in tab.inner_text(part) for part in ("#title", "#about", "#moves"))


def test_a_page_of_scores(run, visit):
    run("score", SAMPLES / "position.txt", SAMPLES / "igel.kifu", "--html", "a.html")
    assert visit("a.html").locator("#board use").count() == 32


def test_a_report_shows_its_plots(run, visit):
    run("stats", SAMPLES / "territorial.kifu", SAMPLES / "urigel.kifu", "--html", "a.html")
    widths = visit("a.html").evaluate("[...document.images].map(image => image.naturalWidth)")
    assert (len(widths), all(widths)) == (7, True)
