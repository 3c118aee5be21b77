"""The static evaluation of a race: each seat's win probability.

A seat's log-odds are the network's output for its hedgehogs, minus its chips, plus the price of its cards for the part
of the race that it has left. They are multiplied by `work.sharpness`, which grows as the end comes near. A softmax
turns the log-odds of all seats into probabilities.

The network is trained by temporal differences in benchmarks/tuning/race.py.
"""

import math
from typing import Any

from kifu.core.engine.compiled.jit import helper
from kifu.core.engine.compiled.network import network
from kifu.core.engine.compiled.race.moves import rearmost_column
from kifu.core.engine.compiled.race.state import CARDS, NOBODY, OVER

STANDARD_RACE_STEPS = 24  # the steps that three hedgehogs need on the default course, for which the prices hold
_FEWEST_CHIPS_RETURNED = 0.1  # stands in for 0, which a variant may return


@helper
def chip_delay(work: Any, chips_returned: int) -> float:
    """Returns how much longer than usual a chip delays a seat that returns so many each turn."""
    if chips_returned == work.chip_return:  # saves a division
        return 1.0
    return float(work.chip_return / max(chips_returned, _FEWEST_CHIPS_RETURNED))


@helper
def evaluate(work: Any, state: Any, row: int) -> None:
    """Writes each seat's win probability to a row of `work.shares`."""
    work.nodes += 1
    if state.phase != OVER:
        prepare_features(work, state)
    highest, total = -1e300, 0.0
    for seat in range(work.seats):
        if state.phase == OVER:
            work.log_odds[seat] = 1000 * (state.winners >> seat & 1)
        else:
            fill_features(work, state, seat)
            cards, prices = state.powers[seat] * work.auctions, 0.0
            for card in range(CARDS):
                if not cards >> card:
                    break
                prices += (cards >> card & 1) * work.prices[card]
            chips = state.chips[seat] * chip_delay(work, work.chips_returned[seat])
            net_chips = chips - prices * work.steps_left[seat] / STANDARD_RACE_STEPS
            strength = network(work.weights, work.seats - 2, work.features) - work.chip * net_chips / work.seats
            work.log_odds[seat] = work.sharpness * strength
        highest = max(highest, work.log_odds[seat])
    for seat in range(work.seats):
        work.shares[row, seat] = math.exp(work.log_odds[seat] - highest)
        total += work.shares[row, seat]
    for seat in range(work.seats):
        work.shares[row, seat] /= total


@helper
def prepare_features(work: Any, state: Any) -> None:
    """Computes what all seats' features need: each hedgehog's packed features, the steps left and the sharpness."""
    rear_column = rearmost_column(work, state)
    for lane in range(work.lanes):
        work.lane_counts[lane] = 0
    for hedgehog in range(4 * work.seats):
        square = state.square[hedgehog]
        if square != NOBODY and state.top[square] == hedgehog:
            work.lane_counts[square & 7] += square >> 3 < work.goal and (
                work.pit_ahead[square] != 0 or square >> 3 == rear_column
            )
            under, depth = hedgehog, 0
            while under != NOBODY:
                work.above[under] = min(depth, 4)
                under, depth = state.below[under], depth + 1
    fewest_steps = 1e9
    for seat in range(work.seats):
        # A sorting network puts the seat's four hedgehogs in order, the nearest to finishing first.
        a, b = (
            _hedgehog_features(work, state, 4 * seat, rear_column),
            _hedgehog_features(work, state, 4 * seat + 1, rear_column),
        )
        c, d = (
            _hedgehog_features(work, state, 4 * seat + 2, rear_column),
            _hedgehog_features(work, state, 4 * seat + 3, rear_column),
        )
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
        work.packed_features[4 * seat], work.packed_features[4 * seat + 1] = a, min(b, c)
        work.packed_features[4 * seat + 2], work.packed_features[4 * seat + 3] = max(b, c), d
        work.steps_left[seat] = 0
        for number in range(work.to_finish):
            work.steps_left[seat] += work.packed_features[4 * seat + number] & 15
        chips_per_round = work.seats * max(work.chips_returned[seat], _FEWEST_CHIPS_RETURNED)
        fewest_steps = min(fewest_steps, work.steps_left[seat] + state.chips[seat] / chips_per_round)
    work.sharpness = 1 / math.sqrt(0.5 + fewest_steps)


@helper
def _hedgehog_features(work: Any, state: Any, hedgehog: int, rear_column: int) -> int:
    """Returns a hedgehog's seven features in four bits each. The bits above them are a key for sorting."""
    square = int(state.square[hedgehog])
    if square == NOBODY:
        return int(work.goal | (2 * work.goal + 1) << 28)
    column, pit = square >> 3, work.pit_ahead[square]
    distance, covered = work.goal - column, work.above[hedgehog]
    if not distance:
        return 0
    trapped_columns = column - rear_column if pit == 0 else 0
    columns_at_risk = column + 1 - rear_column if pit == 1 else 0
    movable_in_lane = 0 if covered or trapped_columns else work.lane_counts[square & 7]
    covers_opponent = state.below[hedgehog] != NOBODY and state.below[hedgehog] >> 2 != hedgehog >> 2
    packed = (
        distance
        | covered << 4
        | trapped_columns << 8
        | columns_at_risk << 12
        | movable_in_lane << 16
        | int(pit > 0) << 20
        | int(covers_opponent) << 24
    )
    return int(packed | (2 * distance + covered + trapped_columns) << 28)


@helper
def fill_features(work: Any, state: Any, seat: int) -> None:
    """Writes one seat's inputs for the network to `work.features`. Call `prepare_features` first."""
    features = work.features
    for number in range(4):
        # The network was trained on races that three hedgehogs must finish, so the deciding one is put third.
        rank, offset = min(number + work.to_finish - 3, 3), 8 * number
        packed = work.packed_features[4 * seat + rank] if rank >= 0 else 0
        for field in range(7):
            features[offset + field] = packed >> 4 * field & 15
        features[offset + 4] = 1 / features[offset + 4] if features[offset + 4] else 0
        features[offset + 7] = packed == 0
    nearest_rival = 99
    for other in range(work.seats):
        nearest_rival = nearest_rival if other == seat else min(nearest_rival, work.steps_left[other])
    turns_to_wait = seat - state.mover + (work.seats if seat < state.mover else 0)
    features[32] = work.steps_left[seat]
    features[33] = work.sharpness
    features[34] = max(-6, min(6, work.steps_left[seat] - nearest_rival))
    features[35] = turns_to_wait / work.seats
    features[36] = turns_to_wait == 0
    features[37] = work.auctions
    features[38] = work.lanes
    features[39] = state.home[seat] >= work.to_finish
