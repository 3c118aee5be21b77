"""Expectimax for the races.

A chance node averages over every roll, weighted by its probability. After a roll the search does not branch: the mover
plays the leg with the best static evaluation for itself. Only the moves at the root are all searched to the full depth,
which is counted in turns. An auction that is still to come counts as a lost turn.
"""

import math
from typing import Any

import numba

from kifu.core.engine.compiled.jit import INT, copy_record, helper, kernel
from kifu.core.engine.compiled.race.evaluation import evaluate
from kifu.core.engine.compiled.race.moves import apply_roll, generate_moves, keep_spare_die, make_move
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
    WORK_ARRAY,
    unpack,
)
from kifu.core.engine.searcher import NO_NOISE

# With the Backwards power, a seat can stall a race for a thousand rounds at no cost in win probability. So after
# this many rounds a backward move gets a penalty, which grows with each round.
_ROUNDS_WITHOUT_PENALTY, _PENALTY_PER_ROUND = 30, 0.003
_NOISE = 0.0005  # the most win probability that is added at random, so that games differ
_PRIME = 2**31 - 1  # its square fits in 64 bits


@kernel(INT, WORK, STATES, INT)
def generate_moves_at_ply(work: Any, states: Any, ply: int) -> int:
    """Generates the moves of the state at a ply, and returns their number."""
    return generate_moves(work, states[ply], ply)


@kernel(numba.void, WORK, STATES, INT, INT)
def make_move_at_ply(work: Any, states: Any, ply: int, move: int) -> None:
    """Puts the state after the move at the next ply."""
    copy_record(states[ply + 1], states[ply])
    make_move(work, states[ply + 1], move)


@kernel(numba.void, WORK, STATES, INT)
def evaluate_ply(work: Any, states: Any, ply: int) -> None:
    evaluate(work, states[ply], ply)


@helper
def copy_shares(work: Any, origin: int, target: int) -> None:
    for seat in range(work.seats):
        work.shares[target, seat] = work.shares[origin, seat]


@helper
def set_retreat_penalty(work: Any) -> None:
    work.retreat_penalty = _PENALTY_PER_ROUND * max(0, work.turns // work.seats - _ROUNDS_WITHOUT_PENALTY)


@helper
def _penalty(work: Any, move: int) -> float:
    is_backward = (move & 255 < SQUARES) & (move >> 8 & 255 == (move & 255) - 8)
    return float(work.retreat_penalty * is_backward)


@kernel(numba.void, WORK, STATES, INT, numba.float64)
def find_best_leg(work: Any, states: Any, ply: int, penalty_so_far: float) -> None:
    """Tries every way to finish this leg. The best one that beats `work.best_score` is kept in the scratch row."""
    after = states[ply + 1]
    for index in range(generate_moves_at_ply(work, states, ply)):
        move = work.moves[ply, index]
        make_move_at_ply(work, states, ply, move)
        penalty = penalty_so_far + _penalty(work, move)
        if after.phase == LANE_CHANGE or after.phase == ADVANCE:
            find_best_leg(work, states, ply + 1, penalty)
        else:
            evaluate_ply(work, states, ply + 1)
            score = work.shares[ply + 1, states[ply].mover] - penalty
            if score > work.best_score:
                work.best_score = score
                copy_record(states[SCRATCH], after)
                copy_shares(work, ply + 1, SCRATCH)


@helper
def play_best_leg(work: Any, states: Any, ply: int) -> None:
    """Replaces the state at a ply with the end of the leg that has the best static evaluation for the mover."""
    work.best_score = -math.inf
    find_best_leg(work, states, ply, 0.0)
    copy_record(states[ply], states[SCRATCH])


@kernel(numba.void, WORK, STATES, INT, INT)
def search_expectimax(work: Any, states: Any, ply: int, turns: int) -> None:
    """Writes the expected win probabilities to `work.shares[ply]`, searching `turns` turns beyond the current one.

    It overwrites the state at that ply.
    """
    state, has_played = states[ply], False
    # The phases between ROLL and OVER are the decisions after a roll. A placement in the set-up counts as a turn.
    while ROLL < state.phase < OVER or (state.phase == SET_UP and turns):
        turns -= state.phase == SET_UP
        play_best_leg(work, states, ply)
        has_played = True
    if state.phase == OVER or not turns:
        if has_played:  # the last leg has evaluated this state already
            work.nodes += 1
            copy_shares(work, SCRATCH, ply)
        else:
            evaluate_ply(work, states, ply)
        return
    if work.stop or work.nodes >= work.node_limit:
        work.stop = 1
        return
    rolls_spare = state.phase == SPARE
    sixes = 0 if rolls_spare else work.sixes
    faces, sides = work.lanes + min(sixes, 1), work.lanes + sixes  # the face after the last lane stands for the 6
    two_dice = not rolls_spare and state.powers[state.mover] & TURBO != 0
    for seat in range(work.seats):
        work.shares[ply, seat] = 0
    for high in range(1, faces + 1):
        for low in range(int(two_dice), high + 1 if two_dice else 1):
            copy_record(states[ply + 1], states[ply])
            if rolls_spare:
                keep_spare_die(states[ply + 1], high)
            else:
                apply_roll(work, states[ply + 1], low, high)
            search_expectimax(work, states, ply + 1, turns - (not rolls_spare))
            probability = (sixes if high > work.lanes else 1) / sides
            if two_dice:
                probability *= (1 + (low != high)) * (sixes if low > work.lanes else 1) / sides
            for seat in range(work.seats):
                work.shares[ply, seat] += probability * work.shares[ply + 1, seat]


@helper
def noise(seed: int, choice: int) -> float:
    """Returns a pseudo-random number from 0 to 1 that depends only on the arguments."""
    if seed == NO_NOISE:
        return 0.0
    number = (seed % _PRIME + 48271 * int(choice)) % _PRIME
    for _ in range(2):
        number = (number * number + (seed >> 31)) % _PRIME
    return number / _PRIME


@kernel(INT, WORK_ARRAY, STATES, INT)
def start_search(work_array: Any, states: Any, node_limit: int) -> int:
    """Starts a search of the packed position. Generates the root moves and returns their number."""
    work = work_array[0]
    unpack(work, states)
    work.stop, work.node_limit = 0, node_limit
    return generate_moves_at_ply(work, states, 0)


@kernel(numba.void, WORK_ARRAY, STATES, INT, INT, INT)
def search_root(work_array: Any, states: Any, move_count: int, turns: int, seed: int) -> None:
    """Searches the first `move_count` root moves and sorts them, best first.

    The best move's win probabilities go to `work.shares[0]`. The results are invalid if `work.stop` has been set.
    """
    work = work_array[0]
    if seed != NO_NOISE:  # an analysis shows the best move, even if it stalls
        set_retreat_penalty(work)
    for index in range(move_count):
        move = work.moves[0, index]
        make_move_at_ply(work, states, 0, move)
        search_expectimax(work, states, 1, turns)
        share, slot = work.shares[1, states[0].mover], index
        # The noise shrinks in a decided game. Otherwise it could make the engine miss an immediate win.
        score = share + 4 * share * (1 - share) * _NOISE * noise(seed, move) - _penalty(work, move)
        # This is an insertion sort, which keeps moves with equal scores in order.
        while slot and work.root_scores[slot - 1] < score:
            work.root_scores[slot], work.moves[0, slot] = work.root_scores[slot - 1], work.moves[0, slot - 1]
            slot -= 1
        work.root_scores[slot], work.moves[0, slot] = score, move
        if not slot:
            copy_shares(work, 1, 0)
