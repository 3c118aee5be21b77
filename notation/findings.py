"""Findings (the errors and warnings about a record), their places in a file, and the limits on a record's size."""

from bisect import bisect_right
from typing import Any, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import AnyGame
from kifu.core.messages import N_, Message, Text, render

MAX_BYTES = 4 * 1024 * 1024
MAX_ACTIONS = 100_000
MAX_DEPTH = 100

TOO_LONG = Message(N_("This record is longer than the limit of 4 MiB."))
TOO_MANY_ACTIONS = Message(N_("This record has more than the limit of {limit:,} actions."), limit=MAX_ACTIONS)
TOO_DEEP = Message(N_("Variations nest deeper here than the limit of {limit}."), limit=MAX_DEPTH)


def is_too_long(text: str) -> bool:
    """Returns whether a text is over the limit. It is measured in UTF-8, so the file's encoding does not matter."""
    return len(text) > MAX_BYTES // 4 and len(text.encode(errors="replace")) > MAX_BYTES


# Every other code is an error.
WARNINGS = frozenset(
    {"early-result", "unfinished", "missing-result", "round-number", "misspelt-tag", "stray-text", "encoding"}
    | {"stray-actions", "glyph-on-roll", "contradiction", "no-opponent"}
)
# These warnings may mean that a record was not read as its author meant, so every command shows them.
ALWAYS_SHOWN = frozenset(
    {"encoding", "misspelt-tag", "stray-text", "stray-actions", "contradiction", "no-opponent", "early-result"}
)


class IllegalMoveContext(NamedTuple):
    """An illegal action and the state that refused it."""

    game: AnyGame
    state: Any
    action: Action


class Finding(NamedTuple):
    """An error or a warning, at `width` characters from a line and column that count from 1."""

    code: str
    line: int
    column: int
    message: str
    width: int = 1
    context: IllegalMoveContext | None = None
    unread: str | None = None  # a word that is not an action; the validator adds a hint once it knows the game

    @property
    def severity(self) -> str:
        return "warning" if self.code in WARNINGS else "error"

    def as_json(self) -> dict[str, Any]:
        place = {"line": self.line, "column": self.column}
        return {"severity": self.severity, "code": self.code, **place, "message": self.message}


class Source:
    """A part of a file that begins at `line` and `column`. Offsets count from its first character.

    `normalized` is `text` with full-width and typographic symbols replaced by ASCII. Both have the same length.
    """

    __slots__ = ("_line_starts", "column", "line", "normalized", "text")

    def __init__(self, text: str = "", normalized: str = "", line: int = 1, column: int = 1) -> None:
        self.text = text
        self.normalized = normalized
        self.line = line
        self.column = column
        self._line_starts: list[int] = []

    def locate(self, offset: int) -> tuple[int, int]:
        """Returns the line and column of an offset. A byte order mark takes up no column."""
        starts = self._starts()
        row = bisect_right(starts, offset) - 1
        byte_order_marks = offset > starts[row] and self.text[starts[row]] == "\ufeff"
        return self.line + row, offset - starts[row] - byte_order_marks + (1 if row else self.column)

    def as_typed(self, at: int, word: str) -> str:
        """Returns a normalised word as its author typed it, or unchanged if the source does not have it at `at`."""
        end = at + len(word)
        return self.text[at:end] if self.normalized[at:end] == word else word

    def line_of(self, offset: int) -> int:
        return self.line + self.normalized.count("\n", 0, offset)

    def excerpt(self, line: int) -> tuple[str, int]:
        """Returns the part of a line that lies in this source, and the column where that part begins."""
        starts, row = self._starts(), line - self.line
        end = starts[row + 1] if row + 1 < len(starts) else None
        text = self.text[starts[row] : end].rstrip("\r\n").removeprefix("\ufeff")
        return text, 1 if row else self.column

    def finding(
        self, code: str, offset: int, message: Text, width: int = 1, context: IllegalMoveContext | None = None
    ) -> Finding:
        return Finding(code, *self.locate(offset), render(message), width, context)

    def _starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts.append(0)
            while found := self.normalized.find("\n", self._line_starts[-1]) + 1:
                self._line_starts.append(found)
        return self._line_starts
