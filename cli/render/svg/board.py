"""Draws any game's position as SVG: as a list of parts for the viewer, or as a whole file with a caption.

The viewer draws every position of every game, so parts are cached. A cache that holds text takes that text, already
translated, as an argument.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from importlib import resources
from typing import Any, NamedTuple

from kifu.cli.render.svg import shapes
from kifu.cli.render.svg.shapes import (
    ACCENT,
    FAINT,
    FONT,
    INK,
    OUTLINE,
    PAPER,
    SEAT_COLOURS,
    BoardPainter,
    Drawing,
    Part,
    TallTrackPainter,
    TrackPainter,
    escape_text,
    rectangle,
    text_element,
    wrap_text,
)
from kifu.cli.render.text.captions import format_terms, format_total, join_opponents, seat_labels
from kifu.cli.render.text.replay import BoardMarks, DiceRoll
from kifu.core.actions import Action, Square
from kifu.core.board import Board, Panel, Piece
from kifu.core.game import AnyGame
from kifu.core.messages import Text, pgettext, render

_GREY = "#eceae3"
_LINE_HEIGHT = 18  # for names, notes and facts
_NAME_SIZE, _SMALLEST_NAME_SIZE = 15, 12
_TOTAL_WIDTH, _SPARE_WIDTH, _DIE_WIDTH = 62, 66, 34


def draw_position(
    game: AnyGame,
    state: Any,
    players: Sequence[str | None],
    focus: Action | None = None,
    roll: DiceRoll | None = None,
    marks: BoardMarks | None = None,
) -> Drawing:
    """Draws the board, and under it the dice, the notes, a panel for each seat and the bank's cards."""
    board = game.board(state)
    painter = _make_painter(
        board.columns, board.rows, game.seats, board.track.pits if board.track else None, pgettext("track", "pit")
    )
    parts = _draw_grid(board, painter, focus.squares if focus else ()) if board.columns and board.rows else []
    if marks and board.columns and board.rows:
        parts += _draw_marks(painter, marks)
    y = painter.bottom
    if board.track or board.market:
        parts += _draw_dice_and_sale(painter, roll, render(board.market.sale) if board.market else "", y)
        y += 40
    if board.notes:
        notes = _draw_paragraphs(painter, [render(note) for note in board.notes], painter.left, y)
        parts += notes
        y += _LINE_HEIGHT * len(notes) + 10
    for seat, label in enumerate(seat_labels(game, players)):
        panel, y = _draw_panel(painter, seat, label, board.panels[seat] if seat < len(board.panels) else Panel(), y)
        parts += panel
    if board.market:
        bank = text_element(painter.left, y + 14, pgettext("auction", "Bank"), fill=FAINT)
        parts += [(1, bank), _draw_cards(painter, tuple(board.market.bank), y, _GREY)]
        y += 24
    return Drawing(painter.right + painter.margin, y + painter.foot, parts)


def screen_painter(board: Board, seats: int) -> BoardPainter:
    """Returns the painter for a board that people tap, which has no panels under it."""
    pits = board.track.pits if board.track else None
    return _make_painter(board.columns, board.rows, seats, pits, pgettext("track", "pit"), TallTrackPainter)


def draw_grid(board: Board, painter: BoardPainter, focus: Sequence[Square], marks: BoardMarks | None) -> str:
    """Returns the SVG elements of the squares and what stands on them."""
    parts = _draw_grid(board, painter, focus) + (_draw_marks(painter, marks) if marks else [])
    return "".join(svg for _layer, svg in sorted(parts, key=lambda part: part[0]))


@lru_cache(maxsize=16)  # the other caches compare painters by identity
def _make_painter(
    columns: int,
    rows: int,
    seats: int,
    pits: frozenset[Square] | None,
    pit_label: str,
    track_painter: type[TrackPainter] = TrackPainter,
) -> BoardPainter:
    return BoardPainter(columns, rows, seats) if pits is None else track_painter(columns, rows, seats, pits, pit_label)


def _draw_grid(board: Board, painter: BoardPainter, focus: Sequence[Square]) -> list[Part]:
    parts = [(0, painter.background)]
    for side, territory in enumerate(board.territories):
        doubled = set(territory.doubled or ())
        parts += [_draw_territory(painter, at, side, at in doubled, at in board.cells) for at in territory.squares]
    parts += [(1, painter.free_square(square)) for square in board.free or ()]
    parts += [_draw_stack(painter, square, tuple(cell.pieces)) for square, cell in board.cells.items() if cell.pieces]
    if isinstance(painter, TrackPainter) and board.track and board.track.die:
        parts.append((1, painter.rolled_lane(board.track.die)))
    return parts + painter.focus(focus) if focus else parts


