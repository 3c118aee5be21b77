"""Trains the network of core/engine/compiled/network.py with Adam, and saves weights."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import kifu.core.engine
from kifu.core.engine.compiled.network import HIDDEN, weight_rows

Array = Any
FOLDER = Path(kifu.core.engine.__file__).parent / "weights"


def save(name: str, value: Any) -> None:
    text = json.dumps(value, separators=(",", ":")).replace("],", "],\n")
    (FOLDER / f"{name}.json").write_text(text + "\n")


def round_weights(weights: Array) -> list[list[float]]:
    return [[float(f"{weight:.4g}") for weight in row] for row in weights]


class Network:
    """Learns on standardised features. `raw` gives the equivalent weights for the features as the engine has them."""

    def __init__(self, features: Array, stages: int, weights: Array | None, rng: np.random.Generator) -> None:
        self.inputs = features.shape[-1]
        flat = features.reshape(-1, self.inputs)
        self.mean, self.scale, self.stages, self.rng = flat.mean(0), flat.std(0) + np.float32(0.1), stages, rng
        if weights is None:
            self.weights = np.zeros((weight_rows(self.inputs, stages), HIDDEN), np.float32)
            self.weights[: self.inputs] = rng.normal(0, self.inputs**-0.5, (self.inputs, HIDDEN))
            self.weights[self.inputs + 1 :: 2] = rng.normal(0, 0.1, HIDDEN)
        else:
            self.weights = np.array(weights, np.float32)
            self.weights[self.inputs :: 2] += self.mean @ self.weights[: self.inputs]
            self.weights[: self.inputs] *= self.scale[:, None]

    @property
    def raw(self) -> Array:
        weights = self.weights.copy()
        weights[: self.inputs] /= self.scale[:, None]
        weights[self.inputs :: 2] -= self.mean @ weights[: self.inputs]
        return weights

    def fit(
        self, features: Array, stages: Array, loss_gradient: Callable[[Array, Array], Array], steps: int, rate: float
    ) -> None:
        """`loss_gradient(picked, outputs)` is the loss's derivative for each output. A sample may have several rows."""
        first_moment, second_moment = np.zeros_like(self.weights), np.zeros_like(self.weights)
        for step in range(1, steps + 1):
            picked = self.rng.integers(len(features), size=512)
            inputs = (features[picked].reshape(-1, self.inputs) - self.mean) / self.scale
            stage = np.repeat(stages[picked], len(inputs) // len(picked))
            hidden = np.maximum(inputs @ self.weights[: self.inputs] + self.weights[self.inputs :: 2][stage], 0)
            output_weights = self.weights[self.inputs + 1 :: 2][stage]
            outputs = np.einsum("ij,ij->i", hidden, output_weights).reshape(features[picked].shape[:-1])
            error = loss_gradient(picked, outputs).reshape(-1, 1).astype(np.float32)
            hidden_gradient, by_stage = (
                error * output_weights * (hidden > 0),
                np.eye(self.stages, dtype=np.float32)[stage].T,
            )
            gradient = np.empty_like(self.weights)
            gradient[: self.inputs] = inputs.T @ hidden_gradient
            gradient[self.inputs :: 2], gradient[self.inputs + 1 :: 2] = (
                by_stage @ hidden_gradient,
                by_stage @ (error * hidden),
            )
            first_moment += 0.1 * (gradient - first_moment)
            second_moment += 0.01 * (gradient**2 - second_moment)
            step_size = rate * min(step / 100, 1.02 - step / steps)
            self.weights -= step_size * first_moment / (np.sqrt(second_moment) + 1e-6)
