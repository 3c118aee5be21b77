"""Plays each level against the one below it: python -m benchmarks.levels [territorial] [race] [chego]"""

import sys
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.matches import default_rules, match
from benchmarks.measure import check_target, run_parts
from kifu.core.engine.players import LEVELS

LADDER = ["random", *(f"search:level={level}" for level in LEVELS)]


def _play_ladder(
    game: str, games: int, *, stride: int, at_least: float, at_most: float | None = None
) -> Iterator[bool]:
    for lower, upper in pairwise(LADDER[::stride]):
        score = match(default_rules(game), upper, lower, games, jobs=1)
        yield check_target(f"{game}, {upper} against {lower}, {score}", score.share, at_least=at_least, at_most=at_most)


def territorial() -> Iterator[bool]:
    yield from _play_ladder("Territorial", 300, stride=1, at_least=0.65, at_most=0.85)
    for level in LADDER[-2:]:
        print(f"       {level} against greedy, {match(default_rules('Territorial'), level, 'greedy', 100, 1)}")


def race() -> Iterator[bool]:
    """Dice hide the difference between neighbouring levels, so only every second level plays."""
    return _play_ladder("Igel", 100, stride=2, at_least=0.5)


def chego() -> Iterator[bool]:
    return _play_ladder("CheGo", 30, stride=2, at_least=0.5)


if __name__ == "__main__":
    sys.exit(not run_parts(territorial, race, chego))
