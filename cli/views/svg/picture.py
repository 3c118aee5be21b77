"""One position as an SVG file."""

import re
from collections.abc import Iterator, Sequence
from importlib import resources
from textwrap import wrap
from typing import Any, NamedTuple

from kifu.cli.console import terminal
from kifu.cli.console.terminal import Writer
from kifu.cli.views.svg.board import drawing_of
from kifu.cli.views.svg.shapes import FONT, PAPER, Drawing, box, escaped, text
from kifu.core.actions import Action
from kifu.core.game import AnyGame


class Picture(NamedTuple):
    game: AnyGame
    state: Any
    players: Sequence[str | None]
    caption: str
    focus: Action | None = None


def sprites() -> str:
    return re.sub("<!--.*?-->\n", "", resources.files(__package__).joinpath("sprites.svg").read_text("utf-8"))


def write_picture(write: Writer, pictures: Iterator[Picture]) -> None:
    """A file holds only the first."""
    if (first := next(pictures, None)) is None:
        terminal.complain("there is no position to draw")
        return
    write([_as_svg(drawing_of(first.game, first.state, first.players, first.focus), first.caption)])
    if others := sum(1 for _ in pictures):
        terminal.complain(f"note: the picture shows the first of {others + 1:,}; --record picks one, --html shows all")


def _as_svg(drawing: Drawing, caption: str) -> str:
    lines = wrap(caption, drawing.width // 8)[:4]
    width, height = drawing.width, drawing.height + 20 * len(lines) + 10
    words = [text(width / 2, drawing.height + 16 + 20 * at, line, anchor="middle") for at, line in enumerate(lines)]
    parts = [box(0, 0, width, height, PAPER), *(svg for _, svg in sorted(drawing.parts, key=lambda part: part[0]))]
    size = f'viewBox="0 0 {width} {height}" width="{width * 1.25:g}" height="{height * 1.25:g}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT} role="img">\n<title>{escaped(caption)}</title>\n'
    return head + sprites() + "\n".join([*parts, *words, "</svg>\n"])
