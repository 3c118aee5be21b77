"""What a chess-set position shows."""

import math
from collections.abc import Sequence

from kifu.core.actions import Square
from kifu.core.board import Board, Cell, Panel, Piece, Term, Territory
from kifu.core.games.chess_set.bitboards import SQUARES, indices

_PIECES = {letter: Piece(int(letter.islower()), letter.upper(), letter in "Xx") for letter in "KQRBNPXkqrbnpx"}
_CELLS = {letter: Cell((piece,)) for letter, piece in _PIECES.items()}


def chess_board(letters: str, hands: Sequence[str]) -> Board:
    cells = {square: _CELLS[letter] for square, letter in zip(SQUARES, letters, strict=True) if letter in _CELLS}
    return Board(8, 8, cells, [Panel(hand=_counts(hands[0])), Panel(hand=_counts(hands[1].lower()))])


def with_score(board: Board, territories: Sequence[Territory], terms: Sequence[Sequence[Term]]) -> Board:
    panels = [panel._replace(terms=own) for panel, own in zip(board.panels, terms, strict=True)]
    return board._replace(territories=territories, panels=panels)


def squares_in(bitboard: int) -> list[Square]:
    return [SQUARES[index] for index in indices(bitboard)]


def _counts(hand: str) -> dict[Piece, float]:
    letters = dict.fromkeys(hand.replace("*", ""))
    return {_PIECES[letter]: math.inf if f"{letter}*" in hand else hand.count(letter) for letter in letters}
