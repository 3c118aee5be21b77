"""Fits the weights of Territorial's shortlist, so that it ranks first the moves that the evaluation likes best."""

from typing import Any

import numba
import numpy as np

from benchmarks.tuning.territorial_games import Array, rule_table, set_rules, side_at
from kifu.core.engine.compiled.territorial.board import Side, placed
from kifu.core.engine.compiled.territorial.evaluation import describe, evaluate, pattern_row
from kifu.core.engine.compiled.territorial.memory import MOST_TRAITS, SHORTLIST_ROWS, STAGES
from kifu.core.engine.compiled.territorial.move_ordering import generate, kind_row, stage_of, survey

TOLERANCE = 0.25  # points; a move that is so much worse is wanted e times less
RATE = 0.15
UNIT = 64  # what 1.0 is in the kernel's integers
MOST_MOVES = 128  # a plain piece and the queen, on each square


@numba.njit
def _rows_of(work: Any, me: Side, you: Side, move: int, rows: Array) -> int:
    """Lists the weights that add up to the move's promise, and returns how many they are."""
    start, square, total = stage_of(me, you, move) * SHORTLIST_ROWS, move & 63, 2
    rows[0], rows[1] = start + pattern_row(work, square), start + kind_row(me, move)
    for trait in range(work.total_traits):
        rows[total] = start + work.trait_rows[trait]
        total += work.trait_squares[trait] >> square & 1
    return total


@numba.njit
def _softmax(values: Array) -> Array:
    odds = np.exp(values - values.max())
    return odds / odds.sum()


@numba.njit
def _learn(work: Any, rules: Array, positions: Array, weights: Array) -> Array:
    """One pass of AdaGrad. Returns the points lost in each position by trying only the first three moves."""
    squares, slopes, losses = np.full_like(weights, 0.05), np.zeros_like(weights), np.zeros(len(positions))
    rows, lengths = np.zeros((MOST_MOVES, MOST_TRAITS + 3), np.int64), np.zeros(MOST_MOVES, np.int64)
    for number, position in enumerate(positions):
        me, you = side_at(position.sides[0]), side_at(position.sides[1])
        set_rules(work, rules[position.rules])
        work.searches += 1
        total = generate(work, me, you, 0, False)
        values, promises = np.zeros(total), np.zeros(total)
        for at in range(total):
            values[at] = -evaluate(work, you, placed(me, work.moves[0, at])) / 100
        describe(work, me, you)
        survey(work, me, you)
        for at in range(total):
            lengths[at] = _rows_of(work, me, you, work.moves[0, at], rows[at])
            for row in rows[at, : lengths[at]]:
                promises[at] += weights[row]
        errors = _softmax(promises) - _softmax(values / TOLERANCE)
        for at in range(total):
            for row in rows[at, : lengths[at]]:
                slopes[row] += errors[at]
        for at in range(total):
            for row in rows[at, : lengths[at]]:
                if slopes[row]:
                    squares[row] += slopes[row] ** 2
                    weights[row] -= RATE * slopes[row] / np.sqrt(squares[row])
                    slopes[row] = 0
        found = -np.inf
        for _ in range(min(total, 3)):
            found = max(found, values[promises.argmax()])
            promises[promises.argmax()] = -np.inf
        losses[number] = values.max() - found
    return losses


def fit_shortlist(work: Any, positions: Array) -> tuple[Array, float]:
    """Goes on from the weights in `work`. Also returns the mean loss in points, of trying only three moves."""
    weights = work.shortlist_weights.ravel() / UNIT
    losses = _learn(work, rule_table(), positions, weights)
    rounded = (UNIT * weights).round().astype(np.int16).reshape(STAGES, SHORTLIST_ROWS)
    return rounded, float(losses[len(losses) // 2 :].mean())
