"""Colours, widths and tables for a terminal."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, TextIO

import click

from kifu.core.messages import Text, printable, render

_WIDE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff60"
_NEVER_FIRST = r"[、。，）」：？！・ーっゃゅょッャュョァィゥェォ]|\[[A-Z]\]"
# A word or one wide character, with the spaces and opening brackets before it and what may not begin a line after it.
_UNBREAKABLE = rf"\s*[「（]*(?:[{_WIDE}]|[^\s{_WIDE}]+)(?:{_NEVER_FIRST})*"
_NARROWEST_PARAGRAPH = 20
_VIRTUAL_TERMINAL_MODE = 0x0001 | 0x0004  # ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING

Writer = Callable[[Iterable[str]], None]  # writes to a file, or to standard output


def enable_escape_codes(stream: TextIO) -> bool:
    """Returns whether the stream is a terminal that obeys escape codes. A Windows console is first asked to."""
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(
            kernel.GetConsoleMode(console, ctypes.pointer(mode))
            and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_MODE)
        )
    return True


class Styler:
    """Applies click's text styles, unless the stream is not a terminal or the user has turned colour off."""

    def __init__(self, stream: TextIO) -> None:
        self._enabled = not os.environ.get("NO_COLOR") and enable_escape_codes(stream)

    def __call__(self, text: str, **attributes: Any) -> str:
        return click.style(text, **attributes) if self._enabled else text


def display_width(text: str) -> int:
    """Returns the number of terminal cells that a text takes. A Japanese character takes two."""
    if text.isascii() and text.isprintable():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))


def format_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], style: Styler, *, left: Sequence[int] = (0,)
) -> str:
    """Formats a table, and never cuts or wraps a cell. Columns are aligned right, except those in `left`."""
    # rich's own tables take a second for every thousand rows.
    cells = [[_one_line(cell) for cell in row] for row in [headings, *rows]]
    widths = [max(map(display_width, column)) for column in zip_longest(*cells, fillvalue="")]

    def format_row(row: Sequence[str]) -> str:
        aligned = []
        for column, cell in enumerate(row):
            padding = " " * (widths[column] - display_width(cell))
            aligned.append(cell + padding if column in left else padding + cell)
        return "  ".join(aligned).rstrip()

    header, *lines = map(format_row, cells)
    return "".join(f"{line}\n" for line in [style(header, bold=True), *lines])


def _one_line(cell: object) -> str:
    return "" if cell is None else printable(str(cell)).replace("\t", " ").replace("\n", " ")


def format_number(value: float) -> str:
    """Formats a number with at most two decimals. Adding 0 turns -0.0 into 0.0."""
    return f"{round(value, 2) + 0:.10g}"


def wrap_lines(text: str, width: int) -> list[str]:
    """Breaks a paragraph into lines of at most `width` terminal cells. Japanese may break between any characters."""
    lines: list[str] = []
    for word in re.findall(_UNBREAKABLE, text):
        if lines and display_width(lines[-1] + word) <= width:
            lines[-1] += word
        else:
            lines.append(word.lstrip())
    return lines


def wrap_paragraph(text: Text, prefix: str = "", width: int | None = None) -> str:
    """Returns a text as lines of `width`, which is by default the terminal's. All are indented as far as the prefix."""
    indent = " " * display_width(prefix)
    room = max((width or shutil.get_terminal_size().columns) - len(indent), _NARROWEST_PARAGRAPH)
    lines = wrap_lines(printable(render(text)), room)
    return "".join(f"{indent if number else prefix}{line}\n" for number, line in enumerate(lines))
