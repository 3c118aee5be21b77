"""Fits winning chances to the results of games, on both scales. Name games or `races` to fit only those.

For a game of points, that is the logistic curve from a lead to a chance, round by round. The races' network learns
from its own later opinions, which leaves it too cautious, so its log-odds are stretched by a factor for each number
of seats. The engine plays by those. The part `trust` needs a run of its own, after all else that changes play: it
fits what is reported, by two more factors for each scale, game and number of seats.
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from benchmarks.matches import standard
from benchmarks.self_play import Thoughts, many_thoughts
from benchmarks.tuning.training import rounded, save
from kifu.core.engine.compiled.race.state import INPUTS
from kifu.core.engine.win_probability import Scale, decidedness, load_weights

GAMES = {"Territorial": (500, 16), "CheGo": (120, 12)}  # games a scale, rounds
RACES, SEATS = ("Igel", "Urigel"), (2, 3, 4)
STRETCH_GAMES, TRUST_GAMES = 200, 300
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


def fit_factors(played: list[Thoughts], terms: Callable[[tuple[float, ...]], list[float]]) -> list[float]:
    """The weights of these terms in the factor on the log-odds."""
    views = [view.shares for game in played for _, view in game.views]
    odds, parts = np.log(np.clip(views, 1e-3, 1)), np.array([terms(view) for view in views])
    shares = np.array([game.shares for game in played for _ in game.views])

    def loss(weights: np.ndarray) -> float:
        return -np.mean(shares * log_softmax((parts @ weights)[:, None] * odds, axis=1))

    return minimize(loss, np.ones(parts.shape[1]), bounds=[(0, None)] * parts.shape[1]).x.tolist()


def fit_stretch(seats: int) -> float:
    played = [game for name in RACES for game in play(name, Scale.ENGINE, STRETCH_GAMES, seats)]
    return fit_factors(played, lambda _: [1])[0]


def fit_trust(name: str, scale: Scale, seats: int) -> list[float]:
    played = play(name, scale, TRUST_GAMES, seats)
    return [round(each, 2) for each in fit_factors(played, lambda view: [1 - decidedness(view), decidedness(view)])]


def fit_game(name: str) -> None:
    engine, human = load_weights("spreads"), load_weights("human")
    human["spreads"][name] = fit_spreads(name, Scale.HUMAN)
    engine[name] = fit_spreads(name, Scale.ENGINE)
    print(f"{name}: spreads {engine[name]} between engines, and {human['spreads'][name]} between the middle levels")
    save("spreads", engine)
    save("human", human)


def fit_races() -> None:
    """Five and six seats take the factor of four."""
    stretch = np.pad([fit_stretch(seats) for seats in SEATS], (0, 2), mode="edge")
    print(f"the log-odds are stretched by {stretch.round(2)}")
    network = np.array(load_weights("race")["network"])
    network[INPUTS + 1 :: 2] *= stretch[:, None]
    save("race", {"chip": (stretch * load_weights("race")["chip"]).round(3).tolist(), "network": rounded(network)})


def fit_trusts() -> None:
    found = {scale: {name: [fit_trust(name, scale, seats) for seats in SEATS] for name in RACES} for scale in Scale}
    print(found)
    save("race_scales", found)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*GAMES, "races"]:
        if part == "races":
            fit_races()
        elif part == "trust":
            fit_trusts()
        else:
            fit_game(part)
