"""Measures the strength of alpha-beta and Monte Carlo tree search, which use only the `Game` interface.

Name parts on the command line to run only those. The exit status is 1 if a target is missed.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import KIFU, check_target, prepare, run, run_parts
from kifu.core.engine.players import Player, RandomPlayer, SearchPlayer, play_match
from kifu.core.engine.registry import default_budget, searcher_for
from kifu.core.engine.searcher import Budget
from kifu.core.games.registry import find_game, make_game
from kifu.plugin import load

SAMPLES = Path(__file__).parents[1] / "samples"
MAX_TURNS = 2000


def score(name: str, first: str, second: str, games: int) -> float:
    """Returns the first player's score in per cent, with alternating seats. An unfinished game counts as lost."""
    game, started, results = make_game(find_game(name), {}), time.process_time(), []

    def player(kind: str, seed: int) -> Player:
        if kind == "random":
            return RandomPlayer(game, seed)
        return SearchPlayer(
            game, searcher_for(game), Budget(depth=1) if kind == "greedy" else default_budget(game), seed
        )

    for number in range(games):
        seat = number % 2
        players = [player(second, games + number)]
        players.insert(seat, player(first, number))
        match = play_match(game, game.start(), [], players, number // 2, MAX_TURNS)
        results.append(1 / len(match.winners) if seat in match.winners else 0)
    tally = f"+{results.count(1)} ={results.count(0.5)} -{results.count(0)}"
    print(f"{name}, {first} against {second}: {tally} in {time.process_time() - started:.0f} CPU seconds")
    return 100 * sum(results) / games


def paco_sako() -> Iterator[bool]:
    yield check_target("Paco Ŝako, % against random", score("PacoSako", "search", "random", 30), at_least=90)


def chessnim() -> Iterator[bool]:
    yield check_target("ChessNim, % against random", score("ChessNim", "search", "random", 50), at_least=90)


def variants() -> Iterator[bool]:
    for name in ("Sheltered", "UrigelThrift"):
        yield check_target(f"{name}, greedy's % against random", score(name, "greedy", "random", 20), at_least=75)
        yield check_target(f"{name}, % against random", score(name, "search", "random", 10), at_least=90)


def balance() -> Iterator[bool]:
    yield check_target(
        "CPU seconds for a balance of ChessNim", run([KIFU, "balance", "--game", "ChessNim"]).cpu, at_most=75
    )


if __name__ == "__main__":
    prepare()
    for sample in ("paco_sako", "sheltered", "thrift"):
        load(SAMPLES / f"{sample}.py")
    sys.exit(not run_parts(paco_sako, chessnim, variants, balance))
