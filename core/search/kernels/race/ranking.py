"""The root of the search: its moves in order of worth, with the noise that makes games differ."""

from typing import Any

from kifu.core.search.kernels.jit import INT, helper, kernel
from kifu.core.search.kernels.race.expectimax import copy_shares, descend, expect, list_moves
from kifu.core.search.kernels.race.layout import SQUARES, STATES, WORKS
from kifu.core.search.kernels.race.loading import unpack
from kifu.core.search.searcher import NO_NOISE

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
