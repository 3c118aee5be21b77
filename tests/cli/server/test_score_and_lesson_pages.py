"""Scoring a real board and taking the lessons in a browser, by touch, mouse and keyboard."""

import re

from playwright.sync_api import expect

from kifu.cli.server.folder import validate_text
from kifu.notation.syntax.positions import read_fen
from tests.cli.server.boards import TURNED, UNNAMED
from tests.cli.server.pages import assert_accessible, square, tap

expect.set_options(timeout=20_000)


def only_game(folder):
    [file] = folder.files()
    [text] = folder.game_texts(file.name)
    return validate_text(text)


def centres(page):
    """Returns the middle of each square on the screen, from a1 to h8."""
    expect(page.locator("#fen")).not_to_be_empty()
    boxes = page.locator("[data-square]").evaluate_all("all => all.map(square => square.getBoundingClientRect())")
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def enter_board(page, fen, press):
    """Presses each occupied square once, in the order that the page asks for, and presses nothing else."""
    cells, points = read_fen(fen).cells, centres(page)
    for letter in "KQXkqx":
        for cell, point in zip(cells, points, strict=True):
            if cell == letter:
                press(*point)
    expect(page.locator("#fen")).to_have_text(fen)


def test_a_full_board_takes_one_tap_a_piece_and_is_saved(open_page, server):
    page = open_page("/score", "phone", "ja", "dark")
    enter_board(page, UNNAMED, page.touchscreen.tap)
    expect(page.locator("#sums .score")).to_have_text(["37", "48"])
    expect(page.locator("#verdict")).to_contain_text("黒の勝ち")
    tap(page, "#settings summary")
    page.select_option("[data-option=KingRule]", "free")
    page.fill("[data-option=Komi]", "-11.5")
    page.reload()
    expect(page.locator("#changed")).to_have_text("Komi=-11.5, KingRule=free")
    expect(page.locator("[data-option=KingRule]")).to_have_value("free")
    expect(page.locator("#verdict")).to_contain_text("白の勝ち")
    expect(page.locator("#save")).to_be_enabled()
    assert_accessible(page)
    tap(page, "#save")
    expect(page.locator("#saved")).to_be_visible()
    saved = only_game(server.services.folder)
    assert (saved.valid, saved.scores) == (True, (37, 36.5))


def test_a_turned_board_has_no_winner_until_the_player_decides(open_page):
    page = open_page("/score", "desktop")
    enter_board(page, TURNED, page.mouse.click)
    expect(page.locator("#verdict")).to_contain_text("There is no result.")
    expect(page.locator("#save")).to_be_hidden()
    tap(page, "#turn")
    expect(page.locator("#verdict")).to_contain_text("Black wins: 0-1. The score is 37-48.")
    tap(page, "#undo")
    tap(page, "#keep")
    expect(page.locator("#verdict")).to_contain_text("White wins: 1-0. The score is 22-20.")
    assert_accessible(page)

    # A drag fills the empty squares on its way, and the keyboard corrects a square.
    tap(page, "#clear")
    points = centres(page)
    for point in points[0], points[2]:
        page.mouse.click(*point)
    page.mouse.move(*points[1])
    page.mouse.down()
    page.mouse.move(*points[4])
    page.mouse.move(*points[22])
    page.mouse.up()
    expect(page.locator("#fen")).to_have_text("8/8/8/8/8/6X1/5X2/KXQXX3")
    expect(page.locator("[data-piece=X] .count")).to_have_text("9")
    page.focus(square("b1"))
    for key in "Delete", "ArrowUp", "n":
        page.keyboard.press(key)
    expect(page.locator("#fen")).to_have_text("8/8/8/8/8/6X1/1n3X2/K1QXX3")
    expect(page.locator("#verdict")).to_be_hidden()
    tap(page, "#check")
    expect(page.locator("#refusal")).to_contain_text("Black has pieces on the board but no king.")


def take_lesson(page, steps, first=1):
    """Taps the selectors of each step, and ends by starting the first game."""
    for number, selectors in enumerate(steps, first):
        expect(page.locator("main")).to_have_attribute("data-step", str(number))
        for selector in selectors:
            tap(page, selector)
        tap(page, "#next:visible, #first-game:visible")
    expect(page).to_have_url(re.compile("/game/"))


def placement(text):
    return f"[data-piece={text[0]}]", square(text[2:])


def test_the_territorial_lesson(open_page, server):
    page = open_page("/learn/territorial", "desktop", "ja", "dark")
    tap(page, square("e2"))
    expect(page.locator("#refusal")).to_contain_text("e2")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.press("Enter")
    moves = ["N@f3", "P@b4", "B@c3", "P@e3", "Q@a7", "P@e7"]
    take_lesson(page, [*map(placement, moves), [square("d3")]], first=2)
    assert only_game(server.services.folder).header.players[1] == "search:level=1"


def test_the_urigel_lesson(open_page):
    page = open_page("/learn/urigel", "phone")
    tap(page, square("a1"))
    expect(page.locator("#refusal")).to_contain_text("A hedgehog starts on a lowest stack")
    assert_accessible(page)
    steps = [
        [square("a4")],
        ["#roll"],
        [square("a2"), square("a3")],
        [square("a3")],
        ["#hint", ".hinted"],
        [square("d3")],
        ["[data-action='auction=Tube']"],
        ["[data-action='bid=6']"],
        [square("e5"), square("e1")],
        [
            square("h4"),
            "main:has-text('3 chips') [data-action=pass]",
            "main:has-text('3 home · 1 chip') [data-action=pass]",
        ],
    ]
    take_lesson(page, steps)
