"""Fits win probabilities to the results of games, on both scales. Name games or `races` to fit only those.

For a game with points it fits the logistic curve from a lead to a probability, round by round. The races' network
learns from its own later evaluations, which leaves it too cautious, so its log-odds are stretched by a factor for each
number of seats. That changes how the engine plays.

The part `race-scales` must be run separately, after everything that changes play. It fits the reported probabilities of
the races, with two more factors for each scale, game and number of seats.
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from benchmarks.matches import default_rules
from benchmarks.self_play import EvaluatedGame, evaluate_games
from benchmarks.tuning.training import round_weights, save
from kifu.core.engine.compiled.race.state import INPUTS
from kifu.core.engine.win_probability import Scale, decidedness, load_weights

GAMES = {"Territorial": (500, 16), "CheGo": (120, 12)}  # the games for each scale, and the number of rounds
RACES, SEATS = ("Igel", "Urigel"), (2, 3, 4)
STRETCH_GAMES, SCALE_GAMES = 200, 300
FIRST_SEED = 10**6  # the benchmarks use other seeds


def play(name: str, scale: Scale, games: int, seats: int = 2) -> list[EvaluatedGame]:
    return list(evaluate_games(default_rules(name, seats), scale, range(FIRST_SEED, FIRST_SEED + games)))


def log_loss(odds: np.ndarray, share: np.ndarray) -> float:
    return -np.mean(share * log_expit(odds) + (1 - share) * log_expit(-odds))


def fit_spreads(name: str, scale: Scale) -> list[float]:
    """Returns the spread for each round. Its logarithm is fitted as a parabola, which keeps it smooth with few
    games.
    """
    games, rounds = GAMES[name]
    samples = [
        (number, evaluation.margin, game.shares[0])
        for game in play(name, scale, games)
        for number, evaluation in game.evaluations
        if scale is Scale.HUMAN or not evaluation.exact
    ]
    number, margin, share = np.array(samples, float).T

    def spreads(terms: np.ndarray, number: np.ndarray) -> np.ndarray:
        return np.exp(np.polyval(terms, np.minimum(number, rounds) / rounds))

    best = minimize(lambda terms: log_loss(margin / spreads(terms, number), share), [0, 0, 1]).x
    return spreads(best, np.arange(1, rounds + 1)).round(2).tolist()


def fit_factors(games: list[EvaluatedGame], terms: Callable[[tuple[float, ...]], list[float]]) -> list[float]:
    """Returns the weights of these terms in the factor that multiplies the log-odds."""
    evaluations = [evaluation.shares for game in games for _, evaluation in game.evaluations]
    odds, parts = np.log(np.clip(evaluations, 1e-3, 1)), np.array([terms(evaluation) for evaluation in evaluations])
    shares = np.array([game.shares for game in games for _ in game.evaluations])

    def loss(weights: np.ndarray) -> float:
        return -np.mean(shares * log_softmax((parts @ weights)[:, None] * odds, axis=1))

    return minimize(loss, np.ones(parts.shape[1]), bounds=[(0, None)] * parts.shape[1]).x.tolist()


def fit_stretch(seats: int) -> float:
    games = [game for name in RACES for game in play(name, Scale.ENGINE, STRETCH_GAMES, seats)]
    return fit_factors(games, lambda _: [1])[0]


def fit_race_scale(name: str, scale: Scale, seats: int) -> list[float]:
    games = play(name, scale, SCALE_GAMES, seats)
    return [
        round(factor, 2)
        for factor in fit_factors(games, lambda evaluation: [1 - decidedness(evaluation), decidedness(evaluation)])
    ]


def fit_game(name: str) -> None:
    engine, human = load_weights("spreads"), load_weights("human")
    human["spreads"][name] = fit_spreads(name, Scale.HUMAN)
    engine[name] = fit_spreads(name, Scale.ENGINE)
    print(f"{name}: spreads {engine[name]} between engines, and {human['spreads'][name]} between the middle levels")
    save("spreads", engine)
    save("human", human)


def fit_races() -> None:
    """Stretches the network's output. Five and six seats take the factor of four."""
    stretch = np.pad([fit_stretch(seats) for seats in SEATS], (0, 2), mode="edge")
    print(f"the log-odds are stretched by {stretch.round(2)}")
    network = np.array(load_weights("race")["network"])
    network[INPUTS + 1 :: 2] *= stretch[:, None]
    save(
        "race", {"chip": (stretch * load_weights("race")["chip"]).round(3).tolist(), "network": round_weights(network)}
    )


def fit_race_scales() -> None:
    factors = {
        scale: {name: [fit_race_scale(name, scale, seats) for seats in SEATS] for name in RACES} for scale in Scale
    }
    print(factors)
    save("race_scales", factors)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*GAMES, "races"]:
        if part == "races":
            fit_races()
        elif part == "race-scales":
            fit_race_scales()
        else:
            fit_game(part)
