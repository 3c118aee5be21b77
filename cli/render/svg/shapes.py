"""The elements that pictures are made of: text that fits, basic shapes, and the two kinds of board.

Nothing is shown by colour alone. A picture cannot measure its font, so the widths of text are estimates.
"""

import html
import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from kifu.cli.render.text.board import column_letters
from kifu.cli.render.text.style import display_width
from kifu.core.actions import Square
from kifu.core.board import Piece
from kifu.core.messages import printable

INK, FAINT, PAPER, ACCENT = "#22262b", "#666d75", "#fffdf8", "#c2185b"
OUTLINE = f'stroke="{INK}"'
# Okabe and Ito's colours, which colour-blind readers can tell apart. A seat always has its number as well.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#2bbf94", "#f0e442", "#cc79a7", "#e8753a")
FONT = 'font-family="system-ui, Helvetica, Arial, sans-serif"'
# Widths in ems, as in the widest of the usual fonts, since a picture cannot know which one will draw it.
_CHARACTER_WIDTHS = dict.fromkeys(" ijlIJ.,:;'·", 0.33) | dict.fromkeys("frt()-", 0.42) | dict.fromkeys("mwMW@%…", 1.0)

Part = tuple[int, str]  # a layer, and SVG; higher layers cover lower ones


class Drawing(NamedTuple):
    width: int
    height: int
    parts: list[Part]


