"""Bitboards as signed 64-bit integers; in numba an unsigned one turns into a float beside a literal."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from kifu.core.games.chess_set import bitboards
from kifu.core.search.kernels.jit import INT, helper, native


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
