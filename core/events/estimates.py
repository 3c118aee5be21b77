"""Estimates means, shares and paired differences, each with a 95% confidence interval.

Games are not always independent. The games of a rotation share their opening and dice, so they form one cluster.
Bots may also repeat a game exactly: fingerprints find the repeats, which reduce the effective sample size.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice, PositionSetup, Symmetric, Symmetry
from kifu.core.actions import Action
from kifu.core.events.results import Result, Rotations
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES

_NEGLIGIBLE = 1e-15  # a game this unlikely does not occur twice by chance
_SIGNIFICANCE = 1e-3  # shared out among all possible games, in proportion to their probabilities


class Fingerprint(NamedTuple):
    digest: bytes  # equal for games with the same moves, and for their mirror images
    probability: float  # that chance alone produces these moves


def trusted_symmetries(game: AnyGame) -> Sequence[Symmetry]:
    """Returns a built-in game's symmetries. A variant may break those that it inherits, so it has only the identity."""
    if isinstance(game, Symmetric) and type(game) in BUILT_IN_GAMES:
        return game.symmetries()
    return [Symmetry(lambda action: action)]


def fingerprint_of(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> Fingerprint:
    """Returns a game's fingerprint, which is the same for all its mirror images."""
    cells = game.layout(states[0]).cells if isinstance(game, PositionSetup) else ""
    images = {
        (cells and symmetry.cells(cells), *map(str, map(symmetry.action, actions)))
        for symmetry in trusted_symmetries(game)
    }
    digest = hashlib.blake2b(repr(min(images)).encode(), digest_size=16).digest()
    return Fingerprint(digest, min(1.0, len(images) * _probability(game, states, actions)))


def _probability(game: AnyGame, states: Sequence[Any], actions: Sequence[Action]) -> float:
    """Returns the probability of the game's rolls or, if it has none, that of its moves in random play."""
    steps = list(zip(states, actions, strict=False))
    rolls = [step for step in steps if game.turn(step[0]).dice] if isinstance(game, Dice) else []
    probability = 1.0
    for state, action in rolls or steps:
        if rolls and isinstance(game, Dice):
            probability *= dict(game.odds(state)).get(action, 0.0)
        else:
            probability /= max(1, len(game.legal(state)))
        if probability < _NEGLIGIBLE:
            return 0.0
    return probability


class SampleSize:
    """Counts distinct games, and the games that are independent evidence.

    A small game played at random repeats itself, and each repeat is a new sample. A game that occurs more often than
    chance explains was copied, or was played by bots that do not vary. All its surplus copies are one observation.
    """

    def __init__(self) -> None:
        self.games = self.distinct = 0
        self._occurrences: Counter[int] = Counter()
        self._copies: Counter[int] = Counter()
        self._squared_sizes = 0  # summed over the observations

    def add(self, fingerprint: Fingerprint | None, played: int) -> None:
        """Adds a game. Without a fingerprint it differs from every other. `played` includes games that were cut off."""
        self.games += 1
        self._squared_sizes += 1
        if fingerprint is None:
            self.distinct += 1
            return
        key = int.from_bytes(fingerprint.digest[:8])
        self._occurrences[key] += 1
        if self._occurrences[key] == 1:
            self.distinct += 1
        elif not _is_chance(self._occurrences[key], played, fingerprint.probability):
            self._copies[key] += 1
            self._squared_sizes += 2 * self._copies[key]

    @property
    def independent(self) -> float:
        """Returns Kish's effective sample size: the number of independent games with as precise a mean."""
        return self.games**2 / self._squared_sizes if self.distinct > 1 else self.distinct


def _is_chance(occurrences: int, played: int, probability: float) -> bool:
    """Returns whether a one-sided binomial test accepts so many occurrences of one game as chance."""
    from scipy.special import bdtrc

    return bool(bdtrc(occurrences - 1, played, probability) > _SIGNIFICANCE * probability)


NORMAL_QUANTILE = 1.96  # the normal quantile for a 95% interval
TAIL_PROBABILITY = 0.025  # of a 95% interval, on each side
_MIN_EQUAL_RESULTS = 6  # fewer equal results than this are no surprise, even from a fair coin
_PRIOR_CLUSTERS = 4
Amounts = Mapping[Hashable, tuple[float, float]]  # for each measure, the numerator and denominator of its ratio


class Estimate(NamedTuple):
    """A point estimate with its confidence interval. A limit is infinite if the games are too few to bound it."""

    mean: float
    low: float
    high: float

    def minus(self, amount: float) -> "Estimate":
        return Estimate(self.mean - amount, self.low - amount, self.high - amount)


def binomial_interval(share: float, effective_trials: float, tail: float = TAIL_PROBABILITY) -> Estimate:
    """Returns the Clopper-Pearson interval, which is valid for any number of trials. That number may be fractional."""
    from scipy.special import betaincinv

    wins, losses = share * effective_trials, (1 - share) * effective_trials
    low = float(betaincinv(wins, losses + 1, tail)) if wins > 1e-9 else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - tail)) if losses > 1e-9 else 1.0
    return Estimate(share, low, high)


