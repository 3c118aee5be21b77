"""Bitboard operations, and Territorial's legal placements and scoring built on them.

Bit 0 of a bitboard is a1 and bit 63 is h8. Bitboards are signed integers, because numba turns arithmetic between an
unsigned integer and a literal into floats. A position is two `Side` tuples: `us` is to move, and `them` is the
opponent. An ordinary piece is any piece but the king and the queen.

The longer operations are kernels, because a copy in each caller would slow down the first compilation.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
from llvmlite import ir

from kifu.core.engine.compiled.jit import INT, F, helper, kernel, native
from kifu.core.games.chess_set import bitboards


def to_signed(value: int) -> int:
    """Returns the low 64 bits of the value as a signed integer."""
    return (value + (1 << 63) & bitboards.ALL) - (1 << 63)


LIGHT = to_signed(bitboards.LIGHT)
EDGE = to_signed(bitboards.EDGE)
CENTRE = 0x00003C3C3C3C0000
NOT_A = to_signed(0xFEFEFEFEFEFEFEFE)
NOT_H = to_signed(0x7F7F7F7F7F7F7F7F)


def _instruction(name: str, *flags: Any) -> Callable[[F], F]:
    """Returns a decorator that replaces a function of one or two integers by the LLVM instruction of this name."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return getattr(builder, name)(*arguments, *flags)

    def decorate(plain: Any) -> Any:
        is_unary = plain.__code__.co_argcount == 1
        return native((lambda _, a: (INT(INT), emit)) if is_unary else (lambda _, a, b: (INT(INT, INT), emit)))(plain)

    return decorate


@_instruction("ctpop")
def popcount(squares: int) -> int:
    return (int(squares) & bitboards.ALL).bit_count()


@_instruction("cttz", ir.IntType(1)(1))  # the flag tells LLVM that the bitboard is not empty
def lowest_square(squares: int) -> int:
    return (int(squares) & -int(squares)).bit_length() - 1


@_instruction("shl")
def shift_left(bits: int, distance: int) -> int:
    return to_signed(int(bits) << int(distance))


@_instruction("lshr")
def shift_right(bits: int, distance: int) -> int:
    return to_signed((int(bits) & bitboards.ALL) >> int(distance))


@_instruction("mul")
def wrapping_multiply(a: int, b: int) -> int:
    return to_signed(int(a) * int(b))


@helper
def lowest_bit(squares: int) -> int:
    return shift_left(1, lowest_square(squares))


@helper
def hash_mix(key: int, value: int) -> int:
    """Returns the hash key with one more value mixed in."""
    key = wrapping_multiply(key ^ value, 0x2545F4914F6CDD1D)
    return key ^ shift_right(key, 29)


@helper
def east(squares: int) -> int:
    return shift_left(squares, 1) & NOT_A


@helper
def west(squares: int) -> int:
    return shift_right(squares, 1) & NOT_H


@helper
def orthogonal_steps(squares: int) -> int:
    return east(squares) | west(squares) | shift_left(squares, 8) | shift_right(squares, 8)


@helper
def diagonal_steps(squares: int) -> int:
    beside = east(squares) | west(squares)
    return shift_left(beside, 8) | shift_right(beside, 8)


@helper
def touching_two(squares: int) -> int:
    """Returns the squares that have at least two of these squares as orthogonal neighbours."""
    a, b, c, d = east(squares), west(squares), shift_left(squares, 8), shift_right(squares, 8)
    return a & b | c & d | (a | b) & (c | d)


@helper
def touching_three(squares: int) -> int:
    """Returns the squares that have at least three of these squares as orthogonal neighbours."""
    a, b, c, d = east(squares), west(squares), shift_left(squares, 8), shift_right(squares, 8)
    return a & b & (c | d) | c & d & (a | b)


@helper
def bottlenecks(region: int) -> int:
    """Returns the squares whose neighbours in the region are not all connected to each other around the corners."""
    left, right, below, above = east(region), west(region), shift_left(region, 8), shift_right(region, 8)
    # Going round clockwise, each group of neighbours has one end.
    a = above & ~(right & west(above))
    b = right & ~(below & west(below))
    c = below & ~(left & east(below))
    d = left & ~(above & east(above))
    return a & b | c & d | (a | b) & (c | d)


