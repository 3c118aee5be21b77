"""Each seat's winning chance in a race.

A seat's log-odds are what the network makes of its hedgehogs, less its chips, plus the price of its cards for the part
of the race that it has left. All of that counts for more as the end comes near.
"""

import math
from typing import Any

from kifu.core.engine.compiled.jit import helper
from kifu.core.engine.compiled.network import network
from kifu.core.engine.compiled.race.moves import rearmost
from kifu.core.engine.compiled.race.state import NOBODY, OVER

STANDARD_RACE = 24  # the steps that three hedgehogs need on the default course, for which the prices hold


@helper
def evaluate(work: Any, state: Any, row: int) -> None:
    """Fills in a row of `work.shares`."""
    work.nodes += 1
    if state.phase != OVER:
        survey(work, state)
    highest, total = -1e300, 0.0
    for seat in range(work.seats):
        if state.phase == OVER:
            work.odds[seat] = 1000 * (state.winners >> seat & 1)
        else:
            describe(work, state, seat)
            cards, prices = state.powers[seat] * work.auctions, 0.0
            for card in range(10 if cards else 0):
                prices += (cards >> card & 1) * work.prices[card]
            burden = state.chips[seat] - prices * work.to_go[seat] / STANDARD_RACE
            standing = network(work.weights, work.seats - 2, work.features) - work.chip * burden / work.seats
            work.odds[seat] = work.sharpness * standing
        highest = max(highest, work.odds[seat])
    for seat in range(work.seats):
        work.shares[row, seat] = math.exp(work.odds[seat] - highest)
        total += work.shares[row, seat]
    for seat in range(work.seats):
        work.shares[row, seat] /= total


@helper
def survey(work: Any, state: Any) -> None:
    """Packs what matters about each hedgehog into `work.traits`, a seat's most promising first."""
    rear = rearmost(work, state)
    for lane in range(work.lanes):
        work.crowd[lane] = 0
    for hedgehog in range(4 * work.seats):
        square = state.square[hedgehog]
        if square != NOBODY and state.top[square] == hedgehog:
            work.crowd[square & 7] += square >> 3 < work.goal and (work.pit_ahead[square] != 0 or square >> 3 == rear)
            under, depth = hedgehog, 0
            while under != NOBODY:
                work.above[under] = min(depth, 4)
                under, depth = state.below[under], depth + 1
    soonest = 1e9
    for seat in range(work.seats):
        a, b = _traits(work, state, 4 * seat, rear), _traits(work, state, 4 * seat + 1, rear)
        c, d = _traits(work, state, 4 * seat + 2, rear), _traits(work, state, 4 * seat + 3, rear)
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
        work.traits[4 * seat], work.traits[4 * seat + 1] = a, min(b, c)
        work.traits[4 * seat + 2], work.traits[4 * seat + 3] = max(b, c), d
        work.to_go[seat] = 0
        for number in range(work.to_finish):
            work.to_go[seat] += work.traits[4 * seat + number] & 15
        soonest = min(soonest, work.to_go[seat] + state.chips[seat] / (work.seats * work.chip_return))
    work.sharpness = 1 / math.sqrt(0.5 + soonest)


@helper
def _traits(work: Any, state: Any, hedgehog: int, rear: int) -> int:
    """Four bits each, under a key to sort by."""
    square = int(state.square[hedgehog])
    if square == NOBODY:
        return int(work.goal | (2 * work.goal + 1) << 28)
    column, pit = square >> 3, work.pit_ahead[square]
    distance, covered = work.goal - column, work.above[hedgehog]
    if not distance:
        return 0
    held = column - rear if pit == 0 else 0
    at_risk = column + 1 - rear if pit == 1 else 0
    rivals = 0 if covered or held else work.crowd[square & 7]
    covers = state.below[hedgehog] != NOBODY and state.below[hedgehog] >> 2 != hedgehog >> 2
    traits = distance | covered << 4 | held << 8 | at_risk << 12 | rivals << 16 | int(pit > 0) << 20 | int(covers) << 24
    return int(traits | (2 * distance + covered + held) << 28)


@helper
def describe(work: Any, state: Any, seat: int) -> None:
    """Fills in one seat's features, after a survey."""
    features = work.features
    for number in range(4):
        # The network knows races in which the third hedgehog decides, so the one that does takes that place.
        which, at = min(number + work.to_finish - 3, 3), 8 * number
        traits = work.traits[4 * seat + which] if which >= 0 else 0
        for field in range(7):
            features[at + field] = traits >> 4 * field & 15
        features[at + 4] = 1 / features[at + 4] if features[at + 4] else 0
        features[at + 7] = traits == 0
    nearest_rival = 99
    for other in range(work.seats):
        nearest_rival = nearest_rival if other == seat else min(nearest_rival, work.to_go[other])
    wait = seat - state.mover + (work.seats if seat < state.mover else 0)
    features[32] = work.to_go[seat]
    features[33] = work.sharpness
    features[34] = max(-6, min(6, work.to_go[seat] - nearest_rival))
    features[35] = wait / work.seats
    features[36] = wait == 0
    features[37] = work.auctions
    features[38] = work.lanes
    features[39] = state.home[seat] >= work.to_finish
