"""Fits Territorial's move ordering, so that it ranks first the moves that the evaluation prefers.

The loss is the cross-entropy between the softmax of the linear model's scores and the softmax of the evaluations.
"""

from typing import Any

import numba
import numpy as np

from benchmarks.tuning.territorial_games import Array, rule_table, set_rules, side_at
from kifu.core.engine.compiled.territorial.board import Side, make_move
from kifu.core.engine.compiled.territorial.evaluation import evaluate, extract_features, pattern_row
from kifu.core.engine.compiled.territorial.memory import MAX_MASKS, ORDERING_FEATURES, ORDERING_STAGES
from kifu.core.engine.compiled.territorial.move_ordering import (
    add_ordering_masks,
    generate_moves,
    kind_row,
    ordering_stage,
)

TEMPERATURE = 0.25  # a move that is this many points worse gets a target probability that is e times smaller
LEARNING_RATE = 0.15
UNIT = 64  # the integer that stands for 1.0 in the saved weights
MAX_MOVES = 128  # an ordinary piece and the queen on each square


@numba.njit
def _list_features(memory: Any, us: Side, them: Side, move: int, rows: Array) -> int:
    """Fills `rows` with the indices of the weights that add up to the move's score, and returns their number."""
    start, square, total = ordering_stage(us, them, move) * ORDERING_FEATURES, move & 63, 2
    rows[0], rows[1] = start + pattern_row(memory, square), start + kind_row(us, move)
    for mask in range(memory.mask_count):
        rows[total] = start + memory.mask_rows[mask]
        total += memory.masks[mask] >> square & 1
    return total


@numba.njit
def _softmax(values: Array) -> Array:
    exponentials = np.exp(values - values.max())
    return exponentials / exponentials.sum()


@numba.njit
def _train_epoch(memory: Any, rules: Array, positions: Array, weights: Array) -> Array:
    """Runs one epoch of AdaGrad, and returns the points lost in each position by trying only the top three moves."""
    squared_gradients, gradients, losses = np.full_like(weights, 0.05), np.zeros_like(weights), np.zeros(len(positions))
    rows, lengths = np.zeros((MAX_MOVES, MAX_MASKS + 3), np.int64), np.zeros(MAX_MOVES, np.int64)
    for number, position in enumerate(positions):
        us, them = side_at(position.sides[0]), side_at(position.sides[1])
        set_rules(memory, rules[position.rules])
        memory.search_id += 1
        total = generate_moves(memory, us, them, 0, False)
        values, scores = np.zeros(total), np.zeros(total)
        for index in range(total):
            values[index] = -evaluate(memory, them, make_move(us, memory.moves[0, index])) / 100
        extract_features(memory, us, them)
        add_ordering_masks(memory, us, them)
        for index in range(total):
            lengths[index] = _list_features(memory, us, them, memory.moves[0, index], rows[index])
            for row in rows[index, : lengths[index]]:
                scores[index] += weights[row]
        errors = _softmax(scores) - _softmax(values / TEMPERATURE)
        for index in range(total):
            for row in rows[index, : lengths[index]]:
                gradients[row] += errors[index]
        for index in range(total):
            for row in rows[index, : lengths[index]]:
                if gradients[row]:
                    squared_gradients[row] += gradients[row] ** 2
                    weights[row] -= LEARNING_RATE * gradients[row] / np.sqrt(squared_gradients[row])
                    gradients[row] = 0
        best_found = -np.inf
        for _ in range(min(total, 3)):
            best_found = max(best_found, values[scores.argmax()])
            scores[scores.argmax()] = -np.inf
        losses[number] = values.max() - best_found
    return losses


def fit_move_ordering(memory: Any, positions: Array) -> tuple[Array, float]:
    """Trains on from the weights in `memory`, and returns the new weights and the mean loss of the top three moves."""
    weights = memory.ordering_weights.ravel() / UNIT
    losses = _train_epoch(memory, rule_table(), positions, weights)
    rounded = (UNIT * weights).round().astype(np.int16).reshape(ORDERING_STAGES, ORDERING_FEATURES)
    return rounded, float(losses[len(losses) // 2 :].mean())