@helper
def knight_steps(squares: int) -> int:
    one, two = east(squares) | west(squares), east(east(squares)) | west(west(squares))
    return shift_left(one, 16) | shift_right(one, 16) | shift_left(two, 8) | shift_right(two, 8)


@helper
def _slide(pieces: int, empty: int, step: int, upward: int, downward: int) -> int:
    """Returns the empty squares that the pieces reach in both directions of one line (a Kogge-Stone fill).

    The masks `upward` and `downward` keep a shift from wrapping around the edge of the board.
    """
    rising, falling, above, below = pieces, pieces, empty & upward, empty & downward
    for distance in (step, 2 * step, 4 * step):
        rising |= above & shift_left(rising, distance)
        falling |= below & shift_right(falling, distance)
        above &= shift_left(above, distance)
        below &= shift_right(below, distance)
    return (rising | falling) & empty


@helper
def rook_moves(pieces: int, empty: int) -> int:
    return _slide(pieces, empty, 1, NOT_A, NOT_H) | _slide(pieces, empty, 8, -1, -1)


@helper
def bishop_moves(pieces: int, empty: int) -> int:
    return _slide(pieces, empty, 9, NOT_A, NOT_H) | _slide(pieces, empty, 7, NOT_H, NOT_A)


@kernel(INT, INT, INT, for_python=False)
def flood_fill(seeds: int, within: int) -> int:
    """Returns the seeds and all squares of `within` that are orthogonally connected to them."""
    while True:
        # Take two steps for each test, since a mispredicted branch costs more than a step.
        once = seeds | orthogonal_steps(seeds) & within
        seeds = once | orthogonal_steps(once) & within
        if seeds == once:
            return seeds


# The kinds of piece, from the least to the most flexible. A move is the number 64 * kind + square.
KINDS = "PNBRQK"
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
PASS, NO_MOVE = 384, 385
RELAXED = 1 << 24  # a flag in `Side.hand`; see `relax_hand`


class Side(NamedTuple):
    """One player's pieces on the board, as bitboards, and in hand."""

    pieces: int
    straight: int  # rooks and queen
    diagonal: int  # bishops and queen
    knights: int
    king_and_queen: int
    hand: int  # the number of pieces of each kind, in four bits each
    hand_size: int
    colour: int  # 0 for White, 1 for Black


SIDE = numba.types.NamedUniTuple(INT, len(Side._fields), Side)


@helper
def count_in_hand(side: Side, kind: int) -> int:
    return (side.hand >> 4 * kind) & 15


@helper
def make_move(side: Side, move: int) -> Side:
    """Returns the side after a placement. A relaxed hand keeps all its ordinary kinds."""
    kind, square = move >> 6, shift_left(1, move & 63)
    if side.hand & RELAXED and kind < QUEEN:
        pieces, straight, diagonal, knights, king_and_queen, hand, hand_size, colour = side
        return Side(pieces | square, straight, diagonal, knights, king_and_queen, hand, hand_size - 1, colour)
    return Side(
        side.pieces | square,
        side.straight | square * ((kind == ROOK) | (kind == QUEEN)),
        side.diagonal | square * ((kind == BISHOP) | (kind == QUEEN)),
        side.knights | square * (kind == KNIGHT),
        side.king_and_queen | square * (kind >= QUEEN),
        side.hand - (1 << 4 * kind),
        side.hand_size - 1,
        side.colour,
    )


@helper
def ordinary_kinds(side: Side) -> int:
    """Returns a hand with one piece of each ordinary kind that the side holds."""
    return (side.hand | side.hand >> 1 | side.hand >> 2 | side.hand >> 3) & 0x1111


@helper
def relax_hand(side: Side) -> Side:
    """Returns the side with a relaxed hand, in which each ordinary piece may go wherever any of them could.

    The relaxed side has fewer moves to search, and is at least as strong: it can follow any line of the real side, and
    if the real side gets stuck, further placements never lower the margin.
    """
    hand = ordinary_kinds(side) | side.hand & ~0xFFFF | RELAXED
    return Side(
        side.pieces, side.straight, side.diagonal, side.knights, side.king_and_queen, hand, side.hand_size, side.colour
    )


