"""The endgame solver, which finds exact results.

It is a null-window search: it only asks whether the side to move can finish at least `target` points ahead, which is
far cheaper than asking for the margin. We reach the target exactly if the opponent cannot reach `1 - target`.

Most moves are hopeless, and it refutes those a square at a time, by showing that the square fails even with a relaxed
hand (see `relax_hand`). The last three placements have their own code, in last_moves.py.

Several threads can solve one position together, as in the ABDADA algorithm. Each claims the squares that it searches,
and leaves those of the others until last, by when their results are usually in the shared table.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    NO_MOVE,
    PASS,
    QUEEN,
    RELAXED,
    SIDE,
    Side,
    hash_mix,
    legal_targets,
    make_move,
    ordinary_kinds,
    ordinary_targets,
    popcount,
    relax_hand,
    shift_left,
)
from kifu.core.engine.compiled.territorial.evaluation import score_margin
from kifu.core.engine.compiled.territorial.last_moves import solve_last_three_moves, solve_last_two_moves
from kifu.core.engine.compiled.territorial.memory import MEMORY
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
from kifu.core.engine.compiled.territorial.table import LOWER, TABLE, UPPER, position_key, probe, store

_PROVEN = 255  # the depth that marks a solver's entry in the transposition table
# Some work pays only with at least this many placements left.
_ORDER_FROM = 4  # bringing the best few moves by the linear model to the front
_SHARE_FROM = 6  # sharing the moves among threads
_LOOK_UP_FROM = 6  # looking for a move whose success is already in the table (an enhanced transposition cutoff)
_EVALUATE_FROM = 7  # ordering all moves by evaluation
_ORDERED_MOVES = 6
_HOPELESS = 200  # a move evaluated this far below the target will probably fail even with a relaxed hand


@helper
def _is_legal(memory: Any, us: Side, them: Side, move: int) -> bool:
    if move >= PASS:
        return False
    empty, kind = ~(us.pieces | them.pieces), move >> 6
    if us.hand & RELAXED and kind < QUEEN:
        squares = ordinary_targets(memory, us, empty)
    else:
        squares = legal_targets(memory, us, kind, empty)
    return squares & shift_left(1, move & 63) != 0


@helper
def _should_try_relaxed(us: Side, them: Side, entry: int, target: int) -> bool:
    """Returns whether to try this move's square with a relaxed hand first. If that fails, every kind of piece does."""
    if us.hand_size < 2 or us.hand & RELAXED or popcount(ordinary_kinds(us)) < 2:
        return False
    return us.hand_size + them.hand_size < _EVALUATE_FROM or entry >> MOVE_BITS < 100 * target - _HOPELESS


@helper
def _known_success(memory: Any, table: Any, us: Side, them: Side, target: int, ply: int) -> int:
    """Returns a move that the table proves to reach the target, or NO_MOVE."""
    for index in range(generate_moves(memory, us, them, ply, True)):
        move = int(memory.moves[ply, index])
        value, depth, bound, _reply = probe(table, position_key(them, make_move(us, move)))
        if depth == _PROVEN and bound == UPPER and -value >= 100 * target:
            return move
    return NO_MOVE


@helper
def _claim(memory: Any, table: Any, key: int, target: int, move: int) -> bool:
    """Claims a move for this thread, with the other ordinary pieces on its square. It fails if another one has it."""
    claim_key = hash_mix(hash_mix(key, target), move & 63 if move < 64 * QUEEN else move)
    owner = probe(table, claim_key)[0]
    if not owner:
        store(table, claim_key, memory.thread, 0, 0, NO_MOVE)
    return bool(not owner or owner == memory.thread)


@helper
def _store_result(memory: Any, table: Any, key: int, target: int, ply: int, move: int) -> bool:
    """Stores a node's result and returns it. `move` reaches the target, or is NO_MOVE if no move does."""
    if memory.stop:
        return False
    if move == NO_MOVE:
        store(table, key, 100 * (target - 1), _PROVEN, UPPER, probe(table, key)[3])
        return False
    store(table, key, 100 * target, _PROVEN, LOWER, move)
    store_killer(memory, ply, move)
    if not ply:
        memory.best_move = move
    return True


