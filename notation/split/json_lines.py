"""Splits a stream of JSON Lines into the texts of single records."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from kifu.notation.findings import MAX_BYTES, Finding, Source, is_too_long
from kifu.notation.syntax.normalization import normalize_symbols

_EXCERPT = 100  # characters that are kept of a line that is too long


class JsonText(NamedTuple):
    """One line of a JSON Lines file."""

    source: Source
    offset: int  # of its first character in the whole file
    too_large: bool
    findings: tuple[Finding, ...] = ()
    before_pause: bool = False

    @property
    def is_game(self) -> bool:
        """A line with no sign of JSON or of a record in it, such as a title, is prose."""
        return self.too_large or bool(re.search(r'[{}\[\]"@]', self.source.text))


def split_json_lines(chunks: Iterable[str]) -> Iterator[JsonText]:
    """Yields a text for each line that is not blank. A line that is over the limit is dropped as it arrives."""
    held: JsonText | None = None  # the latest record waits here, in case a pause follows it
    pending, line_number, offset, dropped = "", 1, 0, 0
    for chunk in chain(chunks, ["\n"]):
        lines = io.StringIO(pending + chunk, newline="").readlines()
        pending = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        for line in lines:
            for record_text in _split_line(line, line_number, offset, too_large=bool(dropped)):
                if held:
                    yield held
                held = record_text
            line_number, offset, dropped = line_number + 1, offset + dropped + len(line), 0
        if dropped or len(pending) > MAX_BYTES:
            pending, dropped = pending[:_EXCERPT], dropped + len(pending[_EXCERPT:])
        if held and not chunk:
            yield held._replace(before_pause=True)
            held = None
    if held:
        yield held


def _split_line(line: str, line_number: int, offset: int, *, too_large: bool) -> Iterator[JsonText]:
    """Yields the line's record. If that was cut short and another was appended to it, it yields both."""
    later_starts = []
    if line.find('{"tags"', 1) > 0:
        import json  # imported late, because every command loads this module

        try:
            json.loads(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            later_starts = [found.start() for found in re.finditer(r'(?<=.)\{"tags"', line)]
    for start, end in pairwise([0, *later_starts, len(line)]):
        text = line[start:end]
        if text.strip("\ufeff\x1a \t\r\n") or too_large:
            source = Source(text, normalize_symbols(text), line_number, start + 1)
            yield JsonText(source, offset + start, too_large or is_too_long(text.strip()))
