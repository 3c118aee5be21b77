"""A record as it is written. Nothing here knows whether it is legal. `at` is an offset in the record's source."""

from collections.abc import Sequence
from typing import NamedTuple

from kifu.notation.findings import TOO_LONG, Finding, Source

GLYPHS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}
# Read as PGN numbers them, and written back as GLYPHS or as `$N`.
OTHER_GLYPHS = {"‼": 3, "⁇": 4, "⁉": 5, "⁈": 6, "□": 7, "=": 10, "∞": 13}
OTHER_GLYPHS |= {"⩲": 14, "+=": 14, "+/=": 14, "⩱": 15, "=+": 15, "=/+": 15}
OTHER_GLYPHS |= {"±": 16, "+/-": 16, "∓": 17, "-/+": 17, "+-": 18, "-+": 19}


class Tag(NamedTuple):
    name: str
    value: str
    at: int = 0
    width: int = 1


class Mark(NamedTuple):
    """A round number, a bar or a closing result."""

    text: str
    at: int = 0


class Move:
    """One written action, with the round numbers and bars before it and the notes after it."""

    __slots__ = ("at", "comments", "glyphs", "marks", "variations", "word")

    def __init__(self, word: str, at: int = 0, marks: Sequence[Mark] = ()) -> None:
        self.word = word
        self.at = at
        self.marks = marks
        self.glyphs: list[int] = []
        self.comments: list[str] = []
        self.variations: list[Line] = []

    @property
    def has_notes(self) -> bool:
        return bool(self.glyphs or self.comments or self.variations)


class Line:
    """The main line or a variation. Its `comments` come before its first action, and its `marks` after its last."""

    __slots__ = ("comments", "marks", "moves")

    def __init__(self, moves: list[Move] | None = None, comments: Sequence[str] = ()) -> None:
        self.moves = moves or []
        self.comments = list(comments)
        self.marks: Sequence[Mark] = ()


class Record:
    """If `findings` holds an error, the rest is only what could be read before it."""

    def __init__(self, source: Source | None = None, at: int = 0) -> None:
        self.source = source or Source()
        self.at = at
        self.tags: list[Tag] = []
        self.main = Line()
        self.closing: Mark | None = None
        self.closing_comments: list[str] = []
        self.findings: list[Finding] = []
        self.is_json = False
        self.is_row = False  # of a spreadsheet
        self.is_known_whole = False  # it needs no closing result to show that nothing was cut off
        self.unread_keys: list[str] = []  # of JSON; writing the record again would lose them
        self.is_game = True  # False for prose and comments that no record is left to own

    @property
    def too_large(self) -> bool:
        """Too long to have been kept whole."""
        return any(finding.message == TOO_LONG for finding in self.findings)

    @property
    def readable(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)
