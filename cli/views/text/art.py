"""How cells look in a terminal. Every mark is a character, so colour only adds to it, and a chess board reads back."""

from collections.abc import Collection, Sequence

from kifu.cli.console.terminal import Paint, width
from kifu.core.actions import Square
from kifu.core.board import Board, Piece
from kifu.core.wording import safe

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
        self, board: Board, seats: int, paint: Paint, focus: Collection[Square], offers: Collection[Square]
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
        signs[-1] += frame[1] + " " * (room - width("".join(signs)))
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
                widths[column] = max(widths[column], width("".join(signs)))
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
            signs.append(f"{''.join(safe(letter).split())}:{seat + 1}")
    if any(len(sign) > 1 for sign in signs):
        signs[:-1] = [f"{sign}," for sign in signs[:-1]]
    return signs
