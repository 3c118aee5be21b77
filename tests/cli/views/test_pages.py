"""Pages and pictures in a real browser, at the size of a small phone unless a test says otherwise."""

import shutil
from itertools import product
from pathlib import Path

import pytest

from tests.support.helpers import ROOT, SAMPLES, random_text

PHONE, DESKTOP, SIDEWAYS = (375, 667), (1280, 800), (667, 375)
HOSTILE = "</script><img src=x onerror=alert(1)>&\x07"
LONG_NAME = "寿限無寿限無五劫の擦り切れ海砂利水魚の水行末雲来末風来末"
RELEASED = ROOT / "tests/data/released/annotated.kifu"
RACE = f"""
[Game "Urigel"] [Player1 "Aiko"] [Player2 "Ben"] [Player3 "{LONG_NAME}"] [Player4 "Dai"] [Deal "2:Turbo+3 3:Memory+12"]
a1 a2 a3 a4 a5 a1 a2 a3 a4 a5 a1 a2 a3 a4 a5 a1
6: auction=Tube bid=2 pass bid=5 (pass pass) pass {{Too dear.}}
35: use=3 a3-b3 use=5 a5-b5
keep=2 6: auction=Turbo reserve=2 sold=1:4 *
"""
BOXES = """() => Object.fromEntries(
  ["picture", "steps", "remarks", "now"].map((id) => [id, byId(id).getBoundingClientRect().toJSON()])
)"""
# The words of a picture that cover each other or leave it. A font's box is taller than its ink, so they may touch.
COLLISIONS = """(svg) => {
  const frame = svg.getBoundingClientRect(), faults = [];
  const texts = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([words, a], at) => {
    if (a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom + 1) faults.push([words]);
    for (const [others, b] of texts.slice(0, at)) {
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      if (across > 0 && down > 0.3 * Math.min(a.height, b.height)) faults.push([words, others]);
    }
  });
  return faults;
}"""


@pytest.fixture(scope="module")
def browser_tab():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no Chromium on the PATH to open the page in")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        yield browser.new_page(has_touch=True)


@pytest.fixture
def tab(browser_tab):
    """Fails if a page raises an error, shows a dialog or asks for another file."""
    faults = []

    def note_request(request):
        if not (request.is_navigation_request() or request.url.startswith("data:")):
            faults.append(request)

    def note(fault):
        faults.append(fault)

    listeners = {"pageerror": note, "dialog": note, "request": note_request}
    for event, listener in listeners.items():
        browser_tab.on(event, listener)
    yield browser_tab
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert faults == []


def visit(tab, address, size=PHONE):
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    tab.goto(f"{Path.cwd().as_uri()}/{address}")
    if "#" in address:
        settle(tab)
    assert address.endswith(".svg") or tab.evaluate("document.documentElement.scrollWidth") <= size[0]


def settle(tab):
    """A page follows a change of its address a moment later."""
    tab.wait_for_function("() => location.hash === `#game=${gameNumber}&at=${current.place}`")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def words(tab, selector):
    return " ".join(tab.text_content(selector).split())


def place(tab):
    return tab.evaluate("location.hash"), tab.locator("#board use[transform*='scale(1)']").count()


def test_the_address_survives_a_reload_and_back(run, tab):
    run("replay", SAMPLES / "territorial.kifu", RELEASED, "--html", "a.html")
    visit(tab, "a.html")
    assert place(tab) == ("#game=1&at=32", 32)
    press(tab, "]", "Home", *["ArrowRight"] * 4)
    assert place(tab) == ("#game=2&at=4", 4)
    press(tab, "ArrowDown", "ArrowRight", "ArrowDown")
    tab.reload()
    assert (place(tab), words(tab, "#status")) == (("#game=2&at=4.1.2.1.1", 5), "1Aiko R@e6 $14")
    for expected in [("#game=2&at=4.1.2", 5), ("#game=2&at=4", 4), ("#game=1&at=32", 32)]:
        tab.go_back()
        settle(tab)
        assert place(tab) == expected
    visit(tab, "a.html#game=9&at=x")
    assert place(tab) == ("#game=1&at=32", 32)


