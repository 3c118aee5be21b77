"""Games between the players that each scale of winning chances is about, and what the engine thinks of them."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks.matches import JOBS, player
from kifu.cli.matches.built_in import load_engine
from kifu.cli.matches.workers import parallel_map
from kifu.core.actions import Action
from kifu.core.engine.players import Player, RandomPlayer, play_match
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, SearchResult
from kifu.core.engine.win_probability import Scale
from kifu.core.game import share_of_win
from kifu.core.games.registry import Rules
from kifu.core.seeds import derive_seed

MIDDLE_LEVELS = ("search:level=4", "search:level=5")
RANDOM_ACTIONS = 5  # at most, to open a game between engines, so that uneven positions come up too
NODES = {"Territorial": 5_000, "CheGo": 200, "Igel": 500, "Urigel": 500}  # of the engines, and of the analysis


class Sample(NamedTuple):
    states: list[Any]
    actions: list[Action]
    shares: tuple[float, ...]  # in the end


class Thoughts(NamedTuple):
    views: list[tuple[int, SearchResult]]  # with their rounds
    shares: tuple[float, ...]


class _RandomAtFirst(NamedTuple):
    opener: Player
    engine: Player
    actions: int

    def choose(self, state: Any, history: Any) -> Action:
        return (self.opener if len(history) < self.actions else self.engine).choose(state, history)


def sample(rules: Rules, specs: tuple[str, ...], seed: int, random_actions: int = 0) -> Sample:
    game = rules.game()
    players = [
        _RandomAtFirst(
            RandomPlayer(game, derive_seed(seed)), player(spec, rules, derive_seed(seed, seat)), random_actions
        )
        for seat, spec in enumerate(specs)
    ]
    played = play_match(game, game.start(), [], players, seed, 2000)
    return Sample(
        played.states, played.actions, tuple(share_of_win(seat, played.winners) for seat in range(game.seats))
    )


def typical_game(rules: Rules, scale: Scale, seed: int) -> Sample:
    if scale is Scale.HUMAN:
        return sample(rules, tuple(MIDDLE_LEVELS[seed >> seat & 1] for seat in range(rules.seats)), seed)
    return sample(rules, (f"search:nodes={NODES[rules.game().name]}",) * rules.seats, seed, seed % (RANDOM_ACTIONS + 1))


def thoughts(rules: Rules, scale: Scale, seed: int) -> Thoughts:
    """Of every third position, since neighbours say much the same."""
    game, played, views = rules.game(), typical_game(rules, scale, seed), []
    first = RANDOM_ACTIONS if scale is Scale.ENGINE else 0
    for state in played.states[first + seed % 3 : -1 : 3]:
        if not (turn := game.turn(state)).dice:
            *_, view = searcher_for(game).deepen(state, Limits(Budget(nodes=NODES[game.name])), NO_NOISE)
            views.append((turn.round, view._replace(line=())))
    return Thoughts(views, played.shares)


def many_thoughts(rules: Rules, scale: Scale, seeds: range) -> Iterator[Thoughts]:
    load_engine(rules.game())
    return parallel_map(partial(thoughts, rules, scale), seeds, JOBS)
