"""How much more seat 1 wins in one row of a study than in another, with a paired 95% interval."""

import math
from collections import Counter

from kifu.core.stats.estimates import TAIL, Estimate

_Shares = tuple[float | None, float | None]  # None for a game that does not count


class Difference:
    """Trials are independent of each other. The two games of one may share their luck, but need not."""

    def __init__(self) -> None:
        self._trials: Counter[_Shares] = Counter()
        self._waiting: tuple[dict[int, float | None], ...] = ({}, {})

    def add_baseline(self, trial: int, share: float | None) -> None:
        if trial in self._waiting[1]:
            self._trials[share, self._waiting[1].pop(trial)] += 1
        else:
            self._waiting[0][trial] = share

    def add_rival(self, trial: int, share: float | None) -> None:
        if trial in self._waiting[0]:
            self._trials[self._waiting[0].pop(trial), share] += 1
        else:
            self._waiting[1][trial] = share

    def estimate(self, design_effect: float = 1.0) -> Estimate | None:
        """The rival's mean less the baseline's, each over all its games that count.

        `design_effect` is the number of games that are worth one independent game.
        """
        from scipy.special import stdtrit

        trials = self._trials.copy()
        trials.update((share, None) for share in self._waiting[0].values())
        trials.update((None, share) for share in self._waiting[1].values())
        baseline, rival = _Side(trials, 0), _Side(trials, 1)
        games = min(baseline.games, rival.games)
        if not games:
            return None
        mean = rival.mean - baseline.mean
        variance = sum(count * (rival.pull(new) - baseline.pull(old)) ** 2 for (old, new), count in trials.items())
        independent = games / design_effect
        if independent < 2:
            return Estimate(mean, -1.0, 1.0)
        # Bonett and Price's interval adds one imagined trial that each row wins. With Student's quantile it needs six
        # changes in one direction to show a difference, as the exact sign test does.
        padded = independent + 2
        centre = mean * independent / padded
        mean_square = ((variance * games + mean**2) * independent + 2) / padded
        reach = float(stdtrit(independent - 1, 1 - TAIL)) * math.sqrt((mean_square - centre**2) / padded)
        return Estimate(mean, max(-1.0, min(mean, centre - reach)), min(1.0, max(mean, centre + reach)))


class _Side:
    def __init__(self, trials: Counter[_Shares], place: int) -> None:
        counted = [(share, count) for shares, count in trials.items() if (share := shares[place]) is not None]
        self.games = sum(count for _, count in counted)
        self.mean = math.fsum(share * count for share, count in counted) / max(1, self.games)

    def pull(self, share: float | None) -> float:
        """How far one game draws the mean its way."""
        return 0.0 if share is None else (share - self.mean) / self.games