def test_turning_points_and_variations_by_touch(run, tab):
    run("replay", RELEASED, "--html", "a.html")
    visit(tab, "a.html")
    tab.tap("#ways >> text=2. Q@e4??")
    assert words(tab, "#status") == "1Aiko Q@e4?? · 125% (-5.5 points) 275%"
    assert "A blunder." in words(tab, "#remarks")
    assert not tab.is_visible("#aside")
    tab.tap("text=Variation: R@e3")
    tab.tap("#next")
    assert place(tab) == ("#game=1&at=3.1.2", 4)
    assert "not played" in tab.inner_text("#aside")
    tab.tap("text=Back to the game")
    assert place(tab) == ("#game=1&at=3", 3)
    tab.tap("#graph", position={"x": 2, "y": 20})
    assert place(tab) == ("#game=1&at=0", 0)
    tab.tap("#graph .turning")
    assert (place(tab), tab.evaluate("scrollY")) == (("#game=1&at=3", 3), 0)
    assert "[%" not in tab.inner_text("main")


def test_the_start_has_its_own_chances_and_a_glyph_marks_a_turning_point(run, save, tab):
    run("replay", save("{[%win 0.3 0.7]} K@e1? {[%win 0.1 0.9]} K@d8 *"), "--html", "a.html")
    visit(tab, "a.html#at=0")
    assert words(tab, "#status") == "Start · 130% 270%"
    assert tab.locator("#turning button").all_inner_texts() == ["1. K@e1?"]


def test_board_buttons_and_comment_share_the_screen(run, save, tab):
    run("replay", RELEASED, save(RACE), "--html", "a.html")
    for size, address in product((PHONE, SIDEWAYS, DESKTOP), ("a.html#game=1&at=3", "a.html#game=2&at=22")):
        visit(tab, address, size)
        boxes = tab.evaluate(BOXES)
        ends = {name: box["y"] + box["height"] for name, box in boxes.items()}
        assert max(ends.values()) <= size[1]
        assert boxes["remarks"]["height"] > 0
        assert ends["remarks"] <= ends["now"]
        assert boxes["picture"]["height"] >= 350
        press(tab, "Home")
        assert tab.evaluate(BOXES)["steps"] == boxes["steps"]


def test_a_race_tells_each_step_and_draws_its_dice(run, save, tab):
    run("replay", save(RACE.replace(LONG_NAME, "Chie")), "--html", "a.html")
    visit(tab, "a.html#at=16")
    steps = tab.evaluate("""() => Array.from({ length: 16 }, () => {
      byId("next").click();
      const left = (die) => die.getBoundingClientRect().left;
      const dice = [...document.querySelectorAll(".die")].sort((a, b) => left(a) - left(b));
      return [byId("told").textContent.trim(), dice.map((die) => die.querySelectorAll("circle").length)];
    })""")
    assert steps == [
        ["1Aiko rolls a 6, which opens an auction.", [6]],
        ["1Aiko puts Tube up for sale, from the bank.", [6]],
        ["2Ben bids 2.", [6]],
        ["3Chie passes.", [6]],
        ["4Dai bids 5.", [6]],
        ["1Aiko passes. 4Dai buys Tube from the bank for 5 chips.", [6]],
        ["2Ben rolls a 3 and a 5.", [3, 5]],
        ["2Ben uses the 3.", [3, 5]],
        ["2Ben moves a hedgehog of seat 1 forward, a3 to b3.", [3, 5]],
        ["2Ben uses the 5.", [3, 5]],
        ["2Ben moves a hedgehog of seat 3 forward, a5 to b5.", [3, 5]],
        ["3Chie rolls a 2 to keep as a spare.", [2]],
        ["3Chie rolls a 6, which opens an auction.", [6, 2]],
        ["3Chie puts Turbo up for sale, from seat 2.", [6, 2]],
        ["2Ben sets a reserve of 2.", [6, 2]],
        ["1Aiko buys Turbo from seat 2 for 4 chips.", [6, 2]],  # the record does not say who else bid
    ]
    visit(tab, "a.html#at=21.1.2")
    assert words(tab, "#earlier").endswith("2Ben bids 2. 3Chie passes. 4Dai passes.")
    assert words(tab, "#told") == "1Aiko passes. 2Ben buys Tube from the bank for 2 chips."
    assert tab.locator(".die").count() == 1


