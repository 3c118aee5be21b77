"""The records of the Python interface, which programs can edit.

The stages work on immutable records. After an edit, the parts are read again as if they were a line of JSON Lines, so
that whatever a file could not hold becomes a finding.
"""

import json
from collections.abc import Iterable
from typing import Any, Self

from kifu.core.messages import _
from kifu.notation import record as written
from kifu.notation.findings import Source
from kifu.notation.parse.json_lines import parse_json
from kifu.notation.split.json_lines import JsonText
from kifu.notation.syntax.grammar import is_action
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.validate.game import validate_record


class Move(str):
    """An action in a record. It is a string with three lists that can be edited.

    `comments` follow the action, and `glyphs` are PGN's numbers, such as 1 for "!". Each of the `variations` is a list
    of actions that replaces this action and those after it. A variation's own `comments` come before its first action.
    """

    __slots__ = ("_variations", "comments", "glyphs")  # A misspelt attribute raises an error, and is not lost.
    comments: list[str]
    glyphs: list[int]
    _variations: list[Any]

    def __new__(cls, action: str) -> Self:
        move = super().__new__(cls, action)
        move.comments, move.glyphs, move._variations = [], [], []
        return move

    @property
    def variations(self) -> list[Any]:
        self._variations[:] = map(_as_moves, self._variations)
        return self._variations

    @variations.setter
    def variations(self, variations: list[Any]) -> None:
        self._variations = variations


class _Variation(list[Any]):
    __slots__ = ("comments",)

    def __init__(self, moves: Iterable[str], comments: Iterable[str]) -> None:
        super().__init__(moves)
        self.comments = list(comments)


def _as_moves(line: Any) -> Any:
    """Turns the plain strings that a program has put into a list into moves. The list stays the same object."""
    if isinstance(line, list):
        line[:] = [Move(item) if type(item) is str else item for item in line]
    return line


class Record:
    """One game, legal or not. Records come from `read`, `parse` and `Game.record`.

    Edit `tags`, `moves` and `comments` in place, or assign to them. `check` and `write` judge the edited record.
    `comments` come before the first action, and `closing_comments` after the result.
    """

    __slots__ = ("_moves", "_original", "_original_line", "closing_comments", "comments", "tags")

    def __init__(self, _written: written.Record) -> None:
        self._original = _written
        self._original_line = _written.main
        self._moves: list[Any] | None = None  # made on first use, since most programs only check a record
        self.tags = {tag.name: tag.value for tag in _written.tags}
        self.comments = list(_written.main.comments)
        self.closing_comments = list(_written.closing_comments)

    @property
    def moves(self) -> list[Any]:
        """The main line, as a list of `Move` strings. A plain string that is put into the list becomes one."""
        if self._moves is None:
            if not _has_only_standard_words(self._original_line):  # Only the rules can tell a roll from a round number.
                self._original_line = validate_record(self._original).replay.line
            self._moves = _editable_moves(self._original_line)
        _as_moves(self._moves)
        return self._moves

    @moves.setter
    def moves(self, moves: Iterable[str]) -> None:
        if isinstance(moves, str):
            raise TypeError(_("The moves of a record are a list of strings, with one action in each."))
        self._moves = moves if isinstance(moves, list) else list(moves)

    def __repr__(self) -> str:
        return f"<kifu.Record {self.tags!r}, {len(self.moves)} actions>"


def written_record(record: Record) -> written.Record:
    """Returns the record as the stages take it. Unless it was edited, its findings keep their places in the file."""
    original = record._original
    has_same_text = (
        list(record.tags.items()) == list({tag.name: tag.value for tag in original.tags}.items())
        and record.comments == list(original.main.comments)
        and record.closing_comments == list(original.closing_comments)
    )
    if has_same_text and record._moves is None:
        return original
    line, original_line = _line_json(record.moves), _line_json(_editable_moves(record._original_line))
    if has_same_text and line == original_line:
        return original
    tags, keeps_closing = _tags_after_edit(record, has_new_moves=line["moves"] != original_line["moves"])
    parts = {"tags": tags, **line, "comments": record.comments, "closing_comments": record.closing_comments}
    text, first_line = json.dumps(parts, ensure_ascii=False), original.source.line_of(original.at)
    edited = parse_json(JsonText(Source(text, normalize_symbols(text), first_line), 0, too_large=False))
    # A dict shows only the last of two tags with one name. The other one stays until that tag is edited.
    last_tags = {tag.name: tag for tag in original.tags}
    hidden_tags = [
        tag._replace(at=0)
        for tag in original.tags
        if tag is not last_tags[tag.name] and tags.get(tag.name) == last_tags[tag.name].value
    ]
    return edited._replace(
        tags=(*edited.tags, *hidden_tags),
        closing=original.closing._replace(at=0) if original.closing and keeps_closing else None,
        # What follows a syntax error was never read, so no edit can make such a record whole.
        findings=(*(finding for finding in original.findings if finding.severity == "error"), *edited.findings),
        is_json=original.is_json,
        is_row=original.is_row,
        is_known_whole=original.is_known_whole or original.closing is not None or not keeps_closing,
        unread_keys=original.unread_keys,
    )


def _tags_after_edit(record: Record, *, has_new_moves: bool) -> tuple[dict[str, str], bool]:
    """Returns the tags without those that the edit made stale, and whether the result after the moves still holds."""
    original = record._original
    before = {tag.name: tag.value for tag in original.tags}
    names = before.keys() | record.tags.keys()
    # Values are compared by identity, so that a result counts as edited even if it was set to what it said before.
    edited_names = {canonical_tag_name(name) for name in names if before.get(name) is not record.tags.get(name)}
    stale_names: set[str] = set()
    # The result and the score that the old moves gave go with them. A resignation stays, and so do the claims of an
    # invalid record, against which its correction is checked.
    if has_new_moves and (validated := validate_record(original)).valid and not validated.reported:
        stale_names = {"Score"} if validated.decided and not validated.finished else {"Score", "Result"}
    dropped = stale_names - edited_names
    tags = {name: value for name, value in record.tags.items() if canonical_tag_name(name) not in dropped}
    return tags, "Result" not in stale_names | edited_names


def _editable_moves(line: written.Line) -> list[Any]:
    moves = []
    for original in line.moves:
        move = Move(original.word)
        move.comments, move.glyphs = list(original.comments), list(original.glyphs)
        move.variations = [_Variation(_editable_moves(other), other.comments) for other in original.variations]
        moves.append(move)
    return moves


def _line_json(moves: Any) -> Any:
    """Returns a line in the schema of JSON Lines. A value of the wrong type is left for the reader to report."""
    if not isinstance(moves, list | tuple):
        return moves
    notes = [
        {"at": at, "glyphs": move.glyphs, "comments": move.comments, "variations": [*map(_line_json, move.variations)]}
        for at, move in enumerate(moves, 1)
        if isinstance(move, Move) and (move.glyphs or move.comments or move.variations)
    ]
    return {"comments": moves.comments if isinstance(moves, _Variation) else [], "moves": list(moves), "notes": notes}


def _has_only_standard_words(line: written.Line) -> bool:
    return not any(mark.text.isdigit() for mark in line.all_marks) and all(
        is_action(move.word) and all(map(_has_only_standard_words, move.variations)) for move in line.moves
    )
