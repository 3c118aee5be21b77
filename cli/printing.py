"""Writes what `cli.render` has made: CSV, JSON lines, pages and pictures. Renderers are imported late, for speed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import TYPE_CHECKING

from kifu.cli import terminal
from kifu.cli.render.csv import csv_row
from kifu.cli.render.text.style import Writer
from kifu.core.game import Json
from kifu.core.messages import _

if TYPE_CHECKING:
    from kifu.cli.render.html.viewer import PageGame
    from kifu.cli.render.svg.board import Picture


_collected_rows: ContextVar[list[list[object]] | None] = ContextVar("collected_rows", default=None)


@contextmanager
def collecting_rows() -> Iterator[list[list[object]]]:
    """Collects the rows that the block would print as CSV, so that a number can still be told from a name like 007."""
    rows: list[list[object]] = []
    token = _collected_rows.set(rows)
    try:
        yield rows
    finally:
        _collected_rows.reset(token)


class CsvOutput:
    """Prints CSV rows. Excel reads them as UTF-8 only if they begin with a byte order mark, which `bom` adds."""

    def __init__(self, *, bom: bool) -> None:
        self._needs_bom = bom

    def print_row(self, cells: Iterable[object]) -> None:
        if (rows := _collected_rows.get()) is not None:
            rows.append(list(cells))
            return
        if self._needs_bom:
            terminal.write_data("\ufeff")
            self._needs_bom = False
        terminal.write_data(csv_row(cells))


def print_rows(rows: Sequence[Mapping[str, Json]], as_csv: CsvOutput | None, columns: Sequence[str]) -> None:
    """Prints the rows of a report as CSV, or else as JSON."""
    from kifu.cli.render.reports.measures import csv_table, json_lines

    if as_csv:
        for cells in csv_table(rows, columns):
            as_csv.print_row(cells)
    else:
        terminal.write_out(json_lines(rows))


def write_page(write: Writer, games: "Iterator[PageGame]") -> None:
    from kifu.cli.render.html.viewer import render_viewer

    if (first := next(games, None)) is None:
        terminal.report(_("There is no game to show."))
        return
    write(render_viewer(chain([first], games)))


def write_picture(write: Writer, pictures: "Iterator[Picture]") -> None:
    """Writes the first picture, because a file holds only one."""
    from kifu.cli.render.svg.board import render_picture

    if (first := next(pictures, None)) is None:
        terminal.report(_("There is no position to draw."))
        return
    write([render_picture(first)])
    if others := sum(1 for _picture in pictures):
        note = _(
            "The picture shows the first of {total:,} games. Use --record to pick one, or --html to show all.",
            total=others + 1,
        )
        terminal.report_note(note)