def _draw_marks(painter: BoardPainter, marks: BoardMarks) -> list[Part]:
    parts = [painter.hop(*hop, number) for number, hop in enumerate(marks.hops, 1)]
    if isinstance(painter, TrackPainter):
        parts += [painter.push(*push) for push in marks.pushes]
    return parts + [painter.capture(square) for square in marks.captures]


@lru_cache(maxsize=1024)
def _draw_territory(painter: BoardPainter, square: Square, side: int, doubled: bool, occupied: bool) -> Part:
    return 1, painter.territory(square, side, doubled, occupied)


@lru_cache(maxsize=4096)
def _draw_stack(painter: BoardPainter, square: Square, pieces: tuple[Piece, ...]) -> Part:
    return 3, painter.stack(square, pieces)


def _draw_paragraphs(painter: BoardPainter, paragraphs: Sequence[str], x: int, y: int) -> list[Part]:
    lines = [line for paragraph in paragraphs for line in shapes.wrap_text(paragraph, painter.right - x, 13)]
    return [(1, text_element(x, y + 12 + _LINE_HEIGHT * number, line, 13)) for number, line in enumerate(lines)]


def _draw_panel(painter: BoardPainter, seat: int, label: str, panel: Panel, y: int) -> tuple[list[Part], int]:
    """Draws a seat's name, score, hand and cards. Returns the parts, and the y where they end."""
    facts, spare_label = " · ".join(map(render, panel.facts)), pgettext("die", "spare")
    heading, extra_height, end = _draw_heading(
        painter,
        seat if panel.side is None else panel.side,
        label,
        facts,
        bool(panel.terms),
        panel.spare_die,
        spare_label,
        y,
    )
    parts, x = list(heading), painter.left + painter.name_indent
    if panel.terms:
        parts += _draw_score(painter, format_terms(panel.terms, short=True), format_total(panel.terms), y, extra_height)
    if panel.hand is not None:
        for place, (piece, count) in enumerate(panel.hand.items()):
            parts.append(_draw_piece_in_hand(painter, piece, count, x - 4 + 46 * place, end + 1))
        end += 32
    if panel.cards is not None:
        parts.append(_draw_cards(painter, tuple(panel.cards), end - 5, SEAT_COLOURS[seat]))
        end += 20
    return parts, end


@lru_cache(maxsize=256)
def _draw_heading(
    painter: BoardPainter, seat: int, label: str, facts: str, has_terms: bool, spare: int, spare_label: str, y: int
) -> tuple[list[Part], int, int]:
    """Draws a seat's name, with its facts beside it or else under it.

    Returns the parts, the height of any further lines that a long name takes, and where the heading ends.
    """
    x, right = painter.left + painter.name_indent, painter.right
    parts: list[Part] = []
    if has_terms:
        right -= _TOTAL_WIDTH + 6
    if facts and not has_terms and shapes.text_width(facts, 14) <= (right - x) / 2:
        parts.append((1, text_element(right, y + painter.name_baseline, facts, anchor="end")))
        right -= math.ceil(shapes.text_width(facts, 14)) + 8
        facts = ""
    if spare:
        word = text_element(right - 24, y + 16, spare_label, 11, fill=FAINT, anchor="end")
        parts.append((1, shapes.die(right - 20, y + 2, spare, _GREY) + word))
        right -= _SPARE_WIDTH
    size = max(_SMALLEST_NAME_SIZE, shapes.size_to_fit(label, right - x - 4, _NAME_SIZE, bold=True))
    lines = shapes.wrap_text(label, right - x, size, bold=True)
    name = "".join(
        text_element(x, y + painter.name_baseline + _LINE_HEIGHT * at, line, size, bold=True)
        for at, line in enumerate(lines)
    )
    extra_height = _LINE_HEIGHT * (len(lines) - 1)
    end = y + extra_height + 30
    if facts:
        top = y + extra_height + (34 if has_terms else 22)
        under = _draw_paragraphs(painter, [facts], x, top)
        parts += under
        end = top + _LINE_HEIGHT * len(under) + 10
    return [(1, painter.seat_badge(seat, y) + name), *parts], extra_height, end


@lru_cache(maxsize=4096)
def _draw_score(painter: BoardPainter, terms: str, total: str, y: int, extra_height: int) -> list[Part]:
    x = painter.left + painter.name_indent
    total_size = shapes.size_to_fit(total, _TOTAL_WIDTH, 20, bold=True)
    return [
        (
            1,
            text_element(x, y + extra_height + 29, terms, shapes.size_to_fit(terms, painter.right - x, 12), fill=FAINT),
        ),
        (1, text_element(painter.right, y + 12, total, total_size, anchor="end", bold=True)),
    ]