@kernel(INT, SIDE, INT, INT, for_python=False)
def reachable_squares(side: Side, empty: int, hand: int) -> int:
    """Returns the empty squares on which some piece of `hand` could be placed, ignoring the order of placement.

    A pawn needs a square that one of the side's other pieces attacks. Any other piece must itself attack one of the
    side's pieces.
    """
    pieces = side.pieces
    pawns = -min(hand & 15, 1)  # all bits set if the hand has a pawn, else 0; a mask avoids branches
    steps = knight_steps(pieces if hand & 15 << 4 * KNIGHT else side.knights & pawns)
    steps |= (orthogonal_steps(side.king_and_queen) | diagonal_steps(side.king_and_queen)) & pawns
    straight = pieces if hand & (15 << 4 * ROOK | 15 << 4 * QUEEN) else side.straight & pawns
    diagonal = pieces if hand & (15 << 4 * BISHOP | 15 << 4 * QUEEN) else side.diagonal & pawns
    return steps & empty | rook_moves(straight, empty) | bishop_moves(diagonal, empty)


@helper
def _must_place_king_or_queen(memory: Any, side: Side) -> bool:
    """Returns whether the king is still in hand, or the queen's deadline has come, or only the queen is left."""
    # A relaxed hand never runs out of ordinary pieces, so this goes by the hand's size.
    queen_deadline = count_in_hand(side, QUEEN) * (1 + memory.queen_before[side.colour])
    return count_in_hand(side, KING) != 0 or side.hand_size <= int(queen_deadline)


@helper
def ordinary_targets(memory: Any, side: Side, empty: int) -> int:
    """Returns the squares on which some ordinary piece may legally be placed."""
    return 0 if _must_place_king_or_queen(memory, side) else reachable_squares(side, empty, side.hand & 0xFFFF)


@helper
def legal_targets(memory: Any, side: Side, kind: int, empty: int) -> int:
    """Returns the squares on which a piece of this kind may legally be placed."""
    if not count_in_hand(side, kind) or (kind < QUEEN and _must_place_king_or_queen(memory, side)):
        return 0
    if count_in_hand(side, KING):
        return int(memory.king_squares) & empty if kind == KING else 0
    return reachable_squares(side, empty, 1 << 4 * kind)


@helper
def own_colour_squares(side: Side) -> int:
    return ~LIGHT if side.colour else LIGHT


@helper
def adjacent_squares(memory: Any, squares: int) -> int:
    return orthogonal_steps(squares) | (diagonal_steps(squares) if memory.diagonals else 0)


@helper
def empty_territory(memory: Any, side: Side, empty: int) -> int:
    """Returns the empty squares of the side's colour that are next to one of its pieces."""
    return adjacent_squares(memory, side.pieces) & empty & own_colour_squares(side)


@helper
def doubling_pieces(memory: Any, side: Side) -> int:
    """Returns the side's king and queen, as far as the rules let them double the territory connected to them."""
    return side.king_and_queen & int(side.straight & memory.queen_doubles | ~side.straight & memory.king_doubles)


@helper
def has_doubling_queen(memory: Any, side: Side) -> int:
    """Returns 1 if the side holds a queen and queens double territory, and otherwise 0."""
    return count_in_hand(side, QUEEN) & int(memory.queen_doubles)


@helper
def connected_territory(memory: Any, seeds: int, pieces: int, squares: int) -> int:
    """Returns the part of a territory (`pieces` and the empty `squares`) that is connected to the seeds."""
    if memory.through_empty:
        return flood_fill(seeds, pieces | squares)
    chain = flood_fill(seeds & pieces, pieces)
    return chain | orthogonal_steps(chain) & squares


@helper
def possible_cuts(squares: int, pieces: int, uncuttable: int) -> int:
    """Returns those of the empty squares whose loss might cut a piece off from the king and queen.

    The `uncuttable` pieces are connected to the king or queen by pieces alone.
    """
    return squares & touching_two(pieces) & orthogonal_steps(pieces & ~uncuttable)


@helper
def score(memory: Any, side: Side, empty: int) -> int:
    """Returns the side's points: one for each square of its territory, and one more for each doubled square."""
    squares = empty_territory(memory, side, empty)
    doubled = connected_territory(memory, doubling_pieces(memory, side), side.pieces, squares)
    return popcount(side.pieces | squares) + popcount(doubled)
