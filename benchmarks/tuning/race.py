"""Tunes the races' evaluation by self-play, one turn deep (TD(λ)), over all seat counts and both games.

Urigel is played with cards dealt at random for about their price and without sales, so that the weight of a chip shows.
"""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click
import numba
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.tuning.training import Array, Network, round_weights, save
from kifu.core.engine.compiled.race.evaluation import STANDARD_RACE_STEPS, fill_features, prepare_features
from kifu.core.engine.compiled.race.moves import apply_roll, keep_spare_die
from kifu.core.engine.compiled.race.search import evaluate_ply, play_best_leg
from kifu.core.engine.compiled.race.searcher import RaceSearch
from kifu.core.engine.compiled.race.state import INPUTS, OVER, ROLL, SEATS, SPARE, TURBO
from kifu.core.engine.win_probability import load_weights
from kifu.core.games.race.igel import Igel
from kifu.core.games.race.powers import POWERS
from kifu.core.games.race.urigel import Urigel

LAMBDA = 0.96
SAMPLE_RATE = 0.08  # the fraction of positions that become samples
MAX_TURNS = 1500  # a game is cut off after this many
RULE_SETS = [
    *[(Urigel, {}, seats) for seats in (2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 6)],
    *[(Igel, {}, seats) for seats in (2, 2, 2, 3, 3, 4, 4, 5, 6)],
    (Igel, {"Rules": "Sandwich Tube Anarcho Memory"}, 2),
    (Igel, {"Lanes": "3", "Columns": "6"}, 3),
    (Urigel, {"Lanes": "4", "Columns": "12"}, 2),
]
SHARPNESS = 33  # its index among the features
# A sample has one row for each seat: the network's inputs, and then these columns.
TARGET, PRESENT, CHIPS, CARDS, WIDTH = INPUTS, INPUTS + 1, INPUTS + 2, INPUTS + 3, INPUTS + 13


@numba.njit(nogil=True)
def write_sample(work: Any, state: Any, sample: Array) -> None:
    """Writes one position's training inputs for every seat."""
    prepare_features(work, state)
    for seat in range(work.seats):
        fill_features(work, state, seat)
        for index in range(INPUTS):
            sample[seat, index] = work.features[index]
        sample[seat, PRESENT], sample[seat, CHIPS] = 1, state.chips[seat] / work.seats
        for card in range(10 * work.auctions):
            sample[seat, CARDS + card] = (
                (state.powers[seat] >> card & 1) * work.steps_left[seat] / STANDARD_RACE_STEPS / work.seats
            )


@numba.njit(nogil=True)
def play_games(work: Any, states: Any, samples: Array, seed: int) -> None:
    """Fills `samples` with positions and their TD(λ) targets, from games that begin at states[0]."""
    np.random.seed(seed)
    values, slots, total, state = np.zeros((MAX_TURNS, SEATS)), np.zeros(MAX_TURNS, np.int64), 0, states[1]
    while total < len(samples):
        states[1] = states[0]
        for card in range(10 * work.auctions):
            if np.random.random() < 0.5:
                seat = np.random.randint(work.seats)
                state.powers[seat] |= 1 << card
                state.chips[seat] += max(0, int(work.prices[card] * np.random.uniform(0, 2) + np.random.normal(0, 3)))
        turns = 0
        while state.phase != OVER and turns < MAX_TURNS - 1:
            if state.phase <= ROLL:
                evaluate_ply(work, states, 1)
                for seat in range(work.seats):
                    values[turns, seat] = work.shares[1, seat]
                slots[turns] = total if total < len(samples) and np.random.random() < SAMPLE_RATE else -1
                if slots[turns] >= 0:
                    write_sample(work, state, samples[total])
                    total += 1
                turns += 1
            if state.phase == SPARE:
                keep_spare_die(state, np.random.randint(work.lanes) + 1)
            if state.phase == ROLL:
                one = np.random.randint(work.lanes + work.auctions) + 1
                two = np.random.randint(work.lanes + work.auctions) + 1 if state.powers[state.mover] & TURBO else 0
                apply_roll(work, state, min(one, two), max(one, two))
            else:
                play_best_leg(work, states, 1)
        evaluate_ply(work, states, 1)
        for seat in range(work.seats):
            target = work.shares[1, seat]
            for turn in range(turns - 1, -1, -1):
                if slots[turn] >= 0:
                    samples[slots[turn], seat, TARGET] = target
                target = (1 - LAMBDA) * values[turn, seat] + LAMBDA * target


