"""The static evaluation: the current score margin, plus a small neural network's estimate of how it will change.

The network is NNUE-style. Its first layer, the accumulator, adds up one row of 16-bit weights for each active feature.
A second, smaller layer follows, and the output is a weighted sum of both. The weights after the accumulator depend on
the number of placements left. Each square has a feature: its piece, or else the pattern of its four neighbours. The sum
of those is updated incrementally, from the last position that was evaluated. The other features are some counts of
squares, the hands, and the regions and cuts. Most placements change them, so they are added anew. These terms are used:

- `player` is 0 for the side to move and 1 for its opponent.
- A region is a connected part of a side's territory that is not doubled. The queen region is the largest of them, if
  the side still holds a queen that could double it.
- A cut is an empty square on which the opponent would disconnect doubled territory, or split the queen region.
- Uncuttable pieces are connected to the king or queen by pieces alone.
- Unclaimed squares are empty and of the side's colour, but not yet its territory.
- A square's state is 0 off the board, 1 if empty, 4 under our piece and 7 under theirs. An empty square adds 1 if it is
  territory, or 2 if that is doubled. A piece adds 1 if it is doubled, or 2 if it is uncuttable. The queen region counts
  as doubled.
- A square's access says who can place a piece there, and whose colour it has.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    CENTRE,
    EDGE,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SIDE,
    Side,
    bottlenecks,
    connected_territory,
    count_in_hand,
    doubling_pieces,
    empty_territory,
    flood_fill,
    has_doubling_queen,
    hash_mix,
    lowest_bit,
    lowest_square,
    orthogonal_steps,
    own_colour_squares,
    popcount,
    possible_cuts,
    reachable_squares,
    score,
    shift_left,
    touching_three,
    touching_two,
)
from kifu.core.engine.compiled.territorial.memory import (
    APPROACH_ROWS,
    COUNTS_PER_SIDE,
    CUT_KINDS,
    CUT_ROWS,
    DEADLINE_ROWS,
    DEADLINES,
    DOUBLING_ROWS,
    EVALUATION_CACHE_SIZE,
    HAND_ROWS,
    HANDS,
    KING_QUEEN_ROWS,
    MAX_REGION_SIZE,
    MEMORY,
    PATTERN_ROWS,
    PIECE_ROWS,
    PLACEMENTS_PER_PHASE,
    REGION_KINDS,
    REGION_ROWS,
    SQUARE_STATES,
    STEP_ROWS,
)
from kifu.core.engine.compiled.territorial.simd import (
    accumulate,
    changed_squares,
    encode_neighbours,
    propagate,
    replace_rows,
    sum_mask_weights,
)
from kifu.core.engine.compiled.territorial.table import position_key

# A square's state and access are the sums of these weights over the `state_boards` and `access_boards` that contain it.
STATE_WEIGHTS = 1, 3, 6, 1, 1  # on the board; our piece; their piece; adds at least 1; adds 2
ACCESS_WEIGHTS = 1, 2, 4  # we can place there; they can; it has our colour
_FIRST_PIECE_STATE = 4
_OPENING = 25  # a position with at least this many placements left is in the opening
_VALUE_BITS = 18  # an entry of the evaluation cache has the value in its low bits, and a check of the key above them
_VALUE_OFFSET = 1 << (_VALUE_BITS - 1)  # makes a cached value positive


@cache
def pattern_rows() -> Any:
    """Returns a table from a code of four neighbours to the first of their pattern's 8 rows, one for each access."""
    numbers: dict[tuple[int, ...], int] = {}
    rows = []
    for states in product(range(SQUARE_STATES), repeat=4):
        is_possible = states.count(0) <= 2
        rows.append(numbers.setdefault(tuple(sorted(states)), len(numbers)) if is_possible else 0)
    return PATTERN_ROWS + 8 * np.array(rows)


