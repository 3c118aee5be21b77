"""Replays a game's move text in compiled code and returns how it ended, for the bulk validator.

The compiled loop reads the text byte by byte through a trie of the words seen so far, and Python is asked only about a
new word. This module needs none of the weights, and does not import the search, which takes much longer to compile.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np

from kifu.core import actions
from kifu.core.engine.compiled.jit import INT, helper, kernel
from kifu.core.engine.compiled.territorial.board import (
    KINDS,
    KING,
    NO_MOVE,
    PASS,
    QUEEN,
    Side,
    count_in_hand,
    legal_targets,
    make_move,
    ordinary_targets,
    score,
    to_signed,
)
from kifu.core.engine.compiled.territorial.memory import LAYOUT
from kifu.core.games.chess_set.base import FULL_SET
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.game import Territorial

# The fields of the engine's memory that board.py reads.
_RULE_FIELDS = "diagonals", "through_empty", "king_squares", "king_doubles", "queen_doubles", "queen_before"
_RULES = np.dtype([(name, LAYOUT[name]) for name in _RULE_FIELDS])
_MOVES = {None: NO_MOVE, actions.PASS: PASS} | {
    actions.PlacePiece(piece, square): 64 * kind + index
    for kind, piece in enumerate(KINDS)
    for index, square in enumerate(SQUARES)
}
_FULL_HAND, _PIECES = sum(1 << 4 * KINDS.index(piece) for piece in FULL_SET), len(FULL_SET)

_SPACES = [byte for byte in range(256) if bytes([byte]).isspace()]
_MAX_NODES = 1 << 14  # of the trie
_MAX_BYTES = _MAX_NODES // 2  # in one game, so that its words fit into the trie
_NODE = np.dtype([("next", "u2", 256), ("move", "i2"), ("ply", "i2")])
_UNSEEN, _ROOT = 0, 1  # node numbers
_ANY_PLY, _NO_PLY = -1, -2  # a node's `ply`, for a word that is allowed anywhere or nowhere
_REFUSED, _NEW_WORD = -1, -2


# What a word of move text stands for: an action, the number of plies that must precede it, or both.
WordMeaning: TypeAlias = tuple[actions.Action | None, int | None]


@helper
def _is_stuck(memory: Any, side: Side, empty: int) -> bool:
    squares = ordinary_targets(memory, side, empty) | legal_targets(memory, side, QUEEN, empty)
    return not squares and not count_in_hand(side, KING)  # there is always a square for the king


@kernel(INT, numba.from_dtype(_RULES)[::1], numba.from_dtype(_NODE)[::1], numba.typeof(b""))
def _final_scores(rules: Any, nodes: Any, text: bytes) -> int:
    """Returns 256 times White's points plus Black's, or _REFUSED, or _NEW_WORD if the trie lacks a word."""
    memory = rules[0]
    us, them = Side(0, 0, 0, 0, 0, _FULL_HAND, _PIECES, 0), Side(0, 0, 0, 0, 0, _FULL_HAND, _PIECES, 1)
    ply, empty, node, has_passed = 0, -1, _ROOT, False
    for index in range(len(text)):
        word = nodes[node]
        node = int(word["next"][text[index]])
        if node == _UNSEEN:
            return _NEW_WORD
        if node != _ROOT:
            continue
        move = int(word["move"])
        if word["ply"] != _ANY_PLY and word["ply"] != ply:
            return _REFUSED
        if move == NO_MOVE:
            continue
        has_passed = move == PASS
        if has_passed:
            if not _is_stuck(memory, us, empty):
                return _REFUSED
        elif legal_targets(memory, us, move >> 6, empty) >> (move & 63) & 1:
            us = make_move(us, move)
        else:
            return _REFUSED
        us, them, ply, empty = them, us, ply + 1, empty & ~us.pieces
    # No game ends with a pass, because it was then over before that.
    if node != _ROOT or has_passed or not (_is_stuck(memory, us, empty) and _is_stuck(memory, them, empty)):
        return _REFUSED
    white, black = (them, us) if us.colour else (us, them)
    return 256 * score(memory, white, empty) + score(memory, black, empty)


class WordTrie:
    """A trie of the words seen so far. White space leads from a word's last node back to the root.

    `read` returns a word's meaning, or None to refuse every game that contains the word.
    """

    def __init__(self, read: Callable[[bytes], WordMeaning | None]) -> None:
        self._read = read
        self._clear()

    def learn(self, text: bytes) -> None:
        """Adds the words of the text, after emptying the trie if they might not fit."""
        if self._size + len(text) > _MAX_NODES:
            self._clear()
        for word in text.split():
            self._add(word, self._read(word))

    def _clear(self) -> None:
        self.nodes, self._size = np.zeros(_MAX_NODES, _NODE), _ROOT + 1
        self._add(b"", (None, None))

    def _add(self, word: bytes, meaning: WordMeaning | None) -> None:
        node, children = _ROOT, self.nodes["next"]
        for byte in word:
            if children[node, byte] == _UNSEEN:
                children[node, byte] = self._size
                self._size += 1
            node = children[node, byte]
        children[node, _SPACES] = _ROOT
        action, ply = meaning or (None, _NO_PLY)
        if action in _MOVES:
            self.nodes["ply"][node], self.nodes["move"][node] = _ANY_PLY if ply is None else ply, _MOVES[action]
        else:
            self.nodes["ply"][node] = _NO_PLY


class TerritorialReplay:
    """Plays whole games under one set of rules."""

    def __init__(self, game: Territorial, vocabulary: WordTrie) -> None:
        doubles = [-1 if piece in game.doubling else 0 for piece in "KQ"]
        rules = game.diagonals, game.through_empty, to_signed(game.king_rule.squares), *doubles, game.queen_before
        self._rules = np.array([rules], _RULES)  # an array of one record, since numba is slow to take a bare record
        self._komi = game.komi
        self._vocabulary = vocabulary

    def play(self, text: bytes) -> tuple[tuple[float, ...], tuple[int, ...]] | None:
        """Returns the scores and the winners, or None unless the text is a whole legal game from the usual start.

        Every word must be followed by white space.
        """
        packed = _final_scores(self._rules, self._vocabulary.nodes, text)
        if packed == _NEW_WORD and len(text) <= _MAX_BYTES:
            self._vocabulary.learn(text)
            packed = _final_scores(self._rules, self._vocabulary.nodes, text)
        if packed < 0:
            return None
        white, black = scores = packed >> 8, (packed & 255) + self._komi
        return scores, (0,) if white > black else (1,) if black > white else (0, 1)
