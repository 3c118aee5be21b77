"""`check_game` finds what is wrong with a game, and says where."""

from itertools import count

import pytest

from kifu.plugin import Board, Cell, Illegal, Outcome, Piece, PluginError, Square, Territorial, Word, check_game
from tests.support.pig import AGAIN, HOLD, Pig
from tests.support.plugins import forgetting_plugins

ticks = count()


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


def refusing_to_hold(game, state, action):
    if action == HOLD:
        raise Illegal("no", "not today")
    return Pig.play(game, state, action)


def letting_hold_through(game, state, written):
    return [HOLD] if written == HOLD else Pig.resolve(game, state, written)


def with_choices(*words):
    return {"legal": lambda game, state: words if HOLD in Pig.legal(game, state) else Pig.legal(game, state)}


def with_turn(**changes):
    return {"turn": lambda game, state: Pig.turn(game, state)._replace(**changes)}


MISTAKES = {
    "must be immutable and hashable": {"start": lambda game: Pig.start(game)._replace(banked=[0, 0, 0])},
    "lists hold, but play.. refuses it. not today": {"play": refusing_to_hold},
    "accepts hold, which legal.. does not list": {"resolve": letting_hold_through},
    "lists an action twice": with_choices(AGAIN, HOLD, HOLD),
    '"hold on" cannot be one word': with_choices(Word("hold on"), HOLD),
    '"1-0" cannot be one word': with_choices(Word("1-0"), HOLD),
    "parse.. or resolve.. refuses it": {"parse": lambda game, word: None},
    "legal.. is empty, but outcome.. is None": with_choices(),
    "No random game is over": with_choices(AGAIN),
    "the seat of turn.. is not None": with_turn(seat=0),
    "seats are 0 to 2": with_turn(mover=3),
    "rounds count from 1": with_turn(round=0),
    r"winners are \(3,\)": {"outcome": lambda game, state: Pig.outcome(game, state) and Outcome((3,), "")},
    "sum to 1": {"odds": lambda game, state: [(roll, 0.2) for roll in Pig.legal(game, state)]},
    "roll.. gives die7": {"roll": lambda game, state, throw: Word("die7")},
    "one number for each seat": {"scores": lambda game, state: (0, 0)},
    "evaluate.. returned 0.5. .* one number for each seat": {"evaluate": lambda game, state: 0.5},
    "finite and not negative": {"evaluate": lambda game, state: (2, -1, 0)},
    "playout.. returned 3. .* the seats that win": {"playout": lambda game, state, rng: 3},
    r"returned \(1, 0, 0\). .* the seats that win": {"playout": lambda game, state, rng: (1, 0, 0)},
    "playout.. returned ... A draw lists every seat": {"playout": lambda game, state, rng: []},
    "Take all chance from rng": {"playout": lambda game, state, rng: [next(ticks) // 3 % 3]},
    "of the time, but odds.. says 16.7%": {"roll": lambda game, state, throw: Word(f"die{max(throw(0), throw(1))}")},
    "view.. is not JSON": {"view": lambda game, state: {"cards": {1, 2}}},
    "every state has already: result": {"view": lambda game, state: {"result": 1}},
    "has c1, outside": {"board": lambda game, state: Board(2, 2, {Square(2, 0): Cell([Piece(0)])})},
    "keep nothing outside its states": {"start": lambda game: Pig.start(game)._replace(turns=3 * next(ticks))},
    r"test_check_game.py:\d+: .* ZeroDivisionError": {"view": lambda game, state: {"mean": 1 / state.turns}},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_broken_game_is_caught(message):
    broken = type("Broken", (Pig,), {"name": "Broken", "__module__": __name__, **MISTAKES[message]})
    with pytest.raises(PluginError, match=rf"^Broken: .*{message}.*\nThis happened (after: \w+|at the start)"):
        check_game(broken, games=1)


def test_a_variant_that_spoils_a_symmetry_is_told_so():
    class Lopsided(Territorial):
        name = "Lopsided"

        def objection(self, state, piece, square):
            return "no pawn on the a-file" if (piece, square.column) == ("P", 0) else None

    with pytest.raises(PluginError, match="these rules lack"):
        check_game(Lopsided, games=3)
    Lopsided.symmetries = lambda game: Territorial.symmetries(game)[:1]
    check_game(Lopsided, games=1)
