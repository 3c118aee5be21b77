"""Measures the strength of the portable search: against known strategies, an older release and OpenSpiel's MCTS bot.

Name parts on the command line to run only those. The exit status is 1 if a target is missed. The parts that end in
_release need KIFU_OLD, and those that start with spiel_ need `pip install open_spiel`.
"""

import csv
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import KIFU, check_target, older_release, prepare, run_parts
from kifu.core.actions import Action, Word
from kifu.core.engine.players import Player, SearchPlayer, play_match
from kifu.core.engine.registry import default_budget, searcher_for
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.game import AnyGame
from kifu.plugin import load

SAMPLES = Path(__file__).parents[1] / "samples"
MAX_TURNS = 2000
SIMULATIONS = 200  # of OpenSpiel's bot, for each action
PlayerFactory = Callable[[int], Player]  # takes a seed


def sample(file: str, name: str, **options: object) -> AnyGame:
    game_class = next(game_class for game_class in load(SAMPLES / file) if game_class.name == name)
    return game_class({option: str(value) for option, value in options.items()}, 2)


def search_player(game: AnyGame, seed: int) -> Player:
    return SearchPlayer(game, searcher_for(game), default_budget(game), seed)


def score(game: AnyGame, first: PlayerFactory, second: PlayerFactory, games: int, *, alternate: bool = True) -> float:
    """Returns the first player's score in per cent. An unfinished game counts as lost."""
    started, results = time.process_time(), []
    for number in range(games):
        seat = number % 2 if alternate else 0
        players = [second(games + number)]
        players.insert(seat, first(number))
        match = play_match(game, game.start(), [], players, number // 2, MAX_TURNS)
        results.append(1 / len(match.winners) if seat in match.winners else 0)
    tally = f"+{results.count(1)} ={results.count(0.5)} -{results.count(0)}"
    print(f"{game.name}: {tally} in {time.process_time() - started:.0f} CPU seconds")
    return 100 * sum(results) / games


class HoldAtTwenty:
    """The well-known strategy for Pig. It also holds when that wins."""

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        return Word("hold" if state.total >= min(20, 100 - state.banked[state.turns % 2]) else "roll")


def pig() -> Iterator[bool]:
    game = sample("pig.py", "Pig")
    result = score(game, partial(search_player, game), lambda seed: HoldAtTwenty(), 100)
    yield check_target("Pig, % against hold at 20", result, at_least=40)


def hex_self_play() -> Iterator[bool]:
    game = sample("hex.py", "Hex")
    player = partial(search_player, game)
    yield check_target(
        "Hex on 5x5, the first player's %", score(game, player, player, 30, alternate=False), at_least=65
    )


def against_release(name: str, old_nodes: int, games: int, *plugin: str) -> bool:
    """Plays the search against that of release 0.2.0. `old_nodes` is the default budget of that release."""
    old = f"old=json[nodes={old_nodes}]:{shlex.join([older_release(), *plugin, 'engine', '--protocol', 'json'])}"
    players = ["-p", "new=search", "-p", old, "--grace", "60s", "--fail-on-forfeit"]
    records = subprocess.check_output([KIFU, *plugin, "tournament", "--game", name, *players, "--games", str(games)])
    standings = subprocess.check_output([KIFU, *plugin, "standings", "--csv"], input=records).decode("utf-8-sig")
    points = next(float(row["points"]) for row in csv.DictReader(standings.splitlines()) if row["player"] == "new")
    return check_target(f"{name}, % of {games} games against the release", 100 * points / games, at_least=50)


def chego_release() -> Iterator[bool]:
    yield against_release("CheGo", 1_000, 20)


def chessnim_release() -> Iterator[bool]:
    yield against_release("ChessNim", 5_000, 30)


def paco_sako_release() -> Iterator[bool]:
    yield against_release("PacoSako", 5_000, 8, "--plugin", str(SAMPLES / "paco_sako.py"))


class EqualTime:
    """OpenSpiel's Python MCTS bot with its usual settings, and a search that gets the CPU time that the bot used."""

    def __init__(self, game: Any) -> None:
        self.game = game
        self.seconds = {"OpenSpiel": 0.0, "kifu": 0.0}
        self.decisions = {"OpenSpiel": 0, "kifu": 0}
        self.bot(0).choose(game.start(), [])  # The search may have to move first.

    def bot(self, seed: int) -> Player:
        import numpy as np
        from open_spiel.python.algorithms import mcts

        rng = np.random.RandomState(seed)
        bot = mcts.MCTSBot(self.game.spiel, 2**0.5, SIMULATIONS, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
        return TimedPlayer(self, "OpenSpiel", lambda state: Word(f"move{bot.step(state.spiel)}"))

    def search(self, seed: int) -> Player:
        def choose(state: Any) -> Action:
            limits = CpuLimits(Budget(self.mean_seconds("OpenSpiel")))
            return list(searcher_for(self.game).deepen(state, limits, seed))[-1].line[0]

        return TimedPlayer(self, "kifu", choose)

    def mean_seconds(self, name: str) -> float:
        return self.seconds[name] / self.decisions[name]


class TimedPlayer:
    def __init__(self, match: EqualTime, name: str, choose: Callable[[Any], Action]) -> None:
        self.match, self.name, self._choose = match, name, choose

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        started = time.process_time()
        action = self._choose(state)
        self.match.seconds[self.name] += time.process_time() - started
        self.match.decisions[self.name] += 1
        return action


class CpuLimits(Limits):
    """Limits in CPU time, which other load on the machine does not change."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.started = time.process_time()

    @property
    def elapsed(self) -> float:
        return time.process_time() - self.started


def against_open_spiel(game: AnyGame, games: int) -> bool:
    match = EqualTime(game)
    result = score(game, match.search, match.bot, games)
    print(*(f"{name}: {1000 * match.mean_seconds(name):.0f} ms for each action" for name in match.seconds), sep="\n")
    return check_target(f"{game.name}, % against OpenSpiel's MCTS bot", result, at_least=50)


def spiel_hex() -> Iterator[bool]:
    yield against_open_spiel(sample("open_spiel.py", "SpielHex", SpielBoardSize=5), 100)


def spiel_connect_four() -> Iterator[bool]:
    yield against_open_spiel(sample("open_spiel.py", "SpielConnectFour"), 70)


if __name__ == "__main__":
    prepare()
    releases = chego_release, chessnim_release, paco_sako_release
    sys.exit(not run_parts(pig, hex_self_play, *releases, spiel_hex, spiel_connect_four))
