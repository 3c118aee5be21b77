"""The `Searcher` for Territorial: iterative deepening with the selective search, then the solver near the end.

This module also sets up the engine's memory, and converts positions and moves to and from the compiled code's form.
"""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, PlacePiece
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, PASS, Side, to_signed
from kifu.core.engine.compiled.territorial.evaluation import ACCESS_WEIGHTS, STATE_WEIGHTS, pattern_rows, symmetries
from kifu.core.engine.compiled.territorial.memory import LAYOUT
from kifu.core.engine.compiled.territorial.search import INFINITE, search
from kifu.core.engine.compiled.territorial.solver import reaches_margin
from kifu.core.engine.compiled.territorial.table import stored_move
from kifu.core.engine.searcher import Budget, Limits, SearchResult, shares_from_margin
from kifu.core.engine.win_probability import engine_spread
from kifu.core.games.chess_set.base import Position, letter_of
from kifu.core.games.chess_set.bitboards import SQUARES, indices
from kifu.core.games.chess_set.territorial.game import Territorial

_CACHE_LINE = 64  # bytes
ACTIONS = [*(PlacePiece(piece, square) for piece in KINDS for square in SQUARES), actions.PASS]  # by move number
MOVES = {action: move for move, action in enumerate(ACTIONS)}
_NODES_PER_SECOND = 5_000_000  # a rough figure, used to estimate the size of a search
_SHALLOW_NODES = 50_000  # a smaller search gets more noise in the opening


@cache
def _load_weights(name: str) -> dict[str, Any]:
    """Returns the arrays of a weights file, by name."""
    with resources.files("kifu.core.engine").joinpath("weights", f"{name}.npz").open("rb") as file:
        return dict(np.load(file))