def escape_text(content: str) -> str:
    """Escapes text for SVG, and replaces the characters that XML forbids."""
    return html.escape(re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", printable(content)))


def _truncate(content: str, cells: int) -> str:
    if display_width(content) <= cells:
        return content
    content = content[:cells]
    while display_width(content) >= cells:
        content = content[:-1]
    return content + "…"


@lru_cache(maxsize=4096)
def text_width(content: str, size: float, bold: bool = False) -> float:
    """Returns the greatest width that a text is likely to be drawn with."""
    return size * sum(_character_width(character, bold) for character in content)


def _character_width(character: str, bold: bool) -> float:
    if display_width(character) > 1:
        return 1.0 if character <= "\uffff" else 1.3
    usual = 0.64 if character.islower() or character.isdigit() else 0.84
    return _CHARACTER_WIDTHS.get(character, usual) * (1.13 if bold else 1)


def size_to_fit(content: str, width: float, size: float, bold: bool = False) -> float:
    """Returns the largest font size, up to `size`, at which a text fits on one line."""
    return min(size, round(width / (text_width(content, 1, bold) or 1), 1))


def wrap_text(content: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Breaks a text into lines, at a space or a hyphen if there is one."""
    lines, rest = [], " ".join(content.split())
    while rest:
        end = max(1, _count_fitting(rest, width, size, bold))
        if end < len(rest):
            matches = re.finditer(r"\S(?= )|(?<=[^\W\d])-", rest[: end + 1])
            breaks = [match.end() for match in matches if match.end() <= end]
            # A space between two wide characters is probably inside a Japanese name.
            outside_names = [
                position for position in breaks if min(map(display_width, rest[position - 1 : position + 2 : 2])) < 2
            ]
            end = max(outside_names or breaks or [end])
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return lines


def _count_fitting(content: str, width: float, size: float, bold: bool) -> int:
    """Returns how many characters from the start of a text fit in a width."""
    for count, character in enumerate(content):
        width -= size * _character_width(character, bold)
        if width < 0:
            return count
    return len(content)


def text_element(
    x: float, y: float, content: str, size: float = 14, *, fill: str = INK, anchor: str = "start", bold: bool = False
) -> str:
    style = "" if anchor == "start" else f' text-anchor="{anchor}"'
    if bold:
        style += ' font-weight="700"'
    return f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{fill}"{style}>{escape_text(content)}</text>'


def rectangle(x: float, y: float, width: float, height: float, fill: str, attributes: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" {attributes}/>'


def sprite(name: str, x: float, y: float, scale: float = 1, attributes: str = "") -> str:
    """Draws one of the shapes in sprites.svg."""
    return f'<use href="#{name}" transform="translate({x:g} {y:g}) scale({scale:g})" {attributes}/>'


def die(x: float, y: float, face: int, fill: str = "#fff") -> str:
    pips = [(0, 0)] if face % 2 else []
    pips += [(-1, 1), (1, -1), (-1, -1), (1, 1), (-1, 0), (1, 0)][: face - len(pips)]
    dots = "".join(
        f'<circle cx="{x + 10 + 5 * dx:g}" cy="{y + 10 + 5 * dy:g}" r="1.8" fill="{INK}"/>' for dx, dy in pips
    )
    return rectangle(x, y, 20, 20, fill, f'rx="4" {OUTLINE}') + dots


_CELL = 44
_CHESSMEN = frozenset("KQRBNP")
_PIECE_OUTLINE = f'{OUTLINE} stroke-width="1.5" stroke-linejoin="round" stroke-linecap="round"'
_TERRITORY_COLOURS = (("#fde9b8", "#f7b733"), ("#c9e0f5", "#62a5e0"))  # each side's plain and doubled territory
_SIDE_COLOURS = (("#ffffff", INK), ("#2b3038", "#e9edf2"))  # each side's body and details


class BoardPainter:
    """Draws a chequered board and what stands on it."""

    left, margin, foot = 26, 14, -4  # the space around the panels
    name_indent, name_baseline = 36, 12
    cell_width = cell_height = _CELL

    def __init__(self, columns: int, rows: int, seats: int) -> None:
        self.columns, self.rows, self.two_sides = columns, rows, seats == 2
        self.piece_colours = _SIDE_COLOURS if self.two_sides else tuple((colour, INK) for colour in SEAT_COLOURS)
        self.right = self.left + max(columns, 8) * _CELL
        self.bottom = rows * _CELL + 36 if rows else 12  # where the board and its letters end

    def corner(self, square: Square) -> tuple[int, int]:
        """Returns the top left corner of a square."""
        column, row = square
        first = (self.left + self.right - self.columns * _CELL) // 2
        return first + _CELL * column, 8 + _CELL * (self.rows - 1 - row)

    @cached_property
    def background(self) -> str:
        x, y = self.corner(Square(0, self.rows - 1))
        width, height = self.columns * _CELL, self.rows * _CELL
        shapes = [rectangle(x - 1, y - 1, width + 2, height + 2, "#f6f4ee", f'{OUTLINE} stroke-width="1.5"')]
        for column, letter in enumerate(column_letters(self.columns)):
            for row in range(column % 2, self.rows, 2):
                shapes.append(rectangle(*self.corner(Square(column, row)), _CELL, _CELL, "#d8d4ca"))
            shapes.append(
                text_element(x + _CELL * column + 22, y + height + 16, letter, 13, fill=FAINT, anchor="middle")
            )
        for row in range(self.rows):
            shapes.append(
                text_element(x - 8, self.corner(Square(0, row))[1] + 27, str(row + 1), 13, fill=FAINT, anchor="end")
            )
        return "".join(shapes)

    def stack(self, square: Square, pieces: Sequence[Piece]) -> str:
        """Draws a cell's pieces in reading order, the top one last. Of more than nine, it draws the top eight."""
        x, y = self.corner(square)
        if len(pieces) == 1:
            return self.piece(pieces[0], x, y)
        if len(pieces) == 2:
            return self.piece(pieces[0], x - 3, y, 0.7) + self.piece(pieces[1], x + 16, y + 13, 0.7)
        per_row = min(3, math.ceil(math.sqrt(len(pieces))))
        step, shapes = _CELL / per_row, []
        if len(pieces) > 9:
            shapes.append(text_element(x, y + 10, f"+{len(pieces) - 8}", 8, bold=True))
            pieces = pieces[-8:]
        for place, piece in enumerate(pieces, len(shapes)):
            shapes.append(self.piece(piece, x + step * (place % per_row), y + step * (place // per_row), 1 / per_row))
        return "".join(shapes)

    def piece(self, piece: Piece, x: float, y: float, scale: float = 1) -> str:
        body, details = self.piece_colours[piece.seat]
        number, attributes = str(piece.seat + 1), f'fill="{body}" color="{details}" {_PIECE_OUTLINE}'
        if piece.unnamed or piece.letter in _CHESSMEN:
            name = "X" if piece.unnamed else piece.letter
            if self.two_sides:
                return sprite(name, x, y, scale, attributes)
            shapes = sprite(name, 0, 0, attributes=attributes)
        else:
            face = _truncate(piece.letter, 4) or number
            size = 20 if display_width(face) <= 2 else 11
            shapes = f'<circle cx="22" cy="22" r="17" {attributes}/>'
            shapes += text_element(22, 22 + 0.35 * size, face, size, fill=details, anchor="middle", bold=True)
        if piece.letter and not self.two_sides:
            shapes += text_element(43, 42, number, 11, anchor="end", bold=True)
        return f'<g transform="translate({x:g} {y:g}) scale({scale:g})">{shapes}</g>'

    def focus(self, squares: Sequence[Square]) -> list[Part]:
        """Highlights the squares of the last action."""
        ring = f'stroke="{ACCENT}" stroke-width="3"'
        return [(2, rectangle(x + 1.5, y + 1.5, 41, 41, "none", ring)) for x, y in map(self.corner, squares)]

    def hop(self, origin: Square, target: Square, number: int) -> Part:
        """Draws a numbered arrow. It bends, so that a hop back does not cover the hop before it."""
        start, end = (complex(*self.corner(square)) + complex(_CELL, _CELL) / 2 for square in (origin, target))
        direction = (end - start) / (abs(end - start) or 1)
        start, end = start + 6 * direction, end - 14 * direction
        bend = (start + end) / 2 + 14j * direction
        path = f"M{start.real:.1f} {start.imag:.1f}Q{bend.real:.1f} {bend.imag:.1f} {end.real:.1f} {end.imag:.1f}"
        arrow = f'<path d="{path}" fill="none" stroke="{ACCENT}" stroke-width="3" marker-end="url(#arrow)"/>'
        label = (start + end) / 2 + 15j * direction
        x, y = round(label.real, 1), round(label.imag, 1)
        disc = f'<circle cx="{x:g}" cy="{y:g}" r="7" fill="{ACCENT}"/>'
        digits = text_element(x, y + 3.6, str(number), 10, fill="#fff", anchor="middle", bold=True)
        return 4, f'<g class="hop">{arrow}{disc}{digits}</g>'

    def capture(self, square: Square) -> Part:
        x, y = self.corner(square)
        cross = f"M{x + 6} {y + 6}l32 32m0-32l-32 32"
        return 4, f'<path class="capture" d="{cross}" stroke="{ACCENT}" stroke-width="3" stroke-linecap="round"/>'

    def seat_badge(self, seat: int, y: int) -> str:
        if not self.two_sides:
            return self.piece(Piece(seat), self.left - 3, y - 8, 0.7)
        return rectangle(self.left, y, 28, 28, _TERRITORY_COLOURS[seat][1], 'rx="4"') + self._marker(
            self.left + 14, y + 14, seat, ""
        )

    def territory(self, square: Square, side: int, doubled: bool, occupied: bool) -> str:
        x, y = self.corner(square)
        tint = rectangle(x, y, _CELL, _CELL, _TERRITORY_COLOURS[side][doubled], 'stroke="#fff" stroke-opacity=".55"')
        if not occupied:
            return tint + self._marker(x + 22, y + 22, side, "2" if doubled else "1")
        return tint + text_element(x + 42.5, y + 41.5, "2", 10, anchor="end", bold=True) if doubled else tint

    def free_square(self, square: Square) -> str:
        x, y = self.corner(square)
        return f'<circle cx="{x + 22}" cy="{y + 22}" r="7" fill="#2bbf94" {OUTLINE}/>'

    def _marker(self, x: float, y: float, side: int, number: str) -> str:
        """Draws a light circle for the first side, or a dark diamond for the second."""
        body, details = self.piece_colours[side]
        shape = f'<path d="M{x} {y - 12}l12 12-12 12-12-12z"' if side else f'<circle cx="{x}" cy="{y}" r="9.5"'
        digits = text_element(x, y + 4.5, number, 12, fill=details, anchor="middle", bold=True)
        return f'{shape} fill="{body}" {OUTLINE}/>{digits}'


_WIDTH, _TOP = 50, 22  # the width of a track's cells, and the space above them


class TrackPainter(BoardPainter):
    """Draws a race track. The hedgehog on top of a stack is whole, and each one under it is a numbered slab."""

    left, margin, foot = 24, 10, 4
    name_indent, name_baseline = 52, 17
    cell_width, cell_height = _WIDTH, 62
    slab_height, slab_font_size = 11.0, 10

    def __init__(self, columns: int, rows: int, seats: int, pits: Collection[Square], pit_label: str) -> None:
        super().__init__(columns, rows, seats)
        self.pits, self.pit_label = pits, pit_label
        self.right, self.bottom = self.left + max(columns, 9) * _WIDTH, _TOP + rows * self.cell_height + 10

    def corner(self, square: Square) -> tuple[int, int]:
        return self.left + _WIDTH * square.column, _TOP + self.cell_height * square.row

    @cached_property
    def background(self) -> str:
        shapes, ends = [], {0: "#e9e2cf", self.columns - 1: "url(#finish)"}
        for column, letter in enumerate(column_letters(self.columns)):
            shapes.append(
                text_element(self.left + _WIDTH * (column + 0.5), _TOP - 7, letter, fill=FAINT, anchor="middle")
            )
            for lane in range(self.rows):
                x, y = self.corner(Square(column, lane))
                grass = "#cfe2bb" if lane % 2 else "#dcebcb"
                shapes.append(rectangle(x, y, _WIDTH, self.cell_height, ends.get(column, grass), 'stroke="#fff"'))
                if Square(column, lane) in self.pits:
                    shapes.append(rectangle(x + 1.5, y + 2, _WIDTH - 3, self.cell_height - 4, "#6b5644", 'rx="13"'))
                    shapes.append(
                        text_element(x + _WIDTH / 2, y + 16, self.pit_label, 11, fill="#e8dccb", anchor="middle")
                    )
        for lane in range(self.rows):
            shapes.append(
                text_element(12, _TOP + self.cell_height * (lane + 0.5) + 5, str(lane + 1), fill=FAINT, anchor="middle")
            )
        return "".join(shapes) + rectangle(
            self.left, _TOP, self.columns * _WIDTH, self.rows * self.cell_height, "none", OUTLINE
        )

    def stack(self, square: Square, pieces: Sequence[Piece]) -> str:
        (x, y), covered = self.corner(square), len(pieces) - 1
        slab = min(self.slab_height, (self.cell_height - 28) / (covered or 1))
        foot = y + self.cell_height - max(2, (self.cell_height - 24 - covered * slab) / 2 - 4)
        slabs = numbers = ""
        for level, piece in enumerate(pieces[:-1]):
            top = round(foot - (level + 1) * slab, 1)
            slabs += rectangle(x + 5, top, 37, round(slab, 1), SEAT_COLOURS[piece.seat], f'rx="3" {OUTLINE}')
            # The numbers of thin slabs are staggered, so that they do not overlap.
            position = x + (21 if slab > self.slab_font_size - 1 else 11 + 8.5 * (level % 4))
            baseline = round(top + slab / 2 + 0.36 * self.slab_font_size, 1)
            numbers += text_element(
                position, baseline, str(piece.seat + 1), self.slab_font_size, anchor="middle", bold=True
            )
        return slabs + _hedgehog(x + 3, round(foot - covered * slab - 24, 1), pieces[-1].seat) + numbers

    def focus(self, squares: Sequence[Square]) -> list[Part]:
        (x, y), (to_x, to_y) = self.corner(squares[0]), self.corner(squares[-1])
        ring = rectangle(
            to_x + 1, to_y + 1, _WIDTH - 2, self.cell_height - 2, "none", f'rx="6" stroke="{ACCENT}" stroke-width="2.5"'
        )
        if len(squares) == 1:
            return [(4, ring)]
        dx, dy = _signum(to_x - x), _signum(to_y - y)
        if abs(to_y - y) > self.cell_height:  # through the tube
            dy = -dy
        centre_x, centre_y = x + _WIDTH / 2, y + self.cell_height / 2
        arrow = f"M{centre_x + 9 * dx} {centre_y + 14 * dy}l{11 * dx} {12 * dy}"
        return [(4, f'{ring}<path d="{arrow}" stroke="{ACCENT}" stroke-width="3" marker-end="url(#arrow)"/>')]

    def push(self, origin: Square, target: Square) -> Part:
        """Draws an arrow across the edge between two squares, and a dashed ring where the hedgehogs land."""
        (x, y), (to_x, to_y) = self.corner(origin), self.corner(target)
        stroke = f'stroke="{ACCENT}" stroke-width="2.5"'
        ring = rectangle(
            to_x + 1, to_y + 1, _WIDTH - 2, self.cell_height - 2, "none", f'rx="6" {stroke} stroke-dasharray="4 3"'
        )
        arrow = f'<path d="M{x + _WIDTH - 12} {y + 10}h20" {stroke} marker-end="url(#arrow)"/>'
        return 4, f'<g class="push">{ring}{arrow}</g>'

    def seat_badge(self, seat: int, y: int) -> str:
        return _hedgehog(self.left, y, seat)

    def rolled_lane(self, face: int) -> str:
        """Outlines the lane that the die points at."""
        x, y = self.corner(Square(0, face - 1))
        lane = rectangle(x, y, self.columns * _WIDTH, self.cell_height, "none", f'{OUTLINE} stroke-dasharray="5 4"')
        return lane + die(2, y + self.cell_height / 2 - 10, face)


class TallTrackPainter(TrackPainter):
    """Draws a track whose stacks can be read, and whose cells can be tapped, on a phone."""

    cell_height = 76
    slab_height, slab_font_size = 15.0, 14


def _hedgehog(x: float, y: float, seat: int) -> str:
    body = sprite("hedgehog", x, y, attributes=f'fill="{SEAT_COLOURS[seat]}"')
    return body + text_element(x + 18, y + 21, str(seat + 1), 15, anchor="middle", bold=True)


def _signum(number: int) -> int:
    return max(-1, min(1, number))
