"""Alpha-beta over the plain rules, for a game of points between two seats, without dice."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

from kifu.core.actions import Action
from kifu.core.engine.monte_carlo import Explorer
from kifu.core.engine.searcher import Budget, Limits, SearchResult, two_shares
from kifu.core.engine.win_probability import fitted, spread
from kifu.core.game import AnyGame, lead

_WIN = 10_000.0  # beyond any lead in points
_DEEPEST = 200
_TRIAL_GAMES, _NODES_A_TRIAL = 12, 2_000


class _Spent(Exception):
    pass


class AlphaBetaSearch:
    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._rough_spread = None if game.name in fitted("spreads") else _typical_lead(game)

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        seat = self.game.turn(state).seat or 0
        tree = _Tree(self.game, seat, limits)
        actions = [only] if only else list(self.game.legal(state))
        random.Random(seed).shuffle(actions)
        for depth in limits.depths(_DEEPEST):
            values, whole = tree.rank(state, actions, depth)
            if not values:
                return
            best = max(values, key=values.__getitem__)
            if not whole and values[best] < -_WIN / 2:
                best = actions[len(values)]  # all that were tried lose, and this one may not
            # Only the best value is sure and the others are bounds, which is good enough for an order.
            actions = [best, *sorted((a for a in actions if a != best), key=lambda a: -values.get(a, -math.inf))]
            value = values.get(best, 0.0)
            decided = abs(value) > _WIN / 2
            exact = whole and not tree.guessed
            margin = (value - math.copysign(_WIN, value) * decided) * (-1 if seat else 1) + 0
            # A finished game may be drawn whatever its score.
            shares = self._shares(state, seat, 0 if exact and not decided else value, certain=exact or decided)
            yield SearchResult(tree.line(state, best, depth), shares, margin, exact, depth, tree.nodes)
            if exact or not whole:
                return

    def assess(self, state: Any) -> tuple[float, ...]:
        if outcome := self.game.outcome(state):
            return outcome.shares(self.game.seats)
        return self._shares(state, 0, lead(self.game, state, 0), certain=False)

    def _shares(self, state: Any, seat: int, value: float, *, certain: bool) -> tuple[float, ...]:
        doubt = self._rough_spread or spread(self.game.name, self.game.turn(state).round)
        own, other = two_shares(value, None if certain else doubt)
        return (other, own) if seat else (own, other)


def _typical_lead(game: AnyGame) -> float:
    """At the end of random games. It gives a scale to the points of a game for which none was fitted."""
    explorer = Explorer(game, Limits(Budget()), 0)
    leads = [lead(game, explorer.wander(game.start(), _NODES_A_TRIAL), 0) for _ in range(_TRIAL_GAMES)]
    return math.sqrt(sum(each**2 for each in leads) / _TRIAL_GAMES) or 1.0


class _Tree:
    """Values are for one seat throughout."""

    def __init__(self, game: AnyGame, seat: int, limits: Limits) -> None:
        self.game, self.seat, self.limits = game, seat, limits
        self.nodes = 0
        self.guessed = False  # some line stopped short of the end
        self._best: dict[Any, Action] = {}
        self._killers: dict[int, Action] = {}

    def rank(self, state: Any, actions: Sequence[Action], depth: int) -> tuple[dict[Action, float], bool]:
        """The values of as many actions as the budget allows, and whether that was all that matter."""
        values: dict[Action, float] = {}
        self.guessed, alpha = False, -math.inf
        for action in actions:
            try:
                if values and self.limits.spent(self.nodes if depth > 1 else 0):
                    raise _Spent
                values[action] = self._value(self.game.play(state, action), depth - 1, alpha, math.inf)
            except _Spent:
                return values, False
            alpha = max(alpha, values[action])
        return values, True

    def line(self, state: Any, first: Action, length: int) -> tuple[Action, ...]:
        line = [first]
        while len(line) < length and (action := self._best.get(state := self.game.play(state, line[-1]))):
            line.append(action)
        return tuple(line)

    def _value(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        game = self.game
        self.nodes += 1
        if outcome := game.outcome(state):
            drawn = len(outcome.winners) == game.seats
            return lead(game, state, self.seat) + (0 if drawn else _WIN if self.seat in outcome.winners else -_WIN)
        if not depth:
            self.guessed = True
            return lead(game, state, self.seat)
        if self.limits.spent(self.nodes):
            raise _Spent
        sign, best = 1 if game.turn(state).seat == self.seat else -1, -math.inf
        tried_first = self._best.get(state), self._killers.get(depth)
        for action in sorted(game.legal(state), key=lambda action: action not in tried_first):
            if self.limits.spent(self.nodes):
                raise _Spent
            value = self._value(game.play(state, action), depth - 1, alpha, beta)
            if sign * value > best:
                best = sign * value
                self._remember(state, action)
            alpha, beta = (max(alpha, value), beta) if sign > 0 else (alpha, min(beta, value))
            if alpha >= beta:
                self._killers[depth] = action
                break
        return sign * best

    def _remember(self, state: Any, action: Action) -> None:
        if len(self._best) > 200_000:
            self._best.clear()
        self._best[state] = action
