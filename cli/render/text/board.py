"""Draws any game's board for a terminal.

Every mark is a character, and colour only adds to it. So a printed chess board can be read back as a diagram.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from kifu.cli.render.text.captions import format_hand, seat_labels
from kifu.cli.render.text.style import Styler, display_width, pad
from kifu.core.actions import Action, Square
from kifu.core.board import Board, Piece
from kifu.core.game import AnyGame
from kifu.core.messages import _, printable, render


def column_letters(columns: int) -> str:
    return ascii_lowercase[:columns]


def rows_from_top(board: Board) -> range:
    """Returns the rows in the order of display. Lane 1 of a track is at the top, but rank 1 is at the bottom."""
    return range(board.rows) if board.track else range(board.rows - 1, -1, -1)


# These are numbers from the terminal's 256 colours. a1 is dark, as on a real board.
_DARK, _LIGHT, _OFFER, _FOCUS, _BLACK = 248, 252, 151, 217, 16
_TERRITORY_COLOURS = ((229, 220), (153, 75))  # each side's plain and doubled squares
_PIECE_COLOURS = (124, _BLACK, 22, 19, 90, 94)  # one for each seat
_HEDGEHOG_COLOURS = ("bright_red", "bright_blue", "green", "yellow", "magenta", "cyan")
_MAX_LISTED_SQUARES = 16


class _GridLayout:
    """Formats the cells of a chequered board."""

    gap = ""
    letters_on_top = False

    def __init__(
        self, board: Board, seats: int, style: Styler, focus: Collection[Square], offers: Collection[Square]
    ) -> None:
        self.board, self.style, self.focus, self.offers = board, style, focus, offers
        self.symbols = {
            square: _piece_symbols(cell.pieces, seats) for square, cell in board.cells.items() if cell.pieces
        }

    def column_widths(self) -> list[int]:
        """Returns each column's width. All are equal unless some cell needs more than two characters."""
        widths = self._needed_widths()
        return [max(width, min(2, max(widths))) for width in widths]

    def cell(self, square: Square, width: int) -> str:
        background, frame, blank = _LIGHT if sum(square) % 2 else _DARK, "  ", "."
        for side, (owned, doubled) in enumerate(self.board.territories):
            if doubled and square in doubled:
                background, frame, blank = _TERRITORY_COLOURS[side][1], "[]", "+*"[side]
            elif square in owned:
                background, blank = _TERRITORY_COLOURS[side][0], "+*"[side]
        if square in self.offers:
            background, blank = _OFFER, "+"
        if square in self.focus:
            background, frame = _FOCUS, "()"
        if square not in self.symbols:
            return self.style(f"{frame[0]}{blank}{frame[1]:{width}}", bg=background, fg=_BLACK, bold=False)
        symbols = self.symbols[square].copy()
        symbols[-1] += frame[1] + " " * (width - display_width("".join(symbols)))
        symbols[0] = frame[0] + symbols[0]
        pieces = zip(symbols, self.board.cells[square].pieces, strict=True)
        return "".join(
            self.style(symbol, bg=background, fg=_PIECE_COLOURS[piece.seat], bold=True) for symbol, piece in pieces
        )

    def row(self, cells: Sequence[str]) -> str:
        return self.gap.join(cells)

    def legend(self) -> list[str]:
        if not self.board.territories:
            return []
        if self.board.territories[0].doubled is None:
            return [_("Empty squares: + is White's, * is Black's")]
        return [_("Empty squares: + is White's, * is Black's; [ ] counts double")]

    def format_label(self, seat: int, label: str) -> str:
        return label

    def _needed_widths(self) -> list[int]:
        widths = dict.fromkeys(range(self.board.columns), 1)
        for (column, _row), symbols in self.symbols.items():
            if column in widths:
                widths[column] = max(widths[column], display_width("".join(symbols)))
        return list(widths.values())


class _TrackLayout(_GridLayout):
    """Formats the cells of a race track, where each hedgehog is the number of its seat."""

    gap = " "
    letters_on_top = True

    def column_widths(self) -> list[int]:
        return self._needed_widths()

    def cell(self, square: Square, width: int) -> str:
        frame = "()" if square in self.focus else "  "
        if self.board.track and square in self.board.track.pits:
            frame = "[]"
        opening, closing = (self.style(symbol, reverse=square in self.focus) for symbol in frame)
        symbols = self.symbols.get(square, [])
        stack = "".join(
            self.style(
                symbol,
                fg=_HEDGEHOG_COLOURS[self.board.cells[square].pieces[level].seat],
                bold=level == len(symbols) - 1,
            )
            for level, symbol in enumerate(symbols)
        )
        return opening + (stack or self.style(".", dim=True)) + closing + " " * (width - max(1, len(symbols)))

    def row(self, cells: Sequence[str]) -> str:
        return f"{super().row(cells[:-1])}|{cells[-1]}"

    def legend(self) -> list[str]:
        return [self.style(_("The last digit of a stack is its top, and [ ] is a pit."), dim=True)]

    def format_label(self, seat: int, label: str) -> str:
        return self.style(label, fg=_HEDGEHOG_COLOURS[seat])


