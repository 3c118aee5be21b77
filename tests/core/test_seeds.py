"""Seeded dice: independent however a game asks for them, and unchanged for the built-in games."""

from collections import Counter
from itertools import pairwise

import pytest

from kifu.core.engine.players import RandomPlayer, play_match
from kifu.core.games.registry import find_game, make_game
from kifu.core.seeds import SeededDice, derive_seed, seeded_roll
from kifu.plugin import Word
from tests.support.pig import AGAIN, ROLLS, Pig


class AlwaysRollsAgain:
    def choose(self, state, history):
        return AGAIN


class SameSeatAndRound(Pig):
    def turn(self, state):
        return super().turn(state)._replace(seat=0, round=1)


class LooksTwice(Pig):
    def roll(self, state, throw):
        return ROLLS[0] if throw(0) == 1 else ROLLS[throw(0) - 1]


class TwoDice(Pig):
    def odds(self, state):
        return [(Word(str(total)), (6 - abs(total - 7)) / 36) for total in range(2, 13)]

    def roll(self, state, throw):
        return Word(str(throw(0) + throw(0)))


@pytest.mark.parametrize("game_class", [Pig, SameSeatAndRound, LooksTwice])
def test_successive_rolls_are_independent(game_class):
    game = game_class({}, 3)
    match = play_match(game, game.start(), [], [AlwaysRollsAgain()] * 3, 1, 600)
    rolls = [action for action in match.actions if action in ROLLS]
    pairs = Counter(pairwise(rolls))
    assert len(pairs) == 36
    assert all(0.6 < 36 * count / len(rolls) < 1.4 for count in pairs.values())


def test_two_dice_asked_for_by_one_number_are_two_dice():
    game = TwoDice({}, 3)
    dice = SeededDice(game, 1)
    totals = Counter(str(dice.roll(game.start())) for _ in range(1800))
    assert 250 < totals["7"] < 350


def test_a_game_that_is_resumed_gets_the_same_rolls():
    game = Pig({}, 3)
    match = play_match(game, game.start(), [], [AlwaysRollsAgain()] * 3, 1, 5)
    for at, action in enumerate(match.actions):
        if action in ROLLS:
            assert seeded_roll(game, match.states[at], 1, match.states[:at]) == action
    assert (
        play_match(game, game.start(), match.actions[:3], [AlwaysRollsAgain()] * 3, 1, 5).actions[:9]
        == match.actions[:9]
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Igel", {}),
        ("Igel", {"Rules": "Memory"}),
        ("Igel", {"Rules": "Turbo"}),
        ("Urigel", {}),
        ("Urigel", {"Naming": "drawn", "Cards": "Memory Turbo"}),
    ],
)
def test_the_built_in_games_keep_the_dice_of_stored_runs(name, options):
    game = make_game(find_game(name), options, 3)
    for seed in range(4):
        match = play_match(game, game.start(), [], [RandomPlayer(game, seed)] * 3, seed, 300)
        for state, action in zip(match.states, match.actions, strict=False):
            if (turn := game.turn(state)).dice:
                key = seed, turn.seat, turn.round, turn.awaits
                assert action == game.roll(state, lambda number, key=key: derive_seed(*key, number) % 6 + 1)
