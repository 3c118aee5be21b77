"""`balance` checks its player and its answer before it gives a verdict."""

from pathlib import Path

import pytest

from kifu.core.engine.registry import study_size
from kifu.core.engine.searcher import Budget
from tests.support.helpers import SAMPLES, rows, rules
from tests.support.plugins import forgetting_plugins

# Each seat names a digit in turn, for too long to be solved. A digit from 5 up is a point.
DIGITS = """
from kifu.plugin import Game, Outcome, Turn, Word, number

ACTIONS = [Word(f"d{digit}") for digit in range(10)]

def points(digits):
    return sum(digit // 5 for digit in digits)

class Digits(Game):
    name = "Digits"
    schema = (number("Bonus", 0, 0, 99), number("Unused", 0, 0, 9), number("Choices", 10, 1, 10))
    def start(self):
        return ()
    def turn(self, state):
        return Turn(None if len(state) == 14 else len(state) % 2, len(state) // 2 + 1, len(state) % 2, True, "digit")
    def legal(self, state):
        return [] if len(state) == 14 else ACTIONS[: int(self.settings["Choices"])]
    def play(self, state, action):
        return (*state, int(str(action)[1]))
    def outcome(self, state):
        return Outcome((self.winner(state),), "") if len(state) == 14 else None
    def evaluate(self, state):
        return 1 + points(state[::2]), 1 + points(state[1::2])
    def winner(self, state):
        return int(points(state[::2]) + int(self.settings["Bonus"]) <= points(state[1::2]))
"""
# Seat 1 wins four games in five, whoever plays.
NO_SKILL = DIGITS + "    def winner(self, state):\n        return int(hash(state[:6]) % 5 == 0)\n"
# With equal points, seat 1 wins only by naming 0 last. A search has to look two turns ahead to see that.
DEEP_TRAP = f"""{DIGITS}
    def winner(self, state):
        lead = points(state[:12:2]) - points(state[1:12:2])
        return int(lead < 0 if lead else state[12] != 0)
"""


@pytest.fixture
def study(run, save):
    def play(source, *options):
        path = source if isinstance(source, Path) else save(source, "digits.py")
        game = "TicTacToe" if isinstance(source, Path) else "Digits"
        return run("--plugin", path, "balance", "--game", game, *options)

    with forgetting_plugins():
        yield play


def words(done):
    return " ".join(done.stdout.split())


def statuses(row):
    return [check["status"] for check in row["checks"].values()]


def test_the_solution_comes_first_and_outranks_weak_play(study):
    options = SAMPLES / "tic_tac_toe.py", "-p", "random", "--games", 200
    shown = words(study(*options))
    assert "The game is solved: with best play, it is a draw. This player does not reach that result" in shown
    assert "favoured" not in shown
    (row,) = rows(study(*options, "--json").stdout)
    assert (row["solution"], row["verdict_withheld"], statuses(row)) == ([0.5, 0.5], True, ["random-player", "failed"])


def test_a_player_no_better_than_random_gives_no_verdict(study):
    shown = words(study(NO_SKILL, "-p", "greedy", "--games", 40))
    assert "no verdict, because the player does not clearly beat random" in shown
    assert "favoured" not in shown
    shown = words(study(NO_SKILL, "-p", "random", "--games", 40))
    assert "Seat 1 is favoured" in shown
    assert "This describes random play only." in shown


def test_an_answer_that_a_larger_search_reverses_gives_no_verdict(study):
    options = DEEP_TRAP, "-p", "search:depth=1", "--games", 40
    (row,) = rows(study(*options, "--json").stdout)
    assert (row["shares"][0] < 0.3, statuses(row), row["verdict_withheld"]) == (True, ["passed", "failed"], True)
    assert "a larger search did not confirm" in words(study(*options))


def test_checks_that_pass_repeat_and_leave_the_records_alone(study):
    options = DIGITS, "-p", "search:depth=1", "--games", 12, "--out", "games.kifu", "--csv"
    shown = study(*options).stdout
    row = dict(zip(*(line.split(",") for line in shown.splitlines()), strict=True))
    assert (row["checks_beats_random_status"], row["checks_larger_budget_status"]) == ("passed", "passed")
    assert Path("games.kifu").read_text().count("[Run ") == 12
    assert study(*options, "--resume").stdout == shown


def test_a_game_without_choices_needs_no_skill(study):
    (row,) = rows(study(DIGITS, "--set", "Choices=1", "--games", 4, "--json").stdout)
    assert (statuses(row), row["verdict_withheld"]) == (["no-choices"] * 2, False)


def test_the_report_says_how_often_a_rule_applied(study):
    options = DIGITS, "-p", "random", "--games", 20
    shown = words(study(*options, "--vary", "Unused=0,1"))
    assert ("The changed rule never applied: 20 games" in shown, "no clear change" in shown) == (True, False)
    assert "changed the legal actions in 20 of 20 games" in words(study(*options, "--vary", "Choices=10,9"))
    options += "--vary", "Bonus=0,99", "--json", "--out", "games.kifu"
    first, second = rows(study(*options).stdout)
    assert 0 < second["rule_changes"]["winner"] == round(20 * first["shares"][1]) < 20
    assert rows(study(*options, "--resume").stdout) == [first, second]


@pytest.mark.parametrize(("name", "games"), [("Territorial", 200), ("Igel", 100), ("Urigel", 100)])
def test_the_default_study_is_that_of_stored_runs(name, games):
    """The size is part of the Run tag, so a run of release 0.2.0 would not resume under another one."""
    assert study_size(rules(name)) == (games, Budget(nodes=2000))
