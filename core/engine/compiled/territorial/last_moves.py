"""Solves the last three placements, where the solver spends most of its time.

This code lists no moves and works on whole bitboards. It rests on one idea: a reply that refutes one square refutes
most of them. So it plays that reply first, finds all the squares that still reach the target, and searches only those.
"""

from typing import Any, NamedTuple

import numba

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    NO_MOVE,
    PAWN,
    QUEEN,
    RELAXED,
    SIDE,
    Side,
    adjacent_squares,
    bishop_moves,
    bottlenecks,
    connected_territory,
    count_in_hand,
    diagonal_steps,
    doubling_pieces,
    empty_territory,
    flood_fill,
    has_doubling_queen,
    legal_targets,
    lowest_bit,
    lowest_square,
    make_move,
    orthogonal_steps,
    own_colour_squares,
    popcount,
    possible_cuts,
    reachable_squares,
    rook_moves,
    shift_left,
    touching_three,
    touching_two,
)
from kifu.core.engine.compiled.territorial.evaluation import score_margin
from kifu.core.engine.compiled.territorial.memory import GAINS, MEMORY

_ALONE, _IF_DOUBLED = 0, 1  # the rows of `memory.gaining`
_FEWEST_TO_FILTER = 4  # fewer squares than this are searched sooner than they are filtered


class _Territories(NamedTuple):
    """Both sides' territory, from which the effect of our placements is computed. All but the margin are bitboards."""

    margin: int
    pieces: int
    territory: int  # our pieces, and the empty squares that count for us
    doubled: int
    unclaimed: int  # empty squares of our colour that are not our territory
    their_squares: int  # the empty squares that count for them
    their_doubled: int
    uncuttable: int  # their pieces that are connected to the king or queen by pieces alone
    connectors: int  # the empty squares that may connect their other pieces


@helper
def _find_territories(memory: Any, us: Side, them: Side) -> _Territories:
    empty = ~(us.pieces | them.pieces)
    squares, their_squares = empty_territory(memory, us, empty), empty_territory(memory, them, empty)
    doubled = connected_territory(memory, doubling_pieces(memory, us), us.pieces, squares)
    uncuttable = flood_fill(doubling_pieces(memory, them), them.pieces)
    their_doubled = connected_territory(memory, uncuttable, them.pieces, their_squares)
    territory, their_points = us.pieces | squares, popcount(them.pieces | their_squares) + popcount(their_doubled)
    return _Territories(
        popcount(territory) + popcount(doubled) - their_points,
        us.pieces,
        territory,
        doubled,
        empty & own_colour_squares(us) & ~squares,
        their_squares,
        their_doubled,
        uncuttable,
        possible_cuts(their_doubled & empty, them.pieces, uncuttable) if memory.through_empty else 0,
    )


@helper
def _claimed(memory: Any, before: _Territories, placed: int) -> int:
    """Returns the squares that pieces on `placed` add to our territory."""
    return (placed | adjacent_squares(memory, placed) & before.unclaimed) & ~before.territory


@helper
def _doubled_after(memory: Any, before: _Territories, placed: int, claimed: int, seeds: int) -> int:
    """Returns our doubled territory after those placements. The `seeds` are known to be part of it."""
    pieces = before.pieces | placed
    return connected_territory(memory, seeds, pieces, (before.territory | claimed) & ~pieces)


@helper
def _their_loss(before: _Territories, placed: int, may_cut: bool) -> int:
    """Returns the points that the opponent loses to our pieces on `placed`."""
    kept = before.their_doubled & ~placed
    if may_cut:
        kept = flood_fill(before.uncuttable, kept)
    return popcount(placed & before.their_squares) + popcount(before.their_doubled ^ kept)


@helper
def _squares_claiming(memory: Any, unclaimed: int, least: int) -> int:
    """Returns where a piece might claim `least` squares: its own and the unclaimed ones next to it."""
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