def _piece_symbols(pieces: Sequence[Piece], seats: int) -> list[str]:
    """Returns a symbol for each piece. It shows the seat by letter case if it can, and otherwise by number."""
    symbols = []
    for seat, letter, _unnamed in pieces:
        if not letter:
            symbols.append(str(seat + 1))
        elif seats == 2 and len(letter) == 1 and letter.isupper():
            symbols.append(letter.lower() if seat else letter)
        else:
            symbols.append(f"{''.join(printable(letter).split())}:{seat + 1}")
    if any(len(symbol) > 1 for symbol in symbols):
        symbols[:-1] = [f"{symbol}," for symbol in symbols[:-1]]
    return symbols


def draw_board(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    style: Styler,
    *,
    focus: Action | None = None,
    offers: Sequence[Action] = (),
    territory: bool = False,
) -> str:
    """Draws a position. The squares of `focus` are in parentheses, and the targets of `offers` get a +."""
    board = game.board(state)
    if not territory:
        board = board._replace(territories=())
    layout_class = _TrackLayout if board.track else _GridLayout
    layout = layout_class(board, game.seats, style, focus.squares if focus else (), offered_squares(board, offers))
    lines = [*_grid_lines(board, layout), *layout.legend()] if board.columns and board.rows else []
    if board.free is not None:
        squares = " ".join(map(str, board.free)) if 0 < len(board.free) <= _MAX_LISTED_SQUARES else len(board.free)
        # Translators: This is a list of squares, or their number if there are many.
        lines.append(_("Free squares: {squares}", squares=squares))
    lines += (printable(render(note)) for note in board.notes)
    lines += _panel_lines(board, seat_labels(game, players), layout)
    if board.market and board.market.sale:
        lines.append(printable(render(board.market.sale)))
    return "".join(f"{line.rstrip()}\n" for line in lines)


def offered_squares(board: Board, offers: Sequence[Action]) -> set[Square]:
    """Returns the empty squares that get a +. A track has none, because most of its moves end on a stack."""
    if board.track or not (board.columns and board.rows):
        return set()
    targets = {action.squares[-1] for action in offers if action.squares}
    return {square for square in targets if square not in board.cells or not board.cells[square].pieces}


def _grid_lines(board: Board, layout: _GridLayout) -> list[str]:
    margin, widths = len(str(board.rows)), layout.column_widths()
    rows = []
    for row in rows_from_top(board):
        cells = [layout.cell(Square(column, row), width) for column, width in enumerate(widths)]
        rows.append(f"{row + 1:>{margin}} {layout.row(cells)}")
    headings = (f" {letter:{width}} " for letter, width in zip(column_letters(board.columns), widths, strict=False))
    letters = " " * (margin + 1) + layout.gap.join(headings)
    return [letters, *rows] if layout.letters_on_top else [*rows, letters]


def _panel_lines(board: Board, labels: Sequence[str], layout: _GridLayout) -> Iterator[str]:
    """Yields a line for each seat that has a hand or other facts to show."""
    width, has_hands = max(map(display_width, labels)), any(panel.hand for panel in board.panels)
    for seat, (label, panel) in enumerate(zip(labels, board.panels, strict=False)):
        facts = [*map(render, panel.facts), *(panel.cards or ())]
        if panel.spare_die:
            facts.append(_("spare die {face}", face=panel.spare_die))
        line = layout.format_label(seat, pad(label, width))
        if has_hands:
            line = _describe_hand(line, panel.hand or {})
        if has_hands or facts:
            yield f"{line}  {printable(', '.join(facts))}"


def _describe_hand(player: str, hand: Mapping[Piece, float]) -> str:
    named = printable(format_hand({piece: count for piece, count in hand.items() if not piece.unnamed}))
    unnamed = sum(count for piece, count in hand.items() if piece.unnamed)
    if named and unnamed:
        return _("{player} holds {pieces} and {number} unnamed", player=player, pieces=named, number=unnamed)
    if named:
        return _("{player} holds {pieces}", player=player, pieces=named)
    if unnamed:
        return _("{player} holds {number} unnamed", player=player, number=unnamed)
    return _("{player} holds nothing", player=player)
