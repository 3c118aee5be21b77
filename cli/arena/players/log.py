"""The file of `--log`: what was said to and by the bots."""

from collections.abc import Callable
from datetime import datetime

from kifu.cli.status import Trouble
from kifu.core.wording import safe


class Log:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self.round = "-"  # of the game under way

    def add(self, name: str, sign: str, line: str) -> None:
        moment = datetime.now().isoformat(timespec="milliseconds")
        self._write(safe(f"{moment} {self.round} {name} {sign} {line}") + "\n")


def append_to(path: str, text: str) -> None:
    """In one write, so that a crash loses nothing and the lines of several workers do not run into each other."""
    try:
        with open(path, "ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise Trouble(f"cannot write {path}: {error.strerror}") from None
