"""Plays the games that each scale of win probabilities is fitted to, and collects the engine's evaluations of them."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks.matches import JOBS, player
from kifu.cli.matches.engine_loader import load_engine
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
RANDOM_ACTIONS = 5  # a game between engines opens with up to this many, so that uneven positions occur too
NODES = {"Territorial": 5_000, "CheGo": 200, "Igel": 500, "Urigel": 500}  # for playing and for evaluating


class SampleGame(NamedTuple):
    states: list[Any]
    actions: list[Action]
    shares: tuple[float, ...]  # the result


class EvaluatedGame(NamedTuple):
    evaluations: list[tuple[int, SearchResult]]  # each with its round
    shares: tuple[float, ...]


class _RandomOpeningPlayer(NamedTuple):
    opener: Player
    engine: Player
    actions: int

    def choose(self, state: Any, history: Any) -> Action:
        return (self.opener if len(history) < self.actions else self.engine).choose(state, history)


def play_sample(rules: Rules, specs: tuple[str, ...], seed: int, random_actions: int = 0) -> SampleGame:
    """Plays one game between these player specs, of which the first `random_actions` actions are random."""
    game = rules.game()
    players = [
        _RandomOpeningPlayer(
            RandomPlayer(game, derive_seed(seed)), player(spec, rules, derive_seed(seed, seat)), random_actions
        )
        for seat, spec in enumerate(specs)
    ]
    match = play_match(game, game.start(), [], players, seed, 2000)
    return SampleGame(
        match.states, match.actions, tuple(share_of_win(seat, match.winners) for seat in range(game.seats))
    )


def typical_game(rules: Rules, scale: Scale, seed: int) -> SampleGame:
    """Plays one game of the kind that a scale describes: between middle levels, or between engines."""
    if scale is Scale.HUMAN:
        return play_sample(rules, tuple(MIDDLE_LEVELS[seed >> seat & 1] for seat in range(rules.seats)), seed)
    return play_sample(
        rules, (f"search:nodes={NODES[rules.game().name]}",) * rules.seats, seed, seed % (RANDOM_ACTIONS + 1)
    )


def evaluate_game(rules: Rules, scale: Scale, seed: int) -> EvaluatedGame:
    """Plays a game and evaluates every third position, because neighbouring positions say much the same."""
    game, sample_game, evaluations = rules.game(), typical_game(rules, scale, seed), []
    first = RANDOM_ACTIONS if scale is Scale.ENGINE else 0
    for state in sample_game.states[first + seed % 3 : -1 : 3]:
        if not (turn := game.turn(state)).dice:
            *_, evaluation = searcher_for(game).deepen(state, Limits(Budget(nodes=NODES[game.name])), NO_NOISE)
            evaluations.append((turn.round, evaluation._replace(line=())))
    return EvaluatedGame(evaluations, sample_game.shares)


def evaluate_games(rules: Rules, scale: Scale, seeds: range) -> Iterator[EvaluatedGame]:
    load_engine(rules.game())
    return parallel_map(partial(evaluate_game, rules, scale), seeds, JOBS)
