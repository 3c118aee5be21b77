"""The built-in players, ready to play at full speed."""

import gc
import logging
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from kifu.cli.arena.players.compiling import reporting
from kifu.cli.arena.players.specs import Spec
from kifu.cli.arena.players.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.games.registry import BUILT_IN_GAMES
from kifu.core.league.levels import LevelPlayer
from kifu.core.league.players import Player, RandomPlayer, SearchPlayer
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.registry import has_kernel, load_kernel, searcher_for, usual_budget
from kifu.core.search.searcher import Analysis, Searcher
from kifu.notation.write.annotations import Evaluation

_log = logging.getLogger("kifu")  # which, unless someone sets it up, writes to standard error in any process
_warm: set[type] = set()


@cache
def announce_search(kind: type[AnyGame]) -> None:
    """Once, in the process that the user started."""
    if kind not in BUILT_IN_GAMES:
        _log.warning("%s has no compiled engine, so it gets the generic search, which is far weaker.", kind.name)


def is_ready(game: AnyGame) -> bool:
    return type(game) in _warm or not has_kernel(game)


def warm_up(game: AnyGame) -> None:
    """Loads the game's kernel before any clock runs, and says so if it has to be compiled first."""
    if is_ready(game):
        return
    with reporting() as tell:
        load_kernel(game, tell)
    searcher_for(game)
    _warm.add(type(game))
    gc.freeze()  # a collection that went through numba's objects would overrun a short clock
    gc.set_threshold(20_000)  # a game keeps all its states, and going through them again and again cost a tenth


def budget_of(spec: Spec, game: AnyGame, given: Budget | None) -> Budget:
    return Budget(depth=1) if spec.kind == "greedy" else spec.budget or given or usual_budget(game)


def built_in(spec: Spec, game: AnyGame, budget: Budget | None, seed: int) -> Player:
    if spec.kind == "random":
        return RandomPlayer(game, seed)
    warm_up(game)
    if spec.level:
        return LevelPlayer(game, searcher_for(game), spec.level, seed, bids=spec.bids)
    return SearchPlayer(game, searcher_for(game), budget_of(spec, game, budget), seed, bids=spec.bids)


def choose_and_evaluate(player: Player, state: Any, history: Sequence[Action]) -> tuple[Action, Evaluation]:
    """Only a search has an evaluation."""
    if not isinstance(player, SearchPlayer):
        return player.choose(state, history), Evaluation()
    watched = _WatchedSearcher(player.searcher)
    twin = SearchPlayer(player.game, watched, player.budget, player.seed, bids=player.bids)
    return twin.choose(state, history), watched.evaluation


class _WatchedSearcher:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self.evaluation = searcher, Evaluation()

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[Analysis]:
        for found in self._searcher.deepen(state, limits, seed, only):
            self.evaluation = Evaluation(found.depth, found.margin, found.shares)
            yield found

    def assess(self, state: Any) -> tuple[float, ...]:
        return self._searcher.assess(state)


class TimedPlayer:
    """A built-in player that is on a clock, or whose decisions are noted."""

    def __init__(self, spec: Spec, game: AnyGame, budget: Budget | None, seed: int, timekeeper: Timekeeper) -> None:
        self.game, self.timekeeper = game, timekeeper
        self._player = built_in(spec, game, budget, seed)

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        seat, started = self.game.turn(state).seat or 0, time.monotonic()
        if clock := self.timekeeper.clocks[seat]:
            assert isinstance(self._player, SearchPlayer)
            self._player.budget = Budget(clock.allowance(self.game))
        action, evaluation = choose_and_evaluate(self._player, state, history)
        self.timekeeper.charge(seat, len(history), time.monotonic() - started, evaluation)
        return action
