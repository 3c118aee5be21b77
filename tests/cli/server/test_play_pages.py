"""Playing in a real browser. The tests share out the sizes, languages and themes between them."""

import random
import re

import pytest
from playwright.sync_api import expect

from kifu.plugin import load
from tests.cli.server.pages import assert_accessible, square, tap
from tests.support.plugins import FILES, forgetting_plugins

HOSTILE = "<img src=x onerror=alert(1)>"
SET_UP = "a1 a2 a3 a4 a1 a2 a3"  # a5 is forced
# Waits for a person's turn in a position other than the given one, and returns what the page offers there.
NEXT_CHOICE = """async (before) => {
  const main = document.querySelector("main"), all = (selector) => [...main.querySelectorAll(selector)];
  const deadline = Date.now() + 20000;
  while (main.dataset.revision === before || !document.getElementById("thinking").hidden) {
    if (Date.now() > deadline) throw new Error(`The game is stuck: ${main.innerText}`);
    await new Promise((resolve) => setTimeout(resolve, 3));
  }
  const buttons = all("[data-action]").map((button) => button.dataset.action);
  return { revision: main.dataset.revision, over: main.classList.contains("over"), buttons };
}"""

expect.set_options(timeout=20_000)


def press(page, selector):
    """Like `tap`, but quicker, because it does not wait for the element to stand still."""
    x, y = page.evaluate(
        """(selector) => {
          const target = document.querySelector(selector);
          target.scrollIntoView({ block: "nearest" });
          const { x, y, width, height } = target.getBoundingClientRect();
          return [x + width / 2, y + height / 2];
        }""",
        selector,
    )
    page.touchscreen.tap(x, y) if page.viewport_size["width"] < 600 else page.mouse.click(x, y)


def play_to_the_end(page, act):
    choice = page.evaluate(NEXT_CHOICE, "")
    while not choice["over"]:
        act(choice["buttons"])
        choice = page.evaluate(NEXT_CHOICE, choice["revision"])


def marked(page, kind):
    return set(page.eval_on_selector_all(f".square.{kind}", "(all) => all.map((button) => button.dataset.square)"))


@pytest.fixture
def add_game():
    with forgetting_plugins():
        yield lambda name: load(FILES[name])


def test_a_whole_game_of_territorial_against_the_engine_on_a_phone_in_japanese(open_page, folder, run):
    page = open_page(size="phone", language="ja")
    assert "token" not in page.url
    tap(page, "a[href='/new/Territorial']")
    page.locator(".player input").first.fill("愛子")
    tap(page, "#start")
    expect(page.locator("#status")).to_contain_text("愛子")

    def place_a_piece(_buttons):
        press(page, ".piece:not(.unplayable)")
        press(page, ".square.target")

    play_to_the_end(page, place_a_piece)
    expect(page.locator("#status")).to_contain_text(re.compile("勝ち|引き分け"))
    assert_accessible(page)
    (saved,) = folder.iterdir()
    run("validate", "--strict", saved)
    assert "16. " in saved.read_text()
    assert "-".join(page.locator(".score").all_inner_texts()) in saved.read_text()
    tap(page, "#language")
    expect(page.locator("#undo")).to_have_text("Undo")


def test_targets_refusals_hint_undo_redo_and_resignation_on_a_desktop(open_page, folder, run):
    (folder / "club.kifu").write_text(f'[Game "Territorial"] [White "{HOSTILE}"] [Black "Ben"] *\n')
    page = open_page(size="desktop", theme="dark")
    assert_accessible(page)
    tap(page, ".saved a")
    tap(page, "[data-piece=K]")
    assert len(marked(page, "target")) == 28  # the edge of the board
    tap(page, square("e4"))
    expect(page.locator("#refusal")).to_contain_text("edge")
    tap(page, square("e1"))
    expect(page.locator("#news")).to_have_text(f"{HOSTILE} plays K@e1.")
    expect(page.locator(".score").first).not_to_have_text("0")
    assert page.locator("main img").count() == 0

    tap(page, "#undo")
    expect(page.locator(square("e1"))).not_to_have_attribute("title", re.compile("king"))
    tap(page, "#redo")
    expect(page.locator(square("e1"))).to_have_attribute("title", re.compile("king"))
    tap(page, "#hint")
    expect(page.locator("#advice")).to_contain_text("Hint:")
    assert_accessible(page)
    tap(page, ".square.hint")
    expect(page.locator("#news")).to_contain_text("Ben plays")

    tap(page, "#resign")
    page.get_by_role("button", name="Cancel").click()
    tap(page, "#resign")
    tap(page, "dialog[open] .primary")
    expect(page.locator("#status")).to_contain_text("Black (Ben) wins")
    run("validate", "--strict", folder / "club.kifu")