def blank_memory(game: Territorial) -> Any:
    """Returns engine memory for the game's rules, with all weights zero, so that it evaluates by the score alone."""
    # The record starts on a cache line, so that each row of the first layer's weights does too.
    buffer = np.zeros(LAYOUT.itemsize + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    memory = buffer[start : start + LAYOUT.itemsize].view(LAYOUT).view(np.recarray)[0]
    memory.diagonals, memory.through_empty = game.diagonals, game.through_empty
    memory.queen_before, memory.king_squares = game.queen_before, to_signed(game.king_rule.squares)
    memory.king_doubles, memory.queen_doubles = (-1 if piece in game.doubling else 0 for piece in "KQ")
    memory.state_weights, memory.access_weights = STATE_WEIGHTS, ACCESS_WEIGHTS
    memory.pattern_rows, memory.symmetries = pattern_rows(), symmetries()
    return memory


def new_memory(game: Territorial) -> Any:
    """Returns engine memory for the game's rules, with the trained weights."""
    memory = blank_memory(game)
    for field, values in _load_weights("territorial").items():
        memory[field] = values
    memory.ordering_weights = _load_weights("territorial_ordering")["weights"]
    return memory


def sides_of(state: Position) -> tuple[Side, Side]:
    """Returns the side to move and its opponent."""
    return _encode_side(state, state.side), _encode_side(state, 1 - state.side)


def _encode_side(state: Position, colour: int) -> Side:
    by_letter = dict.fromkeys(letter_of(KINDS, colour), 0)
    for index in indices(state.pieces[colour]):
        by_letter[state.cells[index]] |= 1 << index
    _pawns, knights, bishops, rooks, queen, king = by_letter.values()
    boards = map(to_signed, (state.pieces[colour], rooks | queen, bishops | queen, knights, king | queen))
    hand = state.hands[colour]
    return Side._make((*boards, sum(1 << 4 * KINDS.index(piece) for piece in hand), len(hand), colour))


class TerritorialSearch:
    def __init__(self, game: Territorial) -> None:
        self.game = game
        self.memory = new_memory(game)
        self._prepare_memory()
        self._table: Any = np.zeros((1, 2), np.int64)
        self.static_evaluation(game.start())  # numba's first call is slow, so make it before any clock runs

    def deepen(self, state: Position, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        memory, placements_left = self.memory, sum(map(len, state.hands))
        self._set_root(state)
        self._reset(limits, seed, only)
        result = None
        for depth in limits.depths(placements_left):
            memory.best_move = NO_MOVE
            self._search(depth, -INFINITE, INFINITE)
            if memory.best_move != NO_MOVE:
                result = self._result(
                    state, self._principal_variation(state, depth), int(memory.best_value), depth, exact=False
                )
            elif result is None:  # the search of a forced pass was interrupted
                result = self._result(state, (actions.PASS,), 0, depth, exact=False)
            yield result._replace(nodes=int(memory.nodes))
            if limits.is_exhausted(int(memory.nodes)):
                return
        if result and placements_left <= (limits.budget.depth or placements_left):
            yield from self._solve(state, result, round(int(memory.best_value) / 100))

    def static_evaluation(self, state: Position) -> tuple[float, ...]:
        if outcome := self.game.outcome(state):
            return outcome.shares(2)
        return next(self.deepen(state, Limits(Budget(depth=1)), 0)).shares

    def _prepare_memory(self) -> None:
        """Lets the searcher of a variant add its rules to the memory."""

    def _set_root(self, state: Position) -> None:
        self._root_sides = sides_of(state)

    def _search(self, depth: int, alpha: int, beta: int) -> int:
        return search(self.memory, self._table, *self._root_sides, depth, alpha, beta, 0)

    def _reset(self, limits: Limits, seed: int, only: Action | None) -> None:
        """Prepares a search that does not depend on earlier ones, with a transposition table sized to its budget."""
        memory, budget = self.memory, limits.budget
        expected_nodes = min(
            limits.nodes, (budget.seconds or 1e9) * _NODES_PER_SECOND, 60.0 ** min(budget.depth or 9, 9)
        )
        size = 1 << min(max(int(expected_nodes).bit_length() - 4, 8), 23)
        if size == len(self._table) and size < 1 << 17:
            self._table.fill(0)
        else:
            self._table = np.zeros((size, 2), np.int64)  # the system clears a large one page by page, as it is used
        memory.search_id += 1
        memory.stop, memory.nodes, memory.node_limit = 0, 0, limits.nodes
        memory.noise_seed, memory.is_shallow = to_signed(seed), expected_nodes < _SHALLOW_NODES
        memory.killers = NO_MOVE
        memory.root_move = MOVES[only] if only else NO_MOVE
        limits.on_stop(lambda: setattr(memory, "stop", 1))

    def _solve(self, state: Position, estimate: SearchResult, target: int) -> Iterator[SearchResult]:
        """Finds the exact margin and then its line. The target moves a point at a time, as the estimate is usually
        close.
        """
        memory, (us, them) = self.memory, sides_of(state)
        lower, upper, best = -INFINITE, INFINITE, estimate.line[0]
        while lower < upper:
            success = reaches_margin(memory, self._table, us, them, target, 0)
            if memory.stop:  # report the lower bound only if it proves a win
                proven = self._result(state, (best,), 100 * lower, estimate.depth, exact=True)
                wins = proven.shares[state.side] == 1
                yield proven._replace(exact=False) if wins else estimate._replace(nodes=int(memory.nodes))
                return
            if success:
                lower, best, target = target, ACTIONS[memory.best_move], target + 1
            else:
                upper = target = target - 1
        solved = self._result(state, (best,), 100 * lower, us.hand_size + them.hand_size, exact=True)
        yield solved
        memory.root_move, line, target = NO_MOVE, [best], -lower
        while not self.game.is_over(state := self.game.play(state, line[-1])):
            reaches_margin(memory, self._table, *sides_of(state), target, 0)
            if memory.stop:
                break
            line.append(ACTIONS[memory.best_move])
            target = -target
        yield solved._replace(line=tuple(line), nodes=int(memory.nodes))

    def _principal_variation(self, state: Position, length: int) -> tuple[Action, ...]:
        """Returns the best move, followed by the moves in the transposition table."""
        line = [ACTIONS[self.memory.best_move]]
        while len(line) < length and isinstance(last := line[-1], PlacePiece):
            state = state.placed(last.piece, MOVES[last] & 63)
            if (move := stored_move(self._table, *sides_of(state))) >= PASS:
                break
            line.append(ACTIONS[move])
        return tuple(line)

    def _result(
        self, state: Position, line: tuple[Action, ...], value: int, depth: int, *, exact: bool
    ) -> SearchResult:
        margin = (-value if state.side else value) / 100 - self.game.komi
        shares = shares_from_margin(margin, None if exact else engine_spread(Territorial.name, state.ply // 2 + 1))
        return SearchResult(line, shares, margin, exact, depth, int(self.memory.nodes))
