"""The built-in players. A choice depends only on the seed, the game so far, and the budget."""

from collections.abc import Sequence
from typing import Any, Protocol

from kifu.core.abilities import Auctions
from kifu.core.actions import PASS, Action
from kifu.core.game import AnyGame
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.searcher import Glancing, Searcher
from kifu.core.search.thinking import conclude
from kifu.core.seeds import derive


class Player(Protocol):
    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        """An outside player may raise Forfeit, or return an illegal action."""


class RandomPlayer:
    def __init__(self, game: AnyGame, seed: int) -> None:
        self.game, self.seed = game, seed

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        modest = self.game.modest_offers(state) if isinstance(self.game, Auctions) else ()
        choices = modest or self.game.legal(state)
        return choices[derive(self.seed, len(history)) % len(choices)]


class SearchPlayer:
    def __init__(self, game: AnyGame, searcher: Searcher, budget: Budget, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.budget, self.seed, self.bids = game, searcher, budget, seed, bids
        self._glancing = searcher if isinstance(searcher, Glancing) and budget == Budget(depth=1) else None

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        if not self.bids and self.game.turn(state).awaits == "bid":
            return PASS
        seed = derive(self.seed, len(history))
        if self._glancing:
            return self._glancing.best_at_a_glance(state, seed)
        limits = Limits(self.budget)
        if self.game.turn(state).awaits == "advance":
            legal = self.game.legal(state)
            if len(legal) == 1:
                return legal[0]
        return conclude(self.searcher.deepen(state, limits, seed), limits, action_only=True).line[0]
