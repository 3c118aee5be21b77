"""Tables for a terminal."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from kifu.cli.console.terminal import Paint, width
from kifu.core.wording import safe


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], paint: Paint, *, left: Sequence[int] = (0,)) -> str:
    """No cell is ever cut or folded to fit. Columns are flush right, except those in `left`."""
    # rich's own tables take a second for every thousand rows.
    cells = [[_one_line(cell) for cell in row] for row in [heads, *rows]]
    widths = [max(map(width, column)) for column in zip_longest(*cells, fillvalue="")]

    def line(row: Sequence[str]) -> str:
        gaps = (" " * (room - width(cell)) for cell, room in zip(row, widths, strict=False))
        both = enumerate(zip(row, gaps, strict=True))
        return "  ".join(cell + gap if index in left else gap + cell for index, (cell, gap) in both).rstrip()

    head, *lines = map(line, cells)
    return "".join(f"{text}\n" for text in [paint(head, bold=True), *lines])


def _one_line(cell: object) -> str:
    return "" if cell is None else safe(str(cell)).replace("\t", " ").replace("\n", " ")


def figure(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"
