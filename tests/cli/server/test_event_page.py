"""An organiser runs an event in the browser."""

import pytest
from playwright.sync_api import expect

from tests.cli.server.pages import assert_accessible, tap
from tests.cli.server.test_event import command_line_standings


def save_pairings(page, form):
    tap(page, f"{form} button.large")
    with page.expect_navigation():
        tap(page, "dialog .primary")


def choose(page, table, choice):
    selector = f".table:nth-child({table}) [data-choice='{choice}']"
    tap(page, selector)
    expect(page.locator(selector)).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize(
    ("size", "language", "theme", "missing", "won"),
    [
        ("phone", "ja", "dark", "まだ", "優勝"),
        ("desktop", "en", "light", "has no result yet", "Aiko has won the knockout."),
    ],
)
def test_an_event_from_the_names_to_the_final(open_page, folder, size, language, theme, missing, won):
    page = open_page("/event", size, language, theme)
    page.fill("[name=names]", "Aiko\nBen\n千恵\n<i>Dai</i>")
    if size == "phone":
        assert_accessible(page)
    save_pairings(page, "form")
    choose(page, 1, 0)
    tap(page, "#swiss button.large")
    expect(page.locator("dialog")).to_contain_text(missing)
    tap(page, "dialog button")
    choose(page, 2, 2)

    tap(page, "#swiss summary")
    page.fill("[name=join]", "Jun")
    page.select_option("#swiss [data-player=Ben]", "withdraw")
    page.select_option("#swiss [data-player=千恵]", "bye")
    save_pairings(page, "#swiss")
    expect(page.locator("#pairings")).to_contain_text("Jun")
    choose(page, 1, 2)

    tap(page, "#knockout summary")
    page.fill("#knockout [name=names]", "Aiko\n<i>Dai</i>")
    save_pairings(page, "#knockout")
    choose(page, 1, 2)
    tap(page, "[data-tag=Advances]")
    expect(page.locator("#bracket")).to_contain_text(won)
    assert_accessible(page)
    names, points = (page.locator(f".ranking td.{column}").all_inner_texts() for column in ("name", "points"))
    assert list(zip(names, map(float, points), strict=True)) == command_line_standings(folder)
    assert "<i>Dai</i>" in names
