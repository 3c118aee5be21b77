"""Plays Territorial games and records their positions for training.

A weak player begins two games in five, so that the network also knows the positions that people reach.
"""

from typing import Any

import numba
import numpy as np

from kifu.core.engine.compiled.territorial.board import (
    KING,
    NO_MOVE,
    PASS,
    Side,
    count_in_hand,
    make_move,
)
from kifu.core.engine.compiled.territorial.evaluation import score_margin
from kifu.core.engine.compiled.territorial.move_ordering import MOVE_MASK, generate_moves, order_moves
from kifu.core.engine.compiled.territorial.search import INFINITE, search
from kifu.core.engine.compiled.territorial.searcher import blank_memory, sides_of
from kifu.core.engine.compiled.territorial.solver import reaches_margin
from kifu.core.engine.compiled.territorial.table import stored_move
from kifu.core.games.chess_set.territorial.game import Territorial

Array = Any
# A rule set that is listed several times gets more of the games.
RULE_SETS = [{}] * 60 + [
    {"QueenRule": "none"},
    {"QueenRule": "both", "KingRule": "free"},
    {"QueenRule": "none", "KingRule": "free"},
    {"Link": "pieces"},
    {"Link": "pieces", "QueenRule": "none"},
    {"Adjacency": "all"},
    {"Adjacency": "all", "QueenRule": "both"},
    {"Adjacency": "all", "Link": "pieces"},
    *({"QueenBefore": str(before)} for before in (2, 3, 4, 5, 6, 8, 10, 12, 14)),
    *({"QueenBefore": str(before), "Link": "pieces"} for before in (2, 3, 5, 8, 14)),
    *({"Doubling": pieces, "Link": link} for pieces in ("king", "queen") for link in ("territory", "pieces")),
    {"Doubling": "none"},
    {"KingRule": "corner"},
    {"QueenRule": "white", "QueenBefore": "5"},
    {"QueenRule": "both", "QueenBefore": "14"},
    # These make the game about even, so the balance study depends on them most.
    *({"QueenBefore": str(before)} for before in (7, 8, 8, 8, 9, 10)),
    *({"QueenBefore": str(before), "Link": "pieces"} for before in (1, 7, 8, 10)),
]
# `value` is what the search found for the side to move, and `target` blends in the searches that followed.
POSITION = np.dtype([("sides", "i8", (2, len(Side._fields))), ("rules", "i8"), ("value", "f4"), ("target", "f4")])
LAMBDA = 0.7  # the weight of later searches in a target
SOLVED = 4  # a position with at most this many placements left is solved exactly
WEAK_START_RATE, PLAUSIBLE_MOVE_RATE, RANDOM_MOVE_RATE = 0.4, 0.12, 0.05


def memory_for(rules: int) -> Any:
    """Returns engine memory without weights or limits, for the rule set with this index."""
    memory = blank_memory(Territorial(RULE_SETS[rules], 2))
    memory.stop, memory.node_limit, memory.root_move = 0, 1 << 62, NO_MOVE
    return memory


def rule_table() -> Array:
    """Returns the argument of `set_rules` for each rule set."""
    rows = [
        (memory.diagonals, memory.through_empty, memory.king_doubles, memory.queen_doubles, *memory.queen_before)
        for memory in map(memory_for, range(len(RULE_SETS)))
    ]
    return np.array(rows, np.int64)


@numba.njit
def set_rules(memory: Any, rules: Array) -> None:
    memory.diagonals, memory.through_empty, memory.king_doubles, memory.queen_doubles = rules[:4]
    memory.queen_before[0], memory.queen_before[1] = rules[4:]


