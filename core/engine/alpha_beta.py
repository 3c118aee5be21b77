"""Alpha-beta search with iterative deepening, for any two-player game with a score and without dice.

It uses only the `Game` interface, and plays CheGo and such plug-ins. The static evaluation is the lead in points, and a
node is one action played. Moves are ordered by the best move of the previous iteration and by a killer move for each
depth. A seat may act twice in a row, so this is minimax rather than negamax.
"""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

from kifu.core.actions import Action
from kifu.core.engine.monte_carlo import NodeCounter
from kifu.core.engine.searcher import Budget, Limits, SearchResult, shares_from_margin
from kifu.core.engine.win_probability import engine_spread, load_weights
from kifu.core.game import AnyGame, score_lead

_WIN = 10_000.0  # the bonus for a won game, larger than any lead in points
_MAX_DEPTH = 200
_MAX_TABLE_ENTRIES = 200_000
_TRIAL_GAMES, _NODES_PER_TRIAL = 12, 2_000  # the random games that measure a typical lead


class _SearchStopped(Exception):
    """Unwinds the search when its limits are reached."""


class AlphaBetaSearch:
    """The `Searcher`. The seed shuffles the root actions, which breaks ties between equal ones."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._estimated_spread = None if game.name in load_weights("spreads") else _typical_lead(game)

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        seat = self.game.turn(state).seat or 0
        tree = _Tree(self.game, seat, limits)
        actions = [only] if only else list(self.game.legal(state))
        random.Random(seed).shuffle(actions)
        for depth in limits.depths(_MAX_DEPTH):
            values, is_complete = tree.search_root(state, actions, depth)
            if not values:
                return
            best = max(values, key=values.__getitem__)
            if not is_complete and values[best] < -_WIN / 2:
                best = actions[len(values)]  # every searched action loses, and this one might not
            # The values other than the best are upper bounds, which is good enough for move ordering.
            others = [action for action in actions if action != best]
            actions = [best, *sorted(others, key=lambda action: -values.get(action, -math.inf))]
            value = values.get(best, 0.0)
            decided = abs(value) > _WIN / 2
            exact = is_complete and not tree.reached_horizon
            # Adding 0 turns -0.0 into 0.0.
            margin = (value - math.copysign(_WIN, value) * decided) * (-1 if seat else 1) + 0
            # A finished game may be drawn whatever its score.
            shares = self._shares(state, seat, 0 if exact and not decided else value, certain=exact or decided)
            yield SearchResult(tree.principal_variation(state, best, depth), shares, margin, exact, depth, tree.nodes)
            if exact or not is_complete:
                return

    def static_evaluation(self, state: Any) -> tuple[float, ...]:
        if outcome := self.game.outcome(state):
            return outcome.shares(self.game.seats)
        return self._shares(state, 0, score_lead(self.game, state, 0), certain=False)

    def _shares(self, state: Any, seat: int, value: float, *, certain: bool) -> tuple[float, ...]:
        lead_spread = self._estimated_spread or engine_spread(self.game.name, self.game.turn(state).round)
        own, other = shares_from_margin(value, None if certain else lead_spread)
        return (other, own) if seat else (own, other)


def _typical_lead(game: AnyGame) -> float:
    """Returns the root mean square of the final lead in random games. It is the spread of a game with no fitted one."""
    counter = NodeCounter(game, Limits(Budget()), 0)
    leads = [score_lead(game, counter.play_randomly(game.start(), _NODES_PER_TRIAL), 0) for _ in range(_TRIAL_GAMES)]
    return math.sqrt(sum(final_lead**2 for final_lead in leads) / _TRIAL_GAMES) or 1.0


class _Tree:
    """The state of one search. All values are from the point of view of the seat that acts at the root."""

    def __init__(self, game: AnyGame, seat: int, limits: Limits) -> None:
        self.game, self.seat, self.limits = game, seat, limits
        self.nodes = 0
        self.reached_horizon = False  # whether some line was cut off before the end of the game
        self._best_moves: dict[Any, Action] = {}
        self._killers: dict[int, Action] = {}

    def search_root(self, state: Any, actions: Sequence[Action], depth: int) -> tuple[dict[Action, float], bool]:
        """Returns the values of as many root actions as the limits allow, and whether all of them were searched."""
        values: dict[Action, float] = {}
        self.reached_horizon, alpha = False, -math.inf
        for action in actions:
            try:
                if values and self.limits.is_exhausted(self.nodes if depth > 1 else 0):
                    raise _SearchStopped
                values[action] = self._alpha_beta(self.game.play(state, action), depth - 1, alpha, math.inf)
            except _SearchStopped:
                return values, False
            alpha = max(alpha, values[action])
        return values, True

    def principal_variation(self, state: Any, first: Action, length: int) -> tuple[Action, ...]:
        line = [first]
        while len(line) < length and (action := self._best_moves.get(state := self.game.play(state, line[-1]))):
            line.append(action)
        return tuple(line)

    def _alpha_beta(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        game = self.game
        self.nodes += 1
        if outcome := game.outcome(state):
            drawn = len(outcome.winners) == game.seats
            return score_lead(game, state, self.seat) + (
                0 if drawn else _WIN if self.seat in outcome.winners else -_WIN
            )
        if not depth:
            self.reached_horizon = True
            return score_lead(game, state, self.seat)
        if self.limits.is_exhausted(self.nodes):
            raise _SearchStopped
        sign, best = 1 if game.turn(state).seat == self.seat else -1, -math.inf
        tried_first = self._best_moves.get(state), self._killers.get(depth)
        for action in sorted(game.legal(state), key=lambda action: action not in tried_first):
            if self.limits.is_exhausted(self.nodes):
                raise _SearchStopped
            value = self._alpha_beta(game.play(state, action), depth - 1, alpha, beta)
            if sign * value > best:
                best = sign * value
                self._store_best_move(state, action)
            alpha, beta = (max(alpha, value), beta) if sign > 0 else (alpha, min(beta, value))
            if alpha >= beta:
                self._killers[depth] = action
                break
        return sign * best

    def _store_best_move(self, state: Any, action: Action) -> None:
        if len(self._best_moves) > _MAX_TABLE_ENTRIES:
            self._best_moves.clear()
        self._best_moves[state] = action