@kernel(numba.boolean, MEMORY, TABLE, SIDE, SIDE, INT, INT)
def reaches_margin(memory: Any, table: Any, us: Side, them: Side, target: int, ply: int) -> bool:
    """Returns whether the side to move can finish at least `target` points ahead.

    At the root, a success sets `memory.best_move`. The result is meaningless once `memory.stop` is set.
    """
    if ply and us.hand_size == 1 and them.hand_size == 1:
        return solve_last_two_moves(memory, us, them, target, ply)
    if ply and should_stop(memory):
        return False
    memory.nodes += 1
    key, placements_left = position_key(us, them), us.hand_size + them.hand_size
    stored_value, depth, bound, hash_move = probe(table, key)
    if ply and depth == _PROVEN and (stored_value >= 100 * target if bound == LOWER else stored_value < 100 * target):
        return bound == LOWER
    if ply and placements_left >= _LOOK_UP_FROM:
        move = _known_success(memory, table, us, them, target, ply)
        if move != NO_MOVE:
            return _store_result(memory, table, key, target, ply, move)

    # Nearly every success comes from the hash move or the killer, so it is tried before moves are generated.
    first_move = hash_move if hash_move != NO_MOVE else int(memory.killers[ply, 0])
    if not (ply and _is_legal(memory, us, them, first_move)):
        first_move = NO_MOVE
    elif not reaches_margin(memory, table, them, make_move(us, first_move), 1 - target, ply + 1):
        return _store_result(memory, table, key, target, ply, first_move)

    if ply and us.hand_size == 2 and them.hand_size == 1:
        empty = ~(us.pieces | them.pieces)
        squares, queen_squares = ordinary_targets(memory, us, empty), legal_targets(memory, us, QUEEN, empty)
        if squares | queen_squares:
            move = solve_last_three_moves(memory, us, them, squares, queen_squares, target, ply)
            return _store_result(memory, table, key, target, ply, move)

    total = generate_moves(memory, us, them, ply, True)
    if not total:
        if not ply:
            memory.best_move = PASS
        if generate_moves(memory, them, us, ply + 1, False):
            return not reaches_margin(memory, table, them, us, 1 - target, ply + 1)
        return score_margin(memory, us, them) >= target
    front, uses_evaluation = move_to_front(memory, ply, 0, total, hash_move), placements_left >= _EVALUATE_FROM
    for killer in range(1 if uses_evaluation else 2):
        front = move_to_front(memory, ply, front, total, memory.killers[ply, killer])

    tried = refuted = 0  # bitboards of the squares that were searched with a relaxed hand
    is_shared = memory.thread != 0 and placements_left >= _SHARE_FROM
    index = deferred = 0  # the moves of other threads are collected at the start of the list, for a second pass
    while index < total or deferred:
        if index == total:
            index, total, front, deferred, is_shared = 0, deferred, -1, 0, False
        if index == front and uses_evaluation:
            order_by_evaluation(memory, us, them, ply, front, total)
        elif index == front and placements_left >= _ORDER_FROM:
            order_moves(memory, us, them, ply, front, total, _ORDERED_MOVES)
        if index >= front and uses_evaluation:
            select_best(memory, ply, index, total)
        entry = int(memory.moves[ply, index])
        move, index = entry & MOVE_MASK, index + 1
        if is_shared and index > max(front, 1) and not _claim(memory, table, key, target, move):
            memory.moves[ply, deferred], deferred = entry, deferred + 1
            continue
        square = shift_left(1, move & 63) if move < 64 * QUEEN else 0
        if index > front and square & ~tried and _should_try_relaxed(us, them, entry, target):
            tried |= square
            if reaches_margin(memory, table, them, make_move(relax_hand(us), move), 1 - target, ply + 1):
                refuted |= square
        if move == first_move or square & refuted:
            continue
        if not reaches_margin(memory, table, them, make_move(us, move), 1 - target, ply + 1):
            return _store_result(memory, table, key, target, ply, move)
    return _store_result(memory, table, key, target, ply, NO_MOVE)
