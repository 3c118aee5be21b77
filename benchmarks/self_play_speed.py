"""Compares the games per second of `kifu balance` with an older release, whose `kifu` program KIFU_OLD names.

The exit status is 1 if a target is missed.
"""

import sys
from collections.abc import Iterator

from benchmarks.measure import KIFU, check_target, older_release, prepare, run, run_parts, side_by_side

COMMAND = "balance", "--game", "Urigel", "--set", "Seats=4", "-p", "greedy", "--games"
GAMES = 200
ROUNDS = 11  # on a busy machine, the median of only three can be off by a quarter


def speed() -> Iterator[bool]:
    """The time for a run of two games is subtracted, because that is mostly the loading of the engine."""
    programs = {"new": KIFU, "old": older_release()}
    for program in programs.values():
        run([program, *COMMAND, "2"])  # compiles, if need be
    commands = {
        f"{name} {games}": [program, *COMMAND, str(games)]
        for name, program in programs.items()
        for games in (2, GAMES + 2)
    }
    usage = side_by_side(commands, ROUNDS)
    new, old = ((usage[f"{name} {GAMES + 2}"].cpu - usage[f"{name} 2"].cpu) / GAMES for name in programs)
    yield check_target(f"games a second, at {1000 * new:.0f} ms a game against {1000 * old:.0f}", old / new, at_least=4)


def memory() -> Iterator[bool]:
    small, large = (run([KIFU, *COMMAND, str(games)]).megabytes for games in (GAMES, 10 * GAMES))
    yield check_target(f"megabytes for {10 * GAMES:,} games ({large:.0f}) against a tenth", large / small, at_most=1.1)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(speed, memory))
