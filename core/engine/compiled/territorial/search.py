"""The selective search: principal-variation alpha-beta that follows its first impressions and prunes the rest."""

from typing import Any

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import NO_MOVE, PASS, SIDE, Side, lead, placed
from kifu.core.engine.compiled.territorial.evaluation import evaluate
from kifu.core.engine.compiled.territorial.memory import WORK
from kifu.core.engine.compiled.territorial.move_ordering import generate, is_spent, pick, promote, remember, shortlist
from kifu.core.engine.compiled.territorial.table import LOWER, TABLE, UPPER, fetch, key_of, store

INFINITE = 100_000
_WIDTH = 10
_DOUBT = 30  # how far a first impression may be out, for each ply that a move is not reduced by


@helper
def _shortlisted(depth: int) -> int:
    return 3 if depth == 1 else 4 + depth


@helper
def _reduction(rank: int) -> int:
    """In plies, for the move that makes the `rank`th best first impression."""
    return (rank >= 1) + (rank >= 3) + (rank >= 7)


@kernel(INT, WORK, TABLE, SIDE, SIDE, INT, INT, INT, INT)
def search(work: Any, table: Any, me: Side, you: Side, depth: int, alpha: int, beta: int, ply: int) -> int:
    """Fails soft. At the root, each better move goes to `work.best` at once. Once `work.stop` is set, it is void."""
    if depth <= 0 or not me.left + you.left:
        return evaluate(work, me, you)
    if ply and is_spent(work):
        return 0
    work.nodes += 1
    key = key_of(me, you)
    known, known_depth, bound, hint = fetch(table, key)
    decisive = bound == LOWER | UPPER or (bound == LOWER and known >= beta) or (bound == UPPER and known <= alpha)
    if ply and known_depth >= depth and decisive:
        return known

    total = generate(work, me, you, ply, ply == 0 or me.left <= 2)
    if not total:
        value = 100 * lead(work, me, you)
        if generate(work, you, me, ply + 1, False):
            value = -search(work, table, you, me, depth, -beta, -alpha, ply + 1)
        if not ply and not work.stop:
            work.best, work.value = PASS, value
        return value
    front, rated = promote(work, ply, 0, total, hint), depth > 1
    if not rated or beta - alpha == 1:
        front = promote(work, ply, front, total, work.killers[ply, 0])
    if not rated:
        front = promote(work, ply, front, total, work.killers[ply, 1])

    best, best_move, floor, deeper = -INFINITE, NO_MOVE, alpha, depth - 1
    for rank in range(total):
        if ply and rank == front:
            total = shortlist(work, me, you, ply, front, total, _shortlisted(depth))
        if rank >= total:
            break
        if rated and rank >= front:
            if rank == front:
                for at in range(front, total):
                    move = int(work.moves[ply, at]) & 511
                    work.moves[ply, at] = move - 512 * evaluate(work, you, placed(me, move))
            if ply and rank >= _WIDTH:
                break
            pick(work, ply, rank, total)
        entry = int(work.moves[ply, rank])
        after = placed(me, entry & 511)
        if not deeper:
            value = -evaluate(work, you, after)
        else:
            reduction = _reduction(rank) if rank >= front else 0
            value = alpha + 1
            if reduction >= deeper:
                value = (entry >> 9) + _DOUBT * (4 - reduction)
                if value <= alpha:
                    value = entry >> 9
            elif reduction:
                value = -search(work, table, you, after, deeper - reduction, -alpha - 1, -alpha, ply + 1)
            if rank and value > alpha and beta - alpha > 1:
                value = -search(work, table, you, after, deeper, -alpha - 1, -alpha, ply + 1)
            if value > alpha and (value < beta or beta - alpha == 1):
                value = -search(work, table, you, after, deeper, -beta, -alpha, ply + 1)
            if work.stop:
                return 0
        if value > best:
            best, best_move = value, entry & 511
            if value > alpha:
                alpha = value
                if not ply:
                    work.best, work.value = best_move, value
                if value >= beta:
                    remember(work, ply, best_move)
                    break
    if depth >= known_depth:
        bound = (LOWER if best > floor else 0) | (UPPER if best < beta else 0)
        store(table, key, best, depth, bound, best_move if best > floor or hint == NO_MOVE else hint)
    return best
