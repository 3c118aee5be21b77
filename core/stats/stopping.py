"""When a study has played enough."""

from collections.abc import Iterable

from kifu.core.stats.estimates import Estimate
from kifu.core.stats.statistics import Shares

FEWEST_GAMES = 100  # a row; fewer could look alike, and so precise, by chance
MOST_GAMES = 100_000  # enough for half a point between any two rows


def widest_reach(estimates: Iterable[Estimate]) -> float:
    return max(((each.high - each.low) / 2 for each in estimates), default=0.0)


def is_exhausted(shares: Shares) -> bool:
    """Whether the players repeat themselves so much that more games could narrow an interval by about 5% at most."""
    return shares.design_effect > 10


def is_precise(games: int, reach: float, wanted: float) -> bool:
    """Only the widths count. To stop for what the intervals say would make them wrong too often."""
    return games >= FEWEST_GAMES and reach <= wanted