def generate_samples(weights: Array, chip: Array, prices: Array, positions: int, seed: int, jobs: int) -> Array:
    """Plays games under all the rule sets with these weights, and returns the samples."""

    def batch(number: int) -> Array:
        game_class, options, seats = RULE_SETS[number]
        search = RaceSearch(game_class(options, seats))
        search.memory.weights, search.memory.chip = weights, chip[seats - 2]
        search.memory.prices[: len(POWERS)] = prices[:, seats - 2]
        search.load(search.game.start())
        samples = np.zeros((positions // len(RULE_SETS), SEATS, WIDTH), np.float32)
        play_games(search.memory, np.asarray(search.states), samples, seed * 100 + number)
        return samples

    with ThreadPoolExecutor(jobs) as pool:
        return np.concatenate(list(pool.map(batch, range(len(RULE_SETS)))))


def fit_weights(samples: Array, weights: Array, chip: Array, prices: Array, rate: float, with_prices: bool) -> Any:
    """Fits the network to the samples, and then the weight of a chip. Returns the weights, chip weights and prices."""
    features, targets, present = samples[..., :INPUTS], samples[..., TARGET], samples[..., PRESENT] > 0
    stages, sharpness = present.sum(1) - 2, samples[:, :1, SHARPNESS]
    network = Network(features[:, 0], SEATS - 1, weights if weights.any() else None, np.random.default_rng(1))
    card_value = np.einsum("isc,ci->is", samples[..., CARDS:], prices[:, stages])
    net_chips, absent = samples[..., CHIPS] - card_value, np.where(present, 0, -1e4)

    def loss_gradient(picked: Array, outputs: Array) -> Array:
        log_odds = sharpness[picked] * (outputs - chip[stages[picked], None] * net_chips[picked]) + absent[picked]
        return sharpness[picked] * (softmax(log_odds, axis=1) - targets[picked])

    network.fit(features, stages, loss_gradient, 2500, rate)
    raw, subset = network.raw, slice(None, None, 3)
    hidden = np.maximum(features[subset] @ raw[:INPUTS] + raw[INPUTS::2][stages[subset], None], 0)
    base = sharpness[subset] * np.einsum("ish,ih->is", hidden, raw[INPUTS + 1 :: 2][stages[subset]]) + absent[subset]

    def best_fit(terms: Array, chosen: Array, start: Array) -> Array:
        terms, fixed, wanted = terms * sharpness[subset][chosen, None], base[chosen], targets[subset][chosen]

        def loss(factors: Array) -> tuple[float, Array]:
            logs = log_softmax(fixed + terms @ factors, axis=1)
            return -(wanted * logs).sum(), np.einsum("is,isf->f", np.exp(logs) - wanted, terms)

        return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 25}).x

    chip, prices = chip.copy(), prices.copy()
    for stage in range(SEATS - 1):
        chosen = stages[subset] == stage
        if with_prices:
            start = chip[stage] * np.array([-1, *prices[:, stage]])
            factors = best_fit(samples[subset][chosen][..., CHIPS:], chosen, start)
            chip[stage], prices[:, stage] = -factors[0], factors[1:] / -factors[0]
        else:
            (chip[stage],) = best_fit(-net_chips[subset][chosen][..., None], chosen, chip[stage : stage + 1])
    return raw, chip, prices


@click.command(help=__doc__)
@click.option("--generations", default=10)
@click.option("--positions", default=100_000, help="In each generation.")
@click.option("--rate", default=0.004)
@click.option("--seed", default=1)
@click.option("--jobs", default=2)
@click.option("--with-prices", is_flag=True, help="Also guess the cards' prices, which the balance study measures.")
def main(generations: int, positions: int, rate: float, seed: int, jobs: int, with_prices: bool) -> None:
    weights, chip = np.array(load_weights("race")["network"], np.float32), np.array(load_weights("race")["chip"])
    prices, recent = np.array([load_weights("prices")[card] for card in POWERS], float), deque[Array](maxlen=2)
    for number in range(generations):
        recent.append(generate_samples(weights, chip, prices, positions, seed * 1000 + number, jobs))
        weights, chip, prices = fit_weights(np.concatenate(recent), weights, chip, prices, rate, with_prices)
        save("race", {"chip": chip.round(3).tolist(), "network": round_weights(weights)})
        save("prices", dict(zip(POWERS, prices.round(1).tolist(), strict=True)))
        print(f"generation {number + 1}: chips {chip.round(2)}, prices for two {prices[:, 0].round(1)}", flush=True)


if __name__ == "__main__":
    main()
