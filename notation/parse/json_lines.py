"""One line of JSON to a written record. docs/notation.md has the schema."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from kifu.core.messages import Text, quoted
from kifu.notation import findings as limits
from kifu.notation.findings import Finding, Source
from kifu.notation.parse.syntax_errors import MAX_FINDINGS, undecodable
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.split.boundaries import survives_as_comment
from kifu.notation.split.json_lines import JsonText
from kifu.notation.syntax.grammar import is_one, is_word
from kifu.notation.syntax.normalization import normalize_symbols, with_lf

_LINE_KEYS = ("comments", "moves", "notes")


class _Object(dict[str, Any]):
    """Remembers repeated keys, since one tag twice is an error."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


class _Unreadable(Exception):
    def __init__(self, message: Text, at: int = 0, code: str = "syntax") -> None:
        self.at, self.code, self.message = at, code, message


def parse_json(text: JsonText) -> Record:
    """Takes only what the text form can hold too, so that nothing is lost either way."""
    source = text.source
    reader = _Reader(source, [*text.findings, *undecodable(source, 0, len(source.text))])
    try:
        if text.too_large:
            raise _Unreadable(limits.TOO_LONG, code="too-large")
        if all(finding.severity != "error" for finding in reader.findings):
            reader.read()
    except _Unreadable as error:
        reader.findings.append(source.finding(error.code, error.at, error.message))
    return Record(
        source,
        tags=tuple(reader.tags),
        main=Line(tuple(reader.moves), reader.comments, words_after_error=tuple(reader.words_after_error)),
        closing=reader.closing,
        closing_comments=reader.closing_comments,
        findings=tuple(reader.findings),
        is_json=True,
        is_known_whole=True,  # a line that was cut off does not parse
        too_large=text.too_large,
        unread_keys=tuple(reader.unread_keys),
    )


