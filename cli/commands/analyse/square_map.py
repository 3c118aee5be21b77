"""How good each square is, in a game where pieces are placed for points."""

from collections.abc import Mapping

from kifu.cli.console.terminal import Paint
from kifu.cli.views.text.grid import column_letters, rows_from_top
from kifu.core.actions import Action, PlacePiece, Square
from kifu.core.board import Board

_WIDTH = 6
# Backgrounds from the 256 colours, green to red, each for a loss of less than so many points.
_SHADES = {0.25: 77, 1: 151, 2: 230, 4: 223}
_WORST_SHADE, _BLACK = 217, 16


def square_map(board: Board, losses: Mapping[Action, float], paint: Paint) -> str:
    best: dict[Square, tuple[str, float]] = {}
    for action in sorted(losses, key=losses.__getitem__):
        if isinstance(action, PlacePiece):
            best.setdefault(action.square, (action.piece, losses[action]))
    if not (best and board.columns):
        return ""
    columns = range(board.columns)
    lines = ["Each square's best piece, and the points that it loses against the best action"]
    for row in rows_from_top(board):
        lines.append(f"{row + 1:<2}" + "".join(_cell(best.get(Square(column, row)), paint) for column in columns))
    lines.append("  " + "".join(letter.center(_WIDTH) for letter in column_letters(board.columns)))
    return "".join(f"{line.rstrip()}\n" for line in lines) + "\n"


def _cell(placement: tuple[str, float] | None, paint: Paint) -> str:
    if placement is None:
        return ".".center(_WIDTH)
    piece, loss = placement
    shade = next((colour for bound, colour in _SHADES.items() if loss < bound), _WORST_SHADE)
    figure = f"{loss:.1f}" if loss < 9.95 else f"{loss:.0f}"
    return paint(f"{piece} {figure}".ljust(_WIDTH), bg=shade, fg=_BLACK)