@cache
def symmetries() -> Any:
    """Returns a table that maps a square to its canonical square, given the mover's colour and king square.

    The board is rotated or mirrored so that the mover is White and its king has the lowest possible square. Symmetric
    positions thus share their weights.
    """
    board = np.arange(64).reshape(8, 8)
    for_white = np.array([board, board.T, board[::-1, ::-1], board[::-1, ::-1].T]).reshape(4, 64)
    for_black = for_white ^ 7  # a mirror swaps the colours of the squares
    return np.array([transforms[transforms.argmin(axis=0)] for transforms in (for_white, for_black)])


@kernel(INT, MEMORY, SIDE, SIDE, for_python=False)
def score_margin(memory: Any, us: Side, them: Side) -> int:
    """Returns our points less theirs, without komi."""
    empty = ~(us.pieces | them.pieces)
    return score(memory, us, empty) - score(memory, them, empty)


@helper
def _mark_territory(memory: Any, pieces: int, squares: int, doubled: int, uncuttable: int) -> None:
    """Adds one side's territory to the bitboards from which the square states are computed."""
    memory.state_boards[3] |= squares | pieces & doubled
    memory.state_boards[4] |= squares & doubled | uncuttable


@helper
def _find_patterns(memory: Any, us: Side, them: Side) -> None:
    """Computes each square's state, access and neighbour code, once both sides' territory is marked."""
    memory.state_boards[0], memory.state_boards[1], memory.state_boards[2] = -1, us.pieces, them.pieces
    memory.access_boards[2] = own_colour_squares(us)
    sum_mask_weights(memory.square_states, memory.state_boards, memory.state_weights, len(memory.state_boards))
    sum_mask_weights(memory.access, memory.access_boards, memory.access_weights, len(memory.access_boards))
    encode_neighbours(memory.neighbour_codes, memory.square_states, SQUARE_STATES)


@helper
def pattern_row(memory: Any, square: int) -> int:
    return int(memory.pattern_rows[memory.neighbour_codes[square]]) + int(memory.access[square])


@helper
def _canonical_square(memory: Any, us: Side, square: int) -> int:
    king = us.king_and_queen & ~us.straight
    return int(memory.symmetries[us.colour, lowest_square(king) if king else 0, square])


@helper
def square_row(memory: Any, us: Side, square: int) -> int:
    """Returns the feature of a square. Call `extract_features` first."""
    state = int(memory.square_states[square]) - _FIRST_PIECE_STATE
    piece_row, empty_row = PIECE_ROWS + 64 * state + _canonical_square(memory, us, square), pattern_row(memory, square)
    return piece_row if state >= 0 else empty_row


@helper
def _update_square_sums(memory: Any, us: Side, them: Side) -> None:
    """Replaces the rows of the squares that differ from the last position that had this colour to move."""
    colour, king = us.colour, us.king_and_queen & ~us.straight
    changed = changed_squares(memory.last_codes[colour], memory.neighbour_codes)
    changed |= changed_squares(memory.last_access[colour], memory.access)
    changed = changed & ~(us.pieces | them.pieces) | changed_squares(memory.last_states[colour], memory.square_states)
    if king != memory.last_king[colour] or not king:
        memory.last_king[colour], changed = king, -1
    total = 0
    while changed:
        square = lowest_square(changed)
        changed ^= shift_left(1, square)
        row = square_row(memory, us, square)
        memory.added_rows[total], memory.removed_rows[total] = row, memory.square_rows[colour, square]
        memory.square_rows[colour, square] = row
        total += 1
    replace_rows(memory.square_sums[colour], memory.feature_weights, memory.added_rows, memory.removed_rows, total)


@helper
def _add_feature(memory: Any, row: int) -> None:
    memory.active_features[memory.active_count] = row
    memory.active_count += 1


@helper
def add_mask(memory: Any, row: int, squares: int) -> None:
    """Records a set of squares for the move ordering. A move to any of them gets the weight of `row`."""
    memory.mask_rows[memory.mask_count] = row
    memory.masks[memory.mask_count] = squares
    memory.mask_count += 1


