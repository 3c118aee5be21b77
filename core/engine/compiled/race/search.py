"""The search: every roll is weighed by its odds, and for each the mover plays the leg that looks best for itself.
The root of the search: its moves in order of worth, with the noise that makes games differ.
"""

from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, copy_record, helper, kernel
from kifu.core.engine.compiled.race.evaluation import evaluate
from kifu.core.engine.compiled.race.moves import generate, keep, make, roll
from kifu.core.engine.compiled.race.state import (
    ADVANCE,
    LANE_CHANGE,
    OVER,
    ROLL,
    SCRATCH,
    SET_UP,
    SPARE,
    SQUARES,
    STATES,
    TURBO,
    WORK,
    WORKS,
    unpack,
)
from kifu.core.engine.searcher import NO_NOISE


@kernel(INT, WORK, STATES, INT)
def list_moves(work: Any, states: Any, ply: int) -> int:
    return generate(work, states[ply], ply)


@kernel(numba.void, WORK, STATES, INT, INT)
def descend(work: Any, states: Any, ply: int, move: int) -> None:
    """Puts the state after the move at the next ply."""
    copy_record(states[ply + 1], states[ply])
    make(work, states[ply + 1], move)


@kernel(numba.void, WORK, STATES, INT)
def glance(work: Any, states: Any, ply: int) -> None:
    evaluate(work, states[ply], ply)


@helper
def copy_shares(work: Any, origin: int, target: int) -> None:
    for seat in range(work.seats):
        work.shares[target, seat] = work.shares[origin, seat]


@kernel(numba.void, WORK, STATES, INT)
def try_legs(work: Any, states: Any, ply: int) -> None:
    """Keeps in the scratch state each end of this leg that beats `work.best`, with its shares."""
    for index in range(list_moves(work, states, ply)):
        descend(work, states, ply, work.moves[ply, index])
        if states[ply + 1].phase == LANE_CHANGE or states[ply + 1].phase == ADVANCE:
            try_legs(work, states, ply + 1)
        else:
            glance(work, states, ply + 1)
            if work.shares[ply + 1, states[ply].mover] > work.best:
                work.best = work.shares[ply + 1, states[ply].mover]
                copy_record(states[SCRATCH], states[ply + 1])
                copy_shares(work, ply + 1, SCRATCH)


@helper
def play_leg(work: Any, states: Any, ply: int) -> None:
    work.best = -1.0
    try_legs(work, states, ply)
    copy_record(states[ply], states[SCRATCH])


@kernel(numba.void, WORK, STATES, INT, INT)
def expect(work: Any, states: Any, ply: int, turns: int) -> None:
    """Fills in `work.shares[ply]`, looking so many turns beyond this one. Spoils the state at that ply."""
    state, has_played = states[ply], False
    while ROLL < state.phase < OVER or (state.phase == SET_UP and turns):
        turns -= state.phase == SET_UP
        play_leg(work, states, ply)
        has_played = True
    if state.phase == OVER or not turns:
        if has_played:
            work.nodes += 1
            copy_shares(work, SCRATCH, ply)
        else:
            glance(work, states, ply)
        return
    if work.stop or work.nodes >= work.node_limit:
        work.stop = 1
        return
    spare = state.phase == SPARE
    sixes = 0 if spare else work.sixes
    faces, sides = work.lanes + min(sixes, 1), work.lanes + sixes  # the face after the last lane stands for the 6
    two_dice = not spare and state.powers[state.mover] & TURBO != 0
    for seat in range(work.seats):
        work.shares[ply, seat] = 0
    for high in range(1, faces + 1):
        for low in range(int(two_dice), high + 1 if two_dice else 1):
            copy_record(states[ply + 1], states[ply])
            if spare:
                keep(states[ply + 1], high)
            else:
                roll(work, states[ply + 1], low, high)
            expect(work, states, ply + 1, turns - (not spare))
            odds = (sixes if high > work.lanes else 1) / sides
            if two_dice:
                odds *= (1 + (low != high)) * (sixes if low > work.lanes else 1) / sides
            for seat in range(work.seats):
                work.shares[ply, seat] += odds * work.shares[ply + 1, seat]


# Going back can stall a race for a thousand rounds at no cost in winning chance, so it is given one, which grows.
_PATIENT_ROUNDS, _IMPATIENCE = 30, 0.003
_NOISE = 0.0005  # of winning chance
_PRIME = 2**31 - 1  # its square still fits


@helper
def noise(seed: int, choice: int) -> float:
    """From 0 to 1."""
    if seed == NO_NOISE:
        return 0.0
    number = (seed % _PRIME + 48271 * int(choice)) % _PRIME
    for _ in range(2):
        number = (number * number + (seed >> 31)) % _PRIME
    return number / _PRIME


@helper
def _worth(work: Any, move: int, chance: float, seed: int) -> float:
    # The noise fades where the game is decided, or it would pass over a win in one.
    worth = chance + 4 * chance * (1 - chance) * _NOISE * noise(seed, move)
    is_backward = move & 255 < SQUARES and (move >> 8 & 255) == (move & 255) - 8
    if is_backward and seed != NO_NOISE:
        worth -= _IMPATIENCE * max(0, work.turns // work.seats - _PATIENT_ROUNDS)
    return float(worth)


@kernel(INT, WORKS, STATES, INT)
def begin(works: Any, states: Any, node_limit: int) -> int:
    """Takes up the packed position, lists its moves and returns their number."""
    work = works[0]
    unpack(work, states)
    work.stop, work.nodes, work.node_limit = 0, 0, node_limit
    return list_moves(work, states, 0)


@kernel(INT, WORKS, STATES, INT, INT, INT)
def rank(works: Any, states: Any, total: int, turns: int, seed: int) -> int:
    """Sorts the first moves of ply 0, and returns the nodes so far. The best one's chances go to `work.shares[0]`.

    Once `work.stop` is set, all that is void.
    """
    work = works[0]
    for index in range(total):
        move = work.moves[0, index]
        descend(work, states, 0, move)
        expect(work, states, 1, turns)
        worth, at = _worth(work, move, work.shares[1, states[0].mover], seed), index
        while at and work.worth[at - 1] < worth:
            work.worth[at], work.moves[0, at] = work.worth[at - 1], work.moves[0, at - 1]
            at -= 1
        work.worth[at], work.moves[0, at] = worth, move
        if not at:
            copy_shares(work, 1, 0)
    return int(work.nodes)
