"""Any game's board, as the parts of a picture. A page draws every position, so the parts that recur are cached.
One position as an SVG file.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib import resources
from typing import Any, NamedTuple

from kifu.cli import terminal
from kifu.cli.render.svg import shapes
from kifu.cli.render.svg.shapes import (
    ACCENT,
    FAINT,
    FONT,
    INK,
    OUTLINE,
    PAPER,
    SEAT_COLOURS,
    Art,
    Drawing,
    Part,
    TrackArt,
    box,
    escaped,
    text,
    wrapped,
)
from kifu.cli.render.text.captions import seat_labels, sum_of, total_of
from kifu.cli.render.text.replay import Marks, Throw
from kifu.cli.render.text.style import Writer
from kifu.core.actions import Action, Square
from kifu.core.board import Board, Panel, Piece, ScoreTerm
from kifu.core.game import AnyGame

_GREY = "#eceae3"
_LINE = 18  # of names, notes and facts
_NAME_SIZE, _SMALLEST_NAME_SIZE = 15, 12
_TOTAL, _SPARE, _DIE = 62, 66, 34  # the room for each


def drawing_of(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    focus: Action | None = None,
    throw: Throw | None = None,
    marks: Marks | None = None,
) -> Drawing:
    board = game.board(state)
    art = _art(board.columns, board.rows, game.seats, board.track.pits if board.track else None)
    parts = _grid(board, art, focus.squares if focus else ()) if board.columns and board.rows else []
    if marks and board.columns and board.rows:
        parts += _marks(art, marks)
    y = art.bottom
    if board.track or board.market:
        parts += _table(art, throw, str(board.market.sale) if board.market else "", y)
        y += 40
    if board.notes:
        notes = _lines(art, list(map(str, board.notes)), art.left, y)
        parts += notes
        y += _LINE * len(notes) + 10
    for seat, label in enumerate(seat_labels(game, players)):
        panel, y = _panel(art, seat, label, board.panels[seat] if seat < len(board.panels) else Panel(), y)
        parts += panel
    if board.market:
        parts += [(1, text(art.left, y + 14, "Bank", fill=FAINT)), _cards(art, tuple(board.market.bank), y, _GREY)]
        y += 24
    return Drawing(art.right + art.margin, y + art.foot, parts)


@lru_cache(maxsize=16)  # the other caches know an art by its identity
def _art(columns: int, rows: int, seats: int, pits: frozenset[Square] | None) -> Art:
    return Art(columns, rows, seats) if pits is None else TrackArt(columns, rows, seats, pits)


def _grid(board: Board, art: Art, focus: Sequence[Square]) -> list[Part]:
    parts = [(0, art.ground)]
    for side, territory in enumerate(board.territories):
        doubled = set(territory.doubled or ())
        parts += [_territory(art, at, side, at in doubled, at in board.cells) for at in territory.squares]
    parts += [_dot(art, square) for square in board.free or ()]
    parts += [_stack(art, square, tuple(cell.pieces)) for square, cell in board.cells.items() if cell.pieces]
    if isinstance(art, TrackArt) and board.track and board.track.die:
        parts.append((1, _rolled_lane(art, board.track.die)))
    return parts + art.focus(focus) if focus else parts


def _marks(art: Art, marks: Marks) -> list[Part]:
    parts = [art.hop(*hop, number) for number, hop in enumerate(marks.hops, 1)]
    if isinstance(art, TrackArt):
        parts += [art.push(*push) for push in marks.pushes]
    return parts + [art.capture(square) for square in marks.captures]


@lru_cache(maxsize=1024)
def _territory(art: Art, square: Square, side: int, doubled: bool, occupied: bool) -> Part:
    return 1, art.territory(square, side, doubled, occupied)


@lru_cache(maxsize=64)
def _dot(art: Art, square: Square) -> Part:
    return 1, art.dot(square)


@lru_cache(maxsize=64)
def _rolled_lane(art: TrackArt, face: int) -> str:
    return art.rolled_lane(face)


@lru_cache(maxsize=4096)
def _stack(art: Art, square: Square, pieces: tuple[Piece, ...]) -> Part:
    return 3, art.stack(square, pieces)


def _lines(art: Art, paragraphs: Sequence[str], x: int, y: int) -> list[Part]:
    lines = [line for paragraph in paragraphs for line in shapes.wrapped(paragraph, art.right - x, 13)]
    return [(1, text(x, y + 12 + _LINE * number, line, 13)) for number, line in enumerate(lines)]


def _panel(art: Art, seat: int, label: str, panel: Panel, y: int) -> tuple[list[Part], int]:
    """Its parts, and where it ends."""
    heading, lowered, end = _heading(
        art, seat, label, " · ".join(map(str, panel.facts)), bool(panel.terms), panel.spare_die, y
    )
    parts, x = list(heading), art.left + art.name_indent
    if panel.terms:
        parts += _score(art, tuple(panel.terms), y, lowered)
    if panel.hand is not None:
        for place, (piece, count) in enumerate(panel.hand.items()):
            parts.append(_held(art, piece, count, x - 4 + 46 * place, end + 1))
        end += 32
    if panel.cards is not None:
        parts.append(_cards(art, tuple(panel.cards), end - 5, SEAT_COLOURS[seat]))
        end += 20
    return parts, end


@lru_cache(maxsize=256)
def _heading(
    art: Art, seat: int, label: str, facts: str, has_terms: bool, spare: int, y: int
) -> tuple[list[Part], int, int]:
    """A seat's name, with its facts beside it or else under it.

    Returns the parts, the height of any further lines that a long name takes, and where the heading ends.
    """
    x, right = art.left + art.name_indent, art.right
    parts: list[Part] = []
    if has_terms:
        right -= _TOTAL + 6
    if facts and not has_terms and shapes.extent(facts, 14) <= (right - x) / 2:
        parts.append((1, text(right, y + art.name_baseline, facts, anchor="end")))
        right -= math.ceil(shapes.extent(facts, 14)) + 8
        facts = ""
    if spare:
        word = text(right - 24, y + 16, "spare", 11, fill=FAINT, anchor="end")
        parts.append((1, shapes.die(right - 20, y + 2, spare, _GREY) + word))
        right -= _SPARE
    size = max(_SMALLEST_NAME_SIZE, shapes.size_to_fit(label, right - x - 4, _NAME_SIZE, bold=True))
    lines = shapes.wrapped(label, right - x, size, bold=True)
    name = "".join(text(x, y + art.name_baseline + _LINE * at, line, size, bold=True) for at, line in enumerate(lines))
    lowered = _LINE * (len(lines) - 1)
    end = y + lowered + 30
    if facts:
        top = y + lowered + (34 if has_terms else 22)
        under = _lines(art, [facts], x, top)
        parts += under
        end = top + _LINE * len(under) + 10
    return [(1, art.badge(seat, y) + name), *parts], lowered, end


@lru_cache(maxsize=4096)
def _score(art: Art, terms: tuple[ScoreTerm, ...], y: int, lowered: int) -> list[Part]:
    x, words, total = art.left + art.name_indent, sum_of(terms, brief=True), total_of(terms)
    total_size = shapes.size_to_fit(total, _TOTAL, 20, bold=True)
    return [
        (1, text(x, y + lowered + 29, words, shapes.size_to_fit(words, art.right - x, 12), fill=FAINT)),
        (1, text(art.right, y + 12, total, total_size, anchor="end", bold=True)),
    ]


@lru_cache(maxsize=1024)
def _table(art: Art, throw: Throw | None, sale: str, y: int) -> list[Part]:
    """The strip under the board: who rolled what, and how an auction stands."""
    parts, x = [(1, box(art.left, y + 33, art.right - art.left, 1, "#ddd9cf"))], art.left
    if throw:
        x += art.name_indent
        parts.append((1, art.badge(throw.seat, y + 1)))
        for die in throw.dice:
            shape = shapes.die(0, 0, die.face, _GREY if die.spare else "#fff")
            if die.chosen:
                shape += box(-1, -1, 22, 22, "none", f'rx="5" stroke="{ACCENT}" stroke-width="2"')
            place = f'transform="translate({x} {y}) scale(1.35)" opacity="{0.3 if die.spent else 1}"'
            parts.append((1, f'<g class="die" {place}>{shape}</g>'))
            x += _DIE
    if sale:
        size = shapes.size_to_fit(sale, art.right - x - 12, 13)
        parts.append((1, box(x, y, art.right - x, 27, ACCENT, 'rx="5"') + text(x + 6, y + 18, sale, size, fill="#fff")))
    return parts


@lru_cache(maxsize=1024)
def _held(art: Art, piece: Piece, count: float, x: int, y: int) -> Part:
    return 1, art.piece(piece, x, y, 0.55) + text(x + 23, y + 19, "×∞" if count == math.inf else f"×{count}", 12)


@lru_cache(maxsize=1024)
def _cards(art: Art, cards: tuple[str, ...], y: int, fill: str) -> Part:
    """A long row is squeezed to fit."""
    start, x, row = art.left + art.name_indent, 0, ""
    for card in cards:
        room = 7 * len(card) + 9
        row += box(x, 0, room, 19, fill, f'rx="3" fill-opacity=".5" {OUTLINE} stroke-width=".7"')
        row += text(x + room / 2, 13.5, card, 11.5, anchor="middle")
        x += room + 3
    squeeze = min(1, (art.right - start) / (x or 1))
    return 1, f'<g transform="translate({start} {y}) scale({squeeze:.3g} 1)">{row}</g>'


_BARE = Drawing(392, 8, [])


class Picture(NamedTuple):
    game: AnyGame
    state: Any  # None where there is no board to show
    players: Sequence[str | None]
    caption: str
    focus: Action | None = None
    throw: Throw | None = None
    story: Sequence[str] = ()
    notices: Sequence[str] = ()
    marks: Marks | None = None


def sprites() -> str:
    return re.sub("<!--.*?-->\n", "", resources.files(__package__).joinpath("sprites.svg").read_text("utf-8"))


def write_picture(write: Writer, pictures: Iterator[Picture]) -> None:
    """A file holds only the first."""
    if (first := next(pictures, None)) is None:
        terminal.report("there is no position to draw")
        return
    write([_as_svg(first)])
    if others := sum(1 for _ in pictures):
        terminal.report(f"note: the picture shows the first of {others + 1:,}; --record picks one, --html shows all")


def _as_svg(picture: Picture) -> str:
    paragraphs = [*picture.story, picture.caption]
    if picture.state is None:
        drawing = _BARE
        paragraphs.insert(0, " v ".join(seat_labels(picture.game, picture.players)))
    else:
        drawing = drawing_of(picture.game, picture.state, picture.players, picture.focus, picture.throw, picture.marks)
    width, height, words = drawing.width, drawing.height, []
    for colour, group in ((INK, paragraphs), (ACCENT, picture.notices)):
        for paragraph in group:
            for line in wrapped(paragraph, width - 20, 14):
                words.append(text(width / 2, height + 18, line, fill=colour, anchor="middle"))
                height += 21
    height += 12
    title = " ".join([*picture.notices, picture.caption])
    parts = [box(0, 0, width, height, PAPER), *(svg for _, svg in sorted(drawing.parts, key=lambda part: part[0]))]
    size = f'viewBox="0 0 {width} {height}" width="{width * 1.25:g}" height="{height * 1.25:g}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT} role="img">\n<!-- Made by kifu -->\n'
    head += f"<title>{escaped(title)}</title>\n"
    return head + sprites() + "\n".join([*parts, *words, "</svg>\n"])