@helper
def _extract_side(memory: Any, player: int, side: Side, empty: int) -> int:
    """Extracts one side's features, and returns its points."""
    our_targets, their_targets = int(memory.access_boards[player]), int(memory.access_boards[1 - player])
    pieces, colour, queen = side.pieces, own_colour_squares(side), has_doubling_queen(memory, side)
    squares = empty_territory(memory, side, empty)
    doubled = connected_territory(memory, doubling_pieces(memory, side), pieces, squares)
    undoubled = (pieces | squares) & ~doubled
    uncuttable = flood_fill(doubling_pieces(memory, side), pieces)
    liberties = orthogonal_steps(uncuttable) & empty
    unclaimed = empty & colour & ~squares
    border = orthogonal_steps(doubled) & empty
    near_border = border | orthogonal_steps(border) & empty
    growth = our_targets & border
    high_gain = our_targets & touching_three(unclaimed)
    pawn_targets = reachable_squares(side, empty, count_in_hand(side, PAWN))
    pawn_targets &= ~memory.closed_squares[side.colour, PAWN]
    threatened_cuts = possible_cuts(their_targets & squares & doubled, pieces, uncuttable)

    beyond = orthogonal_steps(orthogonal_steps(border) & unclaimed) & empty
    queen_region = queen * _extract_regions(memory, player, side, undoubled, border, beyond)
    _extract_cuts(memory, player, side, squares, doubled, queen_region, uncuttable)
    _mark_territory(memory, pieces, squares, doubled | queen_region, uncuttable)
    memory.doubled[player], memory.queen_region[player] = doubled, queen_region
    memory.uncuttable[player], memory.unclaimed[player] = uncuttable, unclaimed
    hand_code = min(count_in_hand(side, PAWN), 8)
    for kind in range(KNIGHT, ROOK + 1):
        hand_code = 3 * hand_code + min(count_in_hand(side, kind), 2)
    _add_feature(memory, HAND_ROWS + player * HANDS + hand_code)
    has_deadline = count_in_hand(side, QUEEN) * min(memory.queen_before[side.colour], 1)
    if has_deadline:
        turns_to_spare = max(0, side.hand_size - 1 - memory.queen_before[side.colour])
        _add_feature(memory, DEADLINE_ROWS + player * DEADLINES + turns_to_spare)

    offset, counts = player * COUNTS_PER_SIDE, memory.counts  # the regions and cuts fill in the first seven
    counts[offset + 7] = popcount(squares)
    counts[offset + 8] = popcount(squares & their_targets)
    counts[offset + 9] = popcount(doubled)
    counts[offset + 10] = popcount(doubled & their_targets)
    counts[offset + 11] = popcount(uncuttable)
    counts[offset + 12] = popcount(liberties)
    counts[offset + 13] = popcount(liberties & squares)
    counts[offset + 14] = popcount(liberties & their_targets)
    counts[offset + 15] = popcount(near_border | orthogonal_steps(near_border) & empty)
    counts[offset + 16] = popcount(threatened_cuts)
    counts[offset + 17] = popcount(threatened_cuts & liberties)
    counts[offset + 18] = popcount(doubled ^ connected_territory(memory, uncuttable, pieces, squares ^ threatened_cuts))
    counts[offset + 19] = popcount(touching_two(pieces & ~uncuttable) & undoubled & empty)
    counts[offset + 20] = popcount(our_targets)
    counts[offset + 21] = popcount(growth)
    counts[offset + 22] = popcount(high_gain)
    counts[offset + 23] = popcount(high_gain & growth)
    counts[offset + 24] = popcount(pawn_targets)
    counts[offset + 25] = popcount(pawn_targets & border)
    counts[offset + 26] = popcount(pawn_targets & touching_two(unclaimed))
    counts[offset + 27] = popcount(pieces & ~colour)
    counts[offset + 28] = popcount(pieces & EDGE)
    counts[offset + 29] = popcount(pieces & CENTRE)
    counts[offset + 30] = queen
    counts[offset + 31] = has_deadline
    counts[offset + 32] = popcount(queen_region)
    counts[offset + 33] = count_in_hand(side, PAWN)
    return popcount(pieces | squares) + popcount(doubled)


