"""The transposition table: a row is a position's key, and a number with its value, depth, bound and best move."""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import NO_MOVE, PAWN, SIDE, Side, held, mixed

TABLE = numba.types.Array(INT, 2, "C")
LOWER, UPPER = 1, 2  # an exact value is both


@helper
def key_of(me: Side, you: Side) -> int:
    return _with_side(_with_side(me.colour + 1, me), you)


@helper
def _with_side(key: int, side: Side) -> int:
    key = mixed(mixed(mixed(key, side.pieces), side.royals), side.hand)
    # The kinds on the board matter only to pawns yet to come.
    return mixed(mixed(mixed(key, side.straight), side.diagonal), side.knights) if held(side, PAWN) else key


@helper
def store(table: Any, key: int, value: int, depth: int, bound: int, move: int) -> None:
    row = key & (len(table) - 1)
    table[row, 0] = key
    table[row, 1] = value << 20 | depth << 12 | bound << 10 | move


@helper
def fetch(table: Any, key: int) -> tuple[int, int, int, int]:
    """Value, depth, bound and move."""
    row = key & (len(table) - 1)
    entry = int(table[row, 1]) if table[row, 0] == key else NO_MOVE
    return entry >> 20, entry >> 12 & 255, entry >> 10 & 3, entry & 1023


@kernel(INT, TABLE, SIDE, SIDE)
def stored_move(table: Any, me: Side, you: Side) -> int:
    return fetch(table, key_of(me, you))[3]
