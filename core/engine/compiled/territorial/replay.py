"""Plays a whole written game through, for its final score. It loads nothing of the search."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from kifu.core import actions
from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, PASS, Side, placed, points, targets
from kifu.core.engine.compiled.territorial.memory import LAYOUT
from kifu.core.engine.compiled.territorial.searcher import blank_work
from kifu.core.games.chess_set.base import FULL_SET
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.game import Territorial

# All that the board's helpers need of the working memory.
_RULE_FIELDS = "diagonals", "through_empty", "king_squares", "king_doubles", "queen_doubles", "queen_before"
_RULES = np.dtype([(name, LAYOUT[name]) for name in _RULE_FIELDS])
_MOVES = {None: NO_MOVE, actions.PASS: PASS} | {
    actions.PlacePiece(piece, square): 64 * kind + index
    for kind, piece in enumerate(KINDS)
    for index, square in enumerate(SQUARES)
}
_KIND_COUNT = len(KINDS)
_HAND, _PIECES = sum(1 << 4 * KINDS.index(piece) for piece in FULL_SET), len(FULL_SET)

_SPACES = [byte for byte in range(256) if bytes([byte]).isspace()]
_MOST_NODES = 1 << 14  # and so the most bytes in one game
_NODE = np.dtype([("next", "u2", 256), ("move", "i2"), ("ply", "i2")])
_UNSEEN, _ROOT = 0, 1  # nodes
_ANY_PLY, _NO_PLY = -1, -2
_REFUSED, _NEW_WORD = -1, -2


class WordMeaning(NamedTuple):
    """Of a word: an action, a claim that so many actions came before, or both."""

    action: actions.Action | None
    ply: int | None


@helper
def _is_stuck(work: Any, side: Side, empty: int) -> bool:
    squares = 0
    for kind in range(_KIND_COUNT):
        squares |= targets(work, side, kind, empty)
    return squares == 0


@kernel(INT, numba.from_dtype(_RULES)[::1], numba.from_dtype(_NODE)[::1], numba.typeof(b""))
def _final_points(rules: Any, nodes: Any, text: bytes) -> int:
    """White's times 256, plus Black's."""
    work = rules[0]
    me, you = Side(0, 0, 0, 0, 0, _HAND, _PIECES, 0), Side(0, 0, 0, 0, 0, _HAND, _PIECES, 1)
    ply, empty, node = 0, -1, _ROOT
    for at in range(len(text)):
        word = nodes[node]
        node = int(word["next"][text[at]])
        if node == _UNSEEN:
            return _NEW_WORD
        if node != _ROOT:
            continue
        move = int(word["move"])
        if word["ply"] != _ANY_PLY and word["ply"] != ply:
            return _REFUSED
        if move == NO_MOVE:
            continue
        if move == PASS:
            if not _is_stuck(work, me, empty) or _is_stuck(work, you, empty):
                return _REFUSED
        elif targets(work, me, move >> 6, empty) >> (move & 63) & 1:
            me = placed(me, move)
        else:
            return _REFUSED
        me, you, ply, empty = you, me, ply + 1, empty & ~me.pieces
    if node != _ROOT or not (_is_stuck(work, me, empty) and _is_stuck(work, you, empty)):
        return _REFUSED
    white, black = (you, me) if me.colour else (me, you)
    return 256 * points(work, white, empty) + points(work, black, empty)


class Vocabulary:
    """The words met so far, as a tree of their bytes. A space leads from a word's last node back to the root.

    `read` gives a word's meaning, or None to refuse every game that has it.
    """

    def __init__(self, read: Callable[[bytes], WordMeaning | None]) -> None:
        self._read = read
        self._start_afresh()

    def learn(self, text: bytes) -> None:
        if self._size + len(text) > _MOST_NODES:
            self._start_afresh()
        for word in text.split():
            self._add(word, self._read(word))

    def _start_afresh(self) -> None:
        self.nodes, self._size = np.zeros(_MOST_NODES, _NODE), _ROOT + 1
        self._add(b"", WordMeaning(None, None))

    def _add(self, word: bytes, meaning: WordMeaning | None) -> None:
        node, following = _ROOT, self.nodes["next"]
        for byte in word:
            if following[node, byte] == _UNSEEN:
                following[node, byte] = self._size
                self._size += 1
            node = following[node, byte]
        following[node, _SPACES] = _ROOT
        if meaning is None or meaning.action not in _MOVES:
            self.nodes["ply"][node] = _NO_PLY
        else:
            self.nodes["ply"][node] = _ANY_PLY if meaning.ply is None else meaning.ply
            self.nodes["move"][node] = _MOVES[meaning.action]


class CompiledReplay:
    def __init__(self, game: Territorial, vocabulary: Vocabulary) -> None:
        work = blank_work(game)
        # An array of one, since numba is slow to take a bare record from Python.
        self._rules = np.array([tuple(work[name] for name in _RULE_FIELDS)], _RULES)
        self._komi = game.komi
        self._vocabulary = vocabulary

    def scores(self, text: bytes) -> tuple[float, float] | None:
        """None unless the words, each with a space after it, are a legal game from the usual start to its end."""
        both = _final_points(self._rules, self._vocabulary.nodes, text)
        if both == _NEW_WORD:
            self._vocabulary.learn(text)
            both = _final_points(self._rules, self._vocabulary.nodes, text)
        return None if both < 0 else (both >> 8, (both & 255) + self._komi)
