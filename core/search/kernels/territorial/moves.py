"""A node's moves, and the order to try them in. An entry of the list is 512 * priority + move."""

from typing import Any

import numba

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import first, up
from kifu.core.search.kernels.territorial.board import KING, NO_MOVE, PASS, QUEEN, SIDE, WILD, Side, targets
from kifu.core.search.kernels.territorial.layout import WORK

_QUEEN_WAITS_UNTIL = 1  # placement before the last chance that rule 4 would give it


@kernel(INT, WORK, SIDE, SIDE, INT, numba.boolean)
def generate(work: Any, me: Side, you: Side, ply: int, every_kind: bool) -> int:
    """Unless `every_kind` is wanted, a square gets the least flexible piece only, and the queen waits."""
    if not ply and work.only != NO_MOVE and work.only != PASS:
        work.moves[0, 0] = work.only
        return 1
    empty, total, taken = ~(me.pieces | you.pieces), 0, 0
    for kind in range(KING + 1):
        squares = targets(work, me, kind, empty)
        if kind < QUEEN and (me.hand & WILD or not every_kind):
            squares &= ~taken
            taken |= squares
        elif total and not every_kind and me.left > 1 + max(1, work.queen_before[me.colour]) + _QUEEN_WAITS_UNTIL:
            squares = 0
        while squares:
            square = first(squares)
            squares ^= up(1, square)
            work.moves[ply, total] = 64 * kind + square
            total += 1
    return total


@helper
def promote(work: Any, ply: int, front: int, total: int, move: int) -> int:
    """Puts the move next in line if it is in the list, and returns the new length of the line."""
    if move != NO_MOVE:
        for at in range(front, total):
            if work.moves[ply, at] == move:
                work.moves[ply, at] = work.moves[ply, front]
                work.moves[ply, front] = move
                return front + 1
    return front


@helper
def pick(work: Any, ply: int, front: int, total: int) -> None:
    """Brings the best of the rest to the front. Most nodes end early, so a whole sort would be wasted."""
    best = work.moves[ply, front]
    for at in range(front + 1, total):
        other = work.moves[ply, at]
        work.moves[ply, at], best = min(other, best), max(other, best)
    work.moves[ply, front] = best


@helper
def remember(work: Any, ply: int, move: int) -> None:
    """A move that settled one node, a killer, is likely to settle the next at that ply."""
    if work.killers[ply, 0] != move:
        work.killers[ply, 1] = work.killers[ply, 0]
        work.killers[ply, 0] = move


@helper
def is_spent(work: Any) -> bool:
    if work.nodes >= work.node_limit:
        work.stop = 1
    return bool(work.stop)