@numba.njit
def side_at(row: Array) -> Side:
    return Side(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@numba.njit
def _search_position(memory: Any, table: Any, us: Side, them: Side, depth: int) -> tuple[float, int]:
    """Returns the value in points and the best move. It searches as if below the root, so that it prunes."""
    value = search(memory, table, us, them, depth, -INFINITE, INFINITE, 1) / 100
    if us.hand_size + them.hand_size > SOLVED:
        return value, stored_move(table, us, them)
    target = round(value)
    while not reaches_margin(memory, table, us, them, target, 0):
        target -= 1
    while reaches_margin(memory, table, us, them, target + 1, 0):
        target += 1
    return target, memory.best_move


@numba.njit
def _weak_move(memory: Any, us: Side, them: Side, sloppiness: float) -> int:
    """Returns the move with the best immediate score, after adding up to `sloppiness` points of noise."""
    best, best_move = -np.inf, PASS
    for index in range(generate_moves(memory, us, them, 0, True)):
        move = memory.moves[0, index]
        value = score_margin(memory, make_move(us, move), them) + sloppiness * np.random.random()
        if value > best:
            best, best_move = value, move
    return best_move


@numba.njit
def _exploratory_move(memory: Any, us: Side, them: Side, best: int) -> int:
    """Returns the best move or sometimes another, since a search mostly meets positions that follow worse moves."""
    draw = np.random.random()
    if draw < RANDOM_MOVE_RATE or (count_in_hand(us, KING) and draw < 0.5):
        return memory.moves[0, np.random.randint(generate_moves(memory, us, them, 0, True))]
    if draw < RANDOM_MOVE_RATE + PLAUSIBLE_MOVE_RATE:
        total = generate_moves(memory, us, them, 0, np.random.random() < 0.3)
        return memory.moves[0, np.random.randint(order_moves(memory, us, them, 0, 0, total, 8))] & MOVE_MASK
    return best


@numba.njit
def _play(memory: Any, table: Array, us: Side, them: Side, depth: int, positions: Array, ends_trace: Array) -> int:
    """Plays one game up to the first pass, and returns the number of positions that it has recorded."""
    weak_plies = np.random.randint(2, 28) if np.random.random() < WEAK_START_RATE else 0
    sloppiness = 0.5 * 100 ** np.random.random()
    total = 0
    for ply in range(32):
        if not generate_moves(memory, us, them, 0, False):
            break
        if ply < weak_plies:
            move = _weak_move(memory, us, them, sloppiness)
        else:
            position = positions[total]
            for field in range(len(us)):
                position.sides[0, field] = us[field]
                position.sides[1, field] = them[field]
            position.value, best = _search_position(memory, table, us, them, depth)
            move = _exploratory_move(memory, us, them, best)
            ends_trace[total] = move != best or us.hand_size + them.hand_size <= SOLVED
            total += 1
        if move >= PASS:
            break
        us, them = them, make_move(us, move)
    return total


@numba.njit
def _play_many(memory: Any, white: Side, black: Side, depth: int, seed: int, positions: Array) -> int:
    """Fills `positions` with games and their TD(λ) targets, and returns the number of positions."""
    np.random.seed(seed)
    table, ends_trace = np.zeros((1 << 10, 2), np.int64), np.zeros(32, np.bool_)
    filled = 0
    while filled + 32 <= len(positions):
        memory.noise_seed = np.random.randint(1, 1 << 60)
        memory.search_id += 1
        table.fill(0)
        total = _play(memory, table, white, black, depth, positions[filled:], ends_trace)
        td_target = 0.0
        for index in range(total - 1, -1, -1):
            position = positions[filled + index]
            follows = index + 1 < total and not ends_trace[index]
            td_target = (1 - LAMBDA) * position.value - LAMBDA * td_target if follows else position.value
            position.target = td_target
        filled += total
    return filled


def play(memories: list[Any], count: int, depth: int, seed: int) -> Array:
    """Returns about `count` positions, shared equally among the rule sets. `memories` has one entry for each."""
    start, batches = sides_of(Territorial({}, 2).start()), []
    for rules, memory in enumerate(memories):
        positions = np.zeros(count // len(memories), POSITION)
        positions["rules"] = rules
        batches.append(positions[: _play_many(memory, *start, depth, seed * len(memories) + rules, positions)])
    return np.concatenate(batches)