def test_the_keyboard_plays_and_a_reload_and_a_second_tab_follow(open_page, folder):
    (folder / "club.kifu").write_text('[Game "ChessNim"] *\n')
    page = open_page("/game/club.kifu", size="desktop", language="ja")
    second = page.context.new_page()
    second.goto("/game/club.kifu")
    page.locator("#theme").focus()
    for key in ("Tab", "ArrowRight", "ArrowUp", "ArrowUp", "q", "Enter"):
        page.keyboard.press(key)
    expect(second.locator("#news")).to_contain_text("Q@b3")
    expect(page.locator(square("b3"))).to_be_focused()
    tap(page, "#theme")
    page.reload()
    expect(page.locator("#news")).to_contain_text("Q@b3")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_whole_table_of_urigel_with_real_dice_on_a_phone(open_page, folder, run):
    page = open_page("/new/Urigel", size="phone", theme="dark")
    page.get_by_label("Between people").check()
    page.get_by_label("We roll real dice").check()
    page.get_by_label("Name of Seat 1").fill("Aiko")
    page.get_by_label("Name of Seat 2").fill("Ben")
    tap(page, "summary")
    page.locator("[data-option=MaxBid]").fill("0")
    tap(page, "#start")
    expect(page.locator("#error")).to_contain_text("from 1 to 9999")
    assert_accessible(page)
    page.locator("[data-option=MaxBid]").fill("９９９")
    expect(page.locator("[data-option=Bidding] option")).to_have_text(["once", "open"])
    page.select_option("[data-option=HedgehogsHome]", "1")
    page.locator("[data-option=Pits]").fill("none")
    tap(page, "#start")

    expect(page.locator("#status")).to_contain_text("Aiko")
    opening = [*map(square, SET_UP.split()), "[data-action='6:']", "[data-action='auction=Tube']"]
    revision = page.evaluate(NEXT_CHOICE, "")["revision"]
    for selector in opening:
        press(page, selector)
        revision = page.evaluate(NEXT_CHOICE, revision)["revision"]
    expect(page.locator("#sale")).to_contain_text("lane are neighbours")
    assert_accessible(page)
    page.get_by_label("Another amount").fill("12")
    page.get_by_role("button", name="Bid", exact=True).tap()
    expect(page.locator("#news")).to_contain_text("Ben bids 12.")
    tap(page, "[data-action=pass]")
    expect(page.locator("#news")).to_contain_text("Ben buys Tube from the bank for 12 chips.")
    expect(page.locator(".seat").nth(1)).to_contain_text(re.compile("12 chips.*Tube.*lane are neighbours"))

    taps_by_turn, told = [], set()

    def take_a_step(buttons):
        told.update(re.findall("That was forced", page.inner_text("#news")))
        is_roll = "5:" in buttons
        taps_by_turn.extend([0] * is_roll)
        taps_by_turn[-1] += 1
        press(page, f"[data-action='{'5:' if is_roll else buttons[-1]}']")

    play_to_the_end(page, take_a_step)
    assert max(taps_by_turn) <= 3
    assert told
    expect(page.locator("#status")).to_contain_text("Seat 1 (Aiko) wins")
    expect(page.locator("#sales-rows td")).to_have_text(["Ben", "Tube", "Bank", "12"], use_inner_text=True)
    run("validate", "--strict", *folder.iterdir())


def test_a_race_on_the_board_with_kifus_dice_on_a_desktop_in_japanese(open_page, folder):
    (folder / "club.kifu").write_text('[Game "Igel"] [Seats "2"]\na1 a2 a3 a4 a5 a6 a1 a2 1: *\n')
    page = open_page("/game/club.kifu", size="desktop", language="ja")
    assert marked(page, "movable") == {"a1", "a3", "a5"}
    tap(page, square("a3"))
    assert marked(page, "target") == {"a2", "a4"}
    tap(page, square("a6"))
    expect(page.locator("#refusal")).to_contain_text("レーン3とレーン6")
    page.drag_and_drop(square("a3"), square("a4"))
    expect(page.locator(square("b1"))).to_have_class(re.compile("occupied"))  # the forced advance
    tap(page, "#roll")
    expect(page.locator("#dice .die")).to_have_count(1)
    assert re.search(r"1: a3-a4 a1-b1 \| [1-6]:", (folder / "club.kifu").read_text())
    tap(page, "#show-rules")
    expect(page.locator("#rules")).to_contain_text("ハリネズミ")
    assert_accessible(page)


def test_a_plug_in_without_a_board_is_played_with_buttons(open_page, add_game, folder, run):
    add_game("Pig")
    (folder / "pig.kifu").write_text('[Game "Pig"] [Seats "3"] [Target "8"] [Dice "manual"] *\n')
    page, rng = open_page("/game/pig.kifu", size="phone"), random.Random(1)
    expect(page.locator(".board")).to_be_hidden()
    play_to_the_end(page, lambda buttons: press(page, f"[data-action={rng.choice(buttons)}]"))
    expect(page.locator("#status")).to_contain_text("the target is reached")
    run("validate", "--strict", folder / "pig.kifu")


def test_a_plug_in_with_a_board_is_played_by_tapping(open_page, add_game):
    add_game("PacoSako")
    page = open_page(size="phone")
    tap(page, ".games a:has-text('Paco')")
    page.get_by_label("Between people").check()
    tap(page, "#start")
    tap(page, square("g1"))
    assert marked(page, "target") == {"f3", "h3"}
    tap(page, square("f3"))
    expect(page.locator("#news")).to_contain_text("g1-f3")
