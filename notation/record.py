"""A record as it is written, legal or not. This is what the parser returns and what the writer takes.

All of these values are immutable. A field named `at` is an offset in the record's source.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kifu.notation.findings import Finding, Source

GLYPHS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}
# These symbols are read as PGN's numeric annotation glyphs, and written back as one of GLYPHS or as `$N`.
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


class Move(NamedTuple):
    """One written action, with the round numbers and bars before it and the annotations after it."""

    word: str
    at: int = 0
    marks: tuple[Mark, ...] = ()
    glyphs: tuple[int, ...] = ()
    comments: tuple[str, ...] = ()
    variations: tuple["Line", ...] = ()

    # A game may have the same word twice, so moves are compared by identity, like the nodes of a tree.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    @property
    def has_notes(self) -> bool:
        return bool(self.glyphs or self.comments or self.variations)

    def with_comments(self, *comments: str) -> "Move":
        """Returns this move with further comments after its own."""
        return self._replace(comments=self.comments + comments)


class Line(NamedTuple):
    """The main line or a variation."""

    moves: Sequence[Move] = ()
    comments: tuple[str, ...] = ()  # before the first move
    marks: Sequence[Mark] = ()  # after the last move
    words_after_error: tuple[Move, ...] = ()  # not played, but reported if they are not actions

    @property
    def all_marks(self) -> list[Mark]:
        """The round numbers and bars of this line, without those of its variations."""
        return [*(mark for move in self.moves for mark in move.marks), *self.marks]

    @property
    def has_bars(self) -> bool:
        return any(mark.text == "|" for move in self.moves for mark in move.marks)

    def with_final_comments(self, *comments: str) -> "Line":
        """Returns this line with further comments at its end."""
        if not self.moves:
            return self._replace(comments=self.comments + comments)
        return self._replace(moves=(*self.moves[:-1], self.moves[-1].with_comments(*comments)))


class Record(NamedTuple):
    """One game. If `findings` holds an error, the other fields hold only what could be read before it."""

    source: Source = Source()
    at: int = 0
    tags: tuple[Tag, ...] = ()
    main: Line = Line()
    closing: Mark | None = None  # the result after the moves
    closing_comments: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    is_json: bool = False
    is_row: bool = False  # a row of a spreadsheet
    is_known_whole: bool = False  # it needs no closing result to show that nothing was cut off
    is_game: bool = True  # False for prose and comments that belong to no game
    too_large: bool = False  # `source` may hold only the start of its text
    unread_keys: tuple[str, ...] = ()  # JSON keys that would be lost if the record were written again

    @property
    def readable(self) -> bool:
        """Whether the record has no syntax errors."""
        return all(finding.severity != "error" for finding in self.findings)
