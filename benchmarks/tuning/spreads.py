"""Fits winning chances to the results of self-play.

For a game of points, that is the logistic curve from a lead to a chance, round by round. The races' network learns
from its own later opinions, which leaves it too cautious, so its log-odds are stretched by one factor.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, logit

from benchmarks.matches import standard
from benchmarks.self_play import many_thoughts
from benchmarks.tuning.training import rounded, save
from kifu.core.search.fitted import fitted
from kifu.core.search.kernels.race.layout import INPUTS

GAMES = {"Territorial": (20_000, 600, 16), "CheGo": (400, 200, 12)}  # nodes, games, rounds
RACES, RACE_NODES, RACE_SEEDS = ("Igel", "Urigel"), 500, range(10**6, 10**6 + 300)


def surprise(odds: np.ndarray, share: np.ndarray) -> float:
    return -np.mean(share * log_expit(odds) + (1 - share) * log_expit(-odds))


def fit(name: str, nodes: int, games: int, rounds: int) -> list[float]:
    """The spread's logarithm is a parabola in the round, which keeps the few games from making it jump about."""
    played = many_thoughts(standard(name), nodes, range(10**6, 10**6 + games))
    samples = [(number, view.margin, game.share) for game in played for number, view in game.views if not view.exact]
    number, margin, share = np.array(samples, float).T

    def spreads(terms: np.ndarray, number: np.ndarray) -> np.ndarray:
        return np.exp(np.polyval(terms, np.minimum(number, rounds) / rounds))

    best = minimize(lambda terms: surprise(margin / spreads(terms, number), share), [0, 0, 1]).x
    return spreads(best, np.arange(1, rounds + 1)).round(2).tolist()


def stretch_races() -> None:
    played = [game for name in RACES for game in many_thoughts(standard(name), RACE_NODES, RACE_SEEDS)]
    chance, share = np.array([(view.shares[0], game.share) for game in played for _, view in game.views]).T
    (factor,) = minimize(lambda factor: surprise(factor * logit(chance.clip(1e-3, 1 - 1e-3)), share), [1]).x
    print(f"the races' log-odds are stretched by {factor:.2f}")
    network = np.array(fitted("race")["network"])
    network[INPUTS + 1 :: 2] *= factor
    save("race", {"chip": round(factor * fitted("race")["chip"], 3), "network": rounded(network)})


if __name__ == "__main__":
    save("spreads", {name: fit(name, *settings) for name, settings in GAMES.items()})
    stretch_races()
