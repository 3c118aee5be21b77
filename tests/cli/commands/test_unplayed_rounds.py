"""Byes, no-shows and withdrawals in the standings."""

import pytest

from tests.support.helpers import rows

# Points: A 3.5, B 2.5, C 2, D 1, E 1, F 1.5. As opponents: E 2, with its two rounds after leaving as draws.
SWISS = """
1,A,D,1-0|1,B,E,0-1|1,C,F,1-0
2,E,A,0-1|2,C,B,-/+|2,D,F,1-0
3,A,C,draw|3,B,,half-point bye|3,F,D,1-0
4,A,BYE,bye|4,B,D,1-0|4,F,C,draw
"""
ROUND_ROBIN = "1,A,B,+/-|2,B,C,1-0|3,C,A,1-0"


@pytest.fixture
def table(run, save):
    def table(games, *keys, options=(), heads="Round,White,Black,Result"):
        path = save(f"{heads}\n" + games.replace("|", "\n"))
        found = rows(run("standings", "--json", "--crosstable", *options, path).stdout)
        return {row["player"]: tuple(row[key] for key in keys) for row in found}

    return table


def test_tie_breaks_in_a_swiss(table):
    assert table(SWISS, "buchholz", "sonneborn_berger") == {
        "A": (1 + 2 + 2 + 2, 1 + 2 + 1 + 2),  # the bye's dummy is capped at half the rounds
        "B": (2 + 2 + 2 + 1, 2 + 1 + 1),  # the no-show's dummy is capped at the opponent's points
        "C": (1.5 + 2 + 3.5 + 1.5, 1.5 + 1.75 + 0.75),  # the dummy has C's own points, fewer than B's
        "D": (3.5 + 1.5 + 1.5 + 2.5, 1.5),
        "E": (2.5 + 3.5 + 1 + 1, 2.5),
        "F": (2 + 1 + 1 + 2, 1 + 1),
    }


def test_a_withdrawal_on_a_sheet_and_a_round_in_play_change_no_tie_break(table):
    before = table(SWISS, "buchholz", "sonneborn_berger")
    assert table(SWISS + "3,E,,withdrawn|5,A,B,|5,C,D,|5,F,,zero-point bye", "buchholz", "sonneborn_berger") == before


def test_rounds_before_a_late_entry_are_no_draws(table):
    figures = table("1,A,B,1-0|1,C,BYE,bye|2,A,C,1-0|2,B,D,0-1", "buchholz")
    assert (figures["B"], figures["D"]) == ((2 + 1,), (1 + 0,))


def test_a_round_robin_has_no_dummies_unless_it_is_called_a_swiss(table):
    assert table(ROUND_ROBIN, "buchholz") == dict.fromkeys("ABC", (2,))
    assert table(ROUND_ROBIN, "buchholz", options=["--swiss"])["A"] == (3,)
    assert table(SWISS, "buchholz", options=["--no-swiss"])["A"] == (1 + 1 + 2,)


@pytest.mark.parametrize(
    ("games", "buchholz"), [("1,A,B,1-0|1,C,D,1-0|2,E,A,1-0|2,B,C,1-0", 2), ("1,A,B,1-0|2,A,C,0-1|3,A,D,1-0", 1)]
)
def test_a_short_round_robin_and_a_ladder_are_no_swiss(table, games, buchholz):
    assert table(games, "buchholz")["A"] == (buchholz,)


def test_a_no_show_scores_but_is_neither_rated_nor_a_meeting(table):
    assert table("1,A,B,+/-", "points", "rating", "against") == {"A": (1, None, {}), "B": (0, None, {})}


@pytest.mark.parametrize("cells", ["time forfeit,", "forfeit,abc"], ids=["on time", "by a bot"])
def test_a_forfeit_at_the_board_is_rated(table, cells):
    figures = table(f"1,A,B,1-0,{cells}", "rating", heads="Round,White,Black,Result,Termination,Run")
    assert figures["A"][0] > 0
