"""Plays the races' search against that of release 0.2.0, and checks its win probabilities against results.

KIFU_OLD names the older `kifu` program. Both are `kifu engine` processes with a budget in nodes, so a run repeats
exactly. The old one has its default budget, and the new one, whose nodes cost more, a budget with which it uses less
CPU time. Games come in pairs, with the same dice and the seats swapped.

Name parts on the command line to run only those. The exit status is 1 if a target is missed.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psutil

from benchmarks.matches import default_rules
from benchmarks.measure import KIFU, check_target, older_release, prepare, run_parts
from benchmarks.self_play import evaluate_games
from kifu.core.actions import Action
from kifu.core.engine.players import play_match
from kifu.core.engine.win_probability import Scale, convert_to_scale
from kifu.core.events.estimates import Ratio
from kifu.core.game import AnyGame, share_of_win
from kifu.notation.validate.moves import read_word

OLD_NODES = 20_000
FIRST_SEED = 10**7  # the tuning and the other benchmarks use other seeds
MAX_TURNS = 2000
CALIBRATION_GAMES = 100  # for each race, scale and number of seats


class Engine:
    """A player that asks a running `kifu engine`. Its CPU time is counted from its first answer."""

    def __init__(self, process: subprocess.Popen[str], game: AnyGame, nodes: int) -> None:
        self.process, self.game, self.nodes, self.seed = process, game, nodes, 0
        self.choose(game.start(), [])
        self._start_up_seconds = self._total_seconds()

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        assert self.process.stdout
        request = {"moves": list(map(str, history)), "nodes": self.nodes, "seed": self.seed}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return read_word(self.game, state, self.process.stdout.readline().strip())

    @property
    def seconds(self) -> float:
        return self._total_seconds() - self._start_up_seconds

    def _total_seconds(self) -> float:
        times = psutil.Process(self.process.pid).cpu_times()
        return float(times.user + times.system)


@contextmanager
def start_engine(program: str, game: AnyGame, nodes: int) -> Iterator[Engine]:
    command = [program, "engine", "--protocol", "json", "--game", game.name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Engine(process, game, nodes)


def against_old(name: str, nodes: int, games: int) -> Iterator[bool]:
    game, pairs = default_rules(name).game(), Ratio()
    with start_engine(KIFU, game, nodes) as new, start_engine(older_release(), game, OLD_NODES) as old:
        for seed in range(FIRST_SEED, FIRST_SEED + games // 2):
            new.seed = old.seed = seed
            matches = (play_match(game, game.start(), [], seats, seed, MAX_TURNS) for seats in ((new, old), (old, new)))
            pairs.add(sum(share_of_win(seat, match.winners) for seat, match in enumerate(matches)), 2)
        new_seconds, old_seconds = new.seconds, old.seconds
    score = pairs.share()
    assert score
    print(f"{name}, {nodes:,} nodes against the older release's {OLD_NODES:,}, in {games} games")
    yield check_target(f"the score, {score.mean:.1%} ({score.low:.1%} to {score.high:.1%})", score.mean, at_least=0.55)
    yield check_target("the lower end of its interval", score.low, at_least=0.5)
    what = f"{new_seconds:.0f} s of CPU time, relative to the older release's {old_seconds:.0f} s"
    yield check_target(what, new_seconds / old_seconds, at_most=1)


def igel() -> Iterator[bool]:
    return against_old("Igel", 5_000, 200)


def urigel() -> Iterator[bool]:
    return against_old("Urigel", 5_000, 60)


def _calibrate(name: str, scale: Scale) -> bool:
    """Prints how often a seat won that was given about 10%, 30% and so on, over games with two to four seats."""
    bins = [Ratio() for _ in range(5)]
    for seats in (2, 3, 4):
        rules = default_rules(name, seats)
        game = rules.game()
        for played in evaluate_games(rules, scale, range(FIRST_SEED, FIRST_SEED + CALIBRATION_GAMES)):
            forecasts = [convert_to_scale(game, game.start(), result, scale).shares for _, result in played.evaluations]
            pairs = [pair for forecast in forecasts for pair in zip(forecast, played.shares, strict=True)]
            for index, ratio in enumerate(bins):
                shares = [share for chance, share in pairs if min(int(5 * chance), 4) == index]
                ratio.add(sum(shares), len(shares))
    found = [share for ratio in bins if (share := ratio.share())]
    print(*(f"{won.mean:.0%} ({won.low:.0%} to {won.high:.0%})" for won in found), sep=", ")
    return check_target(f"{name}, {scale} scale, won if given 60% to 80%", found[3].mean, at_least=0.65, at_most=0.75)


def calibration() -> Iterator[bool]:
    return (_calibrate(name, scale) for name in ("Igel", "Urigel") for scale in Scale)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(igel, urigel, calibration))
