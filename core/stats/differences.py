"""How much more seat 1 wins in one row of a study than in another, with a paired 95% interval."""

import math
from collections import Counter

from kifu.core.stats.estimates import Estimate, Z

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

    def estimate(self) -> Estimate | None:
        """The rival's mean less the baseline's, each over all its games that count."""
        trials = self._trials.copy()
        trials.update((share, None) for share in self._waiting[0].values())
        trials.update((None, share) for share in self._waiting[1].values())
        baseline, rival = _Side(trials, 0), _Side(trials, 1)
        games = min(baseline.games, rival.games)
        if not games:
            return None
        mean = rival.mean - baseline.mean
        variance = sum(count * (rival.pull(new) - baseline.pull(old)) ** 2 for (old, new), count in trials.items())
        # Rows that have hardly differed yet still might. With no change seen, this is about Wilson's interval for none.
        changes = sum(count for (old, new), count in trials.items() if old != new)
        unseen = (Z / games) ** 2 / (1 + changes)
        reach = Z * math.sqrt(variance * games / max(1, games - 1) + unseen)
        return Estimate(mean, max(-1.0, mean - reach), min(1.0, mean + reach))


class _Side:
    def __init__(self, trials: Counter[_Shares], place: int) -> None:
        counted = [(share, count) for shares, count in trials.items() if (share := shares[place]) is not None]
        self.games = sum(count for _, count in counted)
        self.mean = math.fsum(share * count for share, count in counted) / max(1, self.games)

    def pull(self, share: float | None) -> float:
        """How far one game draws the mean its way."""
        return 0.0 if share is None else (share - self.mean) / self.games
