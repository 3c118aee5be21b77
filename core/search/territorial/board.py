"""Territorial's placements and score, on bitboards."""

from typing import Any, NamedTuple

import numba
import numpy as np

from kifu.core.search.compiled import INT, helper
from kifu.core.search.network import HIDDEN, INPUTS, rows
from kifu.core.search.territorial.bits import (
    LIGHT,
    bishop_sight,
    count,
    diagonal_steps,
    flood,
    knight_steps,
    orthogonal_steps,
    rook_sight,
    up,
)

# Least flexible first. A move is 64 * kind + square.
KINDS = "PNBRQK"
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
PASS, NO_MOVE = 384, 385
PLIES = 66  # every placement could follow a pass

LAYOUT = np.dtype(
    [
        *((name, "i8") for name in ("diagonals", "through_empty", "king_squares")),
        ("queen_bound", "i8", 2),
        *((name, "i8") for name in ("stop", "nodes", "node_limit", "noise", "only", "best", "value")),
        ("killers", "i8", (PLIES, 2)),
        ("moves", "i8", (PLIES, 320)),
        ("weights", "f4", (rows(33), HIDDEN)),
        ("features", "f4", INPUTS),
    ],
    align=True,
)


class Side(NamedTuple):
    pieces: int
    straight: int  # rooks and queen
    diagonal: int  # bishops and queen
    knights: int
    royals: int
    hand: int  # four bits a kind
    left: int
    colour: int  # 0 for White


WORK = numba.from_dtype(LAYOUT)
SIDE = numba.types.NamedUniTuple(INT, len(Side._fields), Side)


@helper
def held(side: Side, kind: int) -> int:
    return side.hand >> 4 * kind & 15


@helper
def placed(side: Side, move: int) -> Side:
    kind, square = move >> 6, up(1, move & 63)
    return Side(
        side.pieces | square,
        side.straight | square * ((kind == ROOK) | (kind == QUEEN)),
        side.diagonal | square * ((kind == BISHOP) | (kind == QUEEN)),
        side.knights | square * (kind == KNIGHT),
        side.royals | square * (kind >= QUEEN),
        side.hand - (1 << 4 * kind),
        side.left - 1,
        side.colour,
    )


@helper
def targets(work: Any, side: Side, kind: int, empty: int) -> int:
    """Where a piece of this kind may go, by rules 1 to 4."""
    if not held(side, kind):
        return 0
    if held(side, KING):
        return int(work.king_squares) & empty if kind == KING else 0
    if side.left == 2 and kind != QUEEN and held(side, QUEEN) and work.queen_bound[side.colour]:
        return 0
    if kind == PAWN:
        steps = knight_steps(side.knights) | orthogonal_steps(side.royals) | diagonal_steps(side.royals)
        return steps & empty | rook_sight(side.straight, empty) | bishop_sight(side.diagonal, empty)
    if kind == KNIGHT:
        return knight_steps(side.pieces) & empty
    squares = 0 if kind == BISHOP else rook_sight(side.pieces, empty)
    return squares if kind == ROOK else squares | bishop_sight(side.pieces, empty)


@helper
def own_colour(side: Side) -> int:
    return LIGHT ^ -side.colour


@helper
def next_to(work: Any, squares: int) -> int:
    return orthogonal_steps(squares) | (diagonal_steps(squares) if work.diagonals else 0)


@helper
def claimed(work: Any, side: Side, empty: int) -> int:
    """Rule 6: the empty part of a side's territory."""
    return next_to(work, side.pieces) & empty & own_colour(side)


@helper
def joined(work: Any, seeds: int, pieces: int, squares: int) -> int:
    """Rule 7: the territory that is joined to the seeds."""
    if work.through_empty:
        return flood(seeds, pieces | squares)
    chain = flood(seeds & pieces, pieces)
    return chain | orthogonal_steps(chain) & squares


@helper
def points(work: Any, side: Side, empty: int) -> int:
    squares = claimed(work, side, empty)
    return count(side.pieces | squares) + count(joined(work, side.royals, side.pieces, squares))


@helper
def lead(work: Any, me: Side, you: Side) -> int:
    """In hundredths of a point, like every value here, and without komi."""
    empty = ~(me.pieces | you.pieces)
    return 100 * (points(work, me, empty) - points(work, you, empty))
