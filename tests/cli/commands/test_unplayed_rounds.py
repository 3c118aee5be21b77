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


@pytest.mark.parametrize(
    ("later", "points"),
    [("2,B,BYE,bye", 0), ("2,A,C,|2,B,BYE,bye", 0), ("2,A,C,|2,B,BYE,bye|3,B,C,0-1", 0), ("2,A,C,1-0|2,B,BYE,bye", 1)],
)
def test_a_bye_counts_once_its_round_is_played(table, later, points):
    assert table(f"1,A,B,1-0|1,C,BYE,bye|{later}", "points")["B"] == (points,)


def test_a_bye_waits_for_the_round_of_its_own_event(table):
    games = "1,A,B,1-0,May|2,B,A,1-0,May|1,A,B,1-0,June|2,C,BYE,bye,June"
    assert "C" not in table(games, "points", heads="Round,White,Black,Result,Event")


def test_buchholz_does_not_decide_a_round_robin_in_play(table):
    games = "1,A,B,1-0|1,C,D,1-0|2,A,C,|2,B,D,0-0|3,A,D,|3,B,C,1-0"
    # A and B differ in Buchholz alone.
    assert table(games, "rank", "buchholz") == {"A": (1, 1), "B": (1, 2), "C": (3, 1), "D": (4, 1)}
