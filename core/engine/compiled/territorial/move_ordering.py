"""A node's moves, and the order to try them in. An entry of the list is 512 * priority + move.
Which moves deserve an evaluation. A sum of weights ranks them all for the price of evaluating one.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    CENTRE,
    KING,
    NO_MOVE,
    PASS,
    QUEEN,
    SIDE,
    WILD,
    Side,
    diagonal_steps,
    first,
    knight_steps,
    orthogonal_steps,
    targets,
    touching_two,
    up,
)
from kifu.core.engine.compiled.territorial.evaluation import add_trait, describe, pattern_row
from kifu.core.engine.compiled.territorial.memory import KIND_ROWS, STAGES, TRAIT_ROWS, WORK
from kifu.core.engine.compiled.territorial.vectors import tally

_QUEEN_WAITS_UNTIL = 1  # placement before the last chance that rule 4 would give it


@kernel(INT, WORK, SIDE, SIDE, INT, numba.boolean)
def generate(work: Any, me: Side, you: Side, ply: int, every_kind: bool) -> int:
    """Unless `every_kind` is wanted, a square gets the least flexible piece only, and the queen waits."""
    if not ply and work.only != NO_MOVE and work.only != PASS:
        work.moves[0, 0] = work.only
        return 1
    empty, total, taken = ~(me.pieces | you.pieces), 0, 0
    for kind in range(KING + 1):
        squares = targets(work, me, kind, empty)
        if kind < QUEEN and (me.hand & WILD or not every_kind):
            squares &= ~taken
            taken |= squares
        elif total and not every_kind and me.left > 1 + max(1, work.queen_before[me.colour]) + _QUEEN_WAITS_UNTIL:
            squares = 0
        while squares:
            square = first(squares)
            squares ^= up(1, square)
            work.moves[ply, total] = 64 * kind + square
            total += 1
    return total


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
def pick(work: Any, ply: int, front: int, total: int) -> None:
    """Brings the best of the rest to the front. Most nodes end early, so a whole sort would be wasted."""
    best = work.moves[ply, front]
    for at in range(front + 1, total):
        other = work.moves[ply, at]
        work.moves[ply, at], best = min(other, best), max(other, best)
    work.moves[ply, front] = best


@helper
def remember(work: Any, ply: int, move: int) -> None:
    """A move that settled one node, a killer, is likely to settle the next at that ply."""
    if work.killers[ply, 0] != move:
        work.killers[ply, 1] = work.killers[ply, 0]
        work.killers[ply, 0] = move


@helper
def is_spent(work: Any) -> bool:
    if work.nodes >= work.node_limit:
        work.stop = 1
    return bool(work.stop)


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