@helper
def _extract_regions(memory: Any, player: int, side: Side, undoubled: int, border: int, beyond: int) -> int:
    """Extracts the features of the side's regions, and returns the largest region.

    One placement on the `border` of the doubled territory connects an adjacent region to it. From `beyond`, it takes
    two.
    """
    our_targets, their_targets = int(memory.access_boards[player]), int(memory.access_boards[1 - player])
    largest = near = joinable = safely_joinable = best_join = second = 0
    seeds = undoubled & side.pieces
    while seeds:
        region = connected_territory(memory, lowest_bit(seeds), side.pieces, undoubled & ~side.pieces)
        seeds &= ~region
        size, around = popcount(region), orthogonal_steps(region)
        joins = around & border
        open_joins = min(popcount(joins & our_targets), 2)
        is_near, is_safe = (around & beyond | joins) != 0, (joins & ~their_targets) != 0
        nearness = is_near + (joins != 0) + open_joins  # from 0 to 4
        kind = 4 * nearness + 2 * is_safe + has_doubling_queen(memory, side)
        number = (player * REGION_KINDS + kind) * MAX_REGION_SIZE + min(size, MAX_REGION_SIZE) - 1
        _add_feature(memory, REGION_ROWS + number)
        add_mask(memory, REGION_ROWS + number, joins)
        add_mask(memory, APPROACH_ROWS + number, around & beyond)
        near += size * is_near
        joinable += size * (open_joins > 0)
        safely_joinable += size * ((open_joins > 1) | (joins & our_targets & ~their_targets != 0))
        best_join = max(best_join, size * (open_joins > 0))
        second = max(second, min(size, popcount(largest)))
        largest = region if size > popcount(largest) else largest
    offset = player * COUNTS_PER_SIDE
    memory.counts[offset] = near
    memory.counts[offset + 1] = joinable
    memory.counts[offset + 2] = safely_joinable
    memory.counts[offset + 3] = best_join
    memory.counts[offset + 4] = second * has_doubling_queen(memory, side)
    return largest


@helper
def _extract_cuts(
    memory: Any, player: int, side: Side, squares: int, doubled: int, queen_region: int, uncuttable: int
) -> None:
    """Extracts a feature for each cut, by the number of squares that the side would lose there."""
    their_targets, valuable = int(memory.access_boards[1 - player]), doubled | queen_region
    cuts = possible_cuts(squares & bottlenecks(valuable), side.pieces, uncuttable) if memory.through_empty else 0
    worst = second = 0
    while cuts:
        cut = lowest_bit(cuts)
        cuts ^= cut
        in_queen_region, is_threatened = (cut & queen_region) != 0, (cut & their_targets) != 0
        region = queen_region if in_queen_region else doubled
        seeds = lowest_bit(orthogonal_steps(cut) & region) if in_queen_region else uncuttable
        kept = popcount(flood_fill(seeds, region ^ cut))
        lost = popcount(region) - 1 - kept
        if in_queen_region:
            lost = min(lost, kept)  # the queen will take the larger part
        if lost:
            kind = 2 * in_queen_region + is_threatened
            row = CUT_ROWS + (player * CUT_KINDS + kind) * MAX_REGION_SIZE + min(lost, MAX_REGION_SIZE) - 1
            _add_feature(memory, row)
            add_mask(memory, row, cut)
            second = max(second, min(worst, lost * is_threatened))
            worst = max(worst, lost * is_threatened)
    memory.counts[player * COUNTS_PER_SIDE + 5] = worst
    memory.counts[player * COUNTS_PER_SIDE + 6] = second


