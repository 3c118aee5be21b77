"""Tests whether annotate's glyphs are stable, its probabilities calibrated and its memory bounded.

Name parts on the command line to run only those.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import kifu
from benchmarks.matches import JOBS, default_rules
from benchmarks.measure import KIFU, check_target, prepare, run, run_parts
from benchmarks.self_play import NODES, SampleGame, play_sample, typical_game
from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.workers import parallel_map
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.review import DecisionReview, RollReview, compare_with_best, review_game_actions
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, margin_for_seat
from kifu.core.engine.win_probability import Scale
from kifu.core.events.estimates import Ratio
from kifu.core.games.registry import Rules

TERRITORIAL = default_rules("Territorial")
WEAK_GAMES, BASE_NODES = 32, 15_000
FEN = "8/1q6/1R1Pr3/8/4rB2/8/3Pb1PK/5k2 b"
SOLVED_PLACEMENTS = 6
CALIBRATION_GAMES, CALIBRATION_NODES = 300, 2_000


def weak_games(count: int) -> list[SampleGame]:
    """Plays games that go through every pairing of the levels 2 to 5."""
    levels = [(2 + seed % 4, 2 + seed // 4 % 4) for seed in range(count)]
    return [
        play_sample(TERRITORIAL, (f"search:level={white}", f"search:level={black}"), 500 + seed)
        for seed, (white, black) in enumerate(levels)
    ]


def record_text(actions: Sequence[object]) -> str:
    game = kifu.Game("Territorial")
    for action in actions:
        game.play(str(action))
    return kifu.write([game.record()])


def annotate_games(games: Sequence[SampleGame], *options: object) -> list[dict[str, Any]]:
    """Runs `kifu annotate` on the games, and returns all their decisions."""
    command = [KIFU, "annotate", "--json", "--jobs", str(JOBS), *map(str, options)]
    text = "\n".join(record_text(game.actions) for game in games)
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    return [decision for line in output.splitlines() for decision in json.loads(line)["decisions"]]


def find_thrown_wins(games: Sequence[SampleGame]) -> Iterator[int]:
    """Yields the index of each late decision that a separate exact search shows to turn a win into a loss."""
    game, first = TERRITORIAL.game(), 0
    for sample_game in games:
        for index in range(len(sample_game.actions) - SOLVED_PLACEMENTS, len(sample_game.actions)):
            state, leads = sample_game.states[index], []
            for only in (None, sample_game.actions[index]):
                *_, result = searcher_for(game).deepen(state, Limits(Budget(nodes=10**7)), NO_NOISE, only)
                leads.append(margin_for_seat(result, state.side) if result.exact else 0)
            if leads[0] > 0 > leads[1]:
                yield first + index
        first += len(sample_game.actions)


def steadiness() -> Iterator[bool]:
    games = weak_games(WEAK_GAMES)
    base, tenfold = (annotate_games(games, "--nodes", nodes) for nodes in (BASE_NODES, 10 * BASE_NODES))
    marked = [decision for decision in base if decision["glyph"]]
    explained = sum(bool(decision["why"]) for decision in marked)
    print(f"{len(marked)} of {len(base)} moves are marked at {BASE_NODES:,} nodes, and {explained} of those say why")
    for what, these, those in (("ten times", base, tenfold), ("a tenth of", tenfold, base)):
        kept = [bool(other["glyph"]) for one, other in zip(these, those, strict=True) if one["glyph"] in ("?", "??")]
        yield check_target(
            f"of {len(kept)} ? and ??, marked at {what} the budget", sum(kept) / len(kept), at_least=0.95
        )
    thrown = list(find_thrown_wins(games))
    for nodes, decisions in ((BASE_NODES, base), (10 * BASE_NODES, tenfold)):
        unmarked = sum(not decisions[place]["glyph"] for place in thrown)
        yield check_target(
            f"of {len(thrown)} solved wins thrown away, unmarked at {nodes:,} nodes", unmarked, at_most=0
        )


def forecasts(rules: Rules, scale: Scale, seed: int) -> list[tuple[float, float]]:
    """Reviews one game. Returns a pair of win probability and final share for every seat in every position."""
    game, sample_game = rules.game(), typical_game(rules, scale, seed)
    budget = Budget(nodes=min(NODES[game.name], CALIBRATION_NODES))
    steps = zip(sample_game.states, sample_game.actions, strict=False)
    comparisons = list(compare_with_best(game, steps, budget, scale))
    notes: list[DecisionReview | RollReview] = review_game_actions(
        game, sample_game.states, sample_game.actions, comparisons
    )
    return [pair for note in notes for pair in zip(note.before.shares, sample_game.shares, strict=True)]


def calibrate(name: str, scale: Scale, games: int, seats: int = 2) -> bool:
    """Prints how often each predicted probability came true. With two seats the lower one is redundant."""
    rules, bins = default_rules(name, seats), {tenth: Ratio() for tenth in range(6 if seats == 2 else 1, 10)}
    name += f", {seats} seats"
    load_engine(rules.game())
    for game in parallel_map(partial(forecasts, rules, scale), range(games), JOBS):
        for tenth, ratio in bins.items():
            shares = [share for chance, share in game if round(10 * chance) == tenth]
            ratio.add(sum(shares), len(shares))
    found = {tenth: ratio.share() for tenth, ratio in bins.items()}
    figures = [f"{tenth}0%: {won.mean:.0%} ({won.low:.0%} to {won.high:.0%})" for tenth, won in found.items() if won]
    print(f"{name}, {scale} scale, {games} games:", *figures)
    seventy = found[7].mean if found[7] else 0
    return check_target(f"{name}, {scale} scale, won of positions given 70%", seventy, at_least=0.65, at_most=0.75)


def calibration() -> Iterator[bool]:
    for scale in Scale:
        yield calibrate("Territorial", scale, CALIBRATION_GAMES)


def memory() -> Iterator[bool]:
    """At this budget every search gets the largest table that there is, one after another."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one.kifu")
        path.write_text(f'[FEN "{FEN}"]\nB@g6 *\n')
        usage = run([KIFU, "annotate", "--time", "15s", str(path)])
    yield check_target("megabytes to annotate at 15 s a decision", usage.megabytes, at_most=400)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(steadiness, calibration, memory))
