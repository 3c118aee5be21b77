"""Fits win probabilities to the results of games, on both scales. Name games or `races` to fit only those.

For a game with points it fits the logistic curve from a lead to a probability, round by round. For the races it fits
two factors for the network's log-odds, for each scale, game and number of seats.
"""

import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from benchmarks.matches import default_rules
from benchmarks.self_play import EvaluatedGame, evaluate_games
from benchmarks.tuning.training import save
from kifu.core.engine.win_probability import Scale, decidedness, load_weights

GAMES = {"Territorial": (500, 16), "CheGo": (120, 12)}  # the games for each scale, and the number of rounds
RACES, SEATS = ("Igel", "Urigel"), (2, 3, 4)
RACE_GAMES = 200  # for each scale, game and number of seats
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


def fit_race_factors(name: str, scale: Scale, seats: int) -> list[float]:
    """Returns the factors that multiply the log-odds in an even and in a decided position."""
    games = play(name, scale, RACE_GAMES, seats)
    evaluations = [evaluation.shares for game in games for _, evaluation in game.evaluations]
    odds, decided = np.log(np.clip(evaluations, 1e-3, 1)), np.array(list(map(decidedness, evaluations)))
    shares = np.array([game.shares for game in games for _ in game.evaluations])

    def loss(factors: np.ndarray) -> float:
        return -np.mean(shares * log_softmax(np.interp(decided, (0, 1), factors)[:, None] * odds, axis=1))

    return minimize(loss, [1, 1], bounds=[(0, None)] * 2).x.round(2).tolist()


def fit_game(name: str) -> None:
    engine, human = load_weights("spreads"), load_weights("human")
    human["spreads"][name] = fit_spreads(name, Scale.HUMAN)
    engine[name] = fit_spreads(name, Scale.ENGINE)
    print(f"{name}: spreads {engine[name]} between engines, and {human['spreads'][name]} between the middle levels")
    save("spreads", engine)
    save("human", human)


def fit_races() -> None:
    factors = {
        scale: {name: [fit_race_factors(name, scale, seats) for seats in SEATS] for name in RACES} for scale in Scale
    }
    print(factors)
    save("race_scales", factors)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*GAMES, "races"]:
        if part == "races":
            fit_races()
        else:
            fit_game(part)
