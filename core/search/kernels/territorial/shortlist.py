"""Which squares deserve an evaluation. A weighted sum of their traits ranks all 64 for the price of evaluating one."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import (
    EDGE,
    diagonal_steps,
    down,
    flood,
    orthogonal_steps,
    times,
    touching_three,
    touching_two,
)
from kifu.core.search.kernels.territorial.board import (
    PAWN,
    QUEEN,
    SIDE,
    TRAITS,
    WORK,
    Side,
    claimed,
    joined,
    links,
    own_colour,
    targets,
)
from kifu.core.search.kernels.territorial.moves import pick

_A_SIDE = 16  # traits
_A_FILE = 0x0101010101010101
_FLOOR = 80  # a square's sum lives in one byte, so it starts high enough to stay above 0


@helper
def stage_of(me: Side, you: Side) -> int:
    return me.left + you.left - 1 >> 3


@helper
def survey(work: Any, me: Side, you: Side) -> None:
    """Fills in the squares that have each trait."""
    empty = ~(me.pieces | you.pieces)
    for at in range(0, 2 * _A_SIDE, _A_SIDE):
        _survey_side(work, at, you if at else me, empty)
    work.traits[2 * _A_SIDE] = own_colour(me)
    work.traits[2 * _A_SIDE + 1] = EDGE
    work.traits[2 * _A_SIDE + 2] = targets(work, me, PAWN, empty)


@helper
def _survey_side(work: Any, at: int, side: Side, empty: int) -> None:
    pieces, squares = side.pieces, claimed(work, side, empty)
    doubled, solid = joined(work, side.royals, pieces, squares), flood(side.royals, pieces)
    single, fresh = (pieces | squares) & ~doubled, empty & own_colour(side) & ~squares
    border, cuts = orthogonal_steps(doubled), links(doubled, pieces, solid)
    inner = touching_two(single) & single

    traits = work.traits
    traits[at] = squares
    traits[at + 1] = doubled
    traits[at + 2] = orthogonal_steps(fresh)
    traits[at + 3] = touching_two(fresh)
    traits[at + 4] = touching_three(fresh)
    traits[at + 5] = border
    traits[at + 6] = border & touching_two(fresh)
    traits[at + 7] = orthogonal_steps(single)
    traits[at + 8] = border & orthogonal_steps(single)
    traits[at + 9] = border & orthogonal_steps(inner | orthogonal_steps(inner) & single)
    traits[at + 10] = orthogonal_steps(solid)
    traits[at + 11] = cuts
    traits[at + 12] = cuts & orthogonal_steps(solid)
    traits[at + 13] = diagonal_steps(pieces)
    traits[at + 14] = orthogonal_steps(border & empty)
    traits[at + 15] = orthogonal_steps(orthogonal_steps(border & empty) & fresh)


@kernel(INT, WORK, SIDE, SIDE, INT, INT, INT, INT)
def shortlist(work: Any, me: Side, you: Side, ply: int, front: int, total: int, length: int) -> int:
    """Brings the most promising moves to the front, in order, and returns where they end. A royal always stays."""
    survey(work, me, you)
    weights = work.trait_weights[stage_of(me, you)]
    for file in range(8):
        sums = times(_FLOOR, _A_FILE)  # a byte for each rank
        for trait in range(TRAITS):
            sums += int(weights[trait]) * (down(work.traits[trait], file) & _A_FILE)
        for rank in range(8):
            work.promise[8 * file + rank] = down(sums, 8 * rank) & 255
    for at in range(front, total):
        move = int(work.moves[ply, at]) & 511
        promise = int(work.promise[8 * (move & 7) + (move >> 3 & 7)])
        work.moves[ply, at] = move + 512 * promise
        if move >= 64 * QUEEN:
            work.moves[ply, at] += 512 * 256
            length += 1
    end = min(total, front + length)
    for at in range(front, end):
        pick(work, ply, at, total)
    return end
