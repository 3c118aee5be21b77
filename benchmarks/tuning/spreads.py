"""Fits win probabilities to the results of games, on both scales. Name games or `races` to fit only those.

For a game with points it fits the logistic curve from a lead to a probability, round by round. For the races it fits
the factor by which the human scale multiplies the network's log-odds.
"""

import sys

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, log_softmax

from benchmarks.matches import default_rules
from benchmarks.self_play import EvaluatedGame, evaluate_games
from benchmarks.tuning.training import save
from kifu.core.engine.win_probability import Scale, load_weights

GAMES = {"Territorial": (500, 16), "CheGo": (120, 12)}  # the games for each scale, and the number of rounds
RACES, SEATS = ("Igel", "Urigel"), (2, 3, 4)
RACE_GAMES = 120  # for each race and number of seats
FIRST_SEED = 10**6  # the benchmarks use other seeds


def play(name: str, scale: Scale, games: int, seats: int = 2) -> list[EvaluatedGame]:
    return list(evaluate_games(default_rules(name, seats), scale, range(FIRST_SEED, FIRST_SEED + games)))


def log_loss(odds: np.ndarray, share: np.ndarray) -> float:
    return -np.mean(share * log_expit(odds) + (1 - share) * log_expit(-odds))


def fit_spreads(name: str, scale: Scale) -> list[float]:
    """Returns the spread for each round. Its logarithm is fitted as a parabola, which keeps it smooth."""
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


def fit_race_factor(name: str) -> float:
    games = [game for seats in SEATS for game in play(name, Scale.HUMAN, RACE_GAMES, seats)]
    odds = [np.log(np.clip([evaluation.shares for _, evaluation in game.evaluations], 1e-3, 1)) for game in games]

    def loss(factor: float) -> float:
        return -sum(np.sum(game.shares * log_softmax(factor * rows, 1)) for game, rows in zip(games, odds, strict=True))

    return round(float(minimize_scalar(loss).x), 2)


def fit_game(name: str) -> None:
    engine, human = load_weights("spreads"), load_weights("human")
    human["spreads"][name] = fit_spreads(name, Scale.HUMAN)
    engine[name] = fit_spreads(name, Scale.ENGINE)
    print(f"{name}: spreads {engine[name]} between engines, and {human['spreads'][name]} between the middle levels")
    save("spreads", engine)
    save("human", human)


def fit_races() -> None:
    factors = {name: fit_race_factor(name) for name in RACES}
    print(factors)
    save("race_scales", factors)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*GAMES, "races"]:
        if part == "races":
            fit_races()
        else:
            fit_game(part)
