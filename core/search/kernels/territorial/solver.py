"""The exact search. It only asks "at least this lead?", which is far cheaper than asking for the lead."""

from typing import Any

import numba

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import count, up
from kifu.core.search.kernels.territorial.board import (
    NO_MOVE,
    PASS,
    QUEEN,
    SIDE,
    WILD,
    Side,
    lead,
    placed,
    plain_kinds,
    plain_targets,
    targets,
    wild,
)
from kifu.core.search.kernels.territorial.evaluation import evaluate
from kifu.core.search.kernels.territorial.last_placements import last_squares, last_two
from kifu.core.search.kernels.territorial.layout import WORK
from kifu.core.search.kernels.territorial.moves import generate, is_spent, pick, promote, remember
from kifu.core.search.kernels.territorial.table import LOWER, TABLE, UPPER, fetch, key_of, store

_PROVEN = 255  # as a depth in the table
_RATED_FROM = 5  # placements left; below that, searching the moves is cheaper than putting them in order
_HOPELESS = 200  # so far below the bar, a move will most likely fail even with a wild hand


@helper
def _is_legal(work: Any, me: Side, you: Side, move: int) -> bool:
    if move >= PASS:
        return False
    empty, kind = ~(me.pieces | you.pieces), move >> 6
    squares = plain_targets(work, me, empty) if me.hand & WILD and kind < QUEEN else targets(work, me, kind, empty)
    return squares & up(1, move & 63) != 0


@helper
def _try_wild(work: Any, me: Side, you: Side, entry: int, bar: int) -> bool:
    """Whether to try this move's square with a wild hand first. If that fails, so does every kind of piece."""
    if me.left < 2 or me.hand & WILD or count(plain_kinds(me)) < 2:
        return False
    return me.left + you.left < _RATED_FROM or entry >> 9 < 100 * bar - _HOPELESS


@helper
def _conclude(work: Any, table: Any, key: int, bar: int, ply: int, move: int) -> bool:
    """`move` secures the bar, or is NO_MOVE if none does."""
    if work.stop:
        return False
    if move == NO_MOVE:
        store(table, key, 100 * (bar - 1), _PROVEN, UPPER, fetch(table, key)[3])
        return False
    store(table, key, 100 * bar, _PROVEN, LOWER, move)
    remember(work, ply, move)
    if not ply:
        work.best = move
    return True


@kernel(numba.boolean, WORK, TABLE, SIDE, SIDE, INT, INT)
def secures(work: Any, table: Any, me: Side, you: Side, bar: int, ply: int) -> bool:
    """Whether the side to move can end `bar` points ahead. At the root, `work.best` says how.

    Once `work.stop` is set, the answer is void.
    """
    if ply and me.left == 1 and you.left == 1:
        squares = last_squares(me, ~(me.pieces | you.pieces))
        if squares:
            return last_two(work, me, you, squares, bar, ply)
    if ply and is_spent(work):
        return False
    work.nodes += 1
    key = key_of(me, you)
    known, depth, bound, hint = fetch(table, key)
    if ply and depth == _PROVEN and (known >= 100 * bar if bound == LOWER else known < 100 * bar):
        return bound == LOWER

    # Nearly every success comes from this first try, so the moves are not even listed before it.
    opener = hint if hint != NO_MOVE else int(work.killers[ply, 0])
    if not (ply and _is_legal(work, me, you, opener)):
        opener = NO_MOVE
    elif not secures(work, table, you, placed(me, opener), 1 - bar, ply + 1):
        return _conclude(work, table, key, bar, ply, opener)

    total = generate(work, me, you, ply, True)
    if not total:
        if not ply:
            work.best = PASS
        if generate(work, you, me, ply + 1, False):
            return not secures(work, table, you, me, 1 - bar, ply + 1)
        return lead(work, me, you) >= bar
    front, rated = promote(work, ply, 0, total, hint), me.left + you.left >= _RATED_FROM
    for killer in range(1 if rated else 2):
        front = promote(work, ply, front, total, work.killers[ply, killer])

    tried = refuted = 0  # squares, with a wild hand
    for rank in range(total):
        if rated and rank >= front:
            if rank == front:
                for at in range(front, total):
                    move = int(work.moves[ply, at]) & 511
                    work.moves[ply, at] = move - 512 * evaluate(work, you, placed(me, move))
            pick(work, ply, rank, total)
        entry = int(work.moves[ply, rank])
        move = entry & 511
        square = up(1, move & 63) if move < 64 * QUEEN else 0
        if rank >= front + 2 and square & ~tried and _try_wild(work, me, you, entry, bar):
            tried |= square
            if secures(work, table, you, placed(wild(me), move), 1 - bar, ply + 1):
                refuted |= square
        if move == opener or square & refuted:
            continue
        if not secures(work, table, you, placed(me, move), 1 - bar, ply + 1):
            return _conclude(work, table, key, bar, ply, move)
    return _conclude(work, table, key, bar, ply, NO_MOVE)
