"""The small parts of a picture, as a chequered board has them. Nothing is told by colour alone."""

import math
from collections.abc import Sequence
from functools import cached_property

from kifu.cli.console.terminal import width
from kifu.cli.views.svg.shapes import ACCENT, FAINT, INK, OUTLINE, SEAT_COLOURS, Part, box, shortened, sprite, text
from kifu.cli.views.text.grid import column_letters
from kifu.core.actions import Square
from kifu.core.board import Piece

_CELL = 44
_CHESSMEN = frozenset("KQRBNP")
_CARVED = f'{OUTLINE} stroke-width="1.5" stroke-linejoin="round" stroke-linecap="round"'
_TINTS = (("#fde9b8", "#f7b733"), ("#c9e0f5", "#62a5e0"))  # each side's plain and doubled territory
_LIGHT_AND_DARK = (("#ffffff", INK), ("#2b3038", "#e9edf2"))  # each side's body and details


class Art:
    left, margin, foot = 26, 14, -4  # around the panels
    name_indent, name_baseline = 36, 12

    def __init__(self, columns: int, rows: int, seats: int) -> None:
        self.columns, self.rows, self.two_sides = columns, rows, seats == 2
        self.inks = _LIGHT_AND_DARK if self.two_sides else tuple((colour, INK) for colour in SEAT_COLOURS)
        self.right = self.left + max(columns, 8) * _CELL
        self.bottom = rows * _CELL + 36 if rows else 12  # of the board with its letters

    def corner(self, square: Square) -> tuple[int, int]:
        column, row = square
        first = (self.left + self.right - self.columns * _CELL) // 2
        return first + _CELL * column, 8 + _CELL * (self.rows - 1 - row)

    @cached_property
    def ground(self) -> str:
        x, y = self.corner(Square(0, self.rows - 1))
        across, down = self.columns * _CELL, self.rows * _CELL
        shapes = [box(x - 1, y - 1, across + 2, down + 2, "#f6f4ee", f'{OUTLINE} stroke-width="1.5"')]
        for column, letter in enumerate(column_letters(self.columns)):
            for row in range(column % 2, self.rows, 2):
                shapes.append(box(*self.corner(Square(column, row)), _CELL, _CELL, "#d8d4ca"))
            shapes.append(text(x + _CELL * column + 22, y + down + 16, letter, 13, fill=FAINT, anchor="middle"))
        for row in range(self.rows):
            shapes.append(text(x - 8, self.corner(Square(0, row))[1] + 27, str(row + 1), 13, fill=FAINT, anchor="end"))
        return "".join(shapes)

    def stack(self, square: Square, pieces: Sequence[Piece]) -> str:
        """Several pieces share a cell in reading order, the top one last. Of a tall stack, only the top eight."""
        x, y = self.corner(square)
        if len(pieces) == 1:
            return self.piece(pieces[0], x, y)
        if len(pieces) == 2:
            return self.piece(pieces[0], x - 3, y, 0.7) + self.piece(pieces[1], x + 16, y + 13, 0.7)
        abreast = min(3, math.ceil(math.sqrt(len(pieces))))
        step, shapes = _CELL / abreast, []
        if len(pieces) > 9:
            shapes.append(text(x, y + 10, f"+{len(pieces) - 8}", 8, bold=True))
            pieces = pieces[-8:]
        for place, piece in enumerate(pieces, len(shapes)):
            shapes.append(self.piece(piece, x + step * (place % abreast), y + step * (place // abreast), 1 / abreast))
        return "".join(shapes)

    def piece(self, piece: Piece, x: float, y: float, scale: float = 1) -> str:
        body, details = self.inks[piece.seat]
        number, paints = str(piece.seat + 1), f'fill="{body}" color="{details}" {_CARVED}'
        if piece.unnamed or piece.letter in _CHESSMEN:
            name = "X" if piece.unnamed else piece.letter
            if self.two_sides:
                return sprite(name, x, y, scale, paints)
            shapes = sprite(name, 0, 0, more=paints)
        else:
            face = shortened(piece.letter, 4) or number
            size = 20 if width(face) <= 2 else 11
            shapes = f'<circle cx="22" cy="22" r="17" {paints}/>'
            shapes += text(22, 22 + 0.35 * size, face, size, fill=details, anchor="middle", bold=True)
        if piece.letter and not self.two_sides:
            shapes += text(43, 42, number, 11, anchor="end", bold=True)
        return f'<g transform="translate({x:g} {y:g}) scale({scale:g})">{shapes}</g>'

    def focus(self, squares: Sequence[Square]) -> list[Part]:
        ring = f'stroke="{ACCENT}" stroke-width="3"'
        return [(2, box(x + 1.5, y + 1.5, 41, 41, "none", ring)) for x, y in map(self.corner, squares)]

    def hop(self, origin: Square, target: Square, number: int) -> Part:
        """A numbered arrow. It bends, so that a hop back does not cover the hop before it."""
        start, end = (complex(*self.corner(square)) + complex(_CELL, _CELL) / 2 for square in (origin, target))
        direction = (end - start) / (abs(end - start) or 1)
        start, end = start + 6 * direction, end - 14 * direction
        bend = (start + end) / 2 + 14j * direction
        path = f"M{start.real:.1f} {start.imag:.1f}Q{bend.real:.1f} {bend.imag:.1f} {end.real:.1f} {end.imag:.1f}"
        arrow = f'<path d="{path}" fill="none" stroke="{ACCENT}" stroke-width="3" marker-end="url(#arrow)"/>'
        label = (start + end) / 2 + 15j * direction
        x, y = round(label.real, 1), round(label.imag, 1)
        disc = f'<circle cx="{x:g}" cy="{y:g}" r="7" fill="{ACCENT}"/>'
        figure = text(x, y + 3.6, str(number), 10, fill="#fff", anchor="middle", bold=True)
        return 4, f'<g class="hop">{arrow}{disc}{figure}</g>'

    def capture(self, square: Square) -> Part:
        x, y = self.corner(square)
        cross = f"M{x + 6} {y + 6}l32 32m0-32l-32 32"
        return 4, f'<path class="capture" d="{cross}" stroke="{ACCENT}" stroke-width="3" stroke-linecap="round"/>'

    def badge(self, seat: int, y: int) -> str:
        if not self.two_sides:
            return self.piece(Piece(seat), self.left - 3, y - 8, 0.7)
        return box(self.left, y, 28, 28, _TINTS[seat][1], 'rx="4"') + self._marker(self.left + 14, y + 14, seat, "")

    def territory(self, square: Square, side: int, doubled: bool, occupied: bool) -> str:
        x, y = self.corner(square)
        tint = box(x, y, _CELL, _CELL, _TINTS[side][doubled], 'stroke="#fff" stroke-opacity=".55"')
        if not occupied:
            return tint + self._marker(x + 22, y + 22, side, "2" if doubled else "1")
        return tint + text(x + 42.5, y + 41.5, "2", 10, anchor="end", bold=True) if doubled else tint

    def dot(self, square: Square) -> str:
        x, y = self.corner(square)
        return f'<circle cx="{x + 22}" cy="{y + 22}" r="7" fill="#2bbf94" {OUTLINE}/>'

    def _marker(self, x: float, y: float, side: int, number: str) -> str:
        """Round and light for one side, a dark diamond for the other."""
        body, details = self.inks[side]
        shape = f'<path d="M{x} {y - 12}l12 12-12 12-12-12z"' if side else f'<circle cx="{x}" cy="{y}" r="9.5"'
        figure = text(x, y + 4.5, number, 12, fill=details, anchor="middle", bold=True)
        return f'{shape} fill="{body}" {OUTLINE}/>{figure}'
