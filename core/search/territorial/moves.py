"""A node's moves, and the order to try them in. An entry of the list is 512 * priority + move."""

from typing import Any

from kifu.core.search.compiled import helper
from kifu.core.search.territorial.bits import first, up
from kifu.core.search.territorial.board import KING, NO_MOVE, QUEEN, Side, placed, targets
from kifu.core.search.territorial.evaluation import evaluate

_QUEEN_WAITS_UNTIL = 3  # pieces in hand


@helper
def generate(work: Any, me: Side, you: Side, ply: int, every_kind: bool) -> int:
    """Unless `every_kind` is wanted, a square gets the least flexible piece only, and the queen waits."""
    empty, total, taken = ~(me.pieces | you.pieces), 0, 0
    for kind in range(KING + 1):
        squares = targets(work, me, kind, empty)
        if not every_kind:
            if kind != QUEEN:
                squares &= ~taken
            elif total and me.left > _QUEEN_WAITS_UNTIL:
                squares = 0
            taken |= squares
        while squares:
            square = first(squares)
            squares ^= up(1, square)
            work.moves[ply, total] = 64 * kind + square
            total += 1
    return total


@helper
def can_place(work: Any, me: Side, you: Side) -> bool:
    squares = 0
    for kind in range(KING + 1):
        squares |= targets(work, me, kind, ~(me.pieces | you.pieces))
    return squares != 0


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
def rate(work: Any, me: Side, you: Side, ply: int, front: int, total: int) -> None:
    for at in range(front, total):
        move = int(work.moves[ply, at])
        work.moves[ply, at] = move - 512 * evaluate(work, you, placed(me, move))


@helper
def pick(work: Any, ply: int, front: int, total: int) -> None:
    """Brings the best of the rest to the front. Most nodes end early, so a whole sort would be wasted."""
    best = front
    for at in range(front + 1, total):
        if work.moves[ply, at] > work.moves[ply, best]:
            best = at
    work.moves[ply, front], work.moves[ply, best] = work.moves[ply, best], work.moves[ply, front]
