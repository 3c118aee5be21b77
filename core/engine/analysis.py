"""Analyses one position: a decision, a roll that is due, or the end of the game.

A decision gets a MultiPV search, which gives each of the best few actions its own value and principal variation. A
`Searcher` can only find the best action or evaluate a given one, so `_MultiPVSearch` combines many searches. It works
in rounds of growing size, and divides a round's nodes equally among three jobs: a shallow search of every legal action,
an unrestricted search, and a deeper search of the best candidates. The searches of a round share the cores.
"""

import math
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.pool import SearchPool
from kifu.core.engine.portable.search import solve_graph
from kifu.core.engine.registry import has_compiled_search, searcher_for
from kifu.core.engine.searcher import Budget, Limits, Searcher, SearchResult, margin_for_seat
from kifu.core.engine.win_probability import Scale, convert_to_scale
from kifu.core.game import AnyGame, play_actions

DEFAULT_LINES = 3
DEFAULT_BUDGET = Budget(seconds=3)

_GROWTH = 3  # each round has this many times the nodes of the one before
_EXTRA_CANDIDATES = 2  # this many more actions are searched as deeply as the lines, and may replace them
# A search reports only finished iterations. No iteration costs this many times the one before, so a search that
# left so much of its limit unused has ended by itself. Very small node counts are rounded up for this test.
_MAX_ITERATION_GROWTH = 200
_MIN_ITERATION_NODES = 50
_TIME_SAFETY = 0.85  # the fraction of the remaining time that the last round plans to use
_MAX_COMPLETED_LINE = 12  # actions; a turn may go round in circles


class MultiPVResult(NamedTuple):
    """The result of one round of a MultiPV search."""

    lines: Sequence[SearchResult]  # best first
    losses: Mapping[Action, float]  # in a game with points, how far each legal action is behind the best
    is_proven: bool  # the first line is exact, and no action is better
    nodes: int


def search_multipv(
    game: AnyGame, searcher: Searcher, state: Any, count: int, limits: Limits
) -> Iterator[MultiPVResult]:
    """Yields the best `count` lines after each round. The first round is one turn deep, and always finishes."""
    timer = threading.Timer(limits.seconds_left or 0, limits.stop)
    timer.daemon = True
    if limits.seconds_left is not None:
        timer.start()
    try:
        with SearchPool(game, limits.threads, searcher) as pool:
            yield from _MultiPVSearch(pool, state, count, limits).rounds()
    finally:
        timer.cancel()


class _Iterations(NamedTuple):
    """The results of one search, iteration by iteration."""

    results: Sequence[SearchResult]
    node_limit: int = 0
    is_final: bool = False  # whether more nodes would change nothing

    @property
    def last(self) -> SearchResult:
        return self.results[-1]

    @property
    def is_provisional(self) -> bool:
        """Whether a deeper search could still change the value."""
        return not (self.is_final or self.last.exact or max(self.last.shares) == 1)

    def at_depth(self, depth: int) -> SearchResult:
        """Returns the result at this depth, or the last result if the value can no longer change."""
        if not self.is_provisional:
            return self.last
        return next((result for result in reversed(self.results) if result.depth <= depth), self.results[0])


