"""Trains the races' network by self-play, one turn deep (TD(λ)), over all seat counts and both games.

In Urigel the card for each auction is drawn at random, and is sold as the engine predicts. Half of the games start with
a random deal, so that the network also meets cards and prices that it would not choose.
"""

import random
from collections import defaultdict
from typing import Any

import click
import numba
import numpy as np
from scipy.signal import lfilter
from scipy.sparse import csr_array
from scipy.special import softmax

from benchmarks.tuning.training import FOLDER
from kifu.core.engine.compiled.jit import INT, copy_record, kernel
from kifu.core.engine.compiled.race.auctions import evaluate_no_sale, predict_card
from kifu.core.engine.compiled.race.evaluation import TIME_WEIGHT
from kifu.core.engine.compiled.race.moves import apply_roll, keep_spare_die
from kifu.core.engine.compiled.race.network import FEATURES, HIDDEN, MAX_ACTIVE, NUMBERS, SECOND
from kifu.core.engine.compiled.race.search import evaluate_ply, play_best_leg, set_retreat_penalty
from kifu.core.engine.compiled.race.searcher import RaceSearch
from kifu.core.engine.compiled.race.state import OVER, ROLL, SPARE, STATES, TURBO, WORK_ARRAY, load_network
from kifu.core.games.race.base import RaceGame
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.urigel import Urigel

Array = Any
Weights = dict[str, Array]

LAMBDA = 0.9
MAX_ROUNDS = 250  # a game is cut off after this many
WEIGHT_DECAY = 0.001
STEPS = 50  # of the optimiser, in each generation
SEAT_COUNTS = {2: 70, 3: 16, 4: 9, 5: 3, 6: 2}  # how often each is played
OTHER_RULES = 0.12  # the fraction of games with a random course, and in Igel with random powers

# What the evaluation knew of one seat in one position.
SAMPLE = np.dtype(
    [
        ("active", "i2", MAX_ACTIVE),
        ("count", "i4"),
        ("numbers", "f4", NUMBERS),
        *((name, "f4") for name in ("time", "sharpness", "share")),
    ]
)


@kernel(INT, WORK_ARRAY, STATES, numba.float64[:, ::1], numba.from_dtype(SAMPLE)[:, ::1])
def play_game(work_array: Any, states: Any, luck: Array, samples: Array) -> int:
    """Plays from `states[0]`, and writes a row of samples before each turn and at the end. Returns the number of turns.

    `luck` has four random numbers from 0 to 1 for each turn.
    """
    work, state, turn = work_array[0], states[0], 0
    while True:
        work.turns = turn
        set_retreat_penalty(work)
        evaluate_ply(work, states, 0)
        for seat in range(work.seats):
            sample = samples[turn, seat]
            sample.count, sample.time = work.active_counts[seat], work.times[seat]
            sample.sharpness, sample.share = work.sharpness, work.shares[0, seat]
            for index in range(sample.count):
                sample.active[index] = work.active[seat, index]
            for index in range(NUMBERS):
                sample.numbers[index] = work.numbers[seat, index]
        if state.phase == OVER or turn == len(luck):
            return turn
        if state.phase == SPARE:
            keep_spare_die(state, 1 + int(luck[turn, 0] * work.lanes))
        one = 1 + int(luck[turn, 1] * (work.lanes + work.sixes))
        two = 1 + int(luck[turn, 2] * (work.lanes + work.sixes)) if state.powers[state.mover] & TURBO else 0
        if state.phase != ROLL:
            play_best_leg(work, states, 0)
        elif max(one, two) > work.lanes:
            evaluate_no_sale(work, states)
            predict_card(work, states, int(luck[turn, 3] * 10))
            copy_record(state, states[1])
        else:
            apply_roll(work, state, min(one, two), max(one, two))
        while ROLL < state.phase < OVER:
            play_best_leg(work, states, 0)
        turn += 1


def random_rules(rng: random.Random) -> RaceGame:
    game_class, (seats,) = rng.choice((Igel, Urigel)), rng.choices(list(SEAT_COUNTS), list(SEAT_COUNTS.values()))
    if rng.random() > OTHER_RULES:
        return game_class({}, seats)
    lanes, columns = rng.randint(3, 6 if game_class is Igel else 5), rng.randint(5, 12)
    squares = [f"{column}{lane + 1}" for column in "abcdefghijkl"[1 : columns - 1] for lane in range(lanes)]
    pits = " ".join(rng.sample(squares, rng.randint(0, lanes + 1))) or "none"
    options = {"Lanes": lanes, "Columns": columns, "Pits": pits, "HedgehogsHome": rng.choice((1, 2, 2, 3, 3, 3, 4))}
    if game_class is Igel:
        options["Rules"] = " ".join(rng.sample(list(POWERS), rng.randint(0, 4))) or "none"
    return game_class({name: str(value) for name, value in options.items()}, seats)


