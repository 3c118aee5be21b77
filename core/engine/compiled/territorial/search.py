"""The selective search: a principal variation search (fail-soft alpha-beta) with a transposition table.

A position has up to a few hundred moves, so the search prunes forward. Below the root it tries the hash move, the
killer moves and only the few best moves by the linear model of move_ordering.py. Where depth remains, it sorts those by
static evaluation, and reduces the later and the worse ones (late move reductions). A move that beats alpha in a reduced
or null-window search is searched again in full. The last three placements are solved. Values are in hundredths of a
point.

The same search plays variants of the game, by asking Python about their rules. callbacks.py explains how.
"""

from typing import Any

import numpy as np

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import NO_MOVE, PASS, QUEEN, SIDE, Side, make_move
from kifu.core.engine.compiled.territorial.callbacks import (
    ask_all_legal_squares,
    assumed_targets,
    descend,
    detailed_key,
    evaluate_move,
    is_refused,
    score_correction,
)
from kifu.core.engine.compiled.territorial.evaluation import evaluate, score_margin
from kifu.core.engine.compiled.territorial.memory import MAX_MOVES, MEMORY
from kifu.core.engine.compiled.territorial.move_ordering import (
    MOVE_BITS,
    MOVE_MASK,
    generate_moves,
    move_to_front,
    order_by_evaluation,
    order_moves,
    select_best,
    should_stop,
    store_killer,
)
from kifu.core.engine.compiled.territorial.solver import reaches_margin
from kifu.core.engine.compiled.territorial.table import LOWER, TABLE, UPPER, position_key, probe, store

INFINITE = 100_000
FULL_WIDTH = 100  # adding this to the depth turns off all forward pruning, so that the search proves its value
_FUTILITY_MARGIN = 30  # the allowed error of a static evaluation, for each ply by which a reduction is less than 4
_MAX_GAP = 400  # a move loses a ply for each point that it evaluates below the best, up to this gap
_SOLVED = 3  # positions with at most this many placements left go to the solver
_EVERY_KIND = 2  # a side with at most this many pieces in hand tries each kind on each square
_OTHER_KINDS_DEPTH = 3  # from this depth on, a side with more pieces tries each kind on its best square
REDUCTIONS = (16 * np.log2(1 + np.arange(MAX_MOVES)) + 0.01).astype(int)  # for `memory.reductions`


@helper
def _moves_to_keep(depth: int) -> int:
    return 3 if depth == 1 else 3 + 3 * depth // 2


