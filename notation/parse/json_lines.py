"""Parses one line of JSON into a `Record`. docs/notation.md has the schema.

It accepts only what the text form can hold too, so that converting a record never loses anything.
"""

import json
import re
from collections import Counter
from itertools import islice
from typing import Any

from kifu.core.messages import N_, Text, _, quoted
from kifu.notation.findings import MAX_ACTIONS, MAX_DEPTH, TOO_DEEP, TOO_LONG, TOO_MANY_ACTIONS, Finding, Source
from kifu.notation.parse.syntax_errors import MAX_FINDINGS, find_undecodable_byte
from kifu.notation.record import Line, Mark, Move, Record, Tag
from kifu.notation.split.boundaries import can_be_comment
from kifu.notation.split.json_lines import JsonText
from kifu.notation.syntax.grammar import is_token, is_word
from kifu.notation.syntax.names import standard_spelling
from kifu.notation.syntax.normalization import normalize_newlines, normalize_symbols

_LINE_KEYS = ("comments", "moves", "notes")
_SEARCH_DISTANCE = 10_000  # characters; a limit keeps the time linear when strings are not found
_LONGEST_INTEGER = 30  # digits; Python refuses to convert very long ones


class _Object(dict[str, Any]):
    """A JSON object that remembers repeated keys, since one tag twice is an error."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


_WRONG_TYPE: dict[type, str] = {
    list: N_('"{key}" must be a list.'),
    str: N_('"{key}" must be a string.'),
    _Object: N_('"{key}" must be an object.'),
}
_WRONG_ITEM_TYPE: dict[type, str] = {
    int: N_('"{key}" must be a list of whole numbers.'),
    str: N_('"{key}" must be a list of strings.'),
    _Object: N_('"{key}" must be a list of objects.'),
}


class _RecordError(Exception):
    """An error that ends the reading of a record. It becomes a finding."""

    def __init__(self, message: Text, at: int = 0, code: str = "syntax") -> None:
        self.at, self.code, self.message = at, code, message


def parse_json(text: JsonText) -> Record:
    """Returns the record. An error becomes a finding, and the record keeps what came before it."""
    source = text.source
    reader = _Reader(source, [*text.findings, *find_undecodable_byte(source, 0, len(source.text))])
    try:
        if text.too_large:
            raise _RecordError(TOO_LONG, code="too-large")
        if all(finding.severity != "error" for finding in reader.findings):
            reader.read()
    except _RecordError as error:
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


def tag_error(name: str, value: str) -> str | None:
    """Returns the reason why the text form could not hold this tag, or None if it can."""
    if re.search("[\r\n\ud800-\udfff]", name + value):
        return _("The tag {name} must be one line of text.", name=quoted(name))
    normalized = normalize_symbols(name)
    if normalized.split() != [normalized] or not is_token("TAG", f'[{normalized} ""]'):
        return _("{name} cannot be a tag's name. It must be one word, with no quotes or brackets.", name=quoted(name))
    return None


class _Reader:
    """Collects the parts of a record. The json module gives no positions, so `_locate` finds them in the text."""

    def __init__(self, source: Source, findings: list[Finding]) -> None:
        self.source, self.findings = source, findings
        self.text = source.text.rstrip("\r\n")
        self.cursor = 0  # where `_locate` searches from
        self.action_count = 0
        self.tags: list[Tag] = []
        self.comments: tuple[str, ...] = ()
        self.moves: list[Move] = []
        self.words_after_error: list[Move] = []
        self.closing: Mark | None = None
        self.closing_comments: tuple[str, ...] = ()
        self.unread_keys: list[str] = []

    def read(self) -> None:
        record = self._load()
        if not isinstance(record, _Object) or not ("tags" in record or "moves" in record):
            raise _RecordError(_('A record is an object with "tags" and "moves".'))
        self._note_unread_keys(record, "tags", "result", "closing_comments", *_LINE_KEYS)
        self._locate("tags")
        for name, value in self._get(record, "tags", _Object, _Object([])).pairs:
            self.tags.append(self._read_tag(name, value))
        self.cursor = 0  # the keys may come in any order
        self.comments = self._read_comments(record, "comments")
        self._read_moves(record, self.moves, depth=0)
        self.closing_comments = self._read_comments(record, "closing_comments")
        if result := self._get(record, "result", str, ""):
            self.cursor = 0
            self._locate("result")
            self.closing = Mark(normalize_symbols(result), self._locate(result))
        if "moves" not in record:
            self._read_verdict(record)

    def _load(self) -> Any:
        text = " " + self.text[1:] if self.text.startswith("\ufeff") else self.text
        try:
            return json.loads(text, object_pairs_hook=_Object, parse_float=str, parse_int=_parse_integer)
        except json.JSONDecodeError as error:
            raise _RecordError(_("This line is not JSON from here on."), error.pos) from None
        except RecursionError:
            raise _RecordError(TOO_DEEP, code="too-large") from None

    def _read_verdict(self, verdict: _Object) -> None:
        """Reads the output of `validate --json`, which has a record's tags and result, but not its moves."""
        has_game_tag = any(tag.name.lower() in ("game", "variant") for tag in self.tags)
        if "record" in verdict and isinstance(verdict.get("game"), str) and not has_game_tag:  # as after --game
            self.tags.insert(0, self._read_tag("Game", verdict["game"]))
        if verdict.get("valid") is False:
            message = _("This is the verdict on an invalid record. Correct the record that it came from.")
            raise _RecordError(message, self.text.find('"valid"') + 1, "invalid-record")

    def _read_tag(self, name: str, value: Any) -> Tag:
        at = self._locate(name)
        if type(value) not in (str, int):
            raise _RecordError(_("The value of the tag {name} must be a string.", name=quoted(name)), at)
        if error := tag_error(name, str(value)):
            raise _RecordError(error, at)
        return Tag(name, str(value), at, len(name))

    def _read_comments(self, parent: _Object, key: str) -> tuple[str, ...]:
        comments = tuple(normalize_newlines(comment).strip() for comment in self._get_list(parent, key, str))
        for comment in comments:
            if not can_be_comment(normalize_symbols(comment)) or re.search("[\ud800-\udfff]", comment):
                message = N_(
                    "The comment {comment} cannot be kept. A comment must not hold a Game tag or a broken character, "
                    "and one with a closing brace must be a single line."
                )
                raise _RecordError(_(message, comment=quoted(comment)), self._locate(comment))
        return comments

    def _read_moves(self, line: _Object, moves: list[Move], depth: int) -> None:
        """Appends the moves of the main line or of a variation to `moves`, with their notes."""
        if line.get("moves"):
            self.cursor = max(self.cursor, self.text.find('"moves"', self.cursor))
        items = iter(self._get_list(line, "moves", str))
        for item in items:
            move = self._read_move(item)
            self.action_count += 1
            if self.action_count > MAX_ACTIONS:
                raise _RecordError(TOO_MANY_ACTIONS, move.at, "too-large")
            if not is_word(move.word):
                for later in map(self._read_move, islice(items, MAX_ACTIONS)):  # the other errors are reported too
                    if is_word(later.word):
                        self.words_after_error.append(later)
                    elif len(self.findings) < MAX_FINDINGS:
                        self.findings.append(self.source.finding("syntax", later.at, _not_an_action(later.word)))
                raise _RecordError(_not_an_action(item), move.at)
            moves.append(move)
        for note in self._get_list(line, "notes", _Object):
            self._read_note(note, moves, depth)

    def _read_move(self, item: str) -> Move:
        word = normalize_symbols(item).strip()
        if " " in word and not is_word(word):  # knight f3
            word = standard_spelling(word) or word
        return Move(word, self._locate(item))

    def _read_note(self, note: _Object, moves: list[Move], depth: int) -> None:
        number, glyphs = note.get("at"), tuple(self._get_list(note, "glyphs", int))
        if type(number) is not int or not 1 <= number <= len(moves) or moves[number - 1].has_notes:
            message = _('Each note needs its own "at", the number of an action from 1 to {last}.', last=len(moves))
            raise _RecordError(message, self.cursor)
        if any(not 0 <= glyph < 10**9 for glyph in glyphs):
            raise _RecordError(_("A glyph is a whole number of at most 9 digits."), self.cursor)
        comments = self._read_comments(note, "comments")
        self._note_unread_keys(note, "at", "glyphs", "comments", "variations")
        lines = tuple(self._read_variation(line, depth + 1) for line in self._get_list(note, "variations", _Object))
        moves[number - 1] = moves[number - 1]._replace(glyphs=glyphs, comments=comments, variations=lines)

    def _read_variation(self, line: _Object, depth: int) -> Line:
        if depth > MAX_DEPTH:
            raise _RecordError(TOO_DEEP, self.cursor, "too-large")
        self._note_unread_keys(line, *_LINE_KEYS)
        comments = self._read_comments(line, "comments")
        moves: list[Move] = []
        self._read_moves(line, moves, depth)
        return Line(tuple(moves), comments)

    def _note_unread_keys(self, parent: _Object, *known: str) -> None:
        counts = Counter(key for key, _value in parent.pairs)
        self.unread_keys += [key for key, count in counts.items() if key not in known or count > 1]

    def _locate(self, string: str) -> int:
        """Returns the offset of the next JSON string with this value, or the cursor if it is written with escapes."""
        written = json.dumps(string, ensure_ascii=False)
        found = self.text.find(written, self.cursor, self.cursor + len(written) + _SEARCH_DISTANCE)
        if found < 0:
            return self.cursor
        self.cursor = found + len(written) - 1
        return found + 1

    def _get(self, parent: _Object, key: str, expected_type: type, default: Any) -> Any:
        value = parent.get(key)
        if value is not None and not isinstance(value, expected_type):
            raise _RecordError(_(_WRONG_TYPE[expected_type], key=key), max(0, self.text.find(f'"{key}"')))
        return default if value is None else value

    def _get_list(self, parent: _Object, key: str, item_type: type) -> list[Any]:
        items: list[Any] = self._get(parent, key, list, [])
        if any(type(item) is not item_type for item in items):
            raise _RecordError(_(_WRONG_ITEM_TYPE[item_type], key=key), max(0, self.text.find(f'"{key}"')))
        return items


def _not_an_action(text: str) -> str:
    return _('{text} is not an action. Each string in "moves" holds exactly one action.', text=quoted(text))


def _parse_integer(digits: str) -> int | str:
    return int(digits) if len(digits) < _LONGEST_INTEGER else digits
