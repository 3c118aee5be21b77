"""Tags as people type them."""

import pytest

import kifu
from kifu.notation.syntax.tags import TAG_NAMES
from tests.notation.texts import OPENING, formatted
from tests.support.helpers import codes, rows


@pytest.mark.parametrize(
    "header",
    [
        '[Game "ChessNim"]\n[White "Mira"]\n[Variant "chessnim"]',
        '[Variant "ChessNim"] [Game "ChessNim"]',
        '[Game: "ChessNim"]',
        '[game : "ChessNim"]',
        '[Game="ChessNim"]',
        "[Game: ChessNim]",
        "[Pieces: NQ]\n[Variant: ChessNim]",
        '\u200e[Game "ChessNim\u200e"]\u200e\n[White "Mira"]',
    ],
)
def test_ways_to_name_the_game(header):
    text = f"{header}\n\n1. N@d4 *\n"
    assert codes(text) == []
    assert formatted(text).startswith('[Game "ChessNim"]\n')


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('[Variant "Standard"] [Game "Territorial"]', ["contradiction"]),
        ('[Game "Territorial"] [Variant "CheGo"]', ["contradiction"]),
        ('[White: "A"] [White "B"]', ["contradiction"]),
        ('[Game: "3"] [Result: "won"]', ["misspelt-tag"] * 2),
        ("[Komi 6]", ["stray-text", "misspelt-tag"]),
        ('[FEN "startpos"]', []),
        ('[FEN "StartPos"] [SetUp "1"]', []),
    ],
)
def test_doubtful_tags_leave_the_record_valid(header, expected):
    text = f"{header}\n{OPENING} *"
    assert codes(text) == expected
    assert formatted(text).startswith('[Game "Territorial"]')


def test_a_game_without_colon_or_quotes_is_an_error():
    assert codes("[Game ChessNim]\n1. N@d4 *") == ["syntax"]


@pytest.mark.parametrize("value", ['Mira "Ace" Voss', '"Ace"', 'The "Big" [Open]', '12" boards', "C:\\games\\"])
def test_quotes_inside_a_value(value):
    text = f'[Event "{value}"] [Site "x"]\n{OPENING} *'
    for each in (text, formatted(text)):
        (record,) = kifu.parse(each)
        assert (record.tags["Event"], record.tags["Site"]) == (value, "x")


def test_every_tag_may_have_any_case(run, save):
    tags = "".join(f'[{name} "2"]' for name in ("FORFEIT", "run", "seed", "bOARD"))
    (row,) = rows(run("validate", "--json", save(f"{tags} 1-0")).stdout)
    assert list(row["tags"]) == ["Forfeit", "Run", "Seed", "Board"]
    assert set(row["tags"]) < set(TAG_NAMES.values())


def test_a_decimal_comma():
    text = formatted('[Komi "1,5"] [Score "31:36,5"] 0-1')
    assert '[Komi "1.5"]\n[Score "31-36.5"]' in text
    assert kifu.Game(options={"Komi": "-2½"}).record().tags["Komi"] == "-2.5"


def test_a_note_under_the_name_of_a_later_option_stays_a_note():
    text = '[Game "Urigel"]\n[Bidding "lively"]\n\n@a1 *\n'
    assert codes(text) == ["misspelt-tag"]
    assert '[Bidding "lively"]' in formatted(text)
