"""The endgame solver, which finds exact results.

It is a null-window search: it only asks whether the side to move can finish at least `target` points ahead, which is
far cheaper than asking for the margin. We reach the target exactly if the opponent cannot reach `1 - target`.

Two things make it fast. Most moves are hopeless, and it refutes those a square at a time, by showing that the square
fails even with a relaxed hand (see `relax_hand`). And the last two placements, where it spends most of its time, have
their own code, which works on whole bitboards and lists no moves.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    NO_MOVE,
    PASS,
    PAWN,
    QUEEN,
    RELAXED,
    SIDE,
    Side,
    adjacent_squares,
    bishop_moves,
    connected_territory,
    count_in_hand,
    diagonal_steps,
    doubling_pieces,
    empty_territory,
    flood_fill,
    has_doubling_queen,
    legal_targets,
    lowest_square,
    make_move,
    ordinary_kinds,
    ordinary_targets,
    orthogonal_steps,
    own_colour_squares,
    popcount,
    possible_cuts,
    reachable_squares,
    relax_hand,
    rook_moves,
    score,
    score_margin,
    shift_left,
    touching_three,
    touching_two,
)
from kifu.core.engine.compiled.territorial.memory import MEMORY
from kifu.core.engine.compiled.territorial.move_ordering import (
    MOVE_BITS,
    MOVE_MASK,
    generate_moves,
    move_to_front,
    order_by_evaluation,
    select_best,
    should_stop,
    store_killer,
)
from kifu.core.engine.compiled.territorial.table import LOWER, TABLE, UPPER, position_key, probe, store

_PROVEN = 255  # the depth that marks a solver's entry in the transposition table
_EVALUATE_FROM = 5  # with fewer placements left, searching the moves is cheaper than ordering them by evaluation
_HOPELESS = 200  # a move evaluated this far below the target will probably fail even with a relaxed hand


@helper
def _solve_last_move(memory: Any, us: Side, them: Side, target: int, ply: int) -> bool:
    """Returns whether the game's last placement can reach the target, and stores its square as the ply's killer."""
    squares, killer = _last_piece_targets(us, ~(us.pieces | them.pieces)), int(memory.killers[ply, 0]) & 63
    memory.nodes += 1
    # Try the killer. If it is illegal, try the current margin, which no placement can lower.
    if score_margin(memory, _place_last_piece(us, killer) if squares & shift_left(1, killer) else us, them) >= target:
        return True
    squares = _skip_failing_squares(memory, us, them, squares, target)
    if squares:
        memory.killers[ply, 0] = lowest_square(squares)
    return squares != 0


@helper
def _solve_last_two_moves(memory: Any, us: Side, them: Side, squares: int, target: int, ply: int) -> bool:
    """Returns whether our last piece, on one of `squares`, reaches the target against every reply.

    A reply that refutes one square refutes most of them. Those are found together, by playing the reply first.
    """
    empty = ~(us.pieces | them.pieces)
    square = int(memory.killers[ply, 0]) & 63
    while squares:
        if not squares & shift_left(1, square):
            square = lowest_square(squares)
        if not _solve_last_move(memory, them, _place_last_piece(us, square), 1 - target, ply + 1):
            memory.killers[ply, 0] = square
            return True
        squares ^= shift_left(1, square)
        reply = int(memory.killers[ply + 1, 0]) & 63
        blocks = _blocking_squares(them, shift_left(1, reply), empty)
        if blocks:
            replied = _place_last_piece(them, reply)
            squares = squares & blocks | _skip_failing_squares(memory, us, replied, squares & ~blocks, target)
    return False


@helper
def _last_piece_targets(side: Side, empty: int) -> int:
    """Returns the squares on which the side's last piece may be placed."""
    return reachable_squares(side, empty, 1 << 4 * QUEEN if count_in_hand(side, QUEEN) else side.hand & 0xFFFF)


@helper
def _place_last_piece(side: Side, square: int) -> Side:
    return make_move(side, 64 * (QUEEN if count_in_hand(side, QUEEN) else PAWN) + square)


@helper
def _blocking_squares(side: Side, square: int, empty: int) -> int:
    """Returns where an opposing piece might keep the side off `square`, or 0 if the side cannot go there anyway."""
    if _last_piece_targets(side, square & empty):  # it gets there without passing over empty squares
        return square
    if not _last_piece_targets(side, empty) & square:
        return 0
    straight = rook_moves(square, empty) & rook_moves(side.pieces, empty)
    return square | straight | bishop_moves(square, empty) & bishop_moves(side.pieces, empty)


