"""The lead that the side to move can expect at the end: its lead now, plus what the network makes of the position."""

from typing import Any

from kifu.core.search.compiled import helper
from kifu.core.search.network import network
from kifu.core.search.territorial.bits import (
    bishop_sight,
    count,
    diagonal_steps,
    down,
    east,
    first,
    flood,
    knight_steps,
    mixed,
    orthogonal_steps,
    rook_sight,
    up,
    west,
)
from kifu.core.search.territorial.board import (
    BISHOP,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Side,
    claimed,
    held,
    joined,
    lead,
    next_to,
    own_colour,
)

_A_SIDE = 19  # features
_OPENING = 25  # placements left


@helper
def evaluate(work: Any, me: Side, you: Side) -> int:
    work.nodes += 1
    if not me.left + you.left:
        return lead(work, me, you)
    now = describe(work, me, you)
    value = 100 * now + int(100 * network(work.weights, me.left + you.left, work.features))
    # A little noise, fixed by the seed, is what makes games differ. A shallow search needs more, in the opening.
    noise = mixed(mixed(work.noise, me.pieces), you.pieces) >> (57 if me.left + you.left >= _OPENING else 59)
    return value + (noise if work.noise else 0)


@helper
def describe(work: Any, me: Side, you: Side) -> int:
    """Fills in the features, and returns the lead in points."""
    empty = ~(me.pieces | you.pieces)
    mine, yours = _reach(me, empty), _reach(you, empty)
    work.features[2 * _A_SIDE] = work.diagonals
    work.features[2 * _A_SIDE + 1] = work.through_empty
    return _describe_side(work, 0, me, empty, mine, yours) - _describe_side(work, _A_SIDE, you, empty, yours, mine)


@helper
def _reach(side: Side, empty: int) -> int:
    """About where a side can place next."""
    pawns, pieces = -min(held(side, PAWN), 1), side.pieces  # all bits or none, so that nothing branches
    steps = knight_steps(pieces if held(side, KNIGHT) else side.knights & pawns)
    steps |= (orthogonal_steps(side.royals) | diagonal_steps(side.royals)) & pawns
    straight = pieces if held(side, ROOK) | held(side, QUEEN) else side.straight & pawns
    diagonal = pieces if held(side, BISHOP) | held(side, QUEEN) else side.diagonal & pawns
    return steps & empty | rook_sight(straight, empty) | bishop_sight(diagonal, empty)


@helper
def _describe_side(work: Any, at: int, side: Side, empty: int, reach: int, threats: int) -> int:
    pieces, colour, queen = side.pieces, own_colour(side), held(side, QUEEN)
    squares = claimed(work, side, empty)
    doubled = joined(work, side.royals, pieces, squares)
    single = (pieces | squares) & ~doubled
    solid = flood(side.royals, pieces)  # no placement can cut these off
    unclaimed = empty & colour & ~squares
    border = orthogonal_steps(doubled)
    growth = reach & (border | next_to(work, border & unclaimed) & ~colour)
    within_a_move = flood(orthogonal_steps(growth | next_to(work, growth) & unclaimed) & single, single)
    links = squares & doubled & _touching_two(pieces) & ~(_touching_two(solid) & ~orthogonal_steps(pieces & ~solid))
    rich = reach & _touching_three(unclaimed)

    features = work.features
    features[at] = count(squares)
    features[at + 1] = count(doubled)
    features[at + 2] = count(solid)
    features[at + 3] = count(orthogonal_steps(solid) & squares)
    features[at + 4] = count(doubled & pieces)
    features[at + 5] = count(links & threats)
    features[at + 6] = count(links & threats & orthogonal_steps(solid))
    features[at + 7] = count(within_a_move)
    features[at + 8] = count(growth)
    features[at + 9] = count(rich)
    features[at + 10] = count(rich & growth)
    features[at + 11] = count(pieces & ~colour)
    features[at + 12] = count(reach)
    features[at + 13] = queen
    features[at + 14] = queen * work.queen_bound[side.colour]
    features[at + 15] = _largest_region(single) if queen else 0
    features[at + 16] = held(side, PAWN)
    features[at + 17] = held(side, KNIGHT) - held(side, ROOK)
    features[at + 18] = count(_touching_two(pieces & ~solid) & single & empty)
    return count(pieces | squares) + count(doubled)


@helper
def _touching_two(squares: int) -> int:
    a, b, c, d = east(squares), west(squares), up(squares, 8), down(squares, 8)
    return a & b | c & d | (a | b) & (c | d)


@helper
def _touching_three(squares: int) -> int:
    a, b, c, d = east(squares), west(squares), up(squares, 8), down(squares, 8)
    return a & b & (c | d) | c & d & (a | b)


@helper
def _largest_region(squares: int) -> int:
    """What a queen still in hand could double."""
    largest = 0
    squares &= orthogonal_steps(_touching_two(squares) & squares) | _touching_two(squares)  # regions of three or more
    while count(squares) > largest:
        region = flood(up(1, first(squares)), squares)
        largest = max(largest, count(region))
        squares ^= region
    return largest
