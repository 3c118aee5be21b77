"""Records that say two things."""

import pytest

from tests.notation.texts import sheet
from tests.support.helpers import codes, verdict


@pytest.mark.parametrize(
    "text",
    [
        sheet(Forfeit=1),
        sheet(Forfeit=3),
        sheet(Forfeit="Olek"),
        sheet(result="*", Forfeit=2),
        sheet(result="+/-", Forfeit=1),
        sheet(black="Mira"),
        sheet(Score="31-35"),
        sheet(result="1/2-1/2", Score="31-35"),
        sheet(result="1/2-1/2", Termination="resignation"),
        sheet(Termination="double forfeit"),
        sheet(Termination="bye"),
        sheet(black=None, Termination="half-point bye"),
        sheet(black=None, closing="1. K@e1 1-0", Termination="bye"),
        sheet("BYE", "Mira"),
        sheet(None, None, "1-0-0", Game="Igel", Player1="A", Player2="B", Player3="BYE"),
    ],
)
def test_contradictions_are_warnings(text):
    assert [(each.code, each.severity) for each in verdict(text).findings] == [("contradiction", "warning")]


@pytest.mark.parametrize(
    "text",
    [
        sheet(Forfeit=2),
        sheet(black="mira"),
        sheet("?", "?"),
        sheet(Score="31-35", Termination="resignation"),
        sheet(None, None, Game="Urigel", Score="3-4"),
    ],
)
def test_what_only_looks_like_a_contradiction(text):
    assert codes(text) == []