@helper
def _skip_failing_squares(memory: Any, us: Side, them: Side, squares: int, target: int) -> int:
    """Drops the lowest of the squares until one reaches the target, and returns those that remain."""
    empty, is_doubling_queen = ~(us.pieces | them.pieces), has_doubling_queen(memory, us)
    our_territory, their_territory = empty_territory(memory, us, empty), empty_territory(memory, them, empty)
    our_doubled = connected_territory(memory, doubling_pieces(memory, us), us.pieces, our_territory)
    their_doubled = connected_territory(memory, doubling_pieces(memory, them), them.pieces, their_territory)
    their_points = popcount(them.pieces | their_territory) + popcount(their_doubled)
    unclaimed = empty & own_colour_squares(us) & ~our_territory
    needed = target + their_points - popcount(us.pieces | our_territory) - popcount(our_doubled)
    if needed <= 0:
        return squares

    # Rule out most squares without scoring them. Only one that connects our territory or cuts theirs has effects
    # beyond its neighbours. Taking a square of their territory costs them 1 point, or 2 if it is doubled.
    joins = -1 if is_doubling_queen else orthogonal_steps(our_doubled)
    cuts = possible_cuts(their_doubled, them.pieces, flood_fill(doubling_pieces(memory, them), them.pieces))
    undoubled = (us.pieces | our_territory) & ~our_doubled
    candidates = cuts | joins & (orthogonal_steps(undoubled) | undoubled & empty)
    for taken, where in enumerate((-1, their_territory, their_doubled)):
        enough_if_doubled = _squares_gaining(memory, unclaimed, (needed - taken + 1) >> 1)
        candidates |= where & (_squares_gaining(memory, unclaimed, needed - taken) | joins & enough_if_doubled)
    squares &= candidates
    while squares:
        bit = shift_left(1, lowest_square(squares))
        memory.nodes += 1
        pieces, new_territory = us.pieces | bit, (our_territory | adjacent_squares(memory, bit) & unclaimed) & ~bit
        new_doubled = connected_territory(memory, our_doubled | bit * is_doubling_queen, pieces, new_territory)
        if bit & cuts:
            their_score = score(memory, them, empty ^ bit)
        else:
            their_score = their_points - popcount(bit & their_territory) - popcount(bit & their_doubled)
        if popcount(pieces | new_territory) + popcount(new_doubled) - their_score >= target:
            break
        squares ^= bit
    return squares


@helper
def _squares_gaining(memory: Any, unclaimed: int, least: int) -> int:
    """Returns where a piece might gain `least` squares of territory: its own and the unclaimed ones next to it."""
    if least <= 1:
        return -1
    if least > 5:
        return 0
    if least == 2:
        squares = orthogonal_steps(unclaimed)
    elif least == 3:
        squares = touching_two(unclaimed)
    else:
        squares = touching_three(unclaimed)
    return squares | (diagonal_steps(unclaimed) if memory.diagonals else 0)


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
def _should_try_relaxed(memory: Any, us: Side, them: Side, entry: int, target: int) -> bool:
    """Returns whether to try this move's square with a relaxed hand first. If that fails, every kind of piece does."""
    if us.hand_size < 2 or us.hand & RELAXED or popcount(ordinary_kinds(us)) < 2:
        return False
    return us.hand_size + them.hand_size < _EVALUATE_FROM or entry >> MOVE_BITS < 100 * target - _HOPELESS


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
        squares = _last_piece_targets(us, ~(us.pieces | them.pieces))
        if squares:
            return _solve_last_two_moves(memory, us, them, squares, target, ply)
    if ply and should_stop(memory):
        return False
    memory.nodes += 1
    key = position_key(us, them)
    stored_value, depth, bound, hash_move = probe(table, key)
    if ply and depth == _PROVEN and (stored_value >= 100 * target if bound == LOWER else stored_value < 100 * target):
        return bound == LOWER

    # Nearly every success comes from the hash move or the killer, so it is tried before moves are generated.
    first_move = hash_move if hash_move != NO_MOVE else int(memory.killers[ply, 0])
    if not (ply and _is_legal(memory, us, them, first_move)):
        first_move = NO_MOVE
    elif not reaches_margin(memory, table, them, make_move(us, first_move), 1 - target, ply + 1):
        return _store_result(memory, table, key, target, ply, first_move)

    total = generate_moves(memory, us, them, ply, True)
    if not total:
        if not ply:
            memory.best_move = PASS
        if generate_moves(memory, them, us, ply + 1, False):
            return not reaches_margin(memory, table, them, us, 1 - target, ply + 1)
        return score_margin(memory, us, them) >= target
    front = move_to_front(memory, ply, 0, total, hash_move)
    uses_evaluation = us.hand_size + them.hand_size >= _EVALUATE_FROM
    for killer in range(1 if uses_evaluation else 2):
        front = move_to_front(memory, ply, front, total, memory.killers[ply, killer])

    tried = refuted = 0  # bitboards of the squares that were searched with a relaxed hand
    for index in range(total):
        if uses_evaluation and index >= front:
            if index == front:
                order_by_evaluation(memory, us, them, ply, front, total)
            select_best(memory, ply, index, total)
        entry = int(memory.moves[ply, index])
        move = entry & MOVE_MASK
        square = shift_left(1, move & 63) if move < 64 * QUEEN else 0
        if index >= front + 2 and square & ~tried and _should_try_relaxed(memory, us, them, entry, target):
            tried |= square
            if reaches_margin(memory, table, them, make_move(relax_hand(us), move), 1 - target, ply + 1):
                refuted |= square
        if move == first_move or square & refuted:
            continue
        if not reaches_margin(memory, table, them, make_move(us, move), 1 - target, ply + 1):
            return _store_result(memory, table, key, target, ply, move)
    return _store_result(memory, table, key, target, ply, NO_MOVE)
