"""The best last placement of the game, which is where an exact search spends its time."""

from typing import Any

from kifu.core.search.compiled import helper
from kifu.core.search.territorial.bits import count, first, orthogonal_steps, up
from kifu.core.search.territorial.board import (
    QUEEN,
    Side,
    claimed,
    joined,
    lead,
    next_to,
    own_colour,
    placed,
    points,
    targets,
)

_QUIET_GAIN = 600  # its own square, four empty ones, and one of the opponent's


@helper
def last_placement(work: Any, me: Side, you: Side, alpha: int, beta: int, ply: int) -> int:
    empty, kind = ~(me.pieces | you.pieces), first(me.hand) >> 2
    squares, killer = targets(work, me, kind, empty), int(work.killers[ply, 0]) & 63
    work.nodes += 1
    best = lead(work, placed(me, 64 * kind + killer) if squares & up(1, killer) else me, you)
    if best >= beta:  # a placement never lowers the lead, so this holds without one too
        return best

    mine, yours = claimed(work, me, empty), claimed(work, you, empty)
    doubled, theirs = joined(work, me.royals, me.pieces, mine), joined(work, you.royals, you.pieces, yours)
    their_points = count(you.pieces | yours) + count(theirs)
    quiet_at_most = 100 * (count(me.pieces | mine) + count(doubled) - their_points) + _QUIET_GAIN
    if kind < QUEEN and quiet_at_most <= alpha:
        border = orthogonal_steps(doubled)
        squares &= theirs | doubled | border | next_to(work, border & empty & own_colour(me) & ~mine)
        best = max(best, quiet_at_most)
    while squares:
        square = first(squares)
        bit = up(1, square)
        squares ^= bit
        work.nodes += 1
        pieces, now = me.pieces | bit, (mine | next_to(work, bit) & empty & own_colour(me)) & ~bit
        own = count(pieces | now) + count(joined(work, doubled | bit * (kind >= QUEEN), pieces, now))
        other = points(work, you, empty ^ bit) if bit & theirs else their_points - count(bit & yours)
        if 100 * (own - other) > best:
            best = 100 * (own - other)
            if best >= beta:
                work.killers[ply, 0] = square
                break
    return best