@helper
def _accessible_squares(memory: Any, side: Side, empty: int) -> int:
    """Returns the squares on which the side could place some piece, apart from those that a variant closes to it."""
    if not memory.has_closed_squares:
        return reachable_squares(side, empty, side.hand)
    squares = 0
    for kind in range(QUEEN + 1):
        closed = int(memory.closed_squares[side.colour, kind])
        squares |= reachable_squares(side, empty, side.hand & 15 << 4 * kind) & ~closed
    return squares


@kernel(INT, MEMORY, SIDE, SIDE)
def extract_features(memory: Any, us: Side, them: Side) -> int:
    """Extracts all features but those of `square_row`, and returns the score margin in points."""
    empty = ~(us.pieces | them.pieces)
    memory.active_features[0] = STEP_ROWS + us.hand_size + them.hand_size
    memory.active_features[1] = DOUBLING_ROWS + (memory.king_doubles & 1) + (memory.queen_doubles & 2)
    memory.active_count, memory.mask_count = 2, 0
    memory.counts[2 * COUNTS_PER_SIDE] = memory.diagonals
    memory.counts[2 * COUNTS_PER_SIDE + 1] = memory.through_empty
    memory.state_boards[3] = memory.state_boards[4] = 0
    # These are loops because each call of a helper is compiled as another copy of it.
    for player in range(2):
        side = them if player else us
        memory.access_boards[player] = _accessible_squares(memory, side, empty)
    margin = 0
    for player in range(2):
        points = _extract_side(memory, player, them if player else us, empty)
        margin += -points if player else points
    squares = us.king_and_queen | them.king_and_queen
    while squares:
        square = lowest_square(squares)
        squares ^= shift_left(1, square)
        player = them.king_and_queen >> square & 1
        _add_feature(memory, KING_QUEEN_ROWS + 64 * player + _canonical_square(memory, us, square))
    _find_patterns(memory, us, them)
    return margin


@helper
def _noise(memory: Any, us: Side, them: Side) -> int:
    """Returns a small seeded offset, which makes games differ. A shallow search needs more of it in the opening."""
    if not memory.noise_seed:
        return 0
    needs_more = memory.is_shallow and us.hand_size + them.hand_size >= _OPENING
    shift = 57 if needs_more else 59  # leaves at most 0.64 or 0.16 points
    return hash_mix(hash_mix(memory.noise_seed, us.pieces), them.pieces) >> shift


@kernel(INT, MEMORY, SIDE, SIDE)
def evaluate(memory: Any, us: Side, them: Side) -> int:
    """Returns the expected final margin of the side to move, in hundredths of a point."""
    memory.nodes += 1
    placements_left = us.hand_size + them.hand_size
    key = hash_mix(position_key(us, them), placements_left)  # the key of a relaxed hand does not include its size
    slot = key & (EVALUATION_CACHE_SIZE - 1)
    # The check includes the search's number, so entries of earlier searches expire without being cleared.
    check = (key >> _VALUE_BITS) ^ int(memory.search_id)
    entry = int(memory.evaluation_cache[slot])
    if entry >> _VALUE_BITS == check:
        return entry - (check << _VALUE_BITS) - _VALUE_OFFSET

    value = 100 * extract_features(memory, us, them)
    if placements_left:
        _update_square_sums(memory, us, them)
        accumulator, phase = memory.accumulator, (placements_left - 1) // PLACEMENTS_PER_PHASE
        sums, rows = memory.square_sums[us.colour], memory.feature_weights
        accumulate(sums, rows, memory.counts, memory.active_features, memory.active_count, accumulator)
        biases, output_weights = memory.hidden_biases[placements_left], memory.output_weights[placements_left]
        value += int(100 * propagate(accumulator, memory.hidden_weights[phase], biases, output_weights))
        value += _noise(memory, us, them)
    memory.evaluation_cache[slot] = (check << _VALUE_BITS) + _VALUE_OFFSET + value
    return value
