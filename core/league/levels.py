"""Opponents for everyone, from one that is just above random to one that searches. benchmarks/levels.py spaces them."""

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Auctions
from kifu.core.actions import PASS, Action, PlacePiece
from kifu.core.game import AnyGame, lead
from kifu.core.league.players import SearchPlayer
from kifu.core.search.budget import Budget, Limits
from kifu.core.search.registry import usual_budget
from kifu.core.search.searcher import Searcher
from kifu.core.seeds import derive


class Level(NamedTuple):
    """A decision is made at a glance, one turn deep and with a beginner's failings, or else by a short search."""

    notices: int  # so many of the legal actions, at a glance
    foresight: float  # at 0 only the present score counts, and at 1 only the engine's forecast
    misjudges: float  # by about so many points
    thinks: float = 0.0  # the part of its decisions that get a search
    effort: float = 0.01  # of that search, as a part of the usual budget


LEVELS = {
    1: Level(2, 0.2, 3.0),
    2: Level(4, 0.3, 2.0),
    3: Level(7, 0.4, 1.4),
    4: Level(12, 0.53, 1.05),
    5: Level(19, 0.66, 0.8),
    6: Level(20, 0.75, 0.6, thinks=0.32),
    7: Level(20, 0.8, 0.5, thinks=0.74),
    8: Level(20, 0.8, 0.5, thinks=1.0, effort=0.022),
}
_POINTS_A_LOGIT = 10  # where the engine gives only chances
_DECISIVE = 100  # points for an action that ends the game in a win
_FAR = 5  # squares


class LevelPlayer:
    def __init__(self, game: AnyGame, searcher: Searcher, level: int, seed: int, *, bids: bool = True) -> None:
        self.game, self.searcher, self.habits, self.seed, self.bids = game, searcher, LEVELS[level], seed, bids
        self._thinker = SearchPlayer(game, searcher, usual_budget(game).scaled(self.habits.effort), seed, bids=bids)

    def choose(self, state: Any, history: Sequence[Action]) -> Action:
        game, rng = self.game, random.Random(derive(self.seed, len(history)))
        if rng.random() < self.habits.thinks:
            return self._thinker.choose(state, history)
        if not self.bids and game.turn(state).awaits == "bid":
            return PASS
        modest = game.modest_offers(state) if isinstance(game, Auctions) else ()
        actions = list(dict.fromkeys(modest or game.legal(state)))
        if len(actions) == 1:
            return actions[0]
        noticed = _by_salience(actions, history, rng)[: self.habits.notices]
        return max(noticed, key=lambda action: self._worth(state, action) + rng.gauss(0, self.habits.misjudges))

    def _worth(self, state: Any, action: Action) -> float:
        """In points, for the seat that acts."""
        game, seat = self.game, self.game.turn(state).seat or 0
        after = game.play(state, action)
        now = lead(game, after, seat)
        if outcome := game.outcome(after):
            return now + _DECISIVE * (outcome.shares(game.seats)[seat] * game.seats - 1)
        found = next(self.searcher.deepen(state, Limits(Budget(depth=1)), 0, action))
        if found.margin is None:
            share = min(max(found.shares[seat], 1e-4), 1 - 1e-4)
            forecast = _POINTS_A_LOGIT * math.log(share * (game.seats - 1) / (1 - share))
        else:
            forecast = -found.margin if seat else found.margin
        return now + self.habits.foresight * (forecast - now)


def _by_salience(actions: Sequence[Action], history: Sequence[Action], rng: random.Random) -> list[Action]:
    """The eye goes to where the play just was, and the mind to some kinds of action while it forgets others."""
    recent = [action.squares[-1] for action in history[-2:] if action.squares]
    interest = {kind: rng.random() for kind in dict.fromkeys(map(_kind, actions))}

    def salience(action: Action) -> float:
        distance = 0.0
        if action.squares and recent:
            distance = min(_FAR, *(math.dist(action.squares[-1], square) for square in recent))
        return interest[_kind(action)] - distance / _FAR + 2 * rng.random()

    return sorted(actions, key=salience, reverse=True)


def _kind(action: Action) -> object:
    """The piece that is placed or moved, or else the sort of action."""
    if isinstance(action, PlacePiece):
        return action.piece
    return type(action), action.squares[:-1]
