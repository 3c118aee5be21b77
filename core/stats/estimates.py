"""Averages with 95% intervals, over games that may belong together."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from kifu.core.stats.results import Result, Rotations

Z = 1.96
TAIL = 0.025  # of a 95% interval, on each side
FEWEST_ALIKE = 6  # fewer equal results than this are no surprise, even from a fair coin
_PRIOR_PARTS = 4
Amounts = Mapping[Hashable, tuple[float, float]]  # for each thing measured: how much, out of how many


class Estimate(NamedTuple):
    """An end is infinite if the games are too few to bound it."""

    mean: float
    low: float
    high: float

    def less(self, amount: float) -> "Estimate":
        return Estimate(self.mean - amount, self.low - amount, self.high - amount)


def binomial_interval(share: float, tosses: float, tail: float = TAIL) -> Estimate:
    """The Clopper-Pearson interval, which holds however few the tosses are. They need not be a whole number."""
    from scipy.special import betaincinv

    wins, losses = share * tosses, (1 - share) * tosses
    low = float(betaincinv(wins, losses + 1, tail)) if wins > 1e-9 else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - tail)) if losses > 1e-9 else 1.0
    return Estimate(share, low, high)


class Ratio:
    """A total over a count. Each addition is one part: a game, or several games that belong together.

    The parts are taken to be independent, unless the caller says that they are worth only `independent` games.
    """

    def __init__(self) -> None:
        self.total = self.count = 0.0
        self._parts = self._games = 0
        self._squares = [0.0, 0.0, 0.0]

    def add(self, total: float, count: float, games: int = 1) -> None:
        self.total += total
        self.count += count
        if count:
            self._parts += 1
            self._games += games
        for index, product in enumerate((total * total, total * count, count * count)):
            self._squares[index] += product

    def observations(self, independent: float = math.inf) -> float:
        return min(self._parts, independent)

    def mean(self, independent: float = math.inf) -> Estimate | None:
        """Student's interval."""
        from scipy.special import stdtrit

        if not self.count:
            return None
        mean, observations = self.total / self.count, self.observations(independent)
        all_alike = self._scatter() <= 1e-12 * self._squares[0]
        if observations < (FEWEST_ALIKE if all_alike else 2):
            return Estimate(mean, -math.inf, math.inf)
        if all_alike:  # this share of the games might still differ by a point or a turn
            reach = binomial_interval(0, observations).high
        else:
            error = math.sqrt(self._scatter() * self._parts / (observations - 1)) / self.count
            reach = float(stdtrit(observations - 1, 1 - TAIL)) * error
        return Estimate(mean, mean - reach, mean + reach)

    def share(self, independent: float = math.inf) -> Estimate | None:
        return binomial_interval(self.total / self.count, self.tosses(independent)) if self.count else None

    def tosses(self, independent: float = math.inf) -> float:
        """The number of coin tosses whose share would vary as much as this one. It needs at least one part."""
        share, parts = self.total / self.count, self._parts
        toss = share * (1 - share)
        if toss <= 0:
            return self.observations(independent)
        # A few imagined parts, each as variable as can be, keep a handful of similar results from looking certain.
        imagined = _PRIOR_PARTS * toss * self._games / parts
        variance = (self._scatter() * parts / self.count + imagined) / (parts + _PRIOR_PARTS)
        return self.count * toss / variance * self.observations(independent) / parts

    def _scatter(self) -> float:
        mean, (totals, products, counts) = self.total / self.count, self._squares
        return max(0.0, totals - 2 * mean * products + mean * mean * counts)


class Measures:
    """Many ratios over the same games. A rotation counts as one observation."""

    def __init__(self) -> None:
        self._ratios: defaultdict[Hashable, Ratio] = defaultdict(Ratio)
        self._rotations: Rotations[Amounts] = Rotations()

    def add(self, result: Result, amounts: Amounts) -> None:
        self._observe(self._rotations.add(result, amounts))

    def __getitem__(self, key: Hashable) -> Ratio:
        for rotation in self._rotations.incomplete():
            self._observe(rotation)
        self._rotations = Rotations()
        return self._ratios[key]

    def _observe(self, games: Sequence[Amounts]) -> None:
        sums: dict[Hashable, tuple[float, float]] = {}
        for amounts in games:
            for key, (total, count) in amounts.items():
                earlier = sums.get(key, (0, 0))
                sums[key] = earlier[0] + total, earlier[1] + count
        for key, (total, count) in sums.items():
            self._ratios[key].add(total, count, len(games))
