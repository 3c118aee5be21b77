"""Splits a stream of text into the texts of single records. Memory stays bounded, however long the stream is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from kifu.notation.findings import MAX_BYTES, Finding, Source, is_too_long
from kifu.notation.record import Tag
from kifu.notation.split.boundaries import Aside, Boundaries, Extent, NeedMoreText, find_next_header
from kifu.notation.syntax.normalization import normalize_symbols

# Takes a text and the offset where a record may start. Returns a verdict for each accepted record, and their end.
BulkValidate = Callable[[str, int], tuple[Sequence[Any], int]]

_MAX_UNFINISHED = MAX_BYTES + 1024  # characters; the margin is for the blank lines around a record at the limit
_PARTIAL_TAG = 64  # characters that are kept when text is skipped, because they may be the start of a tag


class RecordText(NamedTuple):
    """One record's text, with the prose and comments that belong to it. `body` and `end` are offsets in `source`."""

    source: Source
    offset: int  # of its first character in the whole file
    asides: tuple[Aside, ...]
    body: int
    end: int
    too_large: bool = False
    findings: tuple[Finding, ...] = ()
    before_pause: bool = False  # the input has paused, so a batch should not wait for more records

    @property
    def is_game(self) -> bool:
        return self.body < self.end or self.too_large

    def followed_by(self, tail: "RecordText") -> "RecordText":
        """Returns this text with the prose and comments of `tail` at its end."""
        own, shift = self.source, len(self.source.text)
        source = Source(own.text + tail.source.text, own.normalized + tail.source.normalized, own.line, own.column)
        return self._replace(source=source, asides=self.asides + _shift_asides(tail.asides, shift))


class BulkText(NamedTuple):
    """Consecutive records that the bulk validator has accepted, with a verdict for each."""

    source: Source
    offset: int
    verdicts: Sequence[Any]
    before_pause: bool = False
    is_game: bool = True


class RowText(NamedTuple):
    """A row of a spreadsheet of results, with its cells as tags."""

    source: Source
    offset: int
    tags: tuple[Tag, ...]
    findings: tuple[Finding, ...]
    before_pause: bool = False
    is_game: bool = True


def split_records(chunks: Iterable[str], bulk_validate: BulkValidate | None = None) -> Iterator[RecordText | BulkText]:
    """Yields the text of each record. Prose and comments go with the next record, or at the end with the last one.

    A record is therefore held back until the next one is complete, or until the input pauses or ends.
    """
    held: RecordText | BulkText | None = None
    for text in _Splitter(bulk_validate).split(chunks):
        if text is None:
            if held:
                yield held._replace(before_pause=True)
            held = None
        elif isinstance(text, RecordText) and isinstance(held, RecordText) and not text.is_game:
            held = held.followed_by(text)
        elif isinstance(text, BulkText) or text.is_game or text.asides:
            if held:
                yield held
            held = text
    if held:
        yield held


class _Splitter:
    """A buffer of text, from whose front complete records are taken."""

    def __init__(self, bulk_validate: BulkValidate | None) -> None:
        self.bulk_validate = bulk_validate
        self.text = self.normalized = ""
        self.at = 0  # the text before this offset has been taken
        self.offset, self.line, self.column = 0, 1, 1  # the place of `at` in the file
        self.is_skipping = False  # the rest of a record that is too large

    def split(self, chunks: Iterable[str]) -> Iterator[RecordText | BulkText | None]:
        """Yields each record as soon as it is complete, and None when the input pauses."""
        new_text = ""
        for chunk in chunks:
            new_text += chunk
            unfinished = len(self.text) - self.at
            # An unfinished record is scanned again only when it has doubled, which keeps the time linear.
            if new_text and (not chunk or len(new_text) >= min(unfinished, MAX_BYTES - unfinished)):
                yield from self._scan(new_text, final=False)
                new_text = ""
            if not chunk:
                yield None
        yield from self._scan(new_text, final=True)

    def _scan(self, new_text: str, *, final: bool) -> Iterator[RecordText | BulkText]:
        self.text = self.text[self.at :] + new_text
        self.normalized = self.normalized[self.at :] + normalize_symbols(new_text)
        self.at = 0
        boundaries = Boundaries(self.normalized, final=final)
        while self.at < len(self.text):
            if self.is_skipping:
                header = find_next_header(self.normalized, self.at)
                if header is None:
                    self._advance_to(max(self.at, len(self.text) - _PARTIAL_TAG))
                    return
                self._advance_to(header)
                self.is_skipping = False
            verdicts, end = self.bulk_validate(self.text, self.at) if self.bulk_validate else ((), 0)
            if verdicts:
                accepted = self._take(Extent([], self.at, end))
                yield BulkText(accepted.source, accepted.offset, verdicts)
                continue
            try:
                extent = boundaries.next_record(self.at)
            except NeedMoreText:
                if len(self.text) - self.at <= _MAX_UNFINISHED:
                    return
                extent = Boundaries(self.normalized, final=True).next_record(self.at)
                self.is_skipping = extent.end == len(self.text)
            yield self._take(extent)

    def _take(self, extent: Extent) -> RecordText:
        start, offset, (asides, body, end) = self.at, self.offset, extent
        source = Source(self.text[start:end], self.normalized[start:end], self.line, self.column)
        too_large = self.is_skipping or is_too_long(source.text.strip())
        self._advance_to(end)
        return RecordText(source, offset, _shift_asides(asides, -start), body - start, end - start, too_large)

    def _advance_to(self, end: int) -> None:
        if lines := self.normalized.count("\n", self.at, end):
            self.line += lines
            self.column = end - self.normalized.rfind("\n", self.at, end)
        else:
            self.column += end - self.at
        self.offset += end - self.at
        self.at = end


def _shift_asides(asides: Iterable[Aside], shift: int) -> tuple[Aside, ...]:
    return tuple(Aside(start + shift, end + shift, is_prose) for start, end, is_prose in asides)
