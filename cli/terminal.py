"""Reads and writes the standard streams, in UTF-8 and without stray control characters."""

import errno
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from kifu.core.messages import Text, _, printable, render
from kifu.notation.open.streams import wait_for_input

_ignores_closed_pipe = False


def prepare() -> None:
    """Sets up the standard streams, once at start-up."""
    # A closed stream is reopened, because its descriptor would otherwise go to the next file that is opened.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115  # it stays open to the end
            os.set_inheritable(getattr(sys, name).fileno(), True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if isinstance(sys.stdin, io.TextIOWrapper):
        # Windows would read a pipe in its ANSI code page, and PowerShell may begin one with a byte order mark.
        sys.stdin.reconfigure(encoding=None if sys.stdin.isatty() else "utf-8-sig", errors="replace")


@contextmanager
def ignoring_closed_pipe(wanted: bool = True) -> Iterator[None]:
    """Lets the block go on if the reader of standard output exits, so that it can finish a file or a verdict."""
    global _ignores_closed_pipe
    before = _ignores_closed_pipe
    _ignores_closed_pipe = before or wanted
    try:
        yield
    finally:
        _ignores_closed_pipe = before


def discard(stream: TextIO) -> None:
    """Sends all further output of a broken stream to the null device, so that Python's last flush does not fail."""
    with suppress(io.UnsupportedOperation):  # the stream has no descriptor
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_out(text: str) -> None:
    """Writes to standard output and flushes it, because the reader of a pipe may be waiting."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if not (isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)):
            raise
        discard(sys.stdout)
        if not _ignores_closed_pipe:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None


def write_data(text: str) -> None:
    """Writes records or a table exactly, except that a terminal gets no control characters."""
    write_out(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def write_err(text: str) -> None:
    """Writes to standard error. If that fails, the command goes on without it."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def ask(prompt: str, write: Callable[[str], None]) -> str | None:
    """Shows a prompt, and returns the line that is typed, or None at the end of the input."""
    write(prompt)
    if sys.stdin.isatty():  # a terminal delivers one line for each read, so no line is waiting in Python's buffer
        wait_for_input(sys.stdin)
    line = sys.stdin.readline()
    return line.strip() if line else None


def write_paged(text: str) -> None:
    """Writes a long text for reading. At a terminal, it waits after each screenful.

    A pager would not do, because the one that Windows has garbles UTF-8.
    """
    import shutil  # most commands have no use for it

    lines = text.splitlines(keepends=True)
    height = max(shutil.get_terminal_size().lines - 2, 1) if sys.stdin.isatty() and sys.stdout.isatty() else len(lines)
    while lines:
        write_out("".join(lines[:height]))
        del lines[:height]
        if lines and ask(_("Press Enter to read on, or type q to stop:") + " ", write_out) != "":
            return


def quote_argument(text: str) -> str:
    """Quotes a file name for a command line that the user is to type into this system's shell."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:/\\-]+", text):
        return text
    if re.search("[$`“”]", text):  # No quoting of these suits both cmd and PowerShell. This is PowerShell's.
        return "'" + re.sub("(['‘’])", r"\1\1", text) + "'"
    return f'"{text}"'


def say(text: Text) -> None:
    """Writes a line for the user to standard error."""
    write_err(printable(render(text)) + "\n")


def report(text: Text) -> None:
    """Writes a message to standard error, after the program's name."""
    say(f"kifu: {render(text)}")


def report_note(text: Text) -> None:
    report(_("note: {message}", message=text))
