"""One position as an SVG file."""

import re
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any, NamedTuple

from kifu.cli.console import terminal
from kifu.cli.console.terminal import Writer
from kifu.cli.views.svg.board import drawing_of
from kifu.cli.views.svg.shapes import ACCENT, FONT, INK, PAPER, Drawing, box, escaped, text, wrapped
from kifu.cli.views.text.captions import seat_labels
from kifu.cli.views.text.story import Marks, Throw
from kifu.core.actions import Action
from kifu.core.game import AnyGame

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
        terminal.complain("there is no position to draw")
        return
    write([_as_svg(first)])
    if others := sum(1 for _ in pictures):
        terminal.complain(f"note: the picture shows the first of {others + 1:,}; --record picks one, --html shows all")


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
