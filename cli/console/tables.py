"""Tables for a terminal."""

import io
from collections.abc import Iterable, Sequence

from kifu.cli.console.terminal import Paint
from kifu.core.wording import safe


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], paint: Paint, *, left: Sequence[int] = (0,)) -> str:
    """No cell is ever cut or folded to fit. Columns are flush right, except those in `left`."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for index, head in enumerate(heads):
        grid.add_column(Text(safe(head)), justify="left" if index in left else "right", no_wrap=True)
    for row in rows:
        grid.add_row(*(Text("" if cell is None else safe(str(cell))) for cell in row))
    text = io.StringIO()
    Console(file=text, width=1 << 20, color_system=None).print(grid)
    head, *lines = (line.rstrip() for line in text.getvalue().splitlines())
    return "".join(f"{line}\n" for line in [paint(head, bold=True), *lines])


def figure(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"
