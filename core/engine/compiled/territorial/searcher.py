"""The `Searcher` for Territorial: iterative deepening with the selective search, then the solver near the end.

This module also sets up the engine's memory, and converts positions and moves to and from the compiled code's form.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib import resources
from typing import Any

import numpy as np

from kifu.core import actions
from kifu.core.actions import Action, PlacePiece
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, PASS, Side, to_signed
from kifu.core.engine.compiled.territorial.evaluation import ACCESS_WEIGHTS, STATE_WEIGHTS, pattern_rows, symmetries
from kifu.core.engine.compiled.territorial.memory import LAYOUT
from kifu.core.engine.compiled.territorial.search import INFINITE, REDUCTIONS, search
from kifu.core.engine.compiled.territorial.solver import reaches_margin
from kifu.core.engine.compiled.territorial.table import stored_move
from kifu.core.engine.searcher import Budget, Limits, SearchResult, run_together, shares_from_margin
from kifu.core.engine.win_probability import engine_spread
from kifu.core.games.chess_set.base import Position, letter_of
from kifu.core.games.chess_set.bitboards import SQUARES, indices
from kifu.core.games.chess_set.territorial.game import Territorial

_CACHE_LINE = 64  # bytes
ACTIONS = [*(PlacePiece(piece, square) for piece in KINDS for square in SQUARES), actions.PASS]  # by move number
MOVES = {action: move for move, action in enumerate(ACTIONS)}
_NODES_PER_SECOND = 5_000_000  # a rough figure, used to estimate the size of a search
_SHALLOW_NODES = 50_000  # a smaller search gets more noise in the opening
_MIN_SHARED_NODES = 10_000  # until a search has used this many, starting threads would cost more than it saves
_MIN_SHARED_PLACEMENTS = 7  # with fewer left, the same holds for the solver
_NO_EXTRA_DEPTH = 6  # with this many placements left, the solver starts as soon as the search has reached the end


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
    memory.reductions = REDUCTIONS
    return memory


def load_network(memory: Any, arrays: Mapping[str, Any]) -> None:
    """Sets the weights. The sums of rows are updated incrementally, so they start anew, with row 0 on every square."""
    for field, values in arrays.items():
        memory[field] = values
    memory.square_rows, memory.last_king, memory.square_sums = 0, 0, 64 * memory.feature_weights[0]


def new_memory(game: Territorial) -> Any:
    """Returns engine memory for the game's rules, with the trained weights."""
    memory = blank_memory(game)
    load_network(memory, _load_weights("territorial"))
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
        self._helper_memories: list[Any] = []  # one for each further thread that has been asked for
        self._table: Any = np.zeros((1, 2), np.int64)
        self.static_evaluation(game.start())  # numba's first call is slow, so make it before any clock runs

    def deepen(self, state: Position, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        memory, placements_left = self.memory, sum(map(len, state.hands))
        self._set_root(state)
        self._reset(limits, seed, only)
        result = None
        # The moves that are reduced need more depth than there are placements, and that makes the solver's task easier.
        for depth in limits.depths(placements_left + max(0, placements_left - _NO_EXTRA_DEPTH)):
            memory.best_move = NO_MOVE
            self._search_iteration(depth)
            if memory.best_move != NO_MOVE:
                result = self._result(
                    state, self._principal_variation(state, depth), int(memory.best_value), depth, exact=False
                )
            elif result is None:  # the search of a forced pass was interrupted
                result = self._result(state, (actions.PASS,), 0, depth, exact=False)
            yield result._replace(nodes=self._nodes)
            if limits.is_exhausted(self._nodes):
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

    @property
    def _nodes(self) -> int:
        return sum(int(memory.nodes) for memory in self._memories)

    def _search_iteration(self, depth: int) -> None:
        """Searches the root. Further threads only fill the shared table, every other one a ply deeper (lazy SMP)."""
        if len(self._memories) == 1 or self.memory.nodes < _MIN_SHARED_NODES:
            self._search(depth, -INFINITE, INFINITE)
            return

        def run(number: int, memory: Any) -> None:
            search(memory, self._table, *self._root_sides, depth + number % 2, -INFINITE, INFINITE, 0)
            if not number:
                self._set_stop(True)

        run_together([partial(run, *thread) for thread in enumerate(self._memories)])
        self._clear_stop()

    def _reaches_margin(self, sides: tuple[Side, Side], target: int) -> bool | None:
        """Runs the solver in every thread until one has the answer. Returns None if the search was stopped."""
        answers = []

        def run(memory: Any) -> None:
            success = reaches_margin(memory, self._table, *sides, target, 0)
            if not memory.stop:
                answers.append((success, int(memory.best_move)))
                self._set_stop(True)

        is_small = sides[0].hand_size + sides[1].hand_size < _MIN_SHARED_PLACEMENTS
        run_together([partial(run, memory) for memory in self._memories[: 1 if is_small else None]])
        self._clear_stop()
        if not answers:
            return None
        success, self.memory.best_move = answers[0]
        return success

    def _set_stop(self, stop: bool) -> None:
        for memory in self._memories:
            memory.stop = stop

    def _clear_stop(self) -> None:
        """Lets the threads go on after one of them has stopped the others, unless the limits have stopped them too."""
        self._set_stop(False)
        if self._limits.is_exhausted(self._nodes):
            self._set_stop(True)

    def _reset(self, limits: Limits, seed: int, only: Action | None) -> None:
        """Prepares a search that does not depend on earlier ones, with a transposition table sized to its budget."""
        budget, helpers = limits.budget, 0 if self.memory.callback else limits.helper_threads
        expected_nodes = min(
            limits.nodes, (budget.seconds or 1e9) * _NODES_PER_SECOND, 60.0 ** min(budget.depth or 9, 9)
        )
        size = 1 << min(max(int(expected_nodes).bit_length() - 4, 8), 23)
        if size == len(self._table) and size < 1 << 17:
            self._table.fill(0)
        else:
            self._table = np.zeros((size, 2), np.int64)  # the system clears a large one page by page, as it is used
        self._helper_memories += [new_memory(self.game) for _ in range(helpers - len(self._helper_memories))]
        self._limits, self._memories = limits, [self.memory, *self._helper_memories[:helpers]]
        for number, memory in enumerate(self._memories, 1):
            memory.search_id += 1
            memory.stop, memory.nodes, memory.node_limit = 0, 0, limits.nodes
            memory.noise_seed, memory.is_shallow = to_signed(seed), expected_nodes < _SHALLOW_NODES
            memory.killers, memory.thread = NO_MOVE, number if helpers else 0
            memory.root_move = MOVES[only] if only else NO_MOVE
        limits.on_stop(lambda: self._set_stop(True))

    def _solve(self, state: Position, estimate: SearchResult, target: int) -> Iterator[SearchResult]:
        """Finds the exact margin and then its line. The target moves a point at a time, as the estimate is usually
        close.
        """
        memory, (us, them) = self.memory, sides_of(state)
        lower, upper, best = -INFINITE, INFINITE, estimate.line[0]
        while lower < upper:
            success = self._reaches_margin((us, them), target)
            if success is None:  # report the lower bound only if it proves a win
                proven = self._result(state, (best,), 100 * lower, estimate.depth, exact=True)
                wins = proven.shares[state.side] == 1
                yield proven._replace(exact=False) if wins else estimate._replace(nodes=self._nodes)
                return
            if success:
                lower, best, target = target, ACTIONS[memory.best_move], target + 1
            else:
                upper = target = target - 1
        solved = self._result(state, (best,), 100 * lower, us.hand_size + them.hand_size, exact=True)
        yield solved
        line, target = [best], -lower
        for thread_memory in self._memories:
            thread_memory.root_move = NO_MOVE
        while not self.game.is_over(state := self.game.play(state, line[-1])):
            if self._reaches_margin(sides_of(state), target) is None:
                break
            line.append(ACTIONS[memory.best_move])
            target = -target
        yield solved._replace(line=tuple(line), nodes=self._nodes)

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
        return SearchResult(line, shares, margin, exact, depth, self._nodes)