def test_an_event_is_searched_by_player_game_and_round(run, save, tab):
    rows = [
        ("Territorial", "ユキ", "1.1"),
        ("CheGo", "Zoë", "1.2"),
        ("CheGo", "ユキ", "2.1"),
        ("CheGo", "ユキ", "11.1"),
    ]
    event = [f'[Game "{game}"] [White "{name}"] [Black "Ben"] [Round "{tag}"] 1-0\n' for game, name, tag in rows]
    run("replay", save("\n".join(event)), "--html", "a.html")
    visit(tab, "a.html")
    tab.tap("#find")

    def found(player, game="", round_=""):
        tab.fill("#by-player", player)
        tab.select_option("#by-game", game)
        tab.select_option("#by-round", round_)
        return [int(row.partition(".")[0]) for row in tab.locator("#found a").all_text_contents()]

    assert found("ＺＯＥ ben") == [2]
    assert found("", round_="1") == [1, 2]
    assert found("nobody") == []
    assert found("ゆき", "CheGo") == [3, 4]
    tab.tap("#found a")
    assert (tab.evaluate("location.hash"), words(tab, "#about")) == ("#game=3&at=0", "CheGo · Round 2.1")


@pytest.mark.parametrize("command", ["replay", "score"])
def test_a_result_has_no_board(run, save, tab, command):
    run(command, save('[White "Aiko"] [Score "40-31"] 1-0'), "--html", "a.html")
    visit(tab, "a.html")
    assert not tab.is_visible("#picture")
    assert "Only the result is recorded" in words(tab, "#notices")
    assert words(tab, "#status") == "White (Aiko) wins (reported): 1-0, score 40-31"


def test_a_what_if_says_so_where_it_applies(run, tab):
    run("score", "--what-if", "Link=pieces", SAMPLES / "territorial.kifu", SAMPLES / "igel.kifu", "--html", "a.html")
    visit(tab, "a.html")
    assert tab.inner_text("#notices").startswith("What if Link=pieces?")
    assert place(tab)[1] == 32
    press(tab, "]")
    assert not tab.is_visible("#notices")


def test_an_invalid_record_says_where_and_why(run, save, tab):
    run("replay", save('K@e1 K@d8\nQ@e4 Q@e4 *\n\n[Game "Go"] *\n\n[White "Aiko"] *'), "--html", "a.html", status=1)
    visit(tab, "a.html")
    assert words(tab, "#notices").startswith('Invalid at line 2, column 6 of game.kifu ("Q@e4"): e4 is taken')
    assert place(tab)[1] == 3
    press(tab, "]")
    assert 'there is no game "Go"' in words(tab, "#notices")
    press(tab, "]")
    assert (words(tab, "#status"), tab.is_visible("#picture")) == ("No result yet", False)


def test_no_words_overlap(run, save, tab):
    names = {"White": LONG_NAME, "Black": "W" * 40}
    komi, race = save(random_text("Territorial", {"Komi": "1.5"}, tags=names), "komi.kifu"), save(RACE)
    run("replay", komi, race, "--html", "a.html")
    for address in ("a.html#game=1&at=30", "a.html#game=2&at=31"):
        visit(tab, address)
        assert tab.eval_on_selector("#picture", COLLISIONS) == []
    run("score", komi, "--what-if", "Link=pieces", "--svg", "komi.svg")
    run("replay", race, "--at", 31, "--svg", "race.svg")
    for picture in ("komi.svg", "race.svg"):
        visit(tab, picture, DESKTOP)
        assert tab.eval_on_selector("svg", COLLISIONS) == []


def test_markup_stays_text_on_a_page(run, save, tab):
    tags = "".join(f'[{tag} "{HOSTILE}"] ' for tag in ("White", "Event", "Round"))
    run("replay", save(f"{tags} K@e1 {{{HOSTILE}}} *\n\n{tags} <img *"), "--html", "a.html", status=1)
    visit(tab, "a.html")
    press(tab, "/")
    parts = "#title", "#about", "#moves", "#told", "#remarks", "#found", "#by-round"
    assert all(HOSTILE[:-1] in words(tab, part) for part in parts)
    press(tab, "Escape", "]")
    assert "<img" in words(tab, "#notices")
    assert tab.locator("img").count() == 0


def test_a_page_of_scores(run, tab):
    run("score", SAMPLES / "position.txt", SAMPLES / "igel.kifu", "--html", "a.html")
    visit(tab, "a.html")
    assert tab.locator("#board use").count() == 32


def test_a_report_shows_its_plots(run, tab):
    run("stats", SAMPLES / "territorial.kifu", SAMPLES / "urigel.kifu", "--html", "a.html")
    visit(tab, "a.html")
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert (len(widths), all(widths)) == (7, True)