class Ratio:
    """The ratio estimator, sum(totals) / sum(counts), with a cluster-robust variance.

    Each call of `add` gives one cluster: a game, or several that belong together. The argument `independent` of
    the other methods is an effective sample size, which caps the number of observations.
    """

    def __init__(self) -> None:
        self.total = self.count = 0.0
        self._clusters = self._games = 0
        self._squares = [0.0, 0.0, 0.0]  # the sums of total * total, total * count and count * count

    def add(self, total: float, count: float, games: int = 1) -> None:
        self.total += total
        self.count += count
        if count:
            self._clusters += 1
            self._games += games
        for index, product in enumerate((total * total, total * count, count * count)):
            self._squares[index] += product

    def observations(self, independent: float = math.inf) -> float:
        """Returns the number of independent observations."""
        return min(self._clusters, independent)

    def mean(self, independent: float = math.inf) -> Estimate | None:
        """Returns the ratio with Student's t interval, or None without data."""
        from scipy.special import stdtrit

        if not self.count:
            return None
        mean, observations = self.total / self.count, self.observations(independent)
        all_equal = self._residual_sum_of_squares() <= 1e-12 * self._squares[0]
        if observations < (_MIN_EQUAL_RESULTS if all_equal else 2):
            return Estimate(mean, -math.inf, math.inf)
        if all_equal:  # this share of the games might still differ by a point or a turn
            half_width = binomial_interval(0, observations).high
        else:
            error = math.sqrt(self._residual_sum_of_squares() * self._clusters / (observations - 1)) / self.count
            half_width = float(stdtrit(observations - 1, 1 - TAIL_PROBABILITY)) * error
        return Estimate(mean, mean - half_width, mean + half_width)

    def share(self, independent: float = math.inf) -> Estimate | None:
        """Returns the ratio as a proportion, with the Clopper-Pearson interval at the effective sample size."""
        return binomial_interval(self.total / self.count, self.effective_trials(independent)) if self.count else None

    def effective_trials(self, independent: float = math.inf) -> float:
        """Returns p(1 - p) / variance, the effective sample size of a proportion. It needs at least one cluster."""
        share, clusters = self.total / self.count, self._clusters
        bernoulli_variance = share * (1 - share)
        if bernoulli_variance <= 0:
            return self.observations(independent)
        # A few pseudo-clusters, each as variable as can be, keep a handful of similar results from looking certain.
        prior_variance = _PRIOR_CLUSTERS * bernoulli_variance * self._games / clusters
        variance = (self._residual_sum_of_squares() * clusters / self.count + prior_variance) / (
            clusters + _PRIOR_CLUSTERS
        )
        return self.count * bernoulli_variance / variance * self.observations(independent) / clusters

    def _residual_sum_of_squares(self) -> float:
        mean, (totals, products, counts) = self.total / self.count, self._squares
        return max(0.0, totals - 2 * mean * products + mean * mean * counts)


