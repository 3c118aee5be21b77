"""Fits winning chances to the results of games, on both scales. Name games to fit only those, or `races`.

For a game of points, that is the logistic curve from a lead to a chance, round by round. The races' network learns
from its own later opinions, which leaves it too cautious, so its log-odds are stretched by a factor for each number
of seats; another says how much of them holds between the middle levels.
"""

import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from benchmarks.matches import standard
from benchmarks.self_play import Thoughts, many_thoughts
from benchmarks.tuning.training import rounded, save
from kifu.core.search.fitted import fitted
from kifu.core.search.kernels.race.layout import INPUTS
from kifu.core.search.scales import Scale

GAMES = {"Territorial": (500, 16), "CheGo": (120, 12)}  # games a scale, rounds
RACES, RACE_GAMES = ("Igel", "Urigel"), {Scale.ENGINE: 200, Scale.HUMAN: 150}
FIRST_SEED = 10**6  # the benchmarks test on others


def play(name: str, scale: Scale, games: int, seats: int = 2) -> list[Thoughts]:
    return list(many_thoughts(standard(name, seats), scale, range(FIRST_SEED, FIRST_SEED + games)))


def surprise(odds: np.ndarray, share: np.ndarray) -> float:
    return -np.mean(share * log_expit(odds) + (1 - share) * log_expit(-odds))


def fit_spreads(name: str, scale: Scale) -> list[float]:
    """The spread's logarithm is a parabola in the round, which keeps the few games from making it jump about."""
    games, rounds = GAMES[name]
    samples = [
        (number, view.margin, game.shares[0])
        for game in play(name, scale, games)
        for number, view in game.views
        if scale is Scale.HUMAN or not view.exact
    ]
    number, margin, share = np.array(samples, float).T

    def spreads(terms: np.ndarray, number: np.ndarray) -> np.ndarray:
        return np.exp(np.polyval(terms, np.minimum(number, rounds) / rounds))

    best = minimize(lambda terms: surprise(margin / spreads(terms, number), share), [0, 0, 1]).x
    return spreads(best, np.arange(1, rounds + 1)).round(2).tolist()


def fit_factor(played: list[Thoughts]) -> float:
    chances = np.array([view.shares for game in played for _, view in game.views]).clip(1e-3)
    shares = np.array([game.shares for game in played for _ in game.views])
    (factor,) = minimize(lambda factor: -np.mean(shares * log_softmax(factor * np.log(chances), axis=1)), [1]).x
    return float(factor)


def fit_game(name: str) -> None:
    engine, human = fitted("spreads"), fitted("human")
    human["spreads"][name] = fit_spreads(name, Scale.HUMAN)
    engine[name] = fit_spreads(name, Scale.ENGINE)
    print(f"{name}: spreads {engine[name]} between engines, and {human['spreads'][name]} between the middle levels")
    save("spreads", engine)
    save("human", human)


def fit_races() -> None:
    """Five and six seats take the factor of four."""
    stretches = [
        fit_factor([game for name in RACES for game in play(name, Scale.ENGINE, RACE_GAMES[Scale.ENGINE], seats)])
        for seats in (2, 3, 4)
    ]
    stretch = np.pad(stretches, (0, 2), mode="edge")
    human, network = fitted("human"), np.array(fitted("race")["network"])
    for name in RACES:
        human["trust"][name] = round(fit_factor(play(name, Scale.HUMAN, RACE_GAMES[Scale.HUMAN])) / stretch[0], 2)
    print(f"the log-odds are stretched by {stretch.round(2)}, and between the middle levels {human['trust']} holds")
    network[INPUTS + 1 :: 2] *= stretch[:, None]
    save("race", {"chip": (stretch * fitted("race")["chip"]).round(3).tolist(), "network": rounded(network)})
    save("human", human)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*GAMES, "races"]:
        if part == "races":
            fit_races()
        else:
            fit_game(part)
