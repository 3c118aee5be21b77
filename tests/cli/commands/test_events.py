"""An event between people, from its list of entries to the table on the wall."""

import csv
import io
import re
from pathlib import Path

import pytest

import kifu
from tests.support.helpers import ROOT, SAMPLES, rows

NINE = [f"P{number}" for number in range(1, 10)]


@pytest.fixture(params=["kifu", "csv"])
def pair(request, run):
    """Pairs the next round into the folder, lets White win, and gives each sheet's players and Termination."""
    Path("cup").mkdir()

    def pair(*arguments):
        done = run("pair", "--swiss", "cup", *arguments, *(["--csv", "--bom"] if request.param == "csv" else []))
        pair.stderr = done.stderr
        filled = re.sub(r"(?m)^(\d+,\d+,[^,]+,[^,]+),,", r"\1,1-0,", done.stdout.replace('"*"', '"1-0"'))
        path = Path("cup", f"{len(list(Path('cup').iterdir())) + 1}.{request.param}")
        path.write_text(filled, "utf-8")
        sheets = [each["tags"] for each in rows(run("validate", "--strict", "--json", path).stdout)]
        pair.tables = [(tags["White"], tags["Black"]) for tags in sheets if "Termination" not in tags]
        pair.byes = {
            tags["White"]: tags["Termination"].removeprefix("full-point ") for tags in sheets if "Termination" in tags
        }
        return {*(name for table in pair.tables for name in table), *pair.byes}

    return pair


def test_the_seeding_is_remembered(pair, run):
    for names in (NINE, [], []):
        pair(*names)
        assert run("pair", "--swiss", "cup").stdout == run("pair", *NINE, "--swiss", "cup").stdout


def test_a_rating_seeds_and_missed_rounds_are_remembered(pair, save):
    pair("--players", save("Name,Rating,Absent\nD,,\nC,900,2\nE,1,1 3\nA,2000,\nB,1500,\n", "players.csv"))
    assert (pair.tables, pair.byes) == ([("A", "C"), ("D", "B")], {"E": "zero-point bye"})
    for absent in ("C", "E"):
        pair()
        assert pair.byes == {absent: "zero-point bye"}
    pair()
    assert list(pair.byes.values()) == ["bye"]


def test_whoever_is_not_named_stays_away_until_joining(pair):
    pair(*NINE)
    assert pair(*NINE[1:]) == pair() == pair() == set(NINE[1:])
    assert pair("--join", "p1") == set(NINE)


def test_a_withdrawal_outlasts_the_list_of_entries(pair):
    pair(*NINE)
    pair("--withdraw", "P3")
    assert pair.byes == {"P3": "withdrawn"}
    assert "P3" not in pair() | pair(*NINE)
    assert "have withdrawn are not paired: P3" in pair.stderr


def test_a_late_entry_and_byes_on_request(pair, run):
    pair(*"ABCD")
    pair("--join", "E", "--bye", "e", "--join", "F", "--absent", "A")
    assert pair.byes == {"E": "half-point bye", "A": "zero-point bye"}
    points = {row["player"]: row["points"] for row in rows(run("standings", "--json", "cup").stdout)}
    assert (points["E"], points["A"]) == (0.5, 1)
    assert (pair(), pair.byes) == (set("ABCDEF"), {})


def test_a_bye_may_be_written_ahead_of_its_round(pair, save):
    pair(*"ABCDE")
    save('[Round "2"] [White "A"] [Termination "half-point bye"] *', "cup/ahead.kifu")
    assert (pair(), pair.stderr) == (set("BCDE"), "Round 2 has 2 sheets.\n")
    assert pair() == set("ABCDE")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--swiss", "1.csv", "--withdraw", "Aika"], "Did you mean Aiko?"),
        (["--swiss", "1.csv", "--bye", "Ben", "--absent", "Ben"], "only one of"),
        (["A", "B", "--bye", "A"], "needs --swiss"),
    ],
)
def test_a_change_that_cannot_be_made(run, save, arguments, message):
    save("Round,White,Black,Result\n1,Aiko,Ben,1-0\n", "1.csv")
    assert message in run("pair", *arguments, status=2).stderr


def test_sheets_without_a_seeding_do_not_say_who_left(run, save):
    done = run("pair", "--swiss", save("Round,White,Black,Result\n1,A,B,1-0\n1,C,D,1-0\n2,A,C,1-0\n"))
    assert "Round 3 has 2 sheets." in done.stderr
    assert "not in round 2 are still paired: B and D" in done.stderr


def test_a_sheet_keeps_the_rules_and_awkward_names(run, save):
    names = ["=A", 'B, "the" bee', "c;-d", "愛子", "E"]
    options = "--game", "Igel", "--set", "Seats=3", "--set", "Lanes=4", "--event", "Cup", "--swiss", "."
    sheet = run("pair", *names, *options, "--csv").stdout
    assert next(csv.reader(io.StringIO(sheet)))[:6] == ["Round", "Board", "Player1", "Player2", "Player3", "Result"]
    as_text = run("pair", *names, *options).stdout
    assert [each.tags for each in kifu.parse(run("fmt", save(sheet)).stdout)] == [
        each.tags for each in kifu.parse(as_text)
    ]


