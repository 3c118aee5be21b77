"""Bitboards as signed 64-bit integers; in numba an unsigned one turns into a float beside a literal.
Territorial's placements and score, on bitboards.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
from llvmlite import ir

from kifu.core.engine.compiled.jit import INT, helper, native
from kifu.core.games.chess_set import bitboards


def signed(value: int) -> int:
    return (value + (1 << 63) & bitboards.ALL) - (1 << 63)


LIGHT = signed(bitboards.LIGHT)
EDGE = signed(bitboards.EDGE)
CENTRE = 0x00003C3C3C3C0000
NOT_A = signed(0xFEFEFEFEFEFEFEFE)
NOT_H = signed(0x7F7F7F7F7F7F7F7F)


def _one(emit: Callable[[Any, Any], Any]) -> Any:
    return native(lambda _, a: (INT(INT), lambda _, builder, __, arguments: emit(builder, *arguments)))


def _two(instruction: str) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    return native(lambda _, a, b: (INT(INT, INT), emit))


count: Callable[[int], int] = _one(lambda builder, a: builder.ctpop(a))(lambda a: (int(a) & bitboards.ALL).bit_count())
first: Callable[[int], int] = _one(lambda builder, a: builder.cttz(a, ir.IntType(1)(1)))(
    lambda a: (int(a) & -int(a)).bit_length() - 1
)
up: Callable[[int, int], int] = _two("shl")(lambda a, by: signed(int(a) << int(by)))
down: Callable[[int, int], int] = _two("lshr")(lambda a, by: signed((int(a) & bitboards.ALL) >> int(by)))
times: Callable[[int, int], int] = _two("mul")(lambda a, b: signed(int(a) * int(b)))


@helper
def mixed(key: int, value: int) -> int:
    key = times(key ^ value, 0x2545F4914F6CDD1D)
    return key ^ down(key, 29)


@helper
def east(squares: int) -> int:
    return up(squares, 1) & NOT_A


@helper
def west(squares: int) -> int:
    return down(squares, 1) & NOT_H


@helper
def orthogonal_steps(squares: int) -> int:
    return east(squares) | west(squares) | up(squares, 8) | down(squares, 8)


@helper
def diagonal_steps(squares: int) -> int:
    beside = east(squares) | west(squares)
    return up(beside, 8) | down(beside, 8)


@helper
def touching_two(squares: int) -> int:
    a, b, c, d = east(squares), west(squares), up(squares, 8), down(squares, 8)
    return a & b | c & d | (a | b) & (c | d)


@helper
def touching_three(squares: int) -> int:
    a, b, c, d = east(squares), west(squares), up(squares, 8), down(squares, 8)
    return a & b & (c | d) | c & d & (a | b)


@helper
def necks(region: int) -> int:
    """The squares whose neighbours in the region are not all joined to each other round the corners."""
    left, right, below, above = east(region), west(region), up(region, 8), down(region, 8)
    # Going round clockwise, each group of neighbours has one end.
    a = above & ~(right & west(above))
    b = right & ~(below & west(below))
    c = below & ~(left & east(below))
    d = left & ~(above & east(above))
    return a & b | c & d | (a | b) & (c | d)


@helper
def knight_steps(squares: int) -> int:
    one, two = east(squares) | west(squares), east(east(squares)) | west(west(squares))
    return up(one, 16) | down(one, 16) | up(two, 8) | down(two, 8)


@helper
def _slide(pieces: int, empty: int, step: int, upward: int, downward: int) -> int:
    """The empty squares seen both ways along one line, by doubling the distance. The masks stop a wrap at the edge."""
    rising, falling, above, below = pieces, pieces, empty & upward, empty & downward
    for distance in (step, 2 * step, 4 * step):
        rising |= above & up(rising, distance)
        falling |= below & down(falling, distance)
        above &= up(above, distance)
        below &= down(below, distance)
    return (rising | falling) & empty


@helper
def rook_sight(pieces: int, empty: int) -> int:
    return _slide(pieces, empty, 1, NOT_A, NOT_H) | _slide(pieces, empty, 8, -1, -1)


@helper
def bishop_sight(pieces: int, empty: int) -> int:
    return _slide(pieces, empty, 9, NOT_A, NOT_H) | _slide(pieces, empty, 7, NOT_H, NOT_A)


@helper
def flood(seeds: int, within: int) -> int:
    while True:
        # Two steps a test, since a mispredicted branch costs more than a step.
        once = seeds | orthogonal_steps(seeds) & within
        seeds = once | orthogonal_steps(once) & within
        if seeds == once:
            return seeds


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
