"""Territorial games to learn from. Weak players often begin them, so that they hold the positions that people reach."""

from typing import Any

import numba
import numpy as np

from kifu.core.engine.compiled.territorial.board import KING, NO_MOVE, PASS, Side, held, lead, placed
from kifu.core.engine.compiled.territorial.move_ordering import generate, shortlist
from kifu.core.engine.compiled.territorial.search import INFINITE, search
from kifu.core.engine.compiled.territorial.searcher import blank_work, sides_of
from kifu.core.engine.compiled.territorial.solver import secures
from kifu.core.engine.compiled.territorial.table import stored_move
from kifu.core.games.chess_set.territorial.game import Territorial

Array = Any
RULE_SETS = [{}] * 12 + [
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
    # Around these the game is about even, so the balance study leans on them most.
    *({"QueenBefore": str(before)} for before in (7, 8, 8, 8, 9, 10)),
    *({"QueenBefore": str(before), "Link": "pieces"} for before in (1, 7, 8, 10)),
]
# `value` is what the search found for the side to move, and `target` blends in the searches that followed.
POSITION = np.dtype([("sides", "i8", (2, len(Side._fields))), ("rules", "i8"), ("value", "f4"), ("target", "f4")])
LAMBDA = 0.7
SOLVED = 4  # placements left
WEAK_STARTS, PLAUSIBLE_STRAYS, RANDOM_STRAYS = 0.4, 0.12, 0.05


def work_for(rules: int) -> Any:
    work = blank_work(Territorial(RULE_SETS[rules], 2))
    work.stop, work.node_limit, work.only = 0, 1 << 62, NO_MOVE
    return work


def rule_table() -> Array:
    """What `set_rules` needs, for each set of rules."""
    works = map(work_for, range(len(RULE_SETS)))
    rows = [(w.diagonals, w.through_empty, w.king_doubles, w.queen_doubles, *w.queen_before) for w in works]
    return np.array(rows, np.int64)


@numba.njit
def set_rules(work: Any, rules: Array) -> None:
    work.diagonals, work.through_empty, work.king_doubles, work.queen_doubles = rules[:4]
    work.queen_before[0], work.queen_before[1] = rules[4:]


@numba.njit
def side_at(row: Array) -> Side:
    return Side(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@numba.njit
def _think(work: Any, table: Any, me: Side, you: Side, depth: int) -> tuple[float, int]:
    """The value in points and the best move. It searches as below the root, where few moves are tried."""
    value = search(work, table, me, you, depth, -INFINITE, INFINITE, 1) / 100
    if me.left + you.left > SOLVED:
        return value, stored_move(table, me, you)
    bar = round(value)
    while not secures(work, table, me, you, bar, 0):
        bar -= 1
    while secures(work, table, me, you, bar + 1, 0):
        bar += 1
    return bar, work.best


@numba.njit
def _weak_move(work: Any, me: Side, you: Side, sloppiness: float) -> int:
    """Minds only the present score, give or take so many points."""
    best, best_move = -np.inf, PASS
    for at in range(generate(work, me, you, 0, True)):
        move = work.moves[0, at]
        value = lead(work, placed(me, move), you) + sloppiness * np.random.random()
        if value > best:
            best, best_move = value, move
    return best_move


@numba.njit
def _stray_move(work: Any, me: Side, you: Side, best: int) -> int:
    """Now and then another move than the best, since a search meets mostly positions that follow such moves."""
    luck = np.random.random()
    if luck < RANDOM_STRAYS or (held(me, KING) and luck < 0.5):
        return work.moves[0, np.random.randint(generate(work, me, you, 0, True))]
    if luck < RANDOM_STRAYS + PLAUSIBLE_STRAYS:
        total = generate(work, me, you, 0, np.random.random() < 0.3)
        return work.moves[0, np.random.randint(shortlist(work, me, you, 0, 0, total, 8))] & 511
    return best


@numba.njit
def _play(work: Any, table: Array, me: Side, you: Side, depth: int, positions: Array, strayed: Array) -> int:
    """Plays one game, up to the first pass, and returns how many positions it has filled in."""
    weak_plies = np.random.randint(2, 28) if np.random.random() < WEAK_STARTS else 0
    sloppiness = 0.5 * 100 ** np.random.random()
    total = 0
    for ply in range(32):
        if not generate(work, me, you, 0, False):
            break
        if ply < weak_plies:
            move = _weak_move(work, me, you, sloppiness)
        else:
            position = positions[total]
            for field in range(len(me)):
                position.sides[0, field] = me[field]
                position.sides[1, field] = you[field]
            position.value, best = _think(work, table, me, you, depth)
            move = _stray_move(work, me, you, best)
            strayed[total] = move != best or me.left + you.left <= SOLVED
            total += 1
        if move >= PASS:
            break
        me, you = you, placed(me, move)
    return total


@numba.njit
def _play_many(work: Any, white: Side, black: Side, depth: int, seed: int, positions: Array) -> int:
    np.random.seed(seed)
    table, strayed = np.zeros((1 << 10, 2), np.int64), np.zeros(32, np.bool_)
    filled = 0
    while filled + 32 <= len(positions):
        work.noise = np.random.randint(1, 1 << 60)
        work.searches += 1
        table.fill(0)
        total = _play(work, table, white, black, depth, positions[filled:], strayed)
        later = 0.0
        for at in range(total - 1, -1, -1):
            position = positions[filled + at]
            follows = at + 1 < total and not strayed[at]
            later = (1 - LAMBDA) * position.value - LAMBDA * later if follows else position.value
            position.target = later
        filled += total
    return filled


def play(works: list[Any], count: int, depth: int, seed: int) -> Array:
    """About so many positions, shared among the sets of rules. There is a `work` for each."""
    start, batches = sides_of(Territorial({}, 2).start()), []
    for rules, work in enumerate(works):
        positions = np.zeros(count // len(works), POSITION)
        positions["rules"] = rules
        batches.append(positions[: _play_many(work, *start, depth, seed * len(works) + rules, positions)])
    return np.concatenate(batches)
