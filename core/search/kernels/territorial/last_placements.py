"""The last two placements of the game, which is where the solver spends its time. A `bar` is a lead in points."""

from typing import Any

from kifu.core.search.kernels.jit import helper
from kifu.core.search.kernels.territorial.bits import (
    bishop_sight,
    count,
    diagonal_steps,
    first,
    flood,
    orthogonal_steps,
    rook_sight,
    touching_three,
    touching_two,
    up,
)
from kifu.core.search.kernels.territorial.board import (
    PAWN,
    QUEEN,
    Side,
    claimed,
    doublers,
    held,
    held_doubler,
    joined,
    lead,
    links,
    next_to,
    own_colour,
    placed,
    points,
    reach,
)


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