@helper
def _reduction(memory: Any, index: int, gap: int) -> int:
    return max(0, int(memory.reductions[index]) + min(gap, _MAX_GAP) * 16 // 100) >> 4


@helper
def _solve(memory: Any, table: Any, us: Side, them: Side, alpha: int, beta: int, ply: int) -> int:
    """Returns the exact value if it is inside the window, and otherwise a bound."""
    target = (beta + 99) // 100 if beta - alpha == 1 else score_margin(memory, us, them)
    lower, upper = -INFINITE, INFINITE
    while lower < upper and lower < beta and upper > alpha and not memory.stop:
        if reaches_margin(memory, table, us, them, target, ply):
            lower, target = 100 * target, target + 1
        else:
            upper, target = 100 * (target - 1), target - 1
    return upper if upper <= alpha else lower


@helper
def _is_assumed_legal(memory: Any, us: Side, them: Side, ply: int, move: int) -> bool:
    return assumed_targets(memory, us, move >> 6, ~(us.pieces | them.pieces), ply) >> (move & 63) & 1 != 0


@helper
def _restore_hash_move(memory: Any, ply: int, total: int, hash_move: int) -> None:
    """Puts the hash move in the place of the one ordinary piece that a pruned list has for its square."""
    for index in range(total):
        if memory.moves[ply, index] < 64 * QUEEN and memory.moves[ply, index] & 63 == hash_move & 63:
            memory.moves[ply, index] = hash_move


@helper
def _add_other_kinds(memory: Any, us: Side, them: Side, ply: int, front: int, total: int) -> int:
    """Adds the other ordinary pieces on the squares of the moves up to index `front`, and returns the new length."""
    for index in range(min(front + 1, total)):
        move = int(memory.moves[ply, index]) & MOVE_MASK
        for kind in range(QUEEN if move < 64 * QUEEN else 0):
            other = 64 * kind + (move & 63)
            if other != move and _is_assumed_legal(memory, us, them, ply, other):
                memory.moves[ply, total] = other + (evaluate_move(memory, us, them, ply, other) << MOVE_BITS)
                total += 1
    return total


@kernel(INT, MEMORY, TABLE, SIDE, SIDE, INT, INT, INT, INT)
def search(memory: Any, table: Any, us: Side, them: Side, depth: int, alpha: int, beta: int, ply: int) -> int:
    """Returns the position's value for the side to move. The result is meaningless once `memory.stop` is set.

    At the root, each improvement is stored in `memory.best_move` at once, so an interrupted search still has a move.
    """
    placements_left, prunes = us.hand_size + them.hand_size, depth < FULL_WIDTH
    if ply and 0 < placements_left <= min(depth, _SOLVED) and not memory.callback:
        return _solve(memory, table, us, them, alpha, beta, ply)
    if depth <= 0 or not placements_left:
        return evaluate(memory, us, them) + score_correction(memory, us, them, ply, NO_MOVE)
    if ply and should_stop(memory):
        return 0
    memory.nodes += 1
    key = position_key(us, them)
    if not prunes or memory.has_own_scores or memory.has_own_reach:
        key = detailed_key(key, us, them, ply)
    stored_value, stored_depth, bound, hash_move = probe(table, key)
    fails_high, fails_low = bound == LOWER and stored_value >= beta, bound == UPPER and stored_value <= alpha
    if ply and stored_depth >= depth and (bound == LOWER | UPPER or fails_high or fails_low):
        return stored_value

    if not ply or memory.has_own_reach:
        ask_all_legal_squares(memory, ply)
    prunes_kinds = ply != 0 and prunes and us.hand_size > _EVERY_KIND
    total = generate_moves(memory, us, them, ply, not prunes_kinds)
    if not total:  # we must pass, and the game is over if they must too
        value = 100 * score_margin(memory, us, them) + score_correction(memory, us, them, ply, NO_MOVE)
        descend(memory, ply, PASS)
        ask_all_legal_squares(memory, ply + 1)
        if generate_moves(memory, them, us, ply + 1, False):
            value = -search(memory, table, them, us, depth, -beta, -alpha, ply + 1)
        if not ply and not memory.stop:
            memory.best_move, memory.best_value = PASS, value
        return value

    # The moves before index `front` are the hash move and the killers. They are neither pruned nor reduced.
    child_depth = depth - 1 if placements_left > 1 else 0
    if prunes_kinds and hash_move < 64 * QUEEN and _is_assumed_legal(memory, us, them, ply, hash_move):
        _restore_hash_move(memory, ply, total, hash_move)
    front, uses_evaluation = move_to_front(memory, ply, 0, total, hash_move), child_depth > 0
    if not uses_evaluation or beta - alpha == 1:
        front = move_to_front(memory, ply, front, total, memory.killers[ply, 0])
    if not uses_evaluation:
        front = move_to_front(memory, ply, front, total, memory.killers[ply, 1])

    best_value, best_move, original_alpha = -INFINITE, NO_MOVE, alpha
    best_evaluation = -INFINITE
    for index in range(MAX_MOVES):
        if ply and prunes and index == front:
            total = order_moves(memory, us, them, ply, front, total, _moves_to_keep(depth))
        if index >= total:
            break
        if uses_evaluation and index >= front:
            if index == front:
                order_by_evaluation(memory, us, them, ply, front, total)
                if prunes_kinds and depth >= _OTHER_KINDS_DEPTH:
                    select_best(memory, ply, front, total)
                    total = _add_other_kinds(memory, us, them, ply, front, total)
            select_best(memory, ply, index, total)
        entry = int(memory.moves[ply, index])
        move = entry & MOVE_MASK
        after, is_allowed = make_move(us, move), False
        if not child_depth:
            value = evaluate_move(memory, us, them, ply, move)
        else:
            evaluation, reduction = entry >> MOVE_BITS, 0
            if index == front:
                best_evaluation = evaluation
            if prunes and index >= max(front, 1):
                reduction = _reduction(memory, index, best_evaluation - evaluation)
            value = alpha + 1  # so a move that is not reduced goes on to the full-depth searches
            if reduction >= child_depth:  # no depth is left, so the static evaluation decides (futility pruning)
                value = evaluation + _FUTILITY_MARGIN * max(0, 4 - reduction)
                if value <= alpha:
                    value = evaluation
            if reduction < child_depth or value > alpha:
                if is_refused(memory, ply, move):
                    return search(memory, table, us, them, depth, original_alpha, beta, ply)
                is_allowed = True
                descend(memory, ply, move)
            if 0 < reduction < child_depth:
                value = -search(memory, table, them, after, child_depth - reduction, -alpha - 1, -alpha, ply + 1)
            if index and value > alpha and beta - alpha > 1:
                value = -search(memory, table, them, after, child_depth, -alpha - 1, -alpha, ply + 1)
            if value > alpha and (value < beta or beta - alpha == 1):
                value = -search(memory, table, them, after, child_depth, -beta, -alpha, ply + 1)
            if memory.stop:
                return 0
        if value > best_value:
            if not is_allowed and is_refused(memory, ply, move):
                return search(memory, table, us, them, depth, original_alpha, beta, ply)
            best_value, best_move = value, move
            if value > alpha:
                alpha = value
                if not ply:
                    memory.best_move, memory.best_value = best_move, value
                if value >= beta:
                    store_killer(memory, ply, best_move)
                    break
    if depth >= stored_depth:
        bound = (LOWER if best_value > original_alpha else 0) | (UPPER if best_value < beta else 0)
        move_to_store = best_move if best_value > original_alpha or hash_move == NO_MOVE else hash_move
        store(table, key, best_value, depth, bound, move_to_store)
    return best_value
