"""Fits the weights of Territorial's shortlist, so that it ranks first the squares that the evaluation likes best."""

from typing import Any

import numba
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.tuning.territorial import RULE_SETS
from benchmarks.tuning.training import Array, save
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.search.kernels.territorial.alphabeta import INFINITE, search
from kifu.core.search.kernels.territorial.board import QUEEN, STAGES, TRAITS, Side, placed
from kifu.core.search.kernels.territorial.evaluation import evaluate
from kifu.core.search.kernels.territorial.moves import generate
from kifu.core.search.kernels.territorial.searcher import TerritorialSearch, sides_of
from kifu.core.search.kernels.territorial.shortlist import stage_of, survey

GAMES, STRAYING = 100, 0.08  # for each set of rules; the share of random moves
ILLEGAL, TOLERANCE = -1e4, 0.3  # in points
SCALE = 7  # as large as keeps a square's sum within its byte


@numba.njit
def play(work: Any, white: Side, black: Side, seed: int) -> tuple[Array, Array, Array]:
    """For each position: its stage, its traits, and the value of placing on each square."""
    np.random.seed(seed)
    stages, traits = np.full(32 * GAMES, -1), np.zeros((32 * GAMES, TRAITS), np.int64)
    values, row = np.full((32 * GAMES, 64), ILLEGAL, np.float32), 0
    for _ in range(GAMES):
        me, you, table = white, black, np.zeros((1 << 10, 2), np.int64)
        while me.left:
            search(work, table, me, you, 2, -INFINITE, INFINITE, 0)
            moves = work.moves[0, : generate(work, me, you, 0, False)]
            if not len(moves):
                break
            survey(work, me, you)
            traits[row] = work.traits
            for move in moves[moves < 64 * QUEEN]:
                stages[row], values[row, move & 63] = stage_of(me, you), -evaluate(work, you, placed(me, move)) / 100
            strays = np.random.random() < STRAYING or not me.pieces
            me, you, row = you, placed(me, np.random.choice(moves) if strays else work.best), row + 1
    return stages, traits, values


def fit(traits: Array, values: Array) -> list[int]:
    bits = np.unpackbits(traits.view(np.uint8).reshape(-1, TRAITS, 8), axis=2, bitorder="little")
    inputs = bits.transpose(0, 2, 1).astype(np.float32, order="C")
    barred, wanted = np.where(values > ILLEGAL, 0, np.float32(ILLEGAL)), softmax(values / TOLERANCE, axis=1)

    def loss(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(inputs @ weights.astype(np.float32) + barred, axis=1)
        slope = (np.exp(logs) - wanted).reshape(-1) @ inputs.reshape(-1, TRAITS) / len(logs)
        return -(wanted * logs).sum() / len(logs) + 1e-3 * weights @ weights, slope + 2e-3 * weights

    weights = (SCALE * minimize(loss, np.zeros(TRAITS), jac=True, method="L-BFGS-B", tol=1e-5).x).round()
    sums = inputs @ weights
    kept = np.take_along_axis(values, np.argsort(-(sums + barred))[:, :5], 1).max(1) == values.max(1)
    print(f"the best square is among the first five in {kept.mean():.0%}; sums run from {sums.min()} to {sums.max()}")
    return weights.astype(int).tolist()


def samples(number: int) -> tuple[Array, Array, Array]:
    game = Territorial(RULE_SETS[number], 2)
    return play(TerritorialSearch(game).work, *sides_of(game.start()), number)


if __name__ == "__main__":
    stages, traits, values = map(np.concatenate, zip(*map(samples, range(len(RULE_SETS))), strict=True))
    save("shortlist", [fit(traits[stages == stage], values[stages == stage]) for stage in range(STAGES)])