@lru_cache(maxsize=1024)
def _draw_dice_and_sale(painter: BoardPainter, roll: DiceRoll | None, sale: str, y: int) -> list[Part]:
    """Draws the strip under the board: who rolled what, and how an auction stands."""
    parts, x = [(1, rectangle(painter.left, y + 33, painter.right - painter.left, 1, "#ddd9cf"))], painter.left
    if roll:
        x += painter.name_indent
        parts.append((1, painter.seat_badge(roll.seat, y + 1)))
        for die in roll.dice:
            shape = shapes.die(0, 0, die.face, _GREY if die.spare else "#fff")
            if die.chosen:
                shape += rectangle(-1, -1, 22, 22, "none", f'rx="5" stroke="{ACCENT}" stroke-width="2"')
            place = f'transform="translate({x} {y}) scale(1.35)" opacity="{0.3 if die.spent else 1}"'
            parts.append((1, f'<g class="die" {place}>{shape}</g>'))
            x += _DIE_WIDTH
    if sale:
        size = shapes.size_to_fit(sale, painter.right - x - 12, 13)
        parts.append(
            (
                1,
                rectangle(x, y, painter.right - x, 27, ACCENT, 'rx="5"')
                + text_element(x + 6, y + 18, sale, size, fill="#fff"),
            )
        )
    return parts


@lru_cache(maxsize=1024)
def _draw_piece_in_hand(painter: BoardPainter, piece: Piece, count: float, x: int, y: int) -> Part:
    return 1, painter.piece(piece, x, y, 0.55) + text_element(
        x + 23, y + 19, "×∞" if count == math.inf else f"×{count}", 12
    )


@lru_cache(maxsize=1024)
def _draw_cards(painter: BoardPainter, cards: tuple[str, ...], y: int, fill: str) -> Part:
    """Draws a row of cards. A long row is squeezed to fit."""
    start, x, row = painter.left + painter.name_indent, 0, ""
    for card in cards:
        width = 7 * len(card) + 9
        row += rectangle(x, 0, width, 19, fill, f'rx="3" fill-opacity=".5" {OUTLINE} stroke-width=".7"')
        row += text_element(x + width / 2, 13.5, card, 11.5, anchor="middle")
        x += width + 3
    squeeze = min(1, (painter.right - start) / (x or 1))
    return 1, f'<g transform="translate({start} {y}) scale({squeeze:.3g} 1)">{row}</g>'


_NO_BOARD = Drawing(392, 8, [])


class Picture(NamedTuple):
    """A position with the text that goes under it."""

    game: AnyGame
    state: Any  # None where there is no board to show
    players: Sequence[str | None]
    caption: str
    focus: Action | None = None
    roll: DiceRoll | None = None
    events: Sequence[str] = ()
    notices: Sequence[Text] = ()
    marks: BoardMarks | None = None


def read_sprites() -> str:
    """Returns the SVG definitions that the parts refer to."""
    return re.sub("<!--.*?-->\n", "", resources.files(__package__).joinpath("sprites.svg").read_text("utf-8"))


def render_picture(picture: Picture) -> str:
    """Returns a whole SVG file."""
    paragraphs, notices = [*picture.events, picture.caption], [render(notice) for notice in picture.notices]
    if picture.state is None:
        drawing = _NO_BOARD
        paragraphs.insert(0, join_opponents(seat_labels(picture.game, picture.players)))
    else:
        drawing = draw_position(
            picture.game, picture.state, picture.players, picture.focus, picture.roll, picture.marks
        )
    width, height, text_elements = drawing.width, drawing.height, []
    for colour, group in ((INK, paragraphs), (ACCENT, notices)):
        for paragraph in group:
            for line in wrap_text(paragraph, width - 20, 14):
                text_elements.append(text_element(width / 2, height + 18, line, fill=colour, anchor="middle"))
                height += 21
    height += 12
    title = " ".join([*notices, picture.caption])
    parts = [
        rectangle(0, 0, width, height, PAPER),
        *(svg for _layer, svg in sorted(drawing.parts, key=lambda part: part[0])),
    ]
    size = f'viewBox="0 0 {width} {height}" width="{width * 1.25:g}" height="{height * 1.25:g}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT} role="img">\n<!-- Made by kifu -->\n'
    head += f"<title>{escape_text(title)}</title>\n"
    return head + read_sprites() + "\n".join([*parts, *text_elements, "</svg>\n"])
