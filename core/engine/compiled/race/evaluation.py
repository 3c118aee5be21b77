"""The static evaluation of a race: each seat's win probability.

A seat's time is the number of rounds that it needs for its steps and its chips. Its log-odds are the network's output
less a multiple of that time, so that they stay sensible in positions that the training never met. They are multiplied
by `work.sharpness`, which grows as the end comes near. A softmax turns the log-odds of all seats into probabilities.

The network is trained by temporal differences in benchmarks/tuning/race.py.
"""

import math
from typing import Any

from kifu.core.engine.compiled.jit import helper
from kifu.core.engine.compiled.race.moves import rearmost_column
from kifu.core.engine.compiled.race.network import (
    CARD,
    CHIPS_LEFT,
    CONTACT,
    COVER,
    DISTANCE,
    HEDGEHOG_ROWS,
    LANE,
    LANES,
    NUMBERS,
    OWN_DELAY,
    PIT_GAP,
    RIVAL_DELAY,
    ROUND,
    SQUARE,
    STEPS,
    TABLE,
    THREATS,
    WAIT,
    run_network,
)
from kifu.core.engine.compiled.race.state import BACKWARDS, NOBODY, OVER, POWER_COUNT, URHEDGEHOG

TIME_WEIGHT = 0.4
_STANDARD_RACE_STEPS = 24  # the steps that three hedgehogs need on the default course, for which the prices hold
_FEWEST_CHIPS_RETURNED = 0.1  # stands in for 0, which a variant may return


@helper
def evaluate(work: Any, state: Any, row: int) -> None:
    """Writes each seat's win probability to a row of `work.shares`."""
    work.nodes += 1
    if state.phase != OVER:
        _survey_course(work, state)
        _estimate_times(work, state)
        for seat in range(work.seats):
            work.active_counts[seat] = _seat_features(work, state, seat)
        run_network(work)
    total = 0.0
    for seat in range(work.seats):
        log_odds = work.sharpness * (work.outputs[seat] - TIME_WEIGHT * work.times[seat])
        work.shares[row, seat] = state.winners >> seat & 1 if state.phase == OVER else math.exp(log_odds)
        total += work.shares[row, seat]
    for seat in range(work.seats):
        work.shares[row, seat] /= total


@helper
def _survey_course(work: Any, state: Any) -> None:
    """Finds the free and the covered hedgehogs, and ranks each seat's hedgehogs, the nearest to finishing first."""
    work.rear_column = rearmost_column(work, state)
    for seat in range(work.seats):
        work.free_in_lanes[seat] = work.steps_left[seat] = 0
    work.all_free_in_lanes = 0
    for hedgehog in range(4 * work.seats):
        square, above, gap = max(int(state.square[hedgehog]), 0), 0, 0  # `gap` is how long a pit holds it, in columns
        distance, on_top = work.goal - (square >> 3), state.top[square]
        if distance and state.square[hedgehog] != NOBODY:
            while on_top != hedgehog:
                above, on_top = above + 1, state.below[on_top]
            if not (work.pit_ahead[square] or state.powers[hedgehog >> 2] & URHEDGEHOG):
                gap = (square >> 3) - work.rear_column
        is_free = (distance > 0) & (above + gap == 0)
        work.above[hedgehog], work.is_free[hedgehog] = above, is_free
        work.free_in_lanes[hedgehog >> 2] += is_free << 8 * (square & 7)
        work.all_free_in_lanes += is_free << 8 * (square & 7)
        work.sort_keys[hedgehog] = 32 * (2 * distance + min(above, 4) + gap) + hedgehog
    for hedgehog in range(4 * work.seats):
        first, rank = hedgehog & ~3, 0
        for other in range(4):
            rank += work.sort_keys[first + other] < work.sort_keys[hedgehog]
        # The network takes the hedgehog that decides the race as the third, however many must finish.
        work.ranks[hedgehog] = min(3, max(0, rank + 3 - work.to_finish))
        work.steps_left[hedgehog >> 2] += (rank < work.to_finish) * (work.goal - (max(state.square[hedgehog], 0) >> 3))


@helper
def _estimate_times(work: Any, state: Any) -> None:
    """Computes each seat's time, and the sharpness. Only the differences between the seats' chips count."""
    shortest_delay, shortest_time = math.inf, math.inf
    for seat in range(work.seats):
        delay = state.chips[seat] / max(state.chips_returned[seat], _FEWEST_CHIPS_RETURNED) * work.rounds_per_turn
        cards, card = state.powers[seat] & work.priced_cards, 0
        while cards >> card:
            delay -= (cards >> card & 1) * work.prices[card] * work.steps_left[seat] / _STANDARD_RACE_STEPS
            card += 1
        work.times[seat], shortest_delay = delay, min(shortest_delay, delay)
    for seat in range(work.seats):
        work.times[seat] += work.steps_left[seat] - shortest_delay
        shortest_time = min(shortest_time, work.times[seat])
    work.sharpness = 1 / math.sqrt(0.5 + shortest_time)


