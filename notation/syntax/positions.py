"""Territorial positions, as FEN or rank by rank. Whether one is possible is for the rules to say."""

import re

from kifu.core.abilities import Layout
from kifu.core.messages import quoted
from kifu.notation.syntax.normalization import normalize_symbols

PIECES = "KQRBNPXkqrbnpx"
# Besides the usual empty squares: the marks that kifu prints on them, and the frame of a board.
CELLS = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟-·・+*", "KQRBNPkqrbnp.....", " \t|│[]()\ufe0e\ufe0f")
LONGEST_LINE = 1000


class BadPosition(ValueError):
    pass


def read_fen(text: str) -> Layout:
    board, *fields = normalize_symbols(text).split() or [""]
    ranks = board.split("/")
    if len(ranks) != 8:
        raise BadPosition(f'a FEN has 8 ranks with "/" between them, and this one has {len(ranks)}')
    if fields and fields[0].lower() not in ("w", "b"):
        raise BadPosition(f"the side to move in a FEN is w or b, not {quoted(fields[0])}")
    if len(fields) > 5:
        raise BadPosition(f"a FEN has at most six fields, so {quoted(fields[5])} is one too many")
    rows = [read_rank(rank, 8 - index) for index, rank in enumerate(ranks)]
    return Layout("".join(reversed(rows)), "wb".index(fields[0].lower()) if fields else None)


def write_fen(layout: Layout) -> str:
    board = "/".join(layout.cells[row : row + 8] for row in range(56, -1, -8))
    return re.sub(r"\.+", lambda run: str(len(run[0])), board) + (
        "" if layout.side is None else f" {'wb'[layout.side]}"
    )


def read_rank(text: str, rank: int) -> str:
    """Eight cells, from file a. A digit is that many empty squares."""
    cells = re.sub("[1-8]", lambda run: "." * int(run[0]), normalize_symbols(text[:LONGEST_LINE]).translate(CELLS))
    if stranger := next((cell for cell in cells if cell not in PIECES + "."), None):
        letters = "pieces are K Q R B N P or X, capitals for White, and an empty square is a dot"
        raise BadPosition(f"rank {rank} has {quoted(stranger)}; {letters}")
    if len(cells) != 8:
        raise BadPosition(f"rank {rank} has {len(cells)} squares, not 8")
    return cells
