"""The art of a race course. The hedgehog on top of a stack is drawn whole, and each one under it as a numbered slab."""

from collections.abc import Collection, Sequence
from functools import cached_property

from kifu.cli.views.svg.art import Art
from kifu.cli.views.svg.shapes import ACCENT, FAINT, OUTLINE, SEAT_COLOURS, Part, box, die, sprite, text
from kifu.cli.views.text.grid import column_letters
from kifu.core.actions import Square
from kifu.core.board import Piece

_ACROSS, _DOWN, _TOP = 50, 62, 22


class TrackArt(Art):
    left, margin, foot = 24, 10, 4
    name_indent, name_baseline = 52, 17

    def __init__(self, columns: int, rows: int, seats: int, pits: Collection[Square]) -> None:
        super().__init__(columns, rows, seats)
        self.pits = pits
        self.right, self.bottom = self.left + max(columns, 9) * _ACROSS, _TOP + rows * _DOWN + 10

    def corner(self, square: Square) -> tuple[int, int]:
        return self.left + _ACROSS * square.column, _TOP + _DOWN * square.row

    @cached_property
    def ground(self) -> str:
        shapes, ends = [], {0: "#e9e2cf", self.columns - 1: "url(#finish)"}
        for column, letter in enumerate(column_letters(self.columns)):
            shapes.append(text(self.left + _ACROSS * (column + 0.5), _TOP - 7, letter, fill=FAINT, anchor="middle"))
            for lane in range(self.rows):
                x, y = self.corner(Square(column, lane))
                grass = "#cfe2bb" if lane % 2 else "#dcebcb"
                shapes.append(box(x, y, _ACROSS, _DOWN, ends.get(column, grass), 'stroke="#fff"'))
                if Square(column, lane) in self.pits:
                    shapes.append(box(x + 1.5, y + 2, _ACROSS - 3, _DOWN - 4, "#6b5644", 'rx="13"'))
                    shapes.append(text(x + _ACROSS / 2, y + 16, "pit", 11, fill="#e8dccb", anchor="middle"))
        for lane in range(self.rows):
            shapes.append(text(12, _TOP + _DOWN * lane + 36, str(lane + 1), fill=FAINT, anchor="middle"))
        return "".join(shapes) + box(self.left, _TOP, self.columns * _ACROSS, self.rows * _DOWN, "none", OUTLINE)

    def stack(self, square: Square, pieces: Sequence[Piece]) -> str:
        (x, y), covered = self.corner(square), len(pieces) - 1
        slab = min(11.0, 34 / (covered or 1))
        foot = y + _DOWN - max(2, (_DOWN - 24 - covered * slab) / 2 - 4)
        slabs = numbers = ""
        for level, piece in enumerate(pieces[:-1]):
            top = round(foot - (level + 1) * slab, 1)
            slabs += box(x + 5, top, 37, round(slab, 1), SEAT_COLOURS[piece.seat], f'rx="3" {OUTLINE}')
            # Thin slabs take turns in where their numbers stand.
            at = x + (21 if slab > 9 else 11 + 8.5 * (level % 4))
            numbers += text(at, round(top + slab / 2 + 3.6, 1), str(piece.seat + 1), 10, anchor="middle", bold=True)
        return slabs + _hedgehog(x + 3, round(foot - covered * slab - 24, 1), pieces[-1].seat) + numbers

    def focus(self, squares: Sequence[Square]) -> list[Part]:
        (x, y), (to_x, to_y) = self.corner(squares[0]), self.corner(squares[-1])
        ring = box(to_x + 1, to_y + 1, _ACROSS - 2, _DOWN - 2, "none", f'rx="6" stroke="{ACCENT}" stroke-width="2.5"')
        if len(squares) == 1:
            return [(4, ring)]
        across, down = _sign(to_x - x), _sign(to_y - y)
        if abs(to_y - y) > _DOWN:  # through the tube
            down = -down
        arrow = f"M{x + _ACROSS / 2 + 9 * across} {y + _DOWN / 2 + 14 * down}l{11 * across} {12 * down}"
        return [(4, f'{ring}<path d="{arrow}" stroke="{ACCENT}" stroke-width="3" marker-end="url(#arrow)"/>')]

    def push(self, origin: Square, target: Square) -> Part:
        """An arrow across the edge between the squares, and a dashed ring where the pushed hedgehogs land."""
        (x, y), (to_x, to_y) = self.corner(origin), self.corner(target)
        stroke = f'stroke="{ACCENT}" stroke-width="2.5"'
        ring = box(to_x + 1, to_y + 1, _ACROSS - 2, _DOWN - 2, "none", f'rx="6" {stroke} stroke-dasharray="4 3"')
        arrow = f'<path d="M{x + _ACROSS - 12} {y + 10}h20" {stroke} marker-end="url(#arrow)"/>'
        return 4, f'<g class="push">{ring}{arrow}</g>'

    def badge(self, seat: int, y: int) -> str:
        return _hedgehog(self.left, y, seat)

    def rolled_lane(self, face: int) -> str:
        x, y = self.corner(Square(0, face - 1))
        lane = box(x, y, self.columns * _ACROSS, _DOWN, "none", f'{OUTLINE} stroke-dasharray="5 4"')
        return lane + die(2, y + 21, face)


def _hedgehog(x: float, y: float, seat: int) -> str:
    body = sprite("hedgehog", x, y, more=f'fill="{SEAT_COLOURS[seat]}"')
    return body + text(x + 18, y + 21, str(seat + 1), 15, anchor="middle", bold=True)


def _sign(number: int) -> int:
    return max(-1, min(1, number))
