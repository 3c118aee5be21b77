"""The fast path for plain records gives what the parser gives."""

import random

import pytest

from kifu.notation.parse import text as text_parser
from kifu.notation.parse.plain import parse_plain
from kifu.notation.pipeline import parse_record, split_text
from tests.support.helpers import RULE_SETS, random_text

PIECES = [
    *("K@e1", "nf3", "♘f3", "Ｎ＠ｆ３", "a1-b1x2", "3:", "bid=3", "bid", "auction=ターボ", "sold=1:2", "--", "パス"),
    *("1.", "0.", "12...", "3…", "...", "5", "|", "1.K@e1", "1-0", "0-0", "1:0", "*", "+/-", "!", "{a}", "(", "%"),
    *('[Site "“a”"]', '[Site "a\\"b"]', '[Site "\udc80"]', '[Site  "a"]', "\t", ",", "\r\n", "\u3000", "\ufeff"),
]


def contents(record):
    """Moves are compared by identity, so this compares their fields."""
    return record._replace(main=record.main._replace(moves=[tuple(move) for move in record.main.moves]))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_kifu_writes_is_plain(line_end):
    for name, options in RULE_SETS:
        (text,) = split_text(random_text(name, options, limit=40, tags={"Site": "東京"}).replace("\n", line_end))
        assert parse_plain(text.source, text.body, text.end)


def test_a_plain_record_is_just_what_the_parser_makes_of_it(monkeypatch):
    rng, plain_count = random.Random(1), 0
    monkeypatch.setattr(text_parser, "parse_plain", lambda *_: None)
    for _ in range(1500):
        words = ['[Game "Igel"]', *rng.choices(PIECES, k=rng.randrange(4)), rng.choice(["1-0", "½-½", "*", ""])]
        for text in split_text("".join(word + rng.choice([" ", " ", " ", "\n", "  ", ""]) for word in words)):
            if not text.asides and (plain := parse_plain(text.source, text.body, text.end)):
                assert contents(plain) == contents(parse_record(text)), text.source.text
                plain_count += 1
    assert plain_count > 300