def play_games(weights: Weights, tables: int, games: int, rng: random.Random) -> dict[int, Array]:
    """Plays some games at each of some random tables. Returns the samples by seats, with their targets as shares."""
    samples, dice = defaultdict(list), np.random.default_rng(rng.getrandbits(64))
    for _ in range(tables):
        game = random_rules(rng)
        searcher = RaceSearch(game)
        for name, values in weights.items():
            searcher.memory[name] = values
        work_array, states = np.asarray(searcher.memory.base), np.asarray(searcher.states)
        for number in range(games):
            searcher.load(game.start())
            if isinstance(game, Urigel) and number % 2:
                for card in rng.sample(range(len(POWERS)), rng.randint(1, 5)):
                    seat = rng.randrange(game.seats)
                    states["powers"][0, seat] |= 1 << card
                    states["chips"][0, seat] += rng.randrange(8 * game.seats)
            luck = dice.random((MAX_ROUNDS * game.seats, 4))
            rows = np.empty((len(luck) + 1, game.seats), SAMPLE)
            turns = play_game(work_array, states, luck, rows)
            later = rows["share"][turns:0:-1]
            targets, _state = lfilter([1 - LAMBDA], [1, -LAMBDA], later, axis=0, zi=LAMBDA * later[:1])
            rows["share"][:turns] = targets[::-1]
            samples[game.seats].append(rows[:turns])
    return {seats: dice.permutation(np.concatenate(rows)) for seats, rows in samples.items()}


def mix_seats(sums: Array) -> Array:
    """Returns for each seat the mean of its rivals' sums. This is its own transpose, so it also serves backwards."""
    return (sums.sum(axis=1, keepdims=True) - sums) / (sums.shape[1] - 1)


def gradients(weights: Weights, batch: Array) -> Weights:
    """Returns the gradients of the cross-entropy for a batch with one row for each position and a column per seat."""
    samples = batch.reshape(-1)
    active = samples["active"][np.arange(MAX_ACTIVE) < samples["count"][:, None]]
    starts = np.concatenate([[0], np.cumsum(samples["count"])])
    features = csr_array((np.ones(len(active), np.float32), active, starts), (len(samples), FEATURES))
    first, second, output = weights["first_weights"], weights["second_weights"], weights["output_weights"]
    hidden = np.maximum(features @ first + samples["numbers"] @ first[:NUMBERS], 0)
    sums = (hidden @ second).reshape(*batch.shape, 2 * SECOND)
    units = np.maximum(sums[..., :SECOND] + mix_seats(sums[..., SECOND:]), 0)
    shares = softmax(batch["sharpness"] * (units @ output - TIME_WEIGHT * batch["time"]), axis=1)

    error = batch["sharpness"] * (shares - batch["share"])
    unit_errors = error[..., None] * output * (units > 0)
    sum_errors = np.concatenate([unit_errors, mix_seats(unit_errors)], axis=2).reshape(len(samples), -1)
    hidden_errors = sum_errors @ second.T * (hidden > 0)
    first_gradient = features.T @ hidden_errors
    first_gradient[:NUMBERS] = samples["numbers"].T @ hidden_errors
    return {
        "first_weights": first_gradient,
        "second_weights": hidden.T @ sum_errors,
        "output_weights": error.reshape(-1) @ units.reshape(-1, SECOND),
    }


class Adam:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.steps = weights, 0
        self.moments = {name: np.zeros((2, *values.shape), np.float32) for name, values in weights.items()}

    def step(self, batches: list[Array], rate: float) -> None:
        self.steps += 1
        parts = [gradients(self.weights, batch) for batch in batches if len(batch)]
        for name, (first, second) in self.moments.items():
            gradient = sum(part[name] for part in parts) + WEIGHT_DECAY * self.weights[name]
            first += 0.1 * (gradient - first)
            second += 0.005 * (gradient**2 - second)
            self.weights[name] -= rate * min(1, self.steps / 200) * first / (np.sqrt(second) + 1e-3)


def random_weights(rng: np.random.Generator) -> Weights:
    return {
        "first_weights": rng.normal(0.005, 0.05, (FEATURES, HIDDEN)).astype(np.float32),
        "second_weights": rng.normal(0.02, 0.12, (HIDDEN, 2 * SECOND)).astype(np.float32),
        "output_weights": np.resize(np.float32([0.5, -0.5]), SECOND),
    }


@click.command(help=__doc__)
@click.option("--generations", default=100, help="Each has 500 games.")
@click.option("--rate", default=0.002, help="The first learning rate. It falls in equal steps to the last.")
@click.option("--last-rate", default=0.0)
@click.option("--seed", default=1)
@click.option("--from-scratch", is_flag=True, help="Start with random weights, as is needed after a change of shape.")
def main(generations: int, rate: float, last_rate: float, seed: int, from_scratch: bool) -> None:
    if from_scratch:
        np.savez(FOLDER / "race.npz", **random_weights(np.random.default_rng(seed)))
    optimiser, rng = Adam({name: values.copy() for name, values in load_network().items()}), random.Random(seed)
    positions = 0
    for generation_rate in np.linspace(rate, last_rate, generations, endpoint=False).tolist():
        samples = play_games(optimiser.weights, 50, 10, rng).values()
        for step in range(STEPS):
            optimiser.step([rows[step::STEPS] for rows in samples], generation_rate)
        positions += sum(map(len, samples))
    np.savez_compressed(FOLDER / "race.npz", **{name: np.float16(values) for name, values in optimiser.weights.items()})
    print(f"trained on {positions:,} positions")


if __name__ == "__main__":
    main()
