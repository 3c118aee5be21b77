"""Tables for a terminal."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, TextIO

import click

from kifu.core.messages import printable

Writer = Callable[[Iterable[str]], None]  # to a file, or to standard output


class Styler:
    """Styles text if colour is wanted on a stream."""

    def __init__(self, stream: TextIO) -> None:
        self.on = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, **style: Any) -> str:
        return click.style(text, **style) if self.on else text


def display_width(text: str) -> int:
    """In terminal cells."""
    if text.isascii() and text.isprintable():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - display_width(text))


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], paint: Styler, *, left: Sequence[int] = (0,)) -> str:
    """No cell is ever cut or folded to fit. Columns are flush right, except those in `left`."""
    # rich's own tables take a second for every thousand rows.
    cells = [[_one_line(cell) for cell in row] for row in [heads, *rows]]
    widths = [max(map(display_width, column)) for column in zip_longest(*cells, fillvalue="")]

    def line(row: Sequence[str]) -> str:
        gaps = (" " * (room - display_width(cell)) for cell, room in zip(row, widths, strict=False))
        both = enumerate(zip(row, gaps, strict=True))
        return "  ".join(cell + gap if index in left else gap + cell for index, (cell, gap) in both).rstrip()

    head, *lines = map(line, cells)
    return "".join(f"{text}\n" for text in [paint(head, bold=True), *lines])


def _one_line(cell: object) -> str:
    return "" if cell is None else printable(str(cell)).replace("\t", " ").replace("\n", " ")


def format_number(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"
