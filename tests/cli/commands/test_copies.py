"""A game counts once, in every command alike."""

import pytest

from tests.support.helpers import rows

COMMANDS = pytest.mark.parametrize("command", [["standings"], ["stats"], ["pair", "--swiss"]], ids=lambda each: each[0])


def sheet(white="A", black="B", result="1-0", moves="", **more):
    tags = {"White": white, "Black": black, **more}
    if moves:
        tags["Termination"] = "resignation"
    return "".join(f'[{name} "{value}"] ' for name, value in tags.items()) + f"{moves} {result}\n\n"


def points(done):
    return {row["player"]: row["points"] for row in rows(done.stdout)}


@COMMANDS
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (sheet(Round=1, Board=1), sheet("a", Round=1, Date="2024.05.01")),
        (sheet(Round=1, Date="2024.05.01"), sheet(Round="1.2", Date="2024/5/1")),
        (sheet(Round=1, Board=2), sheet("B", "A", "0-1", Round=1, Board=2)),
        (sheet(Round=1, moves="K@e1 K@d8"), sheet(Round=1)),
        (sheet(Round=1), sheet(result="*", Round=1)),
        (sheet(moves="K@e1 K@d8"), sheet(moves="K@e1 K@d8")),
        (sheet() * 2 + sheet("C", "D"), sheet() * 2),
        (sheet(Date="2024.05.01") + sheet("C", "D"), sheet(Date="2024.05.01")),
    ],
)
def test_a_copy_changes_nothing(run, save, command, first, second):
    save(first, "club/1.kifu")
    once = run(*command, "club").stdout
    save(second, "club/2.kifu")
    twice = run(*command, "club")
    assert twice.stdout == once != ""
    assert all(part in twice.stderr for part in ("repeats", "club/1.kifu:1", "club/2.kifu:1"))


@pytest.mark.parametrize(
    ("first", "second", "games"),
    [
        (sheet(Round=1), sheet(Round=2), 2),
        (sheet(Round=1.1), sheet(Round=1.2), 2),
        (sheet(Round=1), sheet("B", "A", Round=1), 2),
        (sheet(Round=1, Event="May"), sheet(result="0-1", Round=1, Event="June"), 2),
        (sheet(Round=1, Date="2024.05.01"), sheet(Round=1, Date="2024.05.11"), 2),
        (sheet(Round=1, moves="K@e1 K@d8"), sheet(Round=1, moves="K@d1 K@e8"), 2),
        (sheet(Round="?", moves="K@e1"), sheet(Round="?", moves="K@d1"), 2),
        (sheet() + sheet("C", "D"), sheet() + sheet("D", "C"), 4),
        (sheet(Round=1.1, Run="a", moves="K@e1"), sheet(Round=1.1, Run="a", moves="K@d1"), 2),
    ],
)
def test_separate_games_all_count(run, save, first, second, games):
    save(first, "club/1.kifu")
    save(second, "club/2.kifu")
    done = run("standings", "--json", "club")
    assert sum(points(done).values()) == games
    assert "warning" not in done.stderr


@COMMANDS
def test_two_results_for_one_game_are_an_error(run, save, command):
    save(sheet(Round=1) + sheet("C", "D", Round=1), "club/1.kifu")
    save(sheet(result="0-1", Round=1) + sheet(Round=1), "club/2.kifu")
    done = run(*command, "club", status=1)
    assert "club/2.kifu:1: error: club/1.kifu:1 has the same game with another result" in done.stderr
    rest = save(sheet("C", "D", Round=1), "rest.kifu")
    assert done.stdout == ("" if "pair" in command else run(*command, rest).stdout)


@COMMANDS
def test_a_player_twice_in_a_round_is_named(run, save, command):
    said = run(*command, save(sheet(Round=1.1) + sheet("C", "a", Round=1.2) + sheet("B", "C", Round=2))).stderr
    assert said.count("appears twice") == 1
    assert '"a" appears twice in round 1' in said


@pytest.mark.parametrize("command", ["standings", "stats"])
def test_a_run_that_is_read_twice_counts_once(run, save, command):
    games = run("tournament", "-p", "random", "-p", "random", "--games", 6).stdout
    twice = run(command, "--json", save(games * 2, "twice.kifu"))
    assert twice.stdout == run(command, "--json", save(games, "once.kifu")).stdout
    assert twice.stderr.count("read before") == 1


def test_a_sheet_with_one_name_in_both_seats_scores_nothing(run, save):
    assert points(run("standings", "--json", save(sheet("A", "A") + sheet("B", "A")))) == {"B": 1, "A": 0}


def test_pair_stops_at_absences_that_cannot_be_read(run, save):
    done = run("pair", "--swiss", save(sheet(Round=1, Absent1="soon"), "1.kifu"), status=1)
    assert (done.stdout, "1.kifu:1: error: The Absent1 tag cannot be read" in done.stderr) == ("", True)


def test_a_game_on_a_turned_board_scores_but_is_not_rated(run, save):
    games = sheet(Round=1, moves="K@e1 K@d8") + sheet(Round=2, moves="K@d8 K@e1") + sheet(Round=3, moves="K@e1 K@e8")
    assert "1 game repeats an earlier game" in run("standings", save(games)).stdout
