"""Averages with 95% intervals, over games that may belong together."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from kifu.core.stats.results import Result, Rotations

Z = 1.96
Amounts = Mapping[Hashable, tuple[float, float]]  # for each thing measured: how much, out of how many


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def less(self, amount: float) -> "Estimate":
        return Estimate(self.mean - amount, self.low - amount, self.high - amount)


class Ratio:
    """A total over a count, where each addition is independent of the others."""

    def __init__(self) -> None:
        self.total = self.count = 0.0
        self._parts = 0
        self._squares = [0.0, 0.0, 0.0]

    def add(self, total: float, count: float) -> None:
        self.total, self.count, self._parts = self.total + total, self.count + count, self._parts + (count > 0)
        for index, product in enumerate((total * total, total * count, count * count)):
            self._squares[index] += product

    def mean(self) -> Estimate | None:
        """One observation has no interval, and gets itself for both ends."""
        from scipy.special import stdtrit

        if not self.count:
            return None
        mean, parts = self.total / self.count, self._parts
        if parts < 2:
            return Estimate(mean, mean, mean)
        reach = stdtrit(parts - 1, 0.975) * math.sqrt(self._scatter() * parts / (parts - 1)) / self.count
        return Estimate(mean, mean - float(reach), mean + float(reach))

    def share(self, z: float = Z) -> Estimate | None:
        """Wilson's interval, on as many coin tosses as would scatter this much."""
        if not self.count:
            return None
        share = self.total / self.count
        toss = share * (1 - share)
        # Two observations' worth of doubt keeps a handful of equal results from looking certain.
        scatter = (self._scatter() * self._parts / self.count + 2 * toss) / (self._parts + 2)
        tosses = self.count * toss / scatter if toss > 0 else self._parts
        centre, pull = share + z**2 / (2 * tosses), 1 + z**2 / tosses
        reach = z * math.sqrt(max(toss, 0) / tosses + (z / (2 * tosses)) ** 2)
        return Estimate(share, max(0, min(share, (centre - reach) / pull)), min(1, max(share, (centre + reach) / pull)))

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

    def _observe(self, games: Iterable[Amounts]) -> None:
        sums: dict[Hashable, tuple[float, float]] = {}
        for amounts in games:
            for key, (total, count) in amounts.items():
                earlier = sums.get(key, (0, 0))
                sums[key] = earlier[0] + total, earlier[1] + count
        for key, (total, count) in sums.items():
            self._ratios[key].add(total, count)
