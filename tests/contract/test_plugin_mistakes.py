"""A plug-in that is nearly right either works or is told what to change."""

import pytest

from kifu.plugin import Dice, PluginError, check_game
from tests.support.helpers import rows
from tests.support.plugins import FILES, forgetting_plugins

PIG = FILES["Pig"].read_text()
ODDS = "[(roll, 1 / 6) for roll in ROLLS]"
BALANCE = "balance", "--game", "Pig", "--set", "Target=6", "-p", "search:nodes=20", "--games", 2, "--json"


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ODDS, "{roll: 1 / 6 for roll in ROLLS}"),
        (ODDS, "((roll, 1 / 6) for roll in ROLLS)"),
        (ODDS, "[(roll, __import__('fractions').Fraction(1, 6)) for roll in ROLLS]"),
        ("else [AGAIN, HOLD]", "else {HOLD, AGAIN}"),
        ("else [AGAIN, HOLD]", "else iter([AGAIN, HOLD])"),
        ("return state.banked", "return dict(enumerate(state.banked))"),
        ("(state.banked.index(most),)", "state.banked.index(most)"),
        ("throw(0) - 1", "throw() - 1"),
    ],
)
def test_a_value_with_a_clear_meaning_is_accepted(run, save, old, new):
    assert old in PIG
    path = save(PIG.replace(old, new), "pig.py")
    found = rows(run("--plugin", path, *BALANCE).stdout)
    run("--plugin", path, "analyse", "--game", "Pig", "--nodes", 20, "--after", "die2 again")
    save(PIG, "pig.py")
    assert found == rows(run("--plugin", path, *BALANCE).stdout)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("Pig(Game, Dice)", "Pig(Dice)", "missing the base class kifu.plugin.Game. Write class Pig(Game, Dice)"),
        ("Pig(Game, Dice)", "Pig", "missing the base class kifu.plugin.Game"),
        ("Pig(Game, Dice)", "Pig(Game)", "needs both base classes: class Pig(Game, Dice)"),
        (ODDS, "[1 / 6] * 6", "each roll with its probability"),
        (ODDS, "dict.fromkeys(ROLLS, 1)", "must sum to 1"),
        ("ROLLS[throw(0) - 1]", "throw(0)", "must return an action"),
        ("else [AGAIN, HOLD]", "else ['again', 'hold']", "must return a list of actions"),
        ("return Turn(", "return (", "must return Turn("),
        ("return Outcome(", "return (", "such as Outcome("),
        ("return state.banked", "return 3", "one number for each seat"),
        ("Table(tuple(banked)", "Table(banked", "use tuples instead of lists"),
        ("range(3, 5)", "3", "seat_counts = range(2, 5)"),
        ("2, 100),)", "2, 100))", "needs a sequence for schema"),
        ("long_turns = True", "aliases = 'Hog'", "needs a sequence for aliases"),
    ],
)
def test_any_other_is_explained_with_its_place(run, save, old, new, advice):
    assert old in PIG
    stderr = run("--plugin", save(PIG.replace(old, new), "pig.py"), *BALANCE, status=2).stderr
    assert advice in stderr
    assert "pig.py:" in stderr


def test_check_game_says_that_game_is_missing():
    with pytest.raises(PluginError, match="missing the base class"):
        check_game(type("Pig", (Dice,), {"name": "Pig", "__module__": __name__}))
