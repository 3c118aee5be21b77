"""Measures the engine's speed, solver, use of several cores, timekeeping and strength.

Run `python -m benchmarks.engine [PART...]`. It exits with status 1 if a target is missed.
"""

import random
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.matches import default_rules, match, self_play
from benchmarks.measure import KIFU, check_target, prepare, run_parts, side_by_side
from kifu.cli.matches.engine_loader import load_engine
from kifu.core.engine.pool import CORES
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.review import compare_with_best
from kifu.core.engine.searcher import Budget, Limits, run_search
from kifu.core.engine.win_probability import Scale

TERRITORIAL = default_rules("Territorial")


def check_match(name: str, first: str, second: str, games: int, target: float) -> bool:
    """Plays a match, and returns whether the first bot's share of the points reaches the target."""
    score = match(default_rules(name), first, second, games)
    return check_target(f"{name}, {first} against {second}, {score}", score.share, at_least=target)


def territorial() -> Iterator[bool]:
    yield check_match("Territorial", "search:time=50ms", "greedy", 600, 0.98)
    yield check_match("Territorial", "search:time=50ms", "search:time=50ms@bare", 40, 0.8)
    yield check_match("Territorial", "search:time=500ms", "search:time=50ms", 40, 0.6)


def races() -> Iterator[bool]:
    for name in ("Igel", "Urigel"):
        yield check_match(name, "search:nodes=2000", "random", 100, 0.85)
        score = match(default_rules(name), "search:nodes=2000", "greedy", 200)
        yield check_target(f"{name}, search:nodes=2000 against greedy, {score}; the lower end", score.low, at_least=0.5)


def sample_games(count: int) -> list[list[tuple[Any, Any]]]:
    """Returns some self-play games, each as a list of states with the action taken."""
    game, games = TERRITORIAL.game(), []
    for record in self_play(TERRITORIAL, "search:nodes=3000", count):
        states = accumulate(record.actions, game.play, initial=game.start())
        games.append(list(zip(states, record.actions, strict=False)))
    return games


def timed_search(searcher: Any, state: Any, seconds: float, threads: int = 1) -> tuple[Any, float]:
    """Returns the result of a timed search and the seconds that it took."""
    limits = Limits(Budget(seconds), threads)
    return run_search(searcher.deepen(state, limits, 1), limits, action_only=True), limits.elapsed


def speed() -> Iterator[bool]:
    searchers = {"compiled": searcher_for(TERRITORIAL.game()), "plain rules": PortableSearch(TERRITORIAL.game())}
    runs = [
        [timed_search(searcher, state, 0.1) for searcher in searchers.values()]
        for game in sample_games(3)
        for state, _ in game[2:22:2]
    ]
    rates = [
        sum(result.nodes for result, _ in results) / sum(elapsed for _, elapsed in results)
        for results in zip(*runs, strict=True)
    ]
    print(*(f"{name}: {rate:,.0f} nodes a second" for name, rate in zip(searchers, rates, strict=True)), sep="\n")
    yield check_target("the compiled search against the plain rules", rates[0] / rates[1], at_least=100)


def solver() -> Iterator[bool]:
    game, games = TERRITORIAL.game(), sample_games(21)
    for left, max_seconds in ((8, 1), (10, 10), (11, 10)):
        runs = [timed_search(searcher_for(game), states[-left][0], 12, CORES) for states in games]
        label = f"median seconds to solve {left} placements ({sum(found.exact for found, _ in runs)} of 21 within 12)"
        yield check_target(label, median(elapsed for _, elapsed in runs), at_most=max_seconds)
    rng, exact = random.Random(1), []
    for states in games:
        for state, _ in states[-6:]:
            (result,) = compare_with_best(game, [(state, rng.choice(game.legal(state)))], Budget(0.2), Scale.HUMAN)
            exact.append(result.before.exact and result.after.exact)
    yield check_target("share of the last six that annotate finds exact in 200 ms", sum(exact) / len(exact), at_least=1)


def threads() -> Iterator[bool]:
    """Compares two threads with one. The times of `annotate` include its start-up."""
    searcher, states = searcher_for(TERRITORIAL.game()), [states[-10][0] for states in sample_games(11)]
    runs = [[timed_search(searcher, state, 60, threads) for threads in (1, 2)] for state in states]
    assert all(one.exact and (one.margin, True) == (two.margin, two.exact) for (one, _), (two, _) in runs)
    one, two = (sum(elapsed for _, elapsed in column) for column in zip(*runs, strict=True))
    yield check_target("the solver's speed on the last 10 placements, two threads to one", one / two, at_least=1.6)
    for budget in ([], ["--nodes", "300000"]):
        command = [KIFU, "annotate", *budget, str(Path(__file__).parents[1] / "samples/territorial.kifu"), "--threads"]
        usage = side_by_side({threads: [*command, threads] for threads in "12"}, rounds=3)
        what = f"the speed of {' '.join(['annotate', *budget])}, two threads ({usage['2'].wall:.1f} s) to one"
        yield check_target(what, usage["1"].wall / usage["2"].wall, at_least=1.6)


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def clock() -> Iterator[bool]:
    """Checks how promptly `kifu engine` answers and stops, and how much memory it uses."""
    load_engine(TERRITORIAL.game())
    games = [[str(action) for _, action in states] for states in sample_games(13)]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would make the child ignore SIGINT
    with subprocess.Popen([KIFU, "engine"], **pipes) as engine:
        assert engine.stdin
        assert engine.stdout

        def timed(command: str, reply: str) -> float:
            started = time.perf_counter()
            print(command, file=engine.stdin)
            while not engine.stdout.readline().startswith(reply):
                pass
            return 1000 * (time.perf_counter() - started)

        timed("isready", "readyok")
        lines = [
            f"position startpos moves {' '.join(moves[:ply])}\ngo movetime 25" for moves in games for ply in range(32)
        ]
        overruns = [timed(line, "bestmove") - 25 for line in lines]
        yield check_target(
            f"ms over movetime 25, 99th percentile of {len(lines)}", quantiles(overruns, n=100)[98], at_most=10
        )
        timed(f"position startpos moves {' '.join(games[0][:18])}\ngo infinite", "info")
        time.sleep(20)
        yield check_target("megabytes after 20 s of go infinite", resident_megabytes(engine.pid), at_most=400)
        yield check_target("ms from stop to bestmove", timed("stop", "bestmove"), at_most=50)
        timed("go infinite", "info")
        started = time.perf_counter()
        engine.send_signal(signal.SIGINT)
        engine.wait()
        yield check_target("ms from Ctrl-C to exit", 1000 * (time.perf_counter() - started), at_most=500)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(speed, solver, threads, clock, races, territorial))
