"""Territorial's placements and score, on bitboards."""

from typing import Any, NamedTuple

import numba

from kifu.core.search.kernels.jit import INT, helper
from kifu.core.search.kernels.territorial.bits import (
    LIGHT,
    bishop_sight,
    count,
    diagonal_steps,
    flood,
    knight_steps,
    orthogonal_steps,
    rook_sight,
    touching_two,
    up,
)

# Least flexible first. A move is 64 * kind + square.
KINDS = "PNBRQK"
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
PASS, NO_MOVE = 384, 385
WILD = 1 << 24  # in a hand


class Side(NamedTuple):
    pieces: int
    straight: int  # rooks and queen
    diagonal: int  # bishops and queen
    knights: int
    royals: int
    hand: int  # four bits a kind
    left: int
    colour: int  # 0 for White


SIDE = numba.types.NamedUniTuple(INT, len(Side._fields), Side)


@helper
def held(side: Side, kind: int) -> int:
    return (side.hand >> 4 * kind) & 15


@helper
def placed(side: Side, move: int) -> Side:
    kind, square = move >> 6, up(1, move & 63)
    if side.hand & WILD and kind < QUEEN:
        pieces, straight, diagonal, knights, royals, hand, left, colour = side
        return Side(pieces | square, straight, diagonal, knights, royals, hand, left - 1, colour)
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
def plain_kinds(side: Side) -> int:
    """A hand with one of each kind that the side holds, other than king and queen."""
    return (side.hand | side.hand >> 1 | side.hand >> 2 | side.hand >> 3) & 0x1111


@helper
def wild(side: Side) -> Side:
    """A side at least as strong, with fewer moves to try: each plain piece may go wherever any of them could.

    It can follow any line of the real side. If that one gets stuck, further pieces never lower the lead.
    """
    hand = plain_kinds(side) | side.hand & ~0xFFFF | WILD
    return Side(side.pieces, side.straight, side.diagonal, side.knights, side.royals, hand, side.left, side.colour)


@helper
def reach(side: Side, empty: int, hand: int) -> int:
    """Where any piece of that hand may go, by rules 2 and 3."""
    pieces = side.pieces
    pawns = -min(hand & 15, 1)  # all bits if it has one, else none, so that nothing branches
    steps = knight_steps(pieces if hand & 15 << 4 * KNIGHT else side.knights & pawns)
    steps |= (orthogonal_steps(side.royals) | diagonal_steps(side.royals)) & pawns
    straight = pieces if hand & (15 << 4 * ROOK | 15 << 4 * QUEEN) else side.straight & pawns
    diagonal = pieces if hand & (15 << 4 * BISHOP | 15 << 4 * QUEEN) else side.diagonal & pawns
    return steps & empty | rook_sight(straight, empty) | bishop_sight(diagonal, empty)


@helper
def _only_royals(work: Any, side: Side) -> bool:
    """Rules 1 and 4. A wild hand never shows that it is used up, so `left` has to."""
    return held(side, KING) != 0 or side.left <= held(side, QUEEN) * (1 + work.queen_before[side.colour])


@helper
def plain_targets(work: Any, side: Side, empty: int) -> int:
    """Where any piece but the king or queen may go."""
    return 0 if _only_royals(work, side) else reach(side, empty, side.hand & 0xFFFF)


@helper
def targets(work: Any, side: Side, kind: int, empty: int) -> int:
    """Where a piece of this kind may go, by rules 1 to 4."""
    if not held(side, kind) or (kind < QUEEN and _only_royals(work, side)):
        return 0
    if held(side, KING):
        return int(work.king_squares) & empty if kind == KING else 0
    return reach(side, empty, 1 << 4 * kind)


@helper
def own_colour(side: Side) -> int:
    return ~LIGHT if side.colour else LIGHT


@helper
def next_to(work: Any, squares: int) -> int:
    return orthogonal_steps(squares) | (diagonal_steps(squares) if work.diagonals else 0)


@helper
def claimed(work: Any, side: Side, empty: int) -> int:
    """Rule 6: the empty part of a side's territory."""
    return next_to(work, side.pieces) & empty & own_colour(side)


@helper
def doublers(work: Any, side: Side) -> int:
    """The royals that count in rule 7."""
    return side.royals & int(side.straight & work.queen_doubles | ~side.straight & work.king_doubles)


@helper
def held_doubler(work: Any, side: Side) -> int:
    """1 if the side has yet to place a queen that will double."""
    return held(side, QUEEN) & int(work.queen_doubles)


@helper
def joined(work: Any, seeds: int, pieces: int, squares: int) -> int:
    """Rule 7: the territory that is joined to the seeds."""
    if work.through_empty:
        return flood(seeds, pieces | squares)
    chain = flood(seeds & pieces, pieces)
    return chain | orthogonal_steps(chain) & squares


@helper
def links(squares: int, pieces: int, solid: int) -> int:
    """Those of the squares whose loss might cut off a piece. The `solid` pieces are joined to a royal without any."""
    return squares & touching_two(pieces) & orthogonal_steps(pieces & ~solid)


@helper
def points(work: Any, side: Side, empty: int) -> int:
    squares = claimed(work, side, empty)
    return count(side.pieces | squares) + count(joined(work, doublers(work, side), side.pieces, squares))


@helper
def lead(work: Any, me: Side, you: Side) -> int:
    """In points, without komi."""
    empty = ~(me.pieces | you.pieces)
    return points(work, me, empty) - points(work, you, empty)
