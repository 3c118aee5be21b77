"""How a board's columns and rows are laid out, wherever it is shown."""

from string import ascii_lowercase

from kifu.core.board import Board


def column_letters(columns: int) -> str:
    return ascii_lowercase[:columns]


def rows_from_top(board: Board) -> range:
    return range(board.rows) if board.track else range(board.rows - 1, -1, -1)
