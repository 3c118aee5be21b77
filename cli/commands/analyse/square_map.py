"""How good each square is, in a game where pieces are placed for points."""

from collections.abc import Mapping

from kifu.cli.console.terminal import Paint
from kifu.core.actions import Action, PlacePiece, Square
from kifu.core.board import Board

_WIDTH = 6
_CHESS_BOARD = 8
# Backgrounds from the 256 colours, green to red, each for a loss of less than so many points.
_SHADES = {0.25: 77, 1: 151, 2: 230, 4: 223}
_WORST_SHADE, _BLACK = 217, 16


def square_map(board: Board, losses: Mapping[Action, float], paint: Paint) -> str:
    best: dict[Square, tuple[str, float]] = {}
    for action in sorted(losses, key=losses.__getitem__):
        if isinstance(action, PlacePiece):
            best.setdefault(action.square, (action.piece, losses[action]))
    if not best:
        return ""
    columns, rows = range(board.columns or _CHESS_BOARD), range(board.rows or _CHESS_BOARD)
    lines = ["Each square's best piece, and the points that it loses against the best action"]
    for row in reversed(rows):
        lines.append(f"{row + 1:<2}" + "".join(_cell(best.get(Square(column, row)), paint) for column in columns))
    lines.append("  " + "".join(chr(ord("a") + column).center(_WIDTH) for column in columns))
    return "".join(f"{line.rstrip()}\n" for line in lines) + "\n"


def _cell(placement: tuple[str, float] | None, paint: Paint) -> str:
    if placement is None:
        return ".".center(_WIDTH)
    piece, loss = placement
    shade = next((colour for bound, colour in _SHADES.items() if loss < bound), _WORST_SHADE)
    figure = f"{loss:.1f}" if loss < 9.95 else f"{loss:.0f}"
    return paint(f"{piece} {figure}".ljust(_WIDTH), bg=shade, fg=_BLACK)
