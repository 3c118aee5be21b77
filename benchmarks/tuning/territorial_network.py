"""Trains Territorial's network with Adam, in floats, and quantises it for the engine.

core/engine/compiled/territorial/evaluation.py describes the network.
"""

from itertools import pairwise
from typing import Any

import numba
import numpy as np

from benchmarks.tuning.territorial_games import Array, memory_for, rule_table, set_rules, side_at
from kifu.core.engine.compiled.territorial.board import Side
from kifu.core.engine.compiled.territorial.evaluation import extract_features, square_row
from kifu.core.engine.compiled.territorial.memory import (
    ACCUMULATOR_SIZE,
    COUNTS,
    FEATURES,
    GAME_STEPS,
    HIDDEN_SIZE,
    MAX_ACTIVE_FEATURES,
    PHASES,
    PLACEMENTS_PER_PHASE,
    STEP_ROWS,
)

BATCH = 2048
UNIT = 1024  # the 16-bit integer that stands for 1.0 in the first layer
CLIP = 2.0  # errors are clipped to this many points (the Huber loss)
DECAY = 0.05  # weight decay for the sparse features, so that a rare one does not learn noise
# The loss's weight by placements left. Early errors are smaller, but matter just as much for the choice of move.
IMPORTANCE = np.interp(range(GAME_STEPS), [1, 6, 24], [0.5, 0.8, 2.0]).astype(np.float32)
FAST = {"fastmath": True, "error_model": "numpy"}


@numba.njit
def _encode(
    memory: Any, rules: Array, positions: Array, counts: Array, active: Array, totals: Array, margins: Array
) -> None:
    """Fills in each position's counts, active features, number of active features and current margin."""
    for sample in range(len(positions)):
        position = positions[sample]
        set_rules(memory, rules[position.rules])
        us, them = side_at(position.sides[0]), side_at(position.sides[1])
        margins[sample] = extract_features(memory, us, them)
        totals[sample] = 64 + memory.active_count
        for square in range(64):
            active[sample, square] = square_row(memory, us, square)
        for index in range(COUNTS):
            counts[sample, index] = memory.counts[index]
        for index in range(memory.active_count):
            active[sample, 64 + index] = memory.active_features[index]


@numba.njit(**FAST)
def _gather(sums: Array, rows: Array, active: Array, totals: Array) -> None:
    """Adds the rows of each position's active features to its sums."""
    for sample in range(len(sums)):
        into = sums[sample]
        for index in range(totals[sample]):
            row = rows[active[sample, index]]
            for lane in range(len(into)):
                into[lane] += row[lane]


@numba.njit(**FAST)
def _scatter(gradients: Array, rows: Array, active: Array, totals: Array) -> None:
    """Adds each position's gradient to the rows of its active features."""
    for sample in range(len(gradients)):
        gradient = gradients[sample]
        for index in range(totals[sample]):
            row = rows[active[sample, index]]
            for lane in range(len(gradient)):
                row[lane] += gradient[lane]


@numba.njit(**FAST)
def adam(
    weights: Array,
    gradients: Array,
    first_moment: Array,
    second_moment: Array,
    step_size: float,
    decay: float,
    epsilon: float,
) -> None:
    """Takes one step of Adam with weight decay, and clears the gradients."""
    step, kept, epsilon32 = np.float32(step_size), np.float32(1 - step_size * decay), np.float32(epsilon)
    tiny = np.float32(1e-12)  # keeps the averages from turning denormal, which is very slow
    for sample in range(len(weights)):
        gradient = gradients[sample] + tiny
        first_moment[sample] += np.float32(0.1) * (gradient - first_moment[sample])
        second_moment[sample] += np.float32(0.005) * (gradient * gradient - second_moment[sample])
        weights[sample] = kept * weights[sample] - step * first_moment[sample] / (
            np.sqrt(second_moment[sample]) + epsilon32
        )
        gradients[sample] = 0


def placements_left(positions: Array) -> Array:
    return positions["sides"][:, :, Side._fields.index("hand_size")].sum(axis=1)


