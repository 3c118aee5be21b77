"""Move generation and move ordering, for the search and the endgame solver.

Each ply has a move list in `memory.moves`, whose entries are `(priority << MOVE_BITS) + move`. The move from the
transposition table and the killer moves are tried first. The search ranks the others with a linear model, which scores
all moves for about the cost of one evaluation. A move's score is the sum of the weights of its kind of piece, of its
square's pattern of neighbours, and of each mask that contains the square. A mask is a bitboard of squares that have
something in common, such as touching doubled territory. The weights are fitted to predict the moves that the evaluation
prefers.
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
    RELAXED,
    SIDE,
    Side,
    diagonal_steps,
    knight_steps,
    lowest_square,
    orthogonal_steps,
    shift_left,
    touching_two,
)
from kifu.core.engine.compiled.territorial.callbacks import assumed_targets, evaluate_move
from kifu.core.engine.compiled.territorial.evaluation import add_mask, extract_features, pattern_row
from kifu.core.engine.compiled.territorial.memory import KIND_ROWS, MASK_ROWS, MEMORY, ORDERING_STAGES
from kifu.core.engine.compiled.territorial.simd import sum_mask_weights

MOVE_BITS = 9
MOVE_MASK = (1 << MOVE_BITS) - 1
_MASKS_PER_SIDE = 12


@kernel(INT, MEMORY, SIDE, SIDE, INT, numba.boolean, for_python=False)
def generate_moves(memory: Any, us: Side, them: Side, ply: int, every_kind: bool) -> int:
    """Fills the ply's move list and returns its length.

    Unless `every_kind` is set, this prunes: each square gets only the least flexible ordinary piece that may go there.
    """
    if not ply and memory.root_move != NO_MOVE and memory.root_move != PASS:
        memory.moves[0, 0] = memory.root_move
        return 1
    empty, total, taken = ~(us.pieces | them.pieces), 0, 0
    for kind in range(KING + 1):
        squares = assumed_targets(memory, us, kind, empty, ply)
        if kind < QUEEN and (us.hand & RELAXED or not every_kind):
            squares &= ~taken
            taken |= squares
        while squares:
            square = lowest_square(squares)
            squares ^= shift_left(1, square)
            memory.moves[ply, total] = 64 * kind + square
            total += 1
    return total


@helper
def move_to_front(memory: Any, ply: int, front: int, total: int, move: int) -> int:
    """Swaps the move to index `front` if it is in the rest of the list, and returns where the rest now begins."""
    if move != NO_MOVE:
        for index in range(front, total):
            if memory.moves[ply, index] == move:
                memory.moves[ply, index] = memory.moves[ply, front]
                memory.moves[ply, front] = move
                return front + 1
    return front


@helper
def select_best(memory: Any, ply: int, front: int, total: int) -> None:
    """Brings the highest remaining entry to index `front`. Most nodes cut off early, so a full sort would be wasted."""
    best = memory.moves[ply, front]
    for index in range(front + 1, total):
        other = memory.moves[ply, index]
        memory.moves[ply, index], best = min(other, best), max(other, best)
    memory.moves[ply, front] = best


@helper
def store_killer(memory: Any, ply: int, move: int) -> None:
    """Stores a killer move: one that caused a cutoff, and is likely to cause the next at that ply."""
    if memory.killers[ply, 0] != move:
        memory.killers[ply, 1] = memory.killers[ply, 0]
        memory.killers[ply, 0] = move


@helper
def should_stop(memory: Any) -> bool:
    """Returns whether the search must stop, because of the node limit or because another thread has set the flag."""
    if memory.nodes >= memory.node_limit:
        memory.stop = 1
    return bool(memory.stop)


@helper
def order_by_evaluation(memory: Any, us: Side, them: Side, ply: int, front: int, total: int) -> None:
    """Sets the priority of each move from index `front` on to the static evaluation after it."""
    for index in range(front, total):
        move = int(memory.moves[ply, index]) & MOVE_MASK
        memory.moves[ply, index] = move + (evaluate_move(memory, us, them, ply, move) << MOVE_BITS)


@helper
def ordering_stage(us: Side, them: Side, move: int) -> int:
    """Returns which set of weights scores this move. Kings and queens double territory, so they have their own."""
    return ORDERING_STAGES - 1 if move >= 64 * QUEEN else (us.hand_size + them.hand_size - 1) // 8


@helper
def kind_row(us: Side, move: int) -> int:
    """Returns the feature for the move's kind of piece, whose worth depends on how many pieces are in hand."""
    return KIND_ROWS + 6 * us.hand_size + (move >> 6)