class _Reader:
    """Collects the parts of a record, so that those before an error are kept."""

    def __init__(self, source: Source, findings: list[Finding]) -> None:
        self.source, self.findings = source, findings
        self.text = source.text.rstrip("\r\n")
        self.cursor = 0
        self.actions = 0
        self.tags: list[Tag] = []
        self.comments: tuple[str, ...] = ()
        self.moves: list[Move] = []
        self.words_after_error: list[Move] = []
        self.closing: Mark | None = None
        self.closing_comments: tuple[str, ...] = ()
        self.unread_keys: list[str] = []

    def read(self) -> None:
        whole = self._load()
        if not isinstance(whole, _Object) or not ("tags" in whole or "moves" in whole):
            raise _Unreadable('a record is an object with "tags" and "moves"')
        self._note_unread(whole, "tags", "result", "closing_comments", *_LINE_KEYS)
        self._seek("tags")
        for name, value in self._field(whole, "tags", _Object, _Object([])).pairs:
            self.tags.append(self._tag(name, value))
        self.cursor = 0
        self.comments = self._comments(whole, "comments")
        self._add_moves(whole, self.moves, 0)
        self.closing_comments = self._comments(whole, "closing_comments")
        if result := normalize_symbols(self._field(whole, "result", str, "")):
            self.cursor = 0
            self._seek("result")
            self.closing = Mark(result, self._seek(whole["result"]))
        if "moves" not in whole:
            self._verdict(whole)

    def _verdict(self, whole: _Object) -> None:
        """What --json prints of a record has its tags and its result, but not the moves that were judged."""
        is_named = any(tag.name.lower() in ("game", "variant") for tag in self.tags)
        if "record" in whole and isinstance(whole.get("game"), str) and not is_named:  # as after --game
            self.tags.insert(0, self._tag("Game", whole["game"]))
        if whole.get("valid") is False:
            message = "this is the verdict on an invalid record; correct the record that it came from"
            raise _Unreadable(message, self.text.find('"valid"') + 1, "invalid-record")

    def _load(self) -> Any:
        text = " " + self.text[1:] if self.text.startswith("\ufeff") else self.text
        try:
            return json.loads(text, object_pairs_hook=_Object, parse_float=str, parse_int=_small_integer)
        except json.JSONDecodeError as error:
            raise _Unreadable(f"this line is not JSON: {error.msg.removesuffix(' at').lower()}", error.pos) from None
        except RecursionError:
            raise _Unreadable(limits.TOO_DEEP, code="too-large") from None

    def _note_unread(self, holder: _Object, *known: str) -> None:
        keys = Counter(key for key, _ in holder.pairs)
        self.unread_keys += [key for key, count in keys.items() if key not in known or count > 1]

    def _seek(self, value: str) -> int:
        """Where the next string with this value stands. The search is short, so one with escapes may be missed."""
        written = json.dumps(value, ensure_ascii=False)
        found = self.text.find(written, self.cursor, self.cursor + len(written) + 10_000)
        if found < 0:
            return self.cursor
        self.cursor = found + len(written) - 1
        return found + 1

    def _field(self, holder: dict[str, Any], key: str, kind: type, default: Any) -> Any:
        value = holder.get(key)
        if value is not None and not isinstance(value, kind):
            wanted = "a list" if kind is list else "a string" if kind is str else "an object"
            raise _Unreadable(f'"{key}" must be {wanted}', max(0, self.text.find(f'"{key}"')))
        return default if value is None else value

    def _items(self, holder: dict[str, Any], key: str, kind: type) -> list[Any]:
        items: list[Any] = self._field(holder, key, list, [])
        if any(type(item) is not kind for item in items):
            wanted = {int: "whole numbers", str: "strings"}.get(kind, "objects")
            raise _Unreadable(f'"{key}" must be a list of {wanted}', max(0, self.text.find(f'"{key}"')))
        return items

    def _tag(self, name: str, value: Any) -> Tag:
        at = self._seek(name)
        if type(value) not in (str, int):
            raise _Unreadable(f"the value of the tag {quoted(name)} must be a string", at)
        if fault := tag_error(name, str(value)):
            raise _Unreadable(fault, at)
        return Tag(name, str(value), at, len(name))

    def _comments(self, holder: dict[str, Any], key: str) -> tuple[str, ...]:
        comments = [with_lf(comment).strip() for comment in self._items(holder, key, str)]
        for comment in comments:
            if not survives_as_comment(normalize_symbols(comment)) or re.search("[\ud800-\udfff]", comment):
                reason = 'a comment holds no Game tag and no broken character, and one with a "}" is a single line'
                raise _Unreadable(f"the comment {quoted(comment)} cannot be kept: {reason}", self._seek(comment))
        return tuple(comments)

    def _add_moves(self, holder: dict[str, Any], moves: list[Move], depth: int) -> None:
        self.cursor = max(self.cursor, self.text.find('"moves"', self.cursor) if holder.get("moves") else 0)
        words = iter(self._items(holder, "moves", str))
        for written in words:
            word, at = normalize_symbols(written).strip(), self._seek(written)
            self.actions += 1
            if self.actions > limits.MAX_ACTIONS:
                raise _Unreadable(limits.TOO_MANY_ACTIONS, at, "too-large")
            if not is_word(word):
                self._read_on(words)
                raise _Unreadable(_no_word(written), at)
            moves.append(Move(word, at))
        for note in self._items(holder, "notes", _Object):
            self._note(note, moves, depth)

    def _read_on(self, words: Iterable[str]) -> None:
        """For the other errors in a list that has one."""
        for written in islice(words, limits.MAX_ACTIONS):
            word, at = normalize_symbols(written).strip(), self._seek(written)
            if is_word(word):
                self.words_after_error.append(Move(word, at))
            elif len(self.findings) < MAX_FINDINGS:
                self.findings.append(self.source.finding("syntax", at, _no_word(written)))

    def _note(self, note: _Object, moves: list[Move], depth: int) -> None:
        at, glyphs = note.get("at"), self._items(note, "glyphs", int)
        if type(at) is not int or not 1 <= at <= len(moves) or moves[at - 1].has_notes:
            reason = f'each note needs its own "at", the number of an action from 1 to {len(moves)}'
            raise _Unreadable(reason, self.cursor)
        if any(not 0 <= glyph < 10**9 for glyph in glyphs):
            raise _Unreadable("a glyph is a whole number of at most nine digits", self.cursor)
        comments = self._comments(note, "comments")
        self._note_unread(note, "at", "glyphs", "comments", "variations")
        variations = self._items(note, "variations", _Object)
        for variation in variations:
            self._note_unread(variation, *_LINE_KEYS)
        lines = tuple(self._variation(variation, depth + 1) for variation in variations)
        moves[at - 1] = moves[at - 1]._replace(glyphs=tuple(glyphs), comments=comments, variations=lines)

    def _variation(self, holder: _Object, depth: int) -> Line:
        if depth > limits.MAX_DEPTH:
            raise _Unreadable(limits.TOO_DEEP, self.cursor, "too-large")
        comments = self._comments(holder, "comments")
        moves: list[Move] = []
        self._add_moves(holder, moves, depth)
        return Line(tuple(moves), comments)


def _no_word(written: str) -> str:
    return f'{quoted(written)} is not an action; "moves" holds one a string'


def _small_integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 30 else digits


def tag_error(name: str, value: str) -> str | None:
    """Why the text form could not hold this tag."""
    if re.search("[\r\n\ud800-\udfff]", name + value):
        return f"the tag {quoted(name)} must be one line of text"
    if (
        name != name.strip()
        or normalize_symbols(name).split() != [normalize_symbols(name)]
        or not is_one("TAG", f'[{normalize_symbols(name)} ""]')
    ):
        return f"{quoted(name)} cannot be a tag's name: it must be one word, with no quotes or brackets"
    return None
