"""Makes the built-in players (random, greedy and search) from their specs."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from kifu.cli.matches.engine_loader import load_engine
from kifu.cli.matches.specs import PlayerSpec
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.engine.players import LevelPlayer, Player, RandomPlayer, SearchPlayer
from kifu.core.engine.registry import default_budget, searcher_for
from kifu.core.engine.searcher import Budget, Limits, Searcher, SearchResult
from kifu.core.game import AnyGame
from kifu.notation.write.annotations import Evaluation


def decision_budget(spec: PlayerSpec, game: AnyGame, run_budget: Budget | None) -> Budget:
    """Returns a player's budget for one decision: its own, or else the run's, or else the game's default."""
    return Budget(depth=1) if spec.kind == "greedy" else spec.budget or run_budget or default_budget(game)


def make_built_in_player(spec: PlayerSpec, game: AnyGame, run_budget: Budget | None, seed: int) -> Player:
    """Returns the player that a spec describes, with its engine already loaded."""
    if spec.kind == "random":
        return RandomPlayer(game, seed)
    load_engine(game)
    if spec.level:
        return LevelPlayer(game, searcher_for(game), spec.level, seed, bids=spec.bids)
    return SearchPlayer(game, searcher_for(game), decision_budget(spec, game, run_budget), seed, bids=spec.bids)


def choose_and_evaluate(player: Player, state: Any, history: Sequence[Action]) -> tuple[Action, Evaluation]:
    """Returns the player's action and its evaluation, which is empty unless the player searches."""
    if not isinstance(player, SearchPlayer):
        return player.choose(state, history), Evaluation()
    searcher = _RecordingSearcher(player.searcher)
    action = SearchPlayer(player.game, searcher, player.budget, player.seed, bids=player.bids).choose(state, history)
    return action, searcher.evaluation


class _RecordingSearcher:
    """Wraps a searcher, and keeps the evaluation of its last iteration."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.evaluation = Evaluation()

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        for result in self._searcher.deepen(state, limits, seed, only):
            self.evaluation = Evaluation(result.depth, result.margin, result.shares)
            yield result

    def static_evaluation(self, state: Any) -> tuple[float, ...]:
        return self._searcher.static_evaluation(state)


class TimedPlayer:
    """A built-in player whose decisions are timed. It forfeits on time like any other bot."""

    def __init__(self, player: Player, game: AnyGame, timekeeper: Timekeeper) -> None:
        self._player, self._game, self._timekeeper = player, game, timekeeper

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        started = time.monotonic()
        seat = self._game.turn(state).seat or 0
        if clock := self._timekeeper.clocks[seat]:
            assert isinstance(self._player, SearchPlayer), "only a search takes a time control"
            self._player.budget = Budget(clock.time_for_decision(self._game))
        action, evaluation = choose_and_evaluate(self._player, state, history)
        self._timekeeper.record_decision(seat, len(history), time.monotonic() - started, evaluation)
        return action
