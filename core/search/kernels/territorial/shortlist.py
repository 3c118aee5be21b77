"""Which moves deserve an evaluation. A sum of weights ranks them all for the price of evaluating one."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import (
    CENTRE,
    diagonal_steps,
    knight_steps,
    orthogonal_steps,
    touching_two,
)
from kifu.core.search.kernels.territorial.board import QUEEN, SIDE, Side
from kifu.core.search.kernels.territorial.features import add_trait, describe
from kifu.core.search.kernels.territorial.layout import KIND_ROWS, STAGES, TRAIT_ROWS, WORK
from kifu.core.search.kernels.territorial.moves import pick
from kifu.core.search.kernels.territorial.squares import pattern_row
from kifu.core.search.kernels.territorial.vectors import tally

_A_SIDE = 12  # traits


@helper
def stage_of(me: Side, you: Side, move: int) -> int:
    """Which weights judge this move. A royal doubles what it touches, so it has its own."""
    return STAGES - 1 if move >= 64 * QUEEN else (me.left + you.left - 1) // 8


@helper
def kind_row(me: Side, move: int) -> int:
    """The same piece is worth more or less, as the hand is full or nearly empty."""
    return KIND_ROWS + 6 * me.left + (move >> 6)


@helper
def survey(work: Any, me: Side, you: Side) -> None:
    """Comes after `describe`, and adds the traits that lie beyond a square's four neighbours."""
    empty = ~(me.pieces | you.pieces)
    for whose in range(2):
        _survey_side(work, whose, you.pieces if whose else me.pieces, empty)
    add_trait(work, TRAIT_ROWS + 2 * _A_SIDE, CENTRE)
    add_trait(work, TRAIT_ROWS + 2 * _A_SIDE + 1, orthogonal_steps(CENTRE))


@helper
def _survey_side(work: Any, whose: int, pieces: int, empty: int) -> None:
    doubled, promised = int(work.doubled[whose]), int(work.promised[whose])
    solid, fresh = int(work.solid[whose]), int(work.fresh[whose])
    border, queens_border = orthogonal_steps(doubled) & empty, orthogonal_steps(promised) & empty
    near_singles = orthogonal_steps(orthogonal_steps(pieces & ~doubled) & empty) & empty
    row = TRAIT_ROWS + whose * _A_SIDE
    add_trait(work, row, border)
    add_trait(work, row + 1, queens_border)
    add_trait(work, row + 2, border & touching_two(fresh))
    add_trait(work, row + 3, orthogonal_steps(border))
    add_trait(work, row + 4, orthogonal_steps(orthogonal_steps(border) & fresh))
    add_trait(work, row + 5, orthogonal_steps(orthogonal_steps(queens_border) & fresh))
    add_trait(work, row + 6, border & orthogonal_steps(near_singles & fresh))
    add_trait(work, row + 7, diagonal_steps(pieces))
    add_trait(work, row + 8, diagonal_steps(solid))
    add_trait(work, row + 9, diagonal_steps(pieces & doubled))
    add_trait(work, row + 10, knight_steps(pieces))
    add_trait(work, row + 11, touching_two(orthogonal_steps(fresh) & empty))


@kernel(INT, WORK, SIDE, SIDE, INT, INT, INT, INT)
def shortlist(work: Any, me: Side, you: Side, ply: int, front: int, total: int, length: int) -> int:
    """Brings the most promising moves to the front, in order, and returns where they end."""
    describe(work, me, you)
    survey(work, me, you)
    tallied = 0  # a bit for each stage
    for at in range(front, total):
        move = int(work.moves[ply, at]) & 511
        stage, square = stage_of(me, you, move), move & 63
        weights = work.shortlist_weights[stage]
        if not tallied >> stage & 1:
            tallied |= 1 << stage
            for trait in range(work.total_traits):
                work.trait_weights[trait] = weights[work.trait_rows[trait]]
            tally(work.promise[stage], work.trait_squares, work.trait_weights, work.total_traits)
        promise = int(work.promise[stage, square]) + int(weights[pattern_row(work, square)])
        work.moves[ply, at] = move + 512 * (promise + int(weights[kind_row(me, move)]))
    end = min(total, front + length)
    for at in range(front, end):
        pick(work, ply, at, total)
    return end