@kernel(INT, MEMORY, SIDE, SIDE, INT, INT, for_python=False)
def _skip_failing_squares(memory: Any, us: Side, them: Side, squares: int, target: int) -> int:
    """Drops the lowest of the squares until our last piece there reaches the target, and returns those that remain."""
    before, is_doubling_queen = _find_territories(memory, us, them), has_doubling_queen(memory, us)
    needed = target - before.margin
    if needed <= 0:
        return squares

    # Rule out most squares without scoring them. Only one that connects our territory or cuts theirs has effects
    # beyond its neighbours. Taking a square of their territory costs them 1 point, or 2 if it is doubled.
    joins = -1 if is_doubling_queen else orthogonal_steps(before.doubled)
    cuts, undoubled = before.connectors & bottlenecks(before.their_doubled), before.territory & ~before.doubled
    candidates = cuts | joins & (orthogonal_steps(undoubled) | undoubled)
    for taken, where in enumerate((-1, before.their_squares, before.their_doubled)):
        enough_if_doubled = _squares_claiming(memory, before.unclaimed, (needed - taken + 1) >> 1)
        candidates |= where & (_squares_claiming(memory, before.unclaimed, needed - taken) | joins & enough_if_doubled)
    squares &= candidates
    while squares:
        placed = lowest_bit(squares)
        memory.nodes += 1
        claimed = _claimed(memory, before, placed)
        doubled = _doubled_after(memory, before, placed, claimed, before.doubled | placed * is_doubling_queen)
        gain = popcount(claimed) + popcount(doubled ^ before.doubled) + _their_loss(before, placed, placed & cuts != 0)
        if gain >= needed:
            break
        squares ^= placed
    return squares


@helper
def _last_piece_targets(side: Side, empty: int) -> int:
    """Returns the squares on which the side's last piece may be placed."""
    return reachable_squares(side, empty, 1 << 4 * QUEEN if count_in_hand(side, QUEEN) else side.hand & 0xFFFF)


@helper
def _place_last_piece(side: Side, square: int) -> Side:
    return make_move(side, 64 * (QUEEN if count_in_hand(side, QUEEN) else PAWN) + square)


@kernel(INT, SIDE, INT, INT, for_python=False)
def _blocking_squares(side: Side, square: int, empty: int) -> int:
    """Returns where an opposing piece might keep the side off `square`, or 0 if the side cannot go there anyway."""
    if _last_piece_targets(side, square & empty):  # it gets there without passing over empty squares
        return square
    if not _last_piece_targets(side, empty) & square:
        return 0
    straight = rook_moves(square, empty) & rook_moves(side.pieces, empty)
    return square | straight | bishop_moves(square, empty) & bishop_moves(side.pieces, empty)


@kernel(numba.boolean, MEMORY, SIDE, SIDE, INT, INT, for_python=False)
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


@kernel(numba.boolean, MEMORY, SIDE, SIDE, INT, INT, for_python=False)
def solve_last_two_moves(memory: Any, us: Side, them: Side, target: int, ply: int) -> bool:
    """Returns whether our last piece reaches the target against every reply, and stores its square as the killer."""
    empty = ~(us.pieces | them.pieces)
    squares, square = _last_piece_targets(us, empty), int(memory.killers[ply, 0]) & 63
    if not squares:  # we must pass, and their placement cannot open a square to us
        return not _solve_last_move(memory, them, us, 1 - target, ply + 1)
    while squares:
        if not squares & shift_left(1, square):
            square = lowest_square(squares)
        if not _solve_last_move(memory, them, _place_last_piece(us, square), 1 - target, ply + 1):
            memory.killers[ply, 0] = square
            return True
        squares ^= shift_left(1, square)
        reply = int(memory.killers[ply + 1, 0]) & 63
        blocks = _blocking_squares(them, shift_left(1, reply), empty)
        if blocks and squares & ~blocks:
            replied = _place_last_piece(them, reply)
            squares = squares & blocks | _skip_failing_squares(memory, us, replied, squares & ~blocks, target)
    return False


@helper
def _sort_by_gain(memory: Any, before: _Territories, empty: int, border: int, cuts: int) -> None:
    """Fills in `memory.losses` and `memory.gaining`, for an ordinary piece on each of the empty squares.

    A square's gain `_ALONE` is exact. Its gain `_IF_DOUBLED` assumes that it is doubled, but joins no other territory.
    """
    for gain in range(GAINS):
        memory.gaining[_ALONE, gain] = memory.gaining[_IF_DOUBLED, gain] = 0
    while empty:
        placed = lowest_bit(empty)
        empty ^= placed
        claimed, loss = _claimed(memory, before, placed), _their_loss(before, placed, placed & cuts != 0)
        memory.losses[lowest_square(placed)] = loss
        gain = popcount(claimed) + loss
        memory.gaining[_IF_DOUBLED, min(gain + popcount(claimed), GAINS - 1)] |= placed
        if placed & border:
            gain += popcount(_doubled_after(memory, before, placed, claimed, before.doubled) ^ before.doubled)
        memory.gaining[_ALONE, min(gain, GAINS - 1)] |= placed
    alone = if_doubled = 0
    for gain in range(GAINS - 1, -1, -1):
        alone |= memory.gaining[_ALONE, gain]
        if_doubled |= memory.gaining[_IF_DOUBLED, gain]
        memory.gaining[_ALONE, gain], memory.gaining[_IF_DOUBLED, gain] = alone, if_doubled


