"""Writes records as text or as JSON Lines, and joins several of them into one output."""

import json
import re
from collections.abc import Iterator, Sequence

from kifu.core.game import Json
from kifu.notation.record import GLYPHS, Line, Record
from kifu.notation.syntax.tags import canonical_tag_name

TEXT, JSONL = "kifu", "jsonl"
FORMATS = (TEXT, JSONL)
_ROW = "csv"  # a row means nothing without its header, so it is passed on as text
_WIDTH = 100
_ROUNDS_PER_LINE = 5
_GLYPH_SYMBOLS = {number: symbol for symbol, number in GLYPHS.items()}
_BREAK = "\n"


def write_text(record: Record) -> str:
    """Returns the record as text that ends with a newline. With bars between turns, each round gets its own line."""
    tags = "".join(f'[{tag.name} "{_escaped(tag.value)}"]\n' for tag in record.tags)
    has_bars = record.main.has_bars
    words = list(_words(record.main, 1 if has_bars else _ROUNDS_PER_LINE))
    closing = [record.closing.text if record.closing else "*"] if record.is_game else []
    if fit_one_line(record.closing_comments):
        if has_bars:
            words.append(_BREAK)
        words.append(" ".join([*closing, *map(_comment, record.closing_comments)]))
    else:
        words += [*_comments(record.closing_comments), *closing]
    actions = _wrapped(words, whole_rounds=has_bars)
    return f"{tags}\n{actions}" if tags else actions


def fit_one_line(comments: Sequence[str]) -> bool:
    """Returns whether these comments can all follow the result on its line.

    A comment that contains a brace is written with ";" and takes the rest of the line. Any comment after it would
    belong to the next record.
    """
    return not any("}" in comment for comment in comments[:-1])


def glyph_symbol(glyph: int) -> str:
    return _GLYPH_SYMBOLS.get(glyph) or f"${glyph}"


def with_glyphs(word: str, glyphs: Sequence[int]) -> str:
    symbols = " ".join(map(glyph_symbol, glyphs))
    return f"{word} {symbols}" if symbols.startswith("$") else word + symbols


def write_line(line: Line) -> str:
    return _wrapped(list(_words(line, 0))).rstrip("\n")


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"')


def _comment(text: str) -> str:
    return f"; {text}" if "}" in text else f"{{{text}}}"


def _comments(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        yield _comment(text)
        if "}" in text:
            yield _BREAK


def _words(line: Line, rounds_per_line: int) -> Iterator[str]:
    """Yields the pieces that must stay on one line, and forced breaks. `rounds_per_line` is 0 in a variation."""
    for comment in line.comments:
        yield from _comments([comment])
        if rounds_per_line:
            yield _BREAK
    rounds = 0
    for move in line.moves:
        marks = [mark.text for mark in move.marks]
        if rounds_per_line and marks and marks[-1][-2:-1].isdigit():
            if rounds % rounds_per_line == 0:
                yield _BREAK
            rounds += 1
        yield " ".join([*marks, with_glyphs(move.word, move.glyphs) if move.glyphs else move.word])
        yield from _comments(move.comments)
        for variation in move.variations:
            inner = list(_words(variation, 0)) or [""]
            inner[0] = "(" + inner[0]
            yield from [*inner, ")"] if inner[-1] == _BREAK else [*inner[:-1], inner[-1] + ")"]


def _wrapped(words: list[str], *, whole_rounds: bool = False) -> str:
    """Joins the words into lines. With `whole_rounds`, a long line is broken only if it has annotations."""
    lines = [""]
    for word in filter(None, words):
        too_long = len(lines[-1]) + 1 + len(word) > _WIDTH
        if too_long and whole_rounds:
            too_long = any(symbol in lines[-1] + word for symbol in "{;()")
        if lines[-1] and (word == _BREAK or too_long):
            lines.append("")
        if word != _BREAK:
            lines[-1] += f" {word}" if lines[-1] else word
    return "".join(f"{line}\n" for line in lines if line)


def as_json(record: Record) -> dict[str, Json]:
    written: dict[str, Json] = {"tags": {tag.name: tag.value for tag in record.tags}, **_line_json(record.main)}
    if record.closing:
        written["result"] = record.closing.text
    if record.closing_comments:
        written["closing_comments"] = record.closing_comments
    return written


def dump_json(value: Json) -> str:
    """Returns one line of JSON. Control characters and Unicode line separators are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii() and "\x7f" not in text:
        return text
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _line_json(line: Line) -> dict[str, Json]:
    notes: list[Json] = []
    for at, move in enumerate(line.moves, 1):
        if move.has_notes:
            variations = [_line_json(variation) for variation in move.variations]
            note: dict[str, Json] = {
                "at": at,
                "glyphs": move.glyphs,
                "comments": move.comments,
                "variations": variations,
            }
            notes.append({key: value for key, value in note.items() if value})
    parts: dict[str, Json] = {"comments": line.comments, "moves": [move.word for move in line.moves], "notes": notes}
    return {key: value for key, value in parts.items() if value or key == "moves"}


def format_of(record: Record) -> str:
    if record.is_row:
        return _ROW
    return JSONL if record.is_json else TEXT


def write_record(record: Record, output_format: str) -> str:
    return dump_json(as_json(record)) + "\n" if output_format == JSONL else write_text(record)


def verbatim(record: Record) -> str:
    """Returns the record's original lines, without the blank ones around them."""
    text, normalized = record.source.text, record.source.normalized
    first, last = len(normalized) - len(normalized.lstrip()), len(normalized.rstrip())
    line_end = re.compile(r"[^\r\n]*(\r\n|\r|\n)?").match(text, last)
    assert line_end
    return text[normalized.rfind("\n", 0, first) + 1 : line_end.end()] + ("" if line_end[1] else "\n")


class RecordJoiner:
    """Puts a blank line between text records. If no output format is given, the first record decides it."""

    def __init__(self, output_format: str | None = None) -> None:
        self._format = output_format
        self._started = False

    def output_format(self, record: Record) -> str:
        self._format = self._format or (JSONL if record.is_json else TEXT)
        return self._format

    def next(self, text: str) -> str:
        """Returns the text of the next record, with any separator that it needs."""
        needs_gap = self._started and self._format == TEXT
        self._started = True
        return "\n" + text if needs_gap else text

    def unchanged(self, record: Record) -> str | None:
        """Returns the record as it was written, or None if the output format cannot hold it."""
        if self.output_format(record) == format_of(record) and not record.too_large:
            return self.next(verbatim(record))
        claims_a_result = any(
            canonical_tag_name(tag.name) == "Result" and tag.value.strip() != "*" for tag in record.tags
        )
        if self.output_format(record) == JSONL and claims_a_result and not (record.closing or record.is_known_whole):
            return None  # JSON needs no closing result, so a record that was cut off would become valid
        is_writable = record.is_game or self.output_format(record) == TEXT  # JSON has no place for a comment on its own
        if record.readable and is_writable and len({tag.name for tag in record.tags}) == len(record.tags):
            return self.next(write_record(record, self.output_format(record)))
        return None
