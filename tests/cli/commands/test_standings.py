import csv
import io
import re

import pytest

from kifu.cli.render.csv import csv_row
from tests.support.helpers import rows


def games(*results):
    """Each is "white black result", with a count in front if it is not 1."""
    text = ""
    for *count, white, black, result in map(str.split, results):
        text += f'[White "{white}"] [Black "{black}"] [Result "{result}"] *\n' * int(count[0] if count else 1)
    return text


@pytest.fixture
def ranked(run, save):
    return lambda text: {row["player"]: row for row in rows(run("standings", "--json", save(text)).stdout)}


def test_points_and_tie_breaks(ranked):
    table = ranked(games("A B 1-0", "C D 1-0", "A C 1/2-1/2", "B D 1-0") + '[White "D"] [Termination "bye"] 1-0')
    assert [(name, row["points"], row["buchholz"]) for name, row in table.items()] == [
        ("A", 1.5, 2.5),
        ("C", 1.5, 2.5),
        ("B", 1, 2.5),
        ("D", 1, 2.5),
    ]
    assert [table["D"][key] for key in ("games", "wins", "losses", "byes")] == [2, 0, 2, 1]


def test_a_gauntlet_is_ranked_by_rating(run, save):
    text = games(
        "7 hero ace 0-1", "3 hero ace 1-0", "7 ace hero 1-0", "3 ace hero 0-1", "10 hero dud 1-0", "10 dud hero 0-1"
    )
    shown = run("standings", "--crosstable", save(text)).stdout
    assert [line.split()[1] for line in shown.splitlines()[1:4]] == ["ace", "hero", "dud"]
    assert "never met" in shown
    assert "14/20" in shown


def test_groups_that_never_met_are_marked(ranked):
    assert [row["group"] for row in ranked(games("A B 1-0", "C D 1-0")).values()] == [1, 2, 1, 2]


def test_a_table_of_three(ranked):
    table = ranked('[Game "Igel"] [Player1 "A"] [Player2 "B"] [Player3 "C"] 1/2-0-1/2')
    assert [(row["points"], row["draws"], row["rating"] > 0) for row in table.values()] == [(0.5, 1, True)] * 2 + [
        (0, 0, False)
    ]


def test_csv_and_what_is_left_out(run, save):
    result = run("standings", "--csv", "--crosstable", save(games("=A B 1-0", "C D *", "? B 1-0")))
    assert [(row["player"], row["B"]) for row in csv.DictReader(result.stdout.splitlines())] == [
        ("'=A", "1.0"),
        ("B", ""),
    ]
    assert "no result yet" in result.stderr
    assert "has no name" in result.stderr


@pytest.mark.parametrize("name", ["a;=1+1;", "a\t@b", "a\n-1", "a\r+1", 'a;"=1"', "a; ＝1", "a;\t=1", "=1;=2"])
def test_text_stays_text_wherever_a_spreadsheet_splits_it(name):
    line = csv_row([name, -1])
    assert not [part for part in re.split("[;\t\r\n]", line) if part.lstrip(' "').startswith(tuple("=+-@＝"))]
    ((cell, number),) = csv.reader(io.StringIO(line, newline=None))
    assert (cell.replace("'", ""), number) == (name.replace("\r", "\n"), "-1")


def test_the_mark_for_excel_comes_once_and_only_on_request(run, save):
    path = save(games("愛子 B 1-0"))
    assert run("standings", "--csv", "--bom", path).stdout == "\ufeff" + run("standings", "--csv", path).stdout
    assert "only with --csv" in run("standings", "--bom", path, status=2).stderr


def test_the_seat_advantage_is_shown(run, save):
    shown = run("standings", "--ratings", save(games("75 A B 1-0", "25 A B 0-1", "75 B A 1-0", "25 B A 0-1"))).stdout
    # Three wins in four are 191 Elo, give or take 1.96 * 173.7 / sqrt(200 * 3 / 16).
    figures = re.search(r"Seat advantage in Territorial, in Elo: White (\S+) \((\S+) to (\S+)\)", shown).groups()
    assert list(map(int, figures)) == pytest.approx([191, 135, 247], abs=2)


