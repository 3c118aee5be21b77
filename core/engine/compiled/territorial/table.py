"""The transposition table, shared by the search and the endgame solver.

A row holds a position's hash key and one integer that packs the value, the depth (8 bits), the bound (2 bits) and the
best move (10 bits). The number of rows is a power of two, and a new entry always replaces the old one.

Threads share the table without locks. The key is stored XORed with the entry, so a row that two threads have written at
once matches no position.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import NO_MOVE, PAWN, SIDE, Side, count_in_hand, hash_mix

TABLE = numba.types.Array(INT, 2, "C")
LOWER, UPPER = 1, 2  # the kind of bound; an exact value has both bits


@helper
def _hash_side(key: int, side: Side) -> int:
    key = hash_mix(hash_mix(hash_mix(key, side.pieces), side.king_and_queen), side.hand)
    # The kind of a placed piece only decides where pawns may go, so without pawns in hand more positions transpose.
    return (
        hash_mix(hash_mix(hash_mix(key, side.straight), side.diagonal), side.knights)
        if count_in_hand(side, PAWN)
        else key
    )


@kernel(INT, SIDE, SIDE, for_python=False)
def position_key(us: Side, them: Side) -> int:
    return _hash_side(_hash_side(us.colour + 1, us), them)


@helper
def store(table: Any, key: int, value: int, depth: int, bound: int, move: int) -> None:
    row, entry = key & (len(table) - 1), value << 20 | depth << 12 | bound << 10 | move
    table[row, 0] = key ^ entry
    table[row, 1] = entry


@helper
def probe(table: Any, key: int) -> tuple[int, int, int, int]:
    """Returns the stored value, depth, bound and move, or (0, 0, 0, NO_MOVE) for an unknown position."""
    row = key & (len(table) - 1)
    entry = int(table[row, 1])
    if table[row, 0] ^ entry != key:
        entry = NO_MOVE
    return entry >> 20, entry >> 12 & 255, entry >> 10 & 3, entry & 1023


@kernel(INT, TABLE, SIDE, SIDE)
def stored_move(table: Any, us: Side, them: Side) -> int:
    return probe(table, position_key(us, them))[3]
