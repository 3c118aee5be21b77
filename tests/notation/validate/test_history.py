"""Answers at a prompt."""

import pytest

from kifu.notation.validate.moves import play_words
from kifu.notation.validate.short_answers import expand_short_answer
from tests.notation.texts import SET_UP
from tests.support.helpers import rules


@pytest.mark.parametrize(
    ("deal", "before", "typed", "expected"),
    [
        ("none", "", "3", "3:"),
        ("none", "", "２ a2-b2", "2: a2-b2"),
        ("none", "", "5. 2:", "5. 2:"),
        ("1:Turbo", "", "3 5", "35:"),
        ("1:Turbo", "35:", "3", "use=3"),
        ("1:Memory", "", "4", "keep=4"),
        ("none", "6:", "9", "auction=9"),
        ("none", "6:", "auction Tube", "auction Tube"),
        ("none", "6:", "pass", "pass"),
        ("1:Tube", "6: auction=Tube", "4", "reserve=4"),
        ("none", "6: auction=Tube", "12 {dear}", "bid=12 {dear}"),
        ("none", "2:", "3", "3"),
    ],
)
def test_the_bare_answer_at_a_prompt(deal, before, typed, expected):
    game = rules("Urigel", {"Deal": deal})
    assert expand_short_answer(game, play_words(game, (SET_UP + before).split()).state, typed) == expected
