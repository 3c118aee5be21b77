"""The file of `--log`: what was said to and by the bots."""

import os
import re
from collections.abc import Callable
from datetime import datetime

from kifu.cli.status import Trouble
from kifu.core.wording import safe

_LOG_LINE = re.compile(rb"^[0-9-]{10}T[0-9:.]{12} \S+ .* [<>] ", re.MULTILINE)


class Log:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self.round = "-"  # of the game under way

    def add(self, name: str, sign: str, line: str) -> None:
        moment = datetime.now().isoformat(timespec="milliseconds")
        self._write(safe(f"{moment} {self.round} {name} {sign} {line}") + "\n")


def open_log(path: str) -> None:
    """Creates the file if it is missing. Raises Trouble if it cannot be written, or holds something else."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1 << 16)
        if head.strip() and not _LOG_LINE.search(head):
            raise Trouble(f"{path} is not a log of kifu's, so --log will not add to it; name another file")
    append_to(path, "")


def append_to(path: str, text: str) -> None:
    """In one write, so that a crash loses nothing and the lines of several workers do not run into each other."""
    try:
        with open(path, "ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise Trouble(f"cannot write {path}: {error.strerror}") from None
