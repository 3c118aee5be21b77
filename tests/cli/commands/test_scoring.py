import json

import pytest

from kifu.core.events.scoring import OpponentScore, cut_buchholz, direct_encounter

HEADINGS = "Round,White,Black,Result\n"
# The points are A 2.5, B 2, C 1.5, D 1.5 and E 1.5. E has a half-point bye, and the others' byes are full ones.
SWISS = HEADINGS + (
    "1,A,B,40-30\n1,C,D,35-35\n1,E,BYE,half-point bye\n"
    "2,A,C,32-32\n2,D,E,20-50\n2,B,BYE,bye\n"
    "3,E,A,30-31\n3,B,C,F-1\n3,D,BYE,bye\n"
)


@pytest.fixture
def column(run, save):
    def read(text, key, *options):
        output = run("standings", "--json", save(text, "event.csv"), *options).stdout
        return {row["player"]: row[key] for row in map(json.loads, output.splitlines())}

    return read


def test_points_apply_to_byes_forfeits_and_dummy_opponents(column):
    assert column(SWISS, "points", "--points", "4,2,1") == {"A": 10, "C": 8, "D": 7, "E": 7, "B": 5}
    # D met C and E, and the dummy has three draws. B's forfeit is against a dummy with B's own 3 points.
    assert column(SWISS, "buchholz", "--swiss", "--points", "3,1,0") == {"A": 12, "C": 14, "D": 12, "E": 14, "B": 13}


def test_the_cuts_take_voluntarily_unplayed_rounds_first(column):
    cut = column(SWISS, "buchholz_cut_1", "--swiss", "--tiebreaks", "BH-C1")
    assert cut == {"A": 3.5, "B": 3.5, "C": 4, "D": 3.5, "E": 4}
    rounds = [OpponentScore(1), OpponentScore(2), OpponentScore(3, 0, True), OpponentScore(5)]
    assert [cut_buchholz(rounds, *cuts) for cuts in ((0, 0), (1, 0), (2, 0), (1, 1))] == [11, 8, 7, 3]


def test_the_order_of_the_tie_breaks_decides(column):
    assert column(SWISS, "score_difference", "--tiebreaks", "margin") == {"A": 11, "C": 0, "E": 29, "D": -30, "B": -10}
    assert column(SWISS, "rank", "--tiebreaks", "margin") == {"A": 1, "C": 2, "E": 3, "D": 4, "B": 5}
    assert column(SWISS, "rank", "--tiebreaks", "wins") == {"A": 1, "C": 2, "D": 3, "E": 3, "B": 5}


def test_direct_encounter_is_applied_again_and_respects_missing_games():
    def groups(*games):
        points = {name: {} for name in sorted({name for game in games for name in game[:2]})}
        for winner, loser in games:
            points[winner][loser], points[loser][winner] = 1, 0
        return ["".join(group) for group in direct_encounter(list(points), points, 1)]

    assert groups("BA", "AC", "AD", "BC", "DB", "CD") == ["B", "A", "C", "D"]
    assert groups("AB", "BC", "CA") == ["ABC"]
    assert groups("CA", "CB") == ["C", "AB"]
    assert groups("AB", "BC") == ["ABC"]


def test_the_sheets_carry_the_choices_and_a_later_round_changes_them(run, save):
    options = "--points", "3,1,0", "--tiebreaks", "de,wins"
    first = run("pair", *"ABCD", "--swiss", save("", "cup/0.kifu"), *options).stdout
    save(first.replace('[Result "*"]', '[Result "1-0"]'), "cup/1.kifu")
    second = run("pair", "--swiss", "cup", "--points", "2,1,0").stdout
    assert '[PointSystem "2, 1, 0"]\n[TiebreakOrder "direct-encounter, wins"]' in second
    assert "The points are 3 for a win" in run("standings", "cup").stdout
    save(second, "cup/2.kifu")
    assert "The points are 2 for a win" in run("standings", "cup").stdout
    save(second.replace("2, 1, 0", "5, 1, 0", 1), "cup/2.kifu")
    assert "give different rules" in run("standings", "cup", status=2).stderr


def test_a_swiss_is_paired_by_the_events_points(run, save):
    draws = "".join(f"1,P{number},Q{number},draw\n" for number in range(12))
    path = save(HEADINGS + draws + "1,Ann,Bo,1-0\n1,Cy,BYE,absent\n", "r.csv")
    assert ",Bo,BYE,bye" in run("pair", "--swiss", path, "--csv").stdout
    # With a point for a loss, the player who was absent is alone in last place.
    assert ",Cy,BYE,bye" in run("pair", "--swiss", path, "--csv", "--points", "3,2,1").stdout


def test_the_bye_does_not_go_to_a_latecomer_among_equals(run, save):
    path = save(HEADINGS + "1,A,C,1-0\n1,B,D,1-0\n", "r.csv")
    bye = run("pair", "--swiss", path, "--join", "Late", "--csv").stdout.splitlines()[-1].split(",")
    assert bye[2:4] in (["C", "BYE"], ["D", "BYE"])


def test_points_go_by_place_and_need_the_places(column, run, save):
    races = "Game,Round,Player1,Player2,Player3,Result,FinishingOrder,Score\n"
    races += "Urigel,1,A,B,C,B,B>C\nUrigel,2,A,B,C,A,,3-1-1\n"
    assert column(races, "points", "--place-points", "5,3,1") == {"B": 7, "A": 6, "C": 5}
    unknown = run("standings", save(races.replace("B>C", ""), "r.csv"), "--place-points", "5,3,1", status=2)
    assert "r.csv:2: error: This result shows only who won." in unknown.stderr
    assert "must begin with the winner" in run("standings", save(races.replace("B>C", "C>B"), "r.csv"), status=1).stderr


def test_a_player_who_leaves_a_round_robin_early_gives_nobody_points(column):
    games = HEADINGS + "1,D,A,1-0\n1,B,C,draw\n2,A,B,1-0\n2,C,D,{}\n3,A,C,draw\n3,B,D,{}\n"
    assert column(games.format("1-F", "1-F"), "points") == {"A": 1.5, "C": 1, "B": 0.5, "D": 0}
    assert column(games.format("1-0", "1-F"), "points") == {"C": 2, "A": 1.5, "B": 1.5, "D": 1}
    assert column(games.format("1-F", ""), "points")["D"] == 1
    rewritten = HEADINGS + "1,D,A,1-0\n1,B,C,draw\n2,A,B,1-0\n2,C,BYE,bye\n2,D,BYE,withdrawn\n3,A,C,draw\n3,B,BYE,bye\n"
    assert column(rewritten, "points") == {"A": 1.5, "C": 1, "B": 0.5, "D": 0}


def test_people_see_a_legend_and_ratings_only_on_request(run, save):
    path = save(SWISS, "event.csv")
    plain, rated = run("standings", path).stdout, run("standings", path, "--ratings").stdout
    assert plain.split()[:6] == ["#", "Player", "Points", "Won", "Shared", "Lost"]
    assert "Buchholz is the sum of the opponents' points." in plain
    assert [(word in plain, word in rated) for word in ("Rating", "Seat advantage")] == [(False, True)] * 2


@pytest.mark.parametrize("option", [("--points", "3,1"), ("--points", "0,1,3"), ("--tiebreaks", "buholz")])
def test_a_bad_choice_is_refused(run, save, option):
    assert f'"{option[1]}"' in run("standings", save(SWISS, "event.csv"), *option, status=2).stderr
