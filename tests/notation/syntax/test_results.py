"""Results, forfeits and byes as scoresheets have them."""

import json

import pytest

import kifu
from tests.notation.texts import formatted, sheet
from tests.support.helpers import codes, rows, verdict


def table(run, save, text, *columns):
    """The standings, which formatting must not change."""
    before, after = (rows(run("standings", "--json", save(each)).stdout) for each in (text, formatted(text)))
    assert before == after
    return {row["player"]: tuple(row[column] for column in columns) for row in before}


RESULTS = {"0.5-0.5": "1/2-1/2", "0,5-0,5": "1/2-1/2", "½:½": "1/2-1/2", "0.5:0.5": "1/2-1/2", "=-=": "1/2-1/2"}
RESULTS |= {"1:0": "1-0", "0 : 1": "0-1", "1 - 0": "1-0", "+/-": "1-0", "-/+": "0-1", "+:-": "1-0", "-:+": "0-1"}
RESULTS |= {"0-0": "0-0", "-/-": "0-0", "0:0": "0-0", "-:-": "0-0"}


@pytest.mark.parametrize("written", RESULTS)
def test_results_in_other_spellings(written):
    texts = sheet(result=written), sheet(result=None, closing=written), sheet(result=written, closing=written)
    for text in texts:
        assert [(each.result, each.findings) for each in map(kifu.check, kifu.parse(text * 2))] == [
            (RESULTS[written], [])
        ] * 2
        assert verdict(formatted(text)).result == RESULTS[written]
    assert verdict(json.dumps({"moves": [], "result": written})).result == RESULTS[written]


def test_a_win_by_forfeit(run, save):
    found = table(run, save, sheet(result="+/-") + sheet(closing="+:-", Termination="no show"), "points", "forfeits")
    assert found == {"Mira": (2, 0), "Olek": (0, 2)}


def test_a_double_forfeit(run, save):
    text = sheet(result="0-0", Round=1)
    found = table(run, save, text, "points", "losses", "forfeits", "unfinished", "rating")
    assert found == {"Mira": (0, 1, 1, 0, None), "Olek": (0, 1, 1, 0, None)}
    assert '[Round "2"]' in run("pair", "--swiss", save(text)).stdout
    (row,) = rows(run("stats", "--json", save(text + sheet())).stdout)
    assert (row["forfeits"], row["unfinished"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (sheet(black="BYE"), 1),
        (sheet("bye", "Mira", "0-1"), 1),
        (sheet(black="(Bye)", result="+/-"), 1),
        (sheet(black="spielfrei", closing=""), 1),
        (sheet(black="BYE", result="½-0"), 0.5),
        (sheet(black="BYE", result="0-0"), 0),
        (sheet(black=None, result="1/2-1/2", Termination="half-point bye"), 0.5),
        (sheet(black=None, result="*", Termination="Half point bye"), 0.5),
        (sheet(black=None, result="0-1", Termination="zero-point bye"), 0),
        (sheet(black=None, result="*", Termination="zero-point bye"), 0),
    ],
)
def test_byes(run, save, text, points):
    assert codes(text) == []
    assert table(run, save, text, "points", "byes", "games", "forfeits") == {"Mira": (points, 1, 0, 0)}


def test_bye_is_a_name_in_a_game_that_was_played(run, save):
    text = sheet(black="Bye", closing="1. K@e1 1-0", Termination="resignation")
    assert table(run, save, text, "games") == {"Mira": (1,), "Bye": (1,)}