def test_pooling_different_games_is_pointed_out(run, save):
    race = (
        '[Game "Igel"] [Player1 "A"] [Player2 "B"] 1-0\n[Game "Igel"] [Player1 "A"] [Player2 "B"] [Player3 "C"] 1-0-0\n'
    )
    assert run("standings", save(race)).stderr == ""
    said = run("standings", "--json", save(race + '[Komi "2"] ' + games("A B 1-0"))).stderr
    assert "pool different games: 2 games of Igel and 1 game of Territorial (Komi=2)" in said


def test_level_players_share_a_rank(run, save, ranked):
    text = games("Zoe C 1-0", "Ann D 1-0")
    assert [row["rank"] for row in ranked(text).values()] == [1, 1, 3, 3]
    assert [row["rank"] for row in csv.DictReader(run("standings", "--csv", save(text)).stdout.splitlines())] == [
        *"1133"
    ]
    assert [line.split()[0] for line in run("standings", save(text)).stdout.splitlines()[1:5]] == [*"1133"]


def test_the_crosstable_has_a_legend(run, save):
    assert "A dot means" in run("standings", "--crosstable", save(games("A B 1-0"))).stdout


def test_seat_advantages_are_told_apart_by_the_size_of_the_table(run, save):
    two = '[Game "Urigel"] [Player1 "A"] [Player2 "B"]'
    shown = run("standings", "--ratings", save(f'{two} 1-0\n{two} [Player3 "C"] 1-0-0\n')).stdout
    assert re.findall("Seat advantage in Urigel at tables of (.)", shown) == ["2", "3"]


def test_buchholz_does_not_decide_a_round_robin(ranked):
    table = ranked(games("A B 0-0", "C D 1-0", "A C 1-0", "B D 1-0", "A D 1-0", "B C 0-1"))
    assert list(table) == [*"ACBD"]
    assert table["C"]["buchholz"] > table["A"]["buchholz"]


@pytest.mark.parametrize("fault", ["K@e4 1-0", '[Result "1-0"] K@e1', '[Score "1-2"] K@e1 K@d8 1-0', "K@e1 ) 1-0"])
@pytest.mark.parametrize("through", ["validate", "score"])
def test_an_invalid_game_stays_invalid_through_json(run, save, through, fault):
    path = save(f'[White "C"] [Black "D"] 1-0\n\n[White "A"] [Black "B"] {fault}\n')
    passed_on = save(run(through, "--json", path, status=1).stdout, "passed.jsonl")
    status = int(through == "validate")  # score prints nothing for an invalid record
    assert [row["player"] for row in rows(run("standings", "--json", passed_on, status=status).stdout)] == ["C", "D"]


def test_a_result_against_the_board_is_pointed_out(run, save):
    assert "early-result" in run("standings", save('[White "A"] [Black "B"] K@e1 K@d8 1-0')).stderr


def test_a_repeated_game_scores_but_is_rated_once(ranked):
    def match(rounds):
        sheet = '[Round "{}"] [White "{}"] [Black "{}"] K@e1 K@d8 {}\n'.format
        return "".join(sheet(2 * n + 1, "A", "B", "1-0") + sheet(2 * n + 2, "B", "A", "0-1") for n in range(rounds))

    once, often = ranked(match(1))["A"], ranked(match(20))["A"]
    assert often["points"] == 40
    assert (often["low"], often["high"]) == (once["low"], once["high"])
    assert often["low"] < 0


def test_a_verdict_keeps_the_game_that_an_option_named(run, save):
    verdict = run("validate", "--json", "--game", "Urigel", save('[Player1 "A"] [Player2 "B"] 1-0')).stdout
    assert "in Urigel" in run("standings", "--ratings", save(verdict, "verdict.jsonl")).stdout
