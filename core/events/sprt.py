"""The sequential probability ratio test (SPRT), which decides between two Elo differences from pairs of games.

This is the generalised SPRT on the pentanomial model. The two games of a pair share their opening, so the pair is one
observation with five possible scores. Each hypothesis fixes only the mean score, and is given the likeliest
distribution that has this mean.
"""

import math

LLR_BOUND = math.log(0.95 / 0.05)  # Wald's bound on the log-likelihood ratio, for two error rates of 5%
_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
_UNSEEN_COUNT = 1e-3  # keeps a distribution from ruling out the scores that have not occurred yet


class Sprt:
    """Tests "the first player is `elo1` stronger" against "the first player is only `elo0` stronger"."""

    def __init__(self, elo0: float, elo1: float) -> None:
        self.elos = elo0, elo1
        self.pairs = [0] * len(_PAIR_SCORES)  # the number of pairs with each score
        self.ratio = 0.0  # the log-likelihood ratio (LLR)

    @property
    def accepted(self) -> int | None:
        """Returns the accepted hypothesis, 0 or 1, or None while the test is undecided."""
        return None if abs(self.ratio) < LLR_BOUND else int(self.ratio > 0)

    def add(self, points: float) -> None:
        """Counts the first player's points from one pair of games, unless the test is already decided."""
        if self.accepted is None:
            self.pairs[round(2 * points)] += 1
            self.ratio = self._max_log_likelihood(self.elos[1]) - self._max_log_likelihood(self.elos[0])

    def _max_log_likelihood(self, elo: float) -> float:
        """Returns the empirical log-likelihood of the mean score that `elo` predicts, up to a constant."""
        from scipy.optimize import brentq

        mean = 1 / (1 + 10 ** (-elo / 400))
        terms = [(count or _UNSEEN_COUNT, score - mean) for count, score in zip(self.pairs, _PAIR_SCORES, strict=True)]

        def slope(multiplier: float) -> float:
            return sum(count * deviation / (1 + multiplier * deviation) for count, deviation in terms)

        # Between these limits, the Lagrange multiplier keeps every probability positive.
        almost_one = 1 - 1e-12
        multiplier = brentq(slope, -almost_one / (1 - mean), almost_one / mean)
        return -sum(count * math.log1p(multiplier * deviation) for count, deviation in terms)