class Network:
    """The network in training. It learns on standardised counts, and `quantised` converts the weights to raw ones.

    Its `parts` are the counts' `mean` and `scale`, the first layer (`dense` for the counts, `rows` for the other
    features), the second layer (`middle` and `biases`) and the output `weights`.
    """

    def __init__(self, parts: dict[str, Array]) -> None:
        self.parts, self._memory, self._rules = parts, memory_for(0), rule_table()

    @classmethod
    def untrained(cls, positions: Array, rng: np.random.Generator) -> "Network":
        network = cls({})
        counts = network._features(positions[rng.integers(len(positions), size=50_000)])[0]
        parts = {
            "mean": counts.mean(0),
            "scale": counts.std(0) + 0.3,
            "dense": rng.normal(0, COUNTS**-0.5, (COUNTS, ACCUMULATOR_SIZE)),
            "rows": np.zeros((FEATURES, ACCUMULATOR_SIZE)),
            "middle": np.tile(rng.normal(0, ACCUMULATOR_SIZE**-0.5, (ACCUMULATOR_SIZE, HIDDEN_SIZE)), (PHASES, 1, 1)),
            "biases": np.zeros((GAME_STEPS, HIDDEN_SIZE)),
            "weights": np.tile(rng.normal(0, 0.1, ACCUMULATOR_SIZE + HIDDEN_SIZE), (GAME_STEPS, 1)),
        }
        network.parts = {name: part.astype(np.float32) for name, part in parts.items()}
        return network

    def _features(self, positions: Array) -> tuple[Array, Array, Array, Array]:
        size = len(positions)
        counts, active = np.empty((size, COUNTS), np.float32), np.empty((size, 64 + MAX_ACTIVE_FEATURES), np.uint16)
        totals, margins = np.empty(size, np.int64), np.empty(size, np.float32)
        _encode(self._memory, self._rules, positions, counts, active, totals, margins)
        return counts, active, totals, margins

    def errors(self, positions: Array, gradients: dict[str, Array] | None = None) -> Array:
        """Returns the errors in points, in no particular order, and adds the loss's derivatives to `gradients`."""
        left = placements_left(positions)
        order = left.argsort(kind="stable")
        positions, left = positions.take(order), left[order]
        phases = [
            slice(*ends) for ends in pairwise(left.searchsorted(1 + PLACEMENTS_PER_PHASE * np.arange(PHASES + 1)))
        ]
        parts, (counts, active, totals, margins) = self.parts, self._features(positions)
        counts -= parts["mean"]
        counts /= parts["scale"]
        hidden = counts @ parts["dense"]
        _gather(hidden, parts["rows"], active, totals)
        np.maximum(hidden, 0, out=hidden)
        middle = parts["biases"][left]
        for phase, batch_slice in enumerate(phases):
            middle[batch_slice] += hidden[batch_slice] @ parts["middle"][phase]
        np.maximum(middle, 0, out=middle)
        both, output_weights = np.hstack([hidden, middle]), parts["weights"][left]
        errors = margins + np.einsum("ij,ij->i", both, output_weights) - positions["target"]
        if gradients:
            output_gradient = (np.clip(errors, -CLIP, CLIP) * IMPORTANCE[left])[:, None]
            output_weights *= output_gradient
            middle_gradient = output_weights[:, ACCUMULATOR_SIZE:] * (middle > 0)
            hidden_gradient = output_weights[:, :ACCUMULATOR_SIZE].copy()
            for phase, batch_slice in enumerate(phases):
                hidden_gradient[batch_slice] += middle_gradient[batch_slice] @ parts["middle"][phase].T
                gradients["middle"][phase] += hidden[batch_slice].T @ middle_gradient[batch_slice]
            hidden_gradient *= hidden > 0
            stages, once = left[:, None], np.ones_like(totals)
            _scatter(both * output_gradient, gradients["weights"], stages, once)
            _scatter(middle_gradient, gradients["biases"], stages, once)
            _scatter(hidden_gradient, gradients["rows"], active, totals)
            gradients["dense"] += counts.T @ hidden_gradient
        return errors

    def fit(self, positions: Array, samples: int, rate: float, rng: np.random.Generator) -> float:
        """Trains on random samples, and returns the root mean square error of the last batches."""
        names, steps = ("dense", "rows", "middle", "biases", "weights"), samples // BATCH
        gradients, first_moment, second_moment = (
            {name: np.zeros_like(self.parts[name]) for name in names} for _ in range(3)
        )
        squared_errors = []
        for step in range(1, steps + 1):
            errors = self.errors(positions.take(rng.integers(len(positions), size=BATCH)), gradients)
            squared_errors.append(np.mean(errors**2))
            step_size = rate * min(step / 300, 1.005 - step / steps)
            for name in names:
                arrays = (group[name].reshape(-1) for group in (self.parts, gradients, first_moment, second_moment))
                adam(*arrays, step_size, DECAY if name == "rows" else 0.0, 1.0)
        return float(np.sqrt(np.mean(squared_errors[-100:])))

    def quantised(self) -> dict[str, Array]:
        """Returns the weights under the names of their fields in the engine's memory."""
        parts = self.parts
        rows = UNIT * parts["rows"]
        rows[:COUNTS] = np.round(UNIT * parts["dense"] / parts["scale"][:, None])
        rows[STEP_ROWS : STEP_ROWS + GAME_STEPS] -= parts["mean"] @ rows[:COUNTS]
        weights = parts["weights"].copy()
        weights[:, :ACCUMULATOR_SIZE] /= UNIT
        return {
            "feature_weights": rows.round().astype(np.int16),
            "hidden_weights": parts["middle"] / UNIT,
            "hidden_biases": parts["biases"],
            "output_weights": weights,
        }
