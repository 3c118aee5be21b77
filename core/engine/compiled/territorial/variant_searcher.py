"""The searchers for variants of Territorial.

`TerritorialVariantSearch` runs the compiled search, and answers its questions (see callbacks.py) from the variant's
hooks. The endgame solver's shortcuts hold only under the usual rules, so its proofs search without pruning.

A variant that overrides other rules, such as what a placement does, gets `portable_with_network`. That searches in
Python, and only asks compiled code for evaluations and for the order of the moves.
"""

import ctypes
import random
from collections.abc import Iterator, Sequence

from kifu.core.actions import Action
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, PASS, to_signed
from kifu.core.engine.compiled.territorial.callbacks import CALLBACK, IS_ALLOWED, LEGAL_SQUARES
from kifu.core.engine.compiled.territorial.evaluation import evaluate, extract_features
from kifu.core.engine.compiled.territorial.move_ordering import MOVE_MASK, order_moves
from kifu.core.engine.compiled.territorial.search import FULL_WIDTH, INFINITE
from kifu.core.engine.compiled.territorial.searcher import ACTIONS, MOVES, TerritorialSearch, new_memory, sides_of
from kifu.core.engine.portable.evaluation import from_margin
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.searcher import SearchResult
from kifu.core.engine.variants import fits_chess_set
from kifu.core.engine.win_probability import engine_spread
from kifu.core.game import Illegal, score_lead
from kifu.core.games.chess_set.base import Position
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.game import Territorial

_MAX_REMEMBERED_POSITIONS = 20_000
_TRIAL_GAMES = 20
_MAX_VALUE = INFINITE // 2
_PORTABLE_WIDTH = 5  # how many moves the portable search tries at a node below the root


