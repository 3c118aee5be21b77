"""A sequential test of "the first player is ELO1 stronger" against "only ELO0", on whole pairs of games."""

import math

from scipy.optimize import brentq

BOUND = math.log(0.95 / 0.05)  # both error rates are 5%
_SCORES = (0, 0.25, 0.5, 0.75, 1)


class Sprt:
    def __init__(self, elo0: float, elo1: float) -> None:
        self.elos = elo0, elo1
        self.pairs = [0] * len(_SCORES)
        self.ratio = 0.0  # the logarithm of the likelihood ratio

    @property
    def accepted(self) -> int | None:
        """Which of the two, once that is settled."""
        return None if abs(self.ratio) < BOUND else int(self.ratio > 0)

    def add(self, points: float) -> None:
        """The first player's points from one pair."""
        if self.accepted is None:
            self.pairs[round(2 * points)] += 1
            self.ratio = self._best_likelihood(self.elos[1]) - self._best_likelihood(self.elos[0])

    def _best_likelihood(self, elo: float) -> float:
        """Over all distributions of a pair's score that have this mean, up to a constant."""
        mean = 1 / (1 + 10 ** (-elo / 400))
        # A trace of every outcome keeps the distribution from ruling out those not yet seen.
        terms = [(count or 1e-3, score - mean) for count, score in zip(self.pairs, _SCORES, strict=True)]
        edge = 1 - 1e-12
        tilt = brentq(lambda tilt: sum(n * gap / (1 + tilt * gap) for n, gap in terms), -edge / (1 - mean), edge / mean)
        return -sum(count * math.log1p(tilt * gap) for count, gap in terms)