class Measures:
    """Keeps a `Ratio` for each measure of the same games. A rotation is one cluster."""

    def __init__(self) -> None:
        self._ratios: defaultdict[Hashable, Ratio] = defaultdict(Ratio)
        self._rotations: Rotations[Amounts] = Rotations()

    def add(self, result: Result, amounts: Amounts) -> None:
        self._add_cluster(self._rotations.add(result, amounts))

    def __getitem__(self, key: Hashable) -> Ratio:
        """Returns the ratio of a measure. Any incomplete rotation is first counted as it stands."""
        for rotation in self._rotations.incomplete():
            self._add_cluster(rotation)
        self._rotations = Rotations()
        return self._ratios[key]

    def _add_cluster(self, games: Sequence[Amounts]) -> None:
        sums: dict[Hashable, tuple[float, float]] = {}
        for amounts in games:
            for key, (total, count) in amounts.items():
                earlier = sums.get(key, (0, 0))
                sums[key] = earlier[0] + total, earlier[1] + count
        for key, (total, count) in sums.items():
            self._ratios[key].add(total, count, len(games))


_Shares = tuple[float | None, float | None]  # None for a game that does not count


class Difference:
    """Estimates the paired difference in seat 1's share between two rows of a study.

    A trial is the nth game of both rows. Trials are independent, but the two games of a trial may share their
    dice and seeds. Pairing narrows the interval as far as those games stay alike, so it helps most with a small
    change of rule.
    """

    def __init__(self) -> None:
        self._trials: Counter[_Shares] = Counter()
        self._unpaired: tuple[dict[int, float | None], ...] = ({}, {})

    def add_baseline(self, trial: int, share: float | None) -> None:
        if trial in self._unpaired[1]:
            self._trials[share, self._unpaired[1].pop(trial)] += 1
        else:
            self._unpaired[0][trial] = share

    def add_variant(self, trial: int, share: float | None) -> None:
        if trial in self._unpaired[0]:
            self._trials[self._unpaired[0].pop(trial), share] += 1
        else:
            self._unpaired[1][trial] = share

    def estimate(self, design_effect: float = 1.0) -> Estimate | None:
        """Returns the rival row's mean minus the baseline's, each over all its games that count.

        `design_effect` is the number of games that are worth one independent game.
        """
        from scipy.special import stdtrit

        trials = self._trials.copy()
        trials.update((share, None) for share in self._unpaired[0].values())
        trials.update((None, share) for share in self._unpaired[1].values())
        baseline, rival = _RowMean(trials, 0), _RowMean(trials, 1)
        games = min(baseline.games, rival.games)
        if not games:
            return None
        mean = rival.mean - baseline.mean
        variance = sum(
            count * (rival.influence(new) - baseline.influence(old)) ** 2 for (old, new), count in trials.items()
        )
        independent = games / design_effect
        if independent < 2:
            return Estimate(mean, -1.0, 1.0)
        # Bonett and Price's interval adds one pseudo-trial that each row wins. With Student's quantile it needs six
        # changes in one direction to show a difference, as the exact sign test does.
        padded = independent + 2
        centre = mean * independent / padded
        mean_square = ((variance * games + mean**2) * independent + 2) / padded
        half_width = float(stdtrit(independent - 1, 1 - TAIL_PROBABILITY)) * math.sqrt(
            (mean_square - centre**2) / padded
        )
        return Estimate(mean, max(-1.0, min(mean, centre - half_width)), min(1.0, max(mean, centre + half_width)))


class _RowMean:
    """The mean share in one row of a study: row 0 is the baseline, and row 1 the rival."""

    def __init__(self, trials: Counter[_Shares], row: int) -> None:
        counted = [(share, count) for shares, count in trials.items() if (share := shares[row]) is not None]
        self.games = sum(count for _, count in counted)
        self.mean = math.fsum(share * count for share, count in counted) / max(1, self.games)

    def influence(self, share: float | None) -> float:
        """Returns one game's contribution to the error of the mean."""
        return 0.0 if share is None else (share - self.mean) / self.games