@helper
def _seat_features(work: Any, state: Any, seat: int) -> int:
    """Writes a seat's inputs to `work.numbers` and `work.active`, and returns the number of active features."""
    steps, time, rivals_time = work.steps_left[seat], work.times[seat], math.inf
    for other in range(work.seats):
        rivals_time = rivals_time if other == seat else min(rivals_time, work.times[other])
    work.numbers[seat, 0] = steps * 0.1
    work.numbers[seat, 1] = min(time - steps, 30.0) * 0.1
    work.numbers[seat, 2] = max(-8.0, min(8.0, rivals_time - time)) * 0.25
    work.numbers[seat, 3] = work.sharpness
    work.active[seat, 0] = TABLE + 2 * (work.seats - 2) + work.auctions
    work.active[seat, 1] = WAIT + seat - state.mover + work.seats * (seat < state.mover)
    work.active[seat, 2] = LANES + work.lanes - 3
    work.active[seat, 3] = STEPS + min(steps, 15) if steps else CHIPS_LEFT + int(min(time * work.seats + 0.5, 7.0))
    count = 4
    for card in range(POWER_COUNT):
        work.active[seat, count] = CARD + card
        count += state.powers[seat] >> card & 1
    if state.powers[seat] & BACKWARDS:  # the search uses it less as the rounds go by
        work.active[seat, count] = ROUND + min(work.turns // (12 * work.seats), 7)
        count += 1
    for hedgehog in range(4 * seat, 4 * seat + 4):
        count = _hedgehog_features(work, state, hedgehog, count)
    return count


@helper
def _hedgehog_features(work: Any, state: Any, hedgehog: int, count: int) -> int:
    """Adds a hedgehog's features to the first `count` active ones, and returns their new number.

    A feature's row is the first of its group, plus its properties as the digits of a number with mixed bases.
    """
    seat, square, rows = hedgehog >> 2, state.square[hedgehog], NUMBERS + work.ranks[hedgehog] * HEDGEHOG_ROWS
    column, lane = square >> 3, square & 7
    distance = work.goal - column  # one more than from the start, if it has not been placed
    work.active[seat, count] = rows + DISTANCE + distance - 1
    if square == NOBODY or not distance:
        return count + int(distance > 0)
    pit = -1 if state.powers[seat] & URHEDGEHOG else work.pit_ahead[square]
    at_edge, to_move = (lane == 0) | (lane == work.lanes - 1), seat == state.mover
    work.active[seat, count + 1] = rows + SQUARE + 10 * min(distance - 1, 8) + 2 * min(pit + 1, 4) + at_edge
    if work.above[hedgehog]:
        depth = min(work.above[hedgehog] - 1, 2)
        work.active[seat, count + 2] = rows + COVER + 4 * depth + _kind(work, state.top[square], seat)
        count += 3
    else:
        # The lanes 6 and 7 are always empty, so no index leaves the course.
        beside = max(_free_kind(work, state.top[square - 1], seat), _free_kind(work, state.top[square + 1], seat))
        behind = _free_kind(work, state.top[square - 8], seat) * (column > 0)
        work.active[seat, count + 2] = rows + THREATS + 8 * beside + 2 * behind + to_move
        below, ahead = _kind(work, state.below[hedgehog], seat), _kind(work, state.top[square + 8], seat)
        work.active[seat, count + 3] = rows + CONTACT + 8 * below + 2 * ahead + (state.spares[seat] == lane + 1)
        own = work.free_in_lanes[seat] >> 8 * lane & 255
        rivals = (work.all_free_in_lanes >> 8 * lane & 255) - own
        free_in_lane = 3 * min(own - 1, 2) + min(rivals, 2)
        work.active[seat, count + 4] = rows + LANE + 4 * free_in_lane + 2 * (pit == 1) + to_move
        count += 4 + work.is_free[hedgehog]
    if 0 <= pit <= 1:
        # A pit holds a hedgehog until all the others have reached its column.
        own_steps, all_steps = 0, 0
        for other in range(4 * work.seats):
            steps = max(0, column + pit - (max(state.square[other], 0) >> 3))
            own_steps, all_steps = own_steps + steps * (other >> 2 == seat), all_steps + steps
        work.active[seat, count] = rows + PIT_GAP + 6 * pit + min(column - work.rear_column, 5)
        work.active[seat, count + 1] = rows + OWN_DELAY + 12 * pit + min(own_steps, 11)
        steps_per_rival = (all_steps - own_steps + work.seats - 2) // (work.seats - 1)  # rounded up
        work.active[seat, count + 2] = rows + RIVAL_DELAY + 12 * pit + min(steps_per_rival, 11)
        count += 3
    return count


@helper
def _kind(work: Any, hedgehog: int, seat: int) -> int:
    """Returns 0 for NOBODY, 1 for the seat's own hedgehog, 2 for one that a rival needs to finish, and else 3."""
    return int((hedgehog != NOBODY) * (1 + (hedgehog >> 2 != seat) * (1 + (work.ranks[hedgehog] == 3))))


@helper
def _free_kind(work: Any, hedgehog: int, seat: int) -> int:
    """Returns the kind of a hedgehog that can move, and otherwise 0."""
    return int(_kind(work, hedgehog, seat) * work.is_free[hedgehog])
