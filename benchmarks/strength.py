"""Compares Territorial's engine with an older release, whose `kifu` program KIFU_OLD names.

Name parts on the command line to run only those. `drift` also works without an older release. The exit status is 1 if a
target is missed.
"""

import math
import os
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import mean, median
from typing import Any

import kifu
from benchmarks.engine import sample_games
from benchmarks.matches import default_rules, player
from benchmarks.measure import KIFU, check_target, older_release, prepare, run_parts
from kifu.core.events.estimates import Ratio

OLD = os.environ.get("KIFU_OLD")
TERRITORIAL = default_rules("Territorial")
GAMES, WEAK_GAMES = 400, 30
WEAK_PLAYERS = "random", "score", "greedy"  # `score` maximises the present score
BUDGETS = 100_000, 1_000_000  # nodes
WHITES_SHARE = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


def against_old() -> Iterator[bool]:
    command = [KIFU, "tournament", "--games", str(GAMES), "--time", "50ms", "--set", "Komi=-1.5", "--random-plies", "2"]
    for name, program in (("new", KIFU), ("old", older_release())):
        command += ["-p", f"{name}=ugi:{shlex.quote(program)} engine"]
    records = kifu.parse(subprocess.check_output([*command, "--fail-on-forfeit"], text=True))
    shares, pairs = [], Ratio()
    for record in records:
        share = WHITES_SHARE[record.tags["Result"]]
        shares.append(share if record.tags["White"] == "new" else 1 - share)
    for first_game, return_game in zip(shares[::2], shares[1::2], strict=True):
        pairs.add(first_game + return_game, 2)
    score = pairs.share()
    assert score
    what = f"50 ms against the older engine, {score.mean:.1%} ({score.low:.1%} to {score.high:.1%}) in {GAMES} games"
    yield check_target(what, score.mean, at_least=0.6)


def best_by_score(game: Any, state: Any, rng: random.Random) -> Any:
    def lead_after(action: Any) -> tuple[float, float]:
        scores = game.scores(game.play(state, action))
        return scores[state.side] - scores[1 - state.side], rng.random()

    return max(game.legal(state), key=lead_after)


def weak_game(seed: int) -> list[str]:
    """Plays one game. Successive seeds go through every pairing of the weak players."""
    game, rng = TERRITORIAL.game(), random.Random(seed)
    names = [WEAK_PLAYERS[number] for number in divmod(seed % len(WEAK_PLAYERS) ** 2, len(WEAK_PLAYERS))]
    state, actions = game.start(), []
    while not game.is_over(state):
        if (name := names[state.side]) == "score":
            actions.append(best_by_score(game, state, rng))
        else:
            actions.append(player(name, TERRITORIAL, seed).choose(state, actions))
        state = game.play(state, actions[-1])
    return [str(action) for action in actions]


def search_all(program: str, positions: list[list[str]], limit: str) -> list[tuple[float, float]]:
    """Returns the value in points that an engine with one thread gives each position, and the seconds that it took."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([program, "engine"], **pipes) as engine:

        def search(moves: list[str]) -> tuple[float, float]:
            score, started = math.nan, time.perf_counter()
            print(f"position startpos moves {' '.join(moves)}\ngo {limit}", file=engine.stdin)
            for words in map(str.split, engine.stdout or ()):
                if "cp" in words:
                    score = int(words[words.index("cp") + 1]) / 100
                if "bestmove" in words:
                    break
            return score, time.perf_counter() - started

        search(positions[0])  # the first search loads the engine
        return [search(moves) for moves in positions]


def drifts(program: str, positions: list[list[str]]) -> list[float]:
    """Returns how many points each position's value changes from the small budget to the large one."""
    small, large = (search_all(program, positions, f"nodes {nodes}") for nodes in BUDGETS)
    return [later - earlier for (earlier, _), (later, _) in zip(small, large, strict=True)]


def solver() -> Iterator[bool]:
    """Solves endings with both engines. An engine answers as soon as it has solved the position."""
    games = sample_games(7)
    for left in (9, 10):
        positions = [[str(action) for _, action in game[:-left]] for game in games]
        new, old = (search_all(program, positions, "movetime 100000") for program in (KIFU, older_release()))
        assert [value for value, _ in new] == [value for value, _ in old]
        speed_up = median(before / after for (_, after), (_, before) in zip(new, old, strict=True))
        yield check_target(f"one thread's speed on the last {left}, against the older solver's", speed_up, at_least=2)


def drift() -> Iterator[bool]:
    """Measures how much evaluations change with a larger budget. They must change less than the older engine's."""
    games = [weak_game(seed) for seed in range(WEAK_GAMES)]
    positions = [moves[:ply] for seed, moves in enumerate(games) for ply in range(2 + seed % 6, 26, 6)]
    roots = []
    for program in filter(None, (KIFU, OLD)):
        moved = drifts(program, positions)
        roots.append(math.sqrt(mean(change**2 for change in moved)))
        print(
            f"{program}: from {BUDGETS[0]:,} to {BUDGETS[1]:,} nodes, in {len(moved)} positions of weak games,",
            f"the value moves by {roots[-1]:.2f} points (root mean square; median {median(map(abs, moved)):.2f})",
            flush=True,
        )
    if OLD:
        yield check_target("that drift, against the older engine's", roots[0] / roots[1], at_most=1)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(drift, solver, against_old))
