"""Reads and writes Territorial positions, as a FEN or rank by rank. The rules decide whether one is possible."""

import math
import re

from kifu.core.abilities import Layout
from kifu.core.messages import N_, _, ngettext, quoted
from kifu.notation.syntax.normalization import normalize_symbols

CELLS = "KQRBNPXkqrbnpx."
# For str.translate: figurines become letters, the marks that kifu prints on empty squares become dots, and frames go.
# A white or black stone, or the word for its colour, is a piece of unknown kind. Input methods offer three circles.
TO_CELLS = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟白○◯〇黒●-·・･+*", "KQRBNPkqrbnpXXXXxx......", " \t|│[]()\ufe0e\ufe0f")
LONGEST_LINE = 1000  # characters


class BadPosition(ValueError):
    """A FEN or a rank is malformed. The text is a message for the user."""


def read_fen(text: str) -> Layout:
    """Returns the board and the side to move, if that is given. The other fields are ignored. Raises BadPosition."""
    board, *fields = normalize_symbols(text).split() or [""]
    ranks = board.split("/")
    if len(ranks) != 8:
        raise BadPosition(_('A FEN has 8 ranks with "/" between them, but this one has {count}.', count=len(ranks)))
    if fields and fields[0].lower() not in ("w", "b"):
        raise BadPosition(_("The side to move in a FEN is w or b, not {side}.", side=quoted(fields[0])))
    if len(fields) > 5:
        raise BadPosition(_("A FEN has at most 6 fields, so {field} is one too many.", field=quoted(fields[5])))
    rows = [read_rank(rank, 8 - index) for index, rank in enumerate(ranks)]
    return Layout("".join(reversed(rows)), "wb".index(fields[0].lower()) if fields else None)


def write_fen(layout: Layout) -> str:
    size = math.isqrt(len(layout.cells))  # a variant may have another board
    board = "/".join(layout.cells[start : start + size] for start in range(size * (size - 1), -1, -size))
    board = re.sub(r"\.+", lambda empty_squares: str(len(empty_squares[0])), board)
    return board if layout.side is None else f"{board} {'wb'[layout.side]}"


def read_rank(text: str, rank: int) -> str:
    """Returns the 8 cells of a rank, from file a. A digit stands for that many empty squares. Raises BadPosition."""
    cells = normalize_symbols(text[:LONGEST_LINE]).translate(TO_CELLS)
    cells = re.sub("[1-8]", lambda digit: "." * int(digit[0]), cells)
    if unknown := next((cell for cell in cells if cell not in CELLS), None):
        message = N_(
            "Rank {rank} has {character}. The pieces are K, Q, R, B, N, P and X, in capitals for White. "
            "An empty square is a dot."
        )
        raise BadPosition(_(message, rank=rank, character=quoted(unknown)))
    if (count := len(cells)) != 8:
        raise BadPosition(
            ngettext(
                "Rank {rank} has {count} square, not 8.", "Rank {rank} has {count} squares, not 8.", count, rank=rank
            )
        )
    return cells
