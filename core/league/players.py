"""The built-in players. A choice depends only on the seed, the game so far, and the budget."""

from collections.abc import Sequence
from typing import Any, Protocol

from kifu.core.abilities import Auctions
from kifu.core.actions import PASS, Action
from kifu.core.game import AnyGame
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.searcher import Searcher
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

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        limits, turn = Limits(self.budget), self.game.turn(state)
        if not self.bids and turn.awaits == "bid":
            return PASS
        if turn.awaits == "advance":
            legal = self.game.legal(state)
            if len(legal) == 1:
                return legal[0]
        analyses = self.searcher.deepen(state, limits, derive(self.seed, len(history)))
        return conclude(analyses, limits, action_only=True).line[0]
