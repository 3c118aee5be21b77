"""The search for a game under the pie rule. It asks the base game's own search about every position.

The second seat swaps if the first side is the better one. So the first seat gets the worse side of whatever it opens
with, and looks for the opening that is nearest to even.
"""

import random
from collections.abc import Iterator
from itertools import islice

from kifu.core.actions import Action
from kifu.core.engine.searcher import NO_NOISE, Limits, Searcher, SearchResult, margin_for_seat
from kifu.core.games.pie import KEEP, SWAP, Phase, PieGame, PieState

_MAX_DEPTH = 20
_MOST_CANDIDATES, _FEWEST_CANDIDATES = 16, 4  # the openings that are searched beyond the first iteration


class PieSearch:
    def __init__(self, game: PieGame, base_searcher: Searcher) -> None:
        self.game, self.base_searcher = game, base_searcher

    def deepen(self, state: PieState, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        if state.phase is Phase.OPENING:
            return self._open(state, limits, seed, only)
        if state.phase is Phase.OFFERED:
            return self._answer(state, limits, seed, only)
        results = self.base_searcher.deepen(state.base, limits, seed, only)
        return map(_with_sides_swapped, results) if state.swapped else results

    def static_evaluation(self, state: PieState) -> tuple[float, ...]:
        shares = self.base_searcher.static_evaluation(state.base)
        is_undecided = state.phase in (Phase.OPENING, Phase.OFFERED)
        return shares[::-1] if is_undecided and shares[self.game.opener] > 0.5 else state.by_seat(shares)

    def _answer(self, state: PieState, limits: Limits, seed: int, only: Action | None) -> Iterator[SearchResult]:
        if self.game.needs_keep(state):
            shares = self.base_searcher.static_evaluation(state.base)
            results = iter([SearchResult((KEEP,), shares, None, exact=False, depth=1, nodes=1)])
        else:
            results = self.base_searcher.deepen(state.base, limits, seed, None if only == SWAP else only)
        for result in results:
            if only == SWAP or (only is None and self._opener_is_ahead(result)):
                following = () if self.game.needs_keep(state) else result.line
                yield _with_sides_swapped(result)._replace(line=(SWAP, *following))
            else:
                yield result

    def _open(self, state: PieState, limits: Limits, seed: int, only: Action | None) -> Iterator[SearchResult]:
        """Searches each opening by itself, and keeps the better half for the next iteration."""
        candidates, nodes = [only] if only else list(self.game.legal(state)), 0
        if seed != NO_NOISE:
            random.Random(seed).shuffle(candidates)
        for depth in limits.depths(_MAX_DEPTH):
            results: list[SearchResult] = []
            for action in candidates:
                if depth > 1 and limits.is_exhausted(nodes):
                    break
                *_earlier, result = islice(self.base_searcher.deepen(state.base, limits, seed, action), depth)
                nodes += max(1, result.nodes)
                if result.depth >= depth or result.exact:
                    results.append(self._after_best_answer(state, result))
            if len(results) < min(2, len(candidates)):
                return
            results.sort(key=self._value_for_opener, reverse=True)
            yield results[0]._replace(exact=False, depth=depth, nodes=nodes)
            if all(result.exact for result in results):
                return
            # A search by playouts has no estimates in its first iteration, and so no reason to drop an opening.
            if results[0].shares != results[-1].shares:
                results = results[: min(_MOST_CANDIDATES, max(_FEWEST_CANDIDATES, len(results) // 2))]
            candidates = [result.line[0] for result in results]

    def _after_best_answer(self, state: PieState, result: SearchResult) -> SearchResult:
        """Converts a result of the base game. Its line is kept as far as the second seat's answer."""
        line: list[Action] = []
        for action in result.line:
            if state.phase is Phase.OPENING:
                state = self.game.play(state, action)
                line.append(action)
        if self.game.outcome(state) or not self._opener_is_ahead(result):
            return result._replace(line=tuple(line))
        answer = [SWAP] if state.phase is Phase.OFFERED else []
        return _with_sides_swapped(result)._replace(line=(*line, *answer))

    def _value_for_opener(self, result: SearchResult) -> tuple[float, float]:
        return result.shares[self.game.opener], margin_for_seat(result, self.game.opener)

    def _opener_is_ahead(self, result: SearchResult) -> bool:
        return result.shares[self.game.opener] > 0.5


def _with_sides_swapped(result: SearchResult) -> SearchResult:
    return result._replace(shares=result.shares[::-1], margin=result.margin and -result.margin)
