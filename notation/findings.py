"""How large one record may be.
What is wrong with a record, and where.
"""

from bisect import bisect_right
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import AnyGame, Json

MAX_BYTES = 4 * 1024 * 1024
MAX_ACTIONS = 100_000
MAX_DEPTH = 100

TOO_LONG = "this record is longer than the limit of 4 MiB"
TOO_MANY_ACTIONS = f"this record has more than the limit of {MAX_ACTIONS:,} actions"
TOO_DEEP = f"variations nest deeper here than the limit of {MAX_DEPTH}"


def too_long(text: str) -> bool:
    """Measured in UTF-8, so that a file's encoding makes no difference."""
    return len(text) > MAX_BYTES // 4 and len(text.encode(errors="replace")) > MAX_BYTES


WARNINGS = frozenset(
    {"early-result", "unfinished", "missing-result", "round-number", "misspelt-tag", "stray-text", "encoding"}
    | {"stray-actions", "glyph-on-roll", "contradiction", "no-opponent"}
)


class IllegalMoveContext(NamedTuple):
    """An illegal action and the state that refused it."""

    game: AnyGame
    state: Any
    action: Action


class Finding(NamedTuple):
    code: str
    line: int
    column: int
    message: str
    width: int = 1
    scene: IllegalMoveContext | None = None
    unread: str | None = None  # a word that is no action, for a hint once the game is known

    @property
    def severity(self) -> str:
        return "warning" if self.code in WARNINGS else "error"

    def as_json(self) -> dict[str, Json]:
        place = {"line": self.line, "column": self.column}
        return {"severity": self.severity, "code": self.code, **place, "message": self.message}


class Source:
    """A stretch of a file. Offsets count from its first character."""

    __slots__ = ("_line_starts", "column", "folded", "line", "text")

    def __init__(self, text: str = "", folded: str = "", line: int = 1, column: int = 1) -> None:
        self.text = text
        self.folded = folded
        self.line = line
        self.column = column
        self._line_starts: list[int] = []

    def locate(self, offset: int) -> tuple[int, int]:
        starts = self._starts()
        row = bisect_right(starts, offset) - 1
        unseen = offset > starts[row] and self.text[starts[row]] == "\ufeff"
        return self.line + row, offset - starts[row] - unseen + (1 if row else self.column)

    def as_typed(self, at: int, word: str) -> str:
        """A folded word, in its author's own signs if it stands here: a built record has no text."""
        end = at + len(word)
        return self.text[at:end] if self.folded[at:end] == word else word

    def line_of(self, offset: int) -> int:
        return self.line + self.folded.count("\n", 0, offset)

    def excerpt(self, line: int) -> tuple[str, int]:
        """As much of a line as lies in this stretch, and the column where that begins."""
        starts, row = [*self._starts(), len(self.text)], line - self.line
        text = self.text[starts[row] : starts[row + 1]].rstrip("\r\n").removeprefix("\ufeff")
        return text, 1 if row else self.column

    def finding(
        self, code: str, offset: int, message: str, width: int = 1, scene: IllegalMoveContext | None = None
    ) -> Finding:
        return Finding(code, *self.locate(offset), message, width, scene)

    def _starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts.append(0)
            while found := self.folded.find("\n", self._line_starts[-1]) + 1:
                self._line_starts.append(found)
        return self._line_starts