@helper
def _gaining(memory: Any, row: int, least: int) -> int:
    """Returns the squares that may gain `least` points or more."""
    return int(memory.gaining[row, max(0, min(least, GAINS - 1))])


@helper
def _failing_first_squares(
    memory: Any, us: Side, them: Side, squares: int, queen_squares: int, target: int
) -> tuple[int, int]:
    """Returns those of the squares on which a piece misses the target, wherever our only other piece follows it.

    `squares` are for an ordinary piece. A pair gains at most what its two squares gain alone, unless one connects the
    other to doubled territory, or they cut the opponent's only together. So few pairs have to be scored.
    """
    before, empty = _find_territories(memory, us, them), ~(us.pieces | them.pieces)
    needed, has_queen, connectors = target - before.margin, has_doubling_queen(memory, us), before.connectors
    cuts = connectors & bottlenecks(before.their_doubled)
    border = (orthogonal_steps(before.doubled) | before.doubled) & empty
    _sort_by_gain(memory, before, empty, border, cuts)

    # Whichever piece is played first, `first` is the square of a queen that doubles, or else either square of a pair.
    failing_firsts = queen_squares if has_queen else squares | queen_squares
    failing_seconds = squares if has_queen else failing_firsts
    firsts = empty if has_queen else border | connectors | _gaining(memory, _ALONE, (needed + 1) >> 1)
    while firsts:
        first = lowest_bit(firsts)
        firsts ^= first
        claimed = _claimed(memory, before, first)
        doubled = _doubled_after(memory, before, first, claimed, before.doubled | first * has_queen)
        missing = needed - popcount(claimed) - popcount(doubled ^ before.doubled) - memory.losses[lowest_square(first)]
        joined, undoubled = doubled & (first | ~before.doubled), (before.territory | claimed) & ~doubled
        joins = (orthogonal_steps(undoubled) | undoubled) & _gaining(memory, _IF_DOUBLED, missing - popcount(undoubled))
        seconds = _gaining(memory, _ALONE, missing) | orthogonal_steps(joined) | joined
        seconds &= _gaining(memory, _IF_DOUBLED, missing) | joins
        if first & connectors:  # two pieces that do not double cut alike in either order
            seconds |= connectors & bottlenecks(before.their_doubled ^ first) & (-1 if has_queen else firsts)
        seconds &= ~first & (empty if first & failing_firsts else failing_seconds)
        while seconds:
            both = first | lowest_bit(seconds)
            seconds &= ~both
            memory.nodes += 1
            claimed = _claimed(memory, before, both)
            gain = popcount(claimed) + popcount(_doubled_after(memory, before, both, claimed, doubled) ^ before.doubled)
            if gain + _their_loss(before, both, both & cuts != 0 or both & connectors == both) >= needed:
                failing_firsts &= ~(first if has_queen else both)
                failing_seconds &= ~(both ^ first if has_queen else both)
                seconds &= failing_seconds
    return squares & failing_seconds, queen_squares & failing_firsts


@kernel(INT, MEMORY, SIDE, SIDE, INT, INT, INT, INT, for_python=False)
def solve_last_three_moves(
    memory: Any, us: Side, them: Side, squares: int, queen_squares: int, target: int, ply: int
) -> int:
    """Returns a move to these legal squares that reaches the target, or NO_MOVE. We hold two pieces, and they one."""
    empty, used_replies = ~(us.pieces | them.pieces), 0
    while squares | queen_squares:
        reply = shift_left(1, memory.killers[ply + 1, 0] & 63)
        if not reply & used_replies and popcount(squares) + popcount(queen_squares) >= _FEWEST_TO_FILTER:
            used_replies |= reply
            blocks = _blocking_squares(them, reply, empty)
            if blocks:
                replied = _place_last_piece(them, lowest_square(reply))
                failing = _failing_first_squares(
                    memory, us, replied, squares & ~blocks, queen_squares & ~blocks, target
                )
                squares, queen_squares = squares ^ failing[0], queen_squares ^ failing[1]
                continue
        if squares:
            square, kinds = lowest_square(squares), (PAWN, PAWN + 1 if us.hand & RELAXED else QUEEN)
            squares ^= lowest_bit(squares)
        else:
            square, kinds = lowest_square(queen_squares), (QUEEN, QUEEN + 1)
            queen_squares ^= lowest_bit(queen_squares)
        for kind in range(kinds[0], kinds[1]):
            is_legal = us.hand & RELAXED != 0 or legal_targets(memory, us, kind, empty) >> square & 1 != 0
            move = 64 * kind + square
            if is_legal and not solve_last_two_moves(memory, them, make_move(us, move), 1 - target, ply + 1):
                return move
    return NO_MOVE
