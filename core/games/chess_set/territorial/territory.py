"""Territorial's score (rules 6 and 7)."""

from functools import lru_cache
from typing import NamedTuple

from kifu.core.games.chess_set.base import Position, letter_of
from kifu.core.games.chess_set.bitboards import DARK, LIGHT, flood, king_steps, orthogonal_steps


class Territory(NamedTuple):
    pieces: int
    empty: int
    doubled: int

    @property
    def points(self) -> int:
        return self.pieces.bit_count() + self.empty.bit_count() + self.doubled.bit_count()


@lru_cache(maxsize=4)  # the outcome, the scores and their items are asked for in a row
def territory(state: Position, side: int, *, diagonals: bool, through_empty: bool, doubling: str) -> Territory:
    """`doubling` has the letters of the kinds that double."""
    pieces = state.pieces[side]
    next_to = king_steps(pieces) if diagonals else orthogonal_steps(pieces)
    empty = next_to & state.empty & (DARK if side else LIGHT)
    royals = 0
    for letter in letter_of(doubling, side):
        if (index := state.cells.find(letter)) >= 0:
            royals |= 1 << index
    if through_empty:
        return Territory(pieces, empty, flood(royals, pieces | empty))
    joined = flood(royals, pieces)
    return Territory(pieces, empty, joined | orthogonal_steps(joined) & empty)
