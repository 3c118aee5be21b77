"""Tunes Territorial's evaluation by self-play: each position learns from the searches that follow it (TD(λ))."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click
import numba
import numpy as np

from benchmarks.tuning.training import Array, Network, rounded, save
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.core.search.fitted import fitted
from kifu.core.search.kernels.territorial.alphabeta import INFINITE, search
from kifu.core.search.kernels.territorial.board import INPUTS, NO_MOVE, Side, lead, placed
from kifu.core.search.kernels.territorial.evaluation import describe
from kifu.core.search.kernels.territorial.moves import generate
from kifu.core.search.kernels.territorial.searcher import TerritorialSearch, sides_of
from kifu.core.search.kernels.territorial.solver import secures

LAMBDA, EXPLORATION, SOLVED = 0.8, 0.05, 5
RULE_SETS = [{}] * 9 + [
    {"QueenRule": "none"},
    {"QueenRule": "both", "KingRule": "free"},
    {"QueenRule": "none", "KingRule": "free"},
    {"Link": "pieces"},
    {"Link": "pieces", "QueenRule": "none"},
    {"Adjacency": "all"},
    {"Adjacency": "all", "Link": "pieces"},
]
STAGE, TARGET = INPUTS, INPUTS + 1


@numba.njit(nogil=True)
def value_of(work: Any, table: Any, me: Side, you: Side, depth: int) -> float:
    for step in range(1, depth):
        search(work, table, me, you, step, -INFINITE, INFINITE, 0)
    value = search(work, table, me, you, depth, -INFINITE, INFINITE, 0) / 100
    if me.left + you.left > SOLVED:
        return value
    bar = round(value)
    while not secures(work, table, me, you, bar, 0):
        bar -= 1
    while secures(work, table, me, you, bar + 1, 0):
        bar += 1
    return bar


@numba.njit(nogil=True)
def note(work: Any, row: Array, me: Side, you: Side) -> None:
    """The target is what the network must add to the lead on the board."""
    row[TARGET] = -describe(work, me, you)
    row[STAGE] = me.left + you.left
    for index in range(INPUTS):
        row[index] = work.features[index]


@numba.njit(nogil=True)
def play(work: Any, white: Side, black: Side, games: int, depth: int, seed: int) -> Array:
    """A row for each position played, and one for a random neighbour, since a search meets mostly bad positions."""
    np.random.seed(seed)
    samples, table = np.zeros((games, 2, 32, INPUTS + 2), np.float32), np.zeros((1 << 12, 2), np.int64)
    values, explored = np.zeros(32), np.zeros(32, np.bool_)
    for game in range(games):
        me, you, plies = white, black, 0
        work.noise = np.random.randint(1, 1 << 60)
        table.fill(0)
        while True:
            total = generate(work, me, you, 0, np.random.random() < 0.3)
            if not total:
                break
            stray = placed(me, work.moves[0, np.random.randint(total)])
            note(work, samples[game, 1, plies], you, stray)
            samples[game, 1, plies, TARGET] += value_of(work, table, you, stray, depth - 1)
            note(work, samples[game, 0, plies], me, you)
            values[plies] = value_of(work, table, me, you, depth)
            explored[plies] = np.random.random() < (0.5 if plies < 2 else EXPLORATION)
            after = stray if explored[plies] else placed(me, work.best)
            me, you, plies = you, after, plies + 1
        later = value_of(work, table, me, you, depth) if me.left + you.left else lead(work, me, you)
        for ply in range(plies - 1, -1, -1):
            later = values[ply] if explored[ply] else (1 - LAMBDA) * values[ply] - LAMBDA * later
            samples[game, 0, ply, TARGET] += later
    return samples.reshape(-1, INPUTS + 2)


def generation(weights: Array, games: int, depth: int, seed: int, jobs: int) -> Array:
    def batch(number: int) -> Array:
        game = Territorial(RULE_SETS[number], 2)
        work = TerritorialSearch(game).work
        work.weights, work.stop, work.node_limit, work.only = weights, 0, 1 << 62, NO_MOVE
        return play(work, *sides_of(game.start()), games // len(RULE_SETS), depth, seed * 100 + number)

    with ThreadPoolExecutor(jobs) as pool:
        samples = np.concatenate(list(pool.map(batch, range(len(RULE_SETS)))))
    return samples[samples[:, STAGE] > 0]


def learn(samples: Array, weights: Array | None, rate: float, rng: np.random.Generator) -> Array:
    features, targets = np.ascontiguousarray(samples[:, :INPUTS]), samples[:, TARGET]
    network = Network(features, 33, weights, rng)
    stages = samples[:, STAGE].astype(int)
    network.fit(features, stages, lambda picked, outputs: np.clip(outputs - targets[picked], -4, 4), 10_000, rate)
    return network.raw


@click.command(help=__doc__)
@click.option("--generations", default=10)
@click.option("--games", default=2000, help="In each generation.")
@click.option("--depth", default=3)
@click.option("--rate", default=0.003)
@click.option("--seed", default=1)
@click.option("--jobs", default=2)
@click.option("--afresh", is_flag=True, help="Start from the bare score.")
def main(generations: int, games: int, depth: int, rate: float, seed: int, jobs: int, afresh: bool) -> None:
    rng, recent = np.random.default_rng(seed), deque[Array](maxlen=2 if afresh else 3)
    weights = np.array(fitted("territorial"), np.float32) * (not afresh)
    for number in range(generations):
        recent.append(generation(weights, games, depth, seed * 1000 + number, jobs))
        weights = learn(np.concatenate(recent), weights if weights.any() else None, rate, rng)
        save("territorial", rounded(weights))
        opening = recent[-1][recent[-1][:, STAGE] == 32, TARGET].mean()
        print(f"generation {number + 1}: White's expected lead at the start is {opening:+.2f}", flush=True)


if __name__ == "__main__":
    main()
