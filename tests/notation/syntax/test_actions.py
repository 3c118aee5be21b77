"""Actions, glyphs, comments and round numbers as people type them."""

import pytest

import kifu
from tests.notation.texts import RACE, formatted
from tests.support.helpers import codes


@pytest.mark.parametrize(
    "typed",
    ["1.Ke1 Kd8 2.Qe4 nc6 3.d4 *", "♔e1, ♚d8, Q@E4, N@c6, @d4 *", "１．Ｋｅ１　Ｋｄ８ ２．Ｑｅ４ Ｎｃ６ ３．Ｐｄ４ ＊"],
)
def test_spellings(typed):
    assert kifu.write(kifu.parse(typed)).endswith("\n1. K@e1 K@d8 2. Q@e4 N@c6 3. P@d4 *\n")


GLYPHS = {"±": " $16", "∓": " $17", "⩲": " $14", "⩱": " $15", "+=": " $14", "=+": " $15", "+-": " $18", "-+": " $19"}
GLYPHS |= {
    "+/-": " $16",
    "-/+": " $17",
    "+/=": " $14",
    "=": " $10",
    "∞": " $13",
    "‼\ufe0f": "!!",
    "⁇": "??",
    "+−": " $18",
}


@pytest.mark.parametrize("glyph", GLYPHS)
@pytest.mark.parametrize("gap", ["", " "])
def test_evaluation_glyphs(glyph, gap):
    text = f"1. K@e1{gap}{glyph} (K@a1{gap}{glyph}) K@d8{gap}{glyph}\n*"
    assert formatted(text).endswith("1. K@e1{0} (1. K@a1{0}) 1... K@d8{0} *\n".format(GLYPHS[glyph]))


def test_percent_lines_are_comments():
    text = '\ufeff% one\n[White "Mira"]\n% two [1-0\n[Black "Olek"]\n\n1. K@e1\n%three {\nK@d8 *\n% four\n'
    assert codes(text) == []
    assert all(comment in formatted(text) for comment in ("{one}", "{two [1-0}", "{three {}", "{four}"))
    assert codes("1. K@e1 % K@d8\n*") == ["syntax"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\tK@e1\tK@d8\n2\tQ@e4\tN@c6\n*", []),
        ("1 Ke1 {x} 1 ... Kd8 2 Qe4 *", []),
        ("1 K@e1 K@d8 3 Q@e4 *", ["round-number"]),
        (RACE + "5 2: a2-b2 | 6: auction 5 bid 3 pass\n6 35: *", []),
        (RACE + "2 a2-b2 *", []),
        (RACE + "6: auction=Turbo 5 pass *", ["syntax"]),
        (RACE + "6: auction=Turbo sold = 1:1 *", []),
        (RACE + "2: ?? a2-b2 *", ["glyph-on-roll"]),
        (RACE + "2: ± a2-b2?? *", []),
        ("1. ♔\ufe0fe1 ♚\ufe0e@d8 \u200e2. ♕\u200be4\u2060 ♞\u200dc6 *\ufe0f", []),
        ("1. K@e1 K@d8 2. e8=Q *", ["syntax"]),
        ("1. K@e1 0-0", ["syntax"]),
        ("1. K@e1 -/-", ["wrong-result"]),
        ('[Result "0-0"] 1. K@e1 *', ["bad-tag"]),
        ('[Result "0-0"] 1-0', ["wrong-result"]),
        ('[Result "+/+"] *', ["bad-tag"]),
        ('[Result "--"] *', ["bad-tag"]),
        ('[Result "1/2-0"] K@e1 *', ["bad-tag"]),
        ("1. K@e1 +:-", []),
    ],
)
def test_findings(text, expected):
    assert codes(text) == expected
