"""A stream of JSON Lines to the texts of single records."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from kifu.notation import findings as limits
from kifu.notation.findings import Finding, Source
from kifu.notation.syntax.normalization import normalize_symbols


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


def split_lines(chunks: Iterable[str]) -> Iterator[JsonText]:
    """One text for each line that is not blank. A line past the limit is dropped as it arrives."""
    held: JsonText | None = None
    pending, number, offset, dropped = "", 1, 0, 0
    for chunk in chain(chunks, ["\n"]):
        *lines, pending = (
            re.split(r"(?<=\n)|(?<=\r)(?!\n)", pending + chunk) if "\r" in chunk else _split_lf(pending + chunk)
        )
        for line in lines:
            for record_text in _record_texts(line, number, offset, too_large=bool(dropped)):
                if held:
                    yield held
                held = record_text
            number, offset, dropped = number + 1, offset + dropped + len(line), 0
        if len(pending) > (0 if dropped else limits.MAX_BYTES):
            pending, dropped = pending[:100], dropped + max(0, len(pending) - 100)
        if held and not chunk:
            yield held._replace(before_pause=True)
            held = None
    if held:
        yield held


def _split_lf(text: str) -> list[str]:
    *lines, rest = text.split("\n")
    return [*(f"{line}\n" for line in lines), rest]


def _record_texts(line: str, number: int, offset: int, *, too_large: bool) -> Iterator[JsonText]:
    starts = [0]
    if line.find('{"tags"', 2) > 0 or line.startswith('{{"tags"'):
        try:
            json.loads(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            # A line that was cut has the next record on its heels.
            starts += [found.start() for found in re.finditer(r'(?<=.)\{"tags"', line)]
    for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
        text = line[start:end]
        if text.strip("\ufeff\x1a \t\r\n") or too_large:
            source = Source(text, normalize_symbols(text), number, start + 1)
            yield JsonText(source, offset + start, too_large or limits.is_too_long(text.strip()))