@pytest.mark.parametrize(
    ("options", "tables", "has", "lacks"),
    [
        ([], 4, ["Last position", "Empty squares", "N@f3", ">18<", ">Komi<"], ">19<"),
        (["--set", "Komi=6.5"], 4, [">Komi</th><td>–</td><td>6.5</td>"], ">19<"),
        (["--game", "CheGo"], 4, ["Last position"], ">Komi<"),
        (["--game", "ChessNim"], 4, ["Last position"], ">Score<"),
        (["--game", "Urigel", "--set", "Seats=3"], 3, ["Seat 3", "bid=3"], "Last position"),
    ],
)
def test_the_scoresheets_suit_the_game(run, options, tables, has, lacks):
    arguments = "pair", "--players", SAMPLES / "entries.csv", "--rounds", 1, "--event", "<i>Cup", *options
    assert run(*arguments, "--html", "round.html").stdout == run(*arguments).stdout
    page = Path("round.html").read_text("utf-8")
    assert page.count('class="scoresheet"') == tables
    assert all(part in page for part in [*has, "&lt;i&gt;Cup", "千葉 千恵"])
    assert lacks not in page


def crosstable(page):
    lines = re.findall("<tr>(.*?)</tr>", page.partition("Crosstable")[2])[1:]
    return [re.findall("<td.*?>(.*?)</td>", re.sub("</?span>", "", line))[1:] for line in lines]


def test_the_page_of_standings_has_a_crosstable(run, save):
    lines = ["1,A,<B>,1-0", "1,C,BYE,bye", "2,C,A,-/+", "2,<B>,,half-point bye", "3,<B>,A,draw", "3,C,,withdrawn"]
    page = run("standings", "--html", "-", save("\n".join(["Round,White,Black,Result", *lines]))).stdout
    assert crosstable(page) == [
        ["A", "2 w 1", "3 +", "2 b ½"],
        ["&lt;B&gt;", "1 b 0", "bye ½", "1 w ½"],
        ["C", "bye 1", "1 −", "withdrew"],
    ]
    page = run("standings", "--html", "-", save("White,Black,Result\nA,B,1-0\nA,B,draw\n")).stdout
    assert crosstable(page) == [["A", "x", "1.5/2"], ["B", "0.5/2", "x"]]


@pytest.mark.parametrize("name", ["round.csv", "seeded.kifu"])
def test_a_stored_round_says_who_plays_on(run, name):
    lines = run("pair", "--swiss", ROOT / "tests/data/released" / name, "--csv").stdout.splitlines()
    assert lines[1:] == ["2,1,Chie,愛子,,Territorial,Cup,3,1,,3", "2,2,Ben,Emi,,Territorial,Cup,2,4,,"]


def test_a_rematch_that_cannot_be_avoided_is_announced(pair):
    for names in (["Aiko", "Ben", "Chie", "Dai"], [], []):
        pair(*names)
        assert "note" not in pair.stderr
    pair()
    assert len(pair.tables) == 2
    assert all(f"{white} and {black} play a rematch" in pair.stderr for white, black in pair.tables)


def test_a_second_bye_is_announced(pair):
    for names in ("ABC", "", "", ""):
        pair(*names)
    assert f"{next(iter(pair.byes))} gets another win without a game" in pair.stderr


def test_a_third_colour_that_cannot_be_avoided_is_announced(run, save):
    path = save("Round,White,Black,Result\n1,A,C,1-0\n1,B,D,1-0\n2,A,D,1-0\n2,B,C,1-0\n")
    assert run("pair", "--swiss", path).stderr.count("has the same colour three times running") == 2


def test_a_misspelt_name_is_not_paired_as_a_new_player(pair, run):
    pair("Aiko", "Ben", "Chie", "Dai")
    names = "Aika", "Ben", "Chie", "Dai"
    refusal = run("pair", "--swiss", "cup", *names, status=2)
    assert (refusal.stdout, '"Aiko" is missing from the list' in refusal.stderr) == ("", True)
    assert pair(*names, "--join", "Aika") == set(names)


def test_level_players_share_a_rank_on_the_page_and_keep_their_own_number(run, save):
    page = run("standings", "--html", "-", save("White,Black,Result\nA,B,draw\nB,A,draw\n")).stdout
    ranking, _, cross = page.partition("Crosstable")
    assert re.findall(r"<tr><td>(\d+)", ranking) == ["1", "1"]
    assert re.findall(r"<tr><td>(\d+)", cross) == ["1", "2"]
    assert "1.5/2 means" in cross


def test_the_crosstable_of_a_swiss_explains_its_marks(pair, run):
    pair(*NINE)
    legend = run("standings", "--html", "-", "cup").stdout.rpartition("</table>")[2]
    assert all(f"{mark} is " in legend for mark in ("w", "b", "s1", "+", "−", "*"))