@helper
def add_ordering_masks(memory: Any, us: Side, them: Side) -> None:
    """Adds the masks that look beyond a square's four neighbours. Call `extract_features` first."""
    empty = ~(us.pieces | them.pieces)
    for player in range(2):
        _add_side_masks(memory, player, them.pieces if player else us.pieces, empty)
    add_mask(memory, MASK_ROWS + 2 * _MASKS_PER_SIDE, CENTRE)
    add_mask(memory, MASK_ROWS + 2 * _MASKS_PER_SIDE + 1, orthogonal_steps(CENTRE))


@helper
def _add_side_masks(memory: Any, player: int, pieces: int, empty: int) -> None:
    doubled, queen_region = int(memory.doubled[player]), int(memory.queen_region[player])
    uncuttable, unclaimed = int(memory.uncuttable[player]), int(memory.unclaimed[player])
    border, queens_border = orthogonal_steps(doubled) & empty, orthogonal_steps(queen_region) & empty
    near_undoubled = orthogonal_steps(orthogonal_steps(pieces & ~doubled) & empty) & empty
    row = MASK_ROWS + player * _MASKS_PER_SIDE
    add_mask(memory, row, border)
    add_mask(memory, row + 1, queens_border)
    add_mask(memory, row + 2, border & touching_two(unclaimed))
    add_mask(memory, row + 3, orthogonal_steps(border))
    add_mask(memory, row + 4, orthogonal_steps(orthogonal_steps(border) & unclaimed))
    add_mask(memory, row + 5, orthogonal_steps(orthogonal_steps(queens_border) & unclaimed))
    add_mask(memory, row + 6, border & orthogonal_steps(near_undoubled & unclaimed))
    add_mask(memory, row + 7, diagonal_steps(pieces))
    add_mask(memory, row + 8, diagonal_steps(uncuttable))
    add_mask(memory, row + 9, diagonal_steps(pieces & doubled))
    add_mask(memory, row + 10, knight_steps(pieces))
    add_mask(memory, row + 11, touching_two(orthogonal_steps(unclaimed) & empty))


@kernel(INT, MEMORY, SIDE, SIDE, INT, INT, INT, INT)
def order_moves(memory: Any, us: Side, them: Side, ply: int, front: int, total: int, length: int) -> int:
    """Sorts the `length` best moves by the linear model to index `front` onwards, and returns where they end."""
    extract_features(memory, us, them)
    add_ordering_masks(memory, us, them)
    scored_stages = 0  # a bit for each stage whose square scores have been computed
    for index in range(front, total):
        move = int(memory.moves[ply, index]) & MOVE_MASK
        stage, square = ordering_stage(us, them, move), move & 63
        weights = memory.ordering_weights[stage]
        if not scored_stages >> stage & 1:
            scored_stages |= 1 << stage
            for mask in range(memory.mask_count):
                memory.mask_weights[mask] = weights[memory.mask_rows[mask]]
            sum_mask_weights(memory.square_scores[stage], memory.masks, memory.mask_weights, memory.mask_count)
        priority = int(memory.square_scores[stage, square]) + int(weights[pattern_row(memory, square)])
        memory.moves[ply, index] = move + (priority + int(weights[kind_row(us, move)]) << MOVE_BITS)
    end = min(total, front + length)
    for index in range(front, end):
        select_best(memory, ply, index, total)
    return end