class TerritorialVariantSearch(TerritorialSearch):
    def __init__(self, game: Territorial) -> None:
        self._callback = CALLBACK(self._answer)  # compiled code has only its address, so this keeps it alive
        self._positions: dict[bytes, Position] = {}  # by the path from the root
        self._error: BaseException | None = None
        self._was_rounded = False  # whether some margin did not fit the search's hundredths of a point
        super().__init__(game)

    def _prepare_memory(self) -> None:
        memory = self.memory
        memory.callback = ctypes.cast(self._callback, ctypes.c_void_p).value
        memory.has_objections = self.game.has_objections
        memory.has_own_scores = self.game.has_own_scores
        memory.has_own_reach = self.game.has_own_reach
        if self.game.has_objections:
            memory.closed_squares = _find_closed_squares(self.game)
            memory.has_closed_squares = memory.closed_squares.any()
        self._path = memory.path.data

    def _set_root(self, state: Position) -> None:
        super()._set_root(state)
        self._positions, self._was_rounded = {b"": state}, False
        self.memory.asked_kinds[0] = 0

    def _search(self, depth: int, alpha: int, beta: int) -> int:
        value = super()._search(depth, alpha, beta)
        if self._error:
            error, self._error = self._error, None
            raise error
        return value

    def _answer(self, question: int, ply: int, argument: int) -> int:
        try:
            path = self._path[:ply].tobytes()
            state = self._positions.get(path) or self._position_after(path)
            if question == IS_ALLOWED:
                return not self.game.objection(state, KINDS[argument >> 6], SQUARES[argument & 63])
            if question == LEGAL_SQUARES:
                return to_signed(self.game.legal_squares(state, KINDS[argument]))
            return self._margin(state if argument == NO_MOVE else _after_move(state, argument), state.side)
        except BaseException as error:  # An exception cannot pass through compiled code, so `_search` raises it.
            self._error, self.memory.stop = self._error or error, 1
            return 0

    def _position_after(self, path: bytes) -> Position:
        if len(self._positions) > _MAX_REMEMBERED_POSITIONS:
            self._positions = {b"": self._positions[b""]}
        parent = self._positions.get(path[:-2]) or self._position_after(path[:-2])
        state = self._positions[path] = _after_move(parent, self._path[len(path) // 2 - 1])
        return state

    def _margin(self, state: Position, side: int) -> int:
        """Returns a side's lead as the search counts it: in hundredths of a point, and without komi."""
        lead = 100 * (score_lead(self.game, state, side) + (-self.game.komi if side else self.game.komi))
        value = max(-_MAX_VALUE, min(round(lead), _MAX_VALUE))
        self._was_rounded |= abs(value - lead) > 1e-6
        return value

    def _solve(self, state: Position, estimate: SearchResult, target: int) -> Iterator[SearchResult]:
        """Finds the exact margin and then its line. Null-window searches close in on it, as in MTD(f)."""
        memory, depth = self.memory, FULL_WIDTH + estimate.depth
        lower, upper, value, best = -INFINITE, INFINITE, 100 * target, estimate.line[0]
        while lower < upper:
            beta = max(value, lower + 1)
            value = self._search(depth, beta - 1, beta)
            if memory.stop:  # report the lower bound only if it proves a win
                proven = self._result(state, (best,), lower, estimate.depth, exact=True)
                wins = proven.shares[state.side] == 1 and not self._was_rounded
                yield proven._replace(exact=False) if wins else estimate._replace(nodes=int(memory.nodes))
                return
            if value >= beta:
                lower, best = value, ACTIONS[memory.best_move]
            else:
                upper = value
        solved = self._result(state, (best,), lower, estimate.depth, exact=not self._was_rounded)
        yield solved
        memory.root_move, line, value = NO_MOVE, [best], -lower
        while not self.game.is_over(state := self.game.play(state, line[-1])):
            self._set_root(state)
            self._search(depth, value - 1, value)
            if memory.stop:
                break
            line.append(ACTIONS[memory.best_move])
            value = -value
        yield solved._replace(line=tuple(line), nodes=int(memory.nodes))

    def _principal_variation(self, state: Position, length: int) -> tuple[Action, ...]:
        """Cuts the line at an illegal move, which may come from a position that differs only in the kinds of pieces."""
        line = super()._principal_variation(state, length)
        for index, action in enumerate(line):
            try:
                state = self.game.play(state, action)
            except Illegal:
                return line[:index]
        return line


def _find_closed_squares(game: Territorial) -> list[list[int]]:
    """Returns, by side and kind of piece, the squares that the variant always refused in some random games.

    This only tells the evaluation which squares a side can still reach. It never decides what is legal.
    """
    rng = random.Random(0)
    anchored, allowed = ([[0] * len(KINDS) for _side in game.sides] for _table in range(2))
    for _trial in range(_TRIAL_GAMES):
        state = game.start()
        while legal := game.legal(state):
            for kind, piece in enumerate(KINDS):
                anchored[state.side][kind] |= game.anchored_squares(state, piece)
                allowed[state.side][kind] |= game.legal_squares(state, piece)
            state = game.play(state, rng.choice(legal))
    return [[to_signed(anchored[side][kind] & ~allowed[side][kind]) for kind in range(len(KINDS))] for side in (0, 1)]


def _after_move(state: Position, move: int) -> Position:
    return state._replace(ply=state.ply + 1) if move == PASS else state.placed(KINDS[move >> 6], move & 63)


def portable_with_network(game: Territorial) -> PortableSearch:
    """Returns a portable search of the variant's rules that has Territorial's evaluation and move ordering."""
    memory = new_memory(game)
    move_list = memory.moves[0]

    def expected_lead(state: Position) -> float:
        lead = score_lead(game, state, 0)
        if not fits_chess_set(state):
            return lead
        sides = sides_of(state)
        change = evaluate(memory, *sides) / 100 - extract_features(memory, *sides)
        return lead + (-change if state.side else change)

    def ordered_actions(state: Position) -> Sequence[Action]:
        """Puts the best placement on each square first. Other kinds on the same square would add little."""
        legal = game.legal(state)
        moves = [move for action in legal if (move := MOVES.get(action, PASS)) != PASS][: len(move_list)]
        if not (moves and fits_chess_set(state) and state.hands[state.side]):
            return legal
        move_list[: len(moves)] = moves
        order_moves(memory, *sides_of(state), 0, 0, len(moves), len(moves))
        best_by_square: dict[int, Action] = {}
        for move in (move_list[: len(moves)] & MOVE_MASK).tolist():
            best_by_square.setdefault(move & 63, ACTIONS[move])
        return list(dict.fromkeys([*best_by_square.values(), *legal]))

    evaluation = from_margin(expected_lead, lambda state: engine_spread(Territorial.name, state.ply // 2 + 1))
    return PortableSearch(game, evaluation, ordered_actions, _PORTABLE_WIDTH)
