"""Fitting Territorial's network with Adam, in floats, and rounding it for the kernel."""

from itertools import pairwise
from typing import Any

import numba
import numpy as np

from benchmarks.tuning.territorial_games import Array, rule_table, set_rules, side_at, work_for
from kifu.core.engine.compiled.territorial.board import Side
from kifu.core.engine.compiled.territorial.evaluation import describe, pick_squares
from kifu.core.engine.compiled.territorial.memory import (
    A_PHASE,
    COUNTS,
    LEFT,
    LEFT_ROWS,
    MIDDLE,
    MOST_PICKED,
    PHASES,
    ROWS,
    WIDTH,
)

BATCH = 2048
UNIT = 1024  # what 1.0 is in the first layer's 16-bit integers
CLIP = 2.0  # points; a larger error pulls no harder
DECAY = 0.05  # of the sparse rows, so that a rare one learns no noise
# By placements left. Early errors are smaller and would be drowned out, but they decide moves just as well.
IMPORTANCE = np.interp(range(LEFT), [1, 6, 24], [0.5, 0.8, 2.0]).astype(np.float32)
FAST = {"fastmath": True, "error_model": "numpy"}


@numba.njit
def _encode(work: Any, rules: Array, positions: Array, counts: Array, picked: Array, totals: Array, now: Array) -> None:
    for at in range(len(positions)):
        position = positions[at]
        set_rules(work, rules[position.rules])
        me, you = side_at(position.sides[0]), side_at(position.sides[1])
        now[at] = describe(work, me, you)
        pick_squares(work, me, you)
        totals[at] = work.total_picked
        for index in range(COUNTS):
            counts[at, index] = work.counts[index]
        for index in range(work.total_picked):
            picked[at, index] = work.picked[index]


@numba.njit(**FAST)
def _gather(sums: Array, rows: Array, picked: Array, totals: Array) -> None:
    for at in range(len(sums)):
        into = sums[at]
        for index in range(totals[at]):
            row = rows[picked[at, index]]
            for lane in range(len(into)):
                into[lane] += row[lane]


@numba.njit(**FAST)
def _scatter(slopes: Array, rows: Array, picked: Array, totals: Array) -> None:
    for at in range(len(slopes)):
        slope = slopes[at]
        for index in range(totals[at]):
            row = rows[picked[at, index]]
            for lane in range(len(slope)):
                row[lane] += slope[lane]


@numba.njit(**FAST)
def adam(weights: Array, slopes: Array, first: Array, second: Array, pace: float, decay: float, floor: float) -> None:
    """One step, which also clears the slopes. Slopes well below the `floor` move a weight but little."""
    step, kept, least = np.float32(pace), np.float32(1 - pace * decay), np.float32(floor)
    tiny = np.float32(1e-12)  # keeps the averages from turning denormal, which is very slow
    for at in range(len(weights)):
        slope = slopes[at] + tiny
        first[at] += np.float32(0.1) * (slope - first[at])
        second[at] += np.float32(0.005) * (slope * slope - second[at])
        weights[at] = kept * weights[at] - step * first[at] / (np.sqrt(second[at]) + least)
        slopes[at] = 0


def placements_left(positions: Array) -> Array:
    return positions["sides"][:, :, Side._fields.index("left")].sum(axis=1)


