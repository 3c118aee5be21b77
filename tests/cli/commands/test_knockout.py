import csv
import io
import json
from pathlib import Path

import pytest

NAMES = ["A", "Bo", *"CDEFGHI"]  # B alone would also mean Black
HEADINGS = "Round,White,Black,Result,Advances\n"
# A wins every game, and Bo every other. C and D have 1 point each, and C won their game.
ROUND_ROBIN = HEADINGS + (
    "1,A,Bo,1-0\n1,C,D,1-0\n2,A,C,1-0\n2,Bo,E,1-0\n3,A,D,1-0\n3,E,C,1-0\n4,A,E,1-0\n4,Bo,D,1-0\n5,Bo,C,1-0\n5,D,E,1-0\n"
)


@pytest.fixture
def cup(run, save):
    class Cup:
        def __init__(self):
            self.files = 0
            save("", "cup/empty.kifu")

        def pair(self, *options):
            self.output = run("pair", "--knockout", "cup", "--csv", *options)
            self.rows = list(csv.DictReader(io.StringIO(self.output.stdout)))
            self.files += 1
            self.enter()
            seats = ("White", "Black", "Player1", "Player2", "Player3", "Player4")
            return [f"{row['Round']}: {' '.join(filter(None, map(row.get, seats)))}" for row in self.rows]

        def enter(self, *results, column="Result"):
            games = [row for row in self.rows if "BYE" not in row.values()]
            for row, result in zip(games, results, strict=False):
                row[column] = result
            with open(f"cup/{self.files}.csv", "w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, self.rows[0])
                writer.writeheader()
                writer.writerows(self.rows)

        def ranks(self):
            rows = map(json.loads, run("standings", "--json", "cup").stdout.splitlines())
            return " ".join(f"{row['rank']}{row['player']}" for row in rows)

    return Cup()


def test_top_seeds_get_the_byes_and_the_third_place_game_is_remembered(cup, run):
    first = ["Quarter-final: A BYE", "Quarter-final: D E", "Quarter-final: Bo BYE", "Quarter-final: C F"]
    assert cup.pair(*NAMES[:6], "--third-place") == first
    assert "between D and E has no result yet" in run("pair", "--knockout", "cup", status=1).stderr
    cup.enter("E", "C")
    assert cup.pair() == ["Semi-final: E A", "Semi-final: Bo C"]
    cup.enter("A", "C")
    assert cup.pair() == ["Final: A C", "Third place: E Bo"]
    cup.enter("C", "E")
    assert cup.ranks() == "1C 2A 3E 4Bo 5D 5F"
    assert "The knockout is over. C has won it." in run("pair", "--knockout", "cup", status=2).stderr


def test_a_draw_is_replayed_with_the_colours_changed_until_somebody_goes_on(cup):
    cup.pair(*NAMES[:4])
    cup.enter("draw", "Bo")
    assert cup.pair() == ["Semi-final replay: D A"]
    cup.enter("draw")
    assert cup.pair() == ["Semi-final replay 2: A D"]
    cup.enter("d", column="Advances")
    assert cup.pair() == ["Final: D Bo"]
    cup.enter("draw")
    cup.enter("Bo", column="Advances")
    assert cup.ranks() == "1Bo 2D 3A 3C"


def test_withdrawals_and_no_shows_leave_byes_in_the_bracket(cup):
    cup.pair(*NAMES[:8])
    cup.enter("F-1", "0-0", "Bo", "C")
    assert cup.pair("--withdraw", "Bo") == ["Semi-final: H BYE", "Semi-final: C BYE", "Semi-final: Bo BYE"]
    assert [row["Result"] for row in cup.rows] == ["bye", "bye", "withdrawn"]
    assert cup.pair("--third-place") == ["Final: H C"]
    cup.enter("1-F")
    assert cup.ranks() == "1H 2C 3Bo 4A 4D 4E 4F 4G"


def test_records_carry_the_bracket_as_rows_do(run, save):
    first = run("pair", *NAMES[:3], "--knockout", save("", "cup/0.kifu"), "--game", "CheGo").stdout
    save(first.replace('[Result "*"]', '[Result "draw"]').replace('[Advances "?"]', '[Advances "C"]'), "cup/1.kifu")
    final = run("pair", "--knockout", "cup").stdout
    assert all(tag in final for tag in ('[Game "CheGo"]', '[Round "Final"]', '[White "C"]', '[Black "A"]'))


def test_the_best_two_of_two_tables_of_four_go_on(cup, run):
    assert cup.pair(*NAMES[:8], "--game", "Urigel", "--set", "Seats=4") == [
        "Semi-final: A D E H",
        "Semi-final: Bo C F G",
    ]
    cup.enter("E", "Bo")
    assert "does not show who they are" in run("pair", "--knockout", "cup", status=2).stderr
    cup.enter("E, H", "Bo、G、C、F", column="FinishingOrder")
    assert cup.pair() == ["Final: Bo E G H"]
    cup.enter("G")
    cup.enter("G, H, Bo", column="FinishingOrder")
    assert cup.ranks() == "1G 2H 3Bo 4E 5A 5C 5D 5F"


def test_a_shared_win_at_a_larger_table_is_replayed_by_those_who_shared_it(cup):
    cup.pair(*NAMES[:9], "--game", "Urigel", "--set", "Seats=3")
    cup.enter("1/2-0-1/2", "Bo", "C")
    assert cup.pair() == ["Semi-final replay: G A"]
    cup.enter("G")
    assert cup.pair("--withdraw", "C") == ["Final: Bo G", "Final: C BYE"]
    cup.enter("G")
    assert cup.ranks().startswith("1G 2Bo 3C 4A")


def test_the_knockout_goes_above_the_table_and_adds_no_points(cup, run, save):
    save(ROUND_ROBIN, "cup/league.csv")
    before = {row["player"]: row for row in map(json.loads, run("standings", "--json", "cup").stdout.splitlines())}
    assert "C, D and E are level" in run("pair", "--knockout", "cup", "--top", 3, status=2).stderr
    assert "--top N" in run("pair", "--knockout", "cup", status=2).stderr
    assert cup.pair("--top", 2) == ["Final: A Bo"]
    cup.enter("Bo")
    after = list(map(json.loads, run("standings", "--json", "cup").stdout.splitlines()))
    assert [(row["player"], row["knockout"]) for row in after[:3]] == [("Bo", "Final"), ("A", "Final"), ("C", None)]
    for row in after:
        assert row == before[row["player"]] | {"rank": row["rank"], "knockout": row["knockout"]}
    assert "The knockout has begun" in run("pair", "--swiss", "cup", status=2).stderr


def test_the_tie_break_at_the_cut_is_named(cup, save):
    save(HEADINGS + "1,A,Bo,1-0\n1,C,D,1-0\n2,A,C,1-0\n2,Bo,D,0-1\n3,A,D,0-1\n3,Bo,C,1-0\n", "cup/league.csv")
    assert cup.pair("--top", 3, "--tiebreaks", "de") == ["Semi-final: D BYE", "Semi-final: A Bo"]
    assert "Bo takes the last place in the knockout ahead of C. The tie-break Direct decided." in cup.output.stderr


def test_a_bracket_that_was_typed_by_hand_needs_no_seeds_or_byes(cup, run, save):
    rows = "QF,D,E,D\n準決勝,Bo,<i>C,draw\nSF,A,D,A\n決勝,A,<i>C,0-1\n3位決定戦,Bo,D,D\n"
    save(HEADINGS + rows, "cup/typed.csv")
    assert cup.ranks() == "1<i>C 2A 3D 4Bo 5E"
    run("standings", "--html", "page.html", "cup")
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count('class="slot"') == 7
    assert "&lt;i&gt;C has won the knockout." in page
    assert "<i>" not in page


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ("SF,A,D,A\nSF,Bo,C,Bo\nF,A,C,A", "4: Final: C plays here, but did not go on from the game at k.csv:3."),
        ("SF,A,D,A\nSF,Bo,C,Bo\nF,A,X,A", "4: Final: X plays here, but was not in the round before."),
        ("SF,A,D,A\nSF,Bo,C,Bo\nF,A,BYE,bye", "3: Semi-final: Bo went on from this game, but is missing"),
        ("SF,A,D,A\nSF,A,C,A", "3: Semi-final: A plays both here and at k.csv:2."),
        ("F,A,D,A\nF,Bo,C,Bo", "3: Final: this round has too many tables."),
        ("QF,A,D,A\nF,A,Bo,A", "3: Final: the round before this one is missing."),
        ("F,A,Bo,A\nF replay,Bo,A,Bo", "3: Final, replay: this game is a replay, but the game before it was not"),
        ("F,A,Bo,draw\nF replay,C,A,A", "3: Final, replay: this game should be between A and Bo."),
        ("F,A,Bo,A,Bo", "2: Final: Advances names Bo, who is out according to the result."),
        ("SF,A,D,A\nSF,Bo,C,Bo\n3rd place,A,C,A", "4: Third place: A plays here, but did not lose a semi-final."),
    ],
)
def test_an_inconsistent_bracket_is_an_error_with_its_place(run, save, rows, error):
    path = save(HEADINGS + rows + "\n", "k.csv")
    for command in (["standings"], ["pair", "--knockout"]):
        assert f"k.csv:{error}" in run(*command, Path(path).name, status=2).stderr


def test_a_round_with_a_missing_table_is_not_paired(run, save):
    path = save(HEADINGS + "SF,A,D,A\n", "k.csv")
    assert "a table is missing" in run("pair", "--knockout", path, status=2).stderr
