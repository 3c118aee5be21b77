"""The way out: records in either form, one after another."""

import re

from kifu.notation.record import Record
from kifu.notation.syntax.tags import proper_name
from kifu.notation.write.json_lines import as_json, dump
from kifu.notation.write.text import write_text

TEXT, JSONL = "kifu", "jsonl"
FORMS = (TEXT, JSONL)
_ROW = "csv"  # a row means nothing without its header, so it is passed on as text


def form_of(record: Record) -> str:
    if record.is_row:
        return _ROW
    return JSONL if record.is_json else TEXT


def written(record: Record, form: str) -> str:
    return dump(as_json(record)) + "\n" if form == JSONL else write_text(record)


def verbatim(record: Record) -> str:
    """The record's own lines, without the blank ones around them."""
    text, folded = record.source.text, record.source.folded
    first, last = len(folded) - len(folded.lstrip()), len(folded.rstrip())
    line_end = re.compile(r"[^\r\n]*(\r\n|\r|\n)?").match(text, last)
    assert line_end
    return text[folded.rfind("\n", 0, first) + 1 : line_end.end()] + ("" if line_end[1] else "\n")


class Joiner:
    """Puts a blank line between records of the text form. Without a stated form, the first record sets it."""

    def __init__(self, form: str | None = None) -> None:
        self._form = form
        self._started = False

    def form(self, record: Record) -> str:
        self._form = self._form or (JSONL if record.is_json else TEXT)
        return self._form

    def next(self, text: str) -> str:
        needs_gap = self._started and self._form == TEXT
        self._started = True
        return "\n" + text if needs_gap else text

    def unchanged(self, record: Record) -> str | None:
        """The record as it was written, or None if that cannot be said in this form."""
        if self.form(record) == form_of(record) and not record.too_large:
            return self.next(verbatim(record))
        claims_a_result = any(proper_name(tag.name) == "Result" and tag.value.strip() != "*" for tag in record.tags)
        if self.form(record) == JSONL and claims_a_result and not (record.closing or record.is_known_whole):
            return None  # JSON needs no closing result, so a record that was cut off would become valid
        has_a_place = record.is_game or self.form(record) == TEXT  # JSON has none for a comment on its own
        if record.readable and has_a_place and len({tag.name for tag in record.tags}) == len(record.tags):
            return self.next(written(record, self.form(record)))
        return None
