"""What the network is told of a position: some counts, and a row for each square, region, cut and hand."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.territorial.bits import (
    CENTRE,
    EDGE,
    count,
    first,
    flood,
    necks,
    orthogonal_steps,
    touching_three,
    touching_two,
    up,
)
from kifu.core.search.kernels.territorial.board import (
    BISHOP,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SIDE,
    Side,
    claimed,
    doublers,
    held,
    held_doubler,
    joined,
    links,
    own_colour,
    reach,
)
from kifu.core.search.kernels.territorial.layout import (
    APPROACH_ROWS,
    COUNTS_A_SIDE,
    CUT_KINDS,
    CUT_ROWS,
    DEADLINE_ROWS,
    DEADLINES,
    DOUBLING_ROWS,
    HAND_ROWS,
    HANDS,
    LARGEST,
    LEFT_ROWS,
    REGION_KINDS,
    REGION_ROWS,
    WORK,
)
from kifu.core.search.kernels.territorial.squares import find_patterns, mark_territory


@helper
def _pick(work: Any, row: int) -> None:
    work.picked[work.total_picked] = row
    work.total_picked += 1


@helper
def add_trait(work: Any, row: int, squares: int) -> None:
    """Tells the shortlist of something that these squares have in common."""
    work.trait_rows[work.total_traits] = row
    work.trait_squares[work.total_traits] = squares
    work.total_traits += 1


@helper
def _describe_side(work: Any, whose: int, side: Side, empty: int) -> int:
    """`whose` is 0 for the side to move. Returns its points."""
    options, threats = int(work.access_boards[whose]), int(work.access_boards[1 - whose])
    pieces, colour, queen = side.pieces, own_colour(side), held_doubler(work, side)
    squares = claimed(work, side, empty)
    doubled = joined(work, doublers(work, side), pieces, squares)
    single = (pieces | squares) & ~doubled
    solid = flood(doublers(work, side), pieces)  # no placement can cut these off
    liberties = orthogonal_steps(solid) & empty
    fresh = empty & colour & ~squares
    border = orthogonal_steps(doubled) & empty
    room = border | orthogonal_steps(border) & empty
    growth = options & border
    rich = options & touching_three(fresh)
    for_pawns = reach(side, empty, held(side, PAWN))
    loose = links(threats & squares & doubled, pieces, solid)

    beyond = orthogonal_steps(orthogonal_steps(border) & fresh) & empty
    promised = queen * _describe_regions(work, whose, side, single, border, beyond)
    _describe_cuts(work, whose, side, squares, doubled, promised, solid)
    mark_territory(work, pieces, squares, doubled | promised, solid)
    work.doubled[whose], work.promised[whose] = doubled, promised
    work.solid[whose], work.fresh[whose] = solid, fresh
    officers = 9 * min(held(side, KNIGHT), 2) + 3 * min(held(side, BISHOP), 2) + min(held(side, ROOK), 2)
    _pick(work, HAND_ROWS + whose * HANDS + 27 * min(held(side, PAWN), 8) + officers)
    is_bound = held(side, QUEEN) * min(work.queen_before[side.colour], 1)
    if is_bound:
        _pick(work, DEADLINE_ROWS + whose * DEADLINES + max(0, side.left - 1 - work.queen_before[side.colour]))

    at, counts = whose * COUNTS_A_SIDE, work.counts  # the regions and cuts have filled in the first seven
    counts[at + 7] = count(squares)
    counts[at + 8] = count(squares & threats)
    counts[at + 9] = count(doubled)
    counts[at + 10] = count(doubled & threats)
    counts[at + 11] = count(solid)
    counts[at + 12] = count(liberties)
    counts[at + 13] = count(liberties & squares)
    counts[at + 14] = count(liberties & threats)
    counts[at + 15] = count(room | orthogonal_steps(room) & empty)
    counts[at + 16] = count(loose)
    counts[at + 17] = count(loose & liberties)
    counts[at + 18] = count(doubled ^ joined(work, solid, pieces, squares ^ loose))
    counts[at + 19] = count(touching_two(pieces & ~solid) & single & empty)
    counts[at + 20] = count(options)
    counts[at + 21] = count(growth)
    counts[at + 22] = count(rich)
    counts[at + 23] = count(rich & growth)
    counts[at + 24] = count(for_pawns)
    counts[at + 25] = count(for_pawns & border)
    counts[at + 26] = count(for_pawns & touching_two(fresh))
    counts[at + 27] = count(pieces & ~colour)
    counts[at + 28] = count(pieces & EDGE)
    counts[at + 29] = count(pieces & CENTRE)
    counts[at + 30] = queen
    counts[at + 31] = is_bound
    counts[at + 32] = count(promised)
    counts[at + 33] = held(side, PAWN)
    return count(pieces | squares) + count(doubled)


@helper
def _describe_regions(work: Any, whose: int, side: Side, single: int, border: int, beyond: int) -> int:
    """Those that are not doubled, and how near they are to it. Returns the largest, which a queen could double.

    One placement on the `border` joins a region that is next to it; from `beyond` it takes two.
    """
    options, threats = int(work.access_boards[whose]), int(work.access_boards[1 - whose])
    largest = near = joinable = safely_joinable = best_join = second = 0
    seeds = single & side.pieces
    while seeds:
        region = joined(work, up(1, first(seeds)), side.pieces, single & ~side.pieces)
        seeds &= ~region
        size, around = count(region), orthogonal_steps(region)
        joins = around & border
        open_joins = min(count(joins & options), 2)
        is_near, is_safe = (around & beyond | joins) != 0, (joins & ~threats) != 0
        nearness = is_near + (joins != 0) + open_joins  # from 0 to 4
        kind = 4 * nearness + 2 * is_safe + held_doubler(work, side)
        number = (whose * REGION_KINDS + kind) * LARGEST + min(size, LARGEST) - 1
        _pick(work, REGION_ROWS + number)
        add_trait(work, REGION_ROWS + number, joins)
        add_trait(work, APPROACH_ROWS + number, around & beyond)
        near += size * is_near
        joinable += size * (open_joins > 0)
        safely_joinable += size * ((open_joins > 1) | (joins & options & ~threats != 0))
        best_join = max(best_join, size * (open_joins > 0))
        second = max(second, min(size, count(largest)))
        largest = region if size > count(largest) else largest
    at = whose * COUNTS_A_SIDE
    work.counts[at] = near
    work.counts[at + 1] = joinable
    work.counts[at + 2] = safely_joinable
    work.counts[at + 3] = best_join
    work.counts[at + 4] = second * held_doubler(work, side)
    return largest


@helper
def _describe_cuts(work: Any, whose: int, side: Side, squares: int, doubled: int, promised: int, solid: int) -> None:
    """The empty squares that hold together what is doubled, or what is `promised` to the queen."""
    threats, valued = int(work.access_boards[1 - whose]), doubled | promised
    cuts = links(squares & necks(valued), side.pieces, solid) if work.through_empty else 0
    worst = second = 0
    while cuts:
        cut = up(1, first(cuts))
        cuts ^= cut
        is_promised, is_threatened = (cut & promised) != 0, (cut & threats) != 0
        region = promised if is_promised else doubled
        seeds = up(1, first(orthogonal_steps(cut) & region)) if is_promised else solid
        kept = count(flood(seeds, region ^ cut))
        lost = count(region) - 1 - kept
        if is_promised:
            lost = min(lost, kept)  # the queen will take the larger part
        if lost:
            kind = 2 * is_promised + is_threatened
            row = CUT_ROWS + (whose * CUT_KINDS + kind) * LARGEST + min(lost, LARGEST) - 1
            _pick(work, row)
            add_trait(work, row, cut)
            second = max(second, min(worst, lost * is_threatened))
            worst = max(worst, lost * is_threatened)
    work.counts[whose * COUNTS_A_SIDE + 5] = worst
    work.counts[whose * COUNTS_A_SIDE + 6] = second


@kernel(INT, WORK, SIDE, SIDE)
def describe(work: Any, me: Side, you: Side) -> int:
    """Fills in the counts, and all rows but those of `pick_squares`. Returns the lead in points."""
    empty = ~(me.pieces | you.pieces)
    work.picked[0] = LEFT_ROWS + me.left + you.left
    work.picked[1] = DOUBLING_ROWS + (work.king_doubles & 1) + (work.queen_doubles & 2)
    work.total_picked, work.total_traits = 2, 0
    work.counts[2 * COUNTS_A_SIDE] = work.diagonals
    work.counts[2 * COUNTS_A_SIDE + 1] = work.through_empty
    work.state_boards[3] = work.state_boards[4] = 0
    # Loops, since two calls would be compiled as two copies.
    for whose in range(2):
        side = you if whose else me
        work.access_boards[whose] = reach(side, empty, side.hand)
    now = 0
    for whose in range(2):
        points = _describe_side(work, whose, you if whose else me, empty)
        now += -points if whose else points
    find_patterns(work, me, you)
    return now
