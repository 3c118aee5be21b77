"""When a study has played enough."""

from collections.abc import Iterable

from kifu.core.stats.estimates import Estimate

FEWEST_GAMES = 100  # a row; fewer could look alike, and so precise, by chance
MOST_GAMES = 100_000  # enough for half a point between any two rows


def widest_reach(estimates: Iterable[Estimate]) -> float:
    return max(((each.high - each.low) / 2 for each in estimates), default=0.0)


def is_precise(games: int, reach: float, wanted: float) -> bool:
    """Only the widths count. To stop for what the intervals say would make them wrong too often."""
    return games >= FEWEST_GAMES and reach <= wanted
