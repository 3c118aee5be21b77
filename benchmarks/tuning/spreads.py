"""Fits, round by round, the logistic curve from a lead in points to a winning chance."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from benchmarks.matches import standard
from benchmarks.self_play import many_thoughts
from benchmarks.tuning.training import save

GAMES = {"Territorial": (20_000, 500, 16), "CheGo": (400, 200, 12)}  # nodes, games, rounds


def fit(name: str, nodes: int, games: int, rounds: int) -> list[float]:
    """The spread's logarithm is a parabola in the round, which keeps the few games from making it jump about."""
    played = many_thoughts(standard(name), nodes, range(10**6, 10**6 + games))
    samples = [(number, view.margin, game.share) for game in played for number, view in game.views if not view.exact]
    number, margin, share = np.array(samples, float).T

    def spreads(terms: np.ndarray, number: np.ndarray) -> np.ndarray:
        return np.exp(np.polyval(terms, np.minimum(number, rounds) / rounds))

    def loss(terms: np.ndarray) -> float:
        odds = margin / spreads(terms, number)
        return -np.mean(share * log_expit(odds) + (1 - share) * log_expit(-odds))

    return spreads(minimize(loss, [0, 0, 1]).x, np.arange(1, rounds + 1)).round(2).tolist()


if __name__ == "__main__":
    save("spreads", {name: fit(name, *settings) for name, settings in GAMES.items()})
