"""What a syntax error says, and where."""

import pytest

from tests.support.helpers import verdict

RACE = '[Game "Urigel"] a1 a2 a3 a4 a5 a1 a2 a3 '


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("K@e1 banana K@d8 *", 6, '"banana" is not an action'),
        ("K@e1 {open *", 6, "never closed"),
        ("K@e1 (K@a1 *", 6, "never closed"),
        ("K@e1 (K@a1 1-0) *", 12, "has no result"),
        ("K@e1 ) *", 6, "closes no variation"),
        ("1. ! K@e1 *", 4, "A glyph follows"),
        ("K@e1 Nxf3 *", 6, "Nothing moves"),
        (RACE + "bid *", len(RACE) + 1, "bid=3"),
        ("K@e1 Z@a1 *", 6, "The pieces are"),
        ('[White "A] K@e1 *', 1, "not complete"),
    ],
)
def test_syntax_errors_say_where_and_why(text, column, words):
    (finding,) = verdict(text).findings
    assert (finding.code, finding.column) == ("syntax", column)
    assert words in finding.message
