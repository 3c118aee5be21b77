"""Seeds and dice. A random value depends on what it is for, and not on how many values were drawn before it."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame, Turn


def derive_seed(*parts: object) -> int:
    """Returns a 63-bit hash of the parts, which is the same on every machine."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1


class SeededDice:
    """The dice of one game. Every roll is independent of the others.

    A roll is fixed by the seat, the round, its purpose and the number of earlier rolls that had all three in common.
    So one extra roll shifts no roll of another turn, and paired games keep sharing their dice.
    """

    def __init__(self, game: AnyGame, seed: int, earlier: Iterable[Any] = ()) -> None:
        """`earlier` holds the states in which an action has been played already."""
        self._game, self._seed = game, seed
        self._roll_counts = Counter(_roll_key(turn) for turn in map(game.turn, earlier) if turn.dice)
        self._uses_odds: dict[str, bool] = {}  # by the purpose of the roll

    def roll(self, state: Any) -> Action:
        """Returns the next roll, in a state in which the dice act."""
        game = self._game
        assert isinstance(game, Dice)
        turn = game.turn(state)
        roll_key = _roll_key(turn)
        earlier = self._roll_counts[roll_key]
        self._roll_counts[roll_key] += 1
        # Stored runs depend on this key, so the first roll with a given `roll_key` has no count in it.
        key = (self._seed, *roll_key, "again", earlier) if earlier else (self._seed, *roll_key)
        if turn.awaits not in self._uses_odds:
            self._uses_odds[turn.awaits] = any(_repeats_die_number(game, state, face) for face in range(6))
        if self._uses_odds[turn.awaits]:
            # The game may want a second die, or a second look at the first. Its odds are right in either case.
            rolls, odds = zip(*game.odds(state), strict=True)
            drawn: Action = random.Random(derive_seed(*key, "odds")).choices(rolls, odds)[0]
            return drawn
        numbers = count()

        def throw(_number: int = 0) -> int:
            return derive_seed(*key, next(numbers)) % 6 + 1

        return game.roll(state, throw)


def _repeats_die_number(game: Dice[Any], state: Any, first_face: int) -> bool:
    """Returns whether the game's `roll` calls `throw` twice with the same number.

    This uses a trial roll, because deciding by the real roll would bias that roll.
    """
    asked = []

    def throw(number: int = 0) -> int:
        asked.append(number)
        return (first_face if len(asked) == 1 else derive_seed(first_face, len(asked))) % 6 + 1

    game.roll(state, throw)
    return len(set(asked)) < len(asked)


def _roll_key(turn: Turn) -> tuple[int | None, int, str]:
    return turn.seat, turn.round, turn.awaits


def seeded_roll(game: AnyGame, state: Any, seed: int, earlier: Iterable[Any] = ()) -> Action:
    """Returns one roll of `SeededDice`. A game's rolls are independent only if `earlier` holds its earlier states."""
    return SeededDice(game, seed, earlier).roll(state)
