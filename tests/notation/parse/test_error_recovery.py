"""All the syntax errors of a record come out in one run."""

import pytest

import kifu
from tests.support.helpers import verdict


def words_at_errors(text):
    findings = verdict(text).findings
    assert {finding.code for finding in findings} == {"syntax"}
    return [text[finding.column - 1 :].split()[0] for finding in findings]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("1. ! K@e1 ) K@d8 banana ] Q@e4 } ??? (N@c6 *", ["!", ")", "banana", "]", "}", "???", "(N@c6"]),
        ("K@e1 (K@a1 1-0) K@d8 (! K@a8) (( K@h8)) *", ["1-0)", "!", "("]),
        ("K@e1 (K@a1 (K@h1 *", ["(K@a1", "(K@h1"]),
        ("K@e1 [a remark] K@d8 ) {never closed ) ] *", ["[a", ")", "{never"]),
        ('[White "A" B] [Black "C"] [Site "D"] K@e1 ) *', ["[White", ")"]),
        ("K@e1 ) Q@e4 Q@e4 Q@e4 *", [")"]),
        ('{"moves": ["K@e1", "a b", "K@d8", "banana", "c d"]}', ["a", 'banana",', "c"]),
    ],
)
def test_every_error_has_its_place(text, places):
    assert words_at_errors(text) == places


def test_only_what_comes_before_the_first_error_is_played():
    (record,) = kifu.parse("K@e1 ) K@d8 *")
    assert list(record.moves) == ["K@e1"]


@pytest.mark.parametrize("junk", [") ", "] ", "$ ", "( "])
def test_at_most_100_errors_are_reported(junk):
    assert 1 < len(verdict("K@e1 ] " + junk * 20_000).findings) <= 100


@pytest.mark.parametrize("text", ["1. K@e1 ??? 2. Q@e4 *", "1. ？？？ K@d8 *", '{"moves": ["???"]}', "K@e1 ???? *"])
def test_an_illegible_action_points_to_repair(text):
    (finding,) = verdict(text).findings
    assert (finding.code, finding.severity) == ("syntax", "error")
    assert "kifu repair" in finding.message