class _MultiPVSearch:
    """Keeps the latest search of every action, and ranks the actions after each round."""

    def __init__(self, pool: SearchPool, state: Any, count: int, limits: Limits) -> None:
        self.game, self.pool, self.state, self.count, self.limits = pool.game, pool, state, count, limits
        self.seat, self.actions = self.game.turn(state).seat or 0, self.game.legal(state)
        self.nodes = 0
        self._unreported_nodes = 0  # the most that searches can have spent on depths that they did not finish
        self._searches: dict[Action | None, _Iterations] = {}  # the key None is the unrestricted search

    def rounds(self) -> Iterator[MultiPVResult]:
        for action in [None, *self.actions]:
            self._searches[action] = _Iterations(self._search_one_turn(self.state, action))
        ranking = self._build_ranking(self._select_candidates([]))
        yield ranking
        self.limits.on_stop(self.pool.stop)
        size, seconds = self.nodes, self.limits.elapsed
        while not all(self._searches[action].is_final for action in self.actions):
            if not (size := self._next_round_size(size, seconds)):
                return
            started = self.limits.elapsed
            self._deepen(size // 3, [None], self.actions)
            candidates = self._select_candidates([result.line[0] for result in ranking.lines])
            self._deepen(size // 3, candidates)
            if self.limits.is_exhausted(0):  # the round was interrupted, so its values are not comparable
                return
            ranking, seconds = self._build_ranking(candidates), self.limits.elapsed - started
            yield ranking

    def _next_round_size(self, size: int, seconds: float) -> int:
        """Returns the nodes for the next round, or 0 if no round larger than the last is affordable.

        An unfinished round is wasted, so the last round takes the whole remaining budget.
        """
        affordable: float = self.limits.nodes - self.nodes - self._unreported_nodes
        if self.limits.seconds_left is not None:
            affordable = min(affordable, _TIME_SAFETY * size * self.limits.seconds_left / max(seconds, 1e-6))
        # An ordinary round is played only if a clearly larger one can still follow it.
        if affordable > _GROWTH * (_GROWTH + 2) * size:
            return _GROWTH * size
        return int(affordable) if affordable > size else 0

    def _deepen(self, nodes: int, *groups: Sequence[Action | None]) -> None:
        """Divides the nodes among each group's unsettled actions, and searches those that get more than before."""
        node_limits: dict[Action | None, int] = {}
        for group in groups:
            unsettled = [action for action in group if not self._searches[action].is_final]
            share = nodes // max(1, len(unsettled))
            node_limits |= {action: share for action in unsettled if share > self._searches[action].node_limit}
        for action, search in zip(node_limits, self.pool.map(self._search_action, node_limits.items()), strict=True):
            if self.limits.is_exhausted(0):
                return
            self._searches[action] = search
            self.nodes += max(1, search.last.nodes)
            if not search.is_final:
                self._unreported_nodes += max(0, search.node_limit - search.last.nodes)

    def _search_action(self, task: tuple[Action | None, int]) -> _Iterations:
        (action, node_limit), max_depth = task, self.limits.budget.depth
        results = self.pool.search(self.state, Budget(nodes=node_limit, depth=max_depth), action)
        last = results[-1]
        if last.exact or last.depth == max_depth:
            is_final = last.nodes < node_limit
        else:
            is_final = _MAX_ITERATION_GROWTH * max(last.nodes, _MIN_ITERATION_NODES) < node_limit
        return _Iterations(results, node_limit, is_final)

    def _search_one_turn(self, state: Any, only: Action | None = None) -> list[SearchResult]:
        results = self.pool.search(state, Budget(depth=1), only)
        self.nodes += max(1, results[-1].nodes)
        return results

    def _select_candidates(self, previous_best: Sequence[Action]) -> list[Action]:
        """Returns the actions to search deeply: the unrestricted search's choice, the last lines and the next best."""
        leaders = self._sorted_results(self.actions)[: self.count + _EXTRA_CANDIDATES]
        best_so_far = [result.line[0] for result in leaders]
        return list(dict.fromkeys([self._searches[None].last.line[0], *previous_best, *best_so_far]))

    def _sorted_results(self, actions: Iterable[Action]) -> list[SearchResult]:
        """Returns the actions' results, best first. Estimates are taken from one depth, so that they are comparable."""
        searches = [self._searches[action] for action in actions]
        depth = min((search.last.depth for search in searches if search.is_provisional), default=0)
        results = [search.at_depth(depth) for search in searches]
        if (best := self._searches[None].last).exact:
            results = [self._cap_at_best(result, best) for result in results]
        return sorted(results, key=lambda result: (self._value_for_mover(result), result.exact), reverse=True)

    def _cap_at_best(self, result: SearchResult, best: SearchResult) -> SearchResult:
        """Returns the result, with an estimate lowered so that it is not above the proven best value."""
        if result.exact:
            return result
        if result.line[0] == best.line[0]:
            return best
        if self._value_for_mover(result) > self._value_for_mover(best):
            return result._replace(margin=best.margin, shares=best.shares)
        return result

    def _value_for_mover(self, result: SearchResult) -> float:
        """Returns the margin, or else the win probability, for the seat that acts."""
        return result.shares[self.seat] if result.margin is None else margin_for_seat(result, self.seat)

    def _build_ranking(self, candidates: Sequence[Action]) -> MultiPVResult:
        deep, shallow = self._sorted_results(candidates), self._sorted_results(self.actions)
        lines, losses = deep[: self.count], {}
        if lines[0].margin is not None:
            # An action with only a shallow search is never ranked above one of the lines.
            value = self._value_for_mover
            min_loss = value(lines[0]) - value(lines[-1])
            losses = {result.line[0]: max(min_loss, value(shallow[0]) - value(result)) for result in shallow}
            losses |= {result.line[0]: value(lines[0]) - value(result) for result in deep}
        is_proven = lines[0].exact and (self._searches[None].last.exact or self._proves_one_value(shallow))
        return MultiPVResult([self._complete_turn(result) for result in lines], losses, is_proven, self.nodes)

    def _proves_one_value(self, results: Sequence[SearchResult]) -> bool:
        """Returns whether all actions are solved, and the choice among the best makes no difference to any seat."""
        best = self._value_for_mover(results[0])
        tied = [result for result in results if math.isclose(self._value_for_mover(result), best)]
        return all(result.exact for result in results) and len({result.shares for result in tied}) == 1

    def _complete_turn(self, result: SearchResult) -> SearchResult:
        """Extends a principal variation to the end of its last turn, or to the next roll."""
        line, state = list(result.line), play_actions(self.game, self.state, result.line)
        while len(line) < _MAX_COMPLETED_LINE:
            turn = self.game.turn(state)
            if turn.seat is None or turn.dice or turn.opens:
                break
            line.append(self._search_one_turn(state)[-1].line[0])
            state = self.game.play(state, line[-1])
        return result._replace(line=tuple(line))


class RollAnalysis(NamedTuple):
    """One possible roll, with its probability and each seat's win probability after it."""

    roll: Action
    odds: float
    shares: tuple[float, ...]


class PositionAnalysis(NamedTuple):
    """The value of a position with best play, and the lines or rolls behind it."""

    shares: tuple[float, ...]
    margin: float | None = None
    exact: bool = False
    lines: Sequence[SearchResult] = ()  # at a decision, best first
    losses: Mapping[Action, float] = {}  # at a decision in a game with points, how far each action is behind the best
    rolls: Sequence[RollAnalysis] = ()  # at a roll; the roll that is best for its seat comes first
    nodes: int = 0


def analyse_position(
    game: AnyGame, state: Any, count: int, budget: Budget, scale: Scale, threads: int = 1
) -> Iterator[PositionAnalysis]:
    """Yields ever deeper analyses with up to `count` lines each. There is always at least one."""
    if outcome := game.outcome(state):
        scores = None if isinstance(game, Dice) or game.seats != 2 else game.scores(state)
        yield PositionAnalysis(outcome.shares(game.seats), scores[0] - scores[1] if scores else None, exact=True)
    elif game.turn(state).dice:
        yield analyse_roll(game, state, scale)
        if not has_compiled_search(game) and (solved := _solve_roll(game, state, budget)):
            yield solved
    else:
        for ranking in search_multipv(game, searcher_for(game), state, count, Limits(budget, threads)):
            lines = [convert_to_scale(game, state, result, scale) for result in ranking.lines]
            best = lines[0]
            yield PositionAnalysis(
                best.shares, best.margin, ranking.is_proven, lines, ranking.losses, nodes=ranking.nodes
            )


def analyse_roll(game: AnyGame, state: Any, scale: Scale) -> PositionAnalysis:
    """Returns the static evaluation after each possible roll, and their weighted average."""
    assert isinstance(game, Dice)
    rolls = []
    for roll, probability in game.odds(state):
        static = SearchResult((roll,), searcher_for(game).static_evaluation(game.play(state, roll)), None, False, 1, 1)
        rolls.append(RollAnalysis(roll, probability, convert_to_scale(game, state, static, scale).shares))
    return _average_rolls(game, state, rolls)


def _solve_roll(game: AnyGame, state: Any, budget: Budget) -> PositionAnalysis | None:
    """Returns the exact value after each possible roll and their average, or None if the game is too large."""
    root = solve_graph(game, state, budget)
    if not root:
        return None
    assert root.solution
    outcomes = zip(root.actions, root.odds, root.children, strict=True)
    rolls = [
        RollAnalysis(roll, odds, after.solution.shares) for roll, odds, after in outcomes if after and after.solution
    ]
    return _average_rolls(game, state, rolls)._replace(shares=root.solution.shares, exact=True)


def _average_rolls(game: AnyGame, state: Any, rolls: Sequence[RollAnalysis]) -> PositionAnalysis:
    roller = game.turn(state).seat or 0
    average = tuple(sum(outcome.odds * outcome.shares[seat] for outcome in rolls) for seat in range(game.seats))
    return PositionAnalysis(average, rolls=sorted(rolls, key=lambda outcome: outcome.shares[roller], reverse=True))
