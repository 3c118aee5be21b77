"""Any game's board, for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kifu.cli.console.terminal import Paint, padded, width
from kifu.cli.views.text.art import Art, TrackArt
from kifu.cli.views.text.captions import seat_labels, spell_hand
from kifu.cli.views.text.grid import column_letters, rows_from_top
from kifu.core.actions import Action, Square
from kifu.core.board import Board, Piece
from kifu.core.game import AnyGame
from kifu.core.wording import safe


def draw_board(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    paint: Paint,
    *,
    focus: Action | None = None,
    offers: Sequence[Action] = (),
    territory: bool = False,
) -> str:
    board = game.board(state)
    if not territory:
        board = board._replace(territories=())
    kind = TrackArt if board.track else Art
    art = kind(board, game.seats, paint, focus.squares if focus else (), offered_squares(board, offers))
    lines = [*_grid(board, art), *art.legend()] if board.columns and board.rows else []
    if board.free is not None:
        lines.append(
            f"Free squares: {' '.join(map(str, board.free)) if 0 < len(board.free) <= 16 else len(board.free)}"
        )
    lines += map(safe, board.notes)
    lines += _panels(board, seat_labels(game, players), art)
    if board.market and board.market.sale:
        lines.append(safe(board.market.sale))
    return "".join(f"{line.rstrip()}\n" for line in lines)


def offered_squares(board: Board, offers: Sequence[Action]) -> set[Square]:
    """The empty squares that get a +. A track has none, since most of its moves end on a stack."""
    if board.track or not (board.columns and board.rows):
        return set()
    targets = {action.squares[-1] for action in offers if action.squares}
    return {square for square in targets if square not in board.cells or not board.cells[square].pieces}


def _grid(board: Board, art: Art) -> list[str]:
    margin, widths = len(str(board.rows)), art.column_widths()
    rows = []
    for row in rows_from_top(board):
        cells = [art.cell(Square(column, row), room) for column, room in enumerate(widths)]
        rows.append(f"{row + 1:>{margin}} {art.row(cells)}")
    heads = (f" {letter:{room}} " for letter, room in zip(column_letters(board.columns), widths, strict=False))
    letters = " " * (margin + 1) + art.gap.join(heads)
    return [letters, *rows] if art.letters_on_top else [*rows, letters]


def _panels(board: Board, labels: Sequence[str], art: Art) -> Iterator[str]:
    room, any_hand = max(map(width, labels)), any(panel.hand for panel in board.panels)
    for seat, (label, panel) in enumerate(zip(labels, board.panels, strict=False)):
        facts = [*panel.facts, *(panel.cards or ())]
        if panel.spare_die:
            facts.append(f"spare die {panel.spare_die}")
        holds = f" holds {_hand(panel.hand or {})}" if any_hand else ""
        if holds or facts:
            yield art.name(seat, padded(label, room)) + safe(f"{holds}  {', '.join(facts)}")


def _hand(hand: Mapping[Piece, float]) -> str:
    named = spell_hand({piece: count for piece, count in hand.items() if not piece.unnamed})
    unnamed = [f"{count} unnamed" for piece, count in hand.items() if piece.unnamed]
    return " and ".join(filter(None, [named, *unnamed])) or "nothing"
