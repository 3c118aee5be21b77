"""Randomness that depends on what it is for, and not on how much was drawn before."""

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
    """63 bits, the same on every machine."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1


class SeededDice:
    """The dice of one game. Every roll is independent of the others.

    A roll is fixed by the seat, the round, its purpose and the number of earlier rolls that had all three in common.
    So one extra roll shifts no roll of another turn, and paired games keep sharing their dice.
    """

    def __init__(self, game: AnyGame, seed: int, earlier: Iterable[Any] = ()) -> None:
        """`earlier` holds the states in which an action has been played already."""
        self._game, self._seed = game, seed
        self._rolls = Counter(_occasion(turn) for turn in map(game.turn, earlier) if turn.dice)
        self._uses_odds: dict[str, bool] = {}  # by the purpose of the roll

    def roll(self, state: Any) -> Action:
        game = self._game
        assert isinstance(game, Dice)
        turn = game.turn(state)
        occasion = _occasion(turn)
        earlier = self._rolls[occasion]
        self._rolls[occasion] += 1
        # Stored runs depend on this key, so the first roll of an occasion has no count in it.
        key = (self._seed, *occasion, "again", earlier) if earlier else (self._seed, *occasion)
        if turn.awaits not in self._uses_odds:
            self._uses_odds[turn.awaits] = any(_asks_twice(game, state, face) for face in range(6))
        if self._uses_odds[turn.awaits]:
            # The game may want a second die, or a second look at the first. Its odds are right in either case.
            rolls, odds = zip(*game.odds(state), strict=True)
            drawn: Action = random.Random(derive_seed(*key, "odds")).choices(rolls, odds)[0]
            return drawn
        numbers = count()

        def throw(_number: int = 0) -> int:
            return derive_seed(*key, next(numbers)) % 6 + 1

        return game.roll(state, throw)


def _asks_twice(game: Dice[Any], state: Any, first_face: int) -> bool:
    """Whether a trial roll asks for the same throw twice. Judging this by the real roll would bias that roll."""
    asked = []

    def throw(number: int = 0) -> int:
        asked.append(number)
        return (first_face if len(asked) == 1 else derive_seed(first_face, len(asked))) % 6 + 1

    game.roll(state, throw)
    return len(set(asked)) < len(asked)


def _occasion(turn: Turn) -> tuple[int | None, int, str]:
    return turn.seat, turn.round, turn.awaits


def seeded_roll(game: AnyGame, state: Any, seed: int, earlier: Iterable[Any] = ()) -> Action:
    """One roll of `SeededDice`. The rolls of a game are independent only if `earlier` holds its earlier states."""
    return SeededDice(game, seed, earlier).roll(state)
