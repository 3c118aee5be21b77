"""The standard streams: UTF-8, colour only on a terminal, and no stray control characters."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from kifu.core.messages import printable
from kifu.notation.open.streams import wait_for_input


class _Output:
    outlasts_reader = False


def prepare() -> None:
    # A closed stream's number would go to the next file that is opened.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115  # it stays open to the end
            os.set_inheritable(getattr(sys, name).fileno(), True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")


@contextmanager
def ignoring_closed_pipe(wanted: bool = True) -> Iterator[None]:
    """For work that has a file to write or a verdict to give: it goes on if the reader of the pipe leaves."""
    before = _Output.outlasts_reader
    _Output.outlasts_reader = before or wanted
    try:
        yield
    finally:
        _Output.outlasts_reader = before


def discard(stream: TextIO) -> None:
    """From now on. Python also flushes the stream on its way out, and would fail again."""
    with suppress(io.UnsupportedOperation):  # it is no file
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_out(text: str) -> None:
    """Writes at once, since the reader of a pipe may be waiting for it."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
        if not _Output.outlasts_reader:
            raise


def write_data(text: str) -> None:
    """Records and tables, which must stay exact unless a terminal is reading."""
    write_out(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def write_err(text: str) -> None:
    """A remark that nobody can hear is no reason to stop."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def ask(prompt: str, write: Callable[[str], None]) -> str | None:
    """The line that is typed, or None at the end of the input."""
    write(prompt)
    if sys.stdin.isatty():  # it hands over one line a read
        wait_for_input(sys.stdin)
    line = sys.stdin.readline()
    return line.strip() if line else None


def report(message: str) -> None:
    write_err(f"kifu: {printable(message)}\n")
