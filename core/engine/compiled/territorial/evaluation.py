"""The squares as inputs: a piece by where it stands, and an empty square by the pattern of its four neighbours.

A square's state is 0 off the board. Else it is 1 if empty, 4 under the mover's piece or 7 under the other side's, plus
a grade. An empty square's is 1 if it is territory and 2 if that is doubled; a piece's is 1 if it is doubled and 2 if
that cannot be cut. What a queen in hand is likely to double counts as doubled.
What the network is told of a position: some counts, and a row for each square, region, cut and hand.
The lead that the side to move can expect at the end: its lead now, plus what the network makes of the position.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    BISHOP,
    CENTRE,
    EDGE,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SIDE,
    Side,
    claimed,
    count,
    doublers,
    first,
    flood,
    held,
    held_doubler,
    joined,
    links,
    mixed,
    necks,
    orthogonal_steps,
    own_colour,
    reach,
    touching_three,
    touching_two,
    up,
)
from kifu.core.engine.compiled.territorial.memory import (
    A_PHASE,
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
    PATTERN_ROWS,
    PIECE_ROWS,
    REGION_KINDS,
    REGION_ROWS,
    REMEMBERED,
    ROYAL_ROWS,
    SQUARE_STATES,
    WORK,
)
from kifu.core.engine.compiled.territorial.table import key_of
from kifu.core.engine.compiled.territorial.vectors import first_layer, last_layers, surround, tally

STATE_WEIGHTS = 1, 3, 6, 1, 1  # on the board; the mover's; the other side's; grade 1 or more; grade 2
ACCESS_WEIGHTS = 1, 2, 4  # the mover can place there; the other side can; it has the mover's colour
_FIRST_PIECE_STATE = 4


@cache
def pattern_rows() -> Any:
    """For four states as the digits of a number, the first of their pattern's rows. There is one for each access."""
    numbers: dict[tuple[int, ...], int] = {}
    rows = []
    for states in product(range(SQUARE_STATES), repeat=4):
        is_possible = states.count(0) <= 2
        rows.append(numbers.setdefault(tuple(sorted(states)), len(numbers)) if is_possible else 0)
    return PATTERN_ROWS + 8 * np.array(rows)


@cache
def views() -> Any:
    """By the mover's colour and a square: the board turned so that the mover is White and that square comes first.

    So positions that are the same but for the game's symmetries share what the network has learnt.
    """
    board = np.arange(64).reshape(8, 8)
    for_white = np.array([board, board.T, board[::-1, ::-1], board[::-1, ::-1].T]).reshape(4, 64)
    for_black = for_white ^ 7  # a mirror swaps the colours of the squares
    return np.array([turns[turns.argmin(axis=0)] for turns in (for_white, for_black)])


@helper
def mark_territory(work: Any, pieces: int, squares: int, doubled: int, solid: int) -> None:
    work.state_boards[3] |= squares | pieces & doubled
    work.state_boards[4] |= squares & doubled | solid


@helper
def find_patterns(work: Any, me: Side, you: Side) -> None:
    """Comes after `mark_territory` for both sides."""
    work.state_boards[0], work.state_boards[1], work.state_boards[2] = -1, me.pieces, you.pieces
    work.access_boards[2] = own_colour(me)
    tally(work.states, work.state_boards, work.state_weights, len(work.state_boards))
    tally(work.access, work.access_boards, work.access_weights, len(work.access_boards))
    surround(work.surroundings, work.states, SQUARE_STATES)


@helper
def pick_squares(work: Any, me: Side, you: Side) -> None:
    """Comes after `find_patterns`."""
    total = work.total_picked
    king = me.royals & ~me.straight
    anchor = first(king) if king else 0
    squares = me.pieces | you.pieces
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        state = work.states[square] - _FIRST_PIECE_STATE
        work.picked[total] = PIECE_ROWS + 64 * state + int(work.views[me.colour, anchor, square])
        total += 1
    squares = me.royals | you.royals
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        whose = you.royals >> square & 1
        work.picked[total] = ROYAL_ROWS + 64 * whose + int(work.views[me.colour, anchor, square])
        total += 1
    squares = ~(me.pieces | you.pieces)
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        work.picked[total] = pattern_row(work, square)
        total += 1
    work.total_picked = total


@helper
def pattern_row(work: Any, square: int) -> int:
    return int(work.pattern_rows[work.surroundings[square]]) + int(work.access[square])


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


_OPENING = 25  # placements left
_VALUE_BITS = 18
_OFFSET = 1 << (_VALUE_BITS - 1)  # keeps a remembered value above 0


@helper
def _noise(work: Any, me: Side, you: Side) -> int:
    """A little, fixed by the seed, is what makes games differ. A shallow search needs more, in the opening."""
    if not work.noise:
        return 0
    is_loud = work.shallow and me.left + you.left >= _OPENING
    return mixed(mixed(work.noise, me.pieces), you.pieces) >> (57 if is_loud else 59)


@kernel(INT, WORK, SIDE, SIDE)
def evaluate(work: Any, me: Side, you: Side) -> int:
    """In hundredths of a point, like all values of the selective search and of the table."""
    work.nodes += 1
    left = me.left + you.left
    key = mixed(key_of(me, you), left)  # a wild hand does not show how much of it is left
    slot = key & (REMEMBERED - 1)
    # The stamp changes with each search, which so forgets the last one without clearing anything.
    stamp = (key >> _VALUE_BITS) ^ int(work.searches)
    entry = int(work.evaluations[slot])
    if entry >> _VALUE_BITS == stamp:
        return entry - (stamp << _VALUE_BITS) - _OFFSET

    value = 100 * describe(work, me, you)
    if left:
        pick_squares(work, me, you)
        first_layer(work.hidden, work.rows, work.counts, work.picked, work.total_picked)
        middle = work.middle[(left - 1) // A_PHASE]
        value += int(100 * last_layers(work.hidden, middle, work.biases[left], work.weights[left]))
        value += _noise(work, me, you)
    work.evaluations[slot] = (stamp << _VALUE_BITS) + _OFFSET + value
    return value
