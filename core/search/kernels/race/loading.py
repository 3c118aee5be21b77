"""Builds the kernel's state from what encoding.py has packed."""

from typing import Any

import numba

from kifu.core.search.kernels.jit import helper, kernel
from kifu.core.search.kernels.race.layout import HEDGEHOGS, NOBODY, SEATS, SQUARES, STATES, WORK


@helper
def _stack(work: Any, state: Any, seat: int, square: int) -> None:
    hedgehog = 4 * seat
    while state.square[hedgehog] != NOBODY:
        hedgehog += 1
    state.square[hedgehog], state.below[hedgehog], state.top[square] = square, state.top[square], hedgehog
    state.home[seat] += square >> 3 == work.goal
    state.placed += 1


@kernel(numba.void, WORK, STATES)
def unpack(work: Any, states: Any) -> None:
    state = states[0]
    for square in range(SQUARES):
        state.top[square] = NOBODY
    for hedgehog in range(HEDGEHOGS):
        state.below[hedgehog] = state.square[hedgehog] = NOBODY
    for seat in range(SEATS):
        state.powers[seat], state.spares[seat] = work.given_powers[seat], work.given_spares[seat]
        state.chips[seat], state.home[seat] = work.given_chips[seat], 0
    state.placed = 0
    for column in range(work.goal + 1):
        for lane in range(work.lanes):
            for _ in range(work.heights[column * work.lanes + lane]):
                _stack(work, state, int(work.owners[state.placed]), 8 * column + lane)
    state.unused = 0
    for at in range(3):
        state.dice[at] = work.given_dice[at]
        state.unused += work.given_dice[at] > 0
    state.legs, state.die, state.mover = work.given_legs, work.given_die, work.turns % work.seats
    state.phase, state.winners = work.given_phase, work.given_winners
