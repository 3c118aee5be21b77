"""Randomness that depends on what it is for, and not on how much was drawn before."""

import hashlib
from typing import Any

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.game import AnyGame


def derive(*parts: object) -> int:
    """63 bits, the same on every machine."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1


def seeded_roll(game: AnyGame, state: Any, seed: int) -> Action:
    """Fixed by the seat, its turn and the roll's purpose, so that one extra roll shifts no other."""
    assert isinstance(game, Dice)
    turn = game.turn(state)
    return game.roll(state, lambda number: derive(seed, turn.seat, turn.round, turn.awaits, number) % 6 + 1)
