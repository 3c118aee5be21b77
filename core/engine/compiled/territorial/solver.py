"""The last two placements of the game, which is where the solver spends its time. A `bar` is a lead in points.
The exact search. It only asks "at least this lead?", which is far cheaper than asking for the lead.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    NO_MOVE,
    PASS,
    PAWN,
    QUEEN,
    SIDE,
    WILD,
    Side,
    bishop_sight,
    claimed,
    count,
    diagonal_steps,
    doublers,
    first,
    flood,
    held,
    held_doubler,
    joined,
    lead,
    links,
    next_to,
    orthogonal_steps,
    own_colour,
    placed,
    plain_kinds,
    plain_targets,
    points,
    reach,
    rook_sight,
    targets,
    touching_three,
    touching_two,
    up,
    wild,
)
from kifu.core.engine.compiled.territorial.evaluation import evaluate
from kifu.core.engine.compiled.territorial.memory import WORK
from kifu.core.engine.compiled.territorial.move_ordering import generate, is_spent, pick, promote, remember
from kifu.core.engine.compiled.territorial.table import LOWER, TABLE, UPPER, fetch, key_of, store


@helper
def _last_one(work: Any, me: Side, you: Side, bar: int, ply: int) -> bool:
    """Whether the last placement can reach the bar. If it takes a certain square, that becomes the ply's killer."""
    squares, killer = last_squares(me, ~(me.pieces | you.pieces)), int(work.killers[ply, 0]) & 63
    work.nodes += 1
    # A placement never lowers the lead, so one that is there without it will do too.
    if lead(work, _after(me, killer) if squares & up(1, killer) else me, you) >= bar:
        return True
    squares = _from_first_success(work, me, you, squares, bar)
    if squares:
        work.killers[ply, 0] = first(squares)
    return squares != 0


@helper
def last_two(work: Any, me: Side, you: Side, squares: int, bar: int, ply: int) -> bool:
    """Whether one of the mover's `squares` reaches the bar against every reply.

    A reply that refutes one square refutes most, and those are found by playing the reply first.
    """
    empty = ~(me.pieces | you.pieces)
    square = int(work.killers[ply, 0]) & 63
    while squares:
        if not squares & up(1, square):
            square = first(squares)
        if not _last_one(work, you, _after(me, square), 1 - bar, ply + 1):
            work.killers[ply, 0] = square
            return True
        squares ^= up(1, square)
        reply = int(work.killers[ply + 1, 0]) & 63
        blocks = _blocks(you, up(1, reply), empty)
        if blocks:
            squares = squares & blocks | _from_first_success(work, me, _after(you, reply), squares & ~blocks, bar)
    return False


@helper
def last_squares(side: Side, empty: int) -> int:
    """Where a side's last piece may go."""
    return reach(side, empty, 1 << 4 * QUEEN if held(side, QUEEN) else side.hand & 0xFFFF)


@helper
def _after(side: Side, square: int) -> Side:
    return placed(side, 64 * (QUEEN if held(side, QUEEN) else PAWN) + square)


@helper
def _blocks(side: Side, square: int, empty: int) -> int:
    """Where one piece might keep the side from this square; nowhere only if it cannot go there as it is."""
    if last_squares(side, square & empty):  # it needs no line
        return square
    if not last_squares(side, empty) & square:
        return 0
    straight = rook_sight(square, empty) & rook_sight(side.pieces, empty)
    return square | straight | bishop_sight(square, empty) & bishop_sight(side.pieces, empty)


@helper
def _from_first_success(work: Any, me: Side, you: Side, squares: int, bar: int) -> int:
    """Drops squares that fall short of the bar, until the first of those that are left reaches it."""
    empty, royal = ~(me.pieces | you.pieces), held_doubler(work, me)
    mine, yours = claimed(work, me, empty), claimed(work, you, empty)
    doubled = joined(work, doublers(work, me), me.pieces, mine)
    theirs = joined(work, doublers(work, you), you.pieces, yours)
    their_points, fresh = count(you.pieces | yours) + count(theirs), empty & own_colour(me) & ~mine
    need = bar + their_points - count(me.pieces | mine) - count(doubled)
    if need <= 0:
        return squares

    # Only a join or a cut has effects that go further than the neighbouring squares.
    joins = -1 if royal else orthogonal_steps(doubled)
    cuts = links(theirs, you.pieces, flood(doublers(work, you), you.pieces))
    hopes = cuts | joins & (orthogonal_steps((me.pieces | mine) & ~doubled) | mine & ~doubled)
    for taken, where in enumerate((-1, yours, theirs)):
        hopes |= where & (_gaining(work, fresh, need - taken) | joins & _gaining(work, fresh, (need - taken + 1) >> 1))
    squares &= hopes
    while squares:
        bit = up(1, first(squares))
        work.nodes += 1
        pieces, now = me.pieces | bit, (mine | next_to(work, bit) & fresh) & ~bit
        own = count(pieces | now) + count(joined(work, doubled | bit * royal, pieces, now))
        other = (
            points(work, you, empty ^ bit) if bit & cuts else their_points - count(bit & yours) - count(bit & theirs)
        )
        if own - other >= bar:
            break
        squares ^= bit
    return squares


@helper
def _gaining(work: Any, fresh: int, least: int) -> int:
    """Where a piece might add so many squares to its territory: its own, and the `fresh` ones next to it."""
    if least <= 1:
        return -1
    if least > 5:
        return 0
    if least == 2:
        squares = orthogonal_steps(fresh)
    elif least == 3:
        squares = touching_two(fresh)
    else:
        squares = touching_three(fresh)
    return squares | (diagonal_steps(fresh) if work.diagonals else 0)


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