class Network:
    """`parts` is all that it knows. It learns on standardised counts, and hands over weights for raw ones."""

    def __init__(self, parts: dict[str, Array]) -> None:
        self.parts, self._work, self._rules = parts, work_for(0), rule_table()

    @classmethod
    def untrained(cls, positions: Array, rng: np.random.Generator) -> "Network":
        network = cls({})
        counts = network._inputs(positions[rng.integers(len(positions), size=50_000)])[0]
        parts = {
            "mean": counts.mean(0),
            "scale": counts.std(0) + 0.3,
            "dense": rng.normal(0, COUNTS**-0.5, (COUNTS, WIDTH)),
            "rows": np.zeros((ROWS, WIDTH)),
            "middle": np.tile(rng.normal(0, WIDTH**-0.5, (WIDTH, MIDDLE)), (PHASES, 1, 1)),
            "biases": np.zeros((LEFT, MIDDLE)),
            "weights": np.tile(rng.normal(0, 0.1, WIDTH + MIDDLE), (LEFT, 1)),
        }
        network.parts = {name: part.astype(np.float32) for name, part in parts.items()}
        return network

    def _inputs(self, positions: Array) -> tuple[Array, Array, Array, Array]:
        size = len(positions)
        counts, picked = np.empty((size, COUNTS), np.float32), np.empty((size, MOST_PICKED), np.uint16)
        totals, now = np.empty(size, np.int64), np.empty(size, np.float32)
        _encode(self._work, self._rules, positions, counts, picked, totals, now)
        return counts, picked, totals, now

    def errors(self, positions: Array, slopes: dict[str, Array] | None = None) -> Array:
        """In points, in no particular order. The loss's derivatives are added to `slopes`."""
        left = placements_left(positions)
        order = left.argsort(kind="stable")
        positions, left = positions.take(order), left[order]
        phases = [slice(*ends) for ends in pairwise(left.searchsorted(1 + A_PHASE * np.arange(PHASES + 1)))]
        parts, (counts, picked, totals, now) = self.parts, self._inputs(positions)
        counts -= parts["mean"]
        counts /= parts["scale"]
        hidden = counts @ parts["dense"]
        _gather(hidden, parts["rows"], picked, totals)
        np.maximum(hidden, 0, out=hidden)
        middle = parts["biases"][left]
        for phase, own in enumerate(phases):
            middle[own] += hidden[own] @ parts["middle"][phase]
        np.maximum(middle, 0, out=middle)
        both, outer = np.hstack([hidden, middle]), parts["weights"][left]
        errors = now + np.einsum("ij,ij->i", both, outer) - positions["target"]
        if slopes:
            pull = (np.clip(errors, -CLIP, CLIP) * IMPORTANCE[left])[:, None]
            outer *= pull
            at_middle = outer[:, WIDTH:] * (middle > 0)
            at_hidden = outer[:, :WIDTH].copy()
            for phase, own in enumerate(phases):
                at_hidden[own] += at_middle[own] @ parts["middle"][phase].T
                slopes["middle"][phase] += hidden[own].T @ at_middle[own]
            at_hidden *= hidden > 0
            stages, once = left[:, None], np.ones_like(totals)
            _scatter(both * pull, slopes["weights"], stages, once)
            _scatter(at_middle, slopes["biases"], stages, once)
            _scatter(at_hidden, slopes["rows"], picked, totals)
            slopes["dense"] += counts.T @ at_hidden
        return errors

    def fit(self, positions: Array, samples: int, rate: float, rng: np.random.Generator) -> float:
        """Returns the root mean square error over the last batches."""
        names, steps = ("dense", "rows", "middle", "biases", "weights"), samples // BATCH
        slopes, first, second = ({name: np.zeros_like(self.parts[name]) for name in names} for _ in range(3))
        squares = []
        for step in range(1, steps + 1):
            errors = self.errors(positions.take(rng.integers(len(positions), size=BATCH)), slopes)
            squares.append(np.mean(errors**2))
            pace = rate * min(step / 300, 1.005 - step / steps)
            for name in names:
                arrays = (each[name].reshape(-1) for each in (self.parts, slopes, first, second))
                adam(*arrays, pace, DECAY if name == "rows" else 0.0, 1.0)
        return float(np.sqrt(np.mean(squares[-100:])))

    def rounded(self) -> dict[str, Array]:
        """By the fields of the kernel's memory."""
        parts = self.parts
        rows = UNIT * parts["rows"]
        rows[:COUNTS] = np.round(UNIT * parts["dense"] / parts["scale"][:, None])
        rows[LEFT_ROWS : LEFT_ROWS + LEFT] -= parts["mean"] @ rows[:COUNTS]
        weights = parts["weights"].copy()
        weights[:, :WIDTH] /= UNIT
        return {
            "rows": rows.round().astype(np.int16),
            "middle": parts["middle"] / UNIT,
            "biases": parts["biases"],
            "weights": weights,
        }
