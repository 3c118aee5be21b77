"""The best few actions of a position, each with a value of its own. A searcher finds only the best, or weighs one.
What the engine makes of any one position: a decision, a roll that is due, or the end.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kifu.core.abilities import Dice
from kifu.core.actions import Action
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import Budget, Limits, Searcher, SearchResult, run_search
from kifu.core.engine.win_probability import Scale, on_scale
from kifu.core.game import AnyGame, play_actions

NO_NOISE = 0  # as a seed
_GROWTH = 3  # of the nodes, from round to round
_RESERVES = 2  # actions that are searched as deeply as the lines, and may take their places
# A search that was cut short tells only of its last whole depth. No depth costs this many times the one before,
_AMPLE = 200
_FEW_NODES = 50  # except after a handful of nodes


class Ranking(NamedTuple):
    lines: Sequence[SearchResult]  # best first
    losses: Mapping[Action, float]  # in a game of points, how far each legal action is behind the best
    is_proven: bool  # the first line is exact, and no action is better
    nodes: int


def rank(game: AnyGame, searcher: Searcher, state: Any, count: int, limits: Limits) -> Iterator[Ranking]:
    """Ever better rankings of a decision. The first is one turn deep, and always comes."""
    clock = threading.Timer(limits.seconds_left or 0, limits.stop)
    clock.daemon = True
    if limits.seconds_left is not None:
        clock.start()
    try:
        yield from _Ranker(game, searcher, state, count, limits).rounds()
    finally:
        clock.cancel()


class _Findings(NamedTuple):
    """Of one search."""

    analyses: Sequence[SearchResult]
    allowed: int = 0  # nodes
    is_final: bool = False  # more would change nothing

    @property
    def last(self) -> SearchResult:
        return self.analyses[-1]

    @property
    def is_provisional(self) -> bool:
        return not (self.is_final or self.last.exact or max(self.last.shares) == 1)

    def at(self, depth: int) -> SearchResult:
        if not self.is_provisional:
            return self.last
        return next((found for found in reversed(self.analyses) if found.depth <= depth), self.analyses[0])


class _Ranker:
    """A round's nodes go in thirds: to every action, to a search that chooses for itself, and to the favourites."""

    def __init__(self, game: AnyGame, searcher: Searcher, state: Any, count: int, limits: Limits) -> None:
        self.game, self.searcher, self.state, self.count, self.limits = game, searcher, state, count, limits
        self.seat, self.actions = game.turn(state).seat or 0, game.legal(state)
        self.nodes = 0
        self._untold = 0  # the most that searches can have spent on depths that they did not finish
        self._current = Limits(Budget())
        self._found: dict[Action | None, _Findings] = {}  # None is the search that chooses for itself
        limits.watch(lambda: self._current.stop())

    def rounds(self) -> Iterator[Ranking]:
        for action in [None, *self.actions]:
            self._found[action] = _Findings(self._search(self.state, Budget(depth=1), action))
        ranking = self._ranking(self._favourites([]))
        yield ranking
        size, seconds = self.nodes, self.limits.elapsed
        while not all(self._found[action].is_final for action in self.actions):
            if not (size := self._next_size(size, seconds)):
                return
            began = self.limits.elapsed
            self._deepen(self.actions, size // 3)
            self._deepen([None], size // 3)
            favourites = self._favourites([found.line[0] for found in ranking.lines])
            self._deepen(favourites, size // 3)
            if self.limits.spent(0):  # the favourites were not all searched alike
                return
            ranking, seconds = self._ranking(favourites), self.limits.elapsed - began
            yield ranking

    def _next_size(self, size: int, seconds: float) -> int:
        """Only whole rounds count, so the last takes all that is left. It is 0 if that would find nothing new."""
        affordable: float = self.limits.nodes - self.nodes - self._untold
        if self.limits.seconds_left is not None:
            affordable = min(affordable, 0.85 * size * self.limits.seconds_left / max(seconds, 1e-6))
        if affordable > _GROWTH * (_GROWTH + 2) * size:
            return _GROWTH * size
        return int(affordable) if affordable > size else 0

    def _deepen(self, actions: Sequence[Action | None], nodes: int) -> None:
        unsettled = [action for action in actions if not self._found[action].is_final]
        allowed = nodes // max(1, len(unsettled))
        for action in unsettled:
            if allowed > self._found[action].allowed and not self.limits.spent(0):
                self._found[action] = self._findings(action, allowed)

    def _findings(self, action: Action | None, allowed: int) -> _Findings:
        deepest = self.limits.budget.depth
        analyses = self._search(self.state, Budget(nodes=allowed, depth=deepest), action)
        last = analyses[-1]
        if last.exact or last.depth == deepest:
            is_final = last.nodes < allowed
        else:
            is_final = _AMPLE * max(last.nodes, _FEW_NODES) < allowed
        if not is_final:
            self._untold += max(0, allowed - last.nodes)
        return _Findings(analyses, allowed, is_final)

    def _search(self, state: Any, budget: Budget, only: Action | None = None) -> list[SearchResult]:
        self._current = limits = Limits(budget)
        if budget.nodes and self.limits.spent(0):  # stopped a moment ago, when another search was the current one
            limits.stop()
        analyses: list[SearchResult] = []

        def kept() -> Iterator[SearchResult]:
            for found in self.searcher.deepen(state, limits, NO_NOISE, only):
                analyses.append(found)
                yield found

        self.nodes += max(1, run_search(kept(), limits).nodes)
        return analyses

    def _favourites(self, earlier: Sequence[Action]) -> list[Action]:
        surveyed = [found.line[0] for found in self._compared(self.actions)[: self.count + _RESERVES]]
        return list(dict.fromkeys([self._found[None].last.line[0], *earlier, *surveyed]))

    def _compared(self, actions: Iterable[Action]) -> list[SearchResult]:
        """Best first. Estimates compare only at one depth, and none can be above a proven best."""
        findings = [self._found[action] for action in actions]
        depth = min((each.last.depth for each in findings if each.is_provisional), default=0)
        analyses = [each.at(depth) for each in findings]
        if (best := self._found[None].last).exact:
            analyses = [self._bounded(found, best) for found in analyses]
        return sorted(analyses, key=lambda found: (self._worth(found), found.exact), reverse=True)

    def _bounded(self, found: SearchResult, best: SearchResult) -> SearchResult:
        if found.exact:
            return found
        if found.line[0] == best.line[0]:
            return best
        if self._worth(found) > self._worth(best):
            return found._replace(margin=best.margin, shares=best.shares)
        return found

    def _worth(self, found: SearchResult) -> float:
        if found.margin is None:
            return found.shares[self.seat]
        return -found.margin if self.seat else found.margin

    def _ranking(self, favourites: Sequence[Action]) -> Ranking:
        deep, survey = self._compared(favourites), self._compared(self.actions)
        lines, losses = deep[: self.count], {}
        if lines[0].margin is not None:
            # An action that was only surveyed is not put before one of the lines.
            least = self._worth(lines[0]) - self._worth(lines[-1])
            losses = {found.line[0]: max(least, self._worth(survey[0]) - self._worth(found)) for found in survey}
            losses |= {found.line[0]: self._worth(lines[0]) - self._worth(found) for found in deep}
        is_proven = lines[0].exact and (self._found[None].last.exact or all(found.exact for found in survey))
        return Ranking([self._with_whole_turn(found) for found in lines], losses, is_proven, self.nodes)

    def _with_whole_turn(self, found: SearchResult) -> SearchResult:
        line, state = list(found.line), play_actions(self.game, self.state, found.line)
        while (turn := self.game.turn(state)).seat is not None and not (turn.dice or turn.opens) and len(line) < 12:
            line.append(self._search(state, Budget(depth=1))[-1].line[0])
            state = self.game.play(state, line[-1])
        return found._replace(line=tuple(line))


DEFAULT_LINES = 3
DEFAULT_BUDGET = Budget(seconds=3)


class Chance(NamedTuple):
    roll: Action
    odds: float
    shares: tuple[float, ...]  # after it


class PositionAnalysis(NamedTuple):
    shares: tuple[float, ...]
    margin: float | None = None
    exact: bool = False
    lines: Sequence[SearchResult] = ()  # at a decision, best first
    losses: Mapping[Action, float] = {}  # at a decision in a game of points, how far each action is behind the best
    rolls: Sequence[Chance] = ()  # at a roll, the best for the seat that rolls first
    nodes: int = 0


def analyse_position(game: AnyGame, state: Any, count: int, budget: Budget, scale: Scale) -> Iterator[PositionAnalysis]:
    """Ever better ones, with up to `count` lines. The first always comes."""
    if outcome := game.outcome(state):
        scores = None if isinstance(game, Dice) or game.seats != 2 else game.scores(state)
        yield PositionAnalysis(outcome.shares(game.seats), scores[0] - scores[1] if scores else None, exact=True)
    elif game.turn(state).dice:
        yield before_roll(game, state, scale)
    else:
        for ranking in rank(game, searcher_for(game), state, count, Limits(budget)):
            lines = [on_scale(game, state, found, scale) for found in ranking.lines]
            best = lines[0]
            yield PositionAnalysis(
                best.shares, best.margin, ranking.is_proven, lines, ranking.losses, nodes=ranking.nodes
            )


def before_roll(game: AnyGame, state: Any, scale: Scale) -> PositionAnalysis:
    assert isinstance(game, Dice)
    rolls, roller = [], game.turn(state).seat or 0
    for roll, odds in game.odds(state):
        glance = SearchResult((roll,), searcher_for(game).assess(game.play(state, roll)), None, False, 1, 1)
        rolls.append(Chance(roll, odds, on_scale(game, state, glance, scale).shares))
    average = tuple(sum(each.odds * each.shares[seat] for each in rolls) for seat in range(game.seats))
    return PositionAnalysis(average, rolls=sorted(rolls, key=lambda each: each.shares[roller], reverse=True))
