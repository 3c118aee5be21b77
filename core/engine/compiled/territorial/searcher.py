"""Fills a new working memory with a game's rules, the fixed tables and the fitted weights.
Drives the kernel: deeper and deeper, and near the end to an exact result.
"""

import io
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, PlacePiece
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, PASS, Side, signed
from kifu.core.engine.compiled.territorial.evaluation import ACCESS_WEIGHTS, STATE_WEIGHTS, pattern_rows, views
from kifu.core.engine.compiled.territorial.memory import LAYOUT
from kifu.core.engine.compiled.territorial.search import INFINITE, search
from kifu.core.engine.compiled.territorial.solver import secures
from kifu.core.engine.compiled.territorial.table import stored_move
from kifu.core.engine.searcher import Budget, Limits, SearchResult, two_shares
from kifu.core.engine.win_probability import spread
from kifu.core.games.chess_set.base import Position, letter_of
from kifu.core.games.chess_set.bitboards import SQUARES, indices
from kifu.core.games.chess_set.territorial.game import Territorial

_CACHE_LINE = 64  # bytes


@cache
def _weights(name: str) -> dict[str, Any]:
    """Arrays, by the fields that they are for."""
    packed = resources.files("kifu.core.engine").joinpath("weights", f"{name}.npz").read_bytes()
    return dict(np.load(io.BytesIO(packed)))


def blank_work(game: Territorial) -> Any:
    """Without weights it judges by the bare score. It starts on a cache line, so that each of its rows does."""
    memory = np.zeros(LAYOUT.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    work = memory[start : start + LAYOUT.itemsize].view(LAYOUT).view(np.recarray)[0]
    work.diagonals, work.through_empty = game.diagonals, game.through_empty
    work.queen_before, work.king_squares = game.queen_before, signed(game.king_rule.squares)
    work.king_doubles, work.queen_doubles = (-1 if piece in game.doubling else 0 for piece in "KQ")
    work.state_weights, work.access_weights = STATE_WEIGHTS, ACCESS_WEIGHTS
    work.pattern_rows, work.views = pattern_rows(), views()
    return work


def new_work(game: Territorial) -> Any:
    work = blank_work(game)
    for field, values in (_weights("territorial") | _weights("shortlist")).items():
        work[field] = values
    return work


_ACTIONS = [*(PlacePiece(piece, square) for piece in KINDS for square in SQUARES), actions.PASS]
_MOVES = {action: move for move, action in enumerate(_ACTIONS)}
_NODES_A_SECOND = 5_000_000  # roughly; it sizes the table
_SHALLOW = 50_000  # nodes


def sides_of(state: Position) -> tuple[Side, Side]:
    """The side to move, and the other."""
    return _side(state, state.side), _side(state, 1 - state.side)


def _side(state: Position, colour: int) -> Side:
    on = dict.fromkeys(letter_of(KINDS, colour), 0)
    for index in indices(state.pieces[colour]):
        on[state.cells[index]] |= 1 << index
    _, knights, bishops, rooks, queen, king = on.values()
    boards = map(signed, (state.pieces[colour], rooks | queen, bishops | queen, knights, king | queen))
    hand = state.hands[colour]
    return Side._make((*boards, sum(1 << 4 * KINDS.index(piece) for piece in hand), len(hand), colour))


class TerritorialSearch:
    def __init__(self, game: Territorial) -> None:
        self.game = game
        self.work = new_work(game)
        self._table: Any = np.zeros((1, 2), np.int64)
        self.assess(game.start())  # numba's first call is slow

    def deepen(self, state: Position, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        work, (me, you) = self.work, sides_of(state)
        left = me.left + you.left
        self._begin(limits, seed, only)
        analysis = None
        for depth in limits.depths(left):
            work.best = NO_MOVE
            search(work, self._table, me, you, depth, -INFINITE, INFINITE, 0)
            if work.best != NO_MOVE:
                analysis = self._analysis(state, self._line(state, depth), int(work.value), depth, exact=False)
            elif analysis is None:  # a forced pass, cut short
                analysis = self._analysis(state, (actions.PASS,), 0, depth, exact=False)
            yield analysis._replace(nodes=int(work.nodes))
            if limits.spent(int(work.nodes)):
                return
        if analysis and left <= (limits.budget.depth or left):
            yield from self._solve(state, analysis, round(int(work.value) / 100))

    def assess(self, state: Position) -> tuple[float, ...]:
        if outcome := self.game.outcome(state):
            return outcome.shares(2)
        return next(self.deepen(state, Limits(Budget(depth=1)), 0)).shares

    def _begin(self, limits: Limits, seed: int, only: Action | None) -> None:
        """Forgets the last search."""
        work, budget = self.work, limits.budget
        expected = min(limits.nodes, (budget.seconds or 1e9) * _NODES_A_SECOND, 60.0 ** min(budget.depth or 9, 9))
        size = 1 << min(max(int(expected).bit_length() - 4, 8), 23)
        if size == len(self._table) and size < 1 << 17:
            self._table.fill(0)
        else:
            self._table = np.zeros((size, 2), np.int64)  # the system clears a large one page by page, as it is used
        work.searches += 1
        work.stop, work.nodes, work.node_limit = 0, 0, limits.nodes
        work.noise, work.shallow = signed(seed), expected < _SHALLOW
        work.killers = NO_MOVE
        work.only = _MOVES[only] if only else NO_MOVE
        limits.watch(lambda: setattr(work, "stop", 1))

    def _solve(self, state: Position, estimate: SearchResult, bar: int) -> Iterator[SearchResult]:
        """Moves the bar a point at a time, from a guess that is seldom far out."""
        work, (me, you) = self.work, sides_of(state)
        lower, upper, best = -INFINITE, INFINITE, estimate.line[0]
        while lower < upper:
            success = secures(work, self._table, me, you, bar, 0)
            if work.stop:
                proven = self._analysis(state, (best,), 100 * lower, estimate.depth, exact=True)
                wins = proven.shares[state.side] == 1
                yield proven._replace(exact=False) if wins else estimate._replace(nodes=int(work.nodes))
                return
            if success:
                lower, best, bar = bar, _ACTIONS[work.best], bar + 1
            else:
                upper = bar = bar - 1
        solved = self._analysis(state, (best,), 100 * lower, me.left + you.left, exact=True)
        yield solved
        work.only, line, bar = NO_MOVE, [best], -lower
        while not self.game.is_over(state := self.game.play(state, line[-1])):
            secures(work, self._table, *sides_of(state), bar, 0)
            if work.stop:
                break
            line.append(_ACTIONS[work.best])
            bar = -bar
        yield solved._replace(line=tuple(line), nodes=int(work.nodes))

    def _line(self, state: Position, length: int) -> tuple[Action, ...]:
        line = [_ACTIONS[self.work.best]]
        while len(line) < length and isinstance(last := line[-1], PlacePiece):
            state = state.placed(last.piece, _MOVES[last] & 63)
            if (move := stored_move(self._table, *sides_of(state))) >= PASS:
                break
            line.append(_ACTIONS[move])
        return tuple(line)

    def _analysis(
        self, state: Position, line: tuple[Action, ...], value: int, depth: int, *, exact: bool
    ) -> SearchResult:
        margin = (-value if state.side else value) / 100 - self.game.komi
        shares = two_shares(margin, None if exact else spread(self.game.name, state.ply // 2 + 1))
        return SearchResult(line, shares, margin, exact, depth, int(self.work.nodes))
