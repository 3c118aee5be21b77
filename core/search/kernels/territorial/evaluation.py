"""The lead that the side to move can expect at the end: its lead now, plus what the network makes of the position."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.network import network
from kifu.core.search.kernels.territorial.bits import (
    EDGE,
    count,
    first,
    flood,
    mixed,
    orthogonal_steps,
    touching_three,
    touching_two,
    up,
)
from kifu.core.search.kernels.territorial.board import (
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SIDE,
    WORK,
    Side,
    claimed,
    held,
    joined,
    lead,
    links,
    next_to,
    own_colour,
    reach,
)

_A_SIDE = 31  # features
_CENTRE = 0x00003C3C3C3C0000
_OPENING = 25  # placements left


@helper
def describe(work: Any, me: Side, you: Side) -> int:
    """Fills in the features, and returns the lead in points."""
    empty = ~(me.pieces | you.pieces)
    mine, yours = reach(me, empty, me.hand), reach(you, empty, you.hand)
    work.features[2 * _A_SIDE] = work.diagonals
    work.features[2 * _A_SIDE + 1] = work.through_empty
    now = 0
    for at in range(0, 2 * _A_SIDE, _A_SIDE):  # two calls would be compiled as two copies
        now += (-1 if at else 1) * _describe_side(work, at, me, empty, mine, yours)
        me, mine, yours = you, yours, mine
    return now


@helper
def _describe_side(work: Any, at: int, side: Side, empty: int, options: int, threats: int) -> int:
    """`options` and `threats` are where this side and the other can place."""
    pieces, colour, queen = side.pieces, own_colour(side), held(side, QUEEN)
    squares = claimed(work, side, empty)
    doubled = joined(work, side.royals, pieces, squares)
    single = (pieces | squares) & ~doubled
    solid = flood(side.royals, pieces)  # no placement can cut these off
    liberties = orthogonal_steps(solid) & empty
    fresh = empty & colour & ~squares
    border = orthogonal_steps(doubled) & empty
    room = border | orthogonal_steps(border) & empty
    growth = options & border
    rich = options & touching_three(fresh)
    joins = growth & orthogonal_steps(single)
    cuts = links(threats & squares & doubled, pieces, solid)
    for_pawns = reach(side, empty, held(side, PAWN))

    features = work.features
    features[at] = count(squares)
    features[at + 1] = count(squares & threats)
    features[at + 2] = count(doubled)
    features[at + 3] = count(doubled & threats)
    features[at + 4] = count(solid)
    features[at + 5] = count(liberties)
    features[at + 6] = count(liberties & squares)
    features[at + 7] = count(liberties & threats)
    features[at + 8] = count(room | orthogonal_steps(room) & empty)
    features[at + 9] = count(cuts)
    features[at + 10] = count(cuts & liberties)
    features[at + 11] = _cut_off(work, side, squares, doubled, cuts)
    features[at + 12] = _worst_cut(work, side, squares, doubled, cuts)
    features[at + 13] = count(flood(orthogonal_steps(growth | next_to(work, growth) & fresh) & single, single))
    features[at + 14] = count(flood(orthogonal_steps(joins & ~threats) & single, single))
    features[at + 15] = _largest_region(orthogonal_steps(joins) & single, single)
    features[at + 16] = count(touching_two(pieces & ~solid) & single & empty)
    features[at + 17] = count(options)
    features[at + 18] = count(growth)
    features[at + 19] = count(rich)
    features[at + 20] = count(rich & growth)
    features[at + 21] = count(for_pawns)
    features[at + 22] = count(for_pawns & border)
    features[at + 23] = count(pieces & ~colour)
    features[at + 24] = count(pieces & EDGE)
    features[at + 25] = count(pieces & _CENTRE)
    features[at + 26] = queen
    features[at + 27] = queen * work.queen_bound[side.colour]
    features[at + 28] = _largest_region(touching_two(single) & single * queen, single)  # what she could double
    features[at + 29] = held(side, PAWN)
    features[at + 30] = held(side, KNIGHT) - held(side, ROOK)
    return count(pieces | squares) + count(doubled)


@helper
def _cut_off(work: Any, side: Side, squares: int, doubled: int, cuts: int) -> int:
    return count(doubled ^ joined(work, side.royals, side.pieces, squares ^ cuts)) if cuts else 0


@helper
def _worst_cut(work: Any, side: Side, squares: int, doubled: int, cuts: int) -> int:
    worst = 0
    while cuts:
        cut = up(1, first(cuts))
        worst = max(worst, _cut_off(work, side, squares, doubled, cut))
        cuts ^= cut
    return worst


@helper
def _largest_region(seeds: int, within: int) -> int:
    largest = 0
    while seeds:
        region = flood(up(1, first(seeds)), within)
        largest = max(largest, count(region))
        seeds &= ~region
    return largest


@kernel(INT, WORK, SIDE, SIDE)
def evaluate(work: Any, me: Side, you: Side) -> int:
    """In hundredths of a point, like all values of the selective search and of the table."""
    work.nodes += 1
    if not me.left + you.left:
        return 100 * lead(work, me, you)
    now = describe(work, me, you)
    value = 100 * now + int(100 * network(work.weights, me.left + you.left, work.features))
    # A little noise, fixed by the seed, is what makes games differ. A shallow search needs more, in the opening.
    is_loud = work.shallow and me.left + you.left >= _OPENING
    noise = mixed(mixed(work.noise, me.pieces), you.pieces) >> (57 if is_loud else 59)
    return value + (noise if work.noise else 0)
