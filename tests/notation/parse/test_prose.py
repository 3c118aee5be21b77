"""Games among titles, prose and fences."""

import pytest

import kifu
from tests.notation.texts import MOVES, OPENING, formatted
from tests.support.helpers import codes

TITLES = [
    "Our first game:",
    "Round 1",
    "1. Runde",
    "2026 Winter Cup",
    "2026",
    "1 May",
    "3.5.2026",
    "U12 Championship",
    "# Club night\n---",
    "**Final**",
    "* boards\n* clocks",
    "1-0 for Mira at last",
    "Bring:\n1. A4 paper\n2. Two boards",
    "1. Mira beat Olek 1-0\n2. Pia drew",
    "Notes\n1. K@e1 is the usual start\n--\nA1",
    "Notes {as in\n1. K@e1 K@d8\n}",
    "第１局",
]


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("header", ["", '[White "Mira"]\n'])
def test_a_title_is_no_game_and_hides_none(title, header):
    text = f"{title}\n{header}{OPENING} *\n"
    assert [record.moves for record in kifu.parse(text)] == [MOVES]
    assert codes(text) == ["stray-text"]
    assert title.split()[-1] in formatted(text)


@pytest.mark.parametrize(
    "text",
    [
        f"Game one: {OPENING} *",
        f"Title\n{{intro}} {OPENING} *",
        f"Title\n`{OPENING} *`",
        "Title\nKe1\nKd8\nQe4\n*",
        "Title\n1\tK@e1\tK@d8\n2\tQ@e4\n*",
        f"Title\r\n\r\n```pgn\r\n{OPENING}\r\n```\r\nThanks",
    ],
)
def test_actions_are_found_in_prose(text):
    assert f"{OPENING} *" in formatted(text)


def test_a_slip_under_a_title_is_an_error():
    assert codes("Title\n1. K@e1 Kxd8 *") == ["stray-text", "syntax"]


@pytest.mark.parametrize("prose", [f"She opened {OPENING} and won", "Better:\n12. Q@e4 N@c6 13. P@d4"])
def test_actions_that_stay_prose_are_pointed_out(prose):
    assert codes(f"{OPENING} *\n{prose}\n") == ["stray-text", "stray-actions"]


@pytest.mark.parametrize("fence", ["```", "```kifu", "~~~", "````pgn"])
@pytest.mark.parametrize(
    "layout",
    [
        "{open}\n{moves}\n{close}\n",
        '{open}\n[Round "1"]\n{moves}\n{close}\n',
        '[Round "1"]\n{open}\n{moves}\n{close}\n',
    ],
)
def test_fences_are_passed_over(fence, layout):
    text = layout.format(open=fence, moves=f"{OPENING} *", close=fence.rstrip("kifupgn")) * 2
    assert [(record.moves, kifu.check(record).findings) for record in kifu.parse(text)] == [(MOVES, [])] * 2
    assert fence[0] not in formatted(text)
