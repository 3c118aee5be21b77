"""How a board's columns and rows are laid out, wherever it is shown.
How cells look in a terminal. Every mark is a character, so colour only adds to it, and a chess board reads back.
Any game's board, for a terminal.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from kifu.cli.render.text.captions import seat_labels, spell_hand
from kifu.cli.render.text.style import Styler, display_width, padded
from kifu.core.actions import Action, Square
from kifu.core.board import Board, Piece
from kifu.core.game import AnyGame
from kifu.core.messages import printable


def column_letters(columns: int) -> str:
    return ascii_lowercase[:columns]


def rows_from_top(board: Board) -> range:
    return range(board.rows) if board.track else range(board.rows - 1, -1, -1)


# Numbers from the 256 colours. a1 is dark, as on a real board.
_DARK, _LIGHT, _OFFER, _FOCUS, _BLACK = 248, 252, 151, 217, 16
_TERRITORY = ((229, 220), (153, 75))  # each side's plain and doubled squares
_INKS = (124, _BLACK, 22, 19, 90, 94)  # a seat each
_HEDGEHOGS = ("bright_red", "bright_blue", "green", "yellow", "magenta", "cyan")


class Art:
    """A chequered board."""

    gap = ""
    letters_on_top = False

    def __init__(
        self, board: Board, seats: int, paint: Styler, focus: Collection[Square], offers: Collection[Square]
    ) -> None:
        self.board, self.paint, self.focus, self.offers = board, paint, focus, offers
        self.signs = {square: _signs(cell.pieces, seats) for square, cell in board.cells.items() if cell.pieces}

    def column_widths(self) -> list[int]:
        """Columns stay even while no cell needs more room than a pair of pieces."""
        needs = self._needed_widths()
        return [max(need, min(2, max(needs))) for need in needs]

    def cell(self, square: Square, room: int) -> str:
        background, frame, blank = _LIGHT if sum(square) % 2 else _DARK, "  ", "."
        for side, (owned, doubled) in enumerate(self.board.territories):
            if doubled and square in doubled:
                background, frame, blank = _TERRITORY[side][1], "[]", "+*"[side]
            elif square in owned:
                background, blank = _TERRITORY[side][0], "+*"[side]
        if square in self.offers:
            background, blank = _OFFER, "+"
        if square in self.focus:
            background, frame = _FOCUS, "()"
        if square not in self.signs:
            return self.paint(f"{frame[0]}{blank}{frame[1]:{room}}", bg=background, fg=_BLACK, bold=False)
        signs = self.signs[square].copy()
        signs[-1] += frame[1] + " " * (room - display_width("".join(signs)))
        signs[0] = frame[0] + signs[0]
        pieces = zip(signs, self.board.cells[square].pieces, strict=True)
        return "".join(self.paint(sign, bg=background, fg=_INKS[piece.seat], bold=True) for sign, piece in pieces)

    def row(self, cells: Sequence[str]) -> str:
        return self.gap.join(cells)

    def legend(self) -> list[str]:
        if not self.board.territories:
            return []
        doubling = "" if self.board.territories[0].doubled is None else "; [ ] counts double"
        return [f"Empty squares: + is White's, * is Black's{doubling}"]

    def name(self, seat: int, label: str) -> str:
        return label

    def _needed_widths(self) -> list[int]:
        widths = dict.fromkeys(range(self.board.columns), 1)
        for (column, _), signs in self.signs.items():
            if column in widths:
                widths[column] = max(widths[column], display_width("".join(signs)))
        return list(widths.values())


class TrackArt(Art):
    gap = " "
    letters_on_top = True

    def column_widths(self) -> list[int]:
        return self._needed_widths()

    def cell(self, square: Square, room: int) -> str:
        frame = "()" if square in self.focus else "  "
        if self.board.track and square in self.board.track.pits:
            frame = "[]"
        opening, closing = (self.paint(sign, reverse=square in self.focus) for sign in frame)
        signs = self.signs.get(square, [])
        stack = "".join(
            self.paint(sign, fg=_HEDGEHOGS[self.board.cells[square].pieces[level].seat], bold=level == len(signs) - 1)
            for level, sign in enumerate(signs)
        )
        return opening + (stack or self.paint(".", dim=True)) + closing + " " * (room - max(1, len(signs)))

    def row(self, cells: Sequence[str]) -> str:
        return f"{super().row(cells[:-1])}|{cells[-1]}"

    def legend(self) -> list[str]:
        return [self.paint("A stack's top is its last digit; [ ] is a pit", dim=True)]

    def name(self, seat: int, label: str) -> str:
        return self.paint(label, fg=_HEDGEHOGS[seat])


def _signs(pieces: Sequence[Piece], seats: int) -> list[str]:
    """Each piece shows its seat: by its case if it can, and otherwise by number."""
    signs = []
    for seat, letter, _ in pieces:
        if not letter:
            signs.append(str(seat + 1))
        elif seats == 2 and len(letter) == 1 and letter.isupper():
            signs.append(letter.lower() if seat else letter)
        else:
            signs.append(f"{''.join(printable(letter).split())}:{seat + 1}")
    if any(len(sign) > 1 for sign in signs):
        signs[:-1] = [f"{sign}," for sign in signs[:-1]]
    return signs


def draw_board(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    paint: Styler,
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
    lines += (printable(str(note)) for note in board.notes)
    lines += _panels(board, seat_labels(game, players), art)
    if board.market and board.market.sale:
        lines.append(printable(str(board.market.sale)))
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
    room, any_hand = max(map(display_width, labels)), any(panel.hand for panel in board.panels)
    for seat, (label, panel) in enumerate(zip(labels, board.panels, strict=False)):
        facts = [*map(str, panel.facts), *(panel.cards or ())]
        if panel.spare_die:
            facts.append(f"spare die {panel.spare_die}")
        holds = f" holds {_hand(panel.hand or {})}" if any_hand else ""
        if holds or facts:
            yield art.name(seat, padded(label, room)) + printable(f"{holds}  {', '.join(facts)}")


def _hand(hand: Mapping[Piece, float]) -> str:
    named = spell_hand({piece: count for piece, count in hand.items() if not piece.unnamed})
    unnamed = [f"{count} unnamed" for piece, count in hand.items() if piece.unnamed]
    return " and ".join(filter(None, [named, *unnamed])) or "nothing"
