"""Pages and pictures in a real browser, at the size of a small phone unless a test says otherwise."""

from itertools import product
from pathlib import Path

import pytest

from tests.cli.render.test_narration import CAPTURE, JOSTLE, RETURNS, UNPROVEN
from tests.support.browser import running_chromium
from tests.support.helpers import ROOT, SAMPLES, process, random_text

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
  ["picture", "steps", "remarks"].map((id) => [id, byId(id).getBoundingClientRect().toJSON()])
)"""
# The words of a picture that cover each other or leave it. A font's box is taller than its ink, so they may touch.
COLLISIONS = """(svg) => {
  const frame = svg.getBoundingClientRect(), errors = [];
  const texts = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([words, a], at) => {
    if (a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom + 1) errors.push([words]);
    for (const [others, b] of texts.slice(0, at)) {
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      if (across > 0 && down > 0.3 * Math.min(a.height, b.height)) errors.push([words, others]);
    }
  });
  return errors;
}"""


@pytest.fixture(scope="module")
def browser_tab():
    with running_chromium() as browser:
        yield browser.new_page(has_touch=True)


@pytest.fixture
def tab(browser_tab):
    """Fails if a page raises an error, shows a dialog or asks for another file."""
    errors = []

    def note_request(request):
        if not (request.is_navigation_request() or request.url.startswith("data:")):
            errors.append(request)

    def note(error):
        errors.append(error)

    listeners = {"pageerror": note, "dialog": note, "request": note_request}
    for event, listener in listeners.items():
        browser_tab.on(event, listener)
    yield browser_tab
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert errors == []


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
    assert (place(tab), words(tab, "#status")) == (("#game=2&at=4.1.2.1.1", 5), "1Aiko 3. R@e6 +=")
    for expected in [("#game=2&at=4.1.2", 5), ("#game=2&at=4", 4), ("#game=1&at=32", 32)]:
        tab.go_back()
        settle(tab)
        assert place(tab) == expected


def test_a_link_to_nothing_says_so(run, tab):
    run("replay", SAMPLES / "territorial.kifu", RELEASED, "--html", "a.html")
    for address, missing, shown in [
        ("game=9&at=3", "game “9”", "#game=1&at=32"),
        ("game=2&at=99", "position “99”", "#game=2&at=5"),
        ("game=2&at=4.7.1", "position “4.7.1”", "#game=2&at=5"),
    ]:
        visit(tab, f"a.html#{address}")
        assert f"{missing}, which does not exist" in tab.inner_text("#missing")
        assert place(tab)[0] == shown
    press(tab, "ArrowLeft")
    assert not tab.is_visible("#missing")
    visit(tab, "a.html#game=2&at=3")
    assert not tab.is_visible("#missing")


def test_a_search_reads_names_pairings_and_numbers(run, save, tab):
    pairs = [("Chie", "Aiko"), ("Dave", "Eva"), ("Eva", "山田 太郎"), ("対馬", "Dave"), *[("Ben", "Kim")] * 13]
    run("replay", save("".join(f'[White "{a}"] [Black "{b}"] 1-0\n\n' for a, b in pairs)), "--html", "a.html")
    visit(tab, "a.html")
    press(tab, "/")
    expected = {"Eva": [2, 3], "Dave vs Eva": [2], "eva v. dave": [2], "Dave - Eva": [2], "Eva vs Eva": []}
    expected |= {"Game 17": [17], "#1": [1], "第１７局": [17], "17": [17], "Game 18": [], "Game 3 Dave": []}
    expected |= {"山田太郎": [3], "Eva対山田": [3], "対馬": [4], "Dave vs": [2, 4], "2. Dave v Eva": [2]}
    found = {}
    for query in expected:
        tab.fill("#by-player", query)
        found[query] = [int(row.partition(".")[0]) for row in tab.locator("#found a").all_text_contents()]
    assert found == expected


def test_the_move_number_and_unproven_chances(run, save, tab):
    run("replay", save(UNPROVEN), "--html", "a.html")
    visit(tab, "a.html#at=1")
    assert words(tab, "#status") == "1White 1. K@e1 · 1>99% 2<1%"
    press(tab, "ArrowRight")
    assert words(tab, "#status") == "2Black 1... K@d8 · 1100% 20%"
    press(tab, "ArrowRight")
    assert words(tab, "#counter") == "Move 2 step 3 of 3"


def test_long_words_are_whole_and_names_are_not_broken(run, save, tab):
    names = '[White "勅使河原 三郎左衛門"] [Black "長宗我部元親と仲間たち"]'
    comment = "A long comment. " * 80
    record = f'{names} K@e1 $14 {{{comment}}} K@d8 *\n\n[White "{LONG_NAME * 2}"] [Event "{comment[:200]}"] K@e1 *'
    run("replay", save(record), "--html", "a.html")
    cut_off = """() => [...document.querySelectorAll("#stage, #stage :not(svg, svg *)")]
      .filter((each) => each.scrollHeight > each.clientHeight + 3 || each.scrollWidth > each.clientWidth + 1)
      .map((each) => each.id || each.className)"""
    for size, game in product(((390, 844), DESKTOP), (2, 1)):
        visit(tab, f"a.html#game={game}&at=1", size)
        assert tab.evaluate(cut_off) == []
        assert "…" not in words(tab, "#board")
    visit(tab, "a.html#game=1&at=1", (390, 844))
    assert words(tab, "#remarks") == f"White has a slight advantage.{comment.strip()}"
    assert "$" not in tab.inner_text("main")
    heights = tab.eval_on_selector_all("#stage .who", "(names) => names.map((name) => name.offsetHeight)")
    assert len(heights) == 3
    assert max(heights) < 25  # one line each


def test_pushes_captures_and_returned_chips(run, save, tab):
    run("replay", save("\n\n".join([JOSTLE, CAPTURE, RETURNS])), "--html", "a.html")
    visit(tab, "a.html#game=1")
    assert "pushes a hedgehog of 2Seat 2 from b4 to c4" in words(tab, "#told")
    assert tab.locator("#board .push").count() == 1
    visit(tab, "a.html#game=2")
    assert "captures the white pawn on a5" in words(tab, "#told")
    assert tab.locator("#board .capture").count() == 1
    visit(tab, "a.html#game=3")
    assert words(tab, "#told").endswith("for 2 chips. 1Seat 1 returns 1 chip.")
    visit(tab, "a.html#game=3&at=24")  # an unwritten skip ends this turn
    assert words(tab, "#told").endswith("Seat 1 returns 1 chip.")
    assert "1 home · 7 chips" in words(tab, "#board")


def test_the_earlier_hops_of_a_chain(save, tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opening = '[Game "PacoSako"] e2-e4 d7-d5 e4-d5'
    path = save(f"{opening} d8-d5 d5-d4 a2-a3 *\n\n{opening} Qd8>Pd5>d4 *")
    process("--plugin", SAMPLES / "paco_sako.py", "replay", path, "--html", "a.html")
    visit(tab, "a.html#game=1&at=5")
    assert words(tab, "#earlier") == "This turn: 2Black plays d8-d5."
    assert tab.locator("#board .hop").count() == 2
    press(tab, "ArrowRight")
    assert (words(tab, "#earlier"), tab.locator("#board .hop").count()) == ("", 0)
    press(tab, "]")
    assert sorted(tab.locator("#board .hop").all_text_contents()) == ["1", "2"]


def test_turning_points_and_variations_by_touch(run, tab):
    run("replay", RELEASED, "--html", "a.html")
    visit(tab, "a.html")
    tab.tap("#ways >> text=2. Q@e4??")
    assert words(tab, "#status") == "1Aiko 2. Q@e4?? · 125% (-5.5 points) 275%"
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
        ["1Aiko rolls a 6. That opens an auction.", [6]],
        ["1Aiko puts Tube up for sale, from the bank.", [6]],
        ["2Ben bids 2.", [6]],
        ["3Chie passes.", [6]],
        ["4Dai bids 5.", [6]],
        ["1Aiko passes. 4Dai buys Tube from the bank for 5 chips.", [6]],
        ["2Ben rolls a 3 and a 5.", [3, 5]],
        ["2Ben uses the 3.", [3, 5]],
        ["2Ben moves a hedgehog of 1Aiko forward, a3 to b3.", [3, 5]],
        ["2Ben uses the 5.", [3, 5]],
        ["2Ben moves a hedgehog of 3Chie forward, a5 to b5.", [3, 5]],
        ["3Chie rolls a 2 to keep as a spare.", [2]],
        ["3Chie rolls a 6. That opens an auction.", [6, 2]],
        ["3Chie puts Turbo up for sale, from 2Ben.", [6, 2]],
        ["2Ben sets a reserve of 2.", [6, 2]],
        ["1Aiko buys Turbo from 2Ben for 4 chips.", [6, 2]],  # the record does not say who else bid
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
    assert words(tab, "#status") == "White (Aiko) wins: 1-0. The score is 40-31. Only the result was reported."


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
    assert words(tab, "#notices").startswith('There is an error at line 2, column 6 of game.kifu ("Q@e4"). e4 is taken')
    assert place(tab)[1] == 3
    press(tab, "]")
    assert 'There is no game "Go"' in words(tab, "#notices")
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
    assert (len(widths), all(widths)) == (6, True)  # one game is too few for a plot of the prices
